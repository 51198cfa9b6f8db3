//! Whatever the room, the props and the game do, no projectile leaves the room, none is lost but by being crushed,
//! none gains more speed than the surfaces can give, and none freezes once the world has stopped.
#![no_main]

use hitsense::bullet::{
    BulletPool, BulletSettings, Expiry, Happening, Homing, Impact, Response, Shot,
};
use hitsense::{Angle, Hitbox, Motion, OwnerId, Pose, Scene, Vec3};
use hitsense_fuzz::Input;
use oracle::{Mesh, Rigid};

/// Metres from the middle of the room to each wall.
const ROOM: f32 = 3.0;
const STEPS: [f32; 4] = [1.0 / 60.0, 0.1, 1.0 / 240.0, 0.5];
const MOST_GRENADES: usize = 4;
/// The impacts that a pool allows one bullet in a step, by default.
const MOST_IMPACTS: usize = 16;
/// Gravity at the largest scale that a grenade is given.
const MOST_GRAVITY: f32 = 9.81 * 2.2;

fn response(input: &mut Input) -> Response {
    let [restitution, friction] = [(); 2].map(|()| input.pick(&[0.0, 0.5, 1.0]));
    let bounce = Response::Bounce { restitution, friction };
    input.pick(&[bounce, bounce, bounce, Response::Stick])
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let (site, tolerance) = input.site();
    let (mut scene, walls) = (Scene::new(), Mesh::cuboid(Vec3::splat(ROOM)).shape());
    let room = scene.insert(walls, Pose::from_translation(site), response(input)).unwrap();
    let mut bodies = vec![room];
    for _ in 0..input.below(3) {
        // Nothing sticks to a prop, which may pass through a wall.
        let bounce = Response::Bounce { restitution: input.fraction(), friction: input.fraction() };
        let (shape, pose) = (input.shape(), input.pose(site));
        let prop = scene.insert(shape, pose, bounce).unwrap();
        scene.set_hitbox(prop, input.flag().then(|| Hitbox::new(OwnerId(1), 0))).unwrap();
        bodies.push(prop);
    }
    let lets_props_pass = input.flag();
    let answer = |impact: &Impact<_, _>, usual| match impact.pinned_against {
        Some(_) if lets_props_pass && impact.hit.id != room => Response::Pass,
        _ => usual,
    };
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(99.0).range(1e6);
    let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
    let mut thrown = Vec::new();

    for _ in 0..16 {
        if input.is_empty() {
            break;
        }
        match (input.below(6), thrown.last().copied()) {
            (0, Some(id)) => pool.set_velocity(id, input.point() * 5.0).unwrap(),
            (1, Some(id)) => {
                let homing = Homing::new(site + input.point() * 4.0, Angle::radians(9.0));
                pool.set_homing(id, Some(homing).filter(|_| input.flag())).unwrap();
            }
            (2, _) => {
                let origin = input.point();
                pool.shift_origin(&scene, origin).and(scene.shift_origin(origin)).unwrap();
            }
            (3, _) if thrown.len() < MOST_GRENADES => {
                let from = scene.pose(room).unwrap() * input.point();
                let shot = Shot::new(from, input.point() * input.pick(&[1.0, 10.0, 200.0]), ());
                let shot = shot.radius(input.pick(&[0.0, 0.05, 0.25]));
                thrown.push(pool.fire(shot.gravity_scale(input.number())).unwrap().id);
            }
            _ => {}
        }
        scene.begin_step();
        let (seconds, mut fastest) = (input.pick(&STEPS), 0.0f32);
        let mut course = None;
        for &body in &bodies {
            let start = scene.pose(body).unwrap();
            let (kind, end) = (input.below(4), input.pose_after(start));
            let motion = [Motion::about(start, end, Vec3::ZERO), Motion::screw(start, end)]
                .get(kind)
                .copied();
            if let Some(motion) = motion {
                scene.set_motion(body, motion).unwrap();
                let lever =
                    start.translation.distance(scene.pose(room).unwrap().translation) + 4.0 * ROOM;
                let turn = start.rotation.angle_between(end.rotation);
                fastest = fastest.max(
                    (2.0 * start.translation.distance(end.translation) + turn * lever) / seconds,
                );
            }
            course = course.or(Some(motion.unwrap_or(start.into())));
        }
        let before: Vec<_> = pool.iter().map(|it| (it.id, it.velocity.length())).collect();
        let respond = |impact: &Impact<_, _>| answer(impact, *scene.data(impact.hit.id).unwrap());
        pool.step(&scene, seconds, |_, _| true, respond, &mut events).unwrap();

        assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
        for event in &events {
            if let Happening::Expired { reason, position, .. } = event.kind {
                let local = course.unwrap().pose_at(event.fraction).unwrap().inverse() * position;
                assert!(f64::from(local.abs().max_element() - ROOM) <= tolerance, "{events:?}");
                assert!(
                    reason == Expiry::Crushed && bodies.len() > 1 && !lets_props_pass,
                    "{events:?}"
                );
                thrown.retain(|&id| Some(id) != event.bullet);
            }
        }
        assert_eq!(pool.len(), thrown.len(), "{events:?}");
        let place = Rigid::from(scene.pose(room).unwrap());
        for grenade in pool.iter() {
            let local = place.to_local(grenade.position.into());
            let is_in = local.abs().max_element() - f64::from(ROOM) <= tolerance;
            assert!(is_in && grenade.velocity.is_finite(), "{grenade:?} is at {local}: {events:?}");
            // A bounce adds at most twice the surface's speed, and jaws that close add a few times theirs.
            let own = events.iter().filter(|event| event.bullet == Some(grenade.id));
            let impacts =
                own.filter(|event| matches!(event.kind, Happening::Impact { .. })).count();
            let (_, speed) = before.iter().find(|(id, _)| *id == grenade.id).unwrap();
            let most = speed * 1.001 + MOST_GRAVITY * seconds + fastest * (2 * impacts + 8) as f32;
            assert!(grenade.velocity.length() <= most, "{grenade:?} from {speed} m/s: {events:?}");
        }
    }

    // A frozen grenade spends every step's impacts in one place, and they do not change its velocity. One that is sunk
    // in two props may do that for one step, since it is found to be pinned by each in turn.
    let bounce = Response::Bounce { restitution: 0.4, friction: 0.4 };
    let mut frozen: Vec<_> = pool.iter().map(|it| (it.id, it.position, it.velocity)).collect();
    for _ in 0..2 {
        scene.begin_step();
        pool.step(&scene, STEPS[0], |_, _| true, |it| answer(it, bounce), &mut events).unwrap();
        frozen.retain(|&(id, position, velocity)| {
            let impacts = events.iter().filter(|it| it.bullet == Some(id) && it.fraction == 0.0);
            impacts.count() >= MOST_IMPACTS
                && pool.get(id).is_some_and(|it| {
                    it.position.distance(position) < 1e-3 && it.velocity.distance(velocity) < 1e-2
                })
        });
    }
    assert!(frozen.is_empty(), "{frozen:?} is frozen: {events:?}");
});
