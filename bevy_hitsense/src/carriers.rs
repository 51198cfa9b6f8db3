//! Takes a point between the [playback](crate::frame_motion) and the world as it is drawn.
//!
//! The two differ by another shift at each collider, and by none at one that is not played back. A point is shifted as
//! the colliders nearest to it are, which are its carriers, so it is right relative to whatever it is seen against.
//! Their weights change smoothly, so a grenade does not jump as it leaves a truck.

use std::ops::ControlFlow;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::{Aabb, Collider, Ray, RayWorld, ShapeWorld};

use crate::collider_ref::ColliderRef;
use crate::frame_motion::FrameMotion;
use crate::owner::Owners;
use crate::place::{Place, Teleported};
use crate::query::HitQuery;
use crate::watching::{MovedInFrames, carrier};

/// A collider wholly carries what is within its reach, which is the way that its surface goes in this many seconds. So
/// a truck carries all that is in it, while someone who runs or turns does not bend a throw that passes them.
const REACH_SECONDS: f32 = 0.1;

/// The bounds of that reach, in metres.
const LEAST_REACH: f32 = 0.25;
const MOST_REACH: f32 = 2.0;

/// Metres. All smaller gaps count as this, so that rounding does not choose between two things that a round touches.
const TOUCHING: f32 = 0.005;

/// A round at one instant of the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub center: Vec3,
    pub radius: f32,
    pub fraction: f32,
    pub shooter: Entity,
    pub mask: u32,
}

/// An entity that is played back, and the share of its shift that a point takes.
pub(crate) type Share = (Entity, f32);

#[derive(SystemParam)]
pub(crate) struct Carriers<'w, 's> {
    world: HitQuery<'w, 's>,
    places: Query<'w, 's, &'static Place>,
    moved: Query<'w, 's, &'static Place, With<MovedInFrames>>,
    teleported: Query<'w, 's, (), With<Teleported>>,
    owners: Owners<'w, 's>,
}

/// It falls from 1 at a gap of `full` to 0 at twice that.
fn fade(gap: f32, full: f32) -> f32 {
    (2.0 * full / gap - 1.0).clamp(0.0, 1.0)
}

impl Carriers<'_, '_> {
    /// Whether nothing is played back.
    pub fn is_empty(&self) -> bool {
        self.moved.iter().all(|place| place.frames.is_none())
    }

    /// The motion in frames that an entity shares, if it has any. A jump that no step has seen yet carries nothing.
    pub fn frames(&self, entity: Entity) -> Option<&FrameMotion> {
        let frames = carrier(entity, &self.owners, &self.places)?.frames.as_deref()?;
        let has_jumped = !self.teleported.is_empty()
            && self.owners.lineage(entity).any(|it| self.teleported.contains(it));
        (!has_jumped).then_some(frames)
    }

    /// The same for a collider. An engine's static one is never played back, and nor is one of the past.
    pub fn frames_of(&self, id: ColliderRef) -> Option<&FrameMotion> {
        (id.own.is_some() && id.past == 0).then(|| self.frames(id.entity))?
    }

    fn is_solid(&self, id: ColliderRef, ball: &Ball) -> bool {
        id.is_open_to(ball.shooter, ball.mask) && !self.world.substances.lets_bullets_pass(id)
    }

    fn each_near(&self, ball: &Ball, gap: f32, mut found: impl FnMut(Collider<ColliderRef>)) {
        let bounds = Aabb::from_half_extents(ball.center, Vec3::splat(gap + ball.radius));
        self.world.visit(bounds, &mut |collider| {
            if self.is_solid(collider.id, ball) {
                found(collider);
            }
            ControlFlow::Continue(())
        });
    }

    /// Replaces `shares` with a ball's carriers. `to_end` may say where a carrier takes the ball by the end of the
    /// step. Otherwise each collider's own motion does.
    pub fn find(
        &self,
        ball: &Ball,
        to_end: impl Fn(&FrameMotion) -> Option<Vec3>,
        shares: &mut Shares,
    ) {
        // This gives the gap, and the collider's point at the far side of it.
        let measure = |collider: &Collider<ColliderRef>, end: Option<Vec3>| {
            let motion = collider.motion;
            let own =
                || Some(motion.end() * (motion.pose_at(ball.fraction)?.inverse() * ball.center));
            let center = end.or_else(own)?;
            let point = collider.nearest_point(center)?;
            Some(((point.distance(center) - ball.radius).max(TOUCHING), point))
        };
        let Shares { near, weights } = shares;
        near.clear();
        weights.clear();
        let mut nearest = f32::INFINITY;
        self.each_near(ball, 2.0 * MOST_REACH, |collider| {
            let Some(frames) = self.frames_of(collider.id) else { return };
            let Some((gap, point)) = measure(&collider, to_end(frames)) else { return };
            let reach = (frames.speed_at(point) * REACH_SECONDS).clamp(LEAST_REACH, MOST_REACH);
            nearest = nearest.min(gap);
            if fade(gap, reach) > 0.0 {
                near.push((collider.id.entity, gap, reach));
            }
        });
        if near.is_empty() {
            return;
        }
        self.each_near(ball, nearest, |collider| {
            if self.frames_of(collider.id).is_none() {
                nearest = measure(&collider, None).map_or(nearest, |(gap, _)| gap.min(nearest));
            }
        });
        let weigh = |&(entity, gap, reach): &(_, _, f32)| (entity, fade(gap, reach.min(nearest)));
        weights.extend(near.iter().map(weigh).filter(|&(_, weight)| weight > 0.0));
        // A sum is rounded by its order, and the broad phase's is not restored by a rollback.
        weights.sort_unstable_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        // Together they weigh what the heaviest does alone, so the number of a truck's parts does not matter.
        let (most, sum) =
            weights.iter().fold((0.0, 0.0), |(most, sum), it| (it.1.max(most), sum + it.1));
        weights.iter_mut().for_each(|(_, weight)| *weight *= most / sum);
    }

    /// The way from `point` toward where each carrier says that it goes, by their shares.
    pub fn shift(
        &self,
        shares: impl IntoIterator<Item = Share>,
        point: Vec3,
        goal: impl Fn(&FrameMotion) -> Option<Vec3>,
    ) -> Vec3 {
        let part = |(entity, weight): Share| Some((goal(self.frames(entity)?)? - point) * weight);
        shares.into_iter().filter_map(part).sum()
    }

    /// As much of a shift as keeps a ball on its side of all that is not played back.
    pub fn cut_short(&self, ball: &Ball, shift: Vec3) -> Vec3 {
        let Some(direction) = shift.try_normalize() else { return Vec3::ZERO };
        // A sweep would stop at once on a floor that the ball only touches.
        let length = shift.length() + ball.radius + TOUCHING;
        let ray = Ray::new(ball.center, ball.center + direction * length);
        let is_wall = |id| self.is_solid(id, ball) && self.frames_of(id).is_none();
        match self.world.cast(&ray.during(ball.fraction..ball.fraction), &is_wall) {
            Some(hit) => direction * (hit.fraction * length - ball.radius - TOUCHING).max(0.0),
            None => shift,
        }
    }

    /// Where a ball of the playback is in the world as it was last drawn. With no carrier it is at `unmoved`.
    pub fn as_drawn(&self, ball: &Ball, unmoved: Vec3, shares: &mut Shares) -> Vec3 {
        if self.is_empty() {
            return unmoved;
        }
        self.find(ball, |_| None, shares);
        let goal = |frames: &FrameMotion| Some(frames.to_drawn(ball.fraction)? * ball.center);
        let shift = self.shift(shares.iter(), unmoved, goal);
        unmoved + self.cut_short(&Ball { center: unmoved, ..*ball }, shift)
    }
}

/// The carriers of one ball, and the memory in which they are found.
#[derive(Default)]
pub(crate) struct Shares {
    /// Each collider's entity, gap and reach.
    near: Vec<(Entity, f32, f32)>,
    weights: Vec<Share>,
}

impl Shares {
    pub fn iter(&self) -> impl Iterator<Item = Share> {
        self.weights.iter().copied()
    }
}
