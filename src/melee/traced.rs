//! A stroke's contacts with a world that has only rays: a grid of rays with no hole wider than the gap.
//!
//! The weapon is drawn as straight wires. Rays along each wire, at instants a gap apart, catch what
//! stands across the swing. Rays that follow points a gap apart on each wire catch what lies along it.

use glam::DVec3;
use smallvec::SmallVec;

use super::candidates::Candidates;
use super::event::{MeleeEvent, WeaponPoint};
use super::weapon_sweep::{Stroke, WeaponSweep};
use super::wires::Wires;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::clearance_at;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::Exclusions;
use crate::geometry::span::Span;
use crate::geometry::transform::DTransform;
use crate::world::{BATCH, RayWorld, Window};

/// The ray along a wire of a part that is at `transform`, at one fraction.
fn wire_ray(transform: &DTransform, from: DVec3, to: DVec3, when: f32) -> Ray {
    Ray::new(transform.point(from).as_vec3(), transform.point(to).as_vec3()).during(when..when)
}

pub(super) fn gather<W: RayWorld + ?Sized, Owner: Copy>(
    world: &Window<W>,
    stroke: &Stroke,
    gap: f32,
    found: &mut Candidates<W::Id, Owner>,
) {
    let (wires, path) = (Wires::new(&stroke.swept, gap), &stroke.swept.capsule.path);
    // A step has been checked already. This bounds the look ahead for a hitbox's rank.
    if wires.rays() > 2.0 * MAX_DIVISIONS as f64 {
        return;
    }
    let weapon_point = |_: usize, hit: &Hit<W::Id>| {
        let point = hit.point.as_dvec3();
        stroke.weapon_point(stroke.along(point, hit.fraction), point, hit.fraction, None)
    };
    // A frozen world takes any span as its one instant, so the stroke's own serves.
    let is_frozen = world.span.start == world.span.end;
    let step = if is_frozen { Span::WHOLE } else { world.span };
    let (span, mut batcher) =
        (step.local(stroke.span), RayBatcher::new(world, (step, gap.into()), &weapon_point, found));
    for instant in 0..=wires.instants() {
        let time = instant as f64 / wires.instants() as f64;
        let transform = path.transform(time);
        wires.each(|from, to| batcher.push(0, wire_ray(&transform, from, to, span.at(time))));
    }
    let start = path.transform(0.0);
    wires.each_inner(|from, to| batcher.push(0, wire_ray(&start, from, to, span.start)));
    for chord in 0..wires.chords() {
        let times = [chord, chord + 1].map(|chord| chord as f64 / wires.chords() as f64);
        let transforms = times.map(|time| path.transform(time));
        wires.each_point(|local| {
            let [from, to] = transforms.map(|transform| transform.point(local).as_vec3());
            // A point that stays put can only be met by something that moves.
            if from != to || world.knows_motion() {
                batcher.push(0, Ray::new(from, to).during(span.at(times[0])..span.at(times[1])));
            }
        });
    }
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
        2.0 * clearance_at(sweep.tracks.segment_at(None, cut).pose_at(cut).translation.as_dvec3());
    let margin = interval * (margin / f64::from(gap)).min(1.0);
    let (mut clear, mut late) = ((f64::from(cut) - interval).max(0.0), f64::from(cut));
    while late - clear > margin.max(f32::EPSILON.into()) {
        let middle = 0.5 * (clear + late);
        *(if touches(middle as f32) { &mut late } else { &mut clear }) = middle;
    }
    (clear - margin).max(0.0) as f32
}

/// Casts rays in batches, and keeps the first contact with each wanted collider that any of them meets.
pub(super) struct RayBatcher<'a, 'c, W: RayWorld + ?Sized, Owner> {
    world: &'a W,
    /// The part of the game's step that is the world's.
    step: Span,
    /// Metres by which a contact may be found late.
    gap: f64,
    /// Finds the place on the weapon from a ray's tag and its hit, whose fraction is of the game's step.
    weapon_point: &'a dyn Fn(usize, &Hit<W::Id>) -> WeaponPoint,
    found: &'a mut Candidates<'c, W::Id, Owner>,
    rays: SmallVec<[Ray; BATCH]>,
    tags: [usize; BATCH],
}

impl<'a, 'c, W: RayWorld + ?Sized, Owner: Copy> RayBatcher<'a, 'c, W, Owner> {
    pub fn new(
        world: &'a W,
        (step, gap): (Span, f64),
        weapon_point: &'a dyn Fn(usize, &Hit<W::Id>) -> WeaponPoint,
        found: &'a mut Candidates<'c, W::Id, Owner>,
    ) -> Self {
        Self { world, step, gap, weapon_point, found, rays: SmallVec::new(), tags: [0; BATCH] }
    }

    pub fn push(&mut self, tag: usize, ray: Ray) {
        self.tags[self.rays.len()] = tag;
        self.rays.push(ray);
        if self.rays.len() == BATCH {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let rays = core::mem::take(&mut self.rays);
        let mut hits = [None; BATCH];
        self.world.cast_batch(&rays, &|index, id| self.could_improve(&rays[index], id), &mut hits);
        for (index, (ray, mut next)) in rays.iter().zip(hits).enumerate() {
            let mut exclusions = Exclusions::new();
            while let Some(hit) = next {
                self.keep(self.tags[index], ray, hit);
                next = exclusions.cast_without(hit.id, |left| {
                    self.world.cast(ray, &|id| left(id) && self.could_improve(ray, id))
                });
            }
        }
    }

    fn could_improve(&self, ray: &Ray, id: W::Id) -> bool {
        self.found.outcome(id, self.step.at(ray.span.start.into())).is_some()
    }

    /// Takes a ray's first hit on a collider.
    fn keep(&mut self, tag: usize, ray: &Ray, first: Hit<W::Id>) -> Option<()> {
        let (outcome, when) = (self.found.outcome(first.id, 0.0)?, |hit: &Hit<W::Id>| {
            ray.span.at(hit.fraction.into())
        });
        let mut hit = first;
        if let Some(scrapes) = self.found.scrapes_for(&outcome) {
            let mut passed = 0..MAX_DIVISIONS;
            while scrapes.cover_hit(self.world, &hit, when(&hit)) && passed.next().is_some() {
                hit = self.world.cast_after(ray, &hit, &|id| id == first.id)?;
            }
        }
        hit.fraction = self.step.at(when(&hit).into());
        let weapon_point = (self.weapon_point)(tag, &hit);
        // A wire that is in a solid tells nothing of its surface. The way that the wire came in does.
        if hit.face == Face::Inside && hit.fraction > 0.0 {
            let from = hit.point - (weapon_point.velocity.normalize_or_zero() * self.gap).as_vec3();
            let way_in = self
                .world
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
