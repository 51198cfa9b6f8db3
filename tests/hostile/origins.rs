//! Origin shifts, of all that holds positions.

use super::kit::{THERE, drawn, scene};
use super::table::{answer, change_as_seen, feed};
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::melee::{PointTracker, Swing, SwingSettings, Weapon};
use hitsense::vision::{Awareness, Crowd, Sense, Stimulus};
use hitsense::{History, Pose, Result, Scene, ShapeWorld, Vec3};

/// Shifts twice, since the limit of coordinates lets the first go by.
#[track_caller]
fn feed_shifts<S: Clone>(state: S, shift: fn(&mut S, Vec3) -> Result<()>, seen: fn(&S) -> String) {
    feed(|input| {
        let mut state = state.clone();
        for _ in 0..2 {
            change_as_seen(&mut state, seen, |state| shift(state, input.point(THERE)))?;
        }
        answer(Some(seen(&state)))
    });
}

fn printed(state: &impl std::fmt::Debug) -> String {
    format!("{state:?}")
}

#[test]
fn scenes_and_histories() {
    let (scene, mut history) = (scene(), History::new(2).unwrap());
    history.record(0.0, &scene).and(history.record(1.0, &scene)).unwrap();
    feed_shifts(scene, Scene::shift_origin, |scene| {
        printed(&Vec::from_iter(scene.iter().map(|(id, ())| scene.collider(id))))
    });
    feed_shifts(history, History::shift_origin, |history| {
        let past = history.during(0.2..0.9).unwrap();
        printed(&Vec::from_iter(super::kit::scene().iter().map(|(id, ())| past.collider(id))))
    });
}

#[test]
fn weapons_and_bullets() {
    let settings = SwingSettings::default;
    let mut swing = Swing::<()>::new(Weapon::two_point(0.1).unwrap(), settings()).unwrap();
    swing.begin(Pose::IDENTITY).and(swing.move_to(Pose::from_translation(THERE))).unwrap();
    feed_shifts(swing, Swing::shift_origin, printed);

    let mut claws = PointTracker::<()>::new(settings()).unwrap();
    claws.begin(&[Vec3::ZERO]).and(claws.move_to(&[THERE])).unwrap();
    feed_shifts(claws, PointTracker::shift_origin, printed);

    let mut pool = BulletPool::new(BulletSettings::default().gravity(-Vec3::Y)).unwrap();
    pool.fire(Shot::new(THERE * 2.0 + Vec3::Y * 1.1, Vec3::ZERO, ())).unwrap();
    let thud = Response::Bounce { restitution: 0.0, friction: 1.0 };
    pool.step(&scene(), 1.0, |_, _| true, |_| thud, &mut Vec::new()).unwrap();
    feed_shifts(
        pool,
        |pool, origin| pool.shift_origin(&scene(), origin),
        |pool| printed(&drawn(|to| pool.draw(to))),
    );
}

#[test]
fn what_guards_know() {
    let wound = Stimulus::new(Sense::Damage, THERE, 1.0);
    let mut awareness = Awareness::new(Default::default()).unwrap();
    awareness.notice(&wound, &mut Vec::new()).unwrap();
    feed_shifts(awareness, Awareness::shift_origin, |it| printed(&it.last_known()));

    let mut crowd = Crowd::new(Default::default()).unwrap();
    crowd.notice(0, 1, &wound, &mut Vec::new()).unwrap();
    feed_shifts(crowd, Crowd::shift_origin, |it| {
        printed(&it.awareness(0, 1).unwrap().last_known())
    });
}
