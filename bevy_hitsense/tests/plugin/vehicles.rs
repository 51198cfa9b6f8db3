//! Grenades in and around a truck that the game moves in `Update`, as a player sees them.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletSettings, Happening, Response, Shot};
use hitsense::gun::GunSettings;

use crate::kit::{Body, ENGINES, Game, Physics, ball};

const RATES: [u32; 3] = [30, 60, 144];
const SPEED: f32 = 20.0;
const RADIUS: f32 = 0.05;
/// The heights of the truck's bed and of a hand in it, above the road.
const BED: f32 = 1.0;
const HAND: f32 = 2.2;
/// From the middle of the truck to the inside of its front wall, which is toward -Z, and of its rear wall.
const LENGTH: f32 = 3.0;

/// The speed at which `Update` moves an entity forward, and the rate at which it turns it.
#[derive(Component)]
struct Driven(f32, f32);

/// Where the game drew the grenades in `Update`, before it moved anything, and in `PostUpdate`.
#[derive(Resource, Default)]
struct Drawn([Vec<Vec3>; 2]);

#[derive(Deref, DerefMut)]
struct Road {
    #[deref]
    game: Game,
    truck: Entity,
    pool: Entity,
}

fn drive(mut driven: Query<(&mut Transform, &Driven)>, time: Res<Time>) {
    for (mut place, &Driven(speed, turn)) in &mut driven {
        let way = place.forward() * speed * time.delta_secs();
        place.translation += way;
        place.rotate_y(turn * time.delta_secs());
    }
}

fn draw<const WHEN: usize>(
    grenades: Single<&SmoothBullets>,
    time: Res<Time<Fixed>>,
    mut drawn: ResMut<Drawn>,
) {
    drawn.0[WHEN] = grenades.positions(&time).map(|(_, position)| position).collect();
}

impl Road {
    /// An open truck that has been under way for half a second, and an empty pool.
    fn new(physics: Physics, rate: u32, gravity: f32) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, HitsensePlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / rate))
            .init_resource::<Drawn>()
            .add_systems(Update, (draw::<0>, drive).chain())
            .add_systems(PostUpdate, draw::<1>);
        let mut game = Game::of(app, physics, 1.0 / 64.0);
        game.wall(Vec3::new(200.0, 0.5, 200.0), Vec3::Y * -0.5);
        let truck = game.spawn((Transform::IDENTITY, Driven(SPEED, 0.0)));
        let mut parts = vec![(Vec3::new(1.3, 0.05, LENGTH + 0.1), Vec3::Y * (BED - 0.05))];
        for side in [-1.0, 1.0] {
            parts.push((Vec3::new(1.3, 1.0, 0.05), Vec3::new(0.0, 2.0, side * (LENGTH + 0.05))));
            parts.push((Vec3::new(0.05, 1.0, LENGTH), Vec3::new(side * 1.25, 2.0, 0.0)));
        }
        for (half, center) in parts {
            let shape = SharedShape::cuboid(half.x, half.y, half.z);
            let part =
                game.solid(shape, Transform::from_translation(center), Some(Body::Kinematic));
            game.entity(part).insert(ChildOf(truck));
        }
        let settings = BulletSettings::default().gravity(Vec3::Y * -gravity).radius(RADIUS);
        // The fuse runs out partway through a step.
        let mut pool = Projectiles::new(settings.life(3.005)).unwrap();
        pool.response = Response::Bounce { restitution: 0.0, friction: 2.0 };
        let pool = game.spawn((pool, SmoothBullets::default(), Explosive::new(5.0)));
        let mut road = Self { game, truck, pool };
        road.run(rate / 2);
        road
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.step());
    }

    fn truck(&self) -> Transform {
        *self.app.world().get(self.truck).unwrap()
    }

    fn steer(&mut self, speed: f32, turn: f32) {
        self.game.entity(self.truck).insert(Driven(speed, turn));
    }

    fn in_truck(&self, point: Vec3) -> Vec3 {
        self.truck().compute_affine().inverse().transform_point3(point)
    }

    fn throw(&mut self, from: Vec3, velocity: Vec3) {
        let shot = Shot::new(from, velocity, Round::by(Entity::PLACEHOLDER));
        self.game.get::<Projectiles>(self.pool).fire(shot).unwrap();
    }

    /// Both the point and the velocity are relative to the truck.
    fn throw_inside(&mut self, from: Vec3, velocity: Vec3) {
        let truck = self.truck();
        self.throw(truck * from, velocity + truck.forward() * SPEED);
    }

    /// Plays a frame, and gives where the grenades are drawn in `Update` and in `PostUpdate`.
    fn frame(&mut self) -> [Vec<Vec3>; 2] {
        self.step();
        self.app.world().resource::<Drawn>().0.clone()
    }

    /// Plays a frame, and gives the farthest that any grenade is drawn from a point of the truck.
    fn error(&mut self, place: Vec3) -> f32 {
        let drawn = self.frame().concat();
        drawn.iter().map(|&it| self.in_truck(it).distance(place)).fold(0.0, f32::max)
    }

    fn count(&self) -> usize {
        self.app.world().resource::<Drawn>().0[0].len()
    }
}

fn cases() -> impl Iterator<Item = (Physics, u32)> {
    ENGINES.iter().flat_map(|&physics| RATES.map(|rate| (physics, rate)))
}

/// The largest error of each case, in metres.
#[derive(Default)]
struct Errors(Vec<(String, f32)>);

impl Errors {
    fn add(&mut self, case: impl std::fmt::Debug, errors: impl IntoIterator<Item = f32>) {
        let worst = errors.into_iter().max_by(f32::total_cmp).expect("something is measured");
        self.0.push((format!("{case:?}"), worst));
    }

    #[track_caller]
    fn assert_within(&self, most: f32) {
        self.0.iter().for_each(|(case, error)| println!("{case}: {error:.4}"));
        assert!(self.0.iter().all(|(_, error)| *error <= most), "one is over {most}");
    }
}

/// A truck with a grenade that has rolled into the corner of its bed and its rear wall, and that place.
fn loaded(physics: Physics, rate: u32) -> (Road, Vec3) {
    let mut road = Road::new(physics, rate, 9.81);
    road.throw_inside(Vec3::new(0.0, BED + 0.3, LENGTH - 1.2), Vec3::Z * 8.0);
    road.run(rate);
    assert_eq!(road.count(), 1);
    (road, Vec3::new(0.0, BED + RADIUS, LENGTH - RADIUS))
}

#[test]
fn a_grenade_is_drawn_on_its_place_in_a_truck() {
    let mut errors = Errors::default();
    for (physics, rate) in cases() {
        let (mut road, corner) = loaded(physics, rate);
        errors.add((physics, rate), (0..rate).map(|_| road.error(corner)));
    }
    errors.assert_within(0.002);
}

#[test]
fn a_grenade_is_drawn_on_its_place_through_a_bend_and_uneven_frames() {
    let mut errors = Errors::default();
    for rate in RATES {
        let (mut road, corner) = loaded(Physics::None, rate);
        road.steer(SPEED, 0.2);
        errors.add(("bend", rate), (0..rate).map(|_| road.error(corner)));

        // The longest frame comes before the throw, since the playback stalls in the first of that length.
        let mut road = Road::new(Physics::None, rate, 9.81);
        let pace = |road: &mut Road, frame: u32| {
            let length = Duration::from_secs(1) / rate * [12, 8, 11, 9][frame as usize % 4] / 10;
            road.app.insert_resource(TimeUpdateStrategy::ManualDuration(length));
            road.error(corner)
        };
        (0..rate).for_each(|frame| _ = pace(&mut road, frame));
        road.throw_inside(Vec3::new(0.0, BED + 0.3, LENGTH - 1.2), Vec3::Z * 8.0);
        (0..rate).for_each(|frame| _ = pace(&mut road, frame));
        errors.add(("uneven", rate), (0..rate).map(|frame| pace(&mut road, frame)));
        assert_eq!(road.count(), 1);
    }
    errors.assert_within(0.03);
}

#[test]
fn a_dart_that_is_drawn_after_update_keeps_its_place_through_a_dead_stop() {
    let mut errors = Errors::default();
    for rate in RATES {
        let mut road = Road::new(Physics::None, rate, 0.0);
        road.game.get::<Projectiles>(road.pool).response = Response::Stick;
        road.throw_inside(Vec3::Y * HAND, Vec3::Z * 10.0);
        road.run(rate);
        road.steer(0.0, 0.0);
        let place = Vec3::new(0.0, HAND, LENGTH - RADIUS);
        let error = |_| {
            let [_, drawn] = road.frame();
            road.in_truck(drawn[0]).distance(place)
        };
        errors.add(rate, (0..rate / 4).map(error));
    }
    errors.assert_within(0.002);
}

#[test]
fn a_grenade_starts_at_the_hand_and_stays_in_the_truck() {
    #[derive(Resource)]
    struct Pressed;

    let mut errors = Errors::default();
    for (rate, z) in RATES.into_iter().flat_map(|rate| [(rate, -2.8), (rate, 2.8)]) {
        for schedule in ["FixedUpdate", "Update", "Last"] {
            let (mut road, place) = (Road::new(Physics::None, rate, 0.0), Vec3::new(0.0, HAND, z));
            let (truck, pool) = (road.truck, road.pool);
            let hand = road.spawn((Transform::from_translation(place), ChildOf(truck)));
            road.step();
            let throw = move |world: &mut World| {
                if world.remove_resource::<Pressed>().is_some() {
                    let from = world.get::<GlobalTransform>(hand).unwrap().translation();
                    let shot = Shot::new(from, Vec3::NEG_Z * SPEED, Round::by(hand));
                    world.get_mut::<Projectiles>(pool).unwrap().fire(shot).unwrap();
                }
            };
            match schedule {
                "FixedUpdate" => road.app.add_systems(FixedUpdate, throw),
                "Update" => road.app.add_systems(Update, throw.after(drive)),
                _ => road.app.add_systems(Last, throw),
            };
            // They are let go at every phase of a step, and have no weight, so each floats where it starts.
            let error = |frame| {
                if frame < 9 {
                    road.app.insert_resource(Pressed);
                }
                road.error(place)
            };
            errors.add((rate, z, schedule), (0..rate / 2).map(error));
            assert!(road.count() >= 4);
        }
    }
    errors.assert_within(0.002);
}

#[test]
fn a_launchers_grenades_start_at_its_muzzle_at_any_moment_of_a_step() {
    let mut errors = Errors::default();
    for rate in RATES {
        let (mut road, muzzle) = (Road::new(Physics::None, rate, 0.0), Vec3::new(0.0, HAND, -2.8));
        let settings = GunSettings::default().rounds_per_minute(700.0);
        let gun = Firearm::new(settings, road.pool, SPEED).unwrap();
        let gun = road.game.spawn((gun, Transform::from_translation(muzzle), ChildOf(road.truck)));
        road.run(4);
        road.get::<Firearm>(gun).set_trigger(true);
        road.run(rate / 2);
        road.get::<Firearm>(gun).set_trigger(false);
        road.run(8);
        errors.add(rate, (0..9).map(|_| road.error(muzzle)));
        assert!(road.count() >= 4);
    }
    errors.assert_within(0.002);
}

#[test]
fn impacts_and_blasts_are_reported_in_the_truck_as_it_was_last_drawn() {
    let mut errors = Errors::default();
    for (physics, rate) in cases() {
        let mut road = Road::new(physics, rate, 9.81);
        let seat = Vec3::new(0.0, BED + 0.5, 1.0);
        let rider = road.game.spawn((Owner, ball(0.3, seat + Vec3::X * 0.6), ChildOf(road.truck)));
        road.run(4);
        road.throw_inside(Vec3::new(0.0, BED + 0.5, LENGTH - 1.2), Vec3::Z * 8.0);
        let corner = Vec3::new(0.0, BED + RADIUS, LENGTH - RADIUS);
        let (mut impacts, mut rests, mut blasts, mut caught) = (vec![], vec![], vec![], vec![]);
        for _ in 0..4 * rate {
            let truck = road.truck().compute_affine().inverse();
            let off = |point| truck.transform_point3(point).distance(corner);
            road.step();
            for message in road.messages::<BulletMessage>() {
                match message.event.kind {
                    Happening::Impact { hit, .. } if hit.normal.z < -0.9 => {
                        impacts.push((truck.transform_point3(hit.point).z - LENGTH).abs());
                    }
                    Happening::CameToRest { position, .. }
                    | Happening::Expired { position, .. } => rests.push(off(position)),
                    _ => {}
                }
            }
            blasts.extend(road.messages::<ExplosionMessage>().iter().map(|it| off(it.center)));
            for blast in road.messages::<BlastMessage>() {
                blasts.push(off(blast.detonation.center));
                caught.push(blast.caught.who);
            }
        }
        assert_eq!(caught, [rider]);
        errors.add((physics, rate, "impact"), impacts);
        errors.add((physics, rate, "rest"), rests);
        errors.add((physics, rate, "blast"), blasts);
    }
    errors.assert_within(0.002);
}

#[test]
fn a_grenade_on_the_open_bed_goes_off_where_it_was_drawn() {
    let mut errors = Errors::default();
    for rate in RATES {
        let (mut road, place) = (Road::new(Physics::None, rate, 9.81), Vec3::Y * (BED + RADIUS));
        road.throw_inside(place + Vec3::Y * 0.1, Vec3::ZERO);
        let blasts = (0..4 * rate).filter_map(|_| {
            let drawn = road.truck() * place;
            road.step();
            Some(road.messages::<ExplosionMessage>().pop()?.center.distance(drawn))
        });
        errors.add(rate, blasts);
    }
    errors.assert_within(0.002);
}

#[test]
#[cfg(feature = "avian")]
fn a_grenade_is_not_shifted_again_while_physics_is_paused() {
    use avian3d::prelude::{Physics as Engine, PhysicsTime};

    let mut road = Road::new(Physics::Avian, 60, 0.0);
    road.app.world_mut().resource_mut::<Time<Engine>>().pause();
    road.throw_inside(Vec3::Y * HAND, Vec3::ZERO);
    let mut position = || {
        road.step();
        road.game.get::<Projectiles>(road.pool).iter().next().unwrap().position
    };
    let first = position();
    assert_eq!([position(), position()], [first; 2]);
}

#[test]
fn a_grenade_is_not_drawn_with_a_truck_that_is_teleported_from_under_it() {
    let (mut road, _) = loaded(Physics::None, 144);
    let respawn = |truck: Single<(Entity, &mut Transform), With<Driven>>,
                   mut commands: Commands| {
        let (truck, mut place) = truck.into_inner();
        place.translation.x = 50.0;
        commands.entity(truck).insert(Teleported);
    };
    road.app.add_systems(Update, respawn.run_if(run_once));
    let mut errors = Errors::default();
    errors.add(144, (0..4).flat_map(|_| road.frame().concat()).map(|it| it.x.abs()));
    errors.assert_within(0.002);
}

#[test]
fn a_grenade_on_the_road_lies_still_as_a_truck_goes_over_it() {
    let mut errors = Errors::default();
    for (physics, rate) in cases() {
        let mut road = Road::new(physics, rate, 9.81);
        let place = road.truck() * Vec3::new(0.0, RADIUS + 0.001, -12.0);
        road.throw(place, Vec3::ZERO);
        let drawn = (0..rate).flat_map(|_| road.frame().concat());
        errors.add((physics, rate), drawn.map(|it| it.distance(place)));
    }
    errors.assert_within(0.002);
}

#[test]
fn a_grenade_beside_a_truck_neither_starts_nor_is_drawn_beyond_a_wall_that_stands_still() {
    let mut errors = Errors::default();
    for ((physics, rate), side) in cases().flat_map(|it| [(it, -1.0), (it, 1.0)]) {
        // It floats nearer to the passing truck than to the wall. One is let go just before the wall before the truck
        // comes, and the other just after the wall while the truck is beside it.
        let mut road = Road::new(physics, rate, 0.0);
        let wall = road.truck() * Vec3::new(2.4, 2.0, -10.0);
        road.wall(Vec3::new(1.0, 2.0, 0.01), wall);
        road.run(if side > 0.0 { 2 } else { rate / 2 });
        road.throw(Vec3::new(1.45, 2.0, wall.z + side * 0.25), Vec3::ZERO);
        let drawn = (0..rate).flat_map(|_| road.frame().concat());
        errors.add((physics, rate, side), drawn.map(|it| side * (wall.z - it.z) + RADIUS));
    }
    errors.assert_within(0.0);
}

#[test]
fn a_grenade_that_is_lobbed_out_of_a_truck_is_drawn_with_no_jump() {
    let mut errors = Errors::default();
    for rate in RATES {
        let mut road = Road::new(Physics::None, rate, 9.81);
        road.throw_inside(Vec3::Y * HAND, Vec3::new(4.0, 7.0, 0.0));
        let drawn = (0..rate * 3 / 2).flat_map(|_| road.frame()[0].clone()).collect::<Vec<_>>();
        // It keeps pace with the truck, so this is the speed at which it seems to drift along that.
        let drift = |pair: &[Vec3]| ((pair[0].z - pair[1].z) * rate as f32 - SPEED).abs();
        errors.add(rate, drawn.windows(2).map(drift));
    }
    errors.assert_within(SPEED / 4.0);
}

#[test]
fn someone_who_runs_or_spins_a_metre_away_does_not_move_a_throw() {
    let mut errors = Errors::default();
    for rate in RATES {
        let (mut road, hand) = (Road::new(Physics::None, rate, 0.0), Vec3::new(30.0, 1.5, 0.0));
        road.spawn((ball(0.3, hand + Vec3::new(1.3, 0.0, 1.0)), Driven(4.0, 0.0)));
        road.spawn((ball(0.3, hand - Vec3::X * 1.3), Driven(0.0, 12.0)));
        road.run(rate / 4);
        road.throw(hand, Vec3::ZERO);
        let drawn = (0..rate).flat_map(|_| road.frame().concat());
        errors.add(rate, drawn.map(|it| it.distance(hand)));
    }
    errors.assert_within(0.002);
}
