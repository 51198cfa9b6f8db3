//! What a shooter asks of its bullets: a radius for hitboxes alone, what to fall off by, and a blast of pellets.

use hitsense::bullet::{BulletPool, BulletSettings, Happening, Material, Response, Shot};
use hitsense::{Hitbox, OwnerId, Pose, Scene, SharedShape, Vec3};
use support::near::assert_near;

/// A name, a place, a radius, and its owner if it is a hitbox.
type Ball = (&'static str, Vec3, f32, Option<u64>);

/// What a bullet along +X is told of, the same by hitscan and in flight, when it is 0.2 m wide to hitboxes.
fn struck(balls: &[Ball], response: Response) -> Vec<&'static str> {
    let mut scene = Scene::new();
    for (index, &(name, place, radius, owner)) in (0..).zip(balls) {
        let id =
            scene.insert(SharedShape::ball(radius), Pose::from_translation(place), name).unwrap();
        scene.set_hitbox(id, owner.map(|owner| Hitbox::new(OwnerId(owner), index))).unwrap();
    }
    let mut pool = BulletPool::new(BulletSettings::default().hitbox_radius(0.2)).unwrap();
    let (shot, mut events, mut all) =
        (Shot::new(Vec3::ZERO, Vec3::X * 30.0, ()), Vec::new(), Vec::new());
    pool.fire(shot).unwrap();
    for _ in 0..60 {
        pool.step(&scene, 1.0 / 60.0, |_, _| true, |_| response, &mut events).unwrap();
        all.append(&mut events);
    }
    pool.hitscan(&scene, shot, |_, _| true, |_| response, &mut events).unwrap();
    let [flown, scanned] = [all, events].map(|events| {
        let name = |kind| {
            if let Happening::Impact { hit, .. } = kind {
                scene.data(hit.id).copied()
            } else {
                None
            }
        };
        events.iter().filter_map(|event| name(event.kind)).collect::<Vec<_>>()
    });
    assert_eq!(flown, scanned);
    flown
}

#[test]
fn a_generous_bullet_clears_cover_and_hits_a_head_that_it_nearly_misses() {
    let cover = ("cover", Vec3::new(1.0, -0.52, 0.0), 0.5, None);
    let head = |height| ("head", Vec3::new(10.0, height, 0.0), 0.1, Some(1));
    assert_eq!(struck(&[cover, head(0.29)], Response::Stop), ["head"]);
    assert_eq!(struck(&[cover, head(0.31)], Response::Stop), [""; 0]);
}

#[test]
fn a_generous_bullet_reaches_nobody_through_cover_or_behind_the_muzzle() {
    let (head, post) = (
        ("head", Vec3::new(10.0, 0.295, 0.0), 0.1, Some(1)),
        ("post", Vec3::new(10.0, 0.1, 0.0), 0.09, None),
    );
    assert_eq!(
        struck(&[head, post, ("friend", Vec3::X * -0.2, 0.1, Some(2))], Response::Stop),
        [""; 0]
    );
}

#[test]
fn a_true_hit_comes_before_a_near_miss_of_the_same_owner() {
    let (arm, head) =
        (("arm", Vec3::new(9.5, 0.2, 0.0), 0.1, Some(1)), ("head", Vec3::X * 10.0, 0.1, Some(1)));
    assert_eq!(struck(&[arm, head], Response::Stop), ["head"]);
}

#[test]
fn a_generous_bullet_that_goes_on_meets_each_owner_once() {
    let limb = |name, x, owner| (name, Vec3::new(x, 0.2, 0.0), 0.1, Some(owner));
    for response in [Response::Pass, Response::Pierce(Material::default())] {
        assert_eq!(
            struck(&[limb("a", 5.0, 1), limb("b", 5.4, 1), limb("c", 9.0, 2)], response),
            ["a", "c"]
        );
    }
}

#[test]
fn an_impact_tells_which_bullet_it_is_and_how_long_and_far_it_has_flown() {
    let wall = [(Pose::translation(31.0, 0.0, 0.0), SharedShape::cuboid(1.0, 9.0, 9.0))];
    let (mut pool, mut events, mut asked) =
        (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new(), None);
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 40.0, ())).unwrap().id;
    for _ in 0..2 {
        let respond = |impact: &hitsense::bullet::Impact<_, _>| {
            asked = Some((impact.bullet, impact.age, impact.distance));
            Response::Stop
        };
        pool.step(&wall, 0.5, |_, _| true, respond, &mut events).unwrap();
    }
    let Happening::Impact { age, distance, .. } = events[0].kind else { panic!("{events:?}") };
    assert_eq!(asked, Some((Some(id), age, distance)));
    assert_near(age, 0.75, 1e-6);
    assert_near(distance, 30.0, 1e-4);
}

#[test]
fn a_blast_of_pellets_gives_the_events_of_each_and_one_bad_pellet_fires_none() {
    let wall = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(0.05, 1.0, 1.0))];
    let (mut pool, mut events, mut singly) =
        (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new(), Vec::new());
    let mut pellets = [0, 1, 2].map(|index: u8| {
        Shot::new(Vec3::ZERO, Vec3::new(400.0, 60.0 * f32::from(index), 0.0), index)
    });
    let pierce = Response::Pierce(Material::default());
    for pellet in pellets {
        pool.hitscan(&wall, pellet, |_, _| true, |_| pierce, &mut events).unwrap();
        singly.append(&mut events);
    }
    pool.hitscan_all(&wall, &pellets, |_, _| true, |_| pierce, &mut events).unwrap();
    assert_eq!((events.len(), &events), (7, &singly));
    pellets[2] = Shot::new(Vec3::NAN, Vec3::X, 2);
    assert!(pool.hitscan_all(&wall, &pellets, |_, _| true, |_| panic!(), &mut events).is_err());
}
