//! Takes a point from the middle of a step to its end, on its own side of whatever moves into it.

use glam::Vec3;

use super::ray_world::RayWorld;
use crate::base::check;
use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::path::RigidPath;
use crate::geometry::ray::Ray;
use crate::geometry::ray::leaving::surfaces_at;
use crate::geometry::span::Span;

/// A point that is handed on more often than this is pinned between colliders, and stays with the last of them.
const MOST_CARRIERS: usize = 4;

/// Gives each path that a collider moves along from `fraction` of the step on. In a past it has one for each frame.
fn each_path<W: RayWorld + ?Sized>(
    world: &W,
    id: W::Id,
    fraction: f32,
    mut found: impl FnMut(RigidPath),
) {
    let (rest, shown) = (Span { start: fraction, end: 1.0 }, world.shape_of(id));
    let mut give = |motion: Motion, span| {
        if !motion.is_still() && motion.is_valid() {
            found(motion.path(span));
        }
    };
    if let Some(collider) = shown.filter(|it| it.track().is_some()) {
        collider.pieces(rest).for_each(|piece| give(piece.collider.motion, piece.local));
    } else if let Some(motion) = world.motion_of(id).or(shown.map(|it| it.motion)) {
        give(motion, rest);
    }
}

/// Whether a collider moves in this step.
pub(crate) fn moves<W: RayWorld + ?Sized>(world: &W, id: W::Id) -> bool {
    // Most are still, which a world can say without showing their shapes.
    let mut moves = false;
    if world.motion_of(id).is_none_or(|motion| !motion.is_still()) {
        each_path(world, id, 0.0, |_| moves = true);
    }
    moves
}

/// The function behind [`RayWorld::carry`], for a valid point and fraction.
pub(crate) fn carry<W: RayWorld + ?Sized>(
    world: &W,
    mut point: Vec3,
    mut fraction: f32,
    keep: &dyn Fn(W::Id) -> bool,
) -> Vec3 {
    let (mut carrier, mut goal) = (None, point);
    for _ in 0..MOST_CARRIERS {
        let ray = Ray::new(point, goal).during(fraction..1.0);
        let can_meet = |id| keep(id) && carrier.map_or(moves(world, id), |it| it != id);
        let cast = |ray: &Ray| world.cast(ray, &can_meet);
        let end_of = |id, point: Vec3, since: f32| {
            let mut place = point.as_dvec3();
            each_path(world, id, since, |path| place = path.carry(place, 0.0, 1.0));
            place.as_vec3()
        };
        let closing = |hit: &Hit<W::Id>| hit.normal.dot(end_of(hit.id, point, fraction) - goal);
        // A surface that all but reaches the point counts too, or the point would end up on neither side of it.
        let grazing = || {
            let mut near = surfaces_at(goal.into(), 1.0, &cast).into_iter();
            let hit = near.find(|hit| hit.height_of(goal.into()) >= 0.0 && closing(hit) > 0.0)?;
            Some(Hit { fraction: 1.0, ..hit })
        };
        let Some(hit) = cast(&ray).or_else(grazing) else { break };
        // The point is picked up a little before they meet, since its way was clear until then.
        let early = accuracy_at(point.into()) as f32 / closing(&hit).abs();
        let share = (hit.fraction - early).max(0.0);
        (point, fraction) = (point.lerp(goal, share), fraction + (1.0 - fraction) * share);
        (carrier, goal) = (Some(hit.id), end_of(hit.id, point, fraction));
        if !moves(world, hit.id) || !check::is_point(goal) {
            return point;
        }
    }
    goal
}
