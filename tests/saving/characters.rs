//! Hitboxes, their history, and a swing and a bullet that use all that format 2 holds.

use super::formats::Format;
use super::forms::{Duel, FIXTURES, world};
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::character::{BoneHitbox, Rig};
use hitsense::melee::{self, Grip, Reaction, Role, Swing, SwingSettings, Weapon};
use hitsense::{History, Hitbox, OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};

fn scrape(swing: &mut Swing<usize>) -> Vec<melee::MeleeEvent<usize, usize>> {
    let mut events = Vec::new();
    melee::step_all_with(
        &mut [swing],
        &world(),
        0.5,
        |_, _| Role::Blocker,
        |_| Reaction::GoOn,
        &mut events,
    )
    .unwrap();
    events
}

fn duel() -> Duel {
    let (mut scene, mut history) = (Scene::new(), History::new(4).unwrap());
    let head = scene.insert(SharedShape::ball(0.5), Pose::translation(5.0, -1.0, 0.0), ()).unwrap();
    scene
        .set_hitbox(head, Some(Hitbox::new(OwnerId(7), 2).rank(1)))
        .and(history.record(1.0, &scene))
        .unwrap();
    scene.move_to(head, Pose::translation(5.0, 1.0, 0.0)).and(history.record(1.5, &scene)).unwrap();
    scene
        .teleport(head, Pose::translation(1.0, 0.0, 0.0))
        .and(history.record(2.0, &scene))
        .unwrap();

    let mut pool = BulletPool::new(BulletSettings::default().capacity(2)).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 4.0, 1)).unwrap();
    pool.step(&scene, 0.5, |_, _| true, |_| Response::Pass, &mut Vec::new()).unwrap();

    let parts = [SharedShape::ball(0.25), SharedShape::cuboid(0.125, 0.125, 0.125)];
    let mut swing = Swing::new(
        Weapon::of_shapes(parts.map(|shape| (Pose::IDENTITY, shape))).unwrap(),
        SwingSettings::default().gap(1.0),
    )
    .unwrap();
    swing
        .begin(Pose::translation(4.0, 0.0, 0.0))
        .and(swing.move_to(Pose::translation(4.5, 0.0, 0.0)))
        .unwrap();
    assert_eq!(scrape(&mut swing).len(), 1);
    swing
        .move_part(1, [(0.5, Grip::from(Pose::translation(5.0, 3.0, 0.0)).wielder(Vec3::X))])
        .and(swing.strike_during(0.25..0.75))
        .unwrap();
    Duel { ids: scene.save_ids(), history, swing, pool }
}

#[test]
fn the_pinned_file_and_a_new_save_go_on_as_the_original_does() {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == "characters").unwrap();
    for (format, is_pinned) in
        Format::ALL.into_iter().flat_map(|format| [(format, true), (format, false)])
    {
        let mut original = duel();
        let mut loaded: Duel = format
            .load(&if is_pinned { fixture.file(format).into() } else { format.save(&original) })
            .unwrap();
        assert_eq!(loaded.ids, original.ids);
        assert!(is_pinned || (&loaded.swing, &loaded.pool) == (&original.swing, &original.pool));
        let events = scrape(&mut loaded.swing);
        assert_eq!(events, scrape(&mut original.swing));
        assert_eq!(events.len(), 1, "{events:?}");
        let hits = [&loaded, &original].map(|duel| {
            let past = duel.history.during(1.0..1.5).unwrap();
            let hit = past
                .cast(&Ray::new(Vec3::ZERO, Vec3::X * 9.0).during(0.0..1.0), &|_| true)
                .unwrap();
            (hit, past.hitbox(hit.id).map(|hitbox| (hitbox.owner, hitbox.life)))
        });
        assert_eq!((hits[0], hits[0].1), (hits[1], Some((OwnerId(7), 0))));
    }
}

#[test]
fn a_history_keeps_a_hitboxs_rank_depth() {
    let (mut scene, mut history) = (Scene::new(), History::new(1).unwrap());
    let head = scene.insert(SharedShape::ball(0.5), Pose::IDENTITY, ()).unwrap();
    let hitbox = Hitbox::new(OwnerId(7), 2).rank(1).rank_depth(0.75);
    scene.set_hitbox(head, Some(hitbox)).and(history.record(1.0, &scene)).unwrap();
    for format in Format::ALL {
        let loaded: History = format.load(&format.save(&history)).unwrap();
        assert_eq!(loaded.at(1.0).unwrap().hitbox(head), Some(hitbox));
    }
}

#[test]
fn a_rig_is_saved_whole_and_checked_as_it_loads() {
    let head = BoneHitbox::new(2, SharedShape::ball(0.1)).offset(Pose::new(Vec3::Y, Vec3::X));
    let chest = BoneHitbox::new(0, SharedShape::cuboid(0.1, 0.2, 0.3));
    let rig = Rig::new(3, [head.rank(1).rank_depth(0.5), chest]).unwrap();
    for format in Format::ALL {
        let loaded: Rig = format.load(&format.save(&rig)).unwrap();
        assert_eq!(loaded.bone_count(), 3);
        assert_eq!(format!("{:?}", loaded.hitboxes()), format!("{:?}", rig.hitboxes()));
        assert_eq!(loaded.hitboxes()[0].shape.as_ball().unwrap().radius, 0.1);
    }
    let text = String::from_utf8(Format::Json.save(&rig)).unwrap();
    let damaged = Format::Json.load::<Rig>(text.replace("\"bones\":3", "\"bones\":2").as_bytes());
    assert!(damaged.unwrap_err().contains("a hitbox's bone is 2"));
}
