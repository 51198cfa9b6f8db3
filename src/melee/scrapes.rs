//! The surfaces that a swing has been let go on along, and what else counts as the same surface.
//!
//! A blade that is sunk in a floor goes on to meet the edges of the next triangles or tiles, which are
//! buried. Those are told from a wall by their reaching no higher than the floor's plane.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};

use crate::base::tolerance::{SAME_SCRAPE, SCRAPE_SLOPE, accuracy_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::transform::DTransform;
use crate::world::{Key, RayWorld};

/// The most that are remembered, and the most in one step: the next stops the swing.
pub(super) const MAX_SCRAPES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scrape {
    pub key: Key,
    pub part: Option<u32>,
    pub point: Vec3,
    pub normal: Vec3,
}

impl Scrape {
    /// How far `point` is above the plane, in units of how well that is known there.
    fn height_of(&self, point: DVec3) -> f64 {
        let offset = point - self.point.as_dvec3();
        offset.dot(self.normal.as_dvec3()) / (accuracy_at(point) + offset.length() * SCRAPE_SLOPE)
    }
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scrapes(pub Vec<Scrape>);

impl Scrapes {
    pub fn add(&mut self, scrape: Scrape) {
        if self.0.len() >= MAX_SCRAPES {
            self.0.remove(0);
        }
        self.0.push(scrape);
    }

    /// Whether a part of the collider with `key`, which is at `body`, is of a surface that is scraped.
    pub fn cover_part(&self, key: Key, part: &SubShape, body: &DTransform) -> bool {
        let (transform, convex) = (body.then(&part.transform()), &part.convex);
        let is_level_with = |scrape: &Scrape| {
            let up = scrape.normal.as_dvec3();
            let top = || {
                transform.point(convex.core.support(transform.local_vector(up)))
                    + up * convex.radius
            };
            !matches!(convex.core, Core::HalfSpace(_) | Core::Opaque(_))
                && scrape.height_of(top()).abs() <= 1.0
        };
        self.0
            .iter()
            .any(|scrape| (scrape.key, scrape.part) == (key, part.index) || is_level_with(scrape))
    }

    /// The same for the hit of a ray, at a fraction of the world's step.
    pub fn cover_hit<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        hit: &Hit<W::Id>,
        fraction: f32,
    ) -> bool {
        let (key, point) = (world.key(hit.id), hit.point.as_dvec3());
        self.0.iter().any(|scrape| {
            let is_alike =
                hit.face == Face::Inside || scrape.normal.dot(hit.normal).abs() >= SAME_SCRAPE;
            // It is buried if a ray from above the plane meets the same collider there.
            let is_buried = || {
                let up = scrape.normal.as_dvec3();
                let above = point
                    + up * ((scrape.point.as_dvec3() - point).dot(up) + 4.0 * accuracy_at(point));
                let below = point - up * (4.0 * accuracy_at(point));
                let depth = if hit.face == Face::Inside { 0.0 } else { accuracy_at(point) };
                let inward = -hit.normal.as_dvec3() * depth;
                let probe = Ray::new((above + inward).as_vec3(), (below + inward).as_vec3())
                    .during(fraction..fraction);
                let top =
                    world.cast(&probe, &|id| id == hit.id).filter(|top| top.face != Face::Inside);
                top.is_some_and(|top| scrape.height_of(top.point.as_dvec3()).abs() <= 1.0)
            };
            (is_alike && (scrape.key, scrape.part) == (key, hit.part))
                || (scrape.height_of(point) <= 1.0 && is_buried())
        })
    }
}
