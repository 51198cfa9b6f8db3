//! Finds a junction: the crossings of one collider that are so near the bullet and each other that rounding cannot tell
//! them apart. They are dealt with together, and the mark's cursor is then put in the gap after them.

use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::impact::{Arrival, Cause};
use super::notes::{Touch, Wall};
use super::simulation::{Projectile, Simulation};
use super::surface::SurfaceFrame;
use super::toll::Toll;
use crate::base::limits::MAX_STEP;
use crate::base::math;
use crate::base::tolerance::{longest_standoff, standoff};
use crate::geometry::clip::{Crossing, Segment};
use crate::geometry::hit::Face;
use crate::world::{Key, ShapeWorld};

/// A path's bend is only estimated, so it may use up no more than this share of the room beside a wall.
const SURE_CLEARANCE: f64 = 0.9;

/// The crossings of one collider where the bullet is.
pub(super) struct Junction<Id> {
    pub id: Id,
    pub key: Key,
    /// The bullet's line in the collider's frame, measured in metres from the bullet.
    pub line: Segment,
    pub crossings: SmallVec<[Crossing; 4]>,
    pub cursor: f64,
    /// The walls that end here, whose exits are yet to be reported.
    pub left: SmallVec<[Left; 2]>,
    /// How many of those walls were entered before this junction. `first_event` is where their exits belong among the
    /// events.
    pub older: usize,
    pub first_event: usize,
    /// Whether a wall that the bullet was in ends here.
    pub follows_wall: bool,
    pub toll: Toll,
}

/// A wall that has ended.
pub(super) struct Left {
    pub wall: Wall,
    pub exit: Crossing,
    /// Whether it reaches from the bullet to that exit, as a sheet or a part that was only grazed does not.
    pub is_solid: bool,
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// The bullet's line as the collider of `arrival` sees it, with no length yet.
    pub fn line(&self, bullet: &Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> Segment {
        let ((position, time), normal) = (bullet.here(), arrival.hit.normal.as_dvec3());
        let relative = bullet.kinematics.velocity - arrival.frame.velocity(position, time);
        // A bullet that waits for the next step is not moving as its velocity says.
        let way = if bullet.waits && relative.dot(normal) >= 0.0 { -normal } else { relative };
        Segment::frozen(position, math::unit_or_any(way), 0.0..0.0, self.clock.fraction(time))
    }

    /// Finds the crossings from the mark's cursor as far as the first clear gap. It also gives the answer that the mark
    /// holds for a touched part.
    pub fn junction(
        &self,
        bullet: &Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        cause: Cause,
    ) -> (Junction<W::Id>, Option<Touch>) {
        let (hit, line) = (&arrival.hit, self.line(bullet, arrival));
        let (key, margin) = (self.world.key(hit.id), longest_standoff(line.origin));
        let mark = self.cache.marks.iter().find(|mark| mark.key == key);
        let start = mark.map_or(0.0, |mark| f64::from(mark.cursor)).max(-2.0 * margin);
        let line = Segment { start, end: start.max(0.0) + 4.0 * margin, ..line };
        let (mut crossings, mut cursor) = (SmallVec::new(), None::<f64>);
        self.clip(hit.id, |clipper| {
            clipper.each_crossing(&line, &mut |crossing| {
                if crossing.face != Face::Inside {
                    let slack = crossing.standoff(&line);
                    if crossing.at - slack > cursor.unwrap_or(0.0).max(start.max(0.0) + slack) {
                        return ControlFlow::Break(());
                    }
                    cursor = Some((crossing.at + slack).max(cursor.unwrap_or(start)));
                }
                crossings.push(*crossing);
                ControlFlow::Continue(())
            });
        });
        // A surface that a cast found and this line only grazes is behind the bullet too.
        let grazed = if cause != Cause::Crossing {
            start.max(0.0)
        } else {
            start.max(0.0) + standoff(hit.point, hit.normal, line.delta)
        };
        let cursor = cursor.unwrap_or(grazed).max(0.0);
        let mut toll = Toll::default();
        let walls = self.cache.walls.iter();
        walls
            .filter(|wall| self.belong_together(wall.key, key, bullet.time))
            .for_each(|wall| toll.begin(0.0, wall));
        let junction = Junction {
            id: hit.id,
            key,
            line,
            crossings,
            cursor,
            left: SmallVec::new(),
            older: 0,
            follows_wall: false,
            toll,
            first_event: self.events.len(),
        };
        (junction, mark.and_then(|mark| mark.touch))
    }

    /// Whether the bullet may be back in a wall by the time that it reaches the cursor. Nothing before the cursor is
    /// looked at again, and only the straight line is known to be clear there. Gravity or a turn of the wall bends the
    /// path away from that line, which matters after a glancing exit.
    pub fn may_turn_back(
        &self,
        bullet: &Projectile<W::Id, T>,
        frame: &SurfaceFrame,
        junction: &Junction<W::Id>,
        exit: &Crossing,
    ) -> bool {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        let relative = velocity - frame.velocity(position, time);
        let seconds = junction.cursor / relative.length();
        // A falling bullet follows the chord of a whole substep, which is below its curve.
        let step = self.clock.seconds.min(MAX_STEP.into());
        let substep = self.ballistics.substep_seconds(velocity).min(step);
        let sink = self.ballistics.gravity.dot(exit.normal).max(0.0) * substep.max(seconds)
            - frame.acceleration(position, relative, time).dot(exit.normal) * seconds;
        let clearance = (junction.cursor - exit.at) * exit.normal.dot(junction.line.delta).abs();
        seconds.is_finite() && 0.5 * sink * seconds > SURE_CLEARANCE * clearance
    }
}
