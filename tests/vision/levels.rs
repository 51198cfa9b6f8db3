//! How many of the ways that a flood fill finds from a gunshot are found by one listener and by crowds.
//!
//! These tests are measurements, and need an optimised build. Each prints its figures, and fails if one is under 95%.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `HITSENSE_LEVEL` | An OBJ or `.hulls` file, with Y up |
//! | `HITSENSE_REGION` | The two corners of the part to use, as `x y z x y z`. The default is the whole level. |
//! | `HITSENSE_CLOCKWISE` | Set it if the OBJ file lists each face's corners clockwise. |

use std::hint::black_box;
use std::time::Instant;

use hitsense::vision::{Crowd, CrowdSettings, Noise, Observer, Occluder};
use hitsense::{Aabb, Eye, Ray, RayWorld, Scene, ShapeWorld, Vec3};
use oracle::Random;

use super::flood::{Flood, is_clear, length, level_by};
use super::kit::plain_vision;
use super::sites;

const LOUDNESS: f32 = 10.0;
const THRESHOLD: f32 = 0.1;
const EARSHOT: f32 = LOUDNESS / THRESHOLD;

/// A way at this level makes a guard suspicious at once.
const LOUD: f32 = 0.3;

/// Each shot has this many guards, who listen alone and then in each crowd.
const GUARDS: usize = 100;

/// The size of each crowd, and how many other shots it has listened for in the level.
const CROWDS: [(usize, usize); 8] =
    [(20, 0), (20, 100), (20, 300), (20, 1000), (100, 0), (100, 100), (100, 300), (100, 1000)];

/// A timing of plain rays takes up to this many, which is about as many as a crowd casts.
const TIMED_RAYS: usize = 3000;

/// The places come from seeds that the search was not tuned on.
const SEED: u64 = 2002;
const EARLIER_SEED: u64 = 2003;

#[derive(Default)]
struct Share {
    found: usize,
    all: usize,
}

impl Share {
    fn add(&mut self, is_found: bool) {
        (self.found, self.all) = (self.found + usize::from(is_found), self.all + 1);
    }

    fn percent(&self) -> f32 {
        100.0 * self.found as f32 / self.all.max(1) as f32
    }
}

#[derive(Default)]
struct Tally {
    alone: Share,
    /// For each crowd: the ways that it hears, the loud ones among them, and the seconds of one call.
    crowds: [(Share, Share, f64); CROWDS.len()],
    /// The seconds of one ray from the shot to a guard. Like the crowds' seconds, it is summed over the shots.
    ray: f64,
}

/// The least of three timings, in seconds.
fn seconds(mut work: impl FnMut()) -> f64 {
    let mut time = || {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    time().min(time()).min(time())
}

impl Tally {
    fn fire(&mut self, level: &Scene, region: Aabb, shots: usize, random: &mut Random) {
        let (mut flood, vision) = (Flood::new(level, region), plain_vision());
        let (crowds, mut rays) = (CROWDS.map(|crowd| seasoned(level, region, crowd)), Vec::new());
        for _ in 0..shots {
            let shot = Noise::new(GUARDS, sites::head(level, region, random), LOUDNESS);
            let ears = [(); GUARDS].map(|()| sites::head(level, region, random));
            let guard = |(&ear, who)| Observer::new(who, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
            let guards = Vec::from_iter(ears.iter().zip(0..).map(guard));
            // A way along the grid is up to a tenth longer than a taut one.
            flood.fill(shot.position, EARSHOT * 1.1);
            let ways = ears.map(|ear| {
                let way = (!is_clear(level, shot.position, ear)).then(|| flood.way_to(ear))?;
                way.filter(|way| level_by(way, LOUDNESS) >= THRESHOLD)
            });
            self.listen_alone(level, shot, &guards, &ways);
            self.listen_in_crowds(level, shot, (&guards, &ways), &crowds);
            let near = ears.into_iter().filter(|ear| ear.distance(shot.position) <= EARSHOT);
            rays.extend(near.map(|ear| Ray::new(shot.position, ear)));
            // The rays are timed after every shot, so that a change in the machine's speed falls on both alike.
            let recent = &rays[rays.len().saturating_sub(TIMED_RAYS)..];
            let cast = || recent.iter().for_each(|ray| _ = black_box(level.cast(ray, &|_| true)));
            self.ray += seconds(cast) / recent.len().max(1) as f64;
        }
    }

    fn listen_alone(
        &mut self,
        level: &Scene,
        shot: Noise<usize>,
        guards: &[Observer<usize>],
        ways: &[Option<Vec<Vec3>>],
    ) {
        let mut path = Vec::new();
        for (guard, way) in guards.iter().zip(ways) {
            let Some(way) = way else { continue };
            guard.listen_with_path(level, &shot, |_| Occluder::Opaque, &mut path);
            assert!(path.windows(2).all(|leg| is_clear(level, leg[0], leg[1])), "{path:?} leaks");
            self.alone.add(!path.is_empty() && length(&path) <= length(way) * 1.15);
        }
    }

    fn listen_in_crowds(
        &mut self,
        level: &Scene,
        shot: Noise<usize>,
        (guards, ways): (&[Observer<usize>], &[Option<Vec<Vec3>>]),
        crowds: &[Crowd<usize>],
    ) {
        let (rows, mut events) = (CROWDS.into_iter().zip(crowds), Vec::new());
        for (((size, _), crowd), (all, loud, time)) in rows.zip(&mut self.crowds) {
            for (guards, ways) in guards.chunks(size).zip(ways.chunks(size)) {
                // Each timing has its own copy, so that no crowd has heard this shot before.
                let mut copies = [(); 3].map(|()| crowd.clone());
                let mut unused = copies.iter_mut();
                let hear = || {
                    let crowd = unused.next().unwrap();
                    crowd.hear(level, guards, &[shot], |_| Occluder::Opaque, &mut events).unwrap()
                };
                *time += seconds(hear) / (GUARDS / size) as f64;
                for (guard, way) in guards.iter().zip(ways) {
                    let Some(way) = way else { continue };
                    let is_heard = copies[0].awareness(guard.who, shot.who).is_some();
                    all.add(is_heard);
                    if level_by(way, LOUDNESS) >= LOUD {
                        loud.add(is_heard);
                    }
                }
            }
        }
    }

    fn judge(&self) {
        println!("{} ways; one listener finds {:.1}%", self.alone.all, self.alone.percent());
        for ((size, shots), (all, loud, time)) in CROWDS.iter().zip(&self.crowds) {
            let (all, loud, rays) = (all.percent(), loud.percent(), time / self.ray);
            print!("after {shots} shots, a crowd of {size} hears {all:.1}%, ");
            println!("and {loud:.1}% of the loud, in {rays:.0} rays' time");
        }
        let mut shares = self.crowds.iter().map(|it| &it.0).chain([&self.alone]);
        assert!(shares.all(|share| share.percent() >= 95.0));
    }
}

/// A crowd of `size` that has listened for so many `shots`. The shooter and every guard were in a new place for each.
fn seasoned(level: &Scene, region: Aabb, (size, shots): (usize, usize)) -> Crowd<usize> {
    let (random, vision) = (&mut Random::new(EARLIER_SEED), plain_vision());
    let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
    for _ in 0..shots {
        let mut place = || sites::head(level, region, random);
        let shot = Noise::new(GUARDS, place(), LOUDNESS);
        let guard = |who| Observer::new(who, Eye::new(place(), Vec3::X, Vec3::Y), &vision);
        let guards = Vec::from_iter((0..size).map(guard));
        crowd.hear(level, &guards, &[shot], |_| Occluder::Opaque, &mut Vec::new()).unwrap();
    }
    crowd.forget(GUARDS);
    crowd
}

#[test]
#[ignore = "it needs a level, in HITSENSE_LEVEL"]
fn a_gunshot_is_heard_round_the_corners_of_a_real_level() {
    let path = std::env::var("HITSENSE_LEVEL").expect("HITSENSE_LEVEL");
    let level = crate::level_file::load(&path, std::env::var_os("HITSENSE_CLOCKWISE").is_some());
    let region = if let Ok(text) = std::env::var("HITSENSE_REGION") {
        let numbers = Vec::from_iter(text.split_whitespace().map(|it| it.parse().unwrap()));
        Aabb::from_points(numbers.chunks(3).map(Vec3::from_slice))
    } else {
        let boxes = level.iter().filter_map(|(id, _)| level.collider(id)?.bounds());
        Aabb::from_points(boxes.flat_map(|it| [it.mins, it.maxs]))
    };
    assert!(region.volume() < 2e6, "the level is too large to flood, so set HITSENSE_REGION");
    let mut tally = Tally::default();
    tally.fire(&level, region, 100, &mut Random::new(SEED));
    tally.judge();
}

#[test]
#[ignore = "it takes minutes unless it is optimised"]
fn a_gunshot_is_heard_round_the_corners_of_generated_rooms() {
    let (mut tally, random) = (Tally::default(), &mut Random::new(SEED));
    for _ in 0..10 {
        let (level, region) = sites::rooms(random);
        tally.fire(&level, region, 10, random);
    }
    tally.judge();
}
