//! Someone who may be seen, as weighted points.

use glam::Vec3;

use crate::base::check;
use crate::base::error::Result;

/// The most points on one target: one for each bit of a `u64`.
pub(super) const MAX_POINTS: usize = 64;

/// A place on a target's body, and how much seeing it counts for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPoint {
    /// Where it is in the world. For ranking cover and for a floor cone, its offset from a place.
    pub position: Vec3,
    /// Zero or more. Only the proportions among one target's points matter.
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
    /// Up to 64 places on the body. One will do: the chest in stealth, say, and the head in combat.
    pub points: &'a [BodyPoint],
    /// Multiplies the score and the rate, for light and stance: 0 is invisible and 1 is plain to see.
    pub visibility: f32,
    /// A bit for each faction that it is in: all, by default. An observer must
    /// [watch](super::Observer#structfield.watches) one of them.
    pub factions: u64,
    /// Whoever sees it remembers this, in metres a second.
    pub velocity: Vec3,
}

impl<'a, Who> Target<'a, Who> {
    /// A target that is plain to see.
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
