//! A kind of eyesight: its zones, and what it takes to be seen in them.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::edges::Edges;
use super::field::FieldOfView;
use crate::base::angle::Angle;
use crate::base::draw::Draw;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::base::tolerance::SEAM;
use crate::base::{check, math};
use crate::geometry::eye::Eye;

/// A field of view, and how quickly a target in it is noticed. Where zones overlap, the quickest counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Zone {
    /// Awareness fills over time.
    Gradual {
        /// The region that the zone covers.
        field: FieldOfView,
        /// The fraction of an awareness meter that a target in full view fills each second. With
        /// 0.5, it takes two seconds.
        rate: f32,
    },
    /// A target is noticed at once if any of its points is in this field with a clear line of
    /// sight, however dark or small the target is.
    Instant(FieldOfView),
}

impl Zone {
    fn field(&self) -> &FieldOfView {
        let (Self::Gradual { field, .. } | Self::Instant(field)) = self;
        field
    }
}

settings! {
    /// The settings of a [`Vision`].
    pub struct VisionSettings {
        /// Where the observer sees. The default is a cone of 60 degrees either side, to 20 m.
        zones: Vec<Zone> = vec![Zone::Gradual {
            field: FieldOfView::Cone { half_angle: Angle::degrees(60.0), range: 20.0 },
            rate: 1.0,
        }],
        /// The minimum score, from 0 to 1, at which a target counts as seen.
        threshold: f32 = 0.25,
        /// The width of each gradual zone's soft edge, as a fraction of its range and angles, from
        /// 0 to 1. Sight fades to nothing across that edge, so the score and the rate change
        /// smoothly as a target moves.
        softness: f32 = 0.0,
        /// Gradual zones reach this many times as far for a target that was seen at the last look.
        /// This hysteresis stops a target at the edge from flickering in and out of sight. It is 1
        /// or more.
        keep_range_factor: f32 = 1.2,
    }
}

impl VisionSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::at_least_one("the number of zones", self.zones.len())?;
        for zone in &self.zones {
            zone.field().validate()?;
            if let Zone::Gradual { rate, .. } = *zone {
                check::amount("rate", rate)?;
            }
        }
        check::fraction("threshold", self.threshold)
            .and(check::fraction("softness", self.softness))?;
        check::that(
            self.keep_range_factor >= 1.0,
            "keep_range_factor",
            self.keep_range_factor,
            "1 or more",
        )?;
        check::coordinate("keep_range_factor", self.keep_range_factor)
    }
}

/// A kind of eyesight, which any number of observers can share.
///
/// ```
/// use hitsense::Angle;
/// use hitsense::vision::{FieldOfView, Vision, VisionSettings, Zone};
///
/// let cone = |degrees, range| FieldOfView::Cone { half_angle: Angle::degrees(degrees), range };
/// let guard = Vision::new(VisionSettings::default().softness(0.1).zones(vec![
///     Zone::Gradual { field: cone(80.0, 25.0), rate: 0.3 },
///     Zone::Gradual { field: cone(30.0, 12.0), rate: 1.5 },
///     Zone::Instant(FieldOfView::ring(1.0)),
/// ]))?;
/// assert_eq!(guard.settings().zones.len(), 3);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("UAISenseConfig_Sight", "vision_cone"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Vision {
    settings: VisionSettings,
    /// The farthest that anything can be seen, even by an observer who is keeping sight of it.
    pub(super) reach: f64,
    /// One for each zone.
    edges: Vec<Option<Edges>>,
    /// The sine and cosine of a cone around the zones that lie ahead, and how far the others reach.
    ahead: (f64, f64),
    reach_behind: f64,
}

/// What the zones make of one point.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ZoneCoverage {
    /// How fully it is in a gradual zone, from 0 to 1.
    pub strength: f32,
    /// The quickest gradual zone's rate, faded by its strength.
    pub rate: f32,
    pub instant: bool,
}

impl Vision {
    /// The eyesight with these settings.
    ///
    /// # Errors
    /// If a setting or a zone is not valid.
    pub fn new(settings: VisionSettings) -> Result<Self> {
        settings.validate()?;
        let reach = settings.zones.iter().map(|zone| zone.field().reach()).fold(0.0, f64::max);
        let edges = settings.zones.iter().map(|zone| Edges::of(zone.field())).collect();
        let (mut widest, mut behind, keep) = (0f64, 0f64, f64::from(settings.keep_range_factor));
        for field in settings.zones.iter().map(Zone::field) {
            match field.widest() {
                angle if angle < FRAC_PI_2 => widest = widest.max(angle),
                _ => behind = behind.max(field.reach()),
            }
        }
        Ok(Self {
            reach: reach * keep,
            edges,
            ahead: libm::sincos(widest),
            reach_behind: behind * keep,
            settings,
        })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &VisionSettings {
        &self.settings
    }

    /// Draws every zone.
    pub fn draw(&self, eye: &Eye, draw: &mut dyn Draw) {
        for zone in &self.settings.zones {
            zone.field().draw(eye, draw);
        }
    }

    /// False only if all of a ball in the eye's space is outside every zone.
    #[inline]
    pub(super) fn may_cover(&self, center: DVec3, radius: f64) -> bool {
        let ((sine, cosine), radius) = (self.ahead, radius + SEAM);
        let within = |reach: f64| center.length_squared() <= (reach + radius) * (reach + radius);
        let aside = math::sqrt(center.y * center.y + center.z * center.z);
        within(self.reach_behind)
            | (within(self.reach) & (aside * cosine - center.x * sine <= radius))
    }

    /// Whether a point in the eye's space is in any zone.
    #[inline]
    pub(super) fn covers(&self, point: DVec3, was_seen: bool) -> bool {
        let keep = if was_seen { f64::from(self.settings.keep_range_factor) } else { 1.0 };
        for (zone, edges) in self.settings.zones.iter().zip(&self.edges) {
            let scale = if matches!(zone, Zone::Instant(_)) { 1.0 } else { keep };
            match edges.as_ref().and_then(|edges| edges.holds(point, scale)) {
                Some(true) => return true,
                Some(false) => {}
                None => return self.coverage(point, was_seen).is_some(),
            }
        }
        false
    }

    /// `None` if a point in the eye's space is in no zone.
    pub(super) fn coverage(&self, point: DVec3, was_seen: bool) -> Option<ZoneCoverage> {
        let VisionSettings { zones, softness, keep_range_factor, .. } = &self.settings;
        let mut coverage = ZoneCoverage::default();
        let keep = if was_seen { f64::from(*keep_range_factor) } else { 1.0 };
        for (zone, edges) in zones.iter().zip(&self.edges) {
            let holds = |scale| edges.as_ref().and_then(|edges| edges.holds(point, scale));
            match zone {
                Zone::Instant(field) => {
                    coverage.instant |=
                        holds(1.0).unwrap_or_else(|| field.depth(point, 0.0) >= 0.0);
                }
                Zone::Gradual { field, rate } => {
                    match holds(keep) {
                        Some(false) => continue,
                        Some(true) if *softness == 0.0 => {
                            (coverage.strength, coverage.rate) = (1.0, coverage.rate.max(*rate));
                            continue;
                        }
                        _ => {}
                    }
                    let mut depth = field.depth(point, 0.0);
                    if was_seen && depth < f64::from(*softness) {
                        depth = depth.max(field.depth(point / f64::from(*keep_range_factor), 0.0));
                    }
                    if depth >= 0.0 {
                        let strength = if *softness > 0.0 {
                            (depth / f64::from(*softness)).min(1.0) as f32
                        } else {
                            1.0
                        };
                        coverage.strength = coverage.strength.max(strength);
                        coverage.rate = coverage.rate.max(rate * strength);
                    }
                }
            }
        }
        (coverage.instant || coverage.strength > 0.0).then_some(coverage)
    }
}
