//! The saved forms of the shapes that weapons and histories have.
//!
//! parry's own are its private layout, which it loads without a check.

use alloc::vec::Vec;

use glam::{Mat3, Vec3};
use parry3d::shape::{Shape, SharedShape, TriMesh, TypedShape};
use serde::{Deserialize, Serialize};

use super::hull_faces::triangles_around;
use super::owned_convex::{OwnedConvex, OwnedCore};
use super::saved_grids::{SavedHeightField, SavedVoxels};
use super::solid_mesh::SolidMesh;
use super::stretched::Stretched;
use super::validate;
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
    fn of(shape: &dyn Shape) -> Option<Self> {
        Some(Self::save(&OwnedConvex::of(shape).ok()?))
    }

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
                // Queries go by the points, so the shape keeps every one, which `convex_hull` would not.
                let count = points.len();
                let hull = triangles_around(&points).map(|triangles| match is_round {
                    true => SharedShape::round_convex_mesh(points, &triangles, border),
                    false => SharedShape::convex_mesh(points, &triangles),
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
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        solid: bool,
    },
    /// These two hold the shapes that the three above cannot.
    Single(SavedPart),
    Parts(Vec<(SavedPose, SavedPart)>),
}

/// Any shape but a compound. The forms do not nest, so no file can overflow the stack.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Part", deny_unknown_fields)]
pub(crate) enum SavedPart {
    Convex(SavedConvex),
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, solid: bool },
    Polyline { vertices: Vec<Vec3>, segments: Vec<[u32; 2]> },
    HalfSpace(Vec3),
    HeightField(SavedHeightField),
    Voxels(SavedVoxels),
    Stretched { convex: SavedConvex, axes: [Vec3; 3] },
}

impl SavedShape {
    /// `None` for a custom shape.
    pub fn save(shape: &dyn Shape) -> Option<Self> {
        let Some(compound) = shape.as_compound() else {
            return Some(match SavedPart::save(shape)? {
                SavedPart::Convex(convex) => Self::Convex(convex),
                SavedPart::Mesh { vertices, triangles, solid } => {
                    Self::Mesh { vertices, triangles, solid }
                }
                part => Self::Single(part),
            });
        };
        let children =
            || compound.shapes().iter().map(|(pose, child)| (SavedPose::from(*pose), &**child));
        let convex = children().map(|(pose, child)| Some((pose, SavedConvex::of(child)?)));
        let parts = children().map(|(pose, child)| Some((pose, SavedPart::save(child)?)));
        let convex = convex.collect::<Option<_>>().map(Self::Compound);
        convex.or_else(|| parts.collect::<Option<_>>().map(Self::Parts))
    }

    pub fn load(self) -> Result<SharedShape> {
        match self {
            Self::Convex(convex) => convex.load_shape(),
            Self::Compound(children) => load_compound(
                children.into_iter().map(|(pose, child)| (pose, SavedPart::Convex(child))),
            ),
            Self::Mesh { vertices, triangles, solid } => {
                SavedPart::Mesh { vertices, triangles, solid }.load()
            }
            Self::Single(part) => part.load(),
            Self::Parts(children) => load_compound(children.into_iter()),
        }
    }
}

fn load_compound(
    children: impl ExactSizeIterator<Item = (SavedPose, SavedPart)>,
) -> Result<SharedShape> {
    check::at_least_one("the number of children", children.len())?;
    let load = |(pose, child): (SavedPose, SavedPart)| {
        check::pose(&pose.into())?;
        let child = child.load()?;
        validate::shape(&*child)?;
        let is_plain = child.as_composite_shape().is_none();
        check::that(is_plain, "the number of meshes and polylines in a compound", 1, "0")?;
        Ok((pose.into(), child))
    };
    children.map(load).collect::<Result<_>>().map(SharedShape::compound)
}

impl SavedPart {
    fn save(shape: &dyn Shape) -> Option<Self> {
        if let Some(Stretched { shape, matrix }) = shape.as_shape() {
            let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
            return Some(Self::Stretched { convex: SavedConvex::of(&**shape)?, axes });
        }
        Some(match SolidMesh::surface_of(shape).as_typed_shape() {
            TypedShape::TriMesh(mesh) => Self::Mesh {
                vertices: mesh.vertices().to_vec(),
                triangles: mesh.indices().to_vec(),
                solid: SolidMesh::of(shape).is_some(),
            },
            TypedShape::Polyline(line) => Self::Polyline {
                vertices: line.vertices().to_vec(),
                segments: line.indices().to_vec(),
            },
            TypedShape::HalfSpace(half) => Self::HalfSpace(half.normal),
            TypedShape::HeightField(field) => Self::HeightField(SavedHeightField::save(field)),
            TypedShape::Voxels(voxels) => Self::Voxels(SavedVoxels::save(voxels)),
            _ => Self::Convex(SavedConvex::of(shape)?),
        })
    }

    fn load(self) -> Result<SharedShape> {
        match self {
            Self::Convex(convex) => convex.load_shape(),
            Self::Mesh { vertices, triangles, solid } => {
                check_indices("a triangle's index", triangles.as_flattened(), &vertices)?;
                let mesh = TriMesh::new(vertices, triangles)
                    .map_err(|_| check::invalid("the number of triangles", 0, "1 or more"))?;
                if solid {
                    SolidMesh::new(mesh).map(Into::into)
                } else {
                    Ok(SharedShape::new(mesh))
                }
            }
            Self::Polyline { vertices, segments } => {
                check_indices("a segment's index", segments.as_flattened(), &vertices)?;
                Ok(SharedShape::polyline(vertices, Some(segments)))
            }
            Self::HalfSpace(normal) => Ok(SharedShape::halfspace(normal)),
            Self::HeightField(field) => field.load().map(SharedShape::new),
            Self::Voxels(voxels) => voxels.load().map(SharedShape::new),
            Self::Stretched { convex, axes: [x, y, z] } => {
                check::points("a stretched axis", &[x, y, z])?;
                let (shape, matrix) = (convex.load_shape()?, Mat3::from_cols(x, y, z));
                Ok(SharedShape::new(Stretched { shape, matrix }))
            }
        }
    }
}

fn check_indices(field: &'static str, indices: &[u32], vertices: &[Vec3]) -> Result<()> {
    check::points("vertex", vertices)?;
    let last = indices.iter().copied().max();
    let holds = last.is_none_or(|last| (last as usize) < vertices.len());
    check::that(holds, field, last.unwrap_or_default(), "that of a vertex")
}
