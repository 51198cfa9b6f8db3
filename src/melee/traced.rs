//! A stroke's contacts with a world that has only rays: a net with no hole wider than the gap.
//!
//! The weapon is drawn as straight wires. Rays along each wire, at instants a gap apart, catch what
//! stands across the swing. Rays that follow points a gap apart on each wire catch what lies along it.

use glam::DVec3;
use smallvec::SmallVec;

use super::event::{MeleeEvent, Spot};
use super::resolve::{Events, Wanted};
use super::stroke::Stroke;
use crate::geometry::frame::Frame;
use crate::geometry::hit::Hit;
use crate::geometry::mover::Mover;
use crate::geometry::path::{Path, chords_needed};
use crate::geometry::ray::{Ray, Span};
use crate::ground::error::Result;
use crate::ground::limits::MAX_DIVISIONS;
use crate::ground::{check, math};
use crate::world::{BATCH, RayWorld};

/// The rays that follow a point's arc stay within this share of the gap of it.
const SAG_SHARE: f64 = 0.02;

/// How finely one capsule is divided.
struct Net {
    /// Wires around the capsule, or none if it is no thicker than the gap.
    meridians: usize,
    /// Wires in each quarter circle of a meridian's two caps.
    cap_wires: usize,
    /// Intervals between the instants at which the wires are cast.
    instants: usize,
    /// Straight rays in each point's arc.
    chords: usize,
}

impl Net {
    fn new(mover: &Mover, gap: f64) -> Self {
        let Mover { ends, radius, path } = mover;
        let greatest = |at: &dyn Fn(DVec3) -> f64| at(ends[0]).max(at(ends[1]));
        let speed = greatest(&|end| path.speed(end, DVec3::ZERO)) + path.angle * radius;
        let acceleration =
            greatest(&|end| path.acceleration(end)) + path.angle * path.angle * radius;
        let cap_wires = math::divisions(core::f64::consts::FRAC_PI_2 * radius / gap);
        Self {
            meridians: if 2.0 * radius > gap { cap_wires.saturating_mul(4) } else { 0 },
            cap_wires,
            instants: math::divisions(speed / gap),
            chords: chords_needed(acceleration, 1.0, gap * SAG_SHARE),
        }
    }

    /// At least as many rays as the net has.
    fn rays(&self, mover: &Mover, gap: f64) -> f64 {
        let side = (mover.ends[0].distance(mover.ends[1]) + 2.0 * mover.radius) / gap + 2.0;
        let caps = 2.0 * self.cap_wires as f64 * self.meridians as f64;
        let long_wires = self.meridians as f64 + 1.0;
        (long_wires + caps) * (self.instants as f64 + 1.0)
            + (long_wires * side + caps) * self.chords as f64
    }

    /// Gives each wire in the weapon's space, from the hilt end on.
    fn wires(&self, mover: &Mover, mut wire: impl FnMut(DVec3, DVec3)) {
        let ([start, end], radius) = (mover.ends, mover.radius);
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
fn shells(mover: &Mover, gap: f64) -> impl Iterator<Item = (Mover, Net)> {
    // The widest hole in a square grid is its diagonal.
    let spacing = gap * core::f64::consts::FRAC_1_SQRT_2;
    let count = if 2.0 * mover.radius > gap { math::divisions(mover.radius / spacing) } else { 0 };
    (0..count.min(MAX_DIVISIONS)).map(move |shell| {
        let radius = mover.radius * (count - shell) as f64 / count as f64;
        let shell = Mover { radius, path: Path::still(Frame::IDENTITY), ..*mover };
        (shell, Net { instants: 0, chords: 0, ..Net::new(&shell, spacing) })
    })
}

/// Refuses a stroke that would take too many rays.
pub(super) fn check_rays(stroke: &Stroke, gap: f32) -> Result<()> {
    let (gap, mut rays) = (f64::from(gap), 0.0);
    for mover in stroke.movers(Span::WHOLE) {
        for (capsule, net) in
            core::iter::once((mover, Net::new(&mover, gap))).chain(shells(&mover, gap))
        {
            rays += net.rays(&capsule, gap);
            check::divisions("the number of rays that this gap needs", math::divisions(rays))?;
        }
    }
    Ok(())
}

pub(super) fn gather<W: RayWorld + ?Sized, Owner: Copy>(
    world: &W,
    stroke: &Stroke,
    (start, gap): (f32, f32),
    wanted: Wanted<W::Id, Owner>,
    events: &mut Events<W::Id, Owner>,
) {
    let (span, gap, first) = (Span { start, end: 1.0 }, f64::from(gap), events.len());
    for (part, mover) in stroke.movers(span).enumerate() {
        let spot = |_: usize, hit: &Hit<W::Id>| {
            let point = hit.point.as_dvec3();
            let local = stroke.path.frame(hit.fraction.into()).local_point(point);
            let along = math::nearest_along(mover.ends[0], mover.ends[1] - mover.ends[0], local);
            stroke.spot((part, &mover), along as f32, point, hit.fraction, None)
        };
        let mut caster = Caster::new(world, wanted, &spot, events, first);
        let net = Net::new(&mover, gap);
        for instant in 0..=net.instants {
            let time = instant as f64 / net.instants as f64;
            let (frame, when) = (mover.path.frame(time), span.at(time));
            net.wires(&mover, |from, to| {
                caster.push(
                    0,
                    Ray::new(frame.point(from).as_vec3(), frame.point(to).as_vec3())
                        .during(when..when),
                );
            });
        }
        // The wires are all on the outside, so what is inside a thick capsule from the start needs more.
        let frame = mover.path.frame(0.0);
        for (shell, net) in shells(&mover, gap) {
            net.wires(&shell, |from, to| {
                caster.push(
                    0,
                    Ray::new(frame.point(from).as_vec3(), frame.point(to).as_vec3())
                        .during(start..start),
                );
            });
        }
        for chord in 0..net.chords {
            let times = [chord, chord + 1].map(|chord| chord as f64 / net.chords as f64);
            let frames = times.map(|time| mover.path.frame(time));
            net.wires(&mover, |from, to| {
                let intervals = math::divisions(from.distance(to) / gap);
                for point in 0..=if from == to { 0 } else { intervals } {
                    let local = from + (to - from) * (point as f64 / intervals as f64);
                    let [from, to] = frames.map(|frame| frame.point(local).as_vec3());
                    // A point that stays put can only be met by something that moves.
                    if from != to || world.knows_motion() {
                        caster.push(
                            0,
                            Ray::new(from, to).during(span.at(times[0])..span.at(times[1])),
                        );
                    }
                }
            });
        }
        caster.flush();
    }
}

/// Casts rays in batches, and keeps the first contact with each wanted collider that any of them meets.
pub(super) struct Caster<'a, W: RayWorld + ?Sized, Owner> {
    world: &'a W,
    wanted: Wanted<'a, W::Id, Owner>,
    /// Finds the place on the weapon from a ray's tag and its hit, whose fraction is of the step.
    spot: &'a dyn Fn(usize, &Hit<W::Id>) -> Spot,
    events: &'a mut Events<W::Id, Owner>,
    /// Where this stroke's contacts start in `events`.
    first: usize,
    rays: SmallVec<[Ray; BATCH]>,
    tags: [usize; BATCH],
}

impl<'a, W: RayWorld + ?Sized, Owner: Copy> Caster<'a, W, Owner> {
    pub fn new(
        world: &'a W,
        wanted: Wanted<'a, W::Id, Owner>,
        spot: &'a dyn Fn(usize, &Hit<W::Id>) -> Spot,
        events: &'a mut Events<W::Id, Owner>,
        first: usize,
    ) -> Self {
        Self { world, wanted, spot, events, first, rays: SmallVec::new(), tags: [0; BATCH] }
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
            let mut seen = SmallVec::<[W::Id; 32]>::new();
            while let Some(hit) = next.filter(|hit| !seen.contains(&hit.id)) {
                self.keep(
                    self.tags[index],
                    &Hit { fraction: ray.span.at(hit.fraction.into()), ..hit },
                );
                seen.push(hit.id);
                next =
                    self.world.cast(ray, &|id| !seen.contains(&id) && self.could_improve(ray, id));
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
        let event = MeleeEvent::new(outcome, hit, (self.spot)(tag, hit));
        match self.position(hit.id) {
            Some(index) if event.precedes(&self.events[index]) => self.events[index] = event,
            Some(_) => {}
            None => self.events.push(event),
        }
    }
}
