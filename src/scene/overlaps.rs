//! What touches a probe, for one probe or for many.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::body::ShapeKind;
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::rough::MovingBall;
use super::sieve::{PAIRS, Sieve};
use crate::base::check;
use crate::base::error::Result;
use crate::base::prefetch::prefetch_at;
use crate::base::simd;
use crate::base::tolerance::{ROUNDING, SEAM};
use crate::bvh::batch::{Leaves, Queues, RAYS, WorkItem};
use crate::bvh::node::{Aabb3A, set_bits};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse::{self, BvhQuery};
use crate::geometry::collider::Collider;
use crate::geometry::distance::overlap::ConvexProbe;
use crate::geometry::shape::bounds::bounds_at;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::hull::Hull;
use crate::geometry::shape::prepared::Prepared;
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::transform::DTransform;

type Keep<'a> = &'a dyn Fn(usize, ColliderId) -> bool;

/// A ball around a valid probe, and a box around it too.
#[derive(Clone, Copy, Default)]
struct Probe {
    center: Vec3A,
    radius: f32,
    /// Whether it is just that ball, as the probe of a blast or a pickup is.
    is_ball: bool,
    /// The half extents of the box.
    reach: Vec3,
}

impl Probe {
    #[inline(always)]
    fn of(probe: &Collider) -> Option<Self> {
        if let Some(ball) = probe.shape.as_ball() {
            let is_valid = probe.motion.is_valid() && check::amount("radius", ball.radius).is_ok();
            let (center, radius) = (probe.motion.end().translation.into(), ball.radius);
            return is_valid.then_some(Self {
                center,
                radius,
                is_ball: true,
                reach: Vec3::splat(radius),
            });
        }
        let (transform, shape) = (probe.end_transform()?, probe.shape_ref());
        let volume = match shape.convex() {
            Some(convex) => ConvexProbe::new(convex, &transform).volume(),
            None => SweptVolume::around(&bounds_at(shape.shape, &transform)?, SEAM),
        };
        let (half, rounding) =
            ((volume.half_extents + volume.axis.abs()).as_vec3(), volume.radius as f32);
        let radius = half.length() + rounding;
        Some(Self {
            center: volume.from.as_vec3().into(),
            radius,
            is_ball: false,
            reach: half + rounding,
        })
    }
}

impl ColliderSet {
    pub fn overlaps(
        &self,
        collider: &Collider,
        keep: &dyn Fn(ColliderId) -> bool,
        ids: &mut Vec<ColliderId>,
    ) -> Result<()> {
        ids.clear();
        let Some(probe) = Probe::of(collider) else { return Ok(()) };
        let (reach, mut outcome) = (
            Vec3A::from(probe.reach)
                + (probe.center.abs().max_element() + probe.radius) * ROUNDING
                + SEAM as f32,
            Ok(()),
        );
        let bounds = Aabb3A { min: probe.center - reach, max: probe.center + reach };
        dispatch!(simd::level(), simd => self.slots_in(
            simd,
            #[inline(always)]
            |node| traverse::touching(simd, node, &bounds),
            #[inline(always)]
            |slot| {
                match self.overlap_one(simd, slot, (collider, &probe), keep) {
                    Ok(true) => ids.push(self.id(slot)),
                    Ok(false) => {}
                    Err(error) => outcome = Err(error),
                }
                ControlFlow::Continue(())
            },
        ));
        ids.sort_unstable();
        outcome
    }

    /// Whether a probe touches one collider, and `keep` accepts that.
    #[cfg_attr(optimized, inline(always))]
    fn overlap_one<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        (collider, probe): (&Collider, &Probe),
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Result<bool> {
        if self.bodies[slot].kind.has_own_data() {
            self.prefetch_prepared(slot);
        }
        let verdict = self.bodies[slot].touches_ball(probe.center, probe.radius);
        if verdict.is_miss || !keep(self.id(slot)) {
            return Ok(false);
        }
        if verdict.is_hit & probe.is_ball {
            Ok(true)
        } else {
            self.touches(simd, slot, (collider, probe))
        }
    }

    pub fn overlaps_batch(
        &self,
        probes: &[Collider],
        keep: Keep,
        found: &mut Vec<(usize, ColliderId)>,
    ) -> Result<()> {
        found.clear();
        let (probes_of_batch, mut queues) = ([Probe::default(); RAYS], Queues::new());
        let mut batch = ProbeBatch {
            set: self,
            colliders: probes,
            probes: probes_of_batch,
            base: 0,
            keep,
            found,
            outcome: Ok(()),
            sieve: &mut Sieve::new(),
        };
        while batch.base < probes.len() {
            dispatch!(simd::level(), simd => batch.run(simd, &mut queues));
            batch.base += RAYS;
        }
        batch.outcome
    }

    /// The exact test, after the quick ones that a ball has for a hull and a mesh, and any convex probe for a compound.
    #[inline(never)]
    fn touches<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        (collider, probe): (&Collider, &Probe),
    ) -> Result<bool> {
        simd.vectorize(
            #[inline(always)]
            || {
                let (body, prepared) = (&self.bodies[slot], || self.prepared(slot));
                let (center, error) = body.rounded_point(probe.center);
                let error = error + body.rounding(probe.radius);
                if body.kind == ShapeKind::Hull
                    && probe.is_ball
                    && let Some(Core::Hull(Hull::Prepared(hull))) =
                        prepared().and_then(Prepared::convex).map(|it| it.core)
                    && let Some(touches) =
                        hull.touches_ball(simd, center.into(), probe.radius, error)
                {
                    return Ok(touches);
                }
                if body.kind == ShapeKind::Mesh
                    && probe.is_ball
                    && let Some(mesh) = self.mesh(slot)
                    && let Some(touches) =
                        mesh.touches_ball(simd, center.into(), probe.radius, error)
                {
                    return Ok(touches);
                }
                let Some(convex) = collider.shape_ref().convex() else {
                    return self.collider(slot).map_or(Ok(false), |own| own.overlaps(collider));
                };
                let (convex, transform) = (
                    ConvexProbe::new(convex, &DTransform::of(&collider.motion.end())),
                    body.level_transform(),
                );
                if let Some(own) = body.primitive() {
                    return convex.touches_convex(&own, Some(&transform));
                }
                let local = convex.seen_from(&transform);
                if body.kind == ShapeKind::Other
                    && let Some(([root], children)) = prepared().and_then(Prepared::convex_children)
                {
                    let near = local.volume().simd_ball().test(simd, root).0.to_bitmask();
                    let mut each = set_bits(near).filter_map(|lane| {
                        let (placement, child) = &children[root.child(lane).index()];
                        Some(local.touches_convex(&child.convex()?, Some(placement)))
                    });
                    return each.find(|touches| *touches != Ok(false)).unwrap_or(Ok(false));
                }
                self.record(slot).map_or(Ok(false), |record| local.touches(record.shape.as_ref()))
            },
        )
    }
}

struct ProbeBatch<'a> {
    set: &'a ColliderSet,
    colliders: &'a [Collider<'a>],
    /// Those of the colliders from `base` on.
    probes: [Probe; RAYS],
    base: usize,
    keep: Keep<'a>,
    found: &'a mut Vec<(usize, ColliderId)>,
    outcome: Result<()>,
    sieve: &'a mut Sieve,
}

impl ProbeBatch<'_> {
    #[cfg_attr(optimized, inline(always))]
    fn run<S: Simd>(&mut self, simd: S, queues: &mut Queues) {
        let (mut valid, first) = (0, self.found.len());
        for (index, collider) in self.colliders[self.base..].iter().take(RAYS).enumerate() {
            prefetch_at(self.colliders, self.base + index + RAYS);
            let Some(probe) = Probe::of(collider) else { continue };
            queues.set(index, SimdRay::new(probe.center.into(), Vec3::ZERO, probe.reach), 1.0);
            (self.probes[index], valid) = (probe, valid | 1 << index);
            for &slot in &self.set.unbounded {
                self.offer(simd, WorkItem::new(index, slot as usize), false);
            }
        }
        queues.run_stage(simd, self.set.tree.nodes(), valid, self);
        sort_by_probe(&mut self.found[first..]);
    }

    #[cfg_attr(optimized, inline(always))]
    fn offer<S: Simd>(&mut self, simd: S, pair: WorkItem, is_sure: bool) {
        let (number, id) = (self.base + pair.ray(), self.set.id(pair.index()));
        let probe = (&self.colliders[number], &self.probes[pair.ray()]);
        match (self.keep)(number, id)
            .then(|| if is_sure { Ok(true) } else { self.set.touches(simd, pair.index(), probe) })
        {
            Some(Ok(true)) => self.found.push((number, id)),
            Some(Err(error)) => self.outcome = Err(error),
            _ => {}
        }
    }
}

impl<S: Simd> Leaves<S> for ProbeBatch<'_> {
    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        prefetch_at(&self.set.bodies, leaf);
    }

    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], _: &mut [f32; RAYS]) {
        for pairs in pairs.chunks(PAIRS) {
            let mut balls = 0;
            self.sieve.fill(pairs.iter().enumerate().map(
                #[inline(always)]
                |(index, &pair)| {
                    let Probe { center, radius, is_ball, .. } = self.probes[WorkItem(pair).ray()];
                    balls |= u64::from(is_ball) << index;
                    let ball = MovingBall { from: center, delta: Vec3A::ZERO, radius };
                    (&self.set.bodies[WorkItem(pair).index()], ball)
                },
            ));
            let (touching, open) = self.sieve.touching(simd);
            let sure = touching & balls;
            set_bits(open & !sure)
                .for_each(|index| self.set.prefetch_prepared(WorkItem(pairs[index]).index()));
            set_bits(sure).for_each(|index| self.offer(simd, WorkItem(pairs[index]), true));
            set_bits(open & !sure)
                .for_each(|index| self.offer(simd, WorkItem(pairs[index]), false));
        }
    }
}

/// Sorts one batch's pairs. A counting sort by probe leaves only the few of each probe out of order.
fn sort_by_probe(found: &mut [(usize, ColliderId)]) {
    const MOST: usize = 4 * RAYS;
    if found.len() <= MOST {
        let (unsorted, mut ends) = (SmallVec::<[_; MOST]>::from_slice(found), [0; RAYS + 1]);
        unsorted.iter().for_each(|(probe, _)| ends[probe % RAYS + 1] += 1);
        (0..RAYS).for_each(|probe| ends[probe + 1] += ends[probe]);
        for &pair in &unsorted {
            found[ends[pair.0 % RAYS]] = pair;
            ends[pair.0 % RAYS] += 1;
        }
        found.chunk_by_mut(|one, other| one.0 == other.0).for_each(<[_]>::sort_unstable);
    } else {
        found.sort_unstable();
    }
}
