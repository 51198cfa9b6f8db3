//! The straight substeps that stand for a curved path, and the ray for each.

use glam::DVec3;

use super::event::Expiry;
use super::round::Kinematics;
use crate::ballistics::settings::BulletSettings;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::aabb::slabs;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;
use crate::world::RayWorld;

/// How far a substep's ray runs on past its end, so that a surface at the joint is met in any engine.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overshoot {
    /// The world is watertight, or the bullet is thick.
    None,
    /// A longer ray over the same time reaches each place early. So in a world that moves, the overshoot is kept to a
    /// thousandth of the substep.
    Slight,
    /// The overshoot is enough even for a surface that is met at a glancing angle.
    Full,
}

impl Overshoot {
    pub fn for_world<W: RayWorld + ?Sized>(world: &W) -> Self {
        if world.is_watertight() {
            Self::None
        } else if world.knows_motion() {
            Self::Slight
        } else {
            Self::Full
        }
    }

    fn metres(self, end: DVec3, length: f64) -> f64 {
        let joint = joint_at(end);
        match self {
            Self::None => 0.0,
            Self::Slight => (length * 1e-3).clamp(joint, joint / GLANCING),
            Self::Full => joint / GLANCING,
        }
    }
}

/// A step's length, how its seconds map to the world's fractions, and when bullets expire.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub seconds: f64,
    /// A time in the step is the fraction `first + time * per_second`. A hitscan shot or a prediction
    /// sees the world frozen at one fraction.
    pub first: f64,
    pub per_second: f64,
    /// The `first` and `per_second` of the fractions that the game is told, where those differ, as in a prediction.
    pub report: Option<[f64; 2]>,
    pub life: f64,
    pub range: f64,
}

/// A straight stretch that a bullet is about to fly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Substep {
    pub end: Kinematics,
    /// Seconds into the step.
    pub end_time: f64,
    /// The shares of its length by which its ray starts early, and runs on.
    margins: [f64; 2],
    /// Why the bullet goes no farther than this.
    pub expiry: Option<Expiry>,
}

impl Clock {
    /// The clock for `seconds` in a world that stands still at the fraction `first`.
    pub fn frozen(seconds: f64, first: f64, settings: &BulletSettings) -> Self {
        let (life, range) = (settings.life.into(), settings.range.into());
        Self { seconds, first, per_second: 0.0, report: None, life, range }
    }

    /// The time at which a bullet starts to fly, if it leaves at the fraction `start`. That is then reset for the next
    /// step.
    #[inline(always)]
    pub fn take_start(&self, start: &mut f32) -> f64 {
        f64::from(core::mem::take(start)) * self.seconds
    }

    #[inline(always)]
    pub fn fraction(&self, time: f64) -> f32 {
        let fraction = (self.first + time * self.per_second) as f32;
        if fraction < 1.0 { fraction } else { 1.0 }
    }

    #[inline(always)]
    pub fn span(&self, start: f64, end: f64) -> Span {
        Span { start: self.fraction(start), end: self.fraction(end) }
    }

    /// The fraction that the game is told for a time in the step.
    #[inline(always)]
    pub fn reported(&self, time: f64) -> f32 {
        let [first, per_second] = self.report.unwrap_or([self.first, self.per_second]);
        ((first + time * per_second) as f32).min(1.0)
    }

    /// `seconds`, or less if the step or the bullet's life ends sooner.
    #[inline(always)]
    pub fn within(&self, start: &Kinematics, time: f64, seconds: f64) -> f64 {
        seconds.min(self.seconds - time).min(self.life - start.age).max(0.0)
    }

    /// The substep that takes `seconds`, which are [`within`](Self::within) the step, to move by
    /// `delta` and end at `velocity`.
    #[inline(always)]
    pub fn substep(
        &self,
        start: &Kinematics,
        time: f64,
        seconds: f64,
        (delta, velocity): (DVec3, DVec3),
    ) -> Substep {
        let end = Kinematics {
            position: start.position + delta,
            velocity,
            age: start.age + seconds,
            flown: start.flown + delta.length(),
        };
        self.substep_to(start, time, seconds, end)
    }

    #[inline(always)]
    pub fn substep_to(
        &self,
        start: &Kinematics,
        time: f64,
        seconds: f64,
        end: Kinematics,
    ) -> Substep {
        let end_time = if seconds == self.seconds - time { self.seconds } else { time + seconds };
        let expiry = (seconds >= self.life - start.age).then_some(Expiry::Life);
        if (end.flown >= self.range)
            | end.position.abs().cmpgt(DVec3::splat(MAX_COORDINATE.into())).any()
        {
            // The cold call takes copies, so that the usual substep can stay in registers.
            let share = self.share_in_range(start, end.position - start.position, end.flown);
            let whole = Substep { end, end_time, margins: [0.0; 2], expiry };
            let (end, end_time) = whole.partway(start, time, share);
            return Substep { end, end_time, margins: [0.0; 2], expiry: Some(Expiry::Range) };
        }
        Substep { end, end_time, margins: [0.0; 2], expiry }
    }

    /// The share of a move by `delta`, to a total of `flown` metres, that is within the range and the world's limits.
    #[cold]
    fn share_in_range(&self, start: &Kinematics, delta: DVec3, flown: f64) -> f64 {
        let (_, leave) = slabs(DVec3::splat(MAX_COORDINATE.into()), start.position, delta);
        let in_range = (self.range - start.flown) / (flown - start.flown);
        in_range.min(leave.min_element()).clamp(0.0, 1.0)
    }

    /// The ray between two places at two times.
    #[inline(always)]
    pub fn ray(&self, (from, start): (DVec3, f64), (to, end): (DVec3, f64)) -> Ray {
        Ray::new(from.as_vec3(), to.as_vec3()).during(self.fraction(start)..self.fraction(end))
    }

    /// The ray for a substep. With the `drift` of a surface that the bullet has just been let
    /// through, it starts a little behind that, to meet any other surface in the same place.
    #[inline(always)]
    pub fn ray_for(
        &self,
        (mut from, time): (DVec3, f64),
        substep: &mut Substep,
        drift: Option<DVec3>,
        overshoot: Overshoot,
    ) -> Ray {
        let mut to = substep.end.position;
        substep.margins = [0.0; 2];
        if drift.is_some() || overshoot != Overshoot::None {
            let (delta, most) = (to - from, DVec3::splat(MAX_COORDINATE.into()));
            let relative = delta - drift.unwrap_or_default() * (substep.end_time - time);
            let share = |metres: f64, of: DVec3| {
                Some(metres / of.length()).filter(|share| share.is_finite())
            };
            let early = drift.and_then(|_| share(joint_at(from), relative));
            let late = share(overshoot.metres(to, delta.length()), delta);
            substep.margins = [early, late].map(Option::unwrap_or_default);
            from = (from - relative * substep.margins[0]).clamp(-most, most);
            to = (to + delta * substep.margins[1]).clamp(-most, most);
        }
        self.ray((from, time), (to, substep.end_time))
    }
}

impl Substep {
    /// Whether its ray is longer than it.
    #[inline(always)]
    pub fn has_margins(&self) -> bool {
        self.margins != [0.0; 2]
    }

    /// Treats the ray as the bullet's own path, so that a hit is at the same share of both.
    pub fn forget_margins(&mut self) {
        self.margins = [0.0; 2];
    }

    /// The fraction of its ray that lies `share` of the way along it.
    pub fn ray_fraction(&self, share: f64) -> f32 {
        let [early, late] = self.margins;
        ((early + share) / (early + 1.0 + late)) as f32
    }

    /// How far along the substep a hit of its ray is: over 1 if it is past the end.
    #[inline]
    pub fn share<Id>(&self, hit: &Hit<Id>) -> f64 {
        let [early, late] = self.margins;
        (f64::from(hit.fraction) * (early + 1.0 + late) - early).max(0.0)
    }

    /// Whether a hit of the ray belongs to this substep. A hit past the end does so if the end is so near that surface
    /// that the next ray might start behind it.
    #[inline]
    pub fn reaches<Id>(&self, hit: &Hit<Id>) -> bool {
        let end = self.end.position;
        self.margins[1] == 0.0
            || self.share(hit) <= 1.0
            || hit.height_of(end).abs() <= 0.5 * joint_at(end)
    }

    /// The first `share` of it.
    pub fn cut(&self, start: &Kinematics, time: f64, share: f64) -> Self {
        let (end, end_time) = self.partway(start, time, share);
        if share < 1.0 { Self { end, end_time, ..Self::default() } } else { *self }
    }

    /// The bullet, and the time, at `share` of the way from `start`.
    #[inline(always)]
    pub fn partway(&self, start: &Kinematics, time: f64, share: f64) -> (Kinematics, f64) {
        let between = |from: f64, to: f64| from + (to - from) * share;
        let partway = Kinematics {
            position: start.position + (self.end.position - start.position) * share,
            velocity: start.velocity + (self.end.velocity - start.velocity) * share,
            age: between(start.age, self.end.age),
            flown: between(start.flown, self.end.flown),
        };
        (partway, between(time, self.end_time))
    }
}
