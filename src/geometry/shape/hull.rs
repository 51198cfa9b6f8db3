//! A convex hull, which is defined by its points alone.
//!
//! parry merges faces that are nearly flat, and scales their normals wrongly. So a hull's planes only
//! prune, and each is placed by the points.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use fearless_simd::{Simd, dispatch, f32x4, f64x4, prelude::*, u32x4};
use glam::{DVec3, Vec3, Vec4};
use parry3d::shape::ConvexPolyhedron;
use smallvec::SmallVec;

use super::simd_volume::{PlanePacket, SimdVolume};
use crate::base::simd;
use crate::bvh::node::WIDTH;

/// A hull keeps the planes of its largest faces. More would cost more in waiting for memory than they
/// save.
const PLANE_PACKETS: usize = 2;

/// The steps that a quick test takes before it leaves a close call to the exact one.
const GILBERT_STEPS: usize = 3;

/// Four points, stored per axis.
type PointBlock = [[f32; 4]; 3];

#[derive(Clone, Copy)]
pub(crate) enum Hull<'a> {
    /// The eight corners of a box along the axes, as many of a level's brushes are: its lowest and its
    /// highest.
    Box([Vec3; 2]),
    Points(&'a [Vec3]),
    Prepared(&'a PreparedHull),
}

/// A usual hull is one piece of memory.
#[derive(Debug)]
pub(crate) struct PreparedHull {
    planes: SmallVec<[PlanePacket; PLANE_PACKETS]>,
    /// Spare lanes repeat a point.
    blocks: SmallVec<[PointBlock; 6]>,
    /// The greatest coordinate.
    pub size: f32,
}

impl<'a> Hull<'a> {
    pub fn of(points: &'a [Vec3]) -> Self {
        let Ok(corners) = <&[Vec3; 8]>::try_from(points) else { return Self::Points(points) };
        let [low, high] =
            [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().fold(corners[0], pick));
        let bit = |corner: &Vec3| {
            let is_high = corner.cmpeq(high);
            u8::from((is_high | corner.cmpeq(low)).all()) << is_high.bitmask()
        };
        let is_box = corners.iter().fold(0, |bits, corner| bits | bit(corner)) == u8::MAX;
        if is_box { Self::Box([low, high]) } else { Self::Points(points) }
    }

    /// Gives each point, some perhaps twice.
    pub fn each_point(&self, mut found: impl FnMut(Vec3)) {
        match *self {
            Self::Box([low, high]) => parry3d::bounding_volume::Aabb::new(low, high)
                .vertices()
                .into_iter()
                .for_each(found),
            Self::Points(points) => points.iter().copied().for_each(found),
            Self::Prepared(hull) => {
                (0..4 * hull.blocks.len()).for_each(|index| found(hull.point(index)))
            }
        }
    }

    /// The first of the points that lie farthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match *self {
            Self::Box([low, high]) => {
                DVec3::select(direction.cmplt(DVec3::ZERO), low.into(), high.into())
            }
            Self::Points(points) => {
                let (mut most, mut farthest) = (f64::NEG_INFINITY, usize::MAX);
                for (index, point) in points.iter().enumerate() {
                    let reach = point.as_dvec3().dot(direction);
                    farthest = select_unpredictable(reach > most, index, farthest);
                    most = if reach > most { reach } else { most };
                }
                points.get(farthest).map_or(DVec3::ZERO, |point| point.as_dvec3())
            }
            Self::Prepared(hull) => {
                hull.point(hull.farthest(direction.x, direction.y, direction.z)).into()
            }
        }
    }
}

impl PreparedHull {
    /// `None` for a box, which needs nothing. The hull must be valid.
    pub fn new(hull: &ConvexPolyhedron) -> Option<Self> {
        let Hull::Points(points) = Hull::of(hull.points()) else { return None };
        let block = |group: &[Vec3]| {
            [0, 1, 2].map(|axis| core::array::from_fn(|lane| group[lane % group.len()][axis]))
        };
        let size = points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);

        let mut faces = Vec::from_iter(hull.faces().iter().filter_map(|face| {
            let ring = hull.vertices_adj_to_face().get(face.first_vertex_or_edge as usize..)?;
            area_vector(points, ring.get(..face.num_vertices_or_edges as usize)?)
        }));
        faces.sort_by(|one, other| other.0.length_squared().total_cmp(&one.0.length_squared()));
        let plane = |&(area, corner): &(DVec3, DVec3)| {
            // A mirror reverses the winding, so the points say which way is out.
            let normal = area.try_normalize()?.as_vec3();
            let offset = |way: Vec3| Hull::Points(points).support(way.into()).dot(way.into());
            let is_outward = offset(normal) - offset(-normal) <= 2.0 * corner.dot(normal.into());
            let normal = if is_outward { normal } else { -normal };
            Some(normal.extend(offset(normal) as f32))
        };
        let planes = Vec::from_iter(faces.iter().filter_map(plane).take(PLANE_PACKETS * WIDTH));
        let packet = |group: &[Vec4]| {
            [0, 1, 2, 3].map(|row| core::array::from_fn(|lane| group[lane % group.len()][row]))
        };
        Some(Self {
            planes: planes.chunks(WIDTH).map(packet).collect(),
            blocks: points.chunks(4).map(block).collect(),
            size,
        })
    }

    /// Whether `volume` may touch the hull by the fraction `limit` of its way.
    #[cfg_attr(optimized, inline(always))]
    pub fn may_meet<S: Simd>(&self, simd: S, volume: &SimdVolume, limit: f32) -> bool {
        volume.may_enter(simd, &self.planes, limit)
    }

    /// Whether a ball touches the hull, by Gilbert's algorithm in `f32`. It is `None` if a few steps cannot tell that
    /// to within `error`.
    ///
    /// `nearest` is always a point of the hull, which bounds the distance from above. The plane square to it at the
    /// hull's edge bounds the distance from below. With `u` as 2^-24 and `s` as the greatest offset of a corner from the
    /// centre, each step moves `nearest` off the hull by under `4 u s`, and the plane's height is off by as much. So
    /// `error` must allow `16 u s` for this test.
    #[cfg_attr(optimized, inline(always))]
    pub fn touches_ball<S: Simd>(
        &self,
        simd: S,
        center: Vec3,
        radius: f32,
        error: f32,
    ) -> Option<bool> {
        let (least, most) = ((radius - error).max(0.0), radius + error);
        let mut nearest = self.least_by(
            simd,
            center,
            #[inline(always)]
            |[x, y, z]| x.mul_add(x, y.mul_add(y, z * z)),
        );
        for _ in 0..GILBERT_STEPS {
            if nearest.length_squared() < least * least {
                return Some(true);
            }
            let corner = self.least_by(
                simd,
                center,
                #[inline(always)]
                |[x, y, z]| x.mul_add(nearest.x, y.mul_add(nearest.y, z * nearest.z)),
            );
            // A vector no longer than the error would be too short to stand for a direction.
            let length = nearest.length();
            if (corner.dot(nearest) > most * length) & (length > error) {
                return Some(false);
            }
            let edge = corner - nearest;
            let along = -nearest.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
            nearest += edge * along.clamp(0.0, 1.0);
        }
        (nearest.length_squared() < least * least).then_some(true)
    }

    /// Of the offsets of its points from `center`, the one that has the least `cost`.
    #[cfg_attr(optimized, inline(always))]
    fn least_by<S: Simd>(
        &self,
        simd: S,
        center: Vec3,
        cost: impl Fn([f32x4<S>; 3]) -> f32x4<S>,
    ) -> Vec3 {
        let (mut least, mut best) = (f32x4::splat(simd, f32::INFINITY), u32x4::splat(simd, 0));
        let mut indices = u32x4::from_fn(simd, |lane| lane as u32);
        for [x, y, z] in &self.blocks {
            let x = f32x4::load_array_ref(simd, x) - center.x;
            let y = f32x4::load_array_ref(simd, y) - center.y;
            let cost = cost([x, y, f32x4::load_array_ref(simd, z) - center.z]);
            best = cost.simd_lt(least).select(indices, best);
            (least, indices) = (least.min(cost), indices + 4);
        }
        let lane = least.simd_eq(least.reduce_min()).to_bitmask().trailing_zeros();
        self.point(best[lane as usize % 4] as usize) - center
    }

    #[inline(always)]
    fn point(&self, index: usize) -> Vec3 {
        let lane = index % 4;
        self.blocks
            .get(index / 4)
            .map_or(Vec3::ZERO, |[x, y, z]| Vec3::new(x[lane], y[lane], z[lane]))
    }

    /// The same arithmetic as the plain loop, and so the same point.
    #[inline(never)]
    fn farthest(&self, x: f64, y: f64, z: f64) -> usize {
        dispatch!(simd::level(), simd => {
            let none = f64x4::splat(simd, f64::INFINITY);
            let (mut most, mut farthest) = (-none, none);
            let mut indices = f64x4::from_fn(simd, |lane| lane as f64);
            for block in &self.blocks {
                let reach = widened(simd, &block[0]) * x + widened(simd, &block[1]) * y + widened(simd, &block[2]) * z;
                farthest = reach.simd_gt(most).select(indices, farthest);
                (most, indices) = (most.max(reach), indices + 4.0);
            }
            most.simd_eq(most.reduce_max()).select(farthest, none).reduce_min() as u32 as usize
        })
    }
}

#[cfg_attr(optimized, inline(always))]
fn widened<S: Simd>(simd: S, &[a, b, c, d]: &[f32; 4]) -> f64x4<S> {
    f64x4::load_array(simd, [a.into(), b.into(), c.into(), d.into()])
}

/// Twice a face's area along its normal, by Newell's method, and one of its corners.
fn area_vector(points: &[Vec3], ring: &[u32]) -> Option<(DVec3, DVec3)> {
    let corner = |&index: &u32| points.get(index as usize).map(|point| point.as_dvec3());
    let first = corner(ring.first()?)?;
    let area = |pair: &[u32]| Some((corner(&pair[0])? - first).cross(corner(&pair[1])? - first));
    Some((ring.windows(2).map(area).sum::<Option<DVec3>>()?, first))
}
