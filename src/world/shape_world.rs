//! What a system needs from a world that can hand over its shapes.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::{Capsule, Shape};

use super::key::Key;
use super::push_out::push_out;
use super::ray_world::RayWorld;
use super::revision::Revision;
use super::sweeps::first_touch;
use crate::base::error::Result;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::sweep::Sweep;

/// A world that can also *show* (hand over) the parry shapes of some or all of its colliders. Those colliders are
/// tested exactly, and the others with rays. For a world that shows no shapes, use [`RaysOnly`](crate::RaysOnly).
///
/// To wrap a world, forward the methods of both traits. Nothing is lost by this, because even a [`Collider`] from a
/// [`Past`](crate::Past) carries its own motion for every frame.
///
/// ```
/// use hitsense::{Collider, Pose, ShapeWorld, SharedShape, parry3d::shape::Ball};
///
/// let world = [0.0, 3.0, 9.0].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::ball(1.0)));
/// let mut caught = Vec::new();
/// world.overlaps(&Collider::new(&Ball::new(2.5), Pose::IDENTITY), &|_| true, &mut caught)?;
/// assert_eq!(caught, [0, 1]);
/// # Ok::<(), hitsense::Error>(())
/// ```
pub trait ShapeWorld: RayWorld {
    /// The collider with this id, or `None` if it is gone or shows no shape.
    fn collider(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>>;

    /// The broad phase: calls `found` with every collider that is in `bounds` at any time in the step, until it returns
    /// `Break`. Each collider is given once, in any order. Colliders that are only near `bounds` may be given too.
    #[doc(alias("broad_phase"))]
    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, Self::Id>) -> ControlFlow<()>);

    /// The id of the collider with this [key](RayWorld::key), if it still exists and shows its shape. A stuck bullet
    /// calls this when its collider is removed or teleported. The default visits the whole world.
    fn id_with_key(&self, key: Key) -> Option<Self::Id> {
        find_within(self, key, DAabb::EVERYWHERE.to_aabb())
    }

    /// The id that a ray's hit reports for one part of a collider. This is the collider's own id, except in a
    /// [`ByPart`](crate::ByPart) world. A wrapper should forward this method, and an adapter need not implement it.
    #[inline]
    fn part_id(&self, id: Self::Id, part: u32) -> Self::Id {
        let _ = part;
        id
    }

    /// Whether [`visit`](Self::visit) finds everything that a ray can hit. If not, swings and sweeps also cast rays to
    /// find the remaining colliders.
    #[inline]
    fn shows_every_shape(&self) -> bool {
        true
    }

    /// A shape cast: the first collider that `sweep` touches. A sweep that starts out touching hits at fraction 0.
    ///
    /// Colliders that show no shape are probed with rays. A ball then hits faces exactly, but may miss an edge or
    /// anything smaller than itself. Any other shape becomes a grid of rays 5 cm apart, and may hit up to 5 cm late.
    #[doc(alias(
        "shape_cast",
        "time_of_impact",
        "SphereCast",
        "CapsuleCast",
        "SweepSingleByChannel",
        "cast_motion"
    ))]
    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        first_touch(self, &sweep.swept_capsule()?.into(), sweep.span, keep)
    }

    /// As [`sweep`](Self::sweep), for a box, a hull or any other convex shape.
    ///
    /// ```
    /// use hitsense::{Motion, Pose, ShapeWorld, SharedShape, Sweep, Vec3};
    ///
    /// let wall = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
    /// let (shield, charge) = (SharedShape::cuboid(0.5, 0.6, 0.4), Pose::translation(10.0, 0.0, 0.0));
    /// let bash = Sweep::convex(&*shield, Motion::about(Pose::IDENTITY, charge, Vec3::ZERO));
    /// assert!((wall.sweep_convex(&bash, &|_| true).unwrap().fraction - 0.35).abs() < 1e-6);
    /// ```
    #[doc(alias("BoxCast", "BoxTraceSingle", "ComponentSweepMulti"))]
    fn sweep_convex(
        &self,
        sweep: &Sweep<&dyn Shape>,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Hit<Self::Id>> {
        first_touch(self, &sweep.swept_shape()?, sweep.span, keep)
    }

    /// [`sweep`](Self::sweep) for many sweeps. The arguments work as in [`cast_batch`](RayWorld::cast_batch).
    #[doc(alias("SpherecastCommand"))]
    fn sweep_batch(
        &self,
        sweeps: &[Sweep],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        hits: &mut [Option<Hit<Self::Id>>],
    ) {
        for (index, (sweep, hit)) in sweeps.iter().zip(hits).enumerate() {
            *hit = self.sweep(sweep, &|id| keep(index, id));
        }
    }

    /// Replaces the contents of `ids` with the colliders that touch or overlap `probe`, sorted by key. Only colliders
    /// that show their shapes are tested, at their end poses. To use one of the world's own colliders as the probe,
    /// call [`with_id(())`](Collider::with_id) on it.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), for some custom shapes. `ids` then holds the overlaps among
    /// the colliders that could be tested.
    #[doc(alias("OverlapSphere", "OverlapBox", "OverlapMultiByChannel", "intersect_shape"))]
    fn overlaps(
        &self,
        probe: &Collider<'_>,
        keep: &dyn Fn(Self::Id) -> bool,
        ids: &mut Vec<Self::Id>,
    ) -> Result<()> {
        ids.clear();
        let outcome = each_overlap(self, probe, keep, |id| ids.push(id));
        ids.sort_unstable_by_key(|&id| self.key(id));
        outcome
    }

    /// [`overlaps`](Self::overlaps) for many probes, which is faster on a [`Scene`](crate::Scene). Replaces the
    /// contents of `found` with pairs of a probe's index and a collider that it touches, sorted by index, then key.
    ///
    /// ```
    /// use hitsense::{Collider, Pose, ShapeWorld, SharedShape, parry3d::shape::Ball};
    ///
    /// let coins = [0.0, 3.0, 9.0].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::ball(0.1)));
    /// let (reach, mut found) = (Ball::new(2.0), Vec::new());
    /// let players = [8.0, 1.5].map(|x| Collider::new(&reach, Pose::translation(x, 0.0, 0.0)));
    /// coins.overlaps_batch(&players, &|_, _| true, &mut found)?;
    /// assert_eq!(found, [(0, 2), (1, 0), (1, 1)]);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`overlaps`](Self::overlaps).
    #[doc(alias("OverlapSphereCommand"))]
    fn overlaps_batch(
        &self,
        probes: &[Collider<'_>],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        found: &mut Vec<(usize, Self::Id)>,
    ) -> Result<()> {
        found.clear();
        let mut outcome = Ok(());
        for (index, probe) in probes.iter().enumerate() {
            outcome =
                each_overlap(self, probe, &|id| keep(index, id), |id| found.push((index, id)))
                    .and(outcome);
        }
        found.sort_unstable_by_key(|&(index, id)| (index, self.key(id)));
        outcome
    }

    /// Depenetration: the shortest move that takes a capsule out of the colliders, at their end poses. The move is zero
    /// if the capsule is free or only touching. Returns `None` if there is no room within `max_push` metres, or a value
    /// is not valid. For a ball, give a capsule of zero length.
    ///
    /// The capsule's centre is never pushed through a surface, unless it starts in a solid. Colliders that show no
    /// shape are probed with rays, which find faces and edges but may miss anything thinner than the capsule.
    ///
    /// ```
    /// use hitsense::{Capsule, Pose, ShapeWorld, SharedShape, Vec3};
    ///
    /// let wall = [(Pose::translation(1.0, 0.0, 0.0), SharedShape::cuboid(0.75, 9.0, 9.0))];
    /// let body = Capsule::new_y(0.5, 0.4);
    /// assert!(wall.push_out(&body, 1.0, &|_| true).unwrap().distance(Vec3::X * -0.15) < 1e-3);
    /// assert_eq!(wall.push_out(&body, 0.1, &|_| true), None);
    /// ```
    #[doc(alias("depenetrate", "ComputePenetration", "FindTeleportSpot", "CheckCapsule", "mtv"))]
    fn push_out(
        &self,
        body: &Capsule,
        max_push: f32,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Vec3> {
        push_out(self, body, max_push, keep)
    }

    /// Reports what has changed since the revision `since`, and updates `since`. A result of true means that `changed`
    /// was called for every collider that was added, removed or changed, or is moving, so an
    /// [`OverlapTracker`](crate::overlap::OverlapTracker) can skip the rest. False means that anything may have
    /// changed. A wrapper should forward this method if it shows the same colliders in every step.
    fn changes(&self, since: &mut Revision, changed: &mut dyn FnMut(Self::Id)) -> bool {
        let _ = changed;
        *since = Revision::default();
        false
    }
}

fn each_overlap<W: ShapeWorld + ?Sized>(
    world: &W,
    probe: &Collider<'_>,
    keep: &dyn Fn(W::Id) -> bool,
    mut found: impl FnMut(W::Id),
) -> Result<()> {
    let mut outcome = Ok(());
    if let Some(bounds) = Collider::new(probe.shape, probe.motion.end()).bounds() {
        visit_kept(world, bounds, keep, |collider| match collider.overlaps(probe) {
            Ok(true) => found(collider.id),
            Ok(false) => {}
            Err(error) => outcome = Err(error),
        });
    }
    outcome
}

/// Gives each collider near `bounds` that `keep` accepts.
pub(crate) fn visit_kept<W: ShapeWorld + ?Sized>(
    world: &W,
    bounds: Aabb,
    keep: &dyn Fn(W::Id) -> bool,
    mut found: impl FnMut(Collider<W::Id>),
) {
    world.visit(bounds, &mut |collider| {
        if keep(collider.id) {
            found(collider);
        }
        ControlFlow::Continue(())
    });
}

/// The id of the collider with this key, if it shows a shape that reaches into `bounds`.
pub(crate) fn find_within<W: ShapeWorld + ?Sized>(
    world: &W,
    key: Key,
    bounds: Aabb,
) -> Option<W::Id> {
    let mut found = None;
    world.visit(bounds, &mut |collider| {
        found = (world.key(collider.id) == key).then_some(collider.id);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}
