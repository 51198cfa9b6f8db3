//! Blasts, noises and sure visibility, in the world as each step leaves it.

use hitsense::vision::{
    Blast, BodyPoint, Noise, Observer, Occluder, Target, Vision, VisionSettings, is_hidden,
};
use hitsense::{Aabb, Eye, Face, Ray, RayWorld, Result, Vec3};

use crate::assets::HALL;
use crate::game::Game;

/// The targets of each blast.
const TARGETS: usize = 4;
/// The lines that are tried between two regions that were called hidden.
const LINES: usize = 8;
/// A line that stays this far from everything is never called blocked.
const CLEARANCE: f64 = 3e-3;

pub fn ask(game: &mut Game) -> Result<()> {
    blast(game)?;
    noise(game)?;
    regions(game);
    Ok(())
}

fn is_clear_by(game: &Game, from: Vec3, to: Vec3, metres: f64) -> bool {
    let line = [from, to].map(|end| game.in_hall(end));
    game.bodies.values().all(|body| body.distance(1.0, line, metres) >= metres)
}

fn is_clear(game: &Game, from: Vec3, to: Vec3) -> bool {
    is_clear_by(game, from, to, CLEARANCE)
}

fn is_blocked(game: &Game, from: Vec3, to: Vec3) -> bool {
    let line = [from, to].map(|end| game.in_hall(end));
    game.bodies.values().any(|body| body.blocks(line))
}

/// A point just beyond the wall of the hall that is nearest to `point`.
fn outdoors(game: &Game, point: Vec3) -> Vec3 {
    let mut point = game.in_hall(point);
    let axis = (HALL.as_dvec3() - point.abs()).min_position();
    point[axis] = (f64::from(HALL[axis]) + 0.05).copysign(point[axis]);
    game.in_scene(point)
}

/// A blast where a rocket would go off, on whatever a ray hits.
fn blast(game: &mut Game) -> Result<()> {
    let from = game.open_place();
    let ray = Ray::new(from, from + game.random.unit_vector() * 60.0);
    let hit = game.scene.cast(&ray, &|_| true).filter(|hit| hit.face != Face::Inside).unwrap();
    let center = hit.off_surface();

    let mut places = Vec::from_iter((0..TARGETS).map(|_| game.open_place()));
    places.extend([from, outdoors(game, center)]);
    let points = Vec::from_iter(places.iter().map(|&place| [BodyPoint::new(place, 1.0)]));
    let targets = Vec::from_iter(points.iter().enumerate().map(|(who, it)| Target::new(who, it)));
    let [mut sharp, mut wide] = [Vec::new(), Vec::new()];
    for (size, caught) in [(0.0, &mut sharp), (0.5, &mut wide)] {
        let blast = Blast::new(60.0)?.size(size)?;
        blast.catch_targets(&game.scene, center, &targets, |_| Occluder::Opaque, caught)?;
        caught.sort_by_key(|one| one.who);
    }
    for (index, &place) in places.iter().enumerate() {
        let [sharp, wide] = [&sharp, &wide].map(|caught| caught[index].exposure.share);
        let story = || format!("a blast at {center} gives {sharp} and {wide} to {place}");
        // The centre is almost on its surface, so the first part of a line need only not touch anything.
        let out = center.move_towards(place, 0.1);
        if index == TARGETS + 1 {
            assert!(wide == 0.0 && sharp == 0.0, "it leaks from the hall: {}", story());
        } else if is_blocked(game, center, place) {
            assert!(sharp == 0.0, "it leaks: {}", story());
            game.tally.add("sheltered from a blast", 1);
        } else if is_clear_by(game, center, out, 1e-5) && is_clear(game, out, place) {
            assert!(sharp == 1.0 && wide == 1.0, "it is lost: {}", story());
            game.tally.add("caught by a blast", 1);
        }
    }
    Ok(())
}

/// A noise is heard only by a path through the air, and never louder than that path's length allows.
fn noise(game: &mut Game) -> Result<()> {
    let (source, ear) = (game.open_place(), game.open_place());
    let (vision, noise) = (Vision::new(VisionSettings::default())?, Noise::new(0, source, 10.0));
    let listen = |ear, path: &mut Vec<Vec3>| {
        let guard = Observer::new(1, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
        guard.listen_with_path(&game.scene, &noise, |_| Occluder::Opaque, path)
    };
    let mut path = Vec::new();
    assert_eq!(listen(outdoors(game, source), &mut path), None, "{source} is heard by {path:?}");

    let Some(heard) = listen(ear, &mut path) else {
        assert!(!is_clear(game, source, ear), "{source} is not heard at {ear}");
        return Ok(());
    };
    assert_eq!([path[0], path[path.len() - 1]], [source, ear]);
    assert!(!path.windows(2).any(|leg| is_blocked(game, leg[0], leg[1])), "{path:?} leaks");
    let length: f32 = path.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    assert!(heard.amount <= 1.001 * noise.loudness / length, "{heard:?} by {path:?}");
    game.tally.add(if path.len() > 2 { "heard round corners" } else { "heard straight" }, 1);
    Ok(())
}

/// Half of the lines join corners, since the edges of a shaft are where a proof would fail first.
fn regions(game: &mut Game) {
    for _ in 0..4 {
        let [one, other] = [(); 2]
            .map(|()| Aabb::from_half_extents(game.open_place(), game.random.point(0.5).abs()));
        if !is_hidden(&game.scene, one, other, |_| Occluder::Opaque) {
            continue;
        }
        for line in 0..LINES {
            let [from, to] = [one, other].map(|region| {
                let within = game.random.point(1.0);
                let within = if line % 2 == 0 { within.signum() } else { within };
                region.center() + within * region.half_extents()
            });
            assert!(!is_clear(game, from, to), "{one:?} sees {other:?} from {from} to {to}");
        }
        game.tally.add("hidden pairs", 1);
    }
}
