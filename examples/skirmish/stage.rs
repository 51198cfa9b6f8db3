//! Finds a good place for the fight in any level, by trying many at random.

use crate::fighter::EYE_HEIGHT;
use crate::ground::{self, FLAT, heading};
use crate::level::{self, Level, Triangle};
use fastrand::Rng;
use hitsense::{Face, Ray, RayWorld, SceneView, Vec3};
use std::f32::consts::TAU;

/// The intruder's straight run at the guards is between these lengths.
pub const SHORTEST_LANE: f32 = 4.0;
const LONGEST_LANE: f32 = 15.0;

/// The search ends on finding this many places, or after this many tries.
const CANDIDATES: usize = 150;
const TRIES: usize = 3000;

/// Where everyone starts. All these points are on the floor.
pub struct Stage {
    /// The intruder starts here, out of sight if the level allows,
    pub hideout: Vec3,
    /// steps out here,
    pub entrance: Vec3,
    /// and makes for this, where the captain stands.
    pub prize: Vec3,
    /// The other guards, where there is room for them.
    pub posts: Vec<Vec3>,
}

impl Stage {
    pub fn find(level: &Level, walls: SceneView, random: &mut Rng) -> Option<Self> {
        // Either side of a triangle will do, since many levels are not wound with care.
        let floors: Vec<_> =
            level.triangles().filter(|it| level::normal(it).y.abs() >= FLAT).collect();
        let mut total = 0.0;
        let running_area = floors.iter().map(|[a, b, c]| {
            total += f64::from((b - a).cross(c - a).length());
            total
        });
        let running_area: Vec<_> = running_area.collect();

        let candidates = (0..TRIES).filter_map(|_| {
            // By area finds the big halls, and by triangle finds a small house on a vast plain.
            let area = random.f64() * total;
            let by_area = floors.get(running_area.partition_point(|&sum| sum < area));
            let floor = if random.bool() { by_area } else { random.choice(&floors) }?;
            Self::around(walls, point_on(floor, random), random)
        });
        let scored = candidates.take(CANDIDATES).map(|stage| (stage.merit(walls), stage));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, stage)| stage)
    }

    pub fn lane_length(&self) -> f32 {
        self.entrance.distance(self.prize)
    }

    fn around(walls: SceneView, spot: Vec3, random: &mut Rng) -> Option<Self> {
        let spot = ground::step(walls, spot, Vec3::ZERO, 0.15)?;
        let reach = |from: Vec3, distance: f32, random: &mut Rng| {
            ground::walk(walls, from, Vec3::X.rotate_y(random.f32() * TAU), distance)
        };
        let ends = (0..12).map(|_| reach(spot, LONGEST_LANE, random));
        let in_sight = ends.filter(|&end| sees(walls, spot, end));
        let entrance = in_sight.max_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot)))?;
        let (prize, lane) = (spot, heading(spot, entrance));
        if entrance.distance(prize) < SHORTEST_LANE {
            return None;
        }

        let posts = [1.0, -1.0].into_iter().filter_map(|side: f32| {
            let post = ground::walk(walls, prize, lane.rotate_y(side * (1.0 + random.f32())), 3.0);
            (post.distance(prize) > 1.0).then_some(post)
        });
        let posts: Vec<_> = posts.collect();
        let hidden = |&spot: &Vec3| !posts.iter().chain([&prize]).any(|&it| sees(walls, it, spot));
        let far_enough = |spot: &Vec3| spot.distance(prize) > entrance.distance(prize) * 0.9;
        let hideout = (0..8).map(|_| reach(entrance, 4.0, random)).filter(far_enough).find(hidden);
        Some(Self { hideout: hideout.unwrap_or(entrance), entrance, prize, posts })
    }

    /// Favours a long, level lane with cover by its entrance, which a bare roof does not have.
    fn merit(&self, walls: SceneView) -> f32 {
        let knee = self.entrance + Vec3::Y * 0.7;
        let ray =
            |turn: u8| Ray::new(knee, knee + Vec3::X.rotate_y(f32::from(turn) * TAU / 12.0) * 3.0);
        let cover = (0..12).filter(|&turn| walls.any_hit(&ray(turn), &|_| true)).count().min(5);
        // The back of a triangle overhead suggests the hollow inside of a solid block.
        let overhead = walls.cast(&Ray::new(knee, knee + Vec3::Y * 100.0), &|_| true);
        let walled_in = overhead.is_some_and(|hit| hit.face == Face::Back);

        self.lane_length()
            + 2.0 * cover as f32
            + 3.0 * self.posts.len() as f32
            + if self.hideout == self.entrance { 0.0 } else { 4.0 }
            - if walled_in { 8.0 } else { 0.0 }
            - 5.0 * (self.entrance.y - self.prize.y).abs()
    }
}

pub fn sees(walls: SceneView, from: Vec3, to: Vec3) -> bool {
    !walls.any_hit(&Ray::new(from + Vec3::Y * EYE_HEIGHT, to + Vec3::Y * 1.2), &|_| true)
}

fn point_on([a, b, c]: &Triangle, random: &mut Rng) -> Vec3 {
    a.lerp(b.lerp(*c, random.f32()), random.f32().sqrt())
}
