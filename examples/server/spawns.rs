//! Places to spawn in any level, and the choice of one that no enemy can see.

use crate::ground::{self, FLAT};
use crate::level::{self, Level};
use crate::runner::{self, ELBOW_ROOM, Runner};
use fastrand::Rng;
use hitsense::frustum::Volume;
use hitsense::vision::{self, Occluder};
use hitsense::{Ray, RayWorld, Scene, Vec3};

const PLACES: usize = 256;
const TRIES: usize = 20_000;
/// Square metres. A larger triangle gets no more places, so that a vast plain does not draw everyone away from the houses.
const LARGEST_FLOOR: f32 = 8.0;

pub struct Spawns(Vec<Vec3>);

impl Spawns {
    pub fn find(map: &Level, level: &Scene, random: &mut Rng) -> Option<Self> {
        // Either side of a triangle will do, since many levels are not wound with care.
        let floors = Vec::from_iter(map.triangles().filter(|it| level::normal(it).y.abs() >= FLAT));
        let places = (0..TRIES).filter_map(|_| {
            let &&[a, b, c] = random.choice(&floors)?;
            let is_drawn = random.f32() * LARGEST_FLOOR < (b - a).cross(c - a).length() / 2.0;
            let spot = is_drawn.then(|| a.lerp(b.lerp(c, random.f32()), random.f32().sqrt()))?;
            ground::step(level.view(u32::MAX), spot, Vec3::ZERO, ELBOW_ROOM)
        });
        let places = Vec::from_iter(places.take(4 * PLACES));
        let indoors = Vec::from_iter(
            places.iter().copied().filter(|&feet| is_enclosed(level, feet)).take(PLACES),
        );
        [indoors, places].into_iter().find(|places| !places.is_empty()).map(Self)
    }

    /// A place that no enemy of `who` can see from within a metre of where they are, if a few tries find one.
    pub fn unseen(&self, level: &Scene, runners: &[Runner], who: usize, random: &mut Rng) -> Vec3 {
        let is_unseen = |&feet: &Vec3| {
            let mut enemies =
                runners.iter().filter(|other| runner::team(other.who) != runner::team(who));
            enemies.all(|enemy| {
                vision::is_hidden(
                    level,
                    Volume::sphere(enemy.eye(), 1.0),
                    runner::body(feet),
                    |_| Occluder::Opaque,
                )
            })
        };
        let tries = [(); 8].map(|()| self.0[random.usize(..self.0.len())]);
        tries.into_iter().find(is_unseen).unwrap_or(tries[0])
    }
}

/// Whether there are walls all round, facing as the floor does. That leaves out roofs and the backs of walls.
fn is_enclosed(level: &Scene, feet: Vec3) -> bool {
    let face = |way: Vec3| {
        Some(level.cast(&Ray::new(feet + Vec3::Y, feet + Vec3::Y + way * 60.0), &|_| true)?.face)
    };
    [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].into_iter().all(|way| face(way) == face(-Vec3::Y))
}
