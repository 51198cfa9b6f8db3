//! The same game in metres, pixels and centimetres, with the settings scaled as the manual says.

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{
    BulletPool, BulletSettings, BulletState, Drag, Happening, Material, Response, Shot,
};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::vision::{
    BodyPoint, FieldOfView, Noise, Observer, Occluder, Target, Vision, VisionSettings, Zone,
};
use hitsense::{Angle, Collider, Eye, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at, assert_near};

/// Units in a metre.
const UNITS: [f32; 3] = [1.0, 32.0, 100.0];
/// Metres from the origin.
const PLACES: [Vec3; 2] = [Vec3::ZERO, Vec3::new(700.0, 20.0, -600.0)];

/// Checks that `play` gives the same lengths in every unit, near the origin and far from it. It gets a
/// floor and a wall 5 m along X, the units in a metre, and a map from metres to its own coordinates.
fn same_in_any_unit(
    metres: f32,
    play: impl Fn(&Scene, f32, &dyn Fn(f32, f32, f32) -> Vec3) -> Vec<Vec3>,
) {
    for place in PLACES {
        let [expected, others @ ..] = UNITS.map(|unit| {
            let (mut scene, at) = (Scene::new(), |x, y, z| (place + Vec3::new(x, y, z)) * unit);
            let corners = [(-60.0, -60.0), (-60.0, 60.0), (60.0, 60.0), (60.0, -60.0)];
            let corners = corners.map(|(x, z)| at(x, 0.0, z)).into();
            let floor = SharedShape::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
            scene.insert(floor, Pose::IDENTITY, ()).unwrap();
            let wall = SharedShape::cuboid(0.1 * unit, 2.0 * unit, 2.0 * unit);
            scene.insert(wall, Pose::from_translation(at(5.1, 2.0, 0.0)), ()).unwrap();
            Vec::from_iter(play(&scene, unit, &at).into_iter().map(|point| point / unit))
        });
        assert!(!expected.is_empty());
        for other in others {
            assert_eq!(other.len(), expected.len(), "{other:?} beside {expected:?}");
            other.iter().zip(&expected).for_each(|(&got, &right)| assert_at(got, right, metres));
        }
    }
}

fn scaled(unit: f32) -> BulletSettings {
    let usual = BulletSettings::default();
    usual
        .clone()
        .gravity(Vec3::Y * -9.81 * unit)
        .wind(Vec3::Z * 5.0 * unit)
        .range(usual.range * unit)
        .path_tolerance(usual.path_tolerance * unit)
        .speed_of_sound(usual.speed_of_sound * unit)
        .air_density(usual.air_density / unit)
}

#[test]
fn rays_and_swings_meet_the_same_points() {
    same_in_any_unit(MILLIMETRE, |scene, unit, at| {
        let first = scene.cast(&Ray::new(at(0.0, 1.0, 0.0), at(9.0, 2.0, 1.0)), &|_| true).unwrap();
        let back = Ray::new(first.point, at(0.0, -1.0, 0.0)).leaving();
        let mut points = vec![first.point, scene.cast(&back, &|_| true).unwrap().point];

        let sword = Weapon::blade(Vec3::ZERO, Vec3::Z * 1.5 * unit, 0.01 * unit).unwrap();
        let mut swing = Swing::<()>::new(sword, SwingSettings::default()).unwrap();
        let mut events = Vec::new();
        swing.begin(Pose::from_translation(at(4.0, 1.0, 0.0))).unwrap();
        swing.move_to(Pose::new(at(4.0, 1.0, 0.0), Vec3::Y * 2.5)).unwrap();
        swing.step(scene, 0.1, |_| Role::Blocker, &mut events).unwrap();
        points.push(events[0].point);
        points
    });
}

#[test]
fn a_bullet_drops_drifts_and_pierces_alike() {
    for is_by_curve in [true, false] {
        same_in_any_unit(2.0 * MILLIMETRE, |scene, unit, at| {
            let drag = if is_by_curve {
                Drag::G1 { coefficient: 0.05 }
            } else {
                Drag::Quadratic(0.01 / unit)
            };
            let mut pool = BulletPool::new(scaled(unit).drag(drag)).unwrap();
            pool.fire(Shot::new(at(0.0, 1.5, 0.0), Vec3::X * 400.0 * unit, ())).unwrap();
            // A harder wood would turn the rounding of its thickness, far out, into a centimetre of flight.
            let (wood, mut events) =
                (Material::default().max_thickness(0.5 * unit).loss_per_metre(100.0), Vec::new());
            pool.step(scene, 0.25, |_, _| true, |_| Response::Pierce(wood), &mut events).unwrap();
            let mut points = Vec::from_iter(events.iter().filter_map(|event| match event.kind {
                Happening::Impact { hit, .. } | Happening::Exit { hit, .. } => Some(hit.point),
                _ => None,
            }));
            points.push(pool.iter().next().unwrap().position);
            points
        });
    }
}

#[test]
fn a_grenade_bounces_slides_and_rests_alike() {
    // Bounces die out at a hop of a thousandth of a unit, so a smaller unit has a few more,
    // and each takes its share of the speed.
    same_in_any_unit(0.1, |scene, unit, at| {
        let mut pool = BulletPool::new(scaled(unit).radius(0.05 * unit)).unwrap();
        pool.fire(Shot::new(at(0.0, 1.5, 0.0), Vec3::new(9.0, 2.0, 1.0) * unit, ())).unwrap();
        let bounce = Response::Bounce { restitution: 0.4, friction: 0.3 };
        for _ in 0..180 {
            pool.step(scene, 1.0 / 30.0, |_, _| true, |_| bounce, &mut Vec::new()).unwrap();
        }
        let grenade = pool.iter().next().unwrap();
        assert_eq!(grenade.state, BulletState::Resting, "at {unit} units a metre");
        assert_near(grenade.position.y, at(0.0, 0.05, 0.0).y, MILLIMETRE * unit);
        vec![grenade.position]
    });
}

#[test]
fn a_guard_sees_and_hears_alike() {
    same_in_any_unit(1e-4, |scene, unit, at| {
        let field = FieldOfView::Cone { half_angle: Angle::degrees(60.0), range: 20.0 * unit };
        let vision =
            Vision::new(VisionSettings::default().zones(vec![Zone::Gradual { field, rate: 1.0 }]))
                .unwrap();
        let guard = Observer::new(0, Eye::new(at(0.0, 1.7, 0.0), Vec3::X, Vec3::Y), &vision);
        let body = [BodyPoint::new(at(9.0, 1.0, 0.0), 1.0)];
        let is_wall = |id| scene.pose(id) != Some(Pose::IDENTITY);
        let smoke = |id| if is_wall(id) { Occluder::Absorbs(2.0 / unit) } else { Occluder::Opaque };
        let score = guard.look(scene, &Target::new(1, &body), smoke).score;
        let shot = Noise::new(1, body[0].position, 10.0 * unit).corner_share(0.0);
        let heard = guard.listen(scene, &shot, |_| Occluder::Passes(0.5)).unwrap().amount;
        assert!(score > 0.6 && score < 0.7 && heard > 0.5 && heard < 0.6, "{score} and {heard}");
        vec![Vec3::new(score, heard, 0.0) * unit]
    });
}

#[test]
fn a_noise_goes_round_a_wall_alike() {
    // The level is in hundredths. Corners are placed to a few centimetres, and more finely in a smaller unit.
    same_in_any_unit(5.0, |scene, unit, at| {
        let vision = Vision::new(VisionSettings::default()).unwrap();
        let guard = Observer::new(0, Eye::new(at(0.0, 1.7, 0.0), Vec3::X, Vec3::Y), &vision);
        let shot = Noise::new(1, at(9.0, 1.0, 0.0), 10.0 * unit);
        let heard = guard.listen(scene, &shot, |_| Occluder::Opaque).unwrap().amount;
        vec![Vec3::X * heard * 100.0 * unit]
    });
}

#[test]
fn a_real_warning_shot_keeps_its_clearance() {
    // The choice is random, so two units agree only on the 3 m around the player.
    same_in_any_unit(6.0, |scene, unit, at| {
        let (body, round) = (SharedShape::capsule_y(0.5 * unit, 0.4 * unit), scaled(unit));
        let (muzzle, player) = (at(-20.0, 1.5, 0.0), at(3.0, 0.9, 0.0));
        let spared = [Collider::new(&*body, Pose::from_translation(player))];
        let standoff =
            Standoff::new(muzzle, player, &spared).fired_with(&round, 300.0 * unit, Angle::ZERO);
        let settings = NearMissSettings::default().radius(3.0 * unit).clearance(0.3 * unit);
        let mut random = fastrand::Rng::with_seed(1);
        Vec::from_iter((0..20).map(|_| {
            let miss = aim::near_miss(scene, &standoff, &settings, |_| Some(1.0), || random.f32());
            let cover = miss.unwrap().unwrap().cover.expect("there is cover").point;
            let line = SharedShape::segment(muzzle, cover);
            let gap = Collider::new(&*line, Pose::IDENTITY).distance(&spared[0]).unwrap();
            assert!(gap > 0.29 * unit && cover.distance(player) < 3.1 * unit, "{gap} at {cover}");
            cover
        }))
    });
}
