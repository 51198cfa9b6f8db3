//! Every kind of shape in a tracker, judged by the oracle.

use super::kit::Watched;
use hitsense::overlap::Change;
use hitsense::{Motion, Pose, SharedShape, Vec3};
use oracle::{Blade, DVec3, Kind, Model, TOLERANCE, Verdict};
use support::scale::scaled;
use support::{any, for_all};

#[test]
fn every_kind_overlaps_every_other_by_its_true_shape() {
    let mut counts = [0; 2];
    let kinds = Kind::ALL.into_iter().flat_map(|one| Kind::ALL.map(|other| [one, other]));
    let pairs = kinds.map(|pair| pair.map(|kind| (any::pose(0.4), any::shape_of(kind))));
    for_all!(2 * Kind::ALL.len().pow(2), [pair = any::in_turn(pairs)], {
        let mut world = Watched::default();
        let [one, other] = pair.map(|(pose, shape)| {
            let shape = shape.build();
            world.scene.insert(shape.clone(), pose, ()).unwrap();
            Model::new(&*shape).placed(pose)
        });
        let (overlaps, gap) = (world.step().len() == 1, one.distance_to(&other));
        let holds = if overlaps { gap.lower <= TOLERANCE } else { gap.upper > 1e-7 };
        assert!(holds, "they are {gap:?} apart");
        counts[usize::from(overlaps)] += 1;
    });
    assert!(counts.iter().all(|&count| count > scaled(150)), "{counts:?}");
}

/// A capsule or a ball flies past a trigger, and either may turn. The end of an overlap is its
/// beginning with time run backward.
#[test]
fn swept_triggers_begin_at_the_first_touch_and_end_at_the_last() {
    let mut passes = 0;
    for_all!(
        40 * Kind::ALL.len(),
        [
            centre = any::sometimes(0.5, Vec3::ZERO, any::point(1000.0)),
            trigger_is_first = any::chance(0.5),
            trigger_moves = any::chance(0.5),
            drift = [any::pose(0.2), any::pose(0.2)],
            ends = [any::pose(0.3), any::pose(0.3)],
            heading = any::direction(),
            tip = any::sometimes(0.5, Vec3::ZERO, any::point(0.5)),
            radius = any::scale(0.005, 0.3),
            trigger = any::every_shape()
        ],
        {
            let round = match tip == Vec3::ZERO {
                true => SharedShape::ball(radius),
                false => SharedShape::capsule(-tip, tip, radius),
            };
            let flight = [(-3.0, ends[0]), (3.0, ends[1])]
                .map(|(along, end)| Pose::from_translation(centre + heading * along) * end);
            let drift = [drift[0], drift[usize::from(trigger_moves)]]
                .map(|pose| Pose::from_translation(centre) * pose);

            let trigger = trigger.build();
            let (mut world, mut bodies) =
                (Watched::default(), [(&round, flight), (&trigger, drift)]);
            bodies.swap(0, usize::from(trigger_is_first));
            for (shape, [start, end]) in bodies {
                let id = world.scene.insert(shape.clone(), start, ()).unwrap();
                world.scene.set_motion(id, Motion::about(start, end, Vec3::ZERO)).unwrap();
            }
            let events = world.step();
            let when = |change| {
                events
                    .iter()
                    .find(|event| event.kind == change)
                    .map(|event| f64::from(event.fraction))
            };
            let (began, ended) = (when(Change::Began), when(Change::Ended));
            let from_the_end = began.map(|_| 1.0 - ended.unwrap_or(1.0));

            let model = Model::new(&*trigger);
            for (claim, from, to) in [(began, 0, 1), (from_the_end, 1, 0)] {
                let [blade_motion, model_motion] = [flight, drift].map(|poses| {
                    oracle::Motion::about_local_pivot(poses[from], poses[to], DVec3::ZERO)
                });
                let blade =
                    Blade { hilt: -tip.as_dvec3(), tip: tip.as_dvec3(), radius: radius.into() };
                let sweep = oracle::Sweep { blade, blade_motion, model: &model, model_motion };
                assert_eq!(sweep.judge(claim, TOLERANCE), Verdict::Sound, "{events:?}");
            }
            passes += usize::from(ended.is_some());
        }
    );
    assert!(passes > scaled(300), "only {passes} passes right through");
}
