//! Random stacks of slabs across the X axis, and the ways to build one.

use super::rules::{HALF_WIDTH, Part};
use crate::bullets::kit::Thing;
use hitsense::bullet::Material;
use hitsense::parry3d::math::IVector;
use hitsense::{Pose, SharedShape, SolidMesh, Vec3};
use oracle::{DVec3, Mesh};
use proptest::prop_oneof;
use proptest::strategy::{Just, Strategy};
use support::{any, arbitrary};

/// Where a slab stands among those before it.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Touching,
    /// It is so many metres behind them all, or sunk so far into them if that is negative.
    Apart(f32),
    /// It begins this share of the way through the last one.
    Overlapping(f32),
    /// It begins this share of the way through the last one, and is thin enough to end in it.
    Nested(f32),
    SameFront,
    SameBack,
}

fn place() -> impl Strategy<Value = Place> {
    prop_oneof![
        4 => Just(Place::Touching),
        2 => any::scale(1e-3, 0.2).prop_map(Place::Apart),
        3 => any::scale(1e-6, 1e-3).prop_map(Place::Apart),
        1 => any::scale(1e-6, 1e-3).prop_map(|depth| Place::Apart(-depth)),
        2 => any::unit().prop_map(Place::Overlapping),
        2 => any::unit().prop_map(Place::Nested),
        1 => Just(Place::SameFront),
        1 => Just(Place::SameBack),
    ]
}

arbitrary! {
    pub struct Slab {
        pub place: Place = place(),
        pub thickness: f32 = any::scale(0.004, 0.25),
        /// Which of three materials it is made of.
        pub kind: usize = any::below(3),
    }
}

/// A slab's two faces, and its kind of material.
pub type Span = (f64, f64, usize);

pub fn spans(slabs: &[Slab]) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    for &Slab { place, thickness, kind } in slabs {
        let back = spans.iter().map(|span| span.1).fold(0.0, f64::max);
        let (from, to, _) = spans.last().copied().unwrap_or_default();
        let thickness = f64::from(thickness);
        let within = |share: f32| from + (to - from) * f64::from(share);
        let onward = |from: f64| (from, from + thickness);
        let (from, to) = match if spans.is_empty() { Place::Touching } else { place } {
            Place::Touching => onward(back),
            Place::Apart(gap) => onward(back + f64::from(gap)),
            Place::Overlapping(share) => onward(within(share)),
            Place::Nested(share) => {
                let start = within(share);
                (start, start + ((to - start) / 2.0).clamp(0.002, thickness))
            }
            Place::SameFront => onward(from),
            Place::SameBack => ((to - thickness).max(0.0), to),
        };
        spans.push((from, to, kind));
    }
    spans
}

/// The slabs as one to three layers of voxels each. An empty layer stands for any gap.
pub fn layers(slabs: &[Slab], size: f64) -> Vec<Span> {
    let (mut spans, mut layer) = (Vec::new(), 0.0);
    for slab in slabs {
        layer += f64::from(matches!(slab.place, Place::Apart(gap) if gap > 1e-4));
        for _ in 0..(f64::from(slab.thickness) / size).ceil().min(3.0) as u32 {
            spans.push((layer * size, (layer + 1.0) * size, slab.kind));
            layer += 1.0;
        }
    }
    spans
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    Boxes,
    Hulls,
    Compound,
    PlainMesh,
    SolidMesh,
    /// Each layer is one voxel, as wide as a slab.
    WideVoxels,
    /// A round at a slant passes from one voxel to the next within a layer.
    CubicVoxels,
}

impl Build {
    pub fn is_voxels(self) -> bool {
        matches!(self, Self::WideVoxels | Self::CubicVoxels)
    }

    /// The [`Part::id`] of a hit's part. A mesh has twelve triangles for each slab.
    pub fn name(self, part: u32) -> u32 {
        match self {
            Self::Boxes | Self::Hulls => 0,
            Self::PlainMesh | Self::SolidMesh => part / 12,
            _ => part,
        }
    }

    /// Builds slabs that are not voxels. Each is wider than the last by `flare`, and with none the
    /// corners of slabs that touch are at the same places. The line y = z is on every face's diagonal.
    pub fn slabs(self, slabs: &[(f64, f64, Material)], flare: f64) -> (Vec<Thing>, Vec<Part>) {
        let (mut things, mut parts) = (Vec::new(), Vec::new());
        let mut mesh = Mesh { vertices: Vec::new(), indices: Vec::new() };
        for (index, &(from, to, material)) in slabs.iter().enumerate() {
            let side = HALF_WIDTH + flare * index as f64;
            let half = DVec3::new((to - from) / 2.0, side, side).as_vec3();
            let block = Mesh::cuboid(half);
            let shape = match self {
                // parry's search for a hull would take the thinnest slabs as flat.
                Self::Hulls => {
                    SharedShape::convex_mesh(block.vertices.clone(), &block.indices).unwrap()
                }
                _ => SharedShape::cuboid(half.x, half.y, half.z),
            };
            things.push((Pose::translation(from.midpoint(to) as f32, 0.0, 0.0), shape));

            let first = mesh.vertices.len() as u32;
            let placed = |at: &Vec3| at.with_x(if at.x < 0.0 { from } else { to } as f32);
            mesh.vertices.extend(block.vertices.iter().map(placed));
            mesh.indices.extend(block.indices.iter().map(|corners| corners.map(|at| first + at)));

            let is_separate = matches!(self, Self::Boxes | Self::Hulls);
            let (collider, id) = if is_separate { (index, 0) } else { (0, index as u32) };
            parts.push(Part { collider, id, from, to, material });
        }
        parts.sort_by(|one, other| one.from.total_cmp(&other.from));
        let whole = match self {
            Self::Compound => SharedShape::compound(things),
            Self::PlainMesh => mesh.shape(),
            Self::SolidMesh => {
                SolidMesh::new(mesh.shape().as_trimesh().unwrap().clone()).unwrap().into()
            }
            _ => return (things, parts),
        };
        (vec![(Pose::IDENTITY, whole)], parts)
    }

    /// Builds layers of voxels around a line, and lists the ones that it passes through. There is no
    /// answer if moving the line by a third of a millimetre would change which those are.
    pub fn voxels(
        self,
        layers: &[(f64, f64, Material)],
        origin: DVec3,
        heading: DVec3,
    ) -> Option<(Vec<Thing>, Vec<Part>)> {
        let depth = layers[0].1 - layers[0].0;
        let width = if self == Self::WideVoxels { 2.0 * HALF_WIDTH } else { depth };
        // The X axis is well within a column of voxels, and the plane y = z is clear of their edges.
        let size = DVec3::new(depth, width, width);
        let corner = DVec3::new(0.0, -width / 2.0, 0.3 * depth - width / 2.0);
        let walk = |shift: DVec3| {
            let at =
                |x: f64| (origin + shift + heading * (x - origin.x) / heading.x - corner) / size;
            let mut met = Vec::new();
            for &(from, to, material) in layers {
                let mut cuts = vec![from, to];
                for (near, far) in [(at(from).y, at(to).y), (at(from).z, at(to).z)] {
                    let lines = near.min(far).ceil() as i32..far.max(near).ceil() as i32;
                    let share = |line: i32| (f64::from(line) - near) / (far - near);
                    cuts.extend(lines.map(|line| from + (to - from) * share(line)));
                }
                cuts.sort_by(f64::total_cmp);
                let key = |cut: &[f64]| at(cut[0].midpoint(cut[1])).floor().as_ivec3();
                met.extend(cuts.windows(2).map(|cut| (key(cut), cut[0], cut[1], material)));
            }
            met
        };
        let met = walk(DVec3::ZERO);
        let keys = |met: &[(IVector, _, _, _)]| Vec::from_iter(met.iter().map(|each| each.0));
        let shifts = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let is_firm = |&(y, z)| keys(&walk(DVec3::new(0.0, y, z) * 3e-4)) == keys(&met);
        shifts.iter().all(is_firm).then_some(())?;

        let around = |key| (0..9).map(move |at| key + IVector::new(0, at % 3 - 1, at / 3 - 1));
        let filled = Vec::from_iter(keys(&met).into_iter().flat_map(around));
        let shape = SharedShape::voxels(size.as_vec3(), &filled);
        let parts = Vec::from_iter(met.into_iter().map(|(key, from, to, material)| {
            let id = shape.as_voxels().unwrap().linear_index(key).unwrap().flat_id() as u32;
            Part { collider: 0, id, from, to, material }
        }));
        Some((vec![(Pose::from_translation(corner.as_vec3()), shape)], parts))
    }
}
