//! Someone who may be seen, as weighted points.

use glam::Vec3;

use crate::base::check;
use crate::base::error::Result;

/// The most points on one target: one for each bit of a `u64`.
pub(super) const MAX_POINTS: usize = 64;

/// A sample point on a target's body, with a weight that says how much seeing it counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPoint {
    /// The position in world space. For [`rank_cover`](super::rank_cover) and a
    /// [`Floor`](super::Floor), it is instead an offset from the place that is tested.
    pub position: Vec3,
    /// How much this point counts. It is zero or more, and only the ratios between one target's
    /// points matter.
    pub weight: f32,
}

impl BodyPoint {
    /// A point with this weight.
    pub const fn new(position: Vec3, weight: f32) -> Self {
        Self { position, weight }
    }
}

/// Someone who may be seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target<'a, Who> {
    /// Who it is.
    pub who: Who,
    /// Up to 64 sample points on the body. One can be enough, such as the chest in stealth or the
    /// head in combat.
    pub points: &'a [BodyPoint],
    /// Multiplies a sight's score and rate, to allow for lighting and stance. 0 is invisible, and 1
    /// is fully visible.
    pub visibility: f32,
    /// A bit mask of the factions that the target is in. The default is all of them. An observer
    /// notices the target only if they [watch](super::Observer#structfield.watches) one of these.
    pub factions: u64,
    /// The target's velocity, in m/s. An observer who sees the target remembers it.
    pub velocity: Vec3,
}

impl<'a, Who> Target<'a, Who> {
    /// A fully visible target that is in every faction.
    pub const fn new(who: Who, points: &'a [BodyPoint]) -> Self {
        Self { who, points, visibility: 1.0, factions: u64::MAX, velocity: Vec3::ZERO }
    }

    /// Sets [`visibility`](Self#structfield.visibility).
    #[must_use]
    pub fn visibility(self, visibility: f32) -> Self {
        Self { visibility, ..self }
    }

    /// Sets [`factions`](Self#structfield.factions).
    #[must_use]
    pub fn factions(self, factions: u64) -> Self {
        Self { factions, ..self }
    }

    /// Sets [`velocity`](Self#structfield.velocity).
    #[must_use]
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let count = self.points.len();
        check::that(count <= MAX_POINTS, "the number of body points", count as f64, "at most 64")?;
        for point in self.points {
            check::point("a body point", point.position)?;
            check::amount("weight", point.weight)?;
        }
        check::amount("visibility", self.visibility)?;
        check::point("velocity", self.velocity)
    }
}
