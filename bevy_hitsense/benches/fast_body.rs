//! The time of a step's searches while one far body is fast, over that while it stands still.
//!
//! Rays that last the whole step are cast among 400 static and 400 moving bodies of avian's. A search that allowed for
//! motion by the greatest speed in the world would meet them all.

use std::hint::black_box;
use std::time::{Duration, Instant};

use avian3d::prelude::{Collider, LinearVelocity, PhysicsPlugins, RigidBody};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::Ray;

const BODIES: usize = 800;
const STEPS: usize = 200;
/// Metres a second, which is over 15 m in a step.
const FAST: f32 = 1000.0;

#[derive(Resource, Default)]
struct Times(Vec<Duration>);

fn place(body: usize) -> Vec3 {
    Vec3::new((body % 40) as f32, 0.0, (body / 40) as f32) * 4.0
}

fn search(world: HitQuery, mut times: ResMut<Times>) {
    let start = Instant::now();
    for from in (0..BODIES).map(|body| place(body) + Vec3::new(2.0, 0.0, 2.0)) {
        let ray = Ray::new(from, from + Vec3::new(5.0, 0.0, 4.0)).during(0.0..1.0);
        black_box(world.cast(&ray, &|_| true));
    }
    times.0.push(start.elapsed());
}

fn game(speed: f32) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        PhysicsPlugins::default(),
        HitsensePlugin::default(),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Time::<Fixed>::default().timestep()))
    .init_resource::<Times>()
    .add_systems(FixedLast, search)
    .finish();
    let body = |place| (Collider::cuboid(1.0, 2.0, 1.0), Transform::from_translation(place));
    let moving = |speed| (RigidBody::Kinematic, LinearVelocity(Vec3::X * speed));
    for index in 0..BODIES {
        let mut body = app.world_mut().spawn(body(place(index)));
        match index % 2 {
            0 => body.insert(RigidBody::Static),
            _ => body.insert(moving(0.5)),
        };
    }
    app.world_mut().spawn((body(Vec3::Y * 50.0), moving(speed)));
    app
}

fn main() {
    let mut games = [game(FAST), game(0.0)];
    (0..=STEPS).for_each(|_| games.iter_mut().for_each(App::update));
    let [fast, still] = games.map(|mut game| {
        *game.world_mut().resource_mut::<Times>().0.select_nth_unstable(STEPS / 2).1
    });
    println!("one fast body: {fast:.0?} over {still:.0?} is {:.2}", fast.div_duration_f64(still));
}
