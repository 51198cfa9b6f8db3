//! Judges a claimed first contact between a moving capsule and a moving model.
//!
//! A contact must be found when no shift of the blade by the tolerance avoids it. For a solid that
//! means deeper than the tolerance. It also covers contacts with no depth: a thin blade through a
//! sheet further than the tolerance from its rim (a seam is no rim), or across a wire.

use crate::model::Model;
use crate::motion::{Motion, Rigid};
use crate::part::Part;
use glam::{DQuat, DVec3};
use std::f64::consts::PI;

/// The usual tolerance, in metres.
pub const TOLERANCE: f64 = 1e-3;

/// Shapes this close, in metres, are touching. It is the crate's figure, whatever the tolerance.
pub const TOUCH: f64 = 1e-6;

/// The crate's rays have no such margin. One that is this close, in metres, meets a shape.
const RAY_TOUCH: f64 = 1e-9;

/// How many directions the blade is shifted in. They resolve depth to 5% of the tolerance.
const SHIFTS: u32 = 128;

/// A capsule in its own frame. It may have no radius, and no length.
#[derive(Clone, Copy, Debug)]
pub struct Blade {
    /// One end of the axis.
    pub hilt: DVec3,
    /// The other end.
    pub tip: DVec3,
    /// The radius about the axis.
    pub radius: f64,
}

/// What the judge makes of a claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The claim holds, within the tolerance.
    Sound,
    /// A contact that must be found came before the claim, or none was claimed.
    Lost {
        /// When the blade first touches.
        fraction: f64,
    },
    /// Nothing is within the tolerance at the claimed fraction.
    Invented {
        /// The gap there; infinite if the fraction is not in 0 to 1.
        gap: f64,
    },
}

/// A blade and a model that move over the same fractions.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    /// The capsule.
    pub blade: Blade,
    /// Its motion.
    pub blade_motion: Motion,
    /// The body.
    pub model: &'a Model,
    /// Its motion.
    pub model_motion: Motion,
}

impl<'a> Sweep<'a> {
    /// A ball, or with radius 0 a ray, that travels straight while the model moves.
    pub fn ray(
        from: DVec3,
        to: DVec3,
        radius: f64,
        model: &'a Model,
        model_motion: Motion,
    ) -> Self {
        let [start, end] = [from, to].map(|place| Rigid::new(place, DQuat::IDENTITY));
        Self {
            blade: Blade { hilt: DVec3::ZERO, tip: DVec3::ZERO, radius },
            blade_motion: Motion::about_local_pivot(start, end, DVec3::ZERO),
            model,
            model_motion,
        }
    }

    /// The signed gap between blade and model at `fraction`.
    pub fn gap(&self, fraction: f64) -> f64 {
        let [hilt, tip] = self.ends(fraction);
        self.model.segment_distance(hilt, tip) - self.blade.radius
    }

    /// A fraction at which the gap is at most `within`, and before which it is always above 0.
    ///
    /// # Panics
    /// Unless `within` is positive. Sliding just beyond it costs a step per `within` of travel.
    pub fn first_touch(&self, within: f64) -> Option<f64> {
        assert!(within > 0.0, "`within` is the least step, so it must be positive");
        self.model.parts.iter().fold(None, |first, part| {
            self.touch(part, DVec3::ZERO, within, [0.0, first.unwrap_or(1.0)]).or(first)
        })
    }

    /// Judges the fraction claimed for the first contact, or the claim that there is none.
    pub fn judge(&self, claim: Option<f64>, tolerance: f64) -> Verdict {
        assert!(tolerance > 0.0, "the tolerance must be positive");
        if let Some(fraction) = claim {
            let gap =
                if (0.0..=1.0).contains(&fraction) { self.gap(fraction) } else { f64::INFINITY };
            if gap > tolerance {
                return Verdict::Invented { gap };
            }
        }
        self.judge_before(claim, tolerance)
    }

    /// As [`judge`](Self::judge), for a blade that is a point and must meet a shape to touch it.
    pub fn judge_ray(&self, claim: Option<f64>, tolerance: f64) -> Verdict {
        match self.judge(claim, tolerance) {
            Verdict::Lost { .. } => self.first_lost((0.0, claim), tolerance, Self::meet),
            verdict => verdict,
        }
    }

    /// Judges only that no contact was lost before the claim, which may be of one with another body.
    pub fn judge_before(&self, claim: Option<f64>, tolerance: f64) -> Verdict {
        if claim == Some(0.0) {
            return Verdict::Sound;
        }
        let until = claim.unwrap_or(1.0);
        let is_unavoidable = |during: [f64; 2]| {
            (0..SHIFTS).all(|index| {
                let shift = direction(index) * tolerance;
                self.model.parts.iter().any(|part| self.touch(part, shift, TOUCH, during).is_some())
            })
        };
        let touch =
            |sweep: &Self, part: &Part, during| sweep.touch(part, DVec3::ZERO, TOUCH, during);
        let judge_from = |since: f64| match is_unavoidable([since, until]) {
            true => self.first_lost((since, claim), tolerance, touch),
            false => Verdict::Sound,
        };
        let verdict = judge_from(0.0);
        let (Verdict::Lost { .. }, Some(_)) = (verdict, claim) else { return verdict };
        // A shift that avoids one shallow contact may meet the claimed surface a little early, which makes neither
        // deep. So the approach to the claim is judged apart from all before it, if the blade was well clear between.
        let speeds = self.model.parts.iter().map(|part| self.speed_bound(part, 0.0));
        let step = tolerance / speeds.fold(tolerance, f64::max);
        let earlier = std::iter::successors(Some(until), |it| Some(it - step));
        match earlier.take_while(|&it| it > 0.0).find(|&it| self.gap(it) > 2.0 * tolerance) {
            Some(clear) if !is_unavoidable([0.0, clear]) => judge_from(clear),
            _ => verdict,
        }
    }

    /// In a crevice every shift meets a wall, so the blade itself must have touched as well, and
    /// either from the start or more than the tolerance of travel before the claim.
    fn first_lost(
        &self,
        (since, claim): (f64, Option<f64>),
        tolerance: f64,
        touch: impl Fn(&Self, &Part, [f64; 2]) -> Option<f64>,
    ) -> Verdict {
        let until = claim.unwrap_or(1.0);
        let lost = self.model.parts.iter().filter_map(|part| {
            let grace = claim.map_or(0.0, |_| tolerance / self.speed_bound(part, 0.0));
            touch(self, part, [since, (until - grace).max(0.0)])
        });
        lost.reduce(f64::min).map_or(Verdict::Sound, |fraction| Verdict::Lost { fraction })
    }

    /// The blade's ends in the model's frame.
    fn ends(&self, fraction: f64) -> [DVec3; 2] {
        let (blade, model) = (self.blade_motion.at(fraction), self.model_motion.at(fraction));
        [self.blade.hilt, self.blade.tip].map(|end| model.to_local(blade.to_world(end)))
    }

    /// Steps through time, never further than the gap could close, until it is at most `within`.
    fn touch(
        &self,
        part: &Part,
        shift: DVec3,
        within: f64,
        [since, until]: [f64; 2],
    ) -> Option<f64> {
        let speed = self.speed_bound(part, shift.length());
        let mut fraction = since;
        while fraction <= until {
            let [hilt, tip] = self.ends(fraction).map(|end| end + shift);
            let mut gap = part.segment_bound(hilt, tip) - self.blade.radius;
            if gap <= within + part.radius / 8.0 {
                gap = part.lowest(hilt, tip).1 - self.blade.radius;
            }
            if gap <= within {
                return Some(fraction);
            }
            fraction += gap / speed;
        }
        None
    }

    /// When a blade that is a point first meets `part`. Near the part it follows chords of its path,
    /// which are so short that they stray by less than [`RAY_TOUCH`].
    fn meet(&self, part: &Part, [since, until]: [f64; 2]) -> Option<f64> {
        const CHORD: f64 = 1e-5;
        let speed = self.speed_bound(part, 0.0);
        let mut fraction = since;
        while fraction <= until {
            let point = self.ends(fraction)[0];
            let gap = part.distance(point);
            let next = fraction + gap.max(CHORD) / speed;
            if gap < CHORD && part.lowest(point, self.ends(next.min(until))[0]).1 <= RAY_TOUCH {
                return Some(fraction);
            }
            fraction = next;
        }
        None
    }

    /// A bound on how fast the gap to `part` changes, for a blade shifted by up to `shift`.
    fn speed_bound(&self, part: &Part, shift: f64) -> f64 {
        let [hilt, tip] =
            [self.blade.hilt, self.blade.tip].map(|end| self.blade_motion.speed_bound(end));
        let travel = hilt.max(tip) + self.model_motion.speed_bound(part.centre);
        let arm = if part.radius.is_finite() {
            part.radius + shift
        } else {
            // A half-space has no radius, but only its motion where the blade is counts.
            let [hilt, tip] = self.ends(0.0).map(|end| end.distance(part.centre));
            hilt.max(tip) + travel
        };
        travel + self.model_motion.angle() * arm
    }
}

/// A point of a Fibonacci spiral on the unit sphere, in an order that leaps between hemispheres.
fn direction(index: u32) -> DVec3 {
    let place = f64::from(index * 79 % SHIFTS);
    let height = 1.0 - (2.0 * place + 1.0) / f64::from(SHIFTS);
    let (sine, cosine) = (place * PI * (3.0 - 5.0_f64.sqrt())).sin_cos();
    (DVec3::new(cosine, 0.0, sine) * (1.0 - height * height).sqrt()).with_y(height)
}
