//! A 2D game, top-down or side-on, with walls of segments or tiles: everything stays in its plane.

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::glam::IVec3;
use hitsense::gun::{Gun, GunSettings};
use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::vision::{BodyPoint, Observer, Occluder, Target, Vision, VisionSettings};
use hitsense::{
    Angle, Collider, Eye, Pose, Quat, Ray, RayWorld, RaysOnly, Scene, SharedShape, Vec3,
};
use support::for_all;
use support::near::{MILLIMETRE, assert_at, assert_near};

/// The axes of the plane. The third is its normal.
const PLANES: [[Vec3; 3]; 2] = [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X, Vec3::Y]];
/// The room reaches this far from its middle.
const HALF: i32 = 4;

/// The same square room in each plane, of segments and of tiles.
fn rooms() -> impl Iterator<Item = (Scene, [Vec3; 3])> {
    PLANES.into_iter().flat_map(|axes @ [x, y, normal]| {
        let corners = [x + y, y - x, -x - y, x - y, x + y].map(|corner| corner * HALF as f32);
        let side = || -HALF - 1..=HALF;
        let tiles: Vec<IVec3> = side()
            .flat_map(|column| side().map(move |row| (column, row)))
            .filter(|(column, row)| ![column, row].iter().all(|at| (-HALF..HALF).contains(at)))
            .map(|(column, row)| x.as_ivec3() * column + y.as_ivec3() * row)
            .collect();
        [
            (SharedShape::polyline(corners.into(), None), Vec3::ZERO),
            (SharedShape::voxels(Vec3::ONE, &tiles), normal * -0.5),
        ]
        .map(|(walls, place)| {
            let mut scene = Scene::new();
            scene.insert(walls, Pose::from_translation(place), ()).unwrap();
            (scene, axes)
        })
    })
}

fn heading([x, y, _]: [Vec3; 3], angle: f32) -> Vec3 {
    x * angle.cos() + y * angle.sin()
}

#[test]
fn a_ray_meets_a_wall_with_that_walls_normal() {
    for (room, axes @ [x, y, _]) in rooms() {
        for_all!(40, [angle = -0.7f32..0.7], {
            let hit =
                room.cast(&Ray::new(Vec3::ZERO, heading(axes, angle) * 9.0), &|_| true).unwrap();
            assert_at(hit.point, (x + y * angle.tan()) * HALF as f32, MILLIMETRE);
            assert_at(hit.normal, -x, 1e-3);
        });
    }
}

#[test]
fn bouncing_bullets_keep_to_the_plane_and_the_room() {
    for (room, axes @ [_, y, normal]) in rooms() {
        for (radius, gravity, restitution) in
            [(0.0, 0.0, 1.0), (0.1, 0.0, 1.0), (0.0, 9.81, 0.5), (0.1, 9.81, 0.5)]
        {
            let settings = BulletSettings::default().radius(radius).gravity(y * -gravity);
            let (mut pool, mut events, mut bounces) =
                (BulletPool::new(settings).unwrap(), Vec::new(), 0);
            // Some go straight for a corner.
            for shot in 0..24 {
                let way = heading(axes, shot as f32 * std::f32::consts::TAU / 24.0);
                pool.fire(Shot::new(Vec3::ZERO, way * 30.0, ())).unwrap();
            }
            for _ in 0..120 {
                let bounce = Response::Bounce { restitution, friction: 1.0 - restitution };
                pool.step(&room, 1.0 / 30.0, |_, _| true, |_| bounce, &mut events).unwrap();
                bounces += events.len();
                for bullet in pool.iter() {
                    assert_eq!(bullet.position.dot(normal), 0.0, "{bullet:?}");
                    assert!(bullet.position.abs().max_element() <= HALF as f32, "{bullet:?}");
                }
            }
            assert!(pool.len() == 24 && bounces > 100, "{} left, {bounces} events", pool.len());
        }
    }
}

#[test]
fn a_wall_stops_a_swing_and_a_look() {
    for (room, [x, y, normal]) in rooms() {
        let sword = Weapon::blade(Vec3::ZERO, y * 2.0, 0.0).unwrap();
        let (mut swing, mut events) =
            (Swing::<()>::new(sword, SwingSettings::default()).unwrap(), Vec::new());
        swing.begin(Pose::from_translation(x * 3.0)).unwrap();
        swing.move_to(Pose::from_parts(x * 3.0, Quat::from_axis_angle(normal, -1.5))).unwrap();
        swing.step(&room, 0.1, |_| Role::Blocker, &mut events).unwrap();
        assert!(matches!(events[0].kind, Outcome::Blocked { .. }));
        assert_at(events[0].point, x * 4.0 + y * 3f32.sqrt(), MILLIMETRE);
        assert_at(events[0].normal, -x, 1e-3);

        let vision = Vision::new(VisionSettings::default()).unwrap();
        let guard = Observer::new(0, Eye::new(Vec3::ZERO, x, normal), &vision);
        let sees = |place| {
            let body = [BodyPoint::new(place, 1.0)];
            guard.look(&room, &Target::new(1, &body), |_| Occluder::Opaque).seen
        };
        assert_eq!([x * 3.9 + y, x * 5.1 + y, (x + y) * 6.0].map(sees), [true, false, false]);
    }
}

#[test]
fn near_misses_and_fly_bys_keep_to_the_plane() {
    let (body, mut random) = (SharedShape::ball(0.4), fastrand::Rng::with_seed(1));
    for (room, [x, y, normal]) in rooms() {
        let (muzzle, player) = (x * -3.0, x * 2.5 + y);
        let spared = [Collider::new(&*body, Pose::from_translation(player))];
        let standoff = Standoff::new(muzzle, player, &spared).in_plane(normal * 2.0);
        let (settings, mut sides) = (NearMissSettings::default(), [0; 2]);
        for (world, has_cover) in [(&room, true), (&Scene::new(), false)] {
            for _ in 0..20 {
                for miss in [
                    aim::near_miss(world, &standoff, &settings, |_| Some(1.0), || random.f32()),
                    aim::near_miss(
                        &RaysOnly(world),
                        &standoff,
                        &settings,
                        |_| Some(1.0),
                        || random.f32(),
                    ),
                ] {
                    let miss = miss.unwrap().unwrap();
                    assert_eq!((miss.point.dot(normal), miss.cover.is_some()), (0.0, has_cover));
                    let offset =
                        (miss.point - muzzle).normalize().cross(player - muzzle).dot(normal);
                    assert!(offset.abs() >= 0.7 - MILLIMETRE, "it passes at {offset}");
                    sides[usize::from(offset > 0.0)] += 1;
                }
            }
        }
        assert!(sides.iter().all(|&count| count > 15), "{sides:?}");

        let flat = standoff.in_plane(Vec3::ZERO);
        let error = aim::near_miss(&room, &flat, &settings, |_| Some(1.0), || 0.5).unwrap_err();
        assert!(error.to_string().contains("the plane's normal"), "{error}");
    }
}

#[test]
fn pellets_spread_evenly_by_angle_in_the_plane() {
    let settings = GunSettings::default().pellets(4000).spread_half_angle(Angle::radians(0.5));
    let (gun, mut random) = (Gun::new(settings).unwrap(), fastrand::Rng::with_seed(1));
    for [x, y, normal] in PLANES {
        let mut quarters = [0; 4];
        for way in gun.pellets_in_plane(x * 3.0 + normal, normal, || random.f32()) {
            assert_eq!(way.dot(normal), 0.0);
            assert_near(way.length(), 1.0, 1e-6);
            quarters[((way.dot(y).asin() + 0.5) * 4.0) as usize] += 1;
        }
        assert!(quarters.iter().all(|count| (900..1100).contains(count)), "{quarters:?}");
        for (aim, normal) in
            [(normal, normal), (x, Vec3::ZERO), (x, Vec3::NAN), (Vec3::NAN, normal)]
        {
            assert_eq!(gun.pellets_in_plane(aim, normal, || 0.5).count(), 0);
        }
    }
}
