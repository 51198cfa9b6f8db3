//! The visible spot of one owner that is nearest to the aim.
//!
//! In the open it has a closed form, which one ray confirms. Behind cover, rays try points on each hitbox, nearest
//! first, and a pattern search moves the best that shows up to the edge of the cover.

use core::cmp::Ordering;
use core::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::candidates::{Bounds, Part, each_part};
use super::cone::{INSET, cosine_of};
use super::lookout::{Lookout, Sighting, Sought};
use crate::base::math;
use crate::world::{OwnerId, ShapeWorld};

/// The most parts of one owner that rays are tried on. A mesh has one for each triangle.
const MOST_PARTS: usize = 256;

/// A hitbox gets 17 rays and not 5 if its owner has no more than this many, or if it looks `LARGE`.
const FEW_HITBOXES: usize = 4;

/// Radians from a hitbox's middle to its edge: about 2 degrees.
const LARGE: f64 = 0.035;

/// A point on a small hitbox's outline is moved this share of the way to its middle, so that a ray does not graze.
const SAMPLE_INSET: f64 = 0.05;

/// How often the way from a point that shows to the cover's edge is halved, before hitboxes are compared.
const BISECTIONS: usize = 3;

/// The most rays in one pattern search. It usually takes under thirty.
const MAX_PROBES: usize = 160;

/// A hitbox that may be in the cone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate<Id> {
    pub id: Id,
    pub owner: OwnerId,
    pub rank: i32,
    pub bounds: Bounds,
    /// The cosine of the least angle from the aim to its bounds.
    pub cosine: f64,
}

/// The best that rays have found on an owner who is behind cover.
struct Progress<Id> {
    best: Option<Sighting<Id>>,
    /// The length of the nearest spot of a part that is only partly hidden.
    floor: f64,
    parts: usize,
}

impl<W: ShapeWorld + ?Sized> Lookout<'_, W> {
    /// `hitboxes` are those of one owner, at least one. `needs_rays` is set if some can be found only by rays.
    pub fn search(
        &mut self,
        hitboxes: &mut [Candidate<W::Id>],
        needs_rays: &mut bool,
    ) -> Option<Sighting<W::Id>> {
        let (cone, world) = (self.cone, self.world);
        let is_hidden = |lookout: &Self| {
            lookout.is_blind_to(hitboxes[0].owner)
                || hitboxes.iter().all(|it| lookout.is_in_shadow(&it.bounds))
        };
        if is_hidden(self) {
            return None;
        }
        let ideal =
            self.nearest(hitboxes, needs_rays).filter(|spot| spot.length() <= cone.rim())?;
        let near = |it: &Candidate<W::Id>| it.bounds.center.dot(cone.aim()) - it.bounds.radius;
        let near = hitboxes.iter().map(near).fold(cone.range, f64::min).max(0.0);
        let sought = Sought { owner: hitboxes[0].owner, near };
        if let Some(sighting) = self.look(&sought, ideal) {
            return Some(sighting);
        }
        let axes = math::view_axes(cone.direction(ideal), cone.axes.z_axis);
        if is_hidden(self) {
            return None;
        }

        // From here on the order counts, and a world may give its colliders in any.
        hitboxes.sort_unstable_by(|one, other| {
            other
                .cosine
                .total_cmp(&one.cosine)
                .then_with(|| world.key(one.id).cmp(&world.key(other.id)))
        });
        let mut progress = Progress { best: None, floor: f64::INFINITY, parts: 0 };
        // One that two of the cone's boxes hold has come twice.
        let distinct = || hitboxes.chunk_by(|one, next| one.id == next.id).map(|copies| &copies[0]);
        let are_few = distinct().count() <= FEW_HITBOXES;
        for hitbox in distinct() {
            if hitbox.cosine < progress.best.map_or(cone.cosine, |best| cosine_of(best.spot)) {
                break;
            }
            if self.is_in_shadow(&hitbox.bounds) {
                continue;
            }
            let Some(collider) = world.collider(hitbox.id) else { continue };
            let is_large = are_few || hitbox.bounds.radius > LARGE * near;
            each_part(cone, &collider, &mut |part| {
                self.try_part(&sought, part, (axes, is_large), &mut progress)
            });
        }
        let (best, floor) = (progress.best?, progress.floor);
        let best = self.refine(&sought, best, floor, 0.5 * (best.spot.length() - floor));
        (best.spot.length() <= cone.rim()).then_some(best)
    }

    /// The nearest spot if nothing were in the way. A hitbox is skipped if its bounds are no nearer than the best.
    fn nearest(&self, hitboxes: &[Candidate<W::Id>], needs_rays: &mut bool) -> Option<DVec2> {
        let (mut best, mut cosine) = (None::<DVec2>, self.cone.cosine.next_down());
        let likeliest = (0..hitboxes.len())
            .max_by(|&a, &b| hitboxes[a].cosine.total_cmp(&hitboxes[b].cosine))?;
        for hitbox in hitboxes[likeliest..].iter().chain(&hitboxes[..likeliest]) {
            if hitbox.cosine > cosine
                && let Some(collider) = self.world.collider(hitbox.id)
            {
                *needs_rays |= !each_part(self.cone, &collider, &mut |part| {
                    let spot = part.nearest();
                    if best.is_none_or(|best| order(&spot, &best).is_lt()) {
                        (best, cosine) = (Some(spot), cosine_of(spot));
                    }
                });
            }
        }
        best
    }

    /// Looks at a part's nearest spot, and if that is hidden at others on it.
    fn try_part(
        &mut self,
        sought: &Sought,
        part: &Part,
        (axes, is_large): ([DVec3; 3], bool),
        progress: &mut Progress<W::Id>,
    ) {
        let (mut hidden, limit) =
            (part.nearest(), progress.best.map_or(self.cone.rim(), |it| it.spot.length()));
        let length = hidden.length();
        if length > limit || progress.parts >= MOST_PARTS {
            return;
        }
        progress.parts += 1;
        if let Some(sighting) = self.look(sought, hidden) {
            progress.best = Some(sighting);
            return;
        }
        let samples = self.samples(part, axes, is_large);
        let Some(mut shown) = samples.iter().find_map(|&spot| self.look(sought, spot)) else {
            return;
        };
        for _ in 0..BISECTIONS {
            let between = (shown.spot + hidden) * 0.5;
            match self.look(sought, between) {
                Some(sighting) => shown = sighting,
                None => hidden = between,
            }
        }
        progress.floor = progress.floor.min(length);
        if progress.best.is_none_or(|best| order(&shown.spot, &best.spot).is_lt()) {
            progress.best = Some(shown);
        }
    }

    /// Spots on a part, nearest first. What shows past a straight edge is on its outline, and what shows through a
    /// gap is nearer to its middle.
    fn samples(
        &self,
        part: &Part,
        [_, right, up]: [DVec3; 3],
        is_large: bool,
    ) -> SmallVec<[DVec2; 17]> {
        let (cone, center) = (self.cone, part.center());
        let ways = [(up + right) * FRAC_1_SQRT_2, (up - right) * FRAC_1_SQRT_2, up, right];
        let mut samples = SmallVec::from_elem(cone.spot(center), 1);
        for way in ways[..if is_large { 4 } else { 2 }].iter().flat_map(|&way| [way, -way]) {
            let edge = part.support(way);
            if is_large {
                samples.extend([cone.inset(edge, center), cone.spot((edge + center) * 0.5)]);
            } else {
                samples.push(cone.spot(edge.lerp(center, SAMPLE_INSET)));
            }
        }
        samples.sort_unstable_by(order);
        samples
    }

    /// Moves a sighting toward the aim for as long as the owner shows, by a pattern search whose first `step` is
    /// given. No spot of the owner's is shorter than `floor`.
    pub fn refine(
        &mut self,
        sought: &Sought,
        mut best: Sighting<W::Id>,
        floor: f64,
        mut step: f64,
    ) -> Sighting<W::Id> {
        let (mut probes, mut side) = (0, 1.0);
        // A spot is half as long as its angle, so the last step is one or two insets.
        while step >= 0.5 * INSET && probes < MAX_PROBES {
            let length = best.spot.length();
            if length - step < floor {
                step *= 0.5;
                continue;
            }
            // Along an edge that is nearly square to the aim, it takes a long way sideways to gain one step.
            let (outward, stride) = (best.spot / length, math::sqrt(2.0 * length * step));
            let sideways = [0.0, side * step, -side * step, side * stride, -side * stride];
            let tries = &sideways[..if self.cone.is_flat { 1 } else { sideways.len() }];
            let better = tries.iter().find_map(|&aside| {
                probes += 1;
                let spot = (best.spot + outward.perp() * aside).normalize() * (length - step);
                Some((self.look(sought, spot)?, aside))
            });
            match better {
                Some((sighting, aside)) => (best, side) = (sighting, 1f64.copysign(aside)),
                None => step *= 0.5,
            }
        }
        best
    }
}

/// Nearest first. The coordinates settle a tie, so that the order in which parts come does not.
#[inline]
fn order(one: &DVec2, other: &DVec2) -> Ordering {
    let by_place = || one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y));
    one.length_squared().total_cmp(&other.length_squared()).then_with(by_place)
}
