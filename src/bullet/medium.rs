//! What a bullet asks of a world: exactly where there are shapes, and as well as rays allow elsewhere.

use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::marks::{Mark, Marks};
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::world::{Key, RayWorld, ShapeWorld, keep_first, visit_kept};

/// The far side of something that is being pierced.
pub(super) enum FarSide<Id> {
    Exit(Hit<Id>),
    /// A surface with no back face in reach.
    Sheet,
    TooThick,
}

/// How many colliders a bullet can be inside at once before its step allocates.
pub(super) const NESTING: usize = 32;

/// The marks on colliders that are still needed at the end of a ray.
pub(super) type Used = SmallVec<[Mark; NESTING]>;

pub(super) struct Medium<'a, W: RayWorld + ?Sized> {
    pub world: &'a W,
    /// The same world, if it has shapes.
    pub shapes: Option<&'a dyn ShapeWorld<Id = W::Id>>,
    pub radius: f32,
}

impl<W: RayWorld + ?Sized> Medium<'_, W> {
    /// The first new impact of a bullet whose centre follows `ray`.
    pub fn cast(
        &self,
        ray: &Ray,
        marks: &Marks,
        keep: &dyn Fn(W::Id) -> bool,
        used: &mut Used,
    ) -> Option<Hit<W::Id>> {
        match self.shapes {
            Some(world) if self.radius > 0.0 => self.cast_ball(world, ray, marks, keep, used),
            _ => self.cast_ray(ray, marks, keep, used),
        }
    }

    /// The first of a ray's hits that the game has not answered for already.
    fn cast_ray(
        &self,
        ray: &Ray,
        marks: &Marks,
        keep: &dyn Fn(W::Id) -> bool,
        used: &mut Used,
    ) -> Option<Hit<W::Id>> {
        let mut next = self.world.cast(ray, keep);
        let mut forgiven = Forgiven::default();
        for _ in 0..MAX_DIVISIONS {
            let hit = next?;
            let key = self.world.key(hit.id);
            if !marks.on(key).is_some_and(|mark| forgiven.covers(mark, ray, &hit, 0.0)) {
                break;
            }
            used.push(Mark::Within(key));
            next = self.world.cast_after(ray, &hit, keep);
        }
        next
    }

    fn cast_ball(
        &self,
        world: &dyn ShapeWorld<Id = W::Id>,
        ray: &Ray,
        marks: &Marks,
        keep: &dyn Fn(W::Id) -> bool,
        used: &mut Used,
    ) -> Option<Hit<W::Id>> {
        let sweep = ball_along(ray, self.radius);
        let mut best = world.sweep(&sweep, &|id| marks.on(world.key(id)).is_none() && keep(id));
        if marks.any_collider() {
            visit_kept(world, sweep.bounds()?, keep, |collider| {
                let key = world.key(collider.id);
                if let Some(mark) = marks.on(key) {
                    let found = self.cast_through(&collider, ray, (key, mark), used);
                    keep_first(world, &mut best, found);
                }
            });
        }
        best
    }

    /// A ball that still overlaps a collider that it was let into would touch it again at once. So
    /// until the ball is clear, only its centre can hit that collider.
    fn cast_through(
        &self,
        collider: &Collider<W::Id>,
        ray: &Ray,
        (key, mark): (Key, Mark),
        used: &mut Used,
    ) -> Option<Hit<W::Id>> {
        let reach = f64::from(self.radius) + 2.0 * joint_at(ray.from.as_dvec3());
        let overlaps = |fraction: f64| {
            let rest = ray.rest(fraction);
            let here = Ray::new(rest.from, rest.from).during(rest.span.start..rest.span.start);
            collider.sweep(&ball_along(&here, reach as f32)).is_some()
        };
        if !overlaps(0.0) {
            return collider.sweep(&ball_along(ray, self.radius));
        }
        let path = collider.path(ray.span)?;
        let (mut by_centre, mut forgiven, mut next_mark) = (None, Forgiven::default(), mark);
        collider.each_hit(ray, |hit| {
            // The surface is judged where it was as the ray left.
            let local = path.transform(hit.fraction.into()).local_point(hit.point.as_dvec3());
            let at_start = Hit { point: path.transform(0.0).point(local).as_vec3(), ..hit };
            if !forgiven.covers(mark, ray, &at_start, self.radius.into()) {
                by_centre = Some(hit);
                return ControlFlow::Break(());
            }
            let beyond = (ray.to - hit.point).dot(hit.normal).abs();
            if f64::from(beyond) > 2.0 * joint_at(ray.to.as_dvec3()) {
                next_mark = Mark::Within(key);
            }
            ControlFlow::Continue(())
        });
        let doubling =
            core::iter::successors(Some(2.0 * reach / ray.delta().length()), |fraction| {
                Some(fraction * 2.0)
            });
        let clear = doubling
            .take_while(|&fraction| fraction < 1.0)
            .chain([1.0])
            .find(|&fraction| !overlaps(fraction));
        used.extend(clear.is_none().then_some(next_mark));
        let by_ball = clear.and_then(|clear| {
            let hit = collider.sweep(&ball_along(&ray.rest(clear), self.radius))?;
            Some(Hit { fraction: (clear + (1.0 - clear) * f64::from(hit.fraction)) as f32, ..hit })
        });
        by_ball
            .filter(|ball| by_centre.is_none_or(|centre| ball.fraction <= centre.fraction))
            .or(by_centre)
    }

    /// Whether a collider is known to move in this step.
    pub fn moves(&self, id: W::Id) -> bool {
        let collider = self.shapes.and_then(|world| world.collider(id));
        collider.is_some_and(|collider| !collider.motion.is_still())
    }

    /// Looks for the far side of what was entered at `entry`, by a bullet whose centre is at `center`
    /// and moves along the unit `direction`. The world is frozen at the entry's fraction of the step.
    /// Also gives where the centre's line enters.
    pub fn far_side(
        &self,
        entry: &Hit<W::Id>,
        center: DVec3,
        direction: DVec3,
        max_thickness: f64,
    ) -> (DVec3, FarSide<W::Id>) {
        let slant = direction.dot(entry.normal.as_dvec3()).abs().max(GLANCING);
        let nudge = joint_at(center) / slant;
        let ray = |start: f64, end: f64| {
            let [from, to] = [start, end].map(|distance| (center + direction * distance).as_vec3());
            Ray::new(from, to).during(entry.fraction..entry.fraction)
        };
        if let Some(collider) = self.shapes.and_then(|world| world.collider(entry.id)) {
            // A ball touches a surface before its centre gets there.
            let radius = f64::from(self.radius);
            let back = if entry.face == Face::Inside { 0.0 } else { nudge };
            let ray = ray(-back, radius / GLANCING + max_thickness + 2.0 * nudge);
            return walk_through(&collider, &ray, center, [radius, max_thickness, nudge]);
        }
        let only = |id| id == entry.id;
        let inward = ray(nudge, max_thickness + nudge);
        let far_side = match self.world.cast(&inward, &only) {
            // In a solid, whose far side can only be seen from beyond it.
            Some(hit) if hit.face == Face::Inside => {
                match self.world.cast(&Ray { from: inward.to, to: inward.from, ..inward }, &only) {
                    Some(hit) if hit.face != Face::Inside => FarSide::Exit(hit),
                    _ => FarSide::TooThick,
                }
            }
            Some(hit) if hit.face != Face::Front && entry.face != Face::Back => {
                FarSide::Exit(Hit { normal: -hit.normal, ..hit })
            }
            _ => FarSide::Sheet,
        };
        (center, far_side)
    }
}

/// The exact far side, from a collider's crossings in order.
fn walk_through<Id: Copy>(
    collider: &Collider<Id>,
    ray: &Ray,
    center: DVec3,
    [radius, max_thickness, seam]: [f64; 3],
) -> (DVec3, FarSide<Id>) {
    let mut entry: Option<(Hit, bool)> = None;
    let (mut exit, mut last_front): (Option<Hit>, Option<Vec3>) = (None, None);
    let apart = |one: Vec3, other: Vec3| one.as_dvec3().distance(other.as_dvec3());
    collider.with_id(()).walk(ray, &mut |hit, is_sheet| {
        let Some((first, _)) = entry else {
            entry = Some((hit, is_sheet)).filter(|_| is_at_hand(&hit, center, radius + 2.0 * seam));
            // A sheet met from behind has no inside to go through.
            let goes_in = entry.is_some() && hit.face != Face::Back;
            return if goes_in { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        };
        // Two walls of one mesh, back to back, are one wall: an exit with an entry on it is not final.
        let rejoins = |exit: &Hit, front: Vec3| {
            apart(exit.point, front) <= seam && apart(exit.point, first.point) > seam
        };
        if hit.face != Face::Back && exit.is_none_or(|exit| rejoins(&exit, hit.point)) {
            last_front = Some(hit.point);
        } else if hit.face == Face::Back
            && apart(hit.point, first.point) <= max_thickness + seam
            && exit.is_none_or(|exit| last_front.is_some_and(|front| rejoins(&exit, front)))
        {
            exit = Some(hit);
        } else {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    match (entry, exit) {
        (Some((entry, _)), Some(exit)) => (
            entry.point.as_dvec3(),
            FarSide::Exit(Hit { normal: -exit.normal, ..exit.with_id(collider.id) }),
        ),
        (Some((_, true)), None) => (center, FarSide::Sheet),
        (Some((_, false)), None) => (center, FarSide::TooThick),
        // Only the ball's edge clips it, or the ray grazes it: there is nothing to go through.
        (None, _) => (
            center,
            FarSide::Exit(Hit {
                point: center.as_vec3(),
                ..Hit::on(ray, collider.id, 1.0, Vec3::ZERO)
            }),
        ),
    }
}

/// Whether the surface of `hit` is the one that a ball of radius `reach` touches from `center`.
fn is_at_hand<Id>(hit: &Hit<Id>, center: DVec3, reach: f64) -> bool {
    let offset = hit.point.as_dvec3() - center;
    offset.dot(hit.normal.as_dvec3()).abs() <= reach && offset.length() <= reach / GLANCING
}

fn ball_along(ray: &Ray, radius: f32) -> Sweep {
    Sweep::ball(ray.from, ray.to, radius).during(ray.span())
}

/// The crossings that one cast has let go, which is at most one of each face for each collider.
#[derive(Default)]
struct Forgiven(SmallVec<[(Mark, Face); NESTING]>);

impl Forgiven {
    /// Whether `hit` is only what the marked impact was, met again by a ray that starts there.
    fn covers<Id>(&mut self, mark: Mark, ray: &Ray, hit: &Hit<Id>, radius: f64) -> bool {
        let from = ray.from.as_dvec3();
        let same_surface = matches!(mark, Mark::Crossing(_))
            && is_at_hand(hit, from, radius + 2.0 * joint_at(from))
            && !self.0.contains(&(mark, hit.face));
        if same_surface {
            self.0.push((mark, hit.face));
        }
        same_surface || hit.face == Face::Inside
    }
}
