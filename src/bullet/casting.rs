//! Finds a bullet's next impact, leaving out what the game has answered for already.

use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::notes::{Crossing, Mark};
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::world::{BATCH, Key, RayWorld, ShapeWorld, keep_first, visit_kept};

/// How many colliders a bullet can be inside at once before its step allocates.
pub(super) const NESTING: usize = 32;

/// The marks that are still needed at the end of a ray.
pub(super) type NeededMarks = SmallVec<[Mark; NESTING]>;

/// What a bullet asks of a world: exactly where there are shapes, and as well as rays allow elsewhere.
pub(super) struct BulletCaster<'a, W: RayWorld + ?Sized> {
    pub world: &'a W,
    /// The same world, if it has shapes.
    pub shapes: Option<&'a dyn ShapeWorld<Id = W::Id>>,
    /// Whether its colliders may have motions that it does not give by `motion_of`.
    asks_colliders: bool,
}

/// A bullet of this radius, with these marks, among the colliders that `keep` accepts.
#[derive(Clone, Copy)]
pub(super) struct BulletQuery<'a, Id> {
    pub radius: f32,
    pub marks: &'a [Mark],
    pub keep: &'a dyn Fn(Id) -> bool,
    /// The share of the ray that lies behind the bullet.
    pub behind: f64,
}

impl<Id> BulletQuery<'_, Id> {
    fn mark_on(&self, key: Key) -> Option<Mark> {
        self.marks.iter().copied().find(|mark| mark.key == key)
    }
}

impl<'a, W: RayWorld + ?Sized> BulletCaster<'a, W> {
    pub fn new(world: &'a W, shapes: Option<&'a dyn ShapeWorld<Id = W::Id>>) -> Self {
        Self { world, shapes, asks_colliders: shapes.is_some() && world.knows_motion() }
    }

    #[inline]
    pub fn motion_of(&self, id: W::Id) -> Option<Motion> {
        let by_collider =
            || Some(self.shapes.filter(|_| self.asks_colliders)?.collider(id)?.motion);
        self.world.motion_of(id).or_else(by_collider)
    }

    /// The id of the collider with this key, if the world has shapes and it reaches into `bounds`.
    pub fn find(&self, key: Key, bounds: &DAabb) -> Option<W::Id> {
        let mut found = None;
        self.shapes?.visit(bounds.to_aabb(), &mut |collider| {
            found = (self.world.key(collider.id) == key).then_some(collider.id);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// The first new impact of a bullet whose centre follows `ray`.
    pub fn cast(
        &self,
        ray: &Ray,
        query: &BulletQuery<W::Id>,
        needed: &mut NeededMarks,
    ) -> Option<Hit<W::Id>> {
        match self.shapes {
            Some(world) if query.radius > 0.0 => self.cast_ball(world, ray, query, needed),
            _ => self.cast_ray(ray, query, needed),
        }
    }

    /// The first impacts of bullets that have no marks, and all have one radius.
    #[inline]
    pub fn cast_batch(
        &self,
        rays: &[Ray],
        radius: f32,
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        let Some(world) = self.shapes.filter(|_| radius > 0.0) else {
            return self.world.cast_batch(rays, keep, hits);
        };
        let mut sweeps = SmallVec::<[Sweep; BATCH]>::new();
        for (batch, (rays, hits)) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate() {
            sweeps.clear();
            sweeps.extend(rays.iter().map(|ray| ball_along(ray, radius)));
            world.sweep_batch(&sweeps, &|index, id| keep(batch * BATCH + index, id), hits);
        }
    }

    fn cast_ray(
        &self,
        ray: &Ray,
        query: &BulletQuery<W::Id>,
        needed: &mut NeededMarks,
    ) -> Option<Hit<W::Id>> {
        let mut next = self.world.cast(ray, query.keep);
        let mut repeats = RepeatFilter::default();
        for _ in 0..MAX_DIVISIONS {
            let hit = next?;
            match query.mark_on(self.world.key(hit.id)) {
                Some(mark) if repeats.is_repeat(mark, ray, &hit, self.motion_of(hit.id), 0.0) => {
                    needed.push(mark);
                }
                None if self.is_left_behind(ray, &hit, query.behind) => {}
                _ => break,
            }
            next = self.world.cast_after(ray, &hit, query.keep);
        }
        next
    }

    /// Whether `hit` is only the start of a ray reaching back into a solid that the bullet has left.
    fn is_left_behind(&self, ray: &Ray, hit: &Hit<W::Id>, behind: f64) -> bool {
        let is_inside = |hit: &Hit<W::Id>| hit.face == Face::Inside;
        behind > 0.0 && is_inside(hit) && {
            let ahead = ray.rest((2.0 * behind).min(1.0));
            !self.world.cast(&ahead, &|id| id == hit.id).as_ref().is_some_and(is_inside)
        }
    }

    fn cast_ball(
        &self,
        world: &dyn ShapeWorld<Id = W::Id>,
        ray: &Ray,
        query: &BulletQuery<W::Id>,
        needed: &mut NeededMarks,
    ) -> Option<Hit<W::Id>> {
        let sweep = ball_along(ray, query.radius);
        if query.marks.is_empty() {
            return world.sweep(&sweep, query.keep);
        }
        let mut best =
            world.sweep(&sweep, &|id| query.mark_on(world.key(id)).is_none() && (query.keep)(id));
        visit_kept(world, sweep.bounds()?, query.keep, |collider| {
            if let Some(mark) = query.mark_on(world.key(collider.id)) {
                keep_first(
                    world,
                    &mut best,
                    cast_through(&collider, ray, query.radius, mark, needed),
                );
            }
        });
        best
    }
}

/// A ball that still overlaps a collider that it was let into would touch it again at once. So until
/// the ball is clear, only its centre can hit that collider.
fn cast_through<Id: Copy>(
    collider: &Collider<Id>,
    ray: &Ray,
    radius: f32,
    mark: Mark,
    needed: &mut NeededMarks,
) -> Option<Hit<Id>> {
    let reach = f64::from(radius) + 2.0 * joint_at(ray.from.as_dvec3());
    let overlaps = |fraction: f64| {
        let rest = ray.rest(fraction);
        let here = Ray::new(rest.from, rest.from).during(rest.span.start..rest.span.start);
        collider.sweep(&ball_along(&here, reach as f32)).is_some()
    };
    if !overlaps(0.0) {
        return collider.sweep(&ball_along(ray, radius));
    }
    let (path, to) = (collider.path(ray.span)?, ray.to.as_dvec3());
    let length = path.carry(to, 1.0, 0.0).distance(ray.from.as_dvec3());
    let (mut by_centre, mut repeats, mut next_mark) = (None, RepeatFilter::default(), mark);
    collider.each_hit(ray, |hit| {
        if !repeats.is_repeat(mark, ray, &hit, Some(collider.motion), radius.into()) {
            by_centre = Some(hit);
            return ControlFlow::Break(());
        }
        if hit.height_of(path.carry(to, 1.0, hit.fraction.into())).abs() > 2.0 * joint_at(to) {
            next_mark.crossing = None;
        } else if let Some(crossing) = &mut next_mark.crossing
            && !crossing.by_centre
            && hit.face != Face::Inside
        {
            // The centre gets there partway along the ray, all of which is yet to be counted.
            (crossing.by_centre, crossing.travelled) = (true, -hit.fraction * length as f32);
        }
        ControlFlow::Continue(())
    });
    let doubling =
        core::iter::successors(Some(2.0 * reach / length), |fraction| Some(fraction * 2.0));
    let clear = doubling
        .take_while(|&fraction| fraction < 1.0)
        .chain([1.0])
        .find(|&fraction| !overlaps(fraction));
    needed.extend(clear.is_none().then_some(next_mark));
    let by_ball = clear.and_then(|clear| {
        let hit = collider.sweep(&ball_along(&ray.rest(clear), radius))?;
        Some(Hit { fraction: (clear + (1.0 - clear) * f64::from(hit.fraction)) as f32, ..hit })
    });
    by_ball
        .filter(|ball| by_centre.is_none_or(|centre| ball.fraction <= centre.fraction))
        .or(by_centre)
}

/// Whether the surface of `hit` is the one that a ball of radius `reach` touches from `center`.
pub(super) fn is_at_hand<Id>(hit: &Hit<Id>, center: DVec3, reach: f64) -> bool {
    hit.height_of(center).abs() <= reach
        && center.distance(hit.point.as_dvec3()) <= reach / GLANCING
}

#[inline(always)]
fn ball_along(ray: &Ray, radius: f32) -> Sweep {
    Sweep::ball(ray.from, ray.to, radius).during(ray.span())
}

/// The crossings that one cast has let go. Beyond its very start, that is for each collider at most the
/// two faces of one surface.
#[derive(Default)]
struct RepeatFilter(SmallVec<[(Key, Face, Vec3); NESTING]>);

impl RepeatFilter {
    /// Whether `hit` is only the marked impact, met again by a ray that starts there.
    fn is_repeat<Id>(
        &mut self,
        mark: Mark,
        ray: &Ray,
        hit: &Hit<Id>,
        motion: Option<Motion>,
        radius: f64,
    ) -> bool {
        let from = ray.from.as_dvec3();
        // Where the ray would start had the bullet not flown on since, carried along with the collider
        // to the time of the hit.
        let crossed_at = |crossing: Crossing| {
            let path = motion
                .filter(|motion| motion.validate().is_ok())
                .map(|motion| motion.path(ray.span));
            let carry = |point, time| {
                path.map_or(point, |path| path.carry(point, time, hit.fraction.into()))
            };
            let (start, end) = (carry(from, 0.0), carry(ray.to.as_dvec3(), 1.0));
            start - (end - start).normalize_or_zero() * f64::from(crossing.travelled)
        };
        let slack = 2.0 * joint_at(from);
        let at_hand = mark.crossing.and_then(|crossing| {
            let reach = if crossing.by_centre { slack } else { radius + slack };
            Some(crossed_at(crossing)).filter(|&at| is_at_hand(hit, at, reach))
        });
        let is_first = self.0.iter().all(|&(key, face, point)| {
            key != mark.key || (face != hit.face && hit.height_of(point.into()).abs() <= slack)
        });
        // A ray starts a little behind its bullet, and would meet a second surface there for ever.
        let same_surface =
            at_hand.is_some_and(|at| is_first || at.distance(hit.point.into()) <= slack);
        if same_surface && is_first && hit.face != Face::Inside {
            self.0.push((mark.key, hit.face, hit.point));
        }
        same_surface || hit.face == Face::Inside
    }
}
