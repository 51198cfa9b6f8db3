//! A weapon's motion through one step, as strokes.

use glam::{DVec3, Vec3};

use super::event::{MeleeEvent, WeaponPoint};
use super::track::{Segment, Tracks};
use super::weapon::Weapon;
use crate::base::math;
use crate::base::tolerance::{accuracy_at, skin_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::path::{RigidPath, RigidState};
use crate::geometry::shape::convex::Core;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_shape::SweptShape;
use crate::geometry::transform::DTransform;

#[derive(Clone, Copy)]
pub(super) struct WeaponSweep<'a> {
    pub weapon: &'a Weapon,
    /// Not empty.
    pub tracks: &'a Tracks,
    /// When it can touch anything.
    pub active: Span,
}

/// One part on one rigid path, which takes a `span` of the step that has some length.
#[derive(Clone, Copy)]
pub(super) struct Stroke<'a> {
    pub part: usize,
    pub span: Span,
    pub swept: SweptShape<'a>,
    /// In the part's space.
    pub hilt: DVec3,
}

impl<'a> WeaponSweep<'a> {
    /// The strokes that are active in `span`, by part and then by time.
    #[inline]
    pub fn strokes(self, span: Span) -> impl Iterator<Item = Stroke<'a>> {
        let span = self.active_in(span);
        (0..self.weapon.part_count()).flat_map(move |part| {
            self.tracks
                .segments(Some(part), span)
                .filter_map(move |segment| self.stroke(part, segment)?.during(span))
        })
    }

    /// The same strokes, lent to `found`. A stroke is large, and an iterator copies each one several times.
    #[inline(always)]
    pub fn each_stroke(self, span: Span, mut found: impl FnMut(&Stroke<'a>)) {
        let span = self.active_in(span);
        for part in 0..self.weapon.part_count() {
            for segment in self.tracks.segments(Some(part), span) {
                if let Some(stroke) = &mut self.stroke(part, segment)
                    && stroke.trim(span)
                {
                    found(stroke);
                }
            }
        }
    }

    #[inline(always)]
    fn active_in(&self, span: Span) -> Span {
        Span { start: span.start.max(self.active.start), end: span.end.min(self.active.end) }
    }

    /// The whole stroke by which a part arrives at `fraction`.
    pub fn stroke_at(&self, part: usize, fraction: f32) -> Option<Stroke<'a>> {
        self.stroke(part, self.tracks.segment_at(Some(part), fraction))
    }

    #[inline(always)]
    fn stroke(&self, part: usize, segment: Segment) -> Option<Stroke<'a>> {
        let ((mut convex, placement), mut hilt) = (self.weapon.part(part), self.weapon.hilt());
        let length =
            segment.0.pose.length.into_iter().chain(segment.1.pose.length).reduce(f32::max);
        if let Some(length) = length.filter(|_| part == segment.0.track.unwrap_or_default())
            && let Core::Segment(start, end) = &mut convex.core
        {
            let axis = self.weapon.spine(part).axis;
            *end = *start
                + placement.map_or(axis, |placement| placement.local_vector(axis))
                    * f64::from(length);
        }
        let mut path = segment.motion().path(Span::WHOLE);
        if let Some(placement) = placement {
            (path, hilt) = (path.of_part(&placement), placement.local_point(hilt));
        }
        Some(Stroke { part, span: segment.span(), swept: SweptShape::new(convex, path)?, hilt })
    }

    /// `None` if it is never active.
    pub fn bounds(&self) -> Option<DAabb> {
        self.strokes(Span::WHOLE)
            .map(|stroke| stroke.swept.capsule.bounds())
            .reduce(|all, one| all.merged(&one))
    }

    /// Where the wielder and the hilt are at `fraction`, if the grips say.
    pub fn wielder_and_hilt(&self, fraction: f32) -> Option<[Vec3; 2]> {
        self.tracks.keys.iter().find(|key| key.pose.wielder.is_some())?;
        let segment = self.tracks.segment_at(None, fraction);
        let (start, end) = (segment.0.pose.wielder, segment.1.pose.wielder);
        let wielder = start.or(end)?.lerp(end.or(start)?, segment.span().share(fraction) as f32);
        Some([
            wielder,
            DTransform::of(&segment.pose_at(fraction)).point(self.weapon.hilt()).as_vec3(),
        ])
    }

    /// The fraction at which to stop for the block or parry `event`, which cut a step of `seconds` at
    /// `cut`. A weapon with no thickness stops a little sooner, or rounding could put it through a sheet.
    pub fn clear_of<Id, Owner>(
        &self,
        event: &MeleeEvent<Id, Owner>,
        cut: f32,
        seconds: f32,
    ) -> f32 {
        let (point, velocity) = (event.point.as_dvec3(), (event.velocity * seconds).as_dvec3());
        let is_thin = |part| self.weapon.part(part).0.radius <= 2.0 * accuracy_at(point);
        if !(0..self.weapon.part_count()).any(is_thin) {
            return cut;
        }
        // At a glance it goes back no farther than four clearances.
        let closing = velocity.dot(event.normal.as_dvec3()).abs().max(0.25 * velocity.length());
        (f64::from(cut) - skin_at(point) / closing).max(0.0) as f32
    }
}

impl Stroke<'_> {
    /// The part of it that falls in `span`, if that has any length.
    #[inline(always)]
    pub fn during(mut self, span: Span) -> Option<Self> {
        self.trim(span).then_some(self)
    }

    /// Cuts it down to that part, and tells whether there is any.
    #[inline(always)]
    fn trim(&mut self, span: Span) -> bool {
        let Some(common) = self.span.common(span).filter(|common| common.start < common.end) else {
            return false;
        };
        if common != self.span {
            let path = &mut self.swept.capsule.path;
            (*path, self.span) =
                (path.window(self.span.share(common.start), self.span.share(common.end)), common);
        }
        true
    }

    /// The part at a `fraction` of the step, with its velocities for the whole step.
    #[inline]
    pub fn state_at(&self, fraction: f32) -> RigidState {
        state_within(&self.swept.capsule.path, self.span, fraction)
    }

    /// How far along the part's axis `point` is, at `fraction`.
    pub fn along(&self, point: DVec3, fraction: f32) -> f32 {
        let [start, end] = self.swept.capsule.ends;
        math::nearest_along(
            start,
            end - start,
            self.state_at(fraction).transform.local_point(point),
        ) as f32
    }

    /// The place `along` the part that touches `point` at `fraction`, with its velocity relative to `other`.
    pub fn weapon_point(
        &self,
        along: f32,
        point: DVec3,
        fraction: f32,
        other: Option<&RigidState>,
    ) -> WeaponPoint {
        let other = other.map_or(DVec3::ZERO, |other| other.velocity_at(point));
        self.point_along(along, self.state_at(fraction).velocity_at(point) - other)
    }

    /// The place `along` the part, which has this relative `velocity`.
    #[inline]
    pub fn point_along(&self, along: f32, velocity: DVec3) -> WeaponPoint {
        let [start, end] = self.swept.capsule.ends;
        let reach = (start + (end - start) * f64::from(along)).distance(self.hilt) as f32;
        WeaponPoint { part: self.part, along, reach, velocity }
    }
}

/// A body at a `fraction` of the step, on a `path` that takes `span`. Its velocities are for the whole step.
#[inline]
pub(super) fn state_within(path: &RigidPath, span: Span, fraction: f32) -> RigidState {
    let state = path.at(span.share(fraction));
    let rate = if span.start < span.end { 1.0 / span.length() } else { 0.0 };
    RigidState { spin: state.spin * rate, velocity: state.velocity * rate, ..state }
}
