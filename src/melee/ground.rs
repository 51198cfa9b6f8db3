//! Finely divided ground as one surface: a layer about its mean plane.
//!
//! Each of its faces has a plane of its own. Without this, each would be a contact and another search.

use glam::{DVec3, Vec3};

use super::scrapes::Scrape;
use crate::base::math;
use crate::base::tolerance::{ROUGH_DEPTH, ROUGH_FACE, ROUGH_GRAIN, ROUGHNESS, TOUCH, accuracy_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::transform::DTransform;
use crate::world::{Key, RayWorld};

/// Metres from a contact at which the ground is measured: far enough that its bumps hardly tilt the plane,
/// or else near enough to land on a narrow strip.
const SPREADS: [f64; 2] = [0.3, 0.08];

/// A probe's length each way, in spreads. It lands though the face that was touched leans by 75 degrees.
const PROBE_LENGTH: f64 = 4.0;

/// A patch of one collider that a swing has gone on along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ground {
    pub key: Key,
    pub point: Vec3,
    pub normal: Vec3,
    /// Metres that it may lie to either side of that plane.
    pub roughness: f32,
}

impl Ground {
    /// The plane through three points of the collider `id` around `scrape`, at a fraction of the world's
    /// step. `None` for one convex shape, or a surface that is too small to be ground.
    pub fn around<W: RayWorld + ?Sized>(
        world: &W,
        id: W::Id,
        scrape: &Scrape,
        fraction: f32,
    ) -> Option<Self> {
        if scrape.part.is_none() && world.shape_of(id).is_some() {
            return None;
        }
        let (point, up) = (scrape.point.as_dvec3(), scrape.normal.as_dvec3().try_normalize()?);
        let cast = |from: DVec3, way: DVec3| {
            let ray = Ray::new(from.as_vec3(), (from + way).as_vec3()).during(fraction..fraction);
            world.cast(&ray, &|other| other == id)
        };
        // Each probe takes the surface that is nearest to the face's plane, and so never a roof above it.
        let probe = |turns: f64, spread: f64| {
            let (from, way) =
                (point + math::around(up, 0.0, turns) * spread, up * (spread * PROBE_LENGTH));
            let below = cast(from, -way);
            let hit = match below {
                Some(below) if below.face == Face::Inside => cast(from + way, -way)?,
                Some(below) => cast(from, way * f64::from(below.fraction)).unwrap_or(below),
                None => cast(from, way)?,
            };
            (hit.face != Face::Inside).then(|| hit.point.as_dvec3())
        };
        let [a, b, c] = SPREADS.into_iter().find_map(|spread| {
            Some([probe(0.0, spread)?, probe(1.0 / 3.0, spread)?, probe(2.0 / 3.0, spread)?])
        })?;
        let normal = (b - a).cross(c - a).try_normalize()?;
        let is_flat = [a, b, c].into_iter().all(|point| scrape.height_of(point).abs() <= 1.0);
        Some(Self {
            key: scrape.key,
            point: ((a + b + c) / 3.0).as_vec3(),
            normal: (normal * normal.dot(up).signum()).as_vec3(),
            roughness: if is_flat { accuracy_at(point) as f32 } else { ROUGHNESS },
        })
    }

    pub fn holds_point(&self, point: DVec3) -> bool {
        (point - self.point.as_dvec3()).dot(self.normal.into()).abs() <= self.roughness.into()
    }

    /// The same in the space of its collider, which is at `body`.
    pub fn seen_from(&self, body: &DTransform) -> Layer {
        let up = body.local_vector(self.normal.into());
        Layer {
            up,
            level: body.local_point(self.point.into()).dot(up),
            roughness: self.roughness.into(),
        }
    }
}

/// The points whose height along `up` is within `roughness` of `level`.
pub(super) struct Layer {
    up: DVec3,
    level: f64,
    roughness: f64,
}

impl Layer {
    /// Whether it [holds](Self::holds) any triangle that is within `bounds`, by more than rounding.
    #[inline]
    pub fn holds_triangles_in(&self, bounds: &DAabb) -> bool {
        let half = bounds.half_extents();
        let farthest = (bounds.center().dot(self.up) - self.level).abs() + half.dot(self.up.abs());
        farthest + TOUCH <= self.roughness && 2.0 * half.max_element() + TOUCH <= ROUGH_FACE
    }

    /// Whether `part` is a small piece of this ground. It takes a few products, and spares the part's sweep.
    #[inline]
    pub fn holds(&self, part: &SubShape) -> bool {
        if let (Core::Triangle([a, b, c]), None) = (&part.convex.core, part.placement) {
            let is_within =
                |corner: &DVec3| (corner.dot(self.up) - self.level).abs() <= self.roughness;
            let length = (a.max(*b).max(*c) - a.min(*b).min(*c)).max_element();
            return is_within(a) & is_within(b) & is_within(c) & (length <= ROUGH_FACE);
        }
        let bounds = part.convex.bounds(&part.transform());
        let half = bounds.half_extents();
        let top = bounds.center().dot(self.up) + half.dot(self.up.abs()) - self.level;
        2.0 * half.max_element() <= ROUGH_GRAIN && (-ROUGH_DEPTH..=self.roughness).contains(&top)
    }
}
