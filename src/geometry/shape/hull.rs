//! A convex hull, which is defined by its points alone.
//!
//! parry merges faces that are nearly flat, and scales their normals wrongly. So a hull's planes only
//! prune, and each is placed by the points.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

use fearless_simd::{Simd, dispatch, f64x4, prelude::*};
use glam::{DVec3, Vec3};
use parry3d::shape::ConvexPolyhedron;

use super::region::SweptVolume;
use super::simd_volume::{PlanePacket, SimdVolume};
use crate::base::simd;
use crate::bvh::node::WIDTH;

/// A hull with more faces keeps an even sample of this many.
const MAX_PLANES: usize = 128;

/// With no more points than this, a plain loop finds the farthest sooner than SIMD does.
const FEW_POINTS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    pub points: &'a [Vec3],
    pub prepared: Option<&'a PreparedHull>,
}

#[derive(Debug)]
pub(crate) struct PreparedHull {
    planes: Box<[PlanePacket]>,
    points: Box<[Vec3]>,
    /// The points by fours, stored per axis, unless they are few.
    blocks: Box<[[[f64; 4]; 3]]>,
    /// The greatest coordinate.
    size: f32,
}

impl Hull<'_> {
    /// The first of the points that lie farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let farthest = match self.prepared.filter(|prepared| !prepared.blocks.is_empty()) {
            Some(prepared) => dispatch!(simd::level(), simd => prepared.farthest(simd, direction)),
            None => {
                let (mut most, mut farthest) = (f64::NEG_INFINITY, usize::MAX);
                for (index, point) in self.points.iter().enumerate() {
                    let reach = point.as_dvec3().dot(direction);
                    farthest = select_unpredictable(reach > most, index, farthest);
                    most = if reach > most { reach } else { most };
                }
                farthest
            }
        };
        self.points.get(farthest).map_or(DVec3::ZERO, |point| point.as_dvec3())
    }

    /// Whether `volume` may touch the hull by the fraction `limit` of its way.
    #[inline]
    pub fn may_meet(&self, volume: &SweptVolume, limit: f32) -> bool {
        self.prepared
            .is_none_or(|hull| dispatch!(simd::level(), simd => hull.may_meet(simd, volume, limit)))
    }
}

impl PreparedHull {
    /// The hull must be valid.
    pub fn new(hull: &ConvexPolyhedron) -> Self {
        let points: Box<[Vec3]> = hull.points().into();
        // Spare lanes repeat the first of their group.
        let block = |group: &[Vec3]| {
            let point = |lane: usize| group.get(lane).unwrap_or(&group[0]).as_dvec3();
            [0, 1, 2].map(|axis| core::array::from_fn(|lane| point(lane)[axis]))
        };
        let blocks = points.chunks(4).filter(|_| points.len() > FEW_POINTS).map(block).collect();
        let size = points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
        let mut prepared = Self { planes: Box::new([]), points, blocks, size };

        let faces = hull.faces().iter().step_by(hull.faces().len().div_ceil(MAX_PLANES).max(1));
        let planes = Vec::from_iter(faces.filter_map(|face| {
            let ring = hull.vertices_adj_to_face().get(face.first_vertex_or_edge as usize..)?;
            let ring = ring.get(..face.num_vertices_or_edges as usize)?;
            let normal = prepared.outward(ring)?.as_vec3();
            let offset = prepared.as_hull().support(normal.as_dvec3()).dot(normal.as_dvec3());
            Some(normal.extend(offset as f32))
        }));
        let packet = |group: &[glam::Vec4]| {
            [0, 1, 2, 3]
                .map(|row| core::array::from_fn(|lane| group.get(lane).unwrap_or(&group[0])[row]))
        };
        prepared.planes = planes.chunks(WIDTH).map(packet).collect();
        prepared
    }

    /// A face's unit normal by Newell's method, turned outward, since a mirror reverses its winding.
    fn outward(&self, ring: &[u32]) -> Option<DVec3> {
        let corner = |&index: &u32| self.points.get(index as usize).map(|point| point.as_dvec3());
        let first = corner(ring.first()?)?;
        let area =
            |pair: &[u32]| Some((corner(&pair[0])? - first).cross(corner(&pair[1])? - first));
        let normal = ring.windows(2).map(area).sum::<Option<DVec3>>()?.try_normalize()?;
        let beyond = |way: DVec3| (self.as_hull().support(way) - first).dot(way);
        Some(if beyond(normal) <= beyond(-normal) { normal } else { -normal })
    }

    #[inline(always)]
    pub fn as_hull(&self) -> Hull<'_> {
        Hull { points: &self.points, prepared: Some(self) }
    }

    #[inline(always)]
    pub fn may_meet<S: Simd>(&self, simd: S, volume: &SweptVolume, limit: f32) -> bool {
        SimdVolume::new(volume, self.size).may_enter(simd, &self.planes, limit)
    }

    /// The same arithmetic as the plain loop, and so the same point.
    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, direction: DVec3) -> usize {
        let none = f64x4::splat(simd, f64::INFINITY);
        let (mut most, mut farthest) = (-none, none);
        let mut indices = f64x4::from_fn(simd, |lane| lane as f64);
        for [x, y, z] in &self.blocks {
            let reach = f64x4::load_array_ref(simd, x) * direction.x
                + f64x4::load_array_ref(simd, y) * direction.y
                + f64x4::load_array_ref(simd, z) * direction.z;
            farthest = reach.simd_gt(most).select(indices, farthest);
            (most, indices) = (most.max(reach), indices + 4.0);
        }
        most.simd_eq(most.reduce_max()).select(farthest, none).reduce_min() as u32 as usize
    }
}
