//! Slots, handles, payloads and the order of events.

use super::kit::{GRAVITY, NOTHING, bounce, slab, step};
use hitsense::bullet::{
    BulletEvent, BulletId, BulletPool, BulletSettings, Expiry, Happening, Impact, Listener,
    Material, Response, Shot, WhenFull,
};
use hitsense::{ColliderId, Error, Pose, Scene, SharedShape, Vec3};
use oracle::{Kind, Random};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::scale::scaled;

fn shot<T>(payload: T) -> Shot<T> {
    Shot::new(Vec3::ZERO, Vec3::X * 10.0, payload)
}

#[test]
fn a_reused_slot_has_a_new_life_and_the_old_handle_finds_nothing() {
    let mut pool = BulletPool::new(BulletSettings::default().capacity(1).life(3.0)).unwrap();
    let old = pool.fire(shot("old")).unwrap().id;
    assert_near(step(&mut pool, &[slab(5.0, 6.0)], 1.0)[0].fraction, 0.5, 1e-5);
    let new = pool.fire(shot("new")).unwrap().id;
    assert!(
        pool.get(old).is_none() && pool.payload_mut(old).is_none() && pool.remove(old).is_none()
    );

    assert_eq!(step(&mut pool, &NOTHING, 2.5), []);
    let [event] = &step(&mut pool, &NOTHING, 1.0)[..] else { panic!() };
    assert!(matches!(event.kind, Happening::Expired { reason: Expiry::Life, .. }));
    assert_eq!((event.bullet, event.payload, event.fraction), (Some(new), "new", 0.5));
}

#[test]
fn a_full_pool_refuses_or_recycles_as_a_plain_list_would() {
    let mut random = Random::new(7);
    for when_full in [WhenFull::Refuse, WhenFull::RecycleOldest] {
        let settings = BulletSettings::default().capacity(5).when_full(when_full);
        let mut pool = BulletPool::new(settings).unwrap();
        let (mut flying, mut issued) = (Vec::<(BulletId, usize)>::new(), Vec::new());
        for serial in 0..scaled(2000) {
            match random.below(20) {
                0..13 => {
                    let velocity = Vec3::X * random.range(1.0, 10.0);
                    let (result, full) =
                        (pool.fire(Shot::new(Vec3::ZERO, velocity, serial)), flying.len() == 5);
                    if full && when_full == WhenFull::Refuse {
                        assert!(matches!(result, Err(Error::PoolFull { capacity: 5, .. })));
                        continue;
                    }
                    let fired = result.unwrap();
                    assert_eq!(fired.recycled, full.then(|| flying.remove(0)));
                    assert!(!issued.contains(&fired.id));
                    flying.push((fired.id, serial));
                    issued.push(fired.id);
                }
                13..16 if !issued.is_empty() => {
                    let id = issued[issued.len() - 1 - random.below(issued.len().min(8))];
                    let place = flying.iter().position(|entry| entry.0 == id);
                    assert_eq!(pool.remove(id), place.map(|place| flying.remove(place).1));
                }
                16 if random.chance(0.2) => {
                    pool.clear();
                    flying.clear();
                }
                _ => {
                    for event in step(&mut pool, &[slab(2.0, 3.0)], 0.2) {
                        let ended = (event.bullet.unwrap(), event.payload);
                        flying.remove(flying.iter().position(|&entry| entry == ended).unwrap());
                    }
                }
            }
            assert_eq!(
                Vec::from_iter(pool.iter().map(|bullet| (bullet.id, *bullet.payload))),
                flying
            );
            assert_eq!(pool.len(), flying.len());
        }
    }
}

#[test]
fn a_recycled_slot_forgets_what_its_last_bullet_passed_and_who_heard_it() {
    let settings = BulletSettings::default().capacity(1).when_full(WhenFull::RecycleOldest);
    let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
    pool.set_listeners(&[Listener::new(Vec3::new(0.5, 1.0, 0.0), 2.0)]).unwrap();
    for _ in 0..3 {
        pool.fire(shot(())).unwrap();
        pool.step(&[slab(-5.0, 5.0)], 0.1, |_, _| true, |_| Response::Pass, &mut events).unwrap();
        let kinds = Vec::from_iter(events.iter().map(|event| &event.kind));
        assert!(
            matches!(kinds[..], [Happening::Impact { .. }, Happening::FlewBy { .. }]),
            "{kinds:?}"
        );
    }
}

#[test]
fn each_bullet_ignores_its_own_shooter_and_hits_the_other() {
    let world = [0.0, 5.0].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::ball(0.5)));
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 50.0, 0)).unwrap();
    let second = pool.fire(Shot::new(Vec3::X * 5.0, Vec3::X * -90.0, 9)).unwrap().id;
    *pool.payload_mut(second).unwrap() = 1;
    let respond = |impact: &Impact<usize, usize>| {
        assert_eq!(impact.hit.id, 1 - impact.payload);
        Response::Stop
    };
    pool.step(&world, 0.1, |&shooter, id| id != shooter, respond, &mut events).unwrap();
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.payload)), [1, 0]);
    assert_near(events[0].fraction, 0.5, 1e-5);
    assert_near(events[1].fraction, 0.9, 1e-5);
}

#[test]
fn a_shot_in_mid_step_flies_only_the_rest_of_it() {
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let ids = [0.0, 0.75, 1.0].map(|fraction| pool.fire(shot(()).at(fraction)).unwrap().id);
    assert_eq!(
        step(&mut pool, &[slab(-1.0, 1.0)], 0.0),
        [],
        "nothing flies in a step of no length"
    );
    step(&mut pool, &NOTHING, 1.0);
    step(&mut pool, &NOTHING, 1.0);
    let ages = ids.map(|id| pool.get(id).unwrap().age);
    assert!(ages == [2.0, 1.25, 1.0], "{ages:?}");
    assert_at(pool.get(ids[1]).unwrap().position, Vec3::X * 12.5, MILLIMETRE);
}

/// A crowd of props, and a volley into it that stops, passes, pierces and bounces.
struct Volley {
    scene: Scene<Response>,
    shots: Vec<Shot<usize>>,
    pool: BulletPool<usize>,
}

impl Volley {
    fn new() -> Self {
        let (mut random, mut scene) = (Random::new(8), Scene::new());
        let pierce = Response::Pierce(Material::default().loss_per_metre(20.0).max_thickness(2.0));
        let responses = [Response::Stop, Response::Pass, pierce, bounce(0.7, 0.1)];
        for index in 0..200 {
            let shape = random.shape(Kind::CONVEX_SOLIDS[index % 5]);
            scene.insert(shape, random.pose(6.0), responses[index % 4]).unwrap();
        }
        let shot =
            |index| Shot::new(random.point(6.0), random.point(150.0), index).at(random.unit());
        let shots = (0..150).map(shot).collect();
        let mut pool =
            BulletPool::new(BulletSettings::default().gravity(GRAVITY).tracers(true).life(0.2))
                .unwrap();
        pool.set_listeners(&[Listener::new(Vec3::ZERO, 4.0)]).unwrap();
        Self { scene, shots, pool }
    }

    fn step(&mut self, events: &mut Vec<BulletEvent<ColliderId, usize>>) {
        let respond = |impact: &Impact<ColliderId, usize>| *self.scene.data(impact.hit.id).unwrap();
        self.pool.step(&self.scene, 0.03, |_, _| true, respond, events).unwrap();
    }

    /// Fires some of the shots, and gives each step's events.
    fn fly(&mut self, shots: std::ops::Range<usize>) -> Vec<(usize, f32, Happening<ColliderId>)> {
        for index in shots {
            self.pool.fire(self.shots[index]).unwrap();
        }
        let (mut events, mut all) = (Vec::new(), Vec::new());
        while !self.pool.is_empty() {
            self.step(&mut events);
            assert!(events.is_sorted_by_key(|event| event.fraction));
            all.extend(events.iter().map(|event| (event.payload, event.fraction, event.kind)));
        }
        all
    }
}

#[test]
fn a_bullet_in_a_volley_does_just_what_it_does_alone() {
    let mut volley = Volley::new();
    let together = volley.fly(0..150);
    for index in 0..150 {
        let own = together.iter().filter(|event| event.0 == index).cloned();
        assert_eq!(Vec::from_iter(own), volley.fly(index..index + 1));
    }
}

#[test]
fn a_clone_replays_the_same_events() {
    let mut volley = Volley::new();
    for &shot in &volley.shots {
        volley.pool.fire(shot).unwrap();
    }
    volley.step(&mut Vec::new());
    let saved = volley.pool.clone();
    let first = volley.fly(0..0);
    volley.pool = saved;
    assert!(first.len() > 500 && first == volley.fly(0..0));
}

#[test]
fn a_warm_pool_allocates_nothing() {
    let (mut volley, mut events) = (Volley::new(), Vec::new());
    let mut round = || {
        for &shot in &volley.shots {
            volley.pool.fire(shot).unwrap();
        }
        while !volley.pool.is_empty() {
            volley.step(&mut events);
        }
    };
    round();
    round();
    assert_eq!(allocation_counter::measure(round).count_total, 0);
}
