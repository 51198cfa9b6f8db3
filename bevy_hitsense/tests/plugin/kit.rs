//! A headless app that takes one fixed step in each update, with any physics engine or none.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::log::{tracing, tracing_subscriber};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::{Hit, Ray};

/// Seconds in a step.
pub const STEP: f32 = 0.0625;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Physics {
    None,
    #[cfg(feature = "avian")]
    Avian,
    #[cfg(feature = "rapier")]
    Rapier,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Fixed,
    Kinematic,
    Dynamic,
}

pub struct Game {
    pub app: App,
    pub physics: Physics,
}

/// A game with no engine, and one for each engine.
pub fn games() -> impl Iterator<Item = Game> {
    [
        Physics::None,
        #[cfg(feature = "avian")]
        Physics::Avian,
        #[cfg(feature = "rapier")]
        Physics::Rapier,
    ]
    .into_iter()
    .map(Game::new)
}

impl Game {
    pub fn new(physics: Physics) -> Self {
        println!("with {physics:?}");
        let (mut app, step) = (App::new(), Duration::from_secs_f32(STEP));
        app.add_plugins((MinimalPlugins, TransformPlugin, HitsensePlugin::default()))
            .insert_resource(Time::<Fixed>::from_duration(step))
            .insert_resource(TimeUpdateStrategy::ManualDuration(step));
        match physics {
            Physics::None => {}
            #[cfg(feature = "avian")]
            Physics::Avian => _ = app.add_plugins(avian3d::PhysicsPlugins::default()),
            #[cfg(feature = "rapier")]
            Physics::Rapier => {
                use bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin, TimestepMode};
                app.insert_resource(TimestepMode::Fixed { dt: STEP, substeps: 1 })
                    .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
            }
        }
        app.finish();
        // No time passes in the first update.
        app.update();
        Self { app, physics }
    }

    pub fn step(&mut self) {
        self.app.update();
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn get<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    /// A collider of the game's engine, or an obstacle. With no `body` it is a part of its parent.
    pub fn solid(&mut self, shape: SharedShape, place: Transform, body: Option<Body>) -> Entity {
        let (physics, mut entity) =
            (self.physics, self.app.world_mut().spawn((place, GlobalTransform::from(place))));
        match (physics, body.map(|body| body as usize)) {
            (Physics::None, _) => entity.insert(Obstacle::new(shape).unwrap()),
            #[cfg(feature = "avian")]
            (Physics::Avian, body) => {
                use avian3d::prelude::{Collider, RigidBody::*};
                body.inspect(|&body| _ = entity.insert([Static, Kinematic, Dynamic][body]));
                entity.insert(Collider::from(shape))
            }
            #[cfg(feature = "rapier")]
            (Physics::Rapier, body) => {
                use bevy_rapier3d::prelude::{Collider, RigidBody::*};
                body.inspect(|&body| {
                    _ = entity.insert([Fixed, KinematicVelocityBased, Dynamic][body])
                });
                entity.insert(Collider::from(shape))
            }
        }
        .id()
    }

    pub fn wall(&mut self, half: Vec3, center: Vec3) -> Entity {
        self.solid(
            SharedShape::cuboid(half.x, half.y, half.z),
            Transform::from_translation(center),
            Some(Body::Fixed),
        )
    }

    /// Has the engine move a body, or with no engine moves it in each fixed step.
    pub fn set_velocity(&mut self, entity: Entity, linear: Vec3, angular: Vec3) {
        match self.physics {
            Physics::None => {
                self.app.add_systems(FixedUpdate, move |mut places: Query<&mut Transform>| {
                    let mut place = places.get_mut(entity).unwrap();
                    place.translation += linear * STEP;
                    place.rotate(Quat::from_scaled_axis(angular * STEP));
                });
            }
            #[cfg(feature = "avian")]
            Physics::Avian => {
                use avian3d::prelude::{AngularVelocity, LinearVelocity};
                self.entity(entity).insert((LinearVelocity(linear), AngularVelocity(angular)));
            }
            #[cfg(feature = "rapier")]
            Physics::Rapier => {
                _ = self.entity(entity).insert(bevy_rapier3d::prelude::Velocity { linear, angular })
            }
        }
    }

    pub fn ask<T: 'static>(&mut self, ask: impl Fn(&HitQuery) -> T + Send + Sync + 'static) -> T {
        self.app.world_mut().run_system_once(move |world: HitQuery| ask(&world)).unwrap()
    }

    pub fn cast(&mut self, ray: Ray) -> Option<Hit<ColliderRef>> {
        self.ask(move |world| world.cast(&ray, &|_| true))
    }

    /// An entity's collider.
    pub fn id(&mut self, entity: Entity) -> ColliderRef {
        self.ask(move |world| {
            let (everything, mut ids) = (SharedShape::ball(1e3), Vec::new());
            let probe = hitsense::Collider::new(&*everything, hitsense::Pose::IDENTITY);
            world.overlaps(&probe, &|id| id.entity == entity, &mut ids).unwrap();
            ids[0]
        })
    }

    pub fn messages<M: Message>(&mut self) -> Vec<M> {
        self.app.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    /// The warnings of so many steps.
    pub fn warnings(&mut self, steps: usize) -> Vec<String> {
        #[derive(Clone, Default)]
        struct Sink(Arc<Mutex<Vec<u8>>>);

        impl std::io::Write for Sink {
            fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
                self.0.lock().unwrap().write(bytes)
            }

            fn flush(&mut self) -> std::io::Result<()> {
                Ok(())
            }
        }

        let sink = Sink::default();
        let writer = sink.clone();
        let log = tracing_subscriber::fmt()
            .with_max_level(tracing::Level::WARN)
            .with_writer(move || writer.clone());
        tracing::subscriber::with_default(log.finish(), || (0..steps).for_each(|_| self.step()));
        String::from_utf8(sink.0.lock().unwrap().clone())
            .unwrap()
            .lines()
            .map(String::from)
            .collect()
    }
}

pub fn ball(radius: f32, center: Vec3) -> impl Bundle {
    (HitboxShape::new(SharedShape::ball(radius)).unwrap(), Transform::from_translation(center))
}

/// A blade along +X that is swinging.
pub fn sword() -> MeleeWeapon {
    let blade = Weapon::blade(Vec3::ZERO, Vec3::X * 1.5, 0.01).unwrap();
    let mut sword = MeleeWeapon::new(blade, default()).unwrap();
    sword.begin();
    sword
}

/// Straight down through a point.
pub fn down(point: Vec3) -> Ray {
    Ray::new(point + Vec3::Y * 5.0, point - Vec3::Y * 5.0)
}

#[track_caller]
pub fn assert_at(got: Vec3, expected: Vec3) {
    assert!(got.distance(expected) <= 1e-3, "got {got}, expected {expected}");
}
