//! rapier's colliders as a world: what it shows, and that every system answers as on a scene.

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Decal, Impact, Material, Response, Shot};
use hitsense::melee::{self, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::OverlapTracker;
use hitsense::rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, Group, InteractionGroups, PhysicsWorld, QueryFilter,
    RigidBodyBuilder,
};
use hitsense::vision::{self, BodyPoint, Crowd, Observer, Occluder, Target, Vision};
use hitsense::{
    Aabb, Collider, Eye, Joined, JoinedId, Pose, RapierWorld, Ray, RayWorld, RaysOnly, Scene,
    ShapeWorld, SharedShape, Sweep, Vec3, conformance, gun,
};
use std::fmt::Debug;
use std::ops::ControlFlow;
use support::route::routed;
use support::stage::Stage;

/// Metres from the middle of the stage to its sides: crowded enough that most queries hit.
const REACH: f32 = 4.0;
const STEP: f32 = 0.05;

/// Puts the same seeded questions to any world, and writes down the answers with each collider
/// under its number. Floats print exactly, so equal transcripts mean equal bits.
struct Interview<'a, W: ShapeWorld> {
    world: &'a W,
    ids: &'a [W::Id],
    stage: Stage,
    transcript: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
enum System {
    Queries,
    Melee,
    Vision,
    Bullets,
    Aim { traced: bool },
    Overlaps,
}

impl<'a, W: ShapeWorld<Id: Debug>> Interview<'a, W> {
    fn run(world: &'a W, ids: &'a [W::Id], system: System, seed: u64) -> Vec<String> {
        let stage = Stage::new(!seed, Vec3::ZERO, REACH);
        let mut interview = Self { world, ids, stage, transcript: Vec::new() };
        for _ in 0..8 {
            match system {
                System::Queries => interview.queries(),
                System::Melee => interview.melee(),
                System::Vision => interview.vision(),
                System::Bullets => interview.bullets(),
                System::Aim { traced } => interview.aim(traced),
                System::Overlaps => interview.overlaps(),
            }
            .unwrap();
        }
        interview.transcript
    }

    fn numbering(&self) -> impl Fn(W::Id) -> usize + Copy + use<'a, W> {
        let ids = self.ids;
        move |id| ids.iter().position(|&other| other == id).unwrap()
    }

    fn note(&mut self, question: &str, answer: impl Debug) {
        let mut line = format!("{question}: {answer:?}");
        for (number, id) in self.ids.iter().enumerate() {
            line = line.replace(&format!("{id:?}"), &format!("#{number}"));
        }
        self.transcript.push(line);
    }

    fn queries(&mut self) -> hitsense::Result<()> {
        let (world, number) = (self.world, self.numbering());
        let keep = |id| number(id) % 5 != 0;
        let (rays, mut all) = (self.stage.rays(8), Vec::new());
        for ray in &rays {
            let first = world.cast(ray, &keep);
            let second = first.and_then(|first| world.cast_after(ray, &first, &keep));
            world.cast_all(ray, &keep, &mut all);
            self.note(&format!("{ray:?}"), (first, second, world.any_hit(ray, &keep), &all));
            let sweep = self.stage.sweep();
            self.note(&format!("{sweep:?}"), world.sweep(&sweep, &keep));
        }
        let (mut hits, mut blocked) = ([None; 8], [false; 8]);
        world.cast_batch(&rays, &|ray, id| number(id) % 8 != ray, &mut hits);
        world.any_hit_batch(&rays, &|ray, id| number(id) % 8 == ray, &mut blocked);
        self.note("batches", (hits, blocked));
        Ok(())
    }

    fn melee(&mut self) -> hitsense::Result<()> {
        let number = self.numbering();
        let role = |id| match number(id) {
            number if number % 7 == 0 => Role::Blocker,
            number => Role::Target(number / 2),
        };
        let mut swing =
            Swing::new(Weapon::blade(Vec3::ZERO, Vec3::X * 1.5, 0.02)?, SwingSettings::default())?;
        let (start, mut events) = (self.stage.pose(), Vec::new());
        swing.begin(start)?;
        swing.move_to(self.stage.pose_after(start))?;

        swing.clone().step(self.world, STEP, role, &mut events)?;
        self.note("exact swing", &events);
        swing.clone().step(&RaysOnly(self.world), STEP, role, &mut events)?;
        self.note("traced swing", &events);
        melee::step_all(
            &mut [swing],
            self.world,
            STEP,
            |_, id| role(id),
            |_, _| true,
            &mut events,
        )?;
        self.note("brawl", &events);
        Ok(())
    }

    fn vision(&mut self) -> hitsense::Result<()> {
        let number = self.numbering();
        let occluder = |id| match number(id) % 3 {
            0 => Occluder::Opaque,
            _ => Occluder::Passes(0.9),
        };
        let vision = Vision::new(Default::default())?;
        let body = [(); 8].map(|()| BodyPoint::new(self.stage.point(), 1.0));
        let from = self.stage.point();
        let eye = Eye::new(from, body[0].position - from, Vec3::Y);
        let (guard, thief) = (Observer::new(0, eye, &vision), Target::new(1, &body));
        self.note("look", guard.look(self.world, &thief, occluder));

        let (mut crowd, mut events) = (Crowd::new(Default::default())?, Vec::new());
        crowd.step(self.world, &[guard], &[thief], 2.0, occluder, &mut events)?;
        self.note("crowd", (crowd.sight(0, 1), events));
        let mut outline = Vec::new();
        vision::fan(self.world, &eye, &Default::default(), |_| true, &mut outline)?;
        self.note("fan", outline);
        Ok(())
    }

    fn bullets(&mut self) -> hitsense::Result<()> {
        let (world, number) = (self.world, self.numbering());
        let respond = |impact: &Impact<W::Id, ()>| match number(impact.hit.id) % 4 {
            0 => Response::Stop,
            1 => Response::Pass,
            2 => Response::Bounce { restitution: 0.6, friction: 0.1 },
            _ => Response::Pierce(Material::default().max_thickness(2.0).loss_per_metre(10.0)),
        };
        let (eye, muzzle) = (self.stage.point(), self.stage.point());
        self.note("muzzle", gun::check_muzzle(world, eye, muzzle, |_| true)?);

        let shot = || Shot::new(muzzle, (eye - muzzle).normalize() * 90.0, ()).at(0.25);
        let mut events = Vec::new();
        for (radius, traced) in [(0.0, false), (0.05, false), (0.0, true)] {
            let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(radius);
            let mut pool = BulletPool::new(settings.capacity(1).range(50.0))?;
            let id = pool.fire(shot())?.id;
            // The world shows one step, and only `catch_up` may fly through that again.
            for step in 0..3 {
                let world: &dyn ShapeWorld<Id = W::Id> =
                    if traced { &RaysOnly(world) } else { world };
                if step == 0 {
                    pool.step(world, STEP, |_, _| true, respond, &mut events)?;
                } else if !pool.is_empty() {
                    pool.catch_up(id, world, STEP, |_, _| true, respond, &mut events)?;
                }
                self.note(&format!("flight of radius {radius}, traced {traced}"), &events);
            }
            pool.hitscan(world, shot(), |_, _| true, respond, &mut events)?;
            self.note(&format!("hitscan of radius {radius}"), &events);
        }
        self.note(
            "decal",
            events.first().and_then(|event| Decal::new(world, event)?.placement(world)),
        );
        Ok(())
    }

    fn aim(&mut self, traced: bool) -> hitsense::Result<()> {
        let (body, player) = (SharedShape::capsule_y(0.5, 0.3), self.stage.point());
        let spared = [Collider::new(&*body, Pose::from_translation(player))];
        let standoff = Standoff::new(self.stage.point() * 2.0, player, &spared);
        let (settings, weight) = (NearMissSettings::default(), |_| Some(1.0));
        let random = || self.stage.random.unit();
        let miss =
            aim::near_miss(&*routed(self.world, traced), &standoff, &settings, weight, random)?;
        self.note("near miss", miss);
        Ok(())
    }

    fn overlaps(&mut self) -> hitsense::Result<()> {
        let (ball, mut ids) = (SharedShape::ball(1.5), Vec::new());
        self.world.overlaps(&Collider::new(&*ball, self.stage.pose()), &|_| true, &mut ids)?;
        self.note("probe", ids);

        let (number, chosen) = (self.numbering(), self.stage.random.below(2));
        let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
        tracker.step(self.world, |first, _| number(first) % 2 == chosen, &mut events)?;
        // Not the whole event, which prints the world's own keys.
        let changes =
            events.iter().map(|event| (event.kind, event.first, event.second, event.fraction));
        self.note("tracker", changes.collect::<Vec<_>>());
        Ok(())
    }
}

#[track_caller]
fn assert_same(got: &[String], expected: &[String], context: &str) {
    assert_eq!(got.len(), expected.len(), "{context}");
    for (got, expected) in got.iter().zip(expected) {
        assert_eq!(got, expected, "{context}");
    }
}

/// Runs `system` on rapier's walls, alone and joined with moving hitboxes, against one scene that
/// holds the same.
fn assert_answers_as_a_scene(system: System, sign_of_life: &str) {
    let mut lively = 0;
    for seed in 0..support::scale::scaled(6) as u64 {
        let mut stage = Stage::new(seed, Vec3::ZERO, REACH);
        let (mut physics, mut scene) = (PhysicsWorld::new(), Scene::new());
        let (mut handles, mut ids) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            let (shape, pose) = (stage.shape(), stage.pose());
            let collider = ColliderBuilder::new(shape.clone()).position(pose).density(0.0);
            handles.push(physics.insert_collider(collider, None));
            ids.push(scene.insert(shape, pose, ()).unwrap());
        }
        physics.step();
        let walls = RapierWorld::new(physics.query_pipeline());
        let expected = Interview::run(&scene, &ids, system, seed);
        let got = Interview::run(&walls, &handles, system, seed);
        assert_same(&got, &expected, &format!("seed {seed}, alone"));
        lively += got.iter().filter(|line| line.contains(sign_of_life)).count();

        let mut hitboxes = Scene::new();
        let mut joined: Vec<_> = handles.into_iter().map(JoinedId::First).collect();
        for _ in 0..12 {
            let (shape, motion) = (SharedShape::capsule_y(0.5, 0.3), stage.motion());
            let [apart, together] = [&mut hitboxes, &mut scene].map(|scene| {
                let id = scene.insert(shape.clone(), motion.start(), ()).unwrap();
                scene.set_motion(id, motion).unwrap();
                id
            });
            joined.push(JoinedId::Second(apart));
            ids.push(together);
        }
        let expected = Interview::run(&scene, &ids, system, seed);
        let got = Interview::run(&Joined(walls, &hitboxes), &joined, system, seed);
        assert_same(&got, &expected, &format!("seed {seed}, joined"));
    }
    assert!(lively >= 10, "only {lively} answers had {sign_of_life}");
}

#[test]
fn rays_and_sweeps_answer_as_on_a_scene() {
    assert_answers_as_a_scene(System::Queries, "Front");
}

#[test]
fn melee_answers_as_on_a_scene() {
    assert_answers_as_a_scene(System::Melee, "Struck");
}

#[test]
fn vision_answers_as_on_a_scene() {
    assert_answers_as_a_scene(System::Vision, "seen: true");
}

#[test]
fn bullets_answer_as_on_a_scene() {
    assert_answers_as_a_scene(System::Bullets, "Exit");
}

#[test]
fn near_misses_answer_as_on_a_scene() {
    assert_answers_as_a_scene(System::Aim { traced: false }, "cover: Some");
}

#[test]
fn traced_near_misses_answer_as_on_a_scene() {
    assert_answers_as_a_scene(System::Aim { traced: true }, "cover: Some");
}

#[test]
fn overlaps_answer_as_on_a_scene() {
    assert_answers_as_a_scene(System::Overlaps, "Began");
}

#[test]
fn it_passes_the_conformance_check() {
    let mut physics = PhysicsWorld::new();
    let handles = conformance::SOLIDS.map(|solid| {
        let half = solid.half_extents;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z);
        physics.insert(RigidBodyBuilder::fixed().translation(solid.center), collider).1
    });
    physics.step();
    let world = RapierWorld::new(physics.query_pipeline());
    assert_eq!(conformance::check_shapes(&world, handles), Ok(()));
}

fn ball_at(x: f32) -> ColliderBuilder {
    ColliderBuilder::ball(0.5).translation(Vec3::X * x)
}

/// Balls in a row along x, nearest first, after one physics step.
fn row<const N: usize>(balls: [ColliderBuilder; N]) -> (PhysicsWorld, [ColliderHandle; N]) {
    let mut physics = PhysicsWorld::new();
    let handles = balls.map(|ball| physics.insert_collider(ball, None));
    physics.step();
    (physics, handles)
}

/// Every kind of query along the row finds `shown`, which is nearest first, and none of `hidden`.
#[track_caller]
fn assert_shows(world: RapierWorld, shown: &[ColliderHandle], hidden: &[ColliderHandle]) {
    let (ray, nearest) = (Ray::new(Vec3::ZERO, Vec3::X * 20.0), shown.first().copied());
    assert_eq!(world.cast(&ray, &|_| true).map(|hit| hit.id), nearest);
    assert_eq!(world.any_hit(&ray, &|_| true), nearest.is_some());
    let sweep = Sweep::ball(ray.from, ray.to, 0.1);
    assert_eq!(world.sweep(&sweep, &|_| true).map(|hit| hit.id), nearest);
    let mut hits = Vec::new();
    world.cast_all(&ray, &|_| true, &mut hits);
    assert_eq!(hits.iter().map(|hit| hit.id).collect::<Vec<_>>(), shown);

    let (mut visited, mut touched) = (Vec::new(), Vec::new());
    world.visit(Aabb::new(ray.from, ray.to), &mut |collider| {
        visited.push(collider.id);
        ControlFlow::Continue(())
    });
    let everywhere = SharedShape::ball(20.0);
    world.overlaps(&Collider::new(&*everywhere, Pose::IDENTITY), &|_| true, &mut touched).unwrap();
    for found in [visited, touched] {
        assert!(found.len() == shown.len() && shown.iter().all(|id| found.contains(id)));
    }
    assert!(shown.iter().all(|&id| world.collider(id).is_some()));
    assert!(hidden.iter().all(|&id| world.collider(id).is_none()));
}

#[test]
fn sensors_are_left_out_unless_asked_for() {
    let (physics, [sensor, solid]) = row([ball_at(2.0).sensor(true), ball_at(4.0)]);
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[solid], &[sensor]);
    assert_shows(RapierWorld::with_sensors(physics.query_pipeline()), &[sensor, solid], &[]);
    let triggers = physics.query_pipeline_with_filter(QueryFilter::new().exclude_solids());
    assert_shows(RapierWorld::with_sensors(triggers), &[sensor], &[solid]);
}

#[test]
fn every_kind_of_rapier_filter_applies() {
    let groups = InteractionGroups::all().with_memberships(Group::GROUP_2);
    let (mut physics, [near, grouped]) = row([ball_at(2.0), ball_at(4.0).collision_groups(groups)]);
    let (body, carried) =
        physics.insert(RigidBodyBuilder::kinematic_position_based(), ball_at(6.0));
    physics.step();

    let not_near = |handle, _: &_| handle != near;
    for (filter, left_out) in [
        (QueryFilter::new().groups(InteractionGroups::all().with_filter(Group::GROUP_1)), grouped),
        (QueryFilter::new().exclude_collider(near), near),
        (QueryFilter::new().exclude_rigid_body(body), carried),
        (QueryFilter::new().predicate(&not_near), near),
        (QueryFilter::exclude_kinematic(), carried),
    ] {
        let shown: Vec<_> =
            [near, grouped, carried].into_iter().filter(|&id| id != left_out).collect();
        let world = RapierWorld::new(physics.query_pipeline_with_filter(filter));
        assert_shows(world, &shown, &[left_out]);
    }
}

#[test]
fn a_disabled_bodys_colliders_go_at_the_next_physics_step() {
    let (mut physics, [kept]) = row([ball_at(2.0)]);
    let (body, carried) = physics.insert(RigidBodyBuilder::fixed(), ball_at(4.0));
    physics.step();
    physics.bodies[body].set_enabled(false);
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[kept, carried], &[]);
    physics.step();
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[kept], &[carried]);
}

#[test]
fn disabled_and_removed_colliders_are_gone_at_once() {
    let (mut physics, [disabled, removed, kept]) = row([2.0, 4.0, 6.0].map(ball_at));
    physics.colliders[disabled].set_enabled(false);
    physics.remove_collider(removed);
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[kept], &[disabled, removed]);
    physics.step();
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[kept], &[disabled, removed]);

    physics.colliders[disabled].set_enabled(true);
    physics.step();
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[disabled, kept], &[removed]);
}

#[test]
fn a_stale_handle_does_not_name_the_collider_in_its_slot() {
    let (mut physics, [old]) = row([ball_at(2.0)]);
    physics.remove_collider(old);
    let new = physics.insert_collider(ball_at(4.0), None);
    physics.step();
    assert_eq!(new.into_raw_parts().0, old.into_raw_parts().0);

    let world = RapierWorld::new(physics.query_pipeline());
    assert_shows(world, &[new], &[old]);
    assert_ne!(world.key(new), world.key(old));
}

#[test]
fn an_empty_world_has_nothing_to_hit() {
    assert_shows(RapierWorld::new(PhysicsWorld::new().query_pipeline()), &[], &[]);
    let (mut physics, [only]) = row([ball_at(2.0)]);
    physics.remove_collider(only);
    physics.step();
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[], &[only]);
}

#[test]
fn a_fast_body_is_hit_where_the_physics_step_left_it() {
    let mut physics = PhysicsWorld::new();
    let thrown = RigidBodyBuilder::dynamic().translation(Vec3::new(5.0, 0.0, -2.0));
    let velocity = Vec3::Z * 2.0 / physics.integration_parameters.dt;
    let (_, ball) = physics.insert(thrown.linvel(velocity), ball_at(0.0));
    physics.step();
    assert_shows(RapierWorld::new(physics.query_pipeline()), &[ball], &[]);
}
