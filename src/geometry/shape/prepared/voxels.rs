//! Voxels as bricks of four by four by four, each an octree of two levels in one word.

use alloc::vec::Vec;

use glam::{DVec3, IVec3, Vec3};
use parry3d::shape::Voxels;

use crate::bvh::node::{Aabb3A, Planes, set_bits};
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::transform::DTransform;

/// The voxels along each side of one of parry's chunks.
pub(crate) const CHUNK: i32 = 8;

/// How a voxel's number changes along each axis, within a chunk.
const STRIDES: IVec3 = IVec3::new(1, CHUNK, CHUNK * CHUNK);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Brick {
    /// Its first voxel, and that one's number.
    pub low: IVec3,
    first_part: u32,
    /// A byte for each octant, with a bit for each of its voxels.
    pub filled: [u8; 8],
}

/// The number of each chunk's first voxel, and its place.
pub(crate) fn chunks(voxels: &Voxels) -> impl Iterator<Item = (u32, IVec3)> + '_ {
    // A chunk takes at least a byte a voxel, which bounds their number.
    let firsts = (0..voxels.heap_memory_size()).step_by(CHUNK.pow(3) as usize);
    firsts.filter_map(|first| Some((first as u32, voxels.voxel_at_flat_id(first as u32)?)))
}

/// One voxel as a placed box.
#[inline(always)]
pub(crate) fn voxel_at(cell: IVec3, size: DVec3) -> (DTransform, Convex<'static>) {
    let transform = DTransform { origin: (cell.as_dvec3() + 0.5) * size, ..DTransform::IDENTITY };
    (transform, Convex { core: Core::Cuboid(size.abs() * 0.5), radius: 0.0 })
}

/// Which of the eight halves of a cube a lane is.
#[inline(always)]
pub(super) fn octant(lane: usize) -> IVec3 {
    IVec3::new(lane as i32 & 1, lane as i32 >> 1 & 1, lane as i32 >> 2 & 1)
}

/// The boxes of the eight cubes of `side` voxels that start at `low`.
#[inline(always)]
pub(super) fn octants(low: IVec3, side: i32, size: Vec3) -> Planes {
    let along = |axis: usize| {
        let [first, middle, last] =
            [0, side, 2 * side].map(|step| (low[axis] as f32 + step as f32) * size[axis]);
        let pick = |[near, far]: [f32; 2]| {
            core::array::from_fn(|lane| if lane >> axis & 1 == 0 { near } else { far })
        };
        let (starts, ends) = (pick([first, middle]), pick([middle, last]));
        if size[axis] < 0.0 { [ends, starts] } else { [starts, ends] }
    };
    [along(0), along(1), along(2)]
}

pub(super) fn bricks(voxels: &Voxels) -> Vec<Brick> {
    let is_filled = |cell| voxels.voxel_state(cell).is_some_and(|state| !state.is_empty());
    let of_chunk = |(first, low): (u32, IVec3)| {
        (0..8).map(move |brick| {
            let offset = octant(brick) * (CHUNK / 2);
            let byte = |group: usize| {
                let bit = |lane: usize| {
                    u8::from(is_filled(low + offset + octant(group) * 2 + octant(lane))) << lane
                };
                (0..8).map(bit).sum()
            };
            let first_part = first + offset.dot(STRIDES) as u32;
            Brick { low: low + offset, first_part, filled: core::array::from_fn(byte) }
        })
    };
    chunks(voxels).flat_map(of_chunk).filter(|brick| brick.filled != [0; 8]).collect()
}

impl Brick {
    #[inline(always)]
    pub fn part(&self, cell: IVec3) -> u32 {
        self.first_part + (cell - self.low).dot(STRIDES) as u32
    }

    /// A box around its voxels.
    pub fn aabb(&self, size: Vec3) -> Aabb3A {
        let cells = set_bits(u64::from_le_bytes(self.filled)).map(|bit| {
            let low = (self.low + octant(bit / 8) * 2 + octant(bit % 8)).as_vec3();
            let [one, other] = [low, low + 1.0].map(|corner| corner * size);
            Aabb3A::new(one.min(other), one.max(other))
        });
        cells.fold(Aabb3A::EMPTY, |all, cell| all.merged(&cell))
    }
}
