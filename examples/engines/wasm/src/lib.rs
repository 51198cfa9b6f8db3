//! Checks that run as WebAssembly. `run.mjs` calls every export whose name starts with `check_`,
//! and each returns whether it passed. The expected values are from closed forms, and the fight's
//! hash is the one that native builds give.
//!
//! Rust spells an export `unsafe(no_mangle)`, since two of one name would clash in the linker.

use hitsense::aim::{self, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::frustum::{Fov, Frustum};
use hitsense::melee::{Role, Swing, Weapon};
use hitsense::overlap::{Change, OverlapTracker};
use hitsense::vision::{BodyPoint, Observer, Occluder, Target, Vision};
use hitsense::{
    Angle, Collider, ColliderId, Eye, Pose, Ray, RayWorld, Scene, SharedShape, Vec3, conformance,
};

/// Metres, or a fraction of about a metre of travel: the library's stated accuracy.
const TOLERANCE: f32 = 1e-3;

fn close(got: f32, expected: f32) -> bool {
    (got - expected).abs() <= TOLERANCE
}

fn add_ball(scene: &mut Scene, center: Vec3, radius: f32) -> ColliderId {
    scene.insert(SharedShape::ball(radius), Pose::from_translation(center), ()).unwrap()
}

/// Two hundred balls in a row along z at x = 10: enough for a tree of several levels.
fn row_of_balls() -> (Scene, Vec<ColliderId>) {
    let mut scene = Scene::new();
    let ids = (0..200u8).map(|z| add_ball(&mut scene, Vec3::new(10.0, 0.0, z.into()), 0.25));
    let ids = ids.collect();
    (scene, ids)
}

/// Whether this build uses WebAssembly's SIMD instructions.
#[unsafe(no_mangle)]
pub extern "C" fn uses_simd() -> bool {
    cfg!(target_feature = "simd128")
}

#[cfg(feature = "enhanced-determinism")]
#[unsafe(no_mangle)]
pub extern "C" fn check_the_fight_has_its_pinned_hash() -> bool {
    fight::Fight::whole().is_ok_and(|log| log.hash == fight::HASH)
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_scene_conforms() -> bool {
    let mut scene = Scene::new();
    let ids = conformance::SOLIDS.map(|solid| {
        let half = solid.half_extents;
        let shape = SharedShape::cuboid(half.x, half.y, half.z);
        scene.insert(shape, Pose::from_translation(solid.center), ()).unwrap()
    });
    conformance::check_shapes(&scene, ids).is_ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn check_each_ray_of_a_batch_hits_its_ball() -> bool {
    let (scene, ids) = row_of_balls();
    let starts = (0..200u8).map(|z| Vec3::Z * f32::from(z));
    let rays: Vec<_> = starts.map(|from| Ray::new(from, from + Vec3::X * 20.0)).collect();
    let mut hits = vec![None; rays.len()];
    scene.cast_batch(&rays, &|_, _| true, &mut hits);
    rays.iter().zip(hits).zip(ids).all(|((ray, hit), id)| {
        hit == scene.cast(ray, &|_| true)
            && hit.is_some_and(|hit| hit.id == id && close(hit.point.x, 9.75))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_ray_hits_the_seam_of_a_mesh() -> bool {
    let corners = vec![Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z];
    let quad = SharedShape::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    let mut scene = Scene::new();
    scene.insert(quad, Pose::IDENTITY, ()).unwrap();
    let ray = Ray::new(Vec3::new(0.1, 1.0, 0.7), Vec3::new(0.5, -1.0, -0.7));
    scene.cast(&ray, &|_| true).is_some_and(|hit| close(hit.fraction, 0.5))
}

#[unsafe(no_mangle)]
pub extern "C" fn check_culling_keeps_what_is_in_view() -> bool {
    let (scene, ids) = row_of_balls();
    // A right angle of view takes in ten metres to either side, ten metres away.
    let eye = Eye::new(Vec3::Z * 100.0, Vec3::X, Vec3::Y);
    let fov = Fov::Horizontal(Angle::degrees(90.0));
    let mut visible = Vec::new();
    scene.cull(&Frustum::perspective(&eye, fov, 1.0, 0.1..50.0).unwrap(), &mut visible);
    visible == ids[90..=110]
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_swing_follows_its_arc() -> bool {
    let mut scene = Scene::new();
    add_ball(&mut scene, Vec3::new(1.0, 0.0, -1.0).normalize() * 1.1, 0.1);
    let sword = Weapon::blade(Vec3::ZERO, Vec3::X * 1.2, 0.0).unwrap();
    let (mut swing, mut events) = (Swing::new(sword, Default::default()).unwrap(), Vec::new());
    swing.begin(Pose::IDENTITY).unwrap();
    swing.move_to(Pose::rotation(Vec3::Y * std::f32::consts::FRAC_PI_2)).unwrap();
    swing.step(&scene, 0.1, Role::Target, &mut events).unwrap();
    events.len() == 1 && close(events[0].fraction, 0.44205)
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_bullet_meets_a_moving_target() -> bool {
    let mut scene = Scene::new();
    let jumper = add_ball(&mut scene, Vec3::new(5.0, -1.0, 0.0), 0.5);
    scene.move_to(jumper, Pose::translation(5.0, 1.0, 0.0)).unwrap();
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
    pool.step(&scene, 0.1, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    events.len() == 1
        && matches!(events[0].kind, Happening::Impact { hit, .. } if close(hit.point.x, 4.5097))
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_guard_sees_between_obstacles() -> bool {
    let (scene, _) = row_of_balls();
    let vision = Vision::new(Default::default()).unwrap();
    let guard = Observer::new(0, Eye::new(Vec3::X * 5.0, Vec3::X, Vec3::Y), &vision);
    let body = [0.0, 1.0].map(|z| BodyPoint::new(Vec3::new(15.0, 0.0, z), 1.0));
    let sight = guard.look(&scene, &Target::new(1, &body), |_| Occluder::Opaque);
    !sight.saw(0) && sight.saw(1)
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_near_miss_lands_on_cover() -> bool {
    let (mut scene, cover) = (Scene::new(), Vec3::new(10.0, 0.0, 2.0));
    add_ball(&mut scene, cover, 0.5);
    let (body, player) = (SharedShape::ball(0.4), Vec3::X * 10.0);
    let spared = [Collider::new(&*body, Pose::from_translation(player))];
    let standoff = Standoff::new(Vec3::ZERO, player, &spared);
    let mut number = 0.0f32;
    let random = || {
        number = (number + 0.618_034).fract();
        number
    };
    let miss = aim::near_miss(&scene, &standoff, &Default::default(), |_| Some(1.0), random);
    miss.unwrap().is_some_and(|miss| close(miss.point.distance(cover), 0.5))
}

#[unsafe(no_mangle)]
pub extern "C" fn check_a_pass_through_a_trigger_begins_and_ends() -> bool {
    let (mut scene, _) = row_of_balls();
    let runner = add_ball(&mut scene, Vec3::new(9.0, 0.0, 7.0), 0.05);
    scene.move_to(runner, Pose::translation(11.0, 0.0, 7.0)).unwrap();
    let mut events = Vec::new();
    OverlapTracker::new().step(&scene, |_, _| true, &mut events).unwrap();
    events.iter().map(|event| event.kind).eq([Change::Began, Change::Ended])
}
