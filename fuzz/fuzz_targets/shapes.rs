//! One shape's rays, sweeps, nearest points and distances, against the oracle.
#![no_main]

use hitsense::parry3d::shape::Capsule;
use hitsense::parry3d::shape::ShapeType::{HeightField, TriMesh, Triangle};
use hitsense::{Hit, Pose, Ray, Sweep, Vec3};
use hitsense_fuzz::{Body, Input, Travel};
use oracle::{TOUCH, Verdict};
use std::ops::ControlFlow;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let query = input.pick(&[ray, ray, sweep, nearest_point, distance]);
    let (site, tolerance) = input.site();
    query(&input.body(site), input, site, tolerance);
});

fn claim(hit: Option<Hit>) -> Option<f64> {
    hit.map(|hit| hit.fraction.into())
}

fn judge(
    exact: &oracle::Sweep,
    verdict: Verdict,
    hit: Option<Hit>,
    tolerance: f64,
) -> Result<(), String> {
    if verdict != Verdict::Sound {
        return Err(format!("{verdict:?}: {hit:?}"));
    }
    let Some(hit) = hit else { return Ok(()) };
    let pose = exact.model_motion.at(hit.fraction.into());
    let gap = exact.model.distance(pose.to_local(hit.point.into()));
    if gap <= tolerance && hit.normal.is_normalized() {
        Ok(())
    } else {
        Err(format!("{gap} off the shape, or with no unit normal: {hit:?}"))
    }
}

fn ray(body: &Body, input: &mut Input, site: Vec3, tolerance: f64) {
    let (from, to, stretch) = (input.point(), input.point(), input.pick(&[0.0, 0.0, 1.0, 50.0]));
    let ray = Ray::new(site + from + (from - to) * stretch, site + to).during(0.0..1.0);
    let [start, end] = [ray.from, ray.to].map(Pose::from_translation);
    let point = Capsule::new(Vec3::ZERO, Vec3::ZERO, 0.0);
    let exact = body.swept_by(&point, &Travel::about(start, end, Vec3::ZERO));
    let hit = body.collider().cast(&ray);
    // A ray that starts or ends on a surface with no inside may be on either side of it.
    let is_sheet = matches!(body.shape.shape_type(), TriMesh | HeightField | Triangle);
    let is_unclear = is_sheet && exact.gap(0.0).min(exact.gap(1.0)) <= TOUCH;
    if !is_unclear {
        let verdict = exact.judge_ray(claim(hit), tolerance);
        assert_eq!(judge(&exact, verdict, hit, tolerance), Ok(()), "{ray:?} at {body:?}");
    }

    let mut hits = Vec::new();
    body.collider().each_hit(&ray, |hit| {
        hits.push(hit);
        ControlFlow::Continue(())
    });
    assert_eq!(hits.first(), hit.as_ref(), "{ray:?} at {body:?}");
    assert!(hits.is_sorted_by_key(|hit| hit.fraction), "{hits:?} from {ray:?} at {body:?}");
    for later in hits.iter().chain(&body.collider().exit(&ray)) {
        let gap = exact.gap(later.fraction.into());
        let is_sound = gap <= tolerance && later.normal.is_normalized();
        assert!(is_sound, "{later:?} is {gap} off: {ray:?} at {body:?}");
    }
}

fn sweep(body: &Body, input: &mut Input, site: Vec3, tolerance: f64) {
    let (capsule, travel) = (input.capsule(), input.travel(site));
    let sweep = Sweep::capsule(capsule, travel.motion).during(0.0..1.0);
    let (exact, hit) = (body.swept_by(&capsule, &travel), body.collider().sweep(&sweep));
    let verdict = exact.judge(claim(hit), tolerance);
    assert_eq!(judge(&exact, verdict, hit, tolerance), Ok(()), "{sweep:?} at {body:?}");
}

fn nearest_point(body: &Body, input: &mut Input, site: Vec3, tolerance: f64) {
    let (point, placed) = (site + input.point(), body.model.placed(body.travel.motion.end()));
    let nearest = body.collider().nearest_point(point).expect("a valid shape has a nearest point");
    let error = f64::from(nearest.distance(point)) - placed.distance(point.into()).max(0.0);
    let is_sound = error.abs() <= tolerance && placed.distance(nearest.into()) <= tolerance;
    assert!(is_sound, "{nearest} is not the nearest to {point} of {body:?}");
}

fn distance(body: &Body, input: &mut Input, site: Vec3, tolerance: f64) {
    let other = input.body(site);
    let [first, second] = [body, &other].map(|each| each.model.placed(each.travel.motion.end()));
    let bracket = first.distance_to(&second);
    let distance = body.collider().distance(&other.collider()).unwrap();
    let allowed = bracket.lower - tolerance..=bracket.upper + tolerance;
    assert!(allowed.contains(&distance.into()), "{distance}, not {bracket:?}: {body:?}, {other:?}");
    let overlaps = body.collider().overlaps(&other.collider());
    assert_eq!(overlaps, Ok(distance == 0.0), "{distance} apart: {body:?}, {other:?}");
}
