//! Piercing: a bullet goes straight through walls in their frame, and loses speed by the metre.
//!
//! Each stretch between two surfaces is crossed at a steady deceleration. Where walls of different colliders overlap,
//! their losses add up. Within one collider or one owner, only the hardest wall counts.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::event::Expiry;
use super::impact::Arrival;
use super::notes::{Owed, Wall};
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, NESTING, Projectile, Simulation};
use super::substep::Overshoot;
use crate::base::math;
use crate::base::tolerance::joint_at;
use crate::geometry::clip::{Pairing, Segment, WayOut};
use crate::geometry::hit::{Face, Hit};
use crate::world::{Key, ShapeWorld};

/// Radians. A path through a turning wall is split into pieces of this much turn. Within one piece, the path is
/// straight in the wall's frame as well.
const MAX_TURN: f64 = 0.005;

/// The most pieces that this makes of one step.
const MAX_PIECES: f64 = 256.0;

/// A run at a steady deceleration, in the frame of the first wall.
struct Deceleration {
    speed: f64,
    /// The speed once all that the walls have cost so far is taken off. It falls by `loss` for each metre.
    paid_speed: f64,
    loss: f64,
}

impl Deceleration {
    fn speed_after(&self, distance: f64) -> f64 {
        (self.paid_speed - self.loss * distance).max(0.0)
    }

    /// The distance and the speed after `seconds`, on a stretch of `length` metres that takes longer than that.
    fn partway(&self, length: f64, seconds: f64) -> (f64, f64) {
        let share = seconds / self.seconds_for(length);
        let speed = self.speed + (self.speed_after(length) - self.speed) * share;
        (0.5 * (self.speed + speed) * seconds, speed)
    }

    fn seconds_for(&self, distance: f64) -> f64 {
        if distance > 0.0 {
            2.0 * distance / (self.speed + self.speed_after(distance))
        } else {
            0.0
        }
    }
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Goes on through the walls that the bullet is in, to the next surface or the end of the step.
    pub fn penetrate(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        self.find_exits(bullet)?;
        let (start, time) = (bullet.kinematics, bullet.time);
        let (mut drifts, mut longest) = (SmallVec::<[DVec3; NESTING]>::new(), f64::INFINITY);
        let (mut error, mut pull) = (0.0_f64, 0.0_f64);
        for frame in
            self.cache.walls.iter().filter_map(|wall| Some(self.frame_of(self.id_of(wall.key)?)))
        {
            error = error.max(frame.velocity_error(start.position, time));
            pull = pull.max(frame.acceleration(start.position, DVec3::ZERO, time).length());
            drifts.push(frame.velocity(start.position, time));
            let steady =
                (MAX_TURN / frame.spin(time).length()).min(frame.steady_until(time) - time);
            longest = longest.min(steady.max(self.clock.seconds / MAX_PIECES));
        }
        let Some(&drift) = drifts.first() else {
            (bullet.state, self.cache.single.owed) = (BulletState::Flying, None);
            return GOES_ON;
        };
        let (direction, speed) =
            (math::unit_or_any(start.velocity - drift), start.velocity.distance(drift));
        // Walls may move differently. This is how far the bullet goes in one, for each metre that it goes in the first.
        let ratio = |index: usize| {
            if drifts[index] == drift {
                1.0
            } else {
                start.velocity.distance(drifts[index]) / speed.max(f64::MIN_POSITIVE)
            }
        };
        let exits = self
            .cache
            .walls
            .iter()
            .enumerate()
            .map(|(index, wall)| f64::from(wall.remaining) / ratio(index));
        let way = exits.fold(f64::INFINITY, f64::min);
        let paid_speed = Owed::paid(self.cache.single.owed, speed);
        let run = Deceleration { speed, paid_speed, loss: self.loss_per_metre(time, &ratio) };
        let lodges = run.loss * way >= paid_speed || !way.is_finite();
        let way = if lodges { (paid_speed / run.loss).min(way).max(0.0) } else { way };
        // Rounding gives a bullet some speed in a wall that moves, and so does a wall that turns while the bullet stops.
        // One that has no more than that lodges at once, or it would creep for ever.
        let least = if lodges { 2.0 * (error + pull * run.seconds_for(way)) } else { 0.0 };
        let way = if way.is_finite() && speed > least { way } else { 0.0 };

        let needed = run.seconds_for(way);
        let mut seconds = self.clock.within(&start, time, needed.min(longest));
        let clock = self.clock;
        let substep_of = |distance: f64, seconds: f64, end_speed: f64| {
            let motion = (drift * seconds + direction * distance, drift + direction * end_speed);
            clock.substep(&start, time, seconds, motion)
        };
        let (is_whole, mut end_speed, mut distance) =
            (seconds == needed, run.speed_after(way), way);
        if !is_whole {
            // The stretch ends at the next surface, even if the bullet gets there only in a later step.
            let ahead =
                self.cast_substep(bullet, substep_of(way, 0.0, 0.0), Overshoot::None, false);
            let next = ahead.hit.map(|hit| way * ahead.substep.share(&hit));
            let next = next.filter(|&next| run.seconds_for(next) > seconds);
            (distance, end_speed) = run.partway(next.unwrap_or(way), seconds);
        }
        let mut cast = self.cast_substep(
            bullet,
            substep_of(distance, seconds, end_speed),
            Overshoot::None,
            false,
        );
        if let Some(hit) = &mut cast.hit {
            bullet.waits = !cast.is_crossing && bullet.impacts >= self.settings.max_impacts;
            if bullet.waits {
                return GOES_ON;
            }
            // The range may have cut the substep short.
            let share = cast.substep.share(hit).min(1.0)
                * ((cast.substep.end_time - time) / seconds).min(1.0);
            distance *= share;
            // The cast assumed a steady speed. A surface that moves relative to the wall is at the hit only at the time
            // that the cast found, so that time is kept.
            let (as_cast, exact) = (seconds * share, run.seconds_for(distance).min(seconds));
            let (frame, then) = (
                self.frame_of(hit.id),
                time + (cast.substep.end_time - time) * f64::from(hit.fraction),
            );
            let slip = frame.velocity(hit.point.as_dvec3(), time).distance(drift);
            seconds = if slip * (as_cast - exact).abs() <= 0.25 * joint_at(start.position) {
                exact
            } else {
                as_cast
            };
            hit.point = frame.carry(hit.point.into(), then, time + seconds).as_vec3();
            end_speed = run.speed_after(distance);
            cast.substep = substep_of(distance, seconds, end_speed);
        }
        let (owed, out_of) = ((end_speed - run.speed_after(distance)) as f32, end_speed as f32);
        self.cache.single.owed = (owed > 0.0).then_some(Owed { speed: owed, out_of: Some(out_of) });
        for index in 0..self.cache.walls.len() {
            let Some(id) = self.id_of(self.cache.walls[index].key) else { continue };
            let carried = self.frame_of(id).carry(start.position, time, time + seconds);
            let gone = (start.position - carried + drift * seconds + direction * distance).length();
            let wall = &mut self.cache.walls[index];
            wall.thickness += gone as f32;
            wall.remaining = (f64::from(wall.remaining) - gone).max(0.0) as f32;
        }
        bullet.fresh &= distance == 0.0;
        self.travel(bullet, cast.substep.end, cast.substep.end_time);
        self.expire_after(bullet, &cast.substep)?;
        match cast.hit {
            // A bullet that stops as it gets to a surface has no direction in which to enter that or graze it.
            Some(_) if lodges && end_speed <= least => self.expire(bullet, Expiry::Lodged),
            Some(hit) => {
                let (frame, from) = (&self.frame_of(hit.id), (cast.ray.from.as_dvec3(), time));
                self.arrive(bullet, Arrival { hit, frame, from, curve: None }, cast.is_crossing)
            }
            None if lodges && is_whole => self.expire(bullet, Expiry::Lodged),
            None => GOES_ON,
        }
    }

    /// Whether two keys are of one collider, or of one owner's hitboxes.
    pub fn belong_together(&self, one: Key, other: Key, time: f64) -> bool {
        let owner = |key| Some(self.hitbox(self.id_of(key)?, time)?.owner);
        one == other || owner(one).is_some_and(|own| Some(own) == owner(other))
    }

    fn loss_per_metre(&self, time: f64, ratio: &dyn Fn(usize) -> f64) -> f64 {
        let walls = || self.cache.walls.iter().enumerate();
        let hardest = walls().filter(|&(index, wall)| {
            !walls().any(|(other, rival)| {
                (rival.loss_per_metre, other) > (wall.loss_per_metre, index)
                    && self.belong_together(rival.key, wall.key, time)
            })
        });
        hardest.map(|(index, wall)| f64::from(wall.loss_per_metre) * ratio(index)).sum()
    }

    /// Looks again for each exit that is not where it was expected, as when the bullet or the wall has turned.
    fn find_exits(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        let least = joint_at(position) as f32;
        for index in (0..self.cache.walls.len()).rev() {
            let wall = self.cache.walls[index];
            let marked = self.marked().find(|(mark, _)| mark.key == wall.key);
            let Some((mark, id)) = marked.filter(|_| wall.remaining < 0.25 * least) else {
                continue;
            };
            let direction =
                math::unit_or_any(velocity - self.frame_of(id).velocity(position, time));
            let start = f64::from(mark.cursor);
            let metres = start..start.max(0.0) + f64::from(wall.max_thickness + least);
            match self.exit_from(
                index,
                id,
                &Segment::frozen(position, direction, metres, self.clock.fraction(time)),
            ) {
                (Some(at), _) => self.cache.walls[index].remaining = (at as f32).max(least),
                (None, is_inside) if is_inside || wall.remaining == Wall::UNKNOWN => {
                    return self.expire(bullet, Expiry::Lodged);
                }
                // The wall has jumped away, as one does in a world that knows no motion.
                (None, _) => {
                    self.cache.walls.remove(index);
                    let exit = Hit::new(
                        id,
                        0.0,
                        (position.as_vec3(), direction.as_vec3()),
                        Face::Back,
                        wall.entry.part,
                    );
                    self.leave(bullet, &wall, exit);
                }
            }
        }
        GOES_ON
    }

    /// Where `line` leaves the wall with this index, and whether it starts in a solid that may be that wall.
    fn exit_from(&self, index: usize, id: W::Id, line: &Segment) -> (Option<f64>, bool) {
        let (own, mut exit, mut is_inside) = (&self.cache.walls[index], None, false);
        self.clip(id, |clipper| {
            let (mut pairing, mut entry) =
                (Pairing::new(clipper, line, own.max_thickness.into()), None);
            for (other, wall) in
                self.cache.walls.iter().enumerate().filter(|(_, wall)| wall.key == own.key)
            {
                entry = Some(pairing.already_in(wall.entry)).filter(|_| other == index).or(entry);
            }
            pairing.starts_outside(false);
            clipper.each_crossing(line, &mut |crossing| {
                if crossing.face == Face::Inside {
                    is_inside |=
                        own.entry.way_out != WayOut::OwnPart || own.entry.part == crossing.part;
                } else {
                    pairing.push(crossing, &mut |stretch| {
                        exit = exit.or(stretch.exit.filter(|_| Some(stretch.entry) == entry))
                    });
                }
                if exit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        });
        (exit.map(|exit| exit.at), is_inside)
    }
}
