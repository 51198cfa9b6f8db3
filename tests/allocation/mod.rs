//! No per-step call allocates once it is warm, on any built-in shape.
//!
//! Each test plays a cycle of steps until its buffers have grown, and counts in the next cycle.

mod characters;
mod open_worlds;
mod perception;

use hitsense::aim::{self, NearMissSettings, Standoff, Surface, Trajectory};
use hitsense::bullet::{
    BulletPool, BulletSettings, BulletState, Decal, Drag, Happening, Homing, Impact, Listener,
    Material, Prediction, Response, Ring, Shot, WhenFull,
};
use hitsense::frustum::{BoxSet, Fov, Frustum, Volume};
use hitsense::gun::{self, Gun, GunSettings, TriggerInput};
use hitsense::melee::{self, Grip, PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::{self, OverlapTracker, PairCache, Rect};
use hitsense::parry3d::shape::{Ball, Cuboid};
use hitsense::vision::{
    self, Awareness, BodyPoint, Crowd, CrowdSettings, FanSettings, Observer, Occluder, Sector,
    Target, VisibilityPolygon, Vision,
};
use hitsense::{
    Angle, Collider, ColliderId, Eye, History, Joined, Motion, Pose, Ray, RaysOnly, Scene,
    ShapeWorld, SharedShape, Sweep, Vec2, Vec3,
};
use oracle::{Kind, Random};
use std::hint::black_box;
use support::route::routed;

const CYCLE: u64 = 6;
/// Buffers that are swapped each step, and the frames of a history, take more than one.
const WARM_CYCLES: u64 = 3;
const SECONDS: f32 = 0.05;
/// Metres. Everything is this near the origin, so that most queries meet something.
const REACH: f32 = 1.5;
const COLLIDERS: usize = 12;

/// One step's scene, and its dice, which are the same in every cycle.
struct Step<'a> {
    scene: &'a Scene,
    ids: &'a [ColliderId],
    shape: &'a SharedShape,
    random: Random,
}

impl Step<'_> {
    fn point(&mut self) -> Vec3 {
        self.random.point(REACH)
    }

    fn outside(&mut self) -> Vec3 {
        self.random.unit_vector() * 3.0 * REACH
    }

    fn eye(&mut self) -> Eye {
        let position = self.outside();
        Eye::new(position, -position, Vec3::Y)
    }
}

/// Plays on a scene of each kind of shape, in which some move. `system` makes what plays a step,
/// which says how many things it found.
#[track_caller]
fn assert_frugal<F: FnMut(&mut Step) -> usize>(system: impl Fn(&SharedShape) -> F) {
    let (mut wasteful, mut found) = (Vec::new(), 0);
    for kind in Kind::ALL {
        let (mut random, mut scene) = (Random::new(1), Scene::new());
        let shapes = [(); COLLIDERS].map(|()| random.shape(kind));
        let ids = shapes.clone().map(|shape| scene.insert(shape, random.pose(REACH), ()).unwrap());
        let mut play = system(&shapes[0]);
        let mut cycle = || {
            for seed in 0..CYCLE {
                let mut random = Random::new(seed);
                scene.begin_step();
                scene.move_to(ids[0], random.pose(REACH)).unwrap();
                scene.teleport(ids[1], random.pose(REACH)).unwrap();
                let start = random.pose(REACH);
                scene.set_motion(ids[2], Motion::screw(start, random.pose(0.1) * start)).unwrap();
                found += play(&mut Step { scene: &scene, ids: &ids, shape: &shapes[0], random });
            }
        };
        (0..WARM_CYCLES).for_each(|_| cycle());
        let count = allocation_counter::measure(cycle).count_total;
        wasteful.extend((count > 0).then_some((kind, count)));
    }
    assert_eq!(wasteful, [], "these kinds allocate so many times");
    assert!(found > 250, "only {found} things were found");
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocation_counter::measure(|| drop(black_box(Box::new(1)))).count_total, 1);
}

/// Asks a world every query.
fn ask<W: ShapeWorld>(
    world: &W,
    step: &mut Step,
    (hits, ids): &mut (Vec<hitsense::Hit<W::Id>>, Vec<W::Id>),
) -> usize {
    let mut rays = [(); 70].map(|()| Ray::new(step.outside(), step.point()));
    for ray in &mut rays[..3] {
        *ray = ray.during(0.0..1.0);
    }
    let (mut firsts, mut blocked) = ([None; 70], [false; 70]);
    world.cast_batch(&rays, &|_, _| true, &mut firsts);
    world.any_hit_batch(&rays, &|_, _| true, &mut blocked);
    for ray in &rays[..8] {
        world.cast_all(ray, &|_| true, hits);
        let next = world.cast(ray, &|_| true).map(|hit| world.cast_after(ray, &hit, &|_| true));
        black_box(world.cast(&Ray::new(ray.to, ray.from).leaving(), &|_| true));
        black_box(world.sweep(&Sweep::ball(ray.to, ray.from, 0.1).leaving(), &|_| true));
        black_box((next, world.any_hit(ray, &|_| true)));
        black_box(world.sweep(&Sweep::ball(ray.from, ray.to, 0.1).during(0.0..1.0), &|_| true));
    }
    let sweeps: [_; 10] = std::array::from_fn(|it| Sweep::ball(rays[it].from, rays[it].to, 0.1));
    world.sweep_batch(&sweeps, &|_, _| true, &mut [None; 10]);
    let toss = Motion::screw(Pose::from_translation(step.outside()), step.random.pose(REACH));
    let (brick, ray) = (Cuboid::new(Vec3::splat(0.1)), rays[0]);
    black_box(world.sweep_convex(&Sweep::convex(&brick, toss).during(0.0..1.0), &|_| true));
    black_box(world.cast_ranked(&ray, &|_| true));
    black_box(world.carry(step.point(), 0.25, &|_| true).unwrap());
    world.overlaps(&Collider::new(&**step.shape, step.random.pose(REACH)), &|_| true, ids).unwrap();
    let (reach, mut none) = (Ball::new(1.0), Vec::new());
    let probes = [(); 10].map(|()| Collider::new(&reach, step.random.pose(REACH)));
    world.overlaps_batch(&probes, &|_, _| false, &mut none).unwrap();
    firsts.iter().flatten().count()
}

#[test]
fn queries_of_a_scene_joined_with_a_slice() {
    assert_frugal(|shape| {
        let (slice, mut buffers) = ([(Pose::IDENTITY, shape.clone())], Default::default());
        move |step| ask(&Joined(step.scene.view(1), &slice), step, &mut buffers)
    });
}

#[cfg(feature = "rapier")]
#[test]
fn queries_of_rapiers_world() {
    use hitsense::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
    assert_frugal(|shape| {
        let (mut physics, mut random) = (PhysicsWorld::new(), Random::new(3));
        for _ in 0..COLLIDERS {
            let collider = ColliderBuilder::new(shape.clone()).position(random.pose(REACH));
            physics.insert_collider(collider.density(0.0), None);
        }
        physics.step();
        let mut buffers = Default::default();
        move |step| ask(&hitsense::RapierWorld::new(physics.query_pipeline()), step, &mut buffers)
    });
}

#[test]
fn recording_and_asking_a_history() {
    assert_frugal(|_| {
        let (mut history, mut buffers, mut now) =
            (History::new(4).unwrap(), Default::default(), 0.0);
        history.record(now, &Scene::<()>::new()).unwrap();
        move |step| {
            now += 1.0;
            history.record(now, step.scene).unwrap();
            ask(&history.at(now - 0.5).unwrap(), step, &mut buffers)
        }
    });
}

#[test]
fn queries_of_one_collider() {
    assert_frugal(|_| {
        let mut random = Random::new(2);
        let others = Kind::ALL.map(|kind| random.shape(kind));
        move |step| {
            let collider = step.scene.collider(step.ids[0]).unwrap();
            let center = collider.motion.end().translation;
            black_box([center, step.point()].map(|point| collider.nearest_point(point)));
            black_box((collider.bounds(), collider.exit(&Ray::new(center, step.outside()))));
            let other = |shape: &SharedShape| {
                collider.distance(&Collider::new(&**shape, step.random.pose(REACH))).unwrap()
            };
            others.iter().map(other).filter(|&distance| distance == 0.0).count()
        }
    });
}

#[test]
fn melee() {
    assert_frugal(|_| {
        let settings = SwingSettings::default().repeat_after(Some(0.02)).gap(0.2);
        let blade = Weapon::two_point(0.02).unwrap();
        let mut swings = [(); 4].map(|()| Swing::new(blade.clone(), settings.clone()).unwrap());
        let (mut claws, mut events) = (PointTracker::new(settings).unwrap(), Vec::new());
        move |step| {
            for swing in &mut swings {
                swing.begin(step.random.pose(REACH)).unwrap();
                swing.move_to(Grip::two_point(step.point(), step.point())).unwrap();
            }
            claws.begin(&[step.point(), step.point()]).unwrap();
            claws.move_to(&[step.point(), step.point()]).unwrap();
            claws.step(step.scene, SECONDS, Role::Target, &mut events).unwrap();
            let (exact, traced) = swings.split_at_mut(2);
            let (scene, role) = (step.scene, |_, id| Role::Target(id));
            melee::step_all(traced, &RaysOnly(scene), SECONDS, role, |_, _| true, &mut events)
                .unwrap();
            melee::step_all(exact, scene, SECONDS, role, |_, _| true, &mut events).unwrap();
            exact[0].draw(&mut |from, _, _| _ = black_box(from));
            events.len()
        }
    });
}

#[test]
fn guns_and_bullets() {
    assert_frugal(|_| {
        let settings = BulletSettings::default()
            .capacity(8)
            .when_full(WhenFull::RecycleOldest)
            .gravity(Vec3::Y * -9.81)
            .drag(Drag::Table { coefficient: 0.3, curve: vec![(0.0, 0.2), (2.0, 0.4)] })
            .tracers(true);
        let mut pools =
            [0.0, 0.05, 0.0].map(|size| BulletPool::new(settings.clone().radius(size)).unwrap());
        let shotgun = GunSettings::default().pellets(4).spread_half_angle(Angle::degrees(9.0));
        let (mut gun, mut holes) = (Gun::new(shotgun).unwrap(), Ring::new(4).unwrap());
        let (mut actions, mut events) = (Vec::new(), Vec::new());
        let responses = [
            Response::Pierce(Material::default().loss_per_metre(5.0).sheet_loss(Some(1.0))),
            Response::Bounce { restitution: 0.5, friction: 0.1 },
            Response::Pass,
            Response::Stop,
        ];
        move |step| {
            let (scene, eye, mut impacts) = (step.scene, step.outside(), 0);
            gun.step(true, 2.0, &mut actions).unwrap();
            gun.step_timed(&[TriggerInput::release(0.5)], 1.0, &mut actions).unwrap();
            black_box(gun.pellets_in_plane(eye, Vec3::Y, || 0.3).last());
            let muzzle = gun::check_muzzle(scene, eye, eye * 0.9, |_| true).unwrap().origin;
            let respond = |impact: &Impact<_, usize>| responses[*impact.payload];
            for (pool, is_traced) in pools.iter_mut().zip([false, false, true]) {
                pool.set_listeners(&[Listener::new(step.point(), 2.0)]).unwrap();
                for (pellet, way) in gun.pellets(-eye, || step.random.unit()).enumerate() {
                    pool.fire(Shot::new(muzzle, way * 70.0, pellet)).unwrap();
                }
                let shot = Shot::new(muzzle, -eye * 90.0, 0);
                BulletPool::hitscan(
                    pool,
                    &*routed(scene, is_traced),
                    shot,
                    |_: &_, _| true,
                    respond,
                    &mut events,
                )
                .unwrap();
                BulletPool::step(
                    pool,
                    &*routed(scene, is_traced),
                    SECONDS,
                    |_: &_, _| true,
                    respond,
                    &mut events,
                )
                .unwrap();
                for event in &events {
                    if let Happening::Impact { .. } = &event.kind {
                        holes.push(Decal::new(scene, event).unwrap());
                        impacts += 1;
                    }
                }
            }
            holes.retain(|hole| hole.placement(scene).is_some());
            impacts
        }
    });
}

#[test]
fn grenades_that_slide_rest_stick_home_and_are_predicted() {
    assert_frugal(|_| {
        let settings = BulletSettings::default().capacity(12).when_full(WhenFull::RecycleOldest);
        let mut pool = BulletPool::new(settings.gravity(Vec3::Y * -200.0)).unwrap();
        let (roll, mut events) = (Response::Bounce { restitution: 0.0, friction: 0.9 }, Vec::new());
        move |step| {
            let respond =
                |impact: &Impact<_, usize>| [roll, roll, Response::Stick][*impact.payload];
            let mut throw =
                |kind| Shot::new(step.point().with_y(2.0 * REACH), Vec3::Y * -20.0, kind);
            let shots = [throw(0), throw(1).radius(0.05), throw(2).gravity_scale(0.5)];
            let ids = shots.map(|shot| pool.fire(shot).unwrap().id);
            pool.set_homing(ids[2], Some(Homing::new(Vec3::ZERO, Angle::radians(9.0)))).unwrap();
            pool.set_velocity(ids[0], Vec3::Y * -30.0).unwrap();
            pool.predict(
                step.scene,
                Prediction::new(shots[1], 0.2),
                |_, _| true,
                respond,
                &mut events,
            )
            .unwrap();
            pool.step(step.scene, SECONDS, |_, _| true, respond, &mut events).unwrap();
            pool.iter().filter(|bullet| bullet.state != BulletState::Flying).count()
        }
    });
}

#[test]
fn vision() {
    assert_frugal(|_| {
        let vision = Vision::new(Default::default()).unwrap();
        let mut crowd = Crowd::new(CrowdSettings::default().max_rays(Some(40))).unwrap();
        let mut awareness = Awareness::new(Default::default()).unwrap();
        let (mut alarms, mut changes, mut outline) = (Vec::new(), Vec::new(), Vec::new());
        let (mut view, smoke) = (VisibilityPolygon::new(), |_| Occluder::Passes(0.8));
        move |step| {
            let bodies = [(); 5].map(|()| [(); 3].map(|()| BodyPoint::new(step.point(), 1.0)));
            let targets: [_; 5] = std::array::from_fn(|who| Target::new(who, &bodies[who]));
            let guards = [5, 6, 7, 8].map(|who| Observer::new(who, step.eye(), &vision));
            crowd.step(step.scene, &guards, &targets, 1.0, smoke, &mut alarms).unwrap();
            let sight = guards[0].look(step.scene, &targets[0], smoke);
            awareness.step(&sight, 1.0, &mut changes).unwrap();

            let fan = FanSettings::default();
            vision::fan(step.scene, &guards[0].eye, &fan, |_| true, &mut outline).unwrap();
            let walls = [(); 20].map(|()| [step.point().truncate(), step.point().truncate()]);
            view.compute(&Sector::all_around(Vec2::ZERO, 2.0), &walls).unwrap();
            crowd.targets_of(5).filter(|(_, sight, _)| sight.seen).count()
        }
    });
}

#[test]
fn frustums() {
    assert_frugal(|_| {
        let (mut boxes, mut indices, mut ids) = (BoxSet::new(), Vec::new(), Vec::new());
        move |step| {
            let fov = Fov::Vertical(Angle::degrees(30.0));
            let frustum = Frustum::perspective(&step.eye(), fov, 1.0, 0.1..5.0).unwrap();
            boxes.clear();
            boxes.extend(step.ids.iter().filter_map(|&id| step.scene.collider(id)?.bounds()));
            frustum.cull(&boxes, &mut indices);
            black_box(frustum.test_exact(Volume::oriented_box(step.random.pose(REACH), Vec3::ONE)));
            step.scene.cull(&frustum, &mut ids);
            ids.len()
        }
    });
}

#[test]
fn aim() {
    assert_frugal(|shape| {
        // A half-space has no surface to draw from.
        let (surface, body) = (Surface::new(shape).ok(), SharedShape::ball(0.3));
        move |step| {
            let (scene, eye, muzzle) = (step.scene, step.eye(), step.outside());
            let spared = [Collider::new(&*body, Pose::from_translation(eye.position * 0.5))];
            let standoff = Standoff::new(muzzle, eye.position * 0.5, &spared).seen_from(eye);
            let (settings, mut random) = (NearMissSettings::default(), || step.random.unit());
            let misses = [
                aim::near_miss(scene, &standoff, &settings, |_| Some(1.0), &mut random),
                aim::near_miss(&RaysOnly(scene), &standoff, &settings, |_| Some(1.0), &mut random),
            ];
            black_box(surface.as_ref().map(|surface| surface.sample(Pose::IDENTITY, &mut random)));
            let collider = scene.collider(step.ids[0]).unwrap();
            black_box(aim::visible_point(&collider, muzzle, &mut random));
            let high = Trajectory::High;
            black_box(aim::lead_with_gravity(muzzle, 20.0, Vec3::ZERO, Vec3::X, -Vec3::Y, high));
            misses.into_iter().filter_map(Result::unwrap).count()
        }
    });
}

#[test]
fn overlaps() {
    assert_frugal(|_| {
        let (mut solid, mut flat) = (OverlapTracker::new(), OverlapTracker::new());
        let (mut contacts, mut touches) = (Vec::new(), Vec::new());
        let mut memories = [PairCache::new(), PairCache::new()];
        move |step| {
            let rects =
                [(); 40].map(|()| Rect::from_center_size(step.point().truncate(), Vec2::ONE));
            overlap::pairs(&rects, &mut memories[0]).unwrap();
            overlap::pairs_between(&rects[..9], &rects[9..], &mut memories[1]).unwrap();
            flat.step_rects((0u32..).zip(rects), |_, _| true, &mut touches).unwrap();
            solid.step(step.scene, |_, _| true, &mut contacts).unwrap();
            contacts.len()
        }
    });
}
