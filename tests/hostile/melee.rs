//! Weapons, swings and point trackers.

use super::kit::{THERE, drawn, scene};
use super::table::{Input, answer, change, feed};
use hitsense::melee::{self, Grip, PointTracker, Reaction, Role, Swing, SwingSettings, Weapon};
use hitsense::{Hitbox, OwnerId, Pose, SharedShape, Vec3};
use support::route::routed;

fn settings(input: &Input) -> SwingSettings {
    SwingSettings::default()
        .repeat_after(Some(input.positive(0.06)))
        .max_owners(Some(input.count(3, usize::MAX).try_into().unwrap_or(u32::MAX)))
        .gap(input.positive(0.2))
}

const GRIPS: [fn(&Input, Vec3) -> Grip; 3] = [
    |input, at| input.pose(at).into(),
    |input, at| Grip::from(input.pose(at)).about(input.point(at - Vec3::X)),
    |input, at| Grip::two_point(input.point(at), input.point(at + Vec3::Y)),
];

#[test]
fn weapons() {
    feed(|input| answer(Weapon::new([input.capsule(), input.capsule()]).ok()));
    feed(|input| answer(Weapon::two_point(input.amount(0.01)).ok()));
}

#[test]
fn swings() {
    let scene = scene();
    for (grip, is_traced) in GRIPS.into_iter().flat_map(|grip| [(grip, false), (grip, true)]) {
        feed(|input| {
            let (hilt, tip) = (input.point(Vec3::ZERO), input.point(Vec3::Y));
            let weapon = Weapon::blade(hilt, tip, input.amount(0.01)).ok()?;
            let (mut swing, mut events) = (Swing::new(weapon, settings(input)).ok()?, Vec::new());
            change(&mut swing, |swing| swing.begin(grip(input, Vec3::ZERO)))?;
            change(&mut swing, |swing| swing.teleport(grip(input, THERE - Vec3::X)))?;
            change(&mut swing, |swing| swing.move_to(grip(input, THERE)))?;
            let seconds = input.seconds(0.1);
            change(&mut swing, |swing| {
                Swing::step(swing, &*routed(&scene, is_traced), seconds, Role::Target, &mut events)
            })?;
            answer(Some((events, swing.stopped_at(), drawn(|to| swing.draw(to)))))
        });
    }
}

#[test]
fn parries() {
    let scene = scene();
    for is_traced in [false, true] {
        feed(|input| {
            let blade = |tip: Vec3| Weapon::blade(-tip, input.point(tip), input.amount(0.01)).ok();
            let mut swings = Vec::new();
            for (tip, from) in [(Vec3::Y, Vec3::X), (Vec3::Z, -Vec3::X)] {
                let mut swing = Swing::<()>::new(blade(tip)?, settings(input)).ok()?;
                swing.begin(Pose::from_translation(from)).unwrap();
                swing.move_to(input.pose(-from)).ok()?;
                swings.push(swing);
            }
            let (seconds, mut events) = (input.seconds(0.1), Vec::new());
            let role: fn(_, _) -> _ = |_, _| Role::Blocker;
            let parries: fn(_, _) -> _ = |_, _| true;
            change(&mut swings, |all| {
                melee::step_all(
                    &mut all[..],
                    &*routed(&scene, is_traced),
                    seconds,
                    role,
                    parries,
                    &mut events,
                )
            })?;
            answer(Some((events, swings[0].stopped_at())))
        });
    }
}

#[test]
fn point_trackers() {
    let scene = scene();
    feed(|input| {
        let (mut claws, mut events) = (PointTracker::new(settings(input)).ok()?, Vec::new());
        let points = |at| [at, input.point(at)];
        change(&mut claws, |claws| claws.begin(&points(Vec3::ZERO)))?;
        change(&mut claws, |claws| claws.teleport(&points(Vec3::X)))?;
        change(&mut claws, |claws| claws.move_to(&points(THERE)))?;
        let seconds = input.seconds(0.1);
        change(&mut claws, |claws| claws.step(&scene, seconds, Role::Target, &mut events))?;
        answer(Some((events, drawn(|to| claws.draw(to)))))
    });
}

#[test]
fn keyframes_solids_and_reactions() {
    let mut scene = scene();
    for (id, rank) in Vec::from_iter(scene.iter().map(|(id, _)| id).zip(0..)) {
        scene.set_hitbox(id, Some(Hitbox::new(OwnerId(0), 0).rank(rank))).unwrap();
    }
    for role in [Role::Blocker, Role::Target(())] {
        for is_traced in [false, true] {
            feed(|input| {
                let head = (
                    input.pose(Vec3::Y * 0.2),
                    SharedShape::cuboid(0.1, input.coordinate(0.1), 0.1),
                );
                let weapon =
                    Weapon::of_shapes([(Pose::IDENTITY, SharedShape::ball(0.05)), head]).ok()?;
                let (mut swing, mut events) =
                    (Swing::new(weapon, SwingSettings::default().gap(0.4)).ok()?, Vec::new());
                swing.begin(Pose::from_translation(THERE - Vec3::X)).unwrap();
                let grip = Grip::from(input.pose(THERE)).wielder(input.point(Vec3::ZERO));
                change(&mut swing, |swing| swing.move_through([(input.fraction(0.4), grip)]))?;
                change(&mut swing, |swing| swing.move_part(1, [(input.fraction(0.7), grip)]))?;
                change(&mut swing, |swing| swing.strike_during(input.any(0.1)..input.any(0.9)))?;
                let mut swings = [swing];
                melee::step_all_with(
                    &mut swings,
                    &*routed(&scene, is_traced),
                    0.1,
                    |_, _| role,
                    |_: &_| Reaction::GoOn,
                    &mut events,
                )
                .ok()?;
                answer(Some((events, drawn(|to| swings[0].draw(to)))))
            });
        }
    }
}
