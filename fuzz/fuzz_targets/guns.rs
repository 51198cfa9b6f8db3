//! Guns keep their rate and lose no round; pools account for every bullet and keep it in the room.
#![no_main]

use hitsense::bullet::{
    BulletId, BulletPool, BulletSettings, Drag, Happening, Impact, Listener, Material, Response,
    Shot, WhenFull,
};
use hitsense::gun::{FireMode, Gun, GunAction, GunSettings};
use hitsense::{Error, Pose, Scene, Vec3};
use hitsense_fuzz::Input;
use oracle::Mesh;
use support::route::routed;

/// Metres from the middle of the room to each wall.
const ROOM: f32 = 3.0;
/// Seconds. A fraction of a step is rounded to `f32`.
const CLOCK_ROUNDING: f64 = 1e-5;
const STEPS: [f32; 6] = [1.0 / 60.0, 0.1, 0.0, 1e-6, 1.0 / 240.0, 0.5];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    input.pick(&[gun, pool, pool])(input);
});

fn gun(input: &mut Input) {
    let settings = GunSettings::default()
        .mode(input.pick(&[FireMode::Automatic, FireMode::Single, FireMode::Burst(3)]))
        .rounds_per_minute(input.pick(&[600.0, 3600.0, 60_000.0, 45.0, 777.0]))
        .magazine(1 + input.below(8) as u32)
        .spare(Some(input.byte().into()))
        .reload_seconds(input.size())
        .reload_when_empty(input.flag());
    let mut gun = Gun::new(settings.clone()).unwrap();
    let held_rounds = |gun: &Gun| gun.rounds() + gun.spare().unwrap();
    let (mut left, interval) = (held_rounds(&gun), 60.0 / f64::from(settings.rounds_per_minute));
    let (mut clock, mut last_shot, mut events) = (0.0, f64::NEG_INFINITY, Vec::new());
    while !input.is_empty() {
        let is_reloading = gun.reload_remaining().is_some();
        let can_reload = !is_reloading && gun.rounds() < settings.magazine && gun.spare() > Some(0);
        match input.below(8) {
            0 => assert_eq!(gun.reload(), can_reload),
            1 => assert_eq!(gun.cancel_reload(), is_reloading),
            _ => {}
        }
        let (seconds, mut is_reloading) = (input.pick(&STEPS), gun.reload_remaining().is_some());
        gun.step(input.flag(), seconds, &mut events).unwrap();
        assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
        for event in &events {
            assert!((0.0..=1.0).contains(&event.fraction), "{event:?}");
            let time = clock + f64::from(event.fraction) * f64::from(seconds);
            assert_eq!(is_reloading, event.kind == GunAction::Reloaded, "{events:?}");
            is_reloading = event.kind == GunAction::BeganReload;
            if event.kind == GunAction::Fired {
                assert!(time - last_shot >= interval - CLOCK_ROUNDING, "too soon: {events:?}");
                (last_shot, left) = (time, left - 1);
            }
        }
        clock += f64::from(seconds);
        assert!(held_rounds(&gun) == left && gun.rounds() <= settings.magazine, "{gun:?}");
    }
}

fn response(input: &mut Input) -> Response {
    let material = Material::default().loss_per_metre(input.pick(&[0.0, 10.0, 1000.0]));
    match input.below(4) {
        0 => Response::Pass,
        1 => Response::Pierce(material.max_thickness(input.size())),
        2 => Response::Pierce(material.sheet_loss(Some(input.size()))),
        _ => bounce(input),
    }
}

fn bounce(input: &mut Input) -> Response {
    let [restitution, friction] = [(); 2].map(|()| input.pick(&[1.0, 0.5, 0.0]));
    input.pick(&[Response::Stop, Response::Bounce { restitution, friction }])
}

/// A closed room that stops or bounces bullets, and props that are well clear of its walls.
fn room(input: &mut Input, site: Vec3) -> Scene<Response> {
    let (mut scene, walls) = (Scene::new(), Mesh::cuboid(Vec3::splat(ROOM)).shape());
    scene.insert(walls, Pose::from_translation(site), bounce(input)).unwrap();
    for _ in 0..input.below(4) {
        let (shape, pose) = (input.shape(), input.pose(site));
        if shape.compute_aabb(&pose).half_extents().max_element() < 0.9 {
            scene.insert(shape, pose, response(input)).unwrap();
        }
    }
    scene
}

fn pool(input: &mut Input) {
    let (site, tolerance) = input.site();
    let (scene, is_traced) = (room(input, site), input.flag());
    let settings = BulletSettings::default()
        .capacity(1 + input.below(6))
        .when_full(input.pick(&[WhenFull::Refuse, WhenFull::RecycleOldest]))
        .gravity(input.pick(&[Vec3::ZERO, Vec3::Y * -9.81]))
        .drag(input.pick(&[Drag::None, Drag::Quadratic(0.01), Drag::G7 { coefficient: 0.2 }]))
        .life(input.pick(&[10.0, 0.1]))
        .range(input.pick(&[1000.0, 3.0]))
        .radius(if is_traced { 0.0 } else { input.pick(&[0.0, 0.0, 0.005, 0.25]) })
        .tracers(input.flag());
    let mut pool = BulletPool::new(settings.clone()).unwrap();
    pool.set_listeners(&[Listener::new(site + input.point(), 1.0)]).unwrap();
    // Oldest first, with each one's data.
    let (mut flying, mut issued) = (Vec::<(BulletId, usize)>::new(), Vec::new());
    let (mut heard, mut events, mut log) = (Vec::new(), Vec::new(), Vec::new());
    for serial in 0..24 {
        match input.below(4) {
            _ if input.is_empty() => return,
            0 => {
                let velocity = input.point() * input.pick(&[400.0, 20.0, 1.0]);
                let shot = Shot::new(site + input.point(), velocity, serial).at(input.fraction());
                log.push(format!("{shot:?}"));
                let is_full = flying.len() == settings.capacity;
                let fired = pool.fire(shot);
                if is_full && settings.when_full == WhenFull::Refuse {
                    assert!(matches!(fired, Err(Error::PoolFull { .. })), "{fired:?}");
                    continue;
                }
                let fired = fired.unwrap();
                assert_eq!(fired.recycled, is_full.then(|| flying.remove(0)));
                assert!(!issued.contains(&fired.id), "{fired:?} was given before");
                issued.push(fired.id);
                flying.push((fired.id, serial));
            }
            1 if !issued.is_empty() => {
                let id = input.pick(&issued);
                let place = flying.iter().position(|&(other, _)| other == id);
                assert_eq!(pool.remove(id), place.map(|place| flying.remove(place).1));
            }
            _ => {
                let respond = |impact: &Impact<_, _>| *scene.data(impact.hit.id).unwrap();
                let seconds = input.pick(&STEPS);
                log.push(format!("{seconds} s"));
                BulletPool::step(
                    &mut pool,
                    &*routed(&scene, is_traced),
                    seconds,
                    |_: &_, _| true,
                    respond,
                    &mut events,
                )
                .unwrap();
                assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
                for event in &events {
                    let bullet = (event.bullet.unwrap(), event.payload);
                    assert!(flying.contains(&bullet), "{event:?} came after the end: {events:?}");
                    assert!((0.0..=1.0).contains(&event.fraction), "{event:?}");
                    match event.kind {
                        Happening::Impact { response: Response::Stop, .. }
                        | Happening::Expired { .. } => flying.retain(|&other| other != bullet),
                        Happening::FlewBy { .. } => {
                            assert!(!heard.contains(&bullet), "heard twice: {event:?}");
                            heard.push(bullet);
                        }
                        _ => {}
                    }
                }
            }
        }
        assert!(pool.iter().map(|bullet| (bullet.id, *bullet.payload)).eq(flying.iter().copied()));
        for bullet in pool.iter() {
            let outside = f64::from((bullet.position - site).abs().max_element() - ROOM);
            assert!(
                outside <= tolerance && bullet.velocity.is_finite(),
                "{bullet:?} left the room at {site} (traced: {is_traced}): {log:?}, {settings:?}, {:?}",
                scene.iter().collect::<Vec<_>>(),
            );
        }
    }
}
