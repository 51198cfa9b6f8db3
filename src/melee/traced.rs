//! A weapon sweep's contacts with a world that has only rays: a grid of rays with no hole wider than the gap.
//!
//! The weapon is drawn as straight wires. Rays along each wire, at instants a gap apart, catch what
//! stands across the swing. Rays that follow points a gap apart on each wire catch what lies along it.

use glam::DVec3;
use smallvec::SmallVec;

use super::event::{MeleeEvent, WeaponPoint};
use super::resolve::{Events, Wanted};
use super::weapon_sweep::WeaponSweep;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{TRACE_SAG, clearance_at};
use crate::base::{check, math};
use crate::geometry::hit::Hit;
use crate::geometry::path::{RigidPath, chords_needed};
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_capsule::SweptCapsule;
use crate::geometry::transform::DTransform;
use crate::world::{BATCH, Exclusions, RayWorld};

/// How finely one capsule is divided.
struct RayGrid {
    /// Wires around the capsule, or none if it is no thicker than the gap.
    meridians: usize,
    /// Wires in each quarter circle of a meridian's two caps.
    cap_wires: usize,
    /// Intervals between the instants at which the wires are cast.
    instants: usize,
    /// Straight rays in each point's arc.
    chords: usize,
}

impl RayGrid {
    fn new(swept: &SweptCapsule, gap: f64) -> Self {
        let SweptCapsule { ends, radius, path, .. } = swept;
        let greatest = |at: &dyn Fn(DVec3) -> f64| at(ends[0]).max(at(ends[1]));
        let speed = greatest(&|end| path.speed(end, DVec3::ZERO)) + path.angle * radius;
        let acceleration =
            greatest(&|end| path.acceleration(end)) + path.angle * path.angle * radius;
        let cap_wires = math::divisions(core::f64::consts::FRAC_PI_2 * radius / gap);
        Self {
            meridians: if 2.0 * radius > gap { cap_wires.saturating_mul(4) } else { 0 },
            cap_wires,
            instants: math::divisions(speed / gap),
            chords: chords_needed(acceleration, 1.0, gap * TRACE_SAG),
        }
    }

    /// At least as many rays as the grid has.
    fn rays(&self, swept: &SweptCapsule, gap: f64) -> f64 {
        let side = (swept.ends[0].distance(swept.ends[1]) + 2.0 * swept.radius) / gap + 2.0;
        let caps = 2.0 * self.cap_wires as f64 * self.meridians as f64;
        let long_wires = self.meridians as f64 + 1.0;
        (long_wires + caps) * (self.instants as f64 + 1.0)
            + (long_wires * side + caps) * self.chords as f64
    }

    /// Gives each wire in the weapon's space, from the hilt end on.
    fn wires(&self, swept: &SweptCapsule, mut wire: impl FnMut(DVec3, DVec3)) {
        let ([start, end], radius) = (swept.ends, swept.radius);
        let axis = math::unit_or_any(end - start);
        if start == end && self.meridians == 0 {
            return wire(start, end);
        }
        wire(start - axis * radius, end + axis * radius);
        for meridian in 0..self.meridians {
            let outward = math::around(axis, 0.0, meridian as f64 / self.meridians as f64);
            let offset = |step: usize, side: f64| {
                let (sine, cosine) = libm::sincos(
                    core::f64::consts::FRAC_PI_2 * step as f64 / self.cap_wires as f64,
                );
                (outward * cosine + axis * (side * sine)) * radius
            };
            wire(start + outward * radius, end + outward * radius);
            for step in 0..self.cap_wires {
                wire(start + offset(step + 1, -1.0), start + offset(step, -1.0));
                wire(end + offset(step, 1.0), end + offset(step + 1, 1.0));
            }
        }
    }
}

/// Ever thinner copies of a thick capsule, at rest, whose wires fill it.
fn shells(swept: &SweptCapsule, gap: f64) -> impl Iterator<Item = (SweptCapsule, RayGrid)> {
    // The widest hole in a square grid is its diagonal.
    let spacing = gap * core::f64::consts::FRAC_1_SQRT_2;
    let count = if 2.0 * swept.radius > gap { math::divisions(swept.radius / spacing) } else { 0 };
    (0..count.min(MAX_DIVISIONS)).map(move |shell| {
        let radius = swept.radius * (count - shell) as f64 / count as f64;
        let shell = SweptCapsule { radius, path: RigidPath::still(DTransform::IDENTITY), ..*swept };
        (shell, RayGrid { instants: 0, chords: 0, ..RayGrid::new(&shell, spacing) })
    })
}

/// Refuses a weapon sweep that would take too many rays.
pub(super) fn check_rays(sweep: &WeaponSweep, gap: f32) -> Result<()> {
    let (gap, mut rays) = (f64::from(gap), 0.0);
    for swept in sweep.swept_capsules(Span::WHOLE) {
        for (capsule, grid) in
            core::iter::once((swept, RayGrid::new(&swept, gap))).chain(shells(&swept, gap))
        {
            rays += grid.rays(&capsule, gap);
            check::divisions("the number of rays that this gap needs", math::divisions(rays))?;
        }
    }
    Ok(())
}

pub(super) fn gather<W: RayWorld + ?Sized, Owner: Copy>(
    world: &W,
    sweep: &WeaponSweep,
    (start, gap): (f32, f32),
    wanted: Wanted<W::Id, Owner>,
    events: &mut Events<W::Id, Owner>,
) {
    let (span, gap, first) = (Span { start, end: 1.0 }, f64::from(gap), events.len());
    for (part, swept) in sweep.swept_capsules(span).enumerate() {
        let weapon_point = |_: usize, hit: &Hit<W::Id>| {
            let point = hit.point.as_dvec3();
            let local = sweep.path.transform(hit.fraction.into()).local_point(point);
            let along = math::nearest_along(swept.ends[0], swept.ends[1] - swept.ends[0], local);
            sweep.weapon_point((part, &swept), along as f32, point, hit.fraction, None)
        };
        let mut batcher = RayBatcher::new(world, wanted, &weapon_point, events, first);
        let grid = RayGrid::new(&swept, gap);
        for instant in 0..=grid.instants {
            let time = instant as f64 / grid.instants as f64;
            let (transform, when) = (swept.path.transform(time), span.at(time));
            grid.wires(&swept, |from, to| {
                batcher.push(
                    0,
                    Ray::new(transform.point(from).as_vec3(), transform.point(to).as_vec3())
                        .during(when..when),
                );
            });
        }
        // The wires are all on the outside, so what is inside a thick capsule from the start needs more.
        let transform = swept.path.transform(0.0);
        for (shell, grid) in shells(&swept, gap) {
            grid.wires(&shell, |from, to| {
                batcher.push(
                    0,
                    Ray::new(transform.point(from).as_vec3(), transform.point(to).as_vec3())
                        .during(start..start),
                );
            });
        }
        for chord in 0..grid.chords {
            let times = [chord, chord + 1].map(|chord| chord as f64 / grid.chords as f64);
            let transforms = times.map(|time| swept.path.transform(time));
            grid.wires(&swept, |from, to| {
                let intervals = math::divisions(from.distance(to) / gap);
                for point in 0..=if from == to { 0 } else { intervals } {
                    let local = from + (to - from) * (point as f64 / intervals as f64);
                    let [from, to] = transforms.map(|transform| transform.point(local).as_vec3());
                    // A point that stays put can only be met by something that moves.
                    if from != to || world.knows_motion() {
                        batcher.push(
                            0,
                            Ray::new(from, to).during(span.at(times[0])..span.at(times[1])),
                        );
                    }
                }
            });
        }
        batcher.flush();
    }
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
    let capsules = sweep.swept_capsules(Span::WHOLE);
    let grids = capsules.map(|swept| (RayGrid::new(&swept, gap.into()), swept));
    let touches = |time: f64| {
        let (transform, when, mut found) = (sweep.path.transform(time), time as f32, false);
        for (grid, swept) in grids.clone() {
            grid.wires(&swept, |from, to| {
                let [from, to] = [from, to].map(|end| transform.point(end).as_vec3());
                let wire = Ray::new(from, to).during(when..when);
                found = found || world.any_hit(&wire, &|id| id == blocker);
            });
        }
        found
    };
    // The fractions in which the weapon goes at most a gap, and a clearance.
    let interval = 1.0 / grids.clone().map(|(grid, _)| grid.instants).fold(1, usize::max) as f64;
    let margin = 2.0 * clearance_at(sweep.path.transform(cut.into()).origin);
    let margin = interval * (margin / f64::from(gap)).min(1.0);
    let (mut clear, mut late) = ((f64::from(cut) - interval).max(0.0), f64::from(cut));
    while late - clear > margin.max(f64::EPSILON) {
        let middle = 0.5 * (clear + late);
        *(if touches(middle) { &mut late } else { &mut clear }) = middle;
    }
    (clear - margin).max(0.0) as f32
}

/// Casts rays in batches, and keeps the first contact with each wanted collider that any of them meets.
pub(super) struct RayBatcher<'a, W: RayWorld + ?Sized, Owner> {
    world: &'a W,
    wanted: Wanted<'a, W::Id, Owner>,
    /// Finds the place on the weapon from a ray's tag and its hit, whose fraction is of the step.
    weapon_point: &'a dyn Fn(usize, &Hit<W::Id>) -> WeaponPoint,
    events: &'a mut Events<W::Id, Owner>,
    /// Where this weapon sweep's contacts start in `events`.
    first: usize,
    rays: SmallVec<[Ray; BATCH]>,
    tags: [usize; BATCH],
}

impl<'a, W: RayWorld + ?Sized, Owner: Copy> RayBatcher<'a, W, Owner> {
    pub fn new(
        world: &'a W,
        wanted: Wanted<'a, W::Id, Owner>,
        weapon_point: &'a dyn Fn(usize, &Hit<W::Id>) -> WeaponPoint,
        events: &'a mut Events<W::Id, Owner>,
        first: usize,
    ) -> Self {
        Self { world, wanted, weapon_point, events, first, rays: SmallVec::new(), tags: [0; BATCH] }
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
                self.keep(
                    self.tags[index],
                    &Hit { fraction: ray.span.at(hit.fraction.into()), ..hit },
                );
                next = exclusions.cast_without(hit.id, |left| {
                    self.world.cast(ray, &|id| left(id) && self.could_improve(ray, id))
                });
            }
        }
    }

    fn position(&self, id: W::Id) -> Option<usize> {
        (self.first..self.events.len())
            .find(|&index| self.events[index].kind.collider() == Some(id))
    }

    fn could_improve(&self, ray: &Ray, id: W::Id) -> bool {
        (self.wanted)(id).is_some()
            && self.position(id).is_none_or(|index| ray.span.start <= self.events[index].fraction)
    }

    fn keep(&mut self, tag: usize, hit: &Hit<W::Id>) {
        let Some(outcome) = (self.wanted)(hit.id) else { return };
        let event = MeleeEvent::new(outcome, hit, (self.weapon_point)(tag, hit));
        match self.position(hit.id) {
            Some(index) if event.precedes(&self.events[index]) => self.events[index] = event,
            Some(_) => {}
            None => self.events.push(event),
        }
    }
}
