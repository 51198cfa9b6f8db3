//! A projectile that has touched something, and the points of the world that are nearest to it.
//!
//! Such a projectile is a ball, however thin it was fired, and keeps a skin of air around itself. A point that lies
//! on a surface is on neither side of it, but a ball always is on one.

use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::listeners::Waypoint;
use super::notes::{Mark, Support};
use super::simulation::NESTING;
use super::substep::Clock;
use crate::base::math;
use crate::base::tolerance::{SAME_SURFACE, longest_standoff, skin_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::distance::closest_points::separate_point;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape;
use crate::geometry::span::Span;
use crate::world::ShapeWorld;

/// How often a ray is turned to the normal that it found, to find the nearest point of a curved surface.
const MAX_DESCENTS: usize = 5;

/// A projectile as a ball, with the world that it moves in and the filters on what it can hit.
pub(super) struct Ball<'a, 'b, W: ShapeWorld + ?Sized> {
    pub world: &'a W,
    pub clock: Clock,
    /// The radius that the game gave the projectile, which may be zero.
    pub radius: f32,
    pub keep: &'b dyn Fn(W::Id) -> bool,
    pub marks: &'b [Mark],
}

/// A point of a collider that is nearest to the ball's centre, and how near.
pub(super) struct Nearest<Id> {
    pub hit: Hit<Id>,
    pub normal: DVec3,
    pub distance: f64,
}

pub(super) type Found<Id> = SmallVec<[Nearest<Id>; NESTING]>;

impl<W: ShapeWorld + ?Sized> Ball<'_, '_, W> {
    pub fn radius_at(&self, position: DVec3) -> f64 {
        f64::from(self.radius).max(skin_at(position))
    }

    pub fn is_marked(&self, id: W::Id) -> bool {
        self.marks.iter().any(|mark| mark.key == self.world.key(id))
    }

    pub fn is_support(&self, id: W::Id, supports: &[Support]) -> bool {
        supports.iter().any(|support| support.key == self.world.key(id))
    }

    /// Whether anything is within `metres` of the ball.
    pub fn is_near_anything(&self, at: Waypoint, metres: f64) -> bool {
        !self.nearest(at, self.radius_at(at.0) + metres, &[]).is_empty()
    }

    /// The nearest point of each part that is within `reach` of the centre. A collider that the ball has been let into
    /// is left out, unless it is one of the `supports`.
    pub fn nearest(&self, at: Waypoint, reach: f64, supports: &[Support]) -> Found<W::Id> {
        let mut found = Found::new();
        let keep = &|id| (self.keep)(id) && (!self.is_marked(id) || self.is_support(id, supports));
        self.world.visit(DAabb::between(at.0, at.0).padded(reach).to_aabb(), &mut |collider| {
            if keep(collider.id) {
                let instant = Span::instant(self.clock.fraction(at.1));
                nearest_parts(&collider.with_id(()), (at.0, instant), reach, &mut |it| {
                    found.push(Nearest {
                        hit: it.hit.with_id(collider.id),
                        normal: it.normal,
                        distance: it.distance,
                    });
                });
            }
            ControlFlow::Continue(())
        });
        if !self.world.shows_every_shape() {
            // Every normal is within 55 degrees of some axis, so these rays find any face that is in reach.
            let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            for way in supports.iter().map(|support| -support.normal.as_dvec3()).chain(axes) {
                let nearest = Ball { keep, ..*self }.nearest_by_rays(at, way, reach, &mut found);
                found.extend(nearest.filter(|nearest| nearest.distance <= reach));
            }
        }
        let order = |it: &Nearest<W::Id>| (it.distance, self.world.key(it.hit.id), it.hit.part);
        found.sort_unstable_by(|a, b| {
            order(a).partial_cmp(&order(b)).unwrap_or(core::cmp::Ordering::Equal)
        });
        found
    }

    /// Finds the face that lies along `way` from the centre, among colliders that show no shape. It also adds to
    /// `found` any collider that the centre is in, and the far side of any valley.
    fn nearest_by_rays(
        &self,
        (center, time): Waypoint,
        way: DVec3,
        reach: f64,
        found: &mut Found<W::Id>,
    ) -> Option<Nearest<W::Id>> {
        // Engines are unreliable on very short rays, so it looks farther than it needs.
        let length = 1.75 * reach + longest_standoff(center);
        let cast = |way: DVec3, found: &mut Found<W::Id>| loop {
            let is_around =
                |id| found.iter().any(|it| it.hit.id == id && it.hit.face == Face::Inside);
            let keep = |id| self.world.collider(id).is_none() && !is_around(id) && (self.keep)(id);
            let ray = self.clock.ray((center, time), (center + way * length, time));
            let hit = self.world.cast(&ray, &keep)?;
            if hit.face != Face::Inside || is_around(hit.id) {
                // A hit's fraction is more precise than its point.
                return Some((hit, center - ray.point(hit.fraction.into())));
            }
            found.push(Nearest { hit, normal: hit.normal.as_dvec3(), distance: 0.0 });
        };
        let (mut way, (mut hit, mut offset)) = (way, cast(way, found)?);
        for _ in 0..MAX_DESCENTS {
            let normal = hit.normal.as_dvec3().normalize_or(-way);
            if offset.dot(normal) > reach || -normal.dot(way) >= SAME_SURFACE {
                return Some(Nearest { hit, normal, distance: offset.dot(normal).max(0.0) });
            }
            let is_nearer = |(_, foot): &(Hit<W::Id>, DVec3)| {
                foot.length() <= offset.length() + 0.5 * skin_at(center)
            };
            let Some(foot) = cast(-normal, found).filter(is_nearer) else { break };
            // A face that has another in front of it is the far side of a valley, which the ball may lie on too.
            let distance = offset.dot(normal);
            if foot.1.length() < distance && foot.0.normal.as_dvec3().dot(normal) < SAME_SURFACE {
                found.push(Nearest { hit, normal, distance });
            }
            (way, (hit, offset)) = (-normal, foot);
        }
        // The face ends before it reaches the point under the centre, so the hit stands for its edge.
        Some(Nearest {
            hit: Hit { normal: -way.as_vec3(), ..hit },
            normal: -way,
            distance: offset.length(),
        })
    }
}

/// Gives the nearest point of each part of a collider that is within `reach` of `center` at an instant.
fn nearest_parts(
    collider: &Collider,
    (center, instant): (DVec3, Span),
    reach: f64,
    found: &mut dyn FnMut(Nearest<()>),
) {
    let Some(piece) = collider.pieces(instant).next() else { return };
    let transform = piece.collider.motion.path(piece.local).start();
    let local = transform.local_point(center);
    let region = Neighborhood { bounds: DAabb::between(local, local), reach };
    sub_shape::traverse(piece.collider.shape_ref(), &region, &mut |part| {
        let placement = part.transform();
        let plane = separate_point(&part.convex, placement.local_point(local));
        let distance = plane.map_or(0.0, |plane| plane.distance - part.convex.radius).max(0.0);
        if distance <= reach {
            let outward = plane.map_or(DVec3::ZERO, |plane| plane.normal);
            let face = match part.convex.core {
                _ if distance == 0.0 => Face::Inside,
                Core::Triangle([a, b, c])
                    if part.convex.is_sheet() && (b - a).cross(c - a).dot(outward) < 0.0 =>
                {
                    Face::Back
                }
                _ => Face::Front,
            };
            let normal = math::unit_or_any(transform.basis * (placement.basis * outward));
            let point: Vec3 = (center - normal * distance).as_vec3();
            found(Nearest {
                hit: Hit::new((), 0.0, (point, normal.as_vec3()), face, part.index),
                normal,
                distance,
            });
        }
        reach
    });
}
