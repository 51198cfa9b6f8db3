//! Shifting the origin, without rounding a bullet through a surface that it is next to.

use glam::{DVec3, Vec3};

use super::ball::Ball;
use super::contacts::{CONTACT_RANGE, TOO_NEAR};
use super::pool::BulletPool;
use super::round::Rounds;
use super::shot::BulletState;
use super::substep::Clock;
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::base::origin;
use crate::base::tolerance::{longest_standoff, skin_at};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::Face;
use crate::world::{RayWorld, RaysOnly, ShapeWorld};

/// The most rays that look for a way off the faces at a bullet, after the first six.
const MAX_TRIES: usize = 6;

/// The least move that takes a point a skin clear of the faces around it, if one is found.
///
/// A bullet that has touched nothing may end a step a hair's breadth from a corner. Rays are in `f32`, so one from any
/// other place that near could start on the wrong side. All of these start where the bullet's last ray ended.
fn way_off_faces<W: ShapeWorld + ?Sized>(ball: &Ball<W>, point: DVec3) -> Option<DVec3> {
    let (skin, reach) = (skin_at(point), longest_standoff(point));
    let (mut faces, mut delta) = (HalfSpaces::new(), DVec3::ZERO);
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [Some(axis), Some(-axis)]);
    for axis in axes.chain([None; MAX_TRIES]) {
        let ray =
            ball.clock.ray((point, 0.0), (point + axis.or(delta.try_normalize())? * reach, 0.0));
        let hit = ball.world.cast(&ray, &|id| (ball.keep)(id) && !ball.is_marked(id));
        let face = hit.filter(|hit| hit.face != Face::Inside).map(|hit| {
            HalfSpace::through(ray.delta() * f64::from(hit.fraction), hit.normal.as_dvec3())
        });
        match face.filter(|face| face.height(delta) < TOO_NEAR * skin) {
            Some(face) => faces.push(HalfSpace { offset: face.offset + skin, ..face }),
            None if axis.is_none() => return Some(delta),
            None => continue,
        }
        delta = Some(faces.project(DVec3::ZERO)?.point).filter(|delta| delta.length() < reach)?;
    }
    None
}

impl<T> BulletPool<T> {
    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin) of the bullets, their
    /// targets and the listeners. What rests or slides goes on doing so, with no event.
    ///
    /// Call it between steps, with the `world` as the last step left it, and so before that is shifted. A
    /// shift rounds positions, and the world tells which side of a surface a bullet must be kept on.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Shot};
    /// use hitsense::{Scene, Vec3};
    ///
    /// let (mut scene, mut pool) = (Scene::<()>::new(), BulletPool::new(BulletSettings::default())?);
    /// let id = pool.fire(Shot::new(Vec3::X * 1002.0, Vec3::Z, ()))?.id;
    /// pool.shift_origin(&scene, Vec3::X * 1000.0)?;
    /// scene.shift_origin(Vec3::X * 1000.0)?;
    /// assert_eq!(pool.get(id).unwrap().position.x, 2.0);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If that would put any of them out of range.
    pub fn shift_origin<W: RayWorld + ?Sized>(&mut self, world: &W, origin: Vec3) -> Result<()> {
        let Self {
            rounds: Rounds { by_slot, notes, .. },
            listeners,
            cache,
            settings,
            last_step,
            ..
        } = self;
        origin::shift(origin, |point| {
            listeners.all.iter_mut().for_each(|listener| point(&mut listener.position));
            notes.each_target(point);
            // Positions in `f64` are only checked here.
            by_slot
                .iter()
                .flatten()
                .for_each(|round| point(&mut round.kinematics.position.as_vec3()));
        })?;
        listeners.rebuild();
        // Where the old origin is for the world, which may have been shifted first.
        let offset = -last_step.missed_shift(world).unwrap_or_default().as_dvec3();
        last_step.shift(origin);
        for round in by_slot.iter_mut().flatten() {
            let mut position = round.kinematics.position;
            let [old, new] = [position, position - origin.as_dvec3()].map(skin_at);
            cache.unpack(notes.iter(round.notes));
            let radius = f64::from(cache.single.radius.unwrap_or(settings.radius));
            // A bullet that has yet to fly is where the game put it, and a thick one in the air has its radius to
            // spare. Neither needs a push.
            let is_at_risk = round.kinematics.age > 0.0
                && round.state != BulletState::Stuck
                && (radius < old.max(new) || !cache.supports.is_empty());
            if is_at_risk {
                // The skin grows with the distance from the origin, so the ball is pushed clear at its new size.
                let radius = (radius.max(new) + new - skin_at(position + offset)) as f32;
                let keep = &|id| cache.passing_over.iter().all(|&key| key != world.key(id));
                let (world, clock) = (&RaysOnly(world), Clock::frozen(0.0, 1.0, settings));
                let ball = Ball { world, clock, radius, keep, marks: &cache.marks };
                let mut here = (position + offset, 0.0);
                if !cache.single.has_touched {
                    here.0 += way_off_faces(&ball, here.0).unwrap_or_default();
                }
                position = ball.push((here, here), &cache.supports).unwrap_or(here.0) - offset;
            }
            // The bullet was placed only as precisely as the old skin allowed, so it keeps its gap and is not moved any
            // nearer.
            notes.each_support(round.notes, |support| {
                let slack = f64::from(support.slack) + CONTACT_RANGE * (old - new).max(0.0);
                support.slack = (slack as f32).min(MAX_COORDINATE);
            });
            round.kinematics.position = position - origin.as_dvec3();
        }
        Ok(())
    }
}
