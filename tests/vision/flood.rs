//! The reference for sound round corners: a flood fill of the air on a fine grid, whose paths are then pulled taut.

use hitsense::parry3d::shape::Ball;
use hitsense::{Aabb, Collider, Pose, Ray, RayWorld, Scene, ShapeWorld, Vec3};
use oracle::Random;

/// Metres between cells.
const SPACING: f32 = 0.4;

/// A cell is open if a ball of this radius fits there, so every gap of a metre holds one. The balls of neighbours
/// overlap or nearly so, and every leg of a finished way is checked by a ray.
const RADIUS: f32 = 0.3;

/// The cost of a step along one, two and three axes, in fifths of the spacing.
const STEPS: [u16; 3] = [5, 7, 9];

const UNREACHED: u16 = u16::MAX;

pub struct Flood<'a> {
    level: &'a Scene,
    low: Vec3,
    counts: [usize; 3],
    /// The offset and cost of each step to a neighbour.
    steps: Vec<(isize, u16)>,
    /// The cost of every cell before a fill. A cell that is not open has 0, so no fill enters it.
    blank: Vec<u16>,
    costs: Vec<u16>,
    source: Vec3,
}

impl<'a> Flood<'a> {
    pub fn new(level: &'a Scene, region: Aabb) -> Self {
        // The odd offset keeps the cells out of the planes that a level is built on.
        let low = region.mins - SPACING * 2.13;
        let counts = ((region.maxs - low) / SPACING).to_array().map(|it| it as usize + 4);
        let step = |index: isize| {
            let [x, y, z] = [index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1];
            let axes = (x.abs() + y.abs() + z.abs()) as usize;
            let offset = x + counts[0] as isize * (y + counts[1] as isize * z);
            Some((offset, STEPS[axes.checked_sub(1)?]))
        };
        let steps = (0..27).filter_map(step).collect();
        let mut flood =
            Self { level, low, counts, steps, blank: Vec::new(), costs: Vec::new(), source: low };
        let is_open = |cell| {
            let mut axes = flood.coordinates(cell).into_iter().zip(counts);
            axes.all(|(at, count)| at > 0 && at + 1 < count) && has_room(level, flood.place(cell))
        };
        let cells = 0..counts.iter().product();
        flood.blank = cells.map(|cell| if is_open(cell) { UNREACHED } else { 0 }).collect();
        flood
    }

    fn coordinates(&self, cell: usize) -> [usize; 3] {
        let [x, y, _] = self.counts;
        [cell % x, cell / x % y, cell / (x * y)]
    }

    fn place(&self, cell: usize) -> Vec3 {
        self.low + Vec3::from(self.coordinates(cell).map(|it| it as f32)) * SPACING
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = (usize, u16)> {
        self.steps.iter().map(move |&(offset, cost)| (cell.wrapping_add_signed(offset), cost))
    }

    /// The open cells that are beside a point of the region and in sight of it.
    fn cells_at(&self, point: Vec3) -> impl Iterator<Item = usize> {
        let [x, y, z] = ((point - self.low) / SPACING).round().to_array().map(|it| it as usize);
        let cells = self.neighbours(x + self.counts[0] * (y + self.counts[1] * z)).map(|it| it.0);
        cells.filter(move |&it| self.blank[it] != 0 && is_clear(self.level, point, self.place(it)))
    }

    /// Fills the air within so many `metres` of `source`, by Dial's algorithm.
    pub fn fill(&mut self, source: Vec3, metres: f32) {
        let mut costs = self.blank.clone();
        let most = (metres / SPACING * f32::from(STEPS[0])) as u16;
        let mut buckets = vec![Vec::new(); usize::from(most + STEPS[2])];
        for cell in self.cells_at(source) {
            costs[cell] = 1;
            buckets[1].push(cell);
        }
        for cost in 1..most {
            for cell in std::mem::take(&mut buckets[usize::from(cost)]) {
                if costs[cell] != cost {
                    continue;
                }
                for (next, step) in self.neighbours(cell) {
                    if cost + step < costs[next] {
                        costs[next] = cost + step;
                        buckets[usize::from(cost + step)].push(next);
                    }
                }
            }
        }
        (self.costs, self.source) = (costs, source);
    }

    /// The shortest way from the last fill's source to `ear`, pulled taut.
    pub fn way_to(&self, ear: Vec3) -> Option<Vec<Vec3>> {
        let reached = self.cells_at(ear).filter(|&cell| self.costs[cell] != UNREACHED);
        let before = |&cell: &usize| {
            let is_before = |&(other, step): &(usize, u16)| {
                self.costs[other] != 0 && self.costs[other].saturating_add(step) == self.costs[cell]
            };
            Some(self.neighbours(cell).find(is_before)?.0)
        };
        let cells = std::iter::successors(Some(reached.min_by_key(|&it| self.costs[it])?), before);
        let mut way = vec![ear];
        way.extend(cells.map(|cell| self.place(cell)).chain([self.source]));
        let random = &mut Random::new(1);
        for spacing in [0.4, 0.4, 0.4, 0.2, 0.2, 0.1, 0.1] {
            way = self.straightened(&way, spacing).unwrap_or(way);
            self.shake(&mut way, random);
            way.reverse();
        }
        way.windows(2).all(|leg| is_clear(self.level, leg[0], leg[1])).then_some(way)
    }

    /// Moves runs of corners at random, and keeps each move that shortens the way. So corners slide along their edges.
    fn shake(&self, way: &mut [Vec3], random: &mut Random) {
        for _ in 0..(way.len() - 2).min(8) * 120 {
            let first = 1 + random.below(way.len() - 2);
            let last = (first + random.below(3)).min(way.len() - 2);
            let (part, offset) = (&mut way[first - 1..=last + 1], random.unit_vector());
            // Most edges lie along an axis.
            let axis = Vec3::AXES[random.below(3)];
            let offset = if random.chance(0.5) { offset } else { offset * axis };
            let (before, offset) = (part.to_vec(), offset * random.scale(0.03, 2.0));
            part[1..=last + 1 - first].iter_mut().for_each(|corner| *corner += offset);
            if length(part) >= length(&before)
                || !part.windows(2).all(|leg| is_clear(self.level, leg[0], leg[1]))
            {
                part.copy_from_slice(&before);
            }
        }
    }

    /// Cuts a way into pieces of about `spacing`, and goes along it from each corner to the last point that is in
    /// sight. Rounding can leave a leg that grazes a wall, and then there is no answer.
    fn straightened(&self, way: &[Vec3], spacing: f32) -> Option<Vec<Vec3>> {
        let mut points = vec![way[0]];
        for leg in way.windows(2) {
            let count = (leg[0].distance(leg[1]) / spacing).ceil().clamp(1.0, 60.0) as u8;
            points
                .extend((1..count).map(|it| leg[0].lerp(leg[1], f32::from(it) / f32::from(count))));
            points.push(leg[1]);
        }
        let (mut corners, mut at) = (vec![points[0]], 0);
        while at + 1 < points.len() {
            let in_sight = |&next: &usize| is_clear(self.level, points[at], points[next]);
            at = (at + 2..points.len()).take_while(in_sight).last().unwrap_or(at + 1);
            corners.push(points[at]);
        }
        corners.windows(2).all(|leg| is_clear(self.level, leg[0], leg[1])).then_some(corners)
    }
}

pub fn is_clear(level: &Scene, from: Vec3, to: Vec3) -> bool {
    !level.any_hit(&Ray::new(from, to), &|_| true)
}

pub fn has_room(level: &Scene, place: Vec3) -> bool {
    let (ball, mut near) = (Ball::new(RADIUS), Vec::new());
    level
        .overlaps(&Collider::new(&ball, Pose::from_translation(place)), &|_| true, &mut near)
        .unwrap();
    near.is_empty()
}

pub fn length(way: &[Vec3]) -> f32 {
    way.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// The level at the end of a way, of a noise that loses half at each right angle.
pub fn level_by(way: &[Vec3], loudness: f32) -> f32 {
    let bend: f32 = way.windows(3).map(|it| (it[1] - it[0]).angle_between(it[2] - it[1])).sum();
    loudness * 0.5f32.powf(bend.to_degrees() / 90.0) / length(way).max(1.0)
}
