//! Points that cover a body's outline as a blast sees it, each weighted by its solid angle.
//!
//! A ray from the centre that meets a collider leaves its bounding box through a far face. Those faces
//! are cut into cells of about one solid angle, and a ray through each cell is tried on the collider.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};

use crate::base::math;
use crate::base::tolerance::accuracy_at;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::ray::local_ray::LocalRay;
use crate::geometry::transform::DTransform;
use crate::vision::target::BodyPoint;

/// A body's boxes are cut into at least this many cells, which puts a share within about 0.1 of the truth.
pub(super) const CELLS: f64 = 40.0;

/// A collider that fills little of its box is sampled again, four times as finely, up to this often.
const REFINEMENTS: u32 = 3;

/// The most times that a face is halved. It bounds the work for a centre that lies in a face.
const MAX_DEPTH: u32 = 14;

/// The steps of the R2 sequence, which keeps the points of a row of cells from lining up with a wall's top.
const JITTER: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// The place of its collider among the limbs, and its own among that collider's samples.
    pub order: (u32, u32),
    /// The ray from the centre, and how far along that the point is.
    pub ray: DVec3,
    pub fraction: f64,
    pub point: BodyPoint,
}

/// The part of a collider's own box that is in reach.
#[derive(Clone, Copy, Debug)]
pub(super) struct OrientedBox {
    transform: DTransform,
    local: DAabb,
    /// The blast's centre, in the collider's space.
    center: DVec3,
}

/// A rectangle in a face of a box, relative to the blast's centre.
#[derive(Clone, Copy)]
struct Cell {
    middle: DVec3,
    /// It is zero along the face's axis.
    size: DVec3,
    axis: usize,
}

impl Cell {
    fn sides(&self) -> [usize; 2] {
        [(self.axis + 1) % 3, (self.axis + 2) % 3]
    }

    /// Halves it until each piece is small from the centre, and subtends at most `most` steradians.
    fn divide(self, most: f64, depth: u32, found: &mut impl FnMut(&Self, f64)) {
        let ([u, v], squared) = (self.sides(), self.middle.length_squared());
        let area = self.size[u] * self.size[v];
        let angle = area * self.middle[self.axis].abs() / (squared * math::sqrt(squared));
        let is_large = self.size.length_squared() > squared;
        if depth == MAX_DEPTH || !(is_large || angle > most) {
            return found(&self, if angle.is_finite() { angle } else { 0.0 });
        }
        let seen = |side: usize| {
            let along = if is_large { 0.0 } else { self.middle[side] * self.middle[side] };
            self.size[side] * self.size[side] * (squared - along)
        };
        let side = if seen(u) >= seen(v) { u } else { v };
        for way in [-0.25, 0.25] {
            let mut half = self;
            half.middle[side] += self.size[side] * way;
            half.size[side] *= 0.5;
            half.divide(most, depth + 1, found);
        }
    }
}

impl OrientedBox {
    pub fn of<Id: Copy>(collider: &Collider<Id>, center: DVec3, reach: f64) -> Option<Self> {
        let transform = collider.end_transform()?;
        let (bounds, own) = (collider.shape_ref().local_bounds()?, transform.local_point(center));
        let [min, max] = [bounds.min, bounds.max].map(|it| it.max(own - reach).min(own + reach));
        // The padding gives a sheet's box faces, and lets a ray end beyond a box's own.
        let local = DAabb::between(min, max).padded(accuracy_at(center));
        Some(Self { transform, local, center: own })
    }

    pub fn bounds(&self) -> DAabb {
        self.local.placed(&self.transform)
    }

    /// How far along a ray from the blast's centre it first meets the collider. The ball around the box is tried first.
    pub fn caster(&self, collider: &Collider) -> impl Fn(DVec3) -> Option<f64> {
        let offset = self.transform.basis * (self.local.center() - self.center);
        let tangent = offset.length_squared() - self.local.half_extents().length_squared();
        move |ray| {
            (ray.dot(offset) * ray.dot(offset) >= tangent * ray.length_squared()).then_some(())?;
            self.first(collider, self.transform.local_vector(ray))
        }
    }

    /// The same for a ray in the collider's space.
    #[inline]
    fn first(&self, collider: &Collider, ray: DVec3) -> Option<f64> {
        Some(LocalRay::straight(self.center, ray).cast(collider.shape_ref())?.entry.fraction)
    }

    fn each_cell(&self, most: f64, mut found: impl FnMut(&Cell, f64)) {
        let (offset, half) = (self.local.center() - self.center, self.local.half_extents());
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let mut face = Cell { middle: offset, size: half * 2.0, axis };
            face.middle[axis] += half[axis] * side;
            face.size[axis] = 0.0;
            if face.middle[axis] * side > 0.0 {
                face.divide(most, 0, &mut found);
            }
        }
    }

    /// About how many steradians it subtends.
    pub fn solid_angle(&self) -> f64 {
        let mut total = 0.0;
        self.each_cell(f64::INFINITY, |_, angle| total += angle);
        total
    }

    /// Adds the points at which rays from `center` meet the collider, one for at most `most` steradians.
    pub fn sample(
        &self,
        (collider, limb): (&Collider, u32),
        center: Vec3,
        mut most: f64,
        samples: &mut Vec<Sample>,
    ) {
        let start = samples.len();
        for _ in 0..=REFINEMENTS {
            samples.truncate(start);
            let mut cells = 0;
            self.each_cell(most, |cell, angle| {
                let mut through = cell.middle;
                for (side, step) in cell.sides().into_iter().zip(JITTER) {
                    let turns = 0.5 + step * f64::from(cells + limb % 64);
                    through[side] += cell.size[side] * (turns - f64::from(turns as u32) - 0.5);
                }
                samples.extend(self.first(collider, through).map(|fraction| {
                    let ray = self.transform.basis * through;
                    let place = (center.as_dvec3() + ray * fraction).as_vec3();
                    let point = BodyPoint::new(place, (angle as f32).max(f32::MIN_POSITIVE));
                    Sample { order: (limb, cells), ray, fraction, point }
                }));
                cells += 1;
            });
            // The few cells of a small limb may well miss it, and the body's other limbs make up for that.
            let met = (samples.len() - start) as f64;
            if f64::from(cells) < CELLS / 4.0 || met >= (f64::from(cells) * 0.5).min(CELLS) {
                return;
            }
            most /= 4.0;
        }
    }
}
