//! Every kind of shape in a tracker, judged by the oracle.

use super::kit::Watched;
use hitsense::overlap::Change;
use hitsense::{Motion, Pose, SharedShape, Vec3};
use oracle::{Blade, DVec3, Kind, Model, Random, TOLERANCE, Verdict};
use support::scale::scaled;

#[test]
fn every_kind_overlaps_every_other_by_its_true_shape() {
    let (mut random, mut counts) = (Random::new(1), [0; 2]);
    for index in 0..scaled(2 * Kind::ALL.len().pow(2)) {
        let kinds =
            [index, index / Kind::ALL.len()].map(|index| Kind::ALL[index % Kind::ALL.len()]);
        let mut world = Watched::default();
        let [one, other] = kinds.map(|kind| {
            let (shape, pose) = (random.shape(kind), random.pose(0.4));
            world.scene.insert(shape.clone(), pose, ()).unwrap();
            Model::new(&*shape).placed(pose)
        });
        let (overlaps, gap) = (world.step().len() == 1, one.distance_to(&other));
        let holds = if overlaps { gap.lower <= TOLERANCE } else { gap.upper > 1e-7 };
        assert!(holds, "{index}: {kinds:?} are {gap:?} apart");
        counts[usize::from(overlaps)] += 1;
    }
    assert!(counts.iter().all(|&count| count > scaled(150)), "{counts:?}");
}

/// A capsule or a ball flies past a trigger, and either may turn. The end of an overlap is its
/// beginning with time run backward.
#[test]
fn swept_triggers_begin_at_the_first_touch_and_end_at_the_last() {
    let (mut random, mut passes) = (Random::new(2), 0);
    for index in 0..scaled(40 * Kind::ALL.len()) {
        let trigger = random.shape(Kind::ALL[index % Kind::ALL.len()]);
        let (radius, way) = (random.scale(0.005, 0.3), random.unit_vector() * 3.0);
        let (tip, round) = match random.point(0.5) {
            tip if random.chance(0.5) => (tip, SharedShape::capsule(-tip, tip, radius)),
            _ => (Vec3::ZERO, SharedShape::ball(radius)),
        };
        let centre = random.point([0.0, 1000.0][index % 2]);
        let flight = [-way, way]
            .map(|end| Pose::from_parts(centre + end + random.point(0.3), random.rotation()));
        let mut drift = [(); 2].map(|()| Pose::from_translation(centre) * random.pose(0.2));
        drift[1] = drift[random.below(2)];

        let (mut world, mut bodies) = (Watched::default(), [(&round, flight), (&trigger, drift)]);
        bodies.swap(0, random.below(2));
        for (shape, [start, end]) in bodies {
            let id = world.scene.insert(shape.clone(), start, ()).unwrap();
            world.scene.set_motion(id, Motion::about(start, end, Vec3::ZERO)).unwrap();
        }
        let events = world.step();
        let when = |change| {
            events.iter().find(|event| event.kind == change).map(|event| f64::from(event.fraction))
        };
        let (began, ended) = (when(Change::Began), when(Change::Ended));
        let from_the_end = began.map(|_| 1.0 - ended.unwrap_or(1.0));

        let model = Model::new(&*trigger);
        for (claim, from, to) in [(began, 0, 1), (from_the_end, 1, 0)] {
            let [blade_motion, model_motion] = [flight, drift].map(|poses| {
                oracle::Motion::about_local_pivot(poses[from], poses[to], DVec3::ZERO)
            });
            let blade = Blade { hilt: -tip.as_dvec3(), tip: tip.as_dvec3(), radius: radius.into() };
            let sweep = oracle::Sweep { blade, blade_motion, model: &model, model_motion };
            assert_eq!(sweep.judge(claim, TOLERANCE), Verdict::Sound, "{index}: {events:?}");
        }
        passes += usize::from(ended.is_some());
    }
    assert!(passes > scaled(300), "only {passes} passes right through");
}
