//! The saved forms of the shapes that weapons and hitboxes have.
//!
//! parry's own are its private layout, which it loads without a check.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::{Shape, SharedShape, TriMesh, TypedShape};
use serde::{Deserialize, Serialize};

use super::owned_convex::{OwnedConvex, OwnedCore};
use super::solid_mesh::SolidMesh;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::SavedPose;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Convex", deny_unknown_fields)]
pub(crate) struct SavedConvex {
    core: SavedCore,
    #[serde(default)]
    radius: f32,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Core", deny_unknown_fields)]
enum SavedCore {
    Segment(Vec3, Vec3),
    Cuboid(Vec3),
    Triangle(Vec3, Vec3, Vec3),
    Cylinder { half_height: f32, radius: f32 },
    Cone { half_height: f32, radius: f32 },
    Hull(Vec<Vec3>),
}

impl SavedConvex {
    pub fn save(convex: &OwnedConvex) -> Self {
        let core = match convex.core.clone() {
            OwnedCore::Segment(a, b) => SavedCore::Segment(a, b),
            OwnedCore::Cuboid(half) => SavedCore::Cuboid(half),
            OwnedCore::Triangle([a, b, c]) => SavedCore::Triangle(a, b, c),
            OwnedCore::Cylinder { half_height, radius } => {
                SavedCore::Cylinder { half_height, radius }
            }
            OwnedCore::Cone { half_height, radius } => SavedCore::Cone { half_height, radius },
            OwnedCore::Hull(points) => SavedCore::Hull(points),
        };
        Self { core, radius: convex.radius }
    }

    pub fn load(self) -> Result<OwnedConvex> {
        let sizes = |sizes: &[f32]| {
            sizes.iter().try_for_each(|&size| check::amount("a shape's size", size))
        };
        let points = |points: &[Vec3]| {
            check::at_least_one("the number of vertices", points.len())
                .and(check::points("vertex", points))
        };
        let core = match self.core {
            SavedCore::Segment(a, b) => points(&[a, b]).map(|()| OwnedCore::Segment(a, b)),
            SavedCore::Cuboid(half) => sizes(&half.to_array()).map(|()| OwnedCore::Cuboid(half)),
            SavedCore::Triangle(a, b, c) => {
                points(&[a, b, c]).map(|()| OwnedCore::Triangle([a, b, c]))
            }
            SavedCore::Cylinder { half_height, radius } => {
                sizes(&[half_height, radius]).map(|()| OwnedCore::Cylinder { half_height, radius })
            }
            SavedCore::Cone { half_height, radius } => {
                sizes(&[half_height, radius]).map(|()| OwnedCore::Cone { half_height, radius })
            }
            SavedCore::Hull(corners) => points(&corners).map(|()| OwnedCore::Hull(corners)),
        };
        check::amount("radius", self.radius)?;
        Ok(OwnedConvex { core: core?, radius: self.radius })
    }

    fn load_shape(self) -> Result<SharedShape> {
        let OwnedConvex { core, radius: border } = self.load()?;
        let is_round = border > 0.0;
        Ok(match core {
            OwnedCore::Segment(Vec3::ZERO, Vec3::ZERO) => SharedShape::ball(border),
            OwnedCore::Segment(a, b) => SharedShape::capsule(a, b, border),
            OwnedCore::Cuboid(half) if is_round => {
                SharedShape::round_cuboid(half.x, half.y, half.z, border)
            }
            OwnedCore::Cuboid(half) => SharedShape::cuboid(half.x, half.y, half.z),
            OwnedCore::Triangle([a, b, c]) if is_round => {
                SharedShape::round_triangle(a, b, c, border)
            }
            OwnedCore::Triangle([a, b, c]) => SharedShape::triangle(a, b, c),
            OwnedCore::Cylinder { half_height, radius } if is_round => {
                SharedShape::round_cylinder(half_height, radius, border)
            }
            OwnedCore::Cylinder { half_height, radius } => {
                SharedShape::cylinder(half_height, radius)
            }
            OwnedCore::Cone { half_height, radius } if is_round => {
                SharedShape::round_cone(half_height, radius, border)
            }
            OwnedCore::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
            OwnedCore::Hull(points) => {
                let count = points.len();
                let hull = (count > 2).then(|| match is_round {
                    true => SharedShape::round_convex_hull(&points, border),
                    false => SharedShape::convex_hull(&points),
                });
                hull.flatten().ok_or(check::invalid(
                    "a hull's number of points",
                    count as f64,
                    "enough to span it",
                ))?
            }
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
pub(crate) enum SavedShape {
    Convex(SavedConvex),
    Compound(Vec<(SavedPose, SavedConvex)>),
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, solid: bool },
}

impl SavedShape {
    /// `None` for a shape that only a level would have, or a custom one.
    pub fn save(shape: &dyn Shape) -> Option<Self> {
        let convex = |shape: &dyn Shape| Some(SavedConvex::save(&OwnedConvex::of(shape).ok()?));
        Some(match SolidMesh::surface_of(shape).as_typed_shape() {
            TypedShape::TriMesh(mesh) => Self::Mesh {
                vertices: mesh.vertices().to_vec(),
                triangles: mesh.indices().to_vec(),
                solid: SolidMesh::of(shape).is_some(),
            },
            TypedShape::Compound(compound) => {
                let children = compound
                    .shapes()
                    .iter()
                    .map(|(pose, child)| Some(((*pose).into(), convex(&**child)?)));
                Self::Compound(children.collect::<Option<_>>()?)
            }
            _ => Self::Convex(convex(shape)?),
        })
    }

    pub fn load(self) -> Result<SharedShape> {
        match self {
            Self::Convex(convex) => convex.load_shape(),
            Self::Compound(children) => {
                check::at_least_one("the number of children", children.len())?;
                let load = |(pose, child): (SavedPose, SavedConvex)| {
                    check::pose(&pose.into())?;
                    Ok((pose.into(), child.load_shape()?))
                };
                children.into_iter().map(load).collect::<Result<_>>().map(SharedShape::compound)
            }
            Self::Mesh { vertices, triangles, solid } => {
                check::points("vertex", &vertices)?;
                let last = triangles.as_flattened().iter().copied().max().unwrap_or_default();
                check::that(
                    (last as usize) < vertices.len(),
                    "a triangle's index",
                    last,
                    "that of a vertex",
                )?;
                let mesh = TriMesh::new(vertices, triangles)
                    .map_err(|_| check::invalid("the number of triangles", 0, "1 or more"))?;
                if solid {
                    SolidMesh::new(mesh).map(Into::into)
                } else {
                    Ok(SharedShape::new(mesh))
                }
            }
        }
    }
}
