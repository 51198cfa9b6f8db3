//! Finds the next surface on a bullet's path that the game has not answered for.
//!
//! The world is asked about every collider that has no [mark](super::marks). Each marked one is clipped in
//! `f64` from its cursor on, so that a crossing can neither repeat nor vanish.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::listeners::Waypoint;
use super::notes::{Ahead, Mark};
use super::simulation::{Projectile, Simulation};
use super::substep::{Overshoot, Substep};
use crate::base::tolerance::{DISTANCE, GLANCING, SEAM, joint_at, longest_standoff, standoff};
use crate::geometry::clip::{Clipper, Crossing, Segment};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::world::{BATCH, ShapeWorld, with_clipper};

/// A substep, its ray, and what that met.
#[derive(Clone, Copy)]
pub(super) struct CastSubstep<Id> {
    pub substep: Substep,
    pub ray: Ray,
    pub hit: Option<Hit<Id>>,
    /// Whether the hit is where the bullet's centre crosses a marked collider.
    pub is_crossing: bool,
}

/// The same for a ray that met something. It borrows, since most bullets end here and a copy would slow them.
#[derive(Clone, Copy)]
pub(super) struct Landing<'a, Id> {
    pub substep: &'a Substep,
    pub ray: &'a Ray,
    pub hit: &'a Hit<Id>,
    pub is_crossing: bool,
}

impl<Id> CastSubstep<Id> {
    pub fn landing<'a>(&'a self, hit: &'a Hit<Id>) -> Landing<'a, Id> {
        Landing { substep: &self.substep, ray: &self.ray, hit, is_crossing: self.is_crossing }
    }
}

/// What the path of a bullet's centre finds in one marked collider.
struct Survey<Id> {
    /// The next crossing. Its fraction is a share of the path, and is over 1 if it is a hair beyond the end.
    crossing: Option<Hit<Id>>,
    /// Whether the path is in the collider or at one of its surfaces.
    is_near: bool,
    /// The share of the path after which the centre is outside every solid part, up to that crossing.
    in_the_open: Option<f64>,
    /// The path's unit direction and its length, as the collider sees them.
    direction: DVec3,
    metres: f64,
}

#[inline(always)]
fn ball_along(ray: &Ray, radius: f32) -> Sweep {
    Sweep::ball(ray.from, ray.to, radius).during(ray.span())
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// The first hit of a ball of `radius`, which may be none, whose centre follows `ray`.
    #[inline]
    pub fn cast_ball(
        &self,
        ray: &Ray,
        radius: f32,
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        if radius > 0.0 {
            self.world.sweep(&ball_along(ray, radius), keep)
        } else {
            self.world.cast(ray, keep)
        }
    }

    /// The same for many bullets that have no marks.
    #[inline]
    pub fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        if self.settings.radius == 0.0 {
            return self.world.cast_batch(rays, keep, hits);
        }
        let mut sweeps = SmallVec::<[Sweep; BATCH]>::new();
        for (batch, (rays, hits)) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate() {
            sweeps.clear();
            sweeps.extend(rays.iter().map(|ray| ball_along(ray, self.settings.radius)));
            self.world.sweep_batch(&sweeps, &|index, id| keep(batch * BATCH + index, id), hits);
        }
    }

    /// Has `work` clip paths against one collider.
    #[inline]
    pub fn clip<R>(&self, id: W::Id, work: impl FnOnce(&Clipper) -> R) -> R {
        match self.world.collider(id) {
            Some(collider) => work(&Clipper::Exact(&collider.with_id(()))),
            None => with_clipper(self.world, id, work),
        }
    }

    /// Decides when a hit of a substep's ray happens.
    ///
    /// A ray with margins passes each place at another time than the bullet does. A hit usually takes the time at which
    /// the bullet gets there, and is carried along with its surface to that time. A surface that outruns the bullet
    /// would be carried farther than the margins are long, so its hit keeps the time that the ray found. Both speeds
    /// are judged in the frame that has `drift`.
    #[inline(always)]
    pub fn time_hit(
        &self,
        substep: &mut Substep,
        ((from, time), drift): (Waypoint, Option<DVec3>),
        hit: &Hit<W::Id>,
    ) {
        if substep.has_margins() && self.world.knows_motion() {
            let seconds = substep.end_time - time;
            let when = time + seconds * f64::from(hit.fraction);
            let surface = self.frame_of(hit.id).velocity(hit.point.into(), when) * seconds;
            let drift = drift.unwrap_or_default() * seconds;
            if surface.distance(drift) > (substep.end.position - from).distance(drift) {
                substep.forget_margins();
            }
        }
    }

    /// Casts the substep that the bullet is about to fly, and notes which marked colliders it is still near. With
    /// `only_marked`, the rest of the world is left out.
    pub fn cast_substep(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        mut substep: Substep,
        overshoot: Overshoot,
        only_marked: bool,
    ) -> CastSubstep<W::Id> {
        self.drop_marks(bullet);
        // The ray starts a little early only from a surface that was just crossed. From anywhere else it could start
        // behind a wall that the bullet has bounced off.
        let crossed = self.marked().find(|(mark, _)| mark.cursor > 0.0).filter(|_| !bullet.fresh);
        let drift = crossed
            .map(|(_, id)| self.frame_of(id).velocity(bullet.kinematics.position, bullet.time));
        let overshoot = if bullet.radius > 0.0 { Overshoot::None } else { overshoot };
        let (path, ray) = (
            [bullet.here(), (substep.end.position, substep.end_time)],
            self.clock.ray_for(bullet.here(), &mut substep, drift, overshoot),
        );
        // The first hit on a marked collider, whose fraction is a share of the substep, and whether it is a crossing.
        let mut marked = None::<(Hit<W::Id>, bool)>;
        for index in 0..self.cache.marks.len() {
            let mark = self.cache.marks[index];
            let Some(id) = self
                .id_of(mark.key)
                .filter(|&id| self.can_meet(bullet, id) || self.is_in_wall(mark.key))
            else {
                continue;
            };
            let survey = self.survey((mark, id), path);
            let (rim, overlaps) = self.rim_contact((mark, id), (path, &survey), bullet.radius);
            self.cache.marks[index].ahead = match survey.crossing {
                Some(_) => Ahead::Crossing,
                None if survey.is_near || overlaps => Ahead::Passage,
                None => Ahead::Nothing,
            };
            for (hit, is_crossing) in [(survey.crossing, true), (rim, false)] {
                let is_sooner = |hit: &Hit<W::Id>| {
                    marked.is_none_or(|(first, _)| hit.fraction < first.fraction)
                };
                marked = hit.filter(is_sooner).map(|hit| (hit, is_crossing)).or(marked);
            }
        }
        let keep = &|id| !only_marked && !self.is_marked(id) && self.can_meet(bullet, id);
        if let Some((mut marked, is_crossing)) = marked {
            marked.fraction = marked.fraction.min(1.0);
            self.time_hit(&mut substep, (path[0], drift), &marked);
            // Where one wall ends as another begins, the exit comes first.
            let fraction = substep.ray_fraction(marked.fraction.into());
            let [then, now] = [marked.fraction, fraction]
                .map(|share| path[0].1 + (path[1].1 - path[0].1) * f64::from(share));
            let point = self.frame_of(marked.id).carry(marked.point.into(), then, now).as_vec3();
            let is_sooner = |hit: &Hit<W::Id>| {
                // The distance is measured in that collider's frame, since it may be the one that moves.
                let drift = self.frame_of(hit.id).velocity(hit.point.into(), now);
                let metres =
                    (ray.delta() * f64::from(fraction)).distance(drift * (now - path[0].1));
                f64::from(1.0 - hit.fraction) * metres > SEAM || hit.face == Face::Inside
            };
            let other = self
                .cast_ball(&ray.part(0.0, fraction.into()), bullet.radius, keep)
                .filter(is_sooner);
            let hit = other.map_or(Hit { fraction, point, ..marked }, |hit| Hit {
                fraction: hit.fraction * fraction,
                ..hit
            });
            self.time_hit(&mut substep, (path[0], drift), &hit);
            return CastSubstep {
                substep,
                ray,
                hit: Some(hit),
                is_crossing: is_crossing && other.is_none(),
            };
        }
        let hit = (!only_marked).then(|| self.cast_ball(&ray, bullet.radius, keep)).flatten();
        hit.iter().for_each(|hit| self.time_hit(&mut substep, (path[0], drift), hit));
        CastSubstep {
            substep,
            ray,
            hit: hit.filter(|hit| substep.reaches(hit)),
            is_crossing: false,
        }
    }

    /// Finds where a bullet's centre next enters a part of a marked collider, or leaves a wall that it is piercing.
    fn survey(
        &self,
        (mark, id): (Mark, W::Id),
        [(from, start), (to, end)]: [Waypoint; 2],
    ) -> Survey<W::Id> {
        let frame = self.frame_of(id);
        let relative = to - from - frame.velocity(from, start) * (end - start);
        let ((direction, metres), margin) =
            (relative.normalize_and_length(), longest_standoff(from));
        let (behind, ahead) = (f64::from(mark.cursor), metres + margin);
        // A path of next to no length has no direction.
        let mut survey = Survey {
            crossing: None,
            is_near: metres <= DISTANCE || behind >= ahead,
            in_the_open: Some(0.0),
            direction,
            metres,
        };
        if survey.is_near {
            return survey;
        }
        // The line runs on past the path, for a surface at its very end. A collider that moves sees a longer line in the
        // same time as another path, so there the extra length is a leg of its own, at the last instant.
        let leg = |[(origin, start), (to, end)]: [Waypoint; 2]| {
            let span = self.clock.span(start, end);
            Segment { origin, delta: to - origin, start: 0.0, end: 1.0, span }
        };
        let legs = if frame.moves() {
            // The legs overlap, since a path often ends exactly on a surface.
            let (skipped, joint) =
                (behind.clamp(0.0, metres) / metres, behind.max(metres - joint_at(to)));
            let first = from.lerp(to, skipped) + direction * behind.min(0.0);
            let onward =
                (to - from - frame.velocity(to, end) * (end - start)).normalize_or(direction);
            let [near, far] = [joint, ahead].map(|at| (to + onward * (at - metres), end));
            let path = leg([(first, start + (end - start) * skipped), (to, end)]);
            [(path, behind..metres), (leg([near, far]), joint..ahead)]
        } else {
            let path = leg([(from + direction * behind, start), (to + direction * margin, end)]);
            [(path, behind..ahead), (path, ahead..ahead)]
        };
        let (mut depth, mut flow) = (0, ControlFlow::Continue(()));
        for (segment, range) in legs.iter().filter(|(_, range)| !range.is_empty()) {
            self.clip(id, |clipper| {
                clipper.each_crossing(segment, &mut |crossing| {
                    let at = range.start + (range.end - range.start) * crossing.at;
                    survey.is_near = true;
                    let is_exit = || self.walls_of(mark.key).any(|wall| crossing.ends(&wall.entry));
                    if crossing.face == Face::Inside || (crossing.leaves_solid() && !is_exit()) {
                        depth += if crossing.face == Face::Inside { 1 } else { -1 };
                        survey.in_the_open =
                            Some((at / metres).max(0.0)).filter(|&share| depth <= 0 && share < 1.0);
                        return ControlFlow::Continue(());
                    }
                    let hit = crossing.hit(id, segment);
                    if at <= metres + 0.5 * standoff(hit.point, hit.normal, direction) {
                        survey.crossing =
                            Some(Hit { fraction: (at / metres).max(0.0) as f32, ..hit });
                    }
                    flow = ControlFlow::Break(());
                    flow
                });
            });
            if flow.is_break() {
                break;
            }
        }
        survey
    }

    /// The next touch of a thick bullet's surface on a marked collider, and whether the bullet still overlaps any part
    /// of it. A ball that overlaps a collider would touch it again at once. So it meets only the parts that it is clear
    /// of once its centre is outside, and none of a collider that shows no shape.
    fn rim_contact(
        &self,
        (mark, id): (Mark, W::Id),
        ([from, to], survey): ([Waypoint; 2], &Survey<W::Id>),
        radius: f32,
    ) -> (Option<Hit<W::Id>>, bool) {
        if radius == 0.0 {
            return (None, false);
        }
        let Some(start) =
            survey.in_the_open.filter(|_| mark.touch.is_none() && !self.is_in_wall(mark.key))
        else {
            return (None, true);
        };
        let ray = self.clock.ray(from, to);
        let (rest, reach) =
            (ray.rest(start), f64::from(radius) + 2.0 * joint_at(ray.from.as_dvec3()));
        let Some(collider) = self.world.collider(id) else {
            return (
                None,
                self.cast_ball(&ray.part(1.0, 1.0), reach as f32, &|other| other == id).is_some(),
            );
        };
        // The next substep will take a surface within `reach` for one that was dealt with. So a surface that the ball
        // ends that near is touched now.
        let sweep = |radius| collider.sweep_onward(&ball_along(&rest, radius));
        let (near, is_close) = sweep(reach as f32);
        let (contact, overlaps) =
            if near.is_some() || is_close { sweep(radius) } else { (None, false) };
        let fraction = |hit: &Hit<W::Id>| start + (1.0 - start) * f64::from(hit.fraction);
        let at_end = near.map(|hit| {
            let then = from.1 + (to.1 - from.1) * fraction(&hit);
            let point = self.frame_of(id).carry(hit.point.into(), then, to.1).as_vec3();
            Hit { fraction: 1.0, point, ..hit }
        });
        // The ray and the hit's point are rounded, so the height may be a little off at either bound.
        let heights = (f64::from(radius) - joint_at(to.0)).max(0.0)..=reach + joint_at(to.0);
        let at_end = at_end.filter(|hit| heights.contains(&hit.height_of(to.0)));
        let contact = contact.or(at_end);
        // A surface that the centre will cross before that one comes first. Rounding may have put the centre just past
        // such a surface, so the search starts a little way back.
        let is_next = |hit: &Hit<W::Id>| {
            let (center, instant) =
                (rest.point(hit.fraction.into()), rest.span.at(hit.fraction.into()));
            let unseen = fraction(hit) * survey.metres - f64::from(mark.cursor);
            let metres = -unseen.clamp(0.0, longest_standoff(center))..reach / GLANCING;
            let next =
                self.next_entry(id, &Segment::frozen(center, survey.direction, metres, instant));
            next.is_none_or(|next| {
                hit.height_of(center + survey.direction * next.at) <= 2.0 * joint_at(center)
            })
        };
        (
            contact.filter(is_next).map(|hit| Hit { fraction: fraction(&hit) as f32, ..hit }),
            overlaps,
        )
    }

    /// The first crossing of `line` that the game would be asked about.
    pub fn next_entry(&self, id: W::Id, line: &Segment) -> Option<Crossing> {
        let mut next = None;
        self.clip(id, |clipper| {
            clipper.each_crossing(line, &mut |crossing| {
                next = Some(*crossing).filter(|it| it.face != Face::Inside && !it.leaves_solid());
                if next.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        });
        next
    }
}
