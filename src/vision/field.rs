//! The shapes of what an eye can see.

use alloc::vec::Vec;
use core::f64::consts::{FRAC_PI_2, PI};

use glam::{DVec2, DVec3, Vec3};

use crate::base::angle::Angle;
use crate::base::check;
use crate::base::draw::{self, Color, Draw};
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{ANGLE_ROUNDING, FIELD_RESOLUTION};
use crate::geometry::eye::Eye;
use crate::geometry::frustum::Fov;
use crate::geometry::ray::ray_convex::time_in_ball;
use crate::geometry::transform::DTransform;

/// The region that an eye can see if nothing is in the way. Its boundary counts as inside. A field
/// that is not valid contains nothing.
///
/// ```
/// use hitsense::{Angle, Eye, Vec3, vision::FieldOfView};
///
/// // A security camera looks down past a man, and catches only his middle.
/// let field = FieldOfView::Cone { half_angle: Angle::degrees(8.0), range: 10.0 };
/// let eye = Eye::new(Vec3::Y * 3.0, Vec3::new(1.0, -1.0, 0.0), Vec3::Y);
/// let (foot, head) = (Vec3::X * 2.0, Vec3::new(2.0, 1.8, 0.0));
/// assert!(!field.contains(&eye, foot) && !field.contains(&eye, head));
/// assert!(field.contains_body(&eye, foot, head));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldOfView {
    /// Everything within an angle of forward.
    Cone {
        /// The angle from forward to the edge, up to 180 degrees.
        half_angle: Angle,
        /// How far the field reaches from the eye, in metres.
        range: f32,
    },
    /// Separate limits on bearing and elevation.
    Sector {
        /// The angle to either side, up to 180 degrees, which is all around.
        horizontal_half_angle: Angle,
        /// The angle up and down. At 90 degrees or more, there is no vertical limit.
        vertical_half_angle: Angle,
        /// How far the field reaches from the eye, in metres.
        range: f32,
    },
    /// What a perspective camera sees.
    Frustum {
        /// The whole angle from edge to edge.
        fov: Fov,
        /// Width over height.
        aspect: f32,
        /// The distance to the near plane, in metres.
        near: f32,
        /// The distance to the far plane, in metres.
        far: f32,
    },
    /// A cone whose half angle changes with distance, usually wide when near and narrow when far.
    /// Each pair is a distance in metres and the half angle there, in order of rising distance. The
    /// angle is interpolated between the pairs, and the last distance is the range.
    Profile(Vec<(f32, Angle)>),
}

impl FieldOfView {
    /// Everything within `range` metres, all around.
    pub const fn ring(range: f32) -> Self {
        Self::Cone { half_angle: Angle::degrees(180.0), range }
    }

    /// Whether `point` is in the field.
    pub fn contains(&self, eye: &Eye, point: Vec3) -> bool {
        self.contains_body(eye, point, point)
    }

    /// Whether any part of the segment from `foot` to `head` is in the field. The test is accurate
    /// to 0.1 mm for a segment of up to 6 m.
    pub fn contains_body(&self, eye: &Eye, foot: Vec3, head: Vec3) -> bool {
        let Ok(transform) = self.validate().and(eye.transform()) else { return false };
        if !(check::is_point(foot) && check::is_point(head)) {
            return false;
        }
        let [foot, head] = [foot, head].map(|end| transform.local_point(end.as_dvec3()));
        let Some((closest, half)) = time_in_ball(self.reach(), foot, head - foot) else {
            return false;
        };
        let (start, end) = ((closest - half).max(0.0), (closest + half).min(1.0));
        let ends = [start, end].map(|along| foot + (head - foot) * along);
        start <= end
            && self.touches(
                ends,
                FIELD_RESOLUTION.max(ends[0].distance(ends[1]) / MAX_DIVISIONS as f64),
            )
    }

    /// Halves the line, dropping each half whose bounding ball is wholly outside.
    fn touches(&self, [start, end]: [DVec3; 2], resolution: f64) -> bool {
        let (middle, radius) = ((start + end) * 0.5, start.distance(end) * 0.5);
        self.depth(middle, radius) >= 0.0
            && (radius <= resolution * 0.5
                || self.depth(middle, 0.0) >= 0.0
                || self.touches([start, middle], resolution)
                || self.touches([middle, end], resolution))
    }

    /// Draws the field's horizontal and vertical sections.
    pub fn draw(&self, eye: &Eye, draw: &mut dyn Draw) {
        let Ok(transform) = self.validate().and(eye.transform()) else { return };
        for (axis, side) in [(DVec3::Y, 0), (DVec3::Z, 1)] {
            self.draw_section(&transform, axis, side, draw);
        }
    }

    fn draw_section(
        &self,
        transform: &DTransform,
        across: DVec3,
        side: usize,
        draw: &mut dyn Draw,
    ) {
        const LINES: usize = 24;
        let at = |angle: f64, distance: f64| {
            let (sine, cosine) = libm::sincos(angle);
            transform.point((DVec3::X * cosine + across * sine) * distance)
        };
        let (half_angle, range) = match *self {
            Self::Frustum { fov, aspect, near, far } => {
                let slope = fov.slopes(aspect).unwrap_or_default()[side];
                let corners = [(near, -1.0), (far, -1.0), (far, 1.0), (near, 1.0), (near, -1.0)];
                return draw::curve(draw, Color::VIEW, 4, |along| {
                    let (depth, sign) = corners[(along * 4.0) as usize];
                    transform.point((DVec3::X + across * (slope * sign)) * f64::from(depth))
                });
            }
            Self::Sector { horizontal_half_angle, vertical_half_angle, range } => (
                [horizontal_half_angle.wide(), vertical_half_angle.wide().min(FRAC_PI_2)][side],
                range.into(),
            ),
            Self::Cone { half_angle, range } => (half_angle.wide(), range.into()),
            Self::Profile(ref knots) => (profile_at(knots, self.reach()), self.reach()),
        };
        draw::curve(draw, Color::VIEW, LINES, |along| at(half_angle * (2.0 * along - 1.0), range));
        for sign in [-1.0, 1.0] {
            match self {
                Self::Profile(knots) => draw::curve(draw, Color::VIEW, LINES, |along| {
                    at(sign * profile_at(knots, range * along), range * along)
                }),
                _ if half_angle < PI => {
                    draw::curve(draw, Color::VIEW, 1, |along| at(sign * half_angle, range * along))
                }
                _ => {}
            }
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match *self {
            Self::Cone { half_angle, range } => {
                check::half_angle("half_angle", half_angle).and(check::positive("range", range))
            }
            Self::Sector { horizontal_half_angle, vertical_half_angle, range } => {
                check::half_angle("horizontal_half_angle", horizontal_half_angle)?;
                check::half_angle("vertical_half_angle", vertical_half_angle)?;
                check::positive("range", range)
            }
            Self::Frustum { fov, aspect, near, far } => {
                fov.slopes(aspect)
                    .and(check::amount("near", near))
                    .and(check::positive("far", far))?;
                check::that(far > near, "far", far, "more than near")
            }
            Self::Profile(ref knots) => {
                let mut last = -1.0;
                for &(distance, half_angle) in knots {
                    check::amount("a profile's distance", distance)
                        .and(check::half_angle("half_angle", half_angle))?;
                    check::that(
                        distance > last,
                        "a profile's distance",
                        distance,
                        "more than the one before",
                    )?;
                    last = distance;
                }
                check::positive("a profile's last distance", last.max(0.0))
            }
        }
    }

    /// The half angle of a cone around a valid field, in radians.
    pub(super) fn widest(&self) -> f64 {
        match *self {
            Self::Cone { half_angle, .. } => half_angle.wide(),
            Self::Sector { horizontal_half_angle, vertical_half_angle, .. } => {
                let (across, up) =
                    (horizontal_half_angle.wide(), vertical_half_angle.wide().min(FRAC_PI_2));
                across.max(libm::acos(libm::cos(across) * libm::cos(up)))
            }
            Self::Frustum { fov, aspect, .. } => {
                libm::atan(fov.slopes(aspect).unwrap_or_default().length())
            }
            Self::Profile(ref knots) => {
                knots.iter().map(|(_, angle)| angle.wide()).fold(0.0, f64::max)
            }
        }
    }

    /// The farthest that a valid field reaches from the eye.
    pub(super) fn reach(&self) -> f64 {
        match *self {
            Self::Cone { range, .. } | Self::Sector { range, .. } => range.into(),
            Self::Frustum { fov, aspect, far, .. } => {
                fov.slopes(aspect).unwrap_or_default().extend(1.0).length() * f64::from(far)
            }
            Self::Profile(ref knots) => knots.last().map_or(0.0, |&(distance, _)| distance.into()),
        }
    }

    /// How far inside a valid field a point in the eye's space is, as the least share of the way in
    /// from any edge: 1 at the eye, 0 on the boundary, negative outside. With some `slack` it is
    /// negative only if everything within that many metres of the point is outside.
    pub(super) fn depth(&self, point: DVec3, slack: f64) -> f64 {
        let distance = point.length();
        let by_range = |range: f64| 1.0 - (distance - slack) / range;
        let off_axis = || {
            libm::atan2(DVec2::new(point.y, point.z).length(), point.x) - subtended(slack, distance)
        };
        let inside_range = |range: f64, by_angle: &dyn Fn() -> f64| {
            let depth = by_range(range);
            if depth < 0.0 { depth } else { depth.min(by_angle()) }
        };
        match *self {
            Self::Cone { half_angle, range } if half_angle.wide() >= PI => by_range(range.into()),
            Self::Cone { half_angle, range } => {
                inside_range(range.into(), &|| share(off_axis(), half_angle.wide(), PI))
            }
            Self::Sector { horizontal_half_angle, vertical_half_angle, range } => {
                inside_range(range.into(), &|| {
                    let level = point.truncate().length();
                    let bearing = libm::atan2(point.y.abs(), point.x) - subtended(slack, level);
                    let elevation = libm::atan2(point.z.abs(), level) - subtended(slack, distance);
                    share(bearing, horizontal_half_angle.wide(), PI).min(share(
                        elevation,
                        vertical_half_angle.wide(),
                        FRAC_PI_2,
                    ))
                })
            }
            Self::Frustum { fov, aspect, near, far } => {
                let (ahead, slopes) = (point.x + slack, fov.slopes(aspect).unwrap_or_default());
                let across = (DVec2::new(point.y, point.z).abs() - slack)
                    / (slopes * ahead).max(DVec2::splat(f64::MIN_POSITIVE));
                let depth = 1.0 - across.max_element().max((point.x - slack) / f64::from(far));
                if ahead < f64::from(near) { -1.0 } else { depth }
            }
            Self::Profile(ref knots) => inside_range(self.reach(), &|| {
                let within =
                    knots.iter().filter(|(knot, _)| (f64::from(*knot) - distance).abs() < slack);
                let at_ends =
                    profile_at(knots, distance - slack).max(profile_at(knots, distance + slack));
                share(off_axis(), within.map(|(_, angle)| angle.wide()).fold(at_ends, f64::max), PI)
            }),
        }
    }
}

/// The most that a direction changes when a point `distance` away moves by `slack`.
fn subtended(slack: f64, distance: f64) -> f64 {
    if slack >= distance {
        PI
    } else if slack == 0.0 {
        0.0
    } else {
        libm::asin(slack / distance)
    }
}

/// The share of the way in from `half_angle` that `angle` is. From `unlimited` on there is no edge.
fn share(angle: f64, half_angle: f64, unlimited: f64) -> f64 {
    if half_angle >= unlimited { 1.0 } else { 1.0 - angle / (half_angle + ANGLE_ROUNDING) }
}

/// A profile's half angle at `distance`, held level beyond its ends.
fn profile_at(knots: &[(f32, Angle)], distance: f64) -> f64 {
    crate::base::math::interpolate(knots, distance, Angle::wide)
}
