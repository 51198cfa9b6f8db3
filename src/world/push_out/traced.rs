//! What a body is in, among colliders that show no shape. Rays go out from its axis like spokes.

use glam::DVec3;

use super::obstacles::{Body, Deepest, REMEMBERED, Surroundings};
use crate::base::math;
use crate::base::tolerance::{SAME_SURFACE, longest_standoff};
use crate::geometry::distance::half_spaces::HalfSpace;
use crate::geometry::distance::penetration::{BURIED, axes, diagonals, ring};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::key::Key;

/// Spokes start from points a radius apart along the axis, unless that takes more than this many gaps.
const MOST_GAPS: usize = 8;

/// A spoke's length in radii. Any face is within 37 degrees of square to one, and an edge needs a little more.
const SPOKE: f64 = 1.5;

/// The cosine of the angle, about 45 degrees, beyond which a normal is that of the face across an edge.
const SAME_FACE: f32 = 0.7;

/// How often the angle to an edge is halved, which places it within a hundredth of a radius.
const BISECTIONS: usize = 6;

impl Surroundings<'_> {
    pub(super) fn trace(&self, body: &Body, reach: f64, deepest: &mut Deepest) {
        let (center, [a, b]) = (body.center(), body.ends);
        if let Some(hit) = [center, a, b].into_iter().find_map(|to| self.cast_hidden(center, to)) {
            let Some(obstacle) = deepest.offer(BURIED, (hit.id, None)) else { return };
            if hit.face == Face::Inside {
                let surfaces = axes().filter_map(|way| self.surface_of(hit.id, body, way, reach));
                surfaces.for_each(|hit| obstacle.add_exit(exit_by(body, &hit)));
            } else {
                // How far the face goes is not known, so a way round it is tried a radius at a time.
                obstacle.add_exit(exit_by(body, &hit));
                let aside = ring(hit.normal.as_dvec3(), 0.0);
                aside.for_each(|normal| {
                    obstacle.add_exit(HalfSpace { normal, offset: body.radius })
                });
            }
            return;
        }
        let gaps =
            if a == b { 0 } else { math::divisions(a.distance(b) / body.radius).min(MOST_GAPS) };
        let hubs = (0..=gaps).map(|hub| a.lerp(b, hub as f64 / gaps.max(1) as f64));
        let spokes = hubs.flat_map(|hub| {
            axes().chain(diagonals()).map(move |way| (hub, way * (SPOKE * body.radius)))
        });
        // A thin thing, such as a table's top, may slip between the spokes once the body has moved.
        let (mut known, on_axis) =
            (self.known.take(), |point| a.lerp(b, math::nearest_along(a, b - a, point)));
        let toward_known =
            known.iter().map(|&point| (on_axis(point), (point - on_axis(point)) * SPOKE));
        let mut newest = None;
        for hit in
            spokes.chain(toward_known).filter_map(|(hub, spoke)| self.nearest_by(body, hub, spoke))
        {
            let (point, face) = (hit.point.as_dvec3(), hit.normal.as_dvec3());
            let (normal, distance) = (on_axis(point) - point).normalize_and_length();
            if let Some(obstacle) = deepest.offer(body.radius - distance, (hit.id, None)) {
                let normal = if normal.dot(face) >= SAME_SURFACE { face } else { normal };
                obstacle.add_exit(body.in_front_of(point, normal));
                ring(normal, 0.5).for_each(|way| obstacle.add_exit(body.in_front_of(point, way)));
                // Just under the surface, so that a ray at an edge hits.
                newest = Some(point - face * body.skin());
            }
        }
        let is_new =
            |point: &DVec3| known.iter().all(|old| old.distance(*point) > 0.25 * body.radius);
        if let Some(point) = newest.filter(is_new) {
            // The first points are nearest to where the body started, so the last one gives way.
            known.truncate(REMEMBERED - 1);
            known.push(point);
        }
        self.known.set(known);
    }

    /// The nearest point of the face that one spoke finds, if the body may reach that.
    fn nearest_by(&self, body: &Body, hub: DVec3, spoke: DVec3) -> Option<Hit<Key>> {
        // Engines are unreliable on very short rays.
        let (way, length) = (math::unit_or_any(spoke), spoke.length().max(longest_standoff(hub)));
        let spoke = |way: DVec3| self.cast_hidden(hub, hub + math::unit_or_any(way) * length);
        let mut nearest =
            spoke(way).filter(|hit| hit.height_of(hub) < body.radius - body.skin())?;
        let (mut hits, mut misses) = (way, -nearest.normal.as_dvec3());
        if let Some(foot) = spoke(misses).filter(|foot| foot.fraction <= nearest.fraction) {
            return Some(foot);
        }
        // The face ends before it passes the hub, so its edge lies between the two spokes.
        for _ in 0..BISECTIONS {
            let between = (hits + misses) * 0.5;
            let is_nearer = |hit: &Hit<Key>| {
                hit.fraction <= nearest.fraction && hit.normal.dot(nearest.normal) >= SAME_FACE
            };
            match spoke(between).filter(is_nearer) {
                Some(hit) => (hits, nearest) = (between, hit),
                None => misses = between,
            }
        }
        Some(nearest)
    }

    /// Where a solid that holds the body's centre ends, found by casting back from ever farther along `way`.
    fn surface_of(&self, key: Key, body: &Body, way: DVec3, reach: f64) -> Option<Hit<Key>> {
        let (center, first) = (body.center(), body.radius.max(longest_standoff(body.center())));
        let lengths = core::iter::successors(Some(first), |&length| {
            (length < 2.0 * reach).then_some(2.0 * length)
        });
        let back = |length: f64| {
            (self.cast)(
                &Ray::new((center + way * length).as_vec3(), center.as_vec3()),
                &|other, _| other == key,
            )
        };
        lengths.filter_map(back).find(|hit| hit.face != Face::Inside)
    }

    fn cast_hidden(&self, from: DVec3, to: DVec3) -> Option<Hit<Key>> {
        (self.cast)(&Ray::new(from.as_vec3(), to.as_vec3()), &|_, is_shown| !is_shown)
    }
}

fn exit_by(body: &Body, hit: &Hit<Key>) -> HalfSpace {
    body.in_front_of(hit.point.as_dvec3(), hit.normal.as_dvec3())
}
