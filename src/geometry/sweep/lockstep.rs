//! A capsule's times of impact with several [rounded boxes](super::rounded_boxes) at once.
//!
//! This is the conservative advancement of [`toi`](super::toi), with its safe steps and its Newton steps, run in
//! lockstep with one box in each `f64` lane. A lane depends on no other, so its answer is the same in any company and
//! at every SIMD level. One that grazes, or whose cores meet on the way, is left to the general search.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::DVec3;

use super::rounded_boxes::{BoxLanes, RoundedBox, RoundedBoxes};
use super::swept_capsule::SweptCapsule;
use super::{ball_toi, toi};
use crate::base::lanes::{Rotations, TINY, Vectors, sin_cos_of_acute};
use crate::base::simd;
use crate::base::tolerance::{DISTANCE, JOINT, SWEEP_PADDING, TOI_MARGIN, TOUCH, touch_after};
use crate::bvh::node::set_bits;
use crate::geometry::ray::ray_convex;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::span::Span;

/// A usual search takes four or five.
const MAX_ITERATIONS: u32 = 14;

/// Over an acceleration of [`TINY`], this is a time that no sweep lasts.
const LEAST_SPEED: f64 = 1e-50;

/// A first contact, in the world.
#[derive(Clone, Copy, Default)]
pub(crate) struct BoxContact {
    pub time: f64,
    /// How far along the capsule's axis.
    pub along: f64,
    pub point: DVec3,
    pub normal: DVec3,
    /// Of the capsule over the box at that point, in the capsule's time.
    pub velocity: DVec3,
}

/// Takes a box's number and its contact, or `None` if the general search must decide. A box that is missed is left out.
type Found<'a> = &'a mut dyn FnMut(usize, Option<BoxContact>);

/// A capsule's path as sums of a constant, a cosine and a sine term, while the boxes go through `span` of theirs.
pub(crate) struct Lockstep<'a> {
    capsule: &'a SweptCapsule,
    span: Span,
    /// From the pivot to the first end, from there to the second, and the path's slide.
    terms: [[DVec3; 3]; 3],
    /// Bounds on the ends' speed about the pivot, and on their acceleration.
    speed: f64,
    acceleration: f64,
}

/// The capsule and the plane that keeps it from each box, at one time. Vectors are from the box's centre.
struct Sample<S: Simd> {
    /// The capsule's first end and the way to its second, in the box's space.
    local: [Vectors<S>; 2],
    rotation: Rotations<S>,
    along: S::f64s,
    distance: S::f64s,
    /// These three are in the world's axes. The velocity is that of the capsule's point at the box's centre.
    nearest: Vectors<S>,
    normal: Vectors<S>,
    velocity: Vectors<S>,
    /// The capsule's own acceleration is square to its axis, so only this share of it is toward the plane.
    share: S::f64s,
    /// How far clear of the plane each end is, and how fast it closes on it.
    gaps: [S::f64s; 2],
    closing: [S::f64s; 2],
}

impl<'a> Lockstep<'a> {
    #[inline]
    pub fn new(capsule: &'a SweptCapsule, span: Span) -> Self {
        let (path, [first, second]) = (&capsule.path, capsule.ends);
        let terms = [path.arm(first), path.arm(second) - path.arm(first), path.slide].map(|arm| {
            let along = path.axis * path.axis.dot(arm);
            [along, arm - along, path.axis.cross(arm)]
        });
        let (lever, slide) = (path.lever(first).max(path.lever(second)), path.slide.length());
        let (speed, acceleration) =
            (path.angle * lever + slide, path.angle * (path.angle * lever + 2.0 * slide));
        Self { capsule, span, terms, speed, acceleration }
    }

    /// Whether a box stays clear of the slab in which the capsule turns, as most of a character's hitboxes do.
    #[inline(always)]
    pub fn passes_clear(&self, target: &RoundedBox) -> bool {
        let (path, [first, blade, slide]) = (&self.capsule.path, self.terms.map(|terms| terms[0]));
        let height = |time: f64, fraction: f32| {
            let middle = path.pivot + first + blade * 0.5 + (path.travel + slide) * time;
            (target.centers[0].lerp(target.centers[1], fraction.into()) - middle).dot(path.axis)
        };
        let (start, end) = (height(0.0, self.span.start), height(1.0, self.span.end));
        let room =
            0.5 * blade.dot(path.axis).abs() + self.capsule.radius + target.radius + SWEEP_PADDING;
        let clearance = start.min(end).max(-start.max(end)) - room;
        clearance > 0.0 && clearance * clearance > target.half.length_squared()
    }

    pub fn run(&self, boxes: &RoundedBoxes, found: Found) {
        dispatch!(simd::level(), simd => self.run_with(simd, boxes, found));
    }

    #[cfg_attr(optimized, inline(always))]
    fn run_with<S: Simd>(&self, simd: S, boxes: &RoundedBoxes, found: Found) {
        for first in (0..boxes.len).step_by(S::f64s::LEN) {
            let lanes = (1 << (boxes.len - first).min(S::f64s::LEN)) - 1;
            self.search(simd, &boxes.lanes(simd, first), lanes, &mut |lane, it| {
                found(first + lane, it)
            });
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn search<S: Simd>(&self, simd: S, boxes: &BoxLanes<S>, mut open: u64, found: Found) {
        let (path, rate) = (&self.capsule.path, self.span.length());
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        let center = boxes.center + boxes.travel * f64::from(self.span.start);
        let pivot = [
            Vectors::splat(simd, path.pivot) - center,
            Vectors::splat(simd, path.travel) - boxes.travel * rate,
        ];
        let (axis, spin) = (
            Vectors::splat(simd, path.axis),
            Vectors::splat(simd, path.axis * path.angle) - boxes.spin * rate,
        );

        // What each side's turn adds to the acceleration that it sees: the Coriolis and the centrifugal term.
        let (turn, drift) = (boxes.half_turn * (2.0 * rate), pivot[1].length());
        let first_end = pivot[0] + Vectors::splat(simd, self.terms[0][0] + self.terms[0][1]);
        let lever = first_end.length() + self.capsule.ends[0].distance(self.capsule.ends[1]);
        let seen_by_box = turn * ((drift + self.speed) * (turn + 2.0) + turn * lever);
        let seen_by_capsule =
            (drift * (2.0 + path.angle) + pivot[0].cross(axis).length() * path.angle) * path.angle;
        let tumbling = spin.length() * boxes.half.length();

        let (mut time, mut safe, mut failures) = (zero, zero, zero);
        for iteration in 0..MAX_ITERATIONS {
            let now = self.sample(simd, boxes, (pivot, spin), time);
            let gap = now.gaps[0].min(now.gaps[1]);
            let of_ends = (now.share + turn).min(1.0) * self.acceleration + seen_by_box;
            let (of_center, center_closing) =
                (now.share * seen_by_capsule, -now.velocity.dot(now.normal));

            // A Newton step stands if the plane where it lands holds backward as far as the safe step.
            let back = time - safe;
            let by_ends = (now.gaps[0] + now.closing[0] * back)
                .min(now.gaps[1] + now.closing[1] * back)
                .simd_ge(of_ends * 0.5 * back * back);
            let by_center =
                gap.simd_ge((tumbling - center_closing + of_center * 0.5 * back) * back);
            let is_apart = now.distance.simd_gt(DISTANCE);
            let stands = back.simd_eq(0.0) | (is_apart & gap.simd_gt(0.0) & (by_ends | by_center));

            let room = (gap - TOI_MARGIN).max(0.0);
            let step =
                time_to_close::<S>((now.gaps[0] - TOI_MARGIN).max(0.0), now.closing[0], of_ends)
                    .min(time_to_close::<S>(
                        (now.gaps[1] - TOI_MARGIN).max(0.0),
                        now.closing[1],
                        of_ends,
                    ))
                    .max(time_to_close::<S>(room, tumbling + center_closing, of_center));
            let closing = now.closing[0] + (now.closing[1] - now.closing[0]) * now.along;
            let newton = (time + time_to_close::<S>(room, closing, of_ends)).min(1.0);
            // What would start the next sweep touching ends this one, and so has its true normal.
            let ends_touching =
                time.simd_lt(1.0) & ((gap - 2.0 * TOUCH) * step).simd_le(room * (one - time));
            let next = ends_touching.select((time + step).min(1.0), time + step);

            let is_unclear = (stands & !is_apart).to_bitmask() & open;
            let touches =
                (stands & is_apart & gap.simd_le(touch_after(iteration))).to_bitmask() & open;
            if iteration == 0 {
                for lane in set_bits(touches | is_unclear) {
                    found(lane, self.initial_contact(boxes, &now, lane, (center, spin)));
                }
            } else if touches | is_unclear != 0 {
                let point = now.nearest - now.normal.times((now.distance - boxes.radius).max(0.0));
                let velocity = now.velocity + spin.cross(point);
                // One more safe step ends every contact at the same gap, if that is a short one.
                let is_short = (step * (drift + self.speed + turn * lever)).simd_le(JOINT);
                let last = is_short.select((time + step).min(1.0), time);
                let point = center + boxes.travel.times(last * rate) + point;
                for lane in set_bits(touches) {
                    let (point, normal, velocity) =
                        (point.lane(lane), now.normal.lane(lane), velocity.lane(lane));
                    let (time, along) = (last[lane], now.along[lane] + 0.0);
                    found(lane, Some(BoxContact { time, along, point, normal, velocity }));
                }
                set_bits(is_unclear).for_each(|lane| found(lane, None));
            }
            open &= !(touches | is_unclear | (stands & next.simd_gt(1.0)).to_bitmask());
            if open == 0 {
                return;
            }
            failures = stands.select(failures, failures + 1.0);
            safe = stands.select(next.min(1.0), safe);
            time = (stands & failures.simd_lt(f64::from(toi::MAX_FAILED_NEWTON_STEPS)))
                .select(newton.max(safe), safe);
        }
        set_bits(open).for_each(|lane| found(lane, None));
    }

    /// `pivot` is where the capsule's pivot starts and how it moves, from each box's centre, and `spin` is relative too.
    #[cfg_attr(optimized, inline(always))]
    fn sample<S: Simd>(
        &self,
        simd: S,
        boxes: &BoxLanes<S>,
        (pivot, spin): ([Vectors<S>; 2], Vectors<S>),
        time: S::f64s,
    ) -> Sample<S> {
        let path = &self.capsule.path;
        let (sine, cosine) = sin_cos_of_acute::<S>(time * (0.5 * path.angle));
        let turned = (sine * cosine * 2.0, sine * sine * -2.0 + 1.0);
        let slide = turn(simd, &self.terms[2], turned);
        let (arm, blade) = (
            turn(simd, &self.terms[0], turned) + slide.times(time),
            turn(simd, &self.terms[1], turned),
        );
        let place = pivot[0] + pivot[1].times(time);

        let fraction = time * self.span.length() + f64::from(self.span.start);
        let (sine, cosine) = sin_cos_of_acute::<S>(boxes.half_turn * fraction);
        let rotation = boxes.rotation[0].times(cosine).plus(boxes.rotation[1].times(sine));
        let (from, delta) =
            (rotation.inverse().apply(place + arm), rotation.inverse().apply(blade));

        let along = boxes.nearest_along(simd, from, delta);
        let offset = (from + delta.times(along)).beyond(boxes.half);
        let distance = offset.length();
        let inverse = S::f64s::splat(simd, 1.0) / distance.max(TINY);
        let outward = rotation.apply(offset);
        let (local_normal, normal) = (offset.times(inverse), outward.times(inverse));
        // The box's support, not the nearest point, gives the height: it holds however the normal is rounded.
        let gap = from.dot(local_normal)
            - local_normal.abs().dot(boxes.half)
            - (boxes.radius + self.capsule.radius);
        let velocity = pivot[1] + slide - Vectors::splat(simd, path.axis * path.angle).cross(place);
        let leverage = normal.cross(spin);
        let closing = -(velocity.dot(normal) + (place + arm).dot(leverage));
        Sample {
            local: [from, delta],
            rotation,
            share: Vectors::splat(simd, path.axis).cross(outward).length() * inverse,
            along,
            distance,
            nearest: place + arm + blade.times(along),
            normal,
            velocity,
            gaps: [gap, gap + delta.dot(local_normal)],
            closing: [closing, closing - blade.dot(leverage)],
        }
    }

    /// The contact of a capsule that starts overlapping a box, or `None` if the general search must decide. They touch
    /// in many places, and this is the first along the capsule.
    #[cfg_attr(optimized, inline(always))]
    fn initial_contact<S: Simd>(
        &self,
        boxes: &BoxLanes<S>,
        now: &Sample<S>,
        lane: usize,
        (center, spin): (Vectors<S>, Vectors<S>),
    ) -> Option<BoxContact> {
        let (half, radius) = (boxes.half.lane(lane), boxes.radius[lane]);
        let (from, delta) = (now.local[0].lane(lane), now.local[1].lane(lane));
        let along = first_along((half, radius), from, delta, self.capsule.radius)?;
        let (place, rotation) = (from + delta * along, now.rotation.lane(lane));
        let core = place.clamp(-half, half);
        // Where the cores meet, no plane parts them. The normal is then that of the first place that touches.
        let normal = if now.distance[lane] > DISTANCE {
            now.normal.lane(lane)
        } else {
            (place.distance_squared(core) > JOINT * JOINT).then_some(())?;
            (rotation * (place - core)).normalize()
        };
        let offset = rotation * (core + (place - core).clamp_length_max(radius));
        let velocity = now.velocity.lane(lane) + spin.lane(lane).cross(offset);
        Some(BoxContact { time: 0.0, along, point: center.lane(lane) + offset, normal, velocity })
    }
}

/// How far along the way from `from` by `delta` a ball of the radius `own` first touches a rounded box.
#[inline(never)]
fn first_along((half, radius): (DVec3, f64), from: DVec3, delta: DVec3, own: f64) -> Option<f64> {
    if half.cmpne(DVec3::ZERO).bitmask().count_ones() <= 1 {
        let entry = ray_convex::capsule(-half, half, radius + own + TOI_MARGIN, from, delta)?;
        Some(entry.fraction.min(1.0))
    } else {
        let convex = Convex { core: Core::Cuboid(half), radius };
        Some(ball_toi::first_touch(&convex, own, (from, delta), 1.0)?.time)
    }
}

#[cfg_attr(optimized, inline(always))]
fn turn<S: Simd>(
    simd: S,
    &[along, across, side]: &[DVec3; 3],
    (sine, cosine): (S::f64s, S::f64s),
) -> Vectors<S> {
    Vectors::splat(simd, along)
        + Vectors::splat(simd, across).times(cosine)
        + Vectors::splat(simd, side).times(sine)
}

/// As [`toi::time_to_close`], and very long where that is for ever.
#[cfg_attr(optimized, inline(always))]
fn time_to_close<S: Simd>(gap: S::f64s, speed: S::f64s, acceleration: S::f64s) -> S::f64s {
    let root = (speed * speed + acceleration * gap * 2.0).sqrt();
    let closes = speed.simd_gt(0.0);
    closes.select(gap * 2.0, (root - speed).max(LEAST_SPEED))
        / closes.select(speed + root, acceleration).max(TINY)
}
