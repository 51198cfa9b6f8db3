//! Which side of the surfaces around it a blast or a noise is on.

use glam::{DVec3, Vec3};
use smallvec::{SmallVec, smallvec};

use super::occlusion::Occluder;
use crate::base::tolerance::{SAME_SURFACE, accuracy_at, joint_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::carry::{carry, moves};
use crate::world::{RayWorld, hits};

/// Lines through the point, in no direction that a level has, so that none runs along a wall.
const PROBES: [DVec3; 4] = [
    DVec3::new(0.61, 0.53, 0.59),
    DVec3::new(-0.55, 0.63, 0.54),
    DVec3::new(0.57, 0.51, -0.64),
    DVec3::new(-0.62, 0.58, -0.52),
];

/// How far the probes reach, in multiples of the crate's accuracy. Each gets well out of a solid that the point is on.
const PROBE_REACH: f64 = 8.0;

/// The most surfaces that are told apart at one point.
const MAX_SURFACES: usize = 8;

type Surfaces = SmallVec<[Surface; MAX_SURFACES]>;

#[derive(Clone, Copy)]
struct Surface {
    /// It points out of a solid, or to the front of a sheet.
    normal: DVec3,
    point: DVec3,
}

impl Surface {
    fn of<Id>(hit: &Hit<Id>) -> Self {
        let sign = if hit.face == Face::Back { -1.0 } else { 1.0 };
        Self { normal: hit.normal.as_dvec3() * sign, point: hit.point.as_dvec3() }
    }

    fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// `point`, unless a solid has moved over it during this step. It is then on that solid's surface, as if it had been
/// [carried](RayWorld::carry). Such a point is where something happened earlier in the step, and nothing is meant to
/// happen inside a wall. A point that a sheet has passed over could be meant for either side, and so is left alone.
pub(super) fn unburied<W: RayWorld + ?Sized, Who: Eq>(
    world: &W,
    point: Vec3,
    occluder: &impl Fn(W::Id) -> Occluder<Who>,
) -> Vec3 {
    let is_wall = |id| match occluder(id) {
        Occluder::Body(_) | Occluder::Absorbs(_) => false,
        other => other.is_obstacle() && moves(world, id),
    };
    let here = Ray::new(point, point);
    let Some(solid) = world.knows_motion().then(|| world.cast(&here, &is_wall)).flatten() else {
        return point;
    };
    let is_own = &|id| id == solid.id;
    if world.any_hit(&here.during(0.0..0.0), is_own) {
        point
    } else {
        carry(world, point, 0.0, is_own)
    }
}

/// The places that stand for `point`, from which plain rays can be cast with no tolerance.
///
/// A point that is off every surface, however slightly, stands for itself. One on a solid is lifted
/// out of it. One exactly on a sheet is on both of its sides, and gives two places.
pub(super) fn sides<W: RayWorld + ?Sized>(
    world: &W,
    point: Vec3,
    keep: &dyn Fn(W::Id) -> bool,
) -> SmallVec<[Vec3; 2]> {
    let at = point.as_dvec3();
    let (accuracy, clearance) = (accuracy_at(at), joint_at(at));
    let surfaces = surfaces_near(world, at, keep);
    if surfaces.is_empty() {
        return smallvec![point];
    }
    let is_in_solid = |place| world.any_hit(&Ray::new(place, place), keep);
    // What the crate reports is a whole clearance off a surface, so half of one tells it from a point on one.
    let depth = if is_in_solid(point) { accuracy } else { clearance * 0.5 };
    let mut touched =
        surfaces.iter().filter(|it| (-depth..=clearance * 0.5).contains(&it.height_of(at)));
    let Some(first) = touched.next() else { return smallvec![point] };
    let lift = |it: &Surface, side: f64| it.normal * (side * clearance - it.height_of(at));
    let others: DVec3 = touched.map(|it| lift(it, 1.0)).sum();
    let [front, back] = [1.0, -1.0].map(|side| (at + others + lift(first, side)).as_vec3());
    match [front, back].map(is_in_solid) {
        [false, false] => smallvec![front, back],
        [true, false] => smallvec![back],
        _ => smallvec![front],
    }
}

/// The surfaces that the probes through a point cross.
fn surfaces_near<W: RayWorld + ?Sized>(
    world: &W,
    at: DVec3,
    keep: &dyn Fn(W::Id) -> bool,
) -> Surfaces {
    let mut surfaces = Surfaces::new();
    for probe in PROBES {
        let [from, to] =
            [probe, -probe].map(|end| (at + end * (PROBE_REACH * accuracy_at(at))).as_vec3());
        // A probe that starts in a solid does not see its surface, so it is cast the other way too.
        for ray in [Ray::new(from, to), Ray::new(to, from)] {
            let mut starts_inside = false;
            for hit in hits(world, &ray, keep).take(MAX_SURFACES) {
                let found = Surface::of(&hit);
                let is_known = surfaces.iter().any(|known| {
                    known.normal.dot(found.normal).abs() > SAME_SURFACE
                        && known.height_of(found.point).abs() < joint_at(at) * 0.5
                });
                if hit.face == Face::Inside {
                    starts_inside = true;
                } else if !is_known && surfaces.len() < MAX_SURFACES {
                    surfaces.push(found);
                }
            }
            if !starts_inside {
                break;
            }
        }
    }
    surfaces
}
