//! Sweeps on any world: exact against the shapes that it shows, and by rays against the rest.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::ray_world::{RayWorld, keep_first};
use super::shape_world::ShapeWorld;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::math;
use crate::base::tolerance::{SAME_SURFACE, accuracy_at, joint_at, longest_standoff};
use crate::geometry::clip::Segment;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::{Ray, ray_convex};
use crate::geometry::seams;
use crate::geometry::span::Span;
use crate::geometry::sweep::contact::ContactCollector;
use crate::geometry::sweep::swept_shape::SweptShape;
use crate::geometry::sweep::wires::Wires;

/// Metres between the rays that stand for a shape other than a ball, unless that takes too many.
const GAP: f32 = 0.05;

/// How many rays follow a ball's rim.
const RIM_RAYS: u32 = 6;

/// A ball looks around again at each earlier contact that it finds, as often as a corner has faces.
const MAX_LOOKS: usize = 3;

/// The first collider that a shape touches, as it makes its whole motion during `span`.
pub(super) fn first_touch<W: ShapeWorld + ?Sized>(
    world: &W,
    swept: &SweptShape,
    span: Span,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let mut shown = ContactCollector::new();
    world.visit(swept.capsule.bounds().to_aabb(), &mut |collider| {
        if keep(collider.id) {
            let contact = collider.with_id(()).contact_in_pieces(swept, span, shown.limit(), None);
            shown.offer(collider.id, world.key(collider.id), contact);
        }
        ControlFlow::Continue(())
    });
    let mut first = shown.finish();
    if !world.shows_every_shape() {
        let keep = &|id| keep(id) && world.collider(id).is_none();
        let [a, b] = swept.capsule.ends;
        let is_ball = swept.convex.is_none() && a == b && swept.capsule.path.acceleration(a) == 0.0;
        let traced = if is_ball {
            TracedBall::new(world, swept, span, keep).cast()
        } else {
            by_wires(world, swept, span, keep)
        };
        keep_first(world, &mut first, traced);
    }
    Some(seams::settle_sweep(first?, span, &|ray, also| {
        world.cast(ray, &|id| also(id) && keep(id))
    }))
}

/// The first hit of a grid of rays, which may be up to a gap late.
fn by_wires<W: RayWorld + ?Sized>(
    world: &W,
    swept: &SweptShape,
    span: Span,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let gaps =
        core::iter::successors(Some(GAP), |gap| Some(gap * 2.0).filter(|gap| gap.is_finite()));
    let wires = gaps
        .map(|gap| Wires::new(swept, gap))
        .find(|wires| wires.rays() <= MAX_DIVISIONS as f64)?;
    let mut first = None;
    wires.each_ray(world.knows_motion(), |ray| {
        let hit = world.cast(&Ray { span: span.part(ray.span), ..ray }, keep);
        keep_first(
            world,
            &mut first,
            hit.map(|hit| Hit { fraction: ray.span.at(hit.fraction.into()), ..hit }),
        );
    });
    first
}

/// A ball that moves straight. Rays find the faces near its way, and it then meets the plane of each exactly.
/// It meets an edge as the point that a ray found, and nothing gets past the ray of its centre.
struct TracedBall<'a, W: RayWorld + ?Sized> {
    world: &'a W,
    path: Segment,
    radius: f64,
    keep: &'a dyn Fn(W::Id) -> bool,
}

impl<'a, W: RayWorld + ?Sized> TracedBall<'a, W> {
    fn new(world: &'a W, swept: &SweptShape, span: Span, keep: &'a dyn Fn(W::Id) -> bool) -> Self {
        let ([from, _], [to, _]) = (swept.capsule.ends_at(0.0), swept.capsule.ends_at(1.0));
        // A leaving ball may sink in as far as the accuracy.
        let slimming = if swept.capsule.leaving { accuracy_at(from) } else { 0.0 };
        let path = Segment { origin: from, delta: to - from, start: 0.0, end: 1.0, span };
        Self { world, path, radius: (swept.capsule.radius - slimming).max(0.0), keep }
    }

    fn cast(&self) -> Option<Hit<W::Id>> {
        let Segment { origin, delta, span, .. } = self.path;
        let along = |offset: DVec3| Segment::ray(origin + offset, origin + delta + offset, span);
        let center = self.world.cast(&along(DVec3::ZERO), self.keep);
        if self.radius == 0.0 || center.is_some_and(|hit| hit.face == Face::Inside) {
            return center;
        }
        let mut seen = SmallVec::new();
        let mut first = center.map(|hit| self.touch(&hit, hit.fraction.into()).unwrap_or(hit));
        self.look_around(0.0, &mut first, &mut seen);
        for ray in 0..if delta == DVec3::ZERO && !self.world.knows_motion() { 0 } else { RIM_RAYS }
        {
            let side =
                math::around(math::unit_or_any(delta), 0.0, f64::from(ray) / f64::from(RIM_RAYS));
            let hit = self
                .world
                .cast(&along(side * self.radius), self.keep)
                .filter(|hit| hit.face != Face::Inside);
            keep_first(
                self.world,
                &mut first,
                hit.and_then(|hit| self.touch(&hit, hit.fraction.into())),
            );
        }
        let mut looked = 0.0;
        for _ in 0..MAX_LOOKS {
            let share = first.map_or(1.0, |hit| hit.fraction.into());
            if share == core::mem::replace(&mut looked, share) {
                break;
            }
            self.look_around(share, &mut first, &mut seen);
        }
        first
    }

    /// Casts along each axis from the centre. Any face that the ball is in is within 55 degrees of one.
    fn look_around(
        &self,
        share: f64,
        first: &mut Option<Hit<W::Id>>,
        seen: &mut SmallVec<[Hit<W::Id>; 24]>,
    ) {
        let (center, instant) = (self.path.point(share), Span::instant(self.path.instant(share)));
        for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            // Engines are unreliable on very short rays.
            let length = (1.75 * self.radius).max(longest_standoff(center));
            let spoke = Segment::ray(center, center + axis * length, instant);
            let is_new = |hit: &Hit<W::Id>| {
                hit.face != Face::Inside && !seen.iter().any(|old| old.point == hit.point)
            };
            if let Some(hit) = self.world.cast(&spoke, self.keep).filter(is_new) {
                seen.push(hit);
                keep_first(self.world, first, self.touch(&hit, share));
            }
        }
    }

    /// The ball's first contact with the face that a ray hit, `then` of the way through the sweep.
    fn touch(&self, hit: &Hit<W::Id>, then: f64) -> Option<Hit<W::Id>> {
        self.touch_within(hit, then, MAX_LOOKS)
    }

    /// In a hollow, another face may lie in front of that one's plane. This follows at most `faces` of those.
    fn touch_within(&self, hit: &Hit<W::Id>, then: f64, faces: usize) -> Option<Hit<W::Id>> {
        let motion = self.world.motion_of(hit.id).filter(|motion| motion.is_valid());
        let frame = motion.map(|motion| motion.path(self.path.span));
        // The ball's path as the face sees it. That curves if the face turns, so this is its tangent at the hit.
        let center = self.path.point(then);
        let delta =
            self.path.delta - frame.map_or(DVec3::ZERO, |frame| frame.at(then).velocity_at(center));
        let (from, normal) = (center - delta * then, hit.normal.as_dvec3());
        // The centre is in no solid, and the point's rounding must not make it seem to be.
        let least = joint_at(center);
        let contact = |share: f64, normal: DVec3, depth: f64| Hit {
            fraction: share as f32,
            point: (self.path.point(share) - normal * depth.max(least)).as_vec3(),
            normal: normal.as_vec3(),
            face: if share == 0.0 { Face::Inside } else { hit.face },
            // A ball that comes to a surface from outside has its true normal, even at a seam.
            is_at_edge: hit.is_at_edge && share == 0.0,
            ..*hit
        };
        let offset = from - hit.point.as_dvec3();
        let at_point =
            ray_convex::time_in_ball(self.radius, offset, delta).and_then(|(closest, half)| {
                let share = (closest - half).max(0.0);
                let away = offset + delta * share;
                (share <= 1.0 && closest + half >= 0.0)
                    .then(|| contact(share, away.normalize_or(normal), away.length()))
            });
        let (height, descent) = (hit.height_of(from), -normal.dot(delta));
        let on_plane = if height <= self.radius { 0.0 } else { (height - self.radius) / descent };
        if height <= 0.0 || !(0.0..=1.0).contains(&on_plane) {
            return at_point;
        }
        let (center, depth) = (self.path.point(on_plane), height.min(self.radius));
        let instant = Span::instant(self.path.instant(on_plane));
        let down = Segment::ray(center, center - normal * (depth + accuracy_at(center)), instant);
        let floor = self.world.cast(&down, self.keep);
        if floor.is_some_and(|floor| floor.normal.as_dvec3().dot(normal) >= SAME_SURFACE) {
            return Some(contact(on_plane, normal, depth).with_id(floor?.id));
        }
        let nearer = floor.filter(|floor| faces > 0 && floor.face != Face::Inside);
        let on_nearer = nearer.and_then(|it| self.touch_within(&it, on_plane, faces - 1));
        // A ray's normal may be wrong at an edge, but its point is on a surface. So no plane lets the ball past that.
        on_nearer
            .filter(|it| at_point.is_none_or(|point| it.fraction <= point.fraction))
            .or(at_point)
    }
}
