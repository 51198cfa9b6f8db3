//! A capsule on its path, and its first contact with a moving shape.

use glam::{DVec3, Vec3};
use parry3d::shape::{Capsule, Shape};

use super::advance::{self, Bend, Orbit, Touch};
use super::frame::{Bounds, Frame};
use super::hit::{Face, Hit};
use super::parts::{self, Part};
use super::path::{Path, chords_needed, sag};
use super::piece::{Core, Piece};
use super::region::{Corridor, Corridors};
use super::track::Track;
use crate::ground::draw::{self, Color, Draw};
use crate::ground::math;
use crate::ground::tolerance::SWEEP_PADDING;

/// A valid capsule on its path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    pub ends: [DVec3; 2],
    pub radius: f64,
    pub path: Path,
}

/// A mover's first contact with a shape, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub hit: Hit,
    /// How far along the capsule's axis.
    pub along: f32,
}

/// The most corridors that stand for a curved sweep when pruning a shape's parts.
const MAX_CORRIDORS: usize = 8;

/// Metres that a corridor may be wider than the capsule, unless they run out.
const SLACK: f64 = 0.03;

impl Mover {
    pub fn new(capsule: &Capsule, path: Path) -> Self {
        let ends = [capsule.segment.a, capsule.segment.b].map(Vec3::as_dvec3);
        Self { ends, radius: capsule.radius.into(), path }
    }

    /// The ends of the axis in the world.
    pub fn ends_at(&self, time: f64) -> [DVec3; 2] {
        self.track().at(time).ends
    }

    #[inline]
    fn track(&self) -> Track {
        Track::new(&self.path, self.ends)
    }

    pub fn bounds(&self) -> Bounds {
        let (count, padding) = self.chords(&Path::still(Frame::IDENTITY), MAX_CORRIDORS);
        let track = self.track();
        let box_at = |index: usize| {
            let [a, b] = track.at(index as f64 / count as f64).ends;
            Bounds::between(a, b)
        };
        (1..=count).fold(box_at(0), |all, index| all.merged(&box_at(index))).padded(padding)
    }

    /// One moving box that holds the capsule throughout, in the world.
    pub fn corridor(&self) -> Corridor {
        self.corridors::<1>(&Path::still(Frame::IDENTITY)).0[0]
    }

    /// Draws the ribbon that the axis sweeps: the paths of its ends, and rungs between them.
    pub fn draw(&self, draw: &mut dyn Draw, color: Color) {
        /// Radians between rungs: about ten degrees.
        const RUNG: f64 = 0.175;
        let rungs = math::divisions(self.path.angle / RUNG);
        let is_ball = self.ends[0] == self.ends[1];
        for end in 0..if is_ball { 1 } else { 2 } {
            draw::curve(draw, color, rungs, |time| self.ends_at(time)[end]);
        }
        for rung in (0..=rungs).filter(|_| !is_ball) {
            let [start, end] = self.ends_at(rung as f64 / rungs as f64);
            draw.line(start.as_vec3(), end.as_vec3(), color);
        }
        if is_ball && self.radius > 0.0 {
            draw::ball(draw, color, self.ends_at(1.0)[0], self.radius);
        }
    }

    fn acceleration(&self, target: &Path) -> f64 {
        let [a, b] = self.ends.map(|end| self.path.acceleration_seen_from(target, end));
        a.max(b)
    }

    /// How many chords, up to `most`, stand for the path that a body on `target` sees, and how far
    /// the capsule reaches from them.
    fn chords(&self, target: &Path, most: usize) -> (usize, f64) {
        let acceleration = self.acceleration(target);
        let count = chords_needed(acceleration, 1.0, SLACK).min(most);
        (count, self.radius + sag(acceleration, 1.0 / count as f64) + SWEEP_PADDING)
    }

    /// Moving boxes that hold the capsule throughout, in the space of a body on `target`.
    fn corridors<const MOST: usize>(&self, target: &Path) -> ([Corridor; MOST], usize) {
        let (count, padding) = self.chords(target, MOST);
        let duration = 1.0 / count as f64;
        let box_at = |time| {
            let ([a, b], frame) = (self.ends_at(time), target.frame(time));
            Bounds::between(frame.local_point(a), frame.local_point(b))
        };
        let mut corridors = [Corridor::default(); MOST];
        let mut last = box_at(0.0);
        for (index, corridor) in corridors[..count].iter_mut().enumerate() {
            let start = index as f64 * duration;
            let next = box_at(start + duration);
            let half_extents = last.half_extents().max(next.half_extents()) + padding;
            let (from, delta) = (last.center(), next.center() - last.center());
            *corridor = Corridor { from, delta, half_extents, start, duration };
            last = next;
        }
        (corridors, count)
    }

    /// The first contact with `shape` as it follows `target`, unless that is after `limit`.
    /// Parts that are touched at once are ordered by how far along the capsule, then by number.
    pub fn first_contact(&self, shape: &dyn Shape, target: &Path, limit: f32) -> Option<Contact> {
        let reach = |fraction: f32| f64::from(fraction.next_up()).min(1.0);
        let (track, acceleration) = (self.track(), self.acceleration(target));
        let mut best: Option<Contact> = None;
        let mut visit = |part: &Part| {
            let order = |contact: &Contact| (contact.hit.fraction, contact.along, contact.hit.part);
            let limit =
                |best: &Option<Contact>| reach(best.map_or(limit, |best| best.hit.fraction));
            if let Some(found) = self.touch_part(part, target, &track, acceleration, limit(&best))
                && best.is_none_or(|best| order(&found) < order(&best))
            {
                best = Some(found);
            }
            limit(&best)
        };
        if let Some(piece) = Piece::of(shape) {
            visit(&Part { index: None, placement: None, piece });
        } else {
            let (corridors, count) = self.corridors::<MAX_CORRIDORS>(target);
            parts::search(shape, &Corridors(&corridors[..count]), &mut visit);
        }
        best.filter(|best| best.hit.fraction <= limit)
    }

    fn touch_part(
        &self,
        part: &Part,
        target: &Path,
        track: &Track,
        acceleration: f64,
        limit: f64,
    ) -> Option<Contact> {
        let body_at = |time| target.at(time).of_part(part.placement);
        let start = body_at(0.0);
        if self.passes_clear(track, part, target, &start.frame) {
            return None;
        }
        // A part that does not turn sees the same kind of track, so that is worked out once.
        let steady = (target.angle == 0.0).then(|| track.seen_from(&start.frame, start.velocity));
        let axis_at = |time| match &steady {
            Some(track) => track.at(time),
            None => track.at(time).seen_by(&body_at(time)),
        };
        let bend = Bend {
            acceleration,
            square_to: steady.as_ref().map(|track| track.axis),
            orbit: self.orbit(part, target),
        };
        let mut touch = advance::first_touch(&part.piece, self.radius, &bend, limit, axis_at)?;
        let face = match part.piece.core {
            _ if touch.time == 0.0 => Face::Inside,
            Core::Triangle([a, b, c])
                if part.piece.is_sheet() && (b - a).cross(c - a).dot(touch.normal) < 0.0 =>
            {
                Face::Back
            }
            _ => Face::Front,
        };
        if face == Face::Inside {
            // A capsule that starts overlapping touches in many places: take the first along it.
            let [start, end] = axis_at(0.0).ends;
            if start != end
                && let Some(first) = advance::straight(&part.piece, self.radius, start, end - start)
            {
                touch = Touch { time: 0.0, along: first.time, ..first };
            }
        }
        let frame = body_at(touch.time).frame;
        let (point, normal) =
            (frame.point(touch.point).as_vec3(), (frame.basis * touch.normal).as_vec3());
        let hit =
            Hit { id: (), fraction: touch.time as f32, point, normal, face, part: part.index };
        Some(Contact { hit, along: touch.along as f32 })
    }

    /// Whether the capsule stays above or below the part, along the axis of its own turn. A cut
    /// passes most of a body's hitboxes like that, and this tells at once.
    fn passes_clear(&self, track: &Track, part: &Part, target: &Path, start: &Frame) -> bool {
        let core = &part.piece.core;
        if self.path.angle == 0.0 || matches!(core, Core::HalfSpace(_) | Core::Opaque(_)) {
            return false;
        }
        let mut room = self.radius + part.piece.radius + SWEEP_PADDING;
        if target.angle != 0.0 {
            room += target.stray(&part.piece.bounds(&part.frame()));
        }
        let clearances = |frame: &Frame, time: f64| {
            let ([low, high], up) = (track.heights(time), frame.local_vector(track.axis));
            let base = frame.origin.dot(track.axis);
            [low - base - core.support(up).dot(up), base + core.support(-up).dot(up) - high]
        };
        let [above, below] = clearances(start, 0.0);
        above.max(below) > room && {
            let end = clearances(&target.at(1.0).of_part(part.placement).frame, 1.0);
            above.min(end[0]).max(below.min(end[1])) > room
        }
    }

    /// The second bound on a stride, where it can help: a turning capsule and a bounded part.
    fn orbit(&self, part: &Part, target: &Path) -> Option<Orbit> {
        let turns = self.path.angle != 0.0 || target.angle != 0.0;
        if !turns || self.ends[0] == self.ends[1] || matches!(part.piece.core, Core::HalfSpace(_)) {
            return None;
        }
        let core = Piece { radius: 0.0, ..part.piece }.bounds(&Frame::IDENTITY);
        let center = core.center();
        let placed = part.placement.map_or(center, |frame| frame.point(center));
        let acceleration = target.acceleration_seen_from(&self.path, placed);
        Some(Orbit { center, radius: core.half_extents().length(), acceleration })
    }
}
