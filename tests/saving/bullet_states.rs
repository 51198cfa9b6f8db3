//! A pool with a bullet in every state.

use super::formats::Format;
use super::forms::{FIXTURES, world};
use hitsense::bullet::BulletState::{Flying, Piercing, Resting, Sliding, Stuck};
use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Happening, Homing, Impact, Listener, Material,
    Response, Shot,
};
use hitsense::{Angle, Motion, Pose, SharedShape, Vec3};

/// Each bullet's data is the index of its response.
fn respond(impact: &Impact<usize, u32>) -> Response {
    let (bounce, jelly) = (
        Response::Bounce { restitution: 0.0, friction: 0.125 },
        Material::default().max_thickness(2.0).loss_per_metre(0.25),
    );
    [Response::Pass, Response::Pierce(jelly), bounce, Response::Stick][*impact.payload as usize]
}

/// A step in which the world rises from `height` by `rise`.
fn step(pool: &mut BulletPool<u32>, height: f32, rise: f32) -> Vec<BulletEvent<usize, u32>> {
    let lift = |pose: Pose, by| Pose::translation(0.0, by, 0.0) * pose;
    let rising = |pose| Motion::about(lift(pose, height), lift(pose, height + rise), Vec3::ZERO);
    let (world, mut events) = (world().map(|(pose, shape)| (rising(pose), shape)), Vec::new());
    pool.step(&world, 0.0625, |_, _| true, respond, &mut events).unwrap();
    events
}

fn volley() -> BulletPool<u32> {
    let mut pool =
        BulletPool::new(BulletSettings::default().capacity(8).gravity(Vec3::Y * -8.0)).unwrap();
    pool.set_listeners(&[Listener::new(Vec3::X * 5.0, 0.25).velocity(Vec3::Z)]).unwrap();
    let (before, on_top) = (Vec3::X * 4.4375, Vec3::new(4.75, 0.625, 0.0));
    let missile = pool.fire(Shot::new(Vec3::ZERO, Vec3::Z * 8.0, 0).gravity_scale(0.0)).unwrap().id;
    pool.set_homing(missile, Some(Homing::new(Vec3::X * 5.0, Angle::radians(4.0)))).unwrap();
    for shot in [
        Shot::new(before, Vec3::X * 2.0, 1),
        Shot::new(on_top, Vec3::X, 2).radius(0.125),
        Shot::new(on_top, Vec3::ZERO, 2).radius(0.125),
        Shot::new(before, Vec3::X * 2.0, 3),
    ] {
        pool.fire(shot).unwrap();
    }
    pool
}

#[test]
fn the_pinned_file_has_every_state_and_each_goes_on() {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == "bullet_states").unwrap();
    let mut pool: BulletPool<u32> = Format::Postcard.load(fixture.file(Format::Postcard)).unwrap();
    let states = |pool: &BulletPool<u32>| Vec::from_iter(pool.iter().map(|bullet| bullet.state));
    assert_eq!(step(&mut pool, 0.0, 0.0), []);
    assert_eq!(states(&pool), [Flying, Piercing, Sliding, Resting, Stuck]);

    let [missile, piercing, sliding, ..] =
        Vec::from_iter(pool.iter().map(|bullet| bullet.velocity))[..]
    else {
        panic!("{pool:?}")
    };
    // After an eighth of a second it has turned half a radian, and friction has taken 0.125 m/s.
    assert!((missile.angle_between(Vec3::Z) - 0.5).abs() < 1e-3 && missile.y == 0.0);
    assert!((1.9..2.0).contains(&piercing.x) && (sliding.x - 0.875).abs() < 1e-3);
}

#[test]
fn a_pool_that_is_reloaded_at_every_step_on_a_lift_has_the_same_bits() {
    let [mut steady, mut reloaded] = [volley(), volley()];
    for index in 0..48_u8 {
        let format = Format::ALL[usize::from(index % 3)];
        reloaded = format.load(&format.save(&reloaded)).unwrap();
        let height = f32::from(index) / 64.0;
        assert_eq!(step(&mut reloaded, height, 1.0 / 64.0), step(&mut steady, height, 1.0 / 64.0));
        assert_eq!(reloaded, steady);
    }
}

/// A crate goes over a grenade that it has pinned, and a missile with a forgiving radius leads a runner.
#[test]
fn a_pool_is_reloaded_whole_while_something_passes_over_a_bullet_and_a_missile_leads() {
    let settings = BulletSettings::default().gravity(Vec3::Y * -8.0).hitbox_radius(0.25);
    let mut steady = BulletPool::new(settings).unwrap();
    steady.fire(Shot::new(Vec3::Y * 0.125, Vec3::ZERO, 0).radius(0.0625)).unwrap();
    let missile = steady.fire(Shot::new(Vec3::Y * 9.0, Vec3::Z * 8.0, 0).gravity_scale(0.0));
    let runner = Homing::new(Vec3::new(20.0, 9.0, 0.0), Angle::radians(4.0)).velocity(Vec3::Z);
    steady.set_homing(missile.unwrap().id, Some(runner)).unwrap();

    let (mut reloaded, mut passes) = (steady.clone(), 0);
    for index in 0..48_u8 {
        let at = |index: u8| Pose::translation(0.0, 1.5 - f32::from(index) / 32.0, 0.0);
        let world = [
            (Pose::IDENTITY.into(), SharedShape::halfspace(Vec3::Y)),
            (Motion::screw(at(index), at(index + 1)), SharedShape::cuboid(1.0, 1.0, 1.0)),
        ];
        let format = Format::ALL[usize::from(index % 3)];
        reloaded = format.load(&format.save(&reloaded)).unwrap();
        let [got, wanted] = [&mut reloaded, &mut steady].map(|pool| {
            let respond = |impact: &Impact<usize, u32>| match impact.pinned_against {
                Some(_) => Response::Pass,
                None => Response::Bounce { restitution: 0.0, friction: 0.5 },
            };
            let mut events = Vec::new();
            pool.step(&world, 0.0625, |_, _| true, respond, &mut events).unwrap();
            events
        });
        assert_eq!((&got, &reloaded), (&wanted, &steady));
        let is_pass = |event: &&BulletEvent<_, _>| {
            matches!(event.kind, Happening::Impact { response: Response::Pass, .. })
        };
        passes += got.iter().filter(is_pass).count();
    }
    assert_eq!((passes, reloaded.len()), (1, 2));
}
