//! What one look at one target comes to.

use glam::Vec3;

use super::target::{BodyPoint, MAX_POINTS, Target};
use super::zones::{VisionSettings, ZoneCoverage};

/// The result of one look at a target.
///
/// ```
/// use hitsense::{Vec3, vision::Sight};
///
/// // A game's own way of seeing can feed an `Awareness` too.
/// let on_camera = Sight::of(Vec3::X * 3.0, 0.2);
/// assert!(on_camera.seen && !Sight::UNSEEN.seen);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sight {
    /// Whether the score reaches the threshold, or the target is in an instant zone.
    pub seen: bool,
    /// Whether the target is seen in an [instant zone](super::Zone::Instant).
    pub instant: bool,
    /// The weighted fraction of the target's points that are in view. It is scaled by the target's
    /// `visibility`, and reduced by smoke, foliage and the like, and by the soft edges of zones.
    pub score: f32,
    /// The fraction of an awareness meter that this sight fills each second. It is the zones'
    /// rates, weighted in the same way as the score. The rate is zero if the score is under the
    /// threshold. With soft edges, it rises smoothly from there.
    pub rate: f32,
    /// The visible point that adds most to the score, which is the best one to aim at.
    pub best_point: Option<Vec3>,
    /// The target's [velocity](Target#structfield.velocity), or zero if no part of the target is in
    /// view.
    pub velocity: Vec3,
    /// A bit for each body point in view.
    pub(super) points: u64,
}

impl Default for Sight {
    fn default() -> Self {
        Self::UNSEEN
    }
}

impl Sight {
    /// Nothing of the target is in view.
    pub const UNSEEN: Self = Self {
        seen: false,
        instant: false,
        score: 0.0,
        rate: 0.0,
        best_point: None,
        velocity: Vec3::ZERO,
        points: 0,
    };

    /// A sight of a target that is in full view at `point`. It fills the fraction `rate` of an
    /// awareness meter each second.
    pub const fn of(point: Vec3, rate: f32) -> Self {
        Self { seen: true, score: 1.0, rate, best_point: Some(point), points: 1, ..Self::UNSEEN }
    }

    /// Whether the body point with this index is in view.
    pub fn saw(&self, point: usize) -> bool {
        point < MAX_POINTS && self.points >> point & 1 == 1
    }
}

/// A [`Sight`] being added up, point by point in order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScoreSum {
    sight: Sight,
    score: f64,
    rate: f64,
    best: f64,
}

impl ScoreSum {
    /// Adds a point, of which the share `clarity` gets through what is in the way.
    pub fn add(&mut self, index: usize, point: &BodyPoint, coverage: &ZoneCoverage, clarity: f32) {
        if clarity <= 0.0 {
            return;
        }
        let weight = f64::from(point.weight) * f64::from(clarity);
        self.score += weight * f64::from(coverage.strength);
        self.rate += weight * f64::from(coverage.rate);
        self.sight.instant |= coverage.instant;
        self.sight.points |= 1 << index;
        let worth = if coverage.instant { weight } else { weight * f64::from(coverage.strength) };
        if self.sight.best_point.is_none() || worth > self.best {
            (self.sight.best_point, self.best) = (Some(point.position), worth);
        }
    }

    pub fn finish<Who>(&self, target: &Target<Who>, settings: &VisionSettings) -> Sight {
        let Target { points, visibility, velocity, .. } = *target;
        if self.sight.points == 0 {
            return Sight::UNSEEN;
        }
        let total: f64 = points.iter().map(|point| f64::from(point.weight)).sum();
        let share =
            |sum: f64| if total > 0.0 { (sum / total * f64::from(visibility)) as f32 } else { 0.0 };
        let score = share(self.score);
        let enough = score > 0.0 && score >= settings.threshold;
        // With soft edges the rate starts from nothing at the threshold, so that it never jumps.
        let ramp = settings.softness * (1.0 - settings.threshold);
        let onset = if ramp > 0.0 { ((score - settings.threshold) / ramp).min(1.0) } else { 1.0 };
        let rate = if enough { share(self.rate) * onset } else { 0.0 };
        Sight { seen: enough || self.sight.instant, score, rate, velocity, ..self.sight }
    }
}
