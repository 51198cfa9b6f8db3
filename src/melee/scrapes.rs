//! The surfaces that a swing has been let go on along, and what else counts as the same surface.
//!
//! A blade that is sunk in a floor goes on to meet the edges of the next triangles or tiles, which are
//! buried. Those are told from a wall by their reaching no higher than the floor's plane, and from the
//! far side of a gap by there being floor in front of them. Rough ground has no such plane, and is
//! remembered as a [`Ground`].

use alloc::vec::Vec;

use glam::{DVec3, Vec3};

use super::ground::Ground;
use crate::base::tolerance::{SAME_SCRAPE, SCRAPE_SLOPE, accuracy_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::transform::DTransform;
use crate::world::{Key, RayWorld};

/// The most that are remembered, and the most in one step: the next stops the swing.
pub(super) const MAX_SCRAPES: usize = 256;

/// The most patches of ground that are remembered. Each part near a blade is compared with them all.
pub(super) const MAX_GROUNDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scrape {
    pub key: Key,
    pub part: Option<u32>,
    pub point: Vec3,
    pub normal: Vec3,
}

impl Scrape {
    /// How far `point` is above the plane, in units of how well that is known there.
    pub fn height_of(&self, point: DVec3) -> f64 {
        let offset = point - self.point.as_dvec3();
        offset.dot(self.normal.as_dvec3()) / (accuracy_at(point) + offset.length() * SCRAPE_SLOPE)
    }

    /// Whether a hit that is flush with the plane is on a side that faces open air, as a door's jamb does.
    fn is_across_a_gap<W: RayWorld + ?Sized, Id>(
        &self,
        world: &W,
        hit: &Hit<Id>,
        fraction: f32,
    ) -> bool {
        if hit.face == Face::Inside || self.normal.dot(hit.normal).abs() >= SAME_SCRAPE {
            return false;
        }
        let (point, up) = (hit.point.as_dvec3(), self.normal.as_dvec3());
        let outward = hit.normal.as_dvec3().reject_from_normalized(up).normalize_or_zero();
        let margin =
            4.0 * (accuracy_at(point) + point.distance(self.point.as_dvec3()) * SCRAPE_SLOPE);
        let before = point + up * (self.point.as_dvec3() - point).dot(up) + outward * margin;
        let [above, below] = [margin, -margin].map(|height| (before + up * height).as_vec3());
        !world.any_hit(&Ray::new(above, below).during(fraction..fraction), &|_| true)
    }
}

/// Each list is oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scrapes {
    pub faces: Vec<Scrape>,
    pub grounds: Vec<Ground>,
}

impl Scrapes {
    pub fn add(&mut self, scrape: Scrape, ground: Option<Ground>) {
        if self.faces.len() >= MAX_SCRAPES {
            self.faces.remove(0);
        }
        if ground.is_some() && self.grounds.len() >= MAX_GROUNDS {
            self.grounds.remove(0);
        }
        self.faces.push(scrape);
        self.grounds.extend(ground);
    }

    pub fn clear(&mut self) {
        self.faces.clear();
        self.grounds.clear();
    }

    /// Gives each of its points that is in the world's space.
    pub fn each_point(&mut self, point: &mut dyn FnMut(&mut Vec3)) {
        self.faces.iter_mut().for_each(|scrape| point(&mut scrape.point));
        self.grounds.iter_mut().for_each(|ground| point(&mut ground.point));
    }

    /// The patches of one collider, newest first.
    pub fn grounds_of(&self, key: Key) -> impl Iterator<Item = &Ground> {
        self.grounds.iter().rev().filter(move |ground| ground.key == key)
    }

    /// Whether this is a part that has itself been scraped.
    pub fn has_part(&self, key: Key, part: Option<u32>) -> bool {
        self.faces.iter().any(|scrape| (scrape.key, scrape.part) == (key, part))
    }

    /// Whether a hit on a part of a collider that is at `body`, at a fraction of the world's step, is on
    /// a surface that is scraped.
    pub fn cover_part<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        part: &SubShape,
        body: &DTransform,
        hit: &Hit,
        fraction: f32,
    ) -> bool {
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
        self.faces
            .iter()
            .any(|scrape| is_level_with(scrape) && !scrape.is_across_a_gap(world, hit, fraction))
    }

    /// The same for the hit of a ray, at a fraction of the world's step.
    pub fn cover_hit<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        hit: &Hit<W::Id>,
        fraction: f32,
    ) -> bool {
        let (key, point) = (world.key(hit.id), hit.point.as_dvec3());
        if self.grounds_of(key).any(|ground| ground.holds_point(point)) {
            return true;
        }
        self.faces.iter().any(|scrape| {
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
                || (scrape.height_of(point) <= 1.0
                    && is_buried()
                    && !scrape.is_across_a_gap(world, hit, fraction))
        })
    }
}
