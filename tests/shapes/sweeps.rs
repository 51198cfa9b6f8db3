//! Balls, capsules and rays that travel while their target does, against the oracle.

use super::motions::Travel;
use super::trial::{Outcome, Trial, UNIT_ROUNDING, all_hits, at_every_site, ensure};
use hitsense::parry3d::shape::{Capsule, Segment};
use hitsense::{Collider, Face, Hit, Pose, Sweep, Vec3};
use oracle::{Blade, Model, Random, Verdict};
use std::ops::Range;

at_every_site!(a_ball_touches_a_still_shape_first_where_the_oracle_does, ball, 60);
at_every_site!(a_capsule_on_any_motion_touches_a_still_shape, capsule, 40);
at_every_site!(a_capsule_meets_a_moving_shape_where_it_then_is, capsule_on_moving, 40);
at_every_site!(a_ray_with_a_span_meets_a_moving_shape_where_it_then_is, ray_on_moving, 60);

/// The whole step, a part of it, an instant, or the end as a plain query sees it.
fn span(random: &mut Random) -> Range<f32> {
    let [one, other] = [random.unit(), random.unit()];
    match random.below(8) {
        0..3 => 0.0..1.0,
        3..6 => one.min(other)..one.max(other),
        6 => one..one,
        _ => 1.0..1.0,
    }
}

fn radius(random: &mut Random) -> f32 {
    if random.chance(0.2) { 0.0 } else { random.scale(0.001, 0.3) }
}

/// One query, as the oracle needs it.
#[derive(Debug)]
struct Encounter {
    capsule: Capsule,
    mover: Travel,
    target: Travel,
    span: Range<f32>,
}

impl Encounter {
    fn collider<'a>(&self, trial: &'a Trial) -> Collider<'a> {
        Collider::new(&*trial.subject.tested, self.target.motion())
    }

    fn check_sweep(&self, trial: &Trial) -> Outcome {
        let sweep = Sweep::capsule(self.capsule, self.mover.motion()).during(self.span.clone());
        self.check(trial, self.collider(trial).sweep(&sweep))
    }

    fn check(&self, trial: &Trial, hit: Option<Hit>) -> Outcome {
        self.judge(trial, hit).map_err(|fault| format!("{fault}\n  {self:?}"))
    }

    fn judge(&self, trial: &Trial, hit: Option<Hit>) -> Outcome {
        let Capsule { segment: Segment { a: hilt, b: tip }, radius } = self.capsule;
        let exact = oracle::Sweep {
            blade: Blade { hilt: hilt.as_dvec3(), tip: tip.as_dvec3(), radius: radius.into() },
            blade_motion: self.mover.exact(),
            model: &trial.model,
            model_motion: self.target.exact_during(&self.span),
        };
        let verdict = exact.judge(hit.map(|hit| hit.fraction.into()), trial.tolerance);
        ensure!(verdict == Verdict::Sound, "{verdict:?}: {hit:?}");
        let Some(hit) = hit else { return Ok(false) };
        ensure!((hit.normal.length() - 1.0).abs() <= UNIT_ROUNDING, "not a unit normal: {hit:?}");

        let fraction = f64::from(hit.fraction);
        let target = trial.model.placed(exact.model_motion.at(fraction));
        let mover = Model::new(&self.capsule).placed(exact.blade_motion.at(fraction));
        let gaps = [&target, &mover].map(|model| model.distance(hit.point.as_dvec3()));
        ensure!(gaps.iter().all(|&gap| gap <= trial.tolerance), "{gaps:?} off the two: {hit:?}");
        if hit.face == Face::Inside {
            ensure!(hit.fraction == 0.0, "inside, yet later: {hit:?}");
            return Ok(true);
        }
        ensure!(exact.gap(0.0) > -trial.tolerance, "it started inside: {hit:?}");
        trial.check_surface(&target, &hit)
    }
}

pub fn ball(trial: &mut Trial) -> Outcome {
    let (path, radius) = (trial.ray(30.0), radius(&mut trial.random));
    let encounter = Encounter {
        capsule: Capsule::new(Vec3::ZERO, Vec3::ZERO, radius),
        mover: Travel::straight(path.from, path.to),
        target: Travel::still(trial.pose),
        span: 1.0..1.0,
    };
    encounter.check(trial, trial.collider().sweep(&Sweep::ball(path.from, path.to, radius)))
}

fn swing(trial: &mut Trial, target: Travel) -> Outcome {
    let middle =
        Pose::from_parts(trial.point_nearby() + trial.random.point(0.5), trial.random.rotation());
    let random = &mut trial.random;
    let hilt = random.point(0.5);
    let tip = if random.chance(0.15) { hilt } else { random.point(1.0) };
    let capsule = Capsule::new(hilt, tip, radius(random));
    Encounter { capsule, mover: Travel::around(random, middle), target, span: span(random) }
        .check_sweep(trial)
}

pub fn capsule(trial: &mut Trial) -> Outcome {
    swing(trial, Travel::still(trial.pose))
}

pub fn capsule_on_moving(trial: &mut Trial) -> Outcome {
    let target = Travel::around(&mut trial.random, trial.pose);
    swing(trial, target)
}

pub fn ray_on_moving(trial: &mut Trial) -> Outcome {
    let ray = trial.ray(10.0).during(span(&mut trial.random));
    let encounter = Encounter {
        capsule: Capsule::new(Vec3::ZERO, Vec3::ZERO, 0.0),
        mover: Travel::straight(ray.from, ray.to),
        target: Travel::around(&mut trial.random, trial.pose),
        span: ray.span(),
    };
    let collider = encounter.collider(trial);
    let (hit, hits) = (collider.cast(&ray), all_hits(&collider, &ray));
    ensure!(hits.first() == hit.as_ref(), "{hit:?} is not the first of {hits:?}: {encounter:?}");
    ensure!(hits.is_sorted_by_key(|hit| hit.fraction), "out of order: {hits:?}");
    for later in hits.iter().skip(1).chain(&collider.exit(&ray)) {
        let pose = encounter.target.exact_during(&ray.span()).at(later.fraction.into());
        let gap = trial.model.distance(pose.to_local(later.point.as_dvec3()));
        ensure!(gap.abs() <= trial.tolerance, "{later:?} is {gap} off: {encounter:?}");
    }
    encounter.check(trial, hit)
}
