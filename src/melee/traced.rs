//! A stroke's contacts with the colliders that show no shape, by a grid of rays.

use glam::DVec3;
use smallvec::SmallVec;

use super::candidates::Candidates;
use super::event::{MeleeEvent, WeaponPoint};
use super::weapon_sweep::{Stroke, WeaponSweep, state_within};
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::skin_at;
use crate::base::{check, math};
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::Exclusions;
use crate::geometry::span::Span;
use crate::geometry::sweep::wires::Wires;
use crate::geometry::transform::DTransform;
use crate::world::{BATCH, RayWorld, ShapeWorld};

/// The ray along a wire of a part that is at `transform`, at one fraction.
fn wire_ray(transform: &DTransform, from: DVec3, to: DVec3, when: f32) -> Ray {
    Ray::new(transform.point(from).as_vec3(), transform.point(to).as_vec3()).during(when..when)
}

/// Refuses a weapon sweep that would take too many rays.
pub(super) fn check_rays(sweep: WeaponSweep, gap: f32) -> Result<()> {
    let mut rays = 0.0;
    sweep.strokes(Span::WHOLE).try_for_each(|stroke| {
        rays += Wires::new(&stroke.swept, gap).rays();
        check::divisions("the number of rays that this gap needs", math::divisions(rays))
    })
}

/// The world moves with the stroke, unless it is `frozen` at a fraction of its step.
pub(super) fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    (world, frozen): (&W, Option<f32>),
    stroke: &Stroke,
    gap: f32,
    found: &mut Candidates<W::Id, Owner>,
) {
    let wires = Wires::new(&stroke.swept, gap);
    // A step has been checked already. This bounds the look ahead for a hitbox's rank.
    if wires.rays() > 2.0 * MAX_DIVISIONS as f64 {
        return;
    }
    let weapon_point = &|_: usize, hit: &Hit<W::Id>| {
        let point = hit.point.as_dvec3();
        stroke.weapon_point(stroke.along(point, hit.fraction), point, hit.fraction, None)
    };
    let keep = &|id| world.collider(id).is_none();
    let mut batcher =
        RayBatcher::new(Tracing { world, frozen, gap: gap.into(), keep, weapon_point }, found);
    wires.each_ray(world.knows_motion(), |ray| {
        batcher.push(0, Ray { span: stroke.span.part(ray.span), ..ray })
    });
    batcher.flush();
}

/// The latest fraction before `cut` at which the wires are just clear of `blocker`, by bisection.
///
/// The grid finds a contact up to a gap late, and rays cannot tell a weapon that rests on a sheet from
/// one that is through it. From this fraction the next swing can draw back, and cannot go on.
pub(super) fn last_clear<W: RayWorld + ?Sized>(
    world: &W,
    blocker: W::Id,
    sweep: &WeaponSweep,
    cut: f32,
    gap: f32,
) -> f32 {
    let strokes_at = |when: f32| {
        (0..sweep.weapon.part_count()).filter_map(move |part| sweep.stroke_at(part, when))
    };
    let touches = |when: f32| {
        strokes_at(when).any(|stroke| {
            let (transform, mut found) = (stroke.state_at(when).transform, false);
            Wires::new(&stroke.swept, gap).each(|from, to| {
                found = found
                    || world.any_hit(&wire_ray(&transform, from, to, when), &|id| id == blocker);
            });
            found
        })
    };
    // The fractions in which the weapon goes at most a gap, and a clearance.
    let intervals = strokes_at(cut)
        .map(|stroke| stroke.span.length() / Wires::new(&stroke.swept, gap).instants() as f64);
    let interval = intervals.fold(1.0, f64::min);
    let margin =
        2.0 * skin_at(sweep.tracks.segment_at(None, cut).pose_at(cut).translation.as_dvec3());
    let margin = interval * (margin / f64::from(gap)).min(1.0);
    let (mut clear, mut late) = ((f64::from(cut) - interval).max(0.0), f64::from(cut));
    while late - clear > margin.max(f32::EPSILON.into()) {
        let middle = 0.5 * (clear + late);
        *(if touches(middle as f32) { &mut late } else { &mut clear }) = middle;
    }
    (clear - margin).max(0.0) as f32
}

/// How far the point of `hit` would go in the whole step as its collider then moves, if the world knows.
fn surface_velocity<W: RayWorld + ?Sized>(world: &W, hit: &Hit<W::Id>) -> Option<DVec3> {
    let piece = |collider: Collider<W::Id>| {
        let piece = collider.pieces(Span::instant(hit.fraction)).next()?;
        Some((piece.collider.motion, piece.motion_span))
    };
    let whole = || Some((world.motion_of(hit.id)?, Span::WHOLE));
    let (motion, span) = world.shape_of(hit.id).map_or_else(whole, piece)?;
    motion.validate().ok()?;
    Some(state_within(&motion.path(Span::WHOLE), span, hit.fraction).velocity_at(hit.point.into()))
}

/// What a batch of rays is cast at, and how its hits are read.
pub(super) struct Tracing<'a, W: RayWorld + ?Sized> {
    pub world: &'a W,
    /// The fraction of its step at which the world stands still, if it does.
    pub frozen: Option<f32>,
    /// Metres by which a contact may be found late.
    pub gap: f64,
    pub keep: &'a dyn Fn(W::Id) -> bool,
    /// Finds the place on the weapon from a ray's tag and its hit, whose fraction is of the step.
    pub weapon_point: &'a dyn Fn(usize, &Hit<W::Id>) -> WeaponPoint,
}

/// Casts rays in batches, and keeps the first contact with each wanted collider that any of them meets.
pub(super) struct RayBatcher<'a, 'c, W: RayWorld + ?Sized, Owner> {
    tracing: Tracing<'a, W>,
    found: &'a mut Candidates<'c, W::Id, Owner>,
    rays: SmallVec<[Ray; BATCH]>,
    /// Each ray's tag, and when it travels for the weapon, which is not when it does for a frozen world.
    tags: [(usize, Span); BATCH],
}

impl<'a, 'c, W: RayWorld + ?Sized, Owner: Copy> RayBatcher<'a, 'c, W, Owner> {
    pub fn new(tracing: Tracing<'a, W>, found: &'a mut Candidates<'c, W::Id, Owner>) -> Self {
        Self { tracing, found, rays: SmallVec::new(), tags: [(0, Span::WHOLE); BATCH] }
    }

    pub fn push(&mut self, tag: usize, ray: Ray) {
        self.tags[self.rays.len()] = (tag, ray.span);
        self.rays.push(Ray { span: self.tracing.frozen.map_or(ray.span, Span::instant), ..ray });
        if self.rays.len() == BATCH {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let (rays, world, mut hits) =
            (core::mem::take(&mut self.rays), self.tracing.world, [None; BATCH]);
        world.cast_batch(&rays, &|index, id| self.could_improve(index, id), &mut hits);
        for (index, (ray, mut next)) in rays.iter().zip(hits).enumerate() {
            let mut exclusions = Exclusions::new();
            while let Some(hit) = next {
                self.keep(self.tags[index], ray, hit);
                next = exclusions.cast_without(hit.id, |left| {
                    world.cast(ray, &|id| left(id) && self.could_improve(index, id))
                });
            }
        }
    }

    fn could_improve(&self, ray: usize, id: W::Id) -> bool {
        self.found.outcome(id, self.tags[ray].1.start).is_some() && (self.tracing.keep)(id)
    }

    /// Takes a ray's first hit on a collider.
    fn keep(&mut self, (tag, span): (usize, Span), ray: &Ray, first: Hit<W::Id>) -> Option<()> {
        let Tracing { world, gap, weapon_point, .. } = self.tracing;
        let (outcome, when) = (self.found.outcome(first.id, 0.0)?, |hit: &Hit<W::Id>| {
            ray.span.at(hit.fraction.into())
        });
        let mut hit = first;
        if let Some(scrapes) = self.found.scrapes_for(&outcome) {
            let mut passed = 0..MAX_DIVISIONS;
            while scrapes.cover_hit(world, &hit, when(&hit)) && passed.next().is_some() {
                hit = world.cast_after(ray, &hit, &|id| id == first.id)?;
            }
        }
        hit.fraction = span.at(hit.fraction.into());
        let mut weapon_point = weapon_point(tag, &hit);
        if self.tracing.frozen.is_none() {
            weapon_point.velocity -= surface_velocity(world, &hit).unwrap_or_default();
        }
        // A wire that is in a solid tells nothing of its surface. The way that the wire came in does.
        if hit.face == Face::Inside && hit.fraction > 0.0 {
            let from = hit.point - (weapon_point.velocity.normalize_or_zero() * gap).as_vec3();
            let way_in = world
                .cast(&Ray::new(from, hit.point).during(ray.span.start..ray.span.start), &|id| {
                    id == hit.id
                });
            hit.normal = way_in
                .filter(|way_in| way_in.face != Face::Inside)
                .map_or(hit.normal, |way_in| way_in.normal);
        }
        self.found.offer(MeleeEvent::new(outcome, &hit, weapon_point));
        Some(())
    }
}
