//! A capsule on a rigid path, and its time of impact with any moving shape.

use glam::DVec3;
use parry3d::shape::Capsule;

use super::contact::{Contact, PartCollector, latest_for};
use super::leaving;
use super::linear::LinearSweep;
use super::segment_path::SegmentPath;
use super::toi::{self, BoundingBall, MotionBounds};
use crate::base::draw::{self, Color, Draw};
use crate::base::math;
use crate::base::tolerance::{SWEEP_PADDING, SWEPT_VOLUME_SLACK, accuracy_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::distance::closest_points::fallback_normal;
use crate::geometry::distance::shapes::nearest_point;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::{RigidPath, chords_needed, sag};
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::{Skip, SweptVolume, SweptVolumeChain};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::transform::DTransform;

/// A valid capsule on its path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SweptCapsule {
    pub ends: [DVec3; 2],
    pub radius: f64,
    pub path: RigidPath,
    /// Whether it ignores the surfaces that it only touches.
    pub leaving: bool,
}

/// The most straight pieces that stand for a curved sweep when pruning a shape's parts.
const MAX_VOLUMES: usize = 8;

impl SweptCapsule {
    #[inline(always)]
    pub fn new(capsule: &Capsule, path: RigidPath) -> Self {
        let ends = [capsule.segment.a.as_dvec3(), capsule.segment.b.as_dvec3()];
        Self { ends, radius: capsule.radius.into(), path, leaving: false }
    }

    /// A ball that moves straight.
    pub fn ball(from: DVec3, to: DVec3, radius: f64) -> Self {
        let path =
            RigidPath::straight(DTransform { origin: from, ..DTransform::IDENTITY }, to - from);
        Self { ends: [DVec3::ZERO; 2], radius, path, leaving: false }
    }

    /// The ends of the axis in the world.
    #[inline]
    pub fn ends_at(&self, time: f64) -> [DVec3; 2] {
        if self.path.angle == 0.0 || time == 0.0 {
            let place = |end| self.path.pivot + self.path.arm(end) + self.path.travel * time;
            return [place(self.ends[0]), place(self.ends[1])];
        }
        self.segment_path().at(time).ends
    }

    #[inline]
    fn segment_path(&self) -> SegmentPath {
        SegmentPath::new(&self.path, self.ends)
    }

    pub fn bounds(&self) -> DAabb {
        if self.path.angle == 0.0 {
            let ([a, b], travel) = (self.ends_at(0.0), self.path.travel);
            let ends = DAabb::between(a, b).merged(&DAabb::between(a + travel, b + travel));
            return ends.padded(self.radius + SWEEP_PADDING);
        }
        let acceleration =
            self.path.acceleration(self.ends[0]).max(self.path.acceleration(self.ends[1]));
        let (count, padding) = self.chords(acceleration, MAX_VOLUMES);
        let ([a, b], path) = (self.ends_at(0.0), self.segment_path());
        let grow = |all: DAabb, index: usize| {
            let [a, b] = path.at(index as f64 / count as f64).ends;
            all.merged(&DAabb::between(a, b))
        };
        (1..count + 1).fold(DAabb::between(a, b), grow).padded(padding)
    }

    /// One straight piece that holds the capsule throughout, in the world.
    #[inline]
    pub fn volume(&self) -> SweptVolume {
        if self.path.angle == 0.0 {
            return SweptVolume::capsule(
                self.ends_at(0.0),
                self.radius + SWEEP_PADDING,
                self.path.travel,
            );
        }
        self.volumes::<1>(&RigidPath::still(DTransform::IDENTITY)).0[0]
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

    fn acceleration(&self, target: &RigidPath) -> f64 {
        let of_end = |end: usize| self.path.acceleration_seen_from(target, self.ends[end]);
        of_end(0).max(of_end(1))
    }

    /// How many chords, up to `most`, stand for a path of this `acceleration`, and how far
    /// the capsule reaches from them.
    #[inline]
    fn chords(&self, acceleration: f64, most: usize) -> (usize, f64) {
        let count = chords_needed(acceleration, 1.0, SWEPT_VOLUME_SLACK).min(most);
        (count, self.radius + sag(acceleration, 1.0 / count as f64) + SWEEP_PADDING)
    }

    /// Straight pieces that hold the capsule throughout, in the space of a body on `target`.
    fn volumes<const MOST: usize>(&self, target: &RigidPath) -> ([SweptVolume; MOST], usize) {
        let (count, radius) = self.chords(self.acceleration(target), MOST);
        let duration = 1.0 / count as f64;
        let capsule_at = |time| {
            let (ends, transform) = (self.ends_at(time), target.transform(time));
            SweptVolume::capsule(ends.map(|end| transform.local_point(end)), radius, DVec3::ZERO)
        };
        let (mut volumes, mut last) = ([SweptVolume::default(); MOST], capsule_at(0.0));
        for (index, volume) in volumes[..count].iter_mut().enumerate() {
            let start = index as f64 * duration;
            let next = capsule_at(start + duration);
            // The axis is taken halfway through its turn, and a box covers the rest.
            let (axis, half_extents) =
                ((last.axis + next.axis) * 0.5, (next.axis - last.axis).abs() * 0.5);
            *volume = SweptVolume {
                delta: next.from - last.from,
                axis,
                half_extents,
                start,
                duration,
                ..last
            };
            last = next;
        }
        (volumes, count)
    }

    /// The sweep as a body on `target` sees it, if neither turns.
    #[inline(always)]
    fn linear(&self, target: &RigidPath) -> Option<LinearSweep> {
        (self.path.angle == 0.0 && target.angle == 0.0).then(|| {
            let (body, ends) = (target.start(), self.ends_at(0.0));
            LinearSweep {
                ends: [body.local_point(ends[0]), body.local_point(ends[1])],
                delta: body.local_vector(self.path.travel - target.travel),
                radius: self.radius,
                leaving: self.leaving.then(|| accuracy_at(ends[0])),
                body,
                travel: target.travel,
            }
        })
    }

    /// The first contact with `convex` as it follows `target`, unless that is after `limit`.
    #[inline]
    pub fn contact_with(&self, convex: Convex, target: &RigidPath, limit: f32) -> Option<Contact> {
        let (part, latest) = (SubShape { index: None, placement: None, convex }, latest_for(limit));
        let contact = match self.linear(target) {
            Some(linear) => linear.contact_with(&part, latest),
            None => self.cast_at_part(&part, target, &self.segment_path(), latest),
        };
        contact.filter(|contact| contact.hit.fraction <= limit)
    }

    /// The same for any shape. Parts that are touched at once are ordered by how far along the capsule,
    /// then by number.
    pub fn first_contact(
        &self,
        shape: ShapeRef,
        target: &RigidPath,
        limit: f32,
    ) -> Option<Contact> {
        if let Some(convex) = shape.convex() {
            return self.contact_with(convex, target, limit);
        }
        let best = match self.linear(target) {
            Some(linear) => linear.first_contact(shape, limit),
            None => {
                let segment_path = self.segment_path();
                self.first_by(shape, None, target, limit, &|part, limit| {
                    self.cast_at_part(part, target, &segment_path, limit)
                })
            }
        };
        self.or_start_in(best, shape, target)
    }

    /// The first of the contacts that `cast` finds, up to the time that it is given, with the parts
    /// that the capsule may meet.
    #[inline]
    pub(super) fn first_by(
        &self,
        shape: ShapeRef,
        skip: Option<Skip>,
        target: &RigidPath,
        limit: f32,
        cast: &dyn Fn(&SubShape, f64) -> Option<Contact>,
    ) -> Option<Contact> {
        let ((volumes, count), mut parts) =
            (self.volumes::<MAX_VOLUMES>(target), PartCollector::new(limit));
        sub_shape::traverse(shape, &SweptVolumeChain(&volumes[..count], skip), &mut |part| {
            parts.offer(cast(part, parts.limit()))
        });
        parts.finish()
    }

    /// The contact with one part of a shape that follows `target`, up to the time `limit`.
    #[inline]
    pub fn part_contact(&self, part: &SubShape, target: &RigidPath, limit: f64) -> Option<Contact> {
        match self.linear(target) {
            Some(linear) => linear.contact_with(part, limit),
            None => self.cast_at_part(part, target, &self.segment_path(), limit),
        }
    }

    /// `best`, the first contact with the surface of `shape`, unless the capsule starts inside that.
    #[inline]
    pub(super) fn or_start_in(
        &self,
        best: Option<Contact>,
        shape: ShapeRef,
        target: &RigidPath,
    ) -> Option<Contact> {
        match SolidMesh::of(shape.shape).filter(|_| best.is_none_or(|best| best.hit.fraction > 0.0))
        {
            Some(solid) => self.start_in(solid, shape, target).or(best),
            None => best,
        }
    }

    /// The contact of a capsule that starts inside `solid`, and has none with its surface.
    fn start_in(&self, solid: &SolidMesh, shape: ShapeRef, target: &RigidPath) -> Option<Contact> {
        let (start, body) = (self.segment_path().at(0.0), target.at(0.0));
        let [point, other] = start.ends;
        let (middle, accuracy) =
            (body.transform.local_point((point + other) * 0.5), accuracy_at(point));
        // A thin capsule that only lies on the surface may be on either side of it.
        let is_on_surface = || {
            nearest_point(ShapeRef { shape: solid.mesh(), ..shape }, middle)
                .is_some_and(|nearest| nearest.distance(middle) <= accuracy)
        };
        (solid.contains(shape.prepared, middle) && !(self.leaving && is_on_surface())).then(|| {
            let normal = fallback_normal(start.velocities[0] - body.velocity_at(point), middle);
            let (point, normal) = (point.as_vec3(), normal.as_vec3());
            let hit = Hit::new((), 0.0, (point, normal), Face::Inside, None);
            Contact { hit, along: 0.0, gap: f64::NEG_INFINITY }
        })
    }

    fn cast_at_part(
        &self,
        part: &SubShape,
        target: &RigidPath,
        segment_path: &SegmentPath,
        limit: f64,
    ) -> Option<Contact> {
        let body_at = |time| target.at(time).of_part(part.placement);
        let start = target.first_state().of_part(part.placement);
        if self.passes_clear(segment_path, part, target, &start.transform) {
            return None;
        }
        // A part that does not turn sees the same kind of path, so that is worked out once.
        let steady =
            (target.angle == 0.0).then(|| segment_path.seen_from(&start.transform, start.velocity));
        let axis_at = |time| match &steady {
            Some(segment_path) => segment_path.at(time),
            None => segment_path.at(time).seen_by(&body_at(time)),
        };
        let bounds = MotionBounds {
            acceleration: self.acceleration(target),
            square_to: steady.as_ref().map(|segment_path| segment_path.axis),
            bounding_ball: self.bounding_ball(part, target),
        };
        let touch = toi::time_of_impact(&part.convex, self.radius, &bounds, limit, axis_at)?;
        if self.leaving {
            let accuracy = accuracy_at(segment_path.at(0.0).ends[0]);
            if leaving::only_touches(&part.convex, self.radius, &bounds, &axis_at, &touch, accuracy)
            {
                return None;
            }
        }
        let transform = body_at(touch.time).transform;
        Some(Contact::on(part, &transform, touch, self.radius, || axis_at(0.0).ends))
    }

    /// A separating-axis test along the axis of the capsule's own turn. It rejects most of a
    /// character's hitboxes, which a cut passes above or below.
    fn passes_clear(
        &self,
        segment_path: &SegmentPath,
        part: &SubShape,
        target: &RigidPath,
        start: &DTransform,
    ) -> bool {
        let core = &part.convex.core;
        if self.path.angle == 0.0 || matches!(core, Core::HalfSpace(_) | Core::Opaque(_)) {
            return false;
        }
        let mut room = self.radius + part.convex.radius + SWEEP_PADDING;
        if target.angle != 0.0 {
            room += target.stray(&part.convex.bounds(&part.transform()));
        }
        let clearances = |transform: &DTransform, time: f64| {
            let ([low, high], up) =
                (segment_path.heights(time), transform.local_vector(segment_path.axis));
            let base = transform.origin.dot(segment_path.axis);
            [low - base - core.support(up).dot(up), base + core.support(-up).dot(up) - high]
        };
        let [above, below] = clearances(start, 0.0);
        above.max(below) > room && {
            let end = clearances(&target.at(1.0).of_part(part.placement).transform, 1.0);
            above.min(end[0]).max(below.min(end[1])) > room
        }
    }

    /// The second bound on a step, where it can help: a turning capsule and a bounded part.
    fn bounding_ball(&self, part: &SubShape, target: &RigidPath) -> Option<BoundingBall> {
        let turns = self.path.angle != 0.0 || target.angle != 0.0;
        if !turns || self.ends[0] == self.ends[1] || matches!(part.convex.core, Core::HalfSpace(_))
        {
            return None;
        }
        let core = Convex { radius: 0.0, ..part.convex }.bounds(&DTransform::IDENTITY);
        let center = core.center();
        let placed = part.placement.map_or(center, |transform| transform.point(center));
        let acceleration = target.acceleration_seen_from(&self.path, placed);
        let spin = self.path.axis * self.path.angle - target.axis * target.angle;
        let tumbling = math::sqrt(spin.length_squared() * core.half_extents().length_squared());
        Some(BoundingBall { center, tumbling, acceleration })
    }
}
