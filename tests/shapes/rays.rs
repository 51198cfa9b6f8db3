//! Rays on still shapes, against the oracle.

use super::trial::{Aim, Outcome, Trial, UNIT_ROUNDING, all_hits, at_every_site, ends, ensure};
use hitsense::{Face, Hit, Ray, RayWorld, Scene};
use oracle::{Crossing, DVec3, Model, Passage, Verdict};
use std::ops::ControlFlow;

/// Metres on each side of the shape. Long rays are where `f32` quadratics fail.
const LONGEST: f32 = 300.0;

at_every_site!(a_cast_finds_the_first_surface, cast, 300);
at_every_site!(each_hit_and_exit_follow_the_crossings, crossings, 100);
at_every_site!(rays_that_share_an_end_on_a_surface_never_both_miss, joint, 100);

pub fn cast(trial: &Trial, aim: Aim) -> Outcome {
    let ray = &trial.ray(&aim, LONGEST);
    let ([from, to], hit) = (ends(ray), trial.collider().cast(ray));
    let path = oracle::Sweep::ray(from, to, 0.0, &trial.model, oracle::Motion::still(trial.pose));
    let verdict = path.judge(hit.map(|hit| hit.fraction.into()), trial.tolerance);
    ensure!(verdict == Verdict::Sound, "{verdict:?}: {ray:?} gave {hit:?}");
    let Some(hit) = hit else { return Ok(false) };
    check_hit(trial, &trial.model.placed(trial.pose), ray, &hit)
        .map_err(|fault| format!("{fault} from {ray:?}"))
}

fn check_hit(trial: &Trial, placed: &Model, ray: &Ray, hit: &Hit) -> Outcome {
    let [from, to] = ends(ray);
    let stray = from.lerp(to, hit.fraction.into()).distance(hit.point.as_dvec3());
    ensure!(stray <= trial.tolerance, "the point is {stray} from its fraction: {hit:?}");
    ensure!((hit.normal.length() - 1.0).abs() <= UNIT_ROUNDING, "not a unit normal: {hit:?}");
    let facing = hit.normal.dot((ray.to - ray.from).normalize());
    ensure!(facing <= UNIT_ROUNDING, "the normal faces away: {hit:?}");
    if hit.face == Face::Inside {
        ensure!(hit.fraction == 0.0 && hit.point == ray.from, "inside, yet later: {hit:?}");
        return Ok(true);
    }
    trial.check_surface(placed, hit)
}

/// The crossings of a ray, unless a shift of the tolerance changes them: then the ray grazes, and
/// more than one answer is right.
fn clear_crossings(placed: &Model, ray: &Ray, tolerance: f64) -> Option<Vec<Crossing>> {
    let [from, to] = ends(ray);
    let crossings = placed.crossings(from, to);
    let passages = |all: &[Crossing]| all.iter().map(|each| each.passage).collect::<Vec<_>>();
    let mut shifts = DVec3::AXES.into_iter().flat_map(|axis| [axis * tolerance, -axis * tolerance]);
    let steady = shifts.all(|shift| {
        passages(&placed.crossings(from + shift, to + shift)) == passages(&crossings)
            && placed.contains(from + shift) == placed.contains(from)
    });
    // Surfaces closer than a tenth of a millimetre may count as one, unless a solid lies between.
    let apart = crossings.windows(2).all(|pair| {
        pair[0].passage == Passage::Entry || pair[0].point.distance(pair[1].point) > 1e-4
    });
    // No shift need meet a wire or a point, however near it is.
    let grazes = crossings.is_empty() && placed.segment_distance(from, to).abs() <= tolerance;
    (steady && apart && !grazes).then_some(crossings)
}

pub fn crossings(trial: &Trial, aim: Aim) -> Outcome {
    let ray = trial.ray(&aim, LONGEST);
    crossings_of(trial, &ray).map_err(|fault| format!("{fault} from {ray:?}"))
}

fn crossings_of(trial: &Trial, ray: &Ray) -> Outcome {
    let (collider, placed) = (trial.collider(), trial.model.placed(trial.pose));
    let hits = all_hits(&collider, ray);
    ensure!(hits.first() == collider.cast(ray).as_ref(), "cast is not the first of {hits:?}");
    ensure!(hits.is_sorted_by_key(|hit| (hit.fraction, hit.part)), "out of order: {hits:?}");
    let mut calls = 0;
    collider.each_hit(ray, |_| {
        calls += 1;
        ControlFlow::Break(())
    });
    ensure!(calls == hits.len().min(1), "{calls} calls in spite of a break");

    let Some(crossings) = clear_crossings(&placed, ray, trial.tolerance) else { return Ok(false) };
    let start = ray.from.as_dvec3();
    let inside = placed.contains(start).then_some((start, Face::Inside));
    let later = crossings.iter().filter_map(|crossing| match crossing.passage {
        Passage::Entry | Passage::Front => Some((crossing.point, Face::Front)),
        Passage::Back => Some((crossing.point, Face::Back)),
        Passage::Exit => None,
    });
    let expected: Vec<_> = inside.into_iter().chain(later).collect();
    let matches = |hit: &Hit, (point, face): (DVec3, Face)| {
        hit.face == face && hit.point.as_dvec3().distance(point) <= trial.tolerance
    };
    ensure!(hits.len() == expected.len(), "expected {expected:?}, got {hits:?}");
    for (hit, &expected) in hits.iter().zip(&expected) {
        ensure!(matches(hit, expected), "expected {expected:?}, got {hit:?}");
        check_hit(trial, &placed, ray, hit)?;
    }

    let way_out =
        crossings.iter().find(|each| matches!(each.passage, Passage::Exit | Passage::Back));
    match (collider.exit(ray), way_out) {
        (None, None) => {}
        (Some(mut exit), Some(way_out)) if matches(&exit, (way_out.point, Face::Back)) => {
            ensure!(exit.normal.dot(ray.to - ray.from) < 0.0, "the exit faces away: {exit:?}");
            exit.normal = -exit.normal;
            trial.check_surface(&placed, &exit).map_err(|fault| format!("exit: {fault}"))?;
        }
        (exit, _) => return Err(format!("expected the exit {way_out:?}, got {exit:?}")),
    }
    Ok(!hits.is_empty())
}

fn joint(trial: &Trial, aim: Aim) -> Outcome {
    let (ray, placed) = (trial.ray(&aim, LONGEST), trial.model.placed(trial.pose));
    let crossings = clear_crossings(&placed, &ray, trial.tolerance).unwrap_or_default();
    for joint in crossings.iter().map(|crossing| crossing.point.as_vec3()) {
        let legs = [Ray::new(ray.from, joint), Ray::new(joint, ray.to)];
        let met = legs.iter().any(|leg| trial.collider().cast(leg).is_some());
        ensure!(met, "both miss: {legs:?}");
    }
    Ok(!crossings.is_empty())
}

/// A scene that holds only the trial's shape gives the collider's own answer.
pub fn scene_agrees(trial: &Trial, aim: Aim) -> Outcome {
    let (ray, mut scene) = (trial.ray(&aim, 10.0), Scene::new());
    let id = scene
        .insert(trial.subject.tested.clone(), trial.pose, ())
        .map_err(|error| error.to_string())?;
    let (hit, expected) = (scene.cast(&ray, &|_| true), trial.collider().with_id(id).cast(&ray));
    ensure!(hit == expected, "expected {expected:?}, got {hit:?} from {ray:?}");
    Ok(hit.is_some())
}
