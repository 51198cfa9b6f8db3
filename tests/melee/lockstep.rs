//! Balls, capsules and boxes are met several at once. Each in a compound of its own is met by the general search.

use super::kit::{Body, STEP, step_as, swing};
use hitsense::melee::{Outcome, Role, Weapon};
use hitsense::{Motion, Pose, SharedShape, Vec3};
use std::cell::Cell;
use support::near::MILLIMETRE;
use support::{any, for_all};

#[test]
fn hitboxes_are_met_as_the_general_search_meets_them_in_any_company() {
    let target = (
        (any::below(4), any::point(0.3), any::point(0.3), any::scale(0.01, 0.2)),
        any::pose(0.6),
        any::sometimes(0.3, Vec3::ZERO, any::offset(0.01, 2.0)),
        any::turn(2.5),
    );
    let compared = Cell::new(0);
    for_all!(
        800,
        [
            targets = any::many(1..=13, target),
            site = any::one_of([Vec3::ZERO, Vec3::new(600.0, 0.0, -800.0)]),
            start = any::pose(0.3),
            cut = (any::turn(3.0), any::sometimes(0.5, Vec3::ZERO, any::offset(0.01, 2.0))),
            blade = (any::one_of([0.0, 1.2, 0.8]), any::one_of([0.0, 0.02])),
            active = any::one_of([0.0..1.0, 0.25..0.75])
        ],
        {
            let (mut bare, mut wrapped) = (Vec::<Body>::new(), Vec::<Body>::new());
            for &((kind, a, b, radius), pose, travel, turn) in &targets {
                let half = a.abs() + 0.01;
                let (shape, middle) = match kind {
                    0 => (SharedShape::ball(radius), Vec3::ZERO),
                    1 => (SharedShape::capsule(a, b, radius), (a + b) * 0.5),
                    2 => (SharedShape::cuboid(half.x, half.y, half.z), Vec3::ZERO),
                    _ => (SharedShape::round_cuboid(half.x, half.y, half.z, radius), Vec3::ZERO),
                };
                let from = pose.append_translation(site);
                let to = Pose::from_parts(from.translation + travel, turn * from.rotation);
                let motion = Motion::about(from, to, middle);
                wrapped
                    .push((motion, SharedShape::compound(vec![(Pose::IDENTITY, shape.clone())])));
                bare.push((motion, shape));
            }
            let start = start.append_translation(site);
            let end = Pose::from_parts(start.translation + cut.1, cut.0 * start.rotation);
            let strikes = |world: &[Body], only: Option<usize>| {
                let mut swing = swing(
                    Weapon::blade(Vec3::X * 0.3, Vec3::X * (0.3 + blade.0), blade.1).unwrap(),
                    start,
                    end,
                );
                swing.strike_during(active.clone()).unwrap();
                step_as(&mut swing, world, |id| {
                    if only.is_none_or(|it| it == id) { Role::Target(id) } else { Role::Ignored }
                })
            };
            let together = strikes(&bare, None);
            for id in 0..targets.len() {
                let (alone, general) =
                    (strikes(&bare, Some(id)).pop(), strikes(&wrapped, Some(id)).pop());
                let in_company = together
                    .iter()
                    .find(|it| it.kind == Outcome::Struck { collider: id, owner: id });
                assert_eq!(
                    alone.map(|it| (it.point, it.normal)),
                    in_company.map(|it| (it.point, it.normal))
                );
                assert_eq!(alone.is_some(), general.is_some(), "{id}: {alone:?} {general:?}");
                if let Some((ours, general)) = alone.zip(general) {
                    let speed = general.velocity.length() * STEP;
                    assert!(
                        (ours.fraction - general.fraction).abs() * speed < MILLIMETRE,
                        "{ours:?} {general:?}"
                    );
                    assert!(
                        ours.point.distance(general.point) < MILLIMETRE,
                        "{ours:?} {general:?}"
                    );
                    assert!(
                        ours.velocity.distance(general.velocity) * STEP < 0.01,
                        "{ours:?} {general:?}"
                    );
                    compared.set(compared.get() + 1);
                }
            }
        }
    );
    assert!(compared.get() > 300, "{compared:?}");
}
