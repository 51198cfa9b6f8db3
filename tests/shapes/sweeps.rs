//! Balls, capsules and rays that travel while their target does, against the oracle.

use super::trial::{Aim, Outcome, Trial, UNIT_ROUNDING, all_hits, at_every_site, ensure, nearby};
use hitsense::parry3d::shape::{Capsule, Segment};
use hitsense::{Collider, Face, Hit, Pose, Quat, Sweep, Vec3};
use oracle::{Blade, Model, Verdict};
use proptest::strategy::BoxedStrategy;
use std::ops::Range;
use support::any::{Course, Travel};
use support::{any, arbitrary};

at_every_site!(a_ball_touches_a_still_shape_first_where_the_oracle_does, ball, 60);
at_every_site!(a_capsule_on_any_motion_touches_a_still_shape, capsule, 40);
at_every_site!(a_capsule_meets_a_moving_shape_where_it_then_is, capsule_on_moving, 40);
at_every_site!(a_ray_with_a_span_meets_a_moving_shape_where_it_then_is, ray_on_moving, 60);

fn radius() -> BoxedStrategy<f32> {
    any::sometimes(0.2, 0.0, any::scale(0.001, 0.3))
}

arbitrary! {
    pub struct Throw {
        radius: f32 = radius(),
        aim: Aim = any::of::<Aim>(),
    }
}

arbitrary! {
    /// A capsule that passes near the shape.
    pub struct Swing {
        span: Range<f32> = any::span(),
        course: Course = any::of::<Course>(),
        radius: f32 = radius(),
        hilt: Vec3 = any::point(0.5),
        /// Without one, the capsule is a ball.
        tip: Option<Vec3> = any::sometimes(0.15, None, any::point(1.0).prop_map(Some)),
        rotation: Quat = any::rotation(),
        place: Vec3 = nearby(),
        off_by: Vec3 = any::point(0.5),
    }
}

arbitrary! {
    pub struct Shot {
        span: Range<f32> = any::span(),
        target: Course = any::of::<Course>(),
        aim: Aim = any::of::<Aim>(),
    }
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

pub fn ball(trial: &Trial, Throw { radius, aim }: Throw) -> Outcome {
    let path = trial.ray(&aim, 30.0);
    let encounter = Encounter {
        capsule: Capsule::new(Vec3::ZERO, Vec3::ZERO, radius),
        mover: Travel::straight(path.from, path.to),
        target: Travel::still(trial.pose),
        span: 1.0..1.0,
    };
    encounter.check(trial, trial.collider().sweep(&Sweep::ball(path.from, path.to, radius)))
}

fn swing_at(trial: &Trial, swing: Swing, target: Travel) -> Outcome {
    let middle = Pose::from_parts(trial.point_at(swing.place) + swing.off_by, swing.rotation);
    let capsule = Capsule::new(swing.hilt, swing.tip.unwrap_or(swing.hilt), swing.radius);
    Encounter { capsule, mover: swing.course.around(middle), target, span: swing.span }
        .check_sweep(trial)
}

pub fn capsule(trial: &Trial, swing: Swing) -> Outcome {
    swing_at(trial, swing, Travel::still(trial.pose))
}

pub fn capsule_on_moving(trial: &Trial, (target, swing): (Course, Swing)) -> Outcome {
    swing_at(trial, swing, target.around(trial.pose))
}

pub fn ray_on_moving(trial: &Trial, shot: Shot) -> Outcome {
    let ray = trial.ray(&shot.aim, 10.0).during(shot.span);
    let encounter = Encounter {
        capsule: Capsule::new(Vec3::ZERO, Vec3::ZERO, 0.0),
        mover: Travel::straight(ray.from, ray.to),
        target: shot.target.around(trial.pose),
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
