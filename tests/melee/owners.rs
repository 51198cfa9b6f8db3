//! Who is struck, and how often.

use super::kit::*;
use hitsense::melee::{self, Outcome, Role, SwingSettings};
use hitsense::{Pose, RaysOnly, Scene, SharedShape, Vec3};

fn row() -> [Body; 4] {
    [20.0, 50.0, 80.0, 110.0].map(|degrees| ball(polar(degrees, 1.0), 0.1))
}

#[test]
fn an_owner_is_struck_again_only_by_a_new_swing() {
    let (mut swing, world) = (cut(40.0), row());
    assert_eq!(outcomes(&step(&mut swing, &world)), [struck(0)]);
    swing.move_to(turn(0.0)).unwrap();
    assert_eq!(step(&mut swing, &world), []);
    swing.teleport(turn(20.0)).unwrap();
    assert_eq!(step(&mut swing, &world), []);
    swing.begin(turn(20.0)).unwrap();
    assert_eq!(outcomes(&step(&mut swing, &world)), [struck(0)]);
}

#[test]
fn a_swing_stops_at_its_last_allowed_owner() {
    let settings = SwingSettings::default().max_owners(Some(2));
    // The first two hitboxes are one owner's.
    let role = |id: usize| Role::Target(id.max(1));
    for frames in [&[130.0][..], &[35.0, 65.0, 130.0]] {
        let (mut swing, mut events) =
            (swing_with(settings.clone(), sword(), turn(0.0), turn(0.0)), vec![]);
        for &degrees in frames {
            swing.move_to(turn(degrees)).unwrap();
            events.extend(step_as(&mut swing, &row(), role));
        }
        assert_eq!(outcomes(&events), [Outcome::Struck { collider: 0, owner: 1 }, struck(2)]);
        assert!(!swing.is_active());
        assert_near(swing.stopped_at().unwrap() * Vec3::X, polar(meeting(80.0, 1.0, 0.1), 1.0));
    }
}

#[test]
fn the_limit_on_owners_holds_in_a_tie() {
    let world = [0.9, 0.3, 0.6].map(|x| ball(Vec3::X * x, 0.1));
    let settings = SwingSettings::default().max_owners(Some(1));
    let events = step(&mut swing_with(settings, sword(), turn(0.0), turn(9.0)), &world);
    assert_eq!(outcomes(&events), [struck(1)]);
}

#[test]
fn repeated_bites_count_as_one_owner() {
    let settings = SwingSettings::default().repeat_after(Some(0.03)).max_owners(Some(2));
    let mut saw = swing_with(settings, sword(), turn(20.0), turn(20.0));
    assert_eq!(outcomes(&step(&mut saw, &row())), [struck(0); 4]);
    assert!(saw.is_active());
}

#[test]
fn a_chainsaw_bites_whichever_hitbox_it_is_in_once_the_interval_is_over() {
    let settings = SwingSettings::default().repeat_after(Some(0.045));
    let mut saw = swing_with(settings, sword(), turn(0.0), turn(120.0));
    let events = step_as(&mut saw, &row(), |_| Role::Target(0));
    // The interval is 54 degrees. It ends short of the third ball, and then beyond the fourth.
    let bites = [0, 2].map(|collider| Outcome::Struck { collider, owner: 0 });
    assert_eq!(outcomes(&events), bites);
    assert_at(&events[1], meeting(80.0, 1.0, 0.1) / 120.0, 2.1);
}

#[test]
fn a_blocker_stops_a_chainsaw_between_bites() {
    let world = [ball(polar(60.0, 1.0), 0.1), ball(Vec3::ZERO, 0.2)];
    let settings = SwingSettings::default().repeat_after(Some(0.025));
    let mut saw = swing_with(settings, sword(), turn(0.0), turn(90.0));
    let events = step_as(&mut saw, &world, first_blocks);
    assert_eq!(outcomes(&events), [struck(1), struck(1), struck(1), blocked(0)]);
}

#[test]
fn many_swings_at_once_each_do_what_they_would_alone() {
    let settings = SwingSettings::default().repeat_after(Some(0.004));
    let ends = [(0.0, 130.0), (125.0, 5.0), (35.0, 95.0), (150.0, 170.0)];
    let mut swings =
        ends.map(|(from, to)| swing_with(settings.clone(), sword(), turn(from), turn(to)));
    let role = |swing: usize, id| if id == swing + 2 { Role::Blocker } else { Role::Target(id) };
    let (mut alone, mut events) = (swings.clone(), Vec::new());
    melee::step_all(&mut swings, &row(), STEP, role, |_, _| false, &mut events).unwrap();

    assert!(events.len() > 8 && events.is_sorted_by_key(|event| event.fraction), "{events:?}");
    for (index, swing) in alone.iter_mut().enumerate() {
        let mut expected = step_as(swing, &row(), |id| role(index, id));
        expected.iter_mut().for_each(|event| event.swing = index);
        let own: Vec<_> = events.iter().copied().filter(|event| event.swing == index).collect();
        assert_eq!(own, expected);
        assert_eq!(swings[index].stopped_at(), swing.stopped_at());
    }
}

#[test]
fn a_warm_swing_allocates_nothing() {
    let mut scene = Scene::new();
    for index in 0..12u8 {
        let pose = Pose::from_translation(polar(f32::from(index) * 12.0, 1.0));
        scene.insert(SharedShape::cuboid(0.05, 0.5, 0.05), pose, usize::from(index)).unwrap();
    }
    let (mut swing, mut events) = (cut(0.0), Vec::new());
    let role = |id| Role::Target(*scene.data(id).unwrap());
    let mut attack = || {
        for traced in [false, true] {
            swing.begin(turn(-10.0)).unwrap();
            swing.move_to(turn(150.0)).unwrap();
            match traced {
                true => swing.step(&RaysOnly(&scene), STEP, role, &mut events).unwrap(),
                false => swing.step(&scene, STEP, role, &mut events).unwrap(),
            }
            assert_eq!(events.len(), 12);
        }
    };
    attack();
    assert_eq!(allocation_counter::measure(attack).count_total, 0);
}
