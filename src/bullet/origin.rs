//! Shifting the origin, without rounding a bullet through a surface that it is next to.

use glam::{DVec3, Vec3};

use super::contact::CONTACT_RANGE;
use super::notes::Notes;
use super::pool::BulletPool;
use super::round::{Round, Rounds};
use super::shot::BulletState;
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::base::origin;
use crate::base::tolerance::{GLANCING, clearance_at};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::Exclusions;
use crate::world::RayWorld;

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
        let Self { rounds: Rounds { by_slot, notes, .. }, listeners, cache, settings, .. } = self;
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
        for round in by_slot.iter_mut().flatten() {
            let position = round.kinematics.position;
            let [old, new] = [position, position - origin.as_dvec3()].map(clearance_at);
            let mut walls = stay_on_supports(notes, round, new - old);

            // A thick bullet has its radius to spare, and one that has yet to fly is where the game put it.
            cache.unpack(notes.iter(round.notes));
            let is_at_risk = cache.single.radius.unwrap_or(settings.radius) == 0.0
                && round.kinematics.age > 0.0
                && round.state != BulletState::Stuck;
            let is_new = |id| cache.marks.iter().all(|mark| mark.key != world.key(id));
            let cast = |way| is_at_risk.then(|| first_surface(world, position, way, &is_new))?;
            let clearance = old.max(new);
            // Any normal is within 55 degrees of an axis, so these find all that is within half the clearance.
            let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            for (hit, point) in ways.filter_map(|way| cast(way * clearance)) {
                let normal = hit.normal.as_dvec3();
                walls.push(HalfSpace { normal, offset: clearance - normal.dot(position - point) });
            }
            let lift = walls.project(DVec3::ZERO).map(|projection| projection.point);
            let lift = lift.filter(|&lift| {
                lift != DVec3::ZERO && lift.length() <= clearance / GLANCING && cast(lift).is_none()
            });
            round.kinematics.position = position - origin.as_dvec3() + lift.unwrap_or_default();
        }
        Ok(())
    }
}

/// The displacements that keep a bullet on its supports when its clearance, which grows with its distance
/// from the origin, changes by `growth`.
fn stay_on_supports<T>(notes: &mut Notes, round: &Round<T>, growth: f64) -> HalfSpaces {
    // It was only placed as well as the old clearance allowed, so it is not moved any nearer.
    let mut lifts = HalfSpaces::new();
    notes.each_support(round.notes, |support| {
        let slack = f64::from(support.slack) - CONTACT_RANGE * growth.min(0.0);
        support.slack = (slack as f32).min(MAX_COORDINATE);
        lifts.push(HalfSpace { normal: support.normal.as_dvec3().normalize(), offset: growth });
    });
    lifts
}

/// The first surface on the `way` from a place as the step ends, and its point. What is around the place is
/// none.
fn first_surface<W: RayWorld + ?Sized>(
    world: &W,
    from: DVec3,
    way: DVec3,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<(Hit<W::Id>, DVec3)> {
    let (ray, mut around) = (Ray::new(from.as_vec3(), (from + way).as_vec3()), Exclusions::new());
    let mut hit = world.cast(&ray, keep)?;
    while hit.face == Face::Inside {
        hit = around.cast_without(hit.id, |left| world.cast(&ray, &|id| left(id) && keep(id)))?;
    }
    Some((hit, ray.point(hit.fraction.into())))
}
