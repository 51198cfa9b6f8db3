//! A ball or a capsule in motion, and its first contact with a moving shape.

use core::ops::Range;

use glam::{DVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::{Capsule, Shape};

use super::advance::{self, Axis, Bend, Orbit, Touch};
use super::frame::{Bounds, Frame};
use super::hit::{Face, Hit};
use super::motion::Motion;
use super::parts::{self, Part};
use super::path::{Path, chords_needed, sag};
use super::piece::{Core, Piece};
use super::ray::Span;
use super::region::{Corridor, Corridors, Region};
use crate::ground::draw::{self, Color, Draw};
use crate::ground::error::Result;
use crate::ground::tolerance::SWEEP_PADDING;
use crate::ground::{check, math};

/// A ball or a capsule to sweep along a motion.
///
/// Like a [`Ray`](crate::Ray), it sees everything at its end pose unless it is given a span.
///
/// ```
/// use hitsense::{Pose, ShapeWorld, SharedShape, Sweep, Vec3};
///
/// let world = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
/// let grenade = Sweep::ball(Vec3::ZERO, Vec3::X * 10.0, 0.5);
/// let hit = world.sweep(&grenade, &|_| true).unwrap();
/// assert!((hit.fraction - 0.35).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub(crate) capsule: Capsule,
    pub(crate) motion: Motion,
    pub(crate) span: Span,
}

impl Sweep {
    /// Sweeps `capsule`, given in its own space, along `motion`.
    pub fn capsule(capsule: Capsule, motion: impl Into<Motion>) -> Self {
        Self { capsule, motion: motion.into(), span: Span::END }
    }

    /// Sweeps a ball straight from `from` to `to`.
    pub fn ball(from: Vec3, to: Vec3, radius: f32) -> Self {
        let motion =
            Motion::about(Pose::from_translation(from), Pose::from_translation(to), Vec3::ZERO);
        Self::capsule(Capsule::new(Vec3::ZERO, Vec3::ZERO, radius), motion)
    }

    /// The same sweep, making its whole motion between these two fractions of the step.
    #[must_use]
    pub fn during(self, span: Range<f32>) -> Self {
        Self { span: Span { start: span.start, end: span.end }, ..self }
    }

    /// The capsule in its own space. A ball's has no length.
    pub fn shape(&self) -> Capsule {
        self.capsule
    }

    /// The capsule's motion.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// The part of the step during which it moves: `1.0..1.0` for a plain sweep.
    pub fn span(&self) -> Range<f32> {
        self.span.start..self.span.end
    }

    /// A box around everywhere that the sweep goes, or `None` if it is not valid.
    pub fn bounds(&self) -> Option<Aabb> {
        Some(self.mover()?.bounds().to_aabb())
    }

    pub(crate) fn mover(&self) -> Option<Mover> {
        validate_capsule(&self.capsule).and(self.motion.validate()).ok()?;
        self.span.is_valid().then(|| Mover::new(&self.capsule, self.motion.path(Span::WHOLE)))
    }
}

impl PartialEq for Sweep {
    fn eq(&self, other: &Self) -> bool {
        let fields =
            |sweep: &Self| (sweep.capsule.segment, sweep.capsule.radius, sweep.motion, sweep.span);
        fields(self) == fields(other)
    }
}

pub(crate) fn validate_capsule(capsule: &Capsule) -> Result<()> {
    check::point("the capsule's end", capsule.segment.a)?;
    check::point("the capsule's end", capsule.segment.b)?;
    check::amount("radius", capsule.radius)
}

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

impl Mover {
    pub fn new(capsule: &Capsule, path: Path) -> Self {
        let ends = [capsule.segment.a, capsule.segment.b].map(Vec3::as_dvec3);
        Self { ends, radius: capsule.radius.into(), path }
    }

    /// The ends of the axis in the world.
    pub fn ends_at(&self, time: f64) -> [DVec3; 2] {
        let frame = self.path.frame(time);
        self.ends.map(|end| frame.point(end))
    }

    pub fn bounds(&self) -> Bounds {
        let (corridors, count) = self.corridors::<MAX_CORRIDORS>(&Path::still(Frame::IDENTITY));
        Corridors(&corridors[..count]).bounds()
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

    /// The axis at `time`, in the space of a body that follows `target`.
    #[inline]
    fn seen_from(&self, target: &Path, time: f64) -> Axis {
        let (own, other) = (self.path.at(time), target.at(time));
        let [a, b] = self.ends.map(|end| own.frame.point(end));
        let velocity =
            |end| other.frame.local_vector(own.velocity_at(end) - other.velocity_at(end));
        Axis {
            ends: [other.frame.local_point(a), other.frame.local_point(b)],
            velocities: [velocity(a), velocity(b)],
            spin: other.frame.local_vector(own.spin - other.spin),
        }
    }

    fn acceleration(&self, target: &Path) -> f64 {
        let [a, b] = self.ends.map(|end| self.path.acceleration_seen_from(target, end));
        a.max(b)
    }

    /// Moving boxes that hold the capsule throughout, in the space of a body on `target`.
    fn corridors<const MOST: usize>(&self, target: &Path) -> ([Corridor; MOST], usize) {
        /// Metres that a corridor may be wider than the capsule, unless they run out.
        const SLACK: f64 = 0.03;
        let acceleration = self.acceleration(target);
        let count = chords_needed(acceleration, 1.0, SLACK).min(MOST);
        let duration = 1.0 / count as f64;
        let padding = self.radius + sag(acceleration, duration) + SWEEP_PADDING;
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
        let acceleration = self.acceleration(target);
        let mut best: Option<Contact> = None;
        let mut visit = |part: &Part| {
            let order = |contact: &Contact| (contact.hit.fraction, contact.along, contact.hit.part);
            let limit =
                |best: &Option<Contact>| reach(best.map_or(limit, |best| best.hit.fraction));
            if let Some(found) = self.touch_part(part, target, acceleration, limit(&best))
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
        acceleration: f64,
        limit: f64,
    ) -> Option<Contact> {
        let axis_at = |time| {
            let axis = self.seen_from(target, time);
            part.placement.map_or(axis, |frame| Axis {
                ends: axis.ends.map(|end| frame.local_point(end)),
                velocities: axis.velocities.map(|velocity| frame.local_vector(velocity)),
                spin: frame.local_vector(axis.spin),
            })
        };
        let bend = Bend { acceleration, orbit: self.orbit(part, target) };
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
        let frame = target.frame(touch.time).then(&part.frame());
        let (point, normal) =
            (frame.point(touch.point).as_vec3(), (frame.basis * touch.normal).as_vec3());
        let hit =
            Hit { id: (), fraction: touch.time as f32, point, normal, face, part: part.index };
        Some(Contact { hit, along: touch.along as f32 })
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
