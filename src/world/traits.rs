//! What a system needs from a world.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::{Capsule, Shape};

use super::hitbox::Hitbox;
use super::interval::{self, Interval};
use super::key::Key;
use super::push_out::push_out;
use super::rank;
use super::recast;
use super::revision::Revision;
use super::stamp::Stamp;
use super::sweeps::first_touch;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::{Ray, leaving};
use crate::geometry::sweep::Sweep;

/// Any set of colliders that can answer a ray cast, such as an engine's physics world.
///
/// To write an adapter, implement [`key`](Self::key) and [`cast`](Self::cast), and test it with
/// [`conformance`](crate::conformance). The other methods have defaults: override one if the engine has a faster way.
///
/// Each query takes a filter, `keep`, and sees only the colliders for which it returns true. A filter must be pure: how
/// often and in what order it is called is unspecified.
///
/// ```
/// use hitsense::{Hit, Key, Ray, RayWorld, Vec3};
///
/// /// Solid ground below y = 0.
/// struct Ground;
///
/// impl RayWorld for Ground {
///     type Id = ();
///
///     fn key(&self, id: ()) -> Key {
///         id.into()
///     }
///
///     fn cast(&self, ray: &Ray, keep: &dyn Fn(()) -> bool) -> Option<Hit<()>> {
///         let (from, to) = (ray.from.y, ray.to.y);
///         let fraction = if from <= 0.0 { 0.0 } else { from / (from - to) };
///         (ray.is_valid() && from.min(to) <= 0.0 && keep(())).then(|| Hit::on(ray, (), fraction, Vec3::Y))
///     }
/// }
///
/// assert!(Ground.any_hit(&Ray::new(Vec3::Y, -Vec3::Y), &|_| true));
/// ```
#[doc(alias("PhysicsScene", "PhysicsDirectSpaceState3D"))]
pub trait RayWorld {
    /// The type that identifies a collider in this world.
    type Id: Copy + Eq;

    /// The sort key of a collider, which breaks ties. It must never change, even after the collider is removed.
    fn key(&self, id: Self::Id) -> Key;

    /// The nearest hit on a collider that `keep` accepts.
    ///
    /// A ray that starts inside a solid hits it at fraction 0, even if it has no length. The normal
    /// is a unit vector that faces the ray. A ray that is not [valid](Ray::is_valid) hits nothing.
    #[doc(alias("raycast", "Linecast", "LineTraceSingleByChannel", "intersect_ray"))]
    fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>>;

    /// Whether the ray hits anything, which can be quicker to find than the nearest hit.
    #[doc(alias("line_of_sight", "occluded", "LineTraceTestByChannel"))]
    fn any_hit(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> bool {
        self.cast(ray, keep).is_some()
    }

    /// The next hit after `after`, which is an earlier hit of the same ray. The next hit may be on the same collider,
    /// such as another wall of a level mesh.
    ///
    /// The crate's own worlds answer exactly. The default casts again from 0.1 mm past each hit. So it can miss a
    /// collider's second surface within that distance, or a compound's part after a [narrow gap](Self::intervals).
    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<Self::Id>,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Hit<Self::Id>> {
        let ray = &self.plain_ray(ray, keep);
        recast::after(&|ray, keep| self.cast(ray, keep), ray, after, keep)
    }

    /// Replaces the contents of `hits` with every hit, in order. There is one wherever the ray enters a solid or
    /// crosses a triangle. The default has the same limits as the default [`cast_after`](Self::cast_after).
    #[doc(alias("RaycastAll", "LineTraceMultiByChannel"))]
    fn cast_all(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool, hits: &mut Vec<Hit<Self::Id>>) {
        let ray = &self.plain_ray(ray, keep);
        recast::all(&|ray, keep| self.cast(ray, keep), ray, keep, hits);
        sort_hits(self, hits);
    }

    /// [`cast`](Self::cast) for many rays, which is faster on a [`Scene`](crate::Scene). `hits[i]` is the result for
    /// `rays[i]`, up to the length of the shorter slice. The first argument of `keep` is `i`.
    #[doc(alias("RaycastCommand", "AsyncLineTraceByChannel"))]
    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        hits: &mut [Option<Hit<Self::Id>>],
    ) {
        for (index, (ray, hit)) in rays.iter().zip(hits).enumerate() {
            *hit = self.cast(ray, &|id| keep(index, id));
        }
    }

    /// [`any_hit`](Self::any_hit) for many rays. The arguments work as in [`cast_batch`](Self::cast_batch).
    fn any_hit_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        blocked: &mut [bool],
    ) {
        for (index, (ray, blocked)) in rays.iter().zip(blocked).enumerate() {
            *blocked = self.any_hit(ray, &|id| keep(index, id));
        }
    }

    /// Converts a [leaving](Ray::leaving) ray to an ordinary ray with the same hits. Returns any other ray unchanged.
    ///
    /// To support leaving rays, start an adapter's [`cast`](Self::cast) with `let ray = &self.plain_ray(ray, keep);`.
    /// Without that line, the adapter treats them as ordinary rays.
    #[inline]
    fn plain_ray(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Ray {
        if !ray.leaving {
            return *ray;
        }
        leaving::plain_ray(ray, &|ray| self.cast(ray, keep), &|id| self.motion_of(id))
    }

    /// The [`Hitbox`] label of a collider, which names its owner, or `None` if the collider is not a hitbox. Bullets
    /// and swings use the label to hit each owner only once.
    #[inline]
    fn hitbox(&self, id: Self::Id) -> Option<Hitbox> {
        let _ = id;
        None
    }

    /// The [`hitbox`](Self::hitbox) label at one `fraction` of the step, such as an event's. The two methods differ
    /// only in a [`Past`](crate::Past) during which someone respawns or is removed.
    #[inline]
    fn hitbox_at(&self, id: Self::Id, fraction: f32) -> Option<Hitbox> {
        let _ = fraction;
        self.hitbox(id)
    }

    /// Like [`cast`](Self::cast), but the id is that of the [`Hitbox`] that wins by rank, such as a head inside a body
    /// capsule. The point and the normal are still where the ray first touches the owner.
    fn cast_ranked(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        rank::cast_ranked(self, ray, keep)
    }

    /// Replaces the contents of `intervals` with the sections of `ray` that are inside colliders, sorted by where they
    /// begin. Use it to find how thick a wall is, or how deep the water is.
    ///
    /// Each compound child, voxel or mesh shell has its own interval, so intervals may overlap. In a mesh that is not
    /// solid, a front face and the next back face form a wall if they are within half a metre, or if the mesh encloses
    /// the space between them. Any other triangle is a sheet, whose interval has zero length.
    ///
    /// The result is exact for a collider that [shows its shape](Self::shape_of). Any other is probed with rays, which
    /// merge solid parts that touch. Rays find a gap between two parts if it is at least 5 cm wide, and at least as
    /// wide as the solid before it is thick.
    ///
    /// ```
    /// use hitsense::{Interval, Pose, Ray, RayWorld, SharedShape, Vec3};
    ///
    /// let pond = (Pose::translation(0.0, -2.0, 0.0), SharedShape::cuboid(9.0, 1.5, 9.0));
    /// let mut intervals = Vec::new();
    /// [pond].intervals(&Ray::new(Vec3::ZERO, Vec3::Y * -8.0), &|_| true, &mut intervals);
    /// assert_eq!((intervals[0].entry.point.y, intervals[0].exit.point.y), (-0.5, -3.5));
    /// assert_eq!(Interval::total_length(&intervals), 3.0);
    /// ```
    fn intervals(
        &self,
        ray: &Ray,
        keep: &dyn Fn(Self::Id) -> bool,
        intervals: &mut Vec<Interval<Self::Id>>,
    ) {
        interval::fill(self, ray, keep, intervals);
    }

    /// A collider's shape, if the world can show it. With a shape, [`intervals`](Self::intervals) and the depth of
    /// smoke are exact. In a [`ShapeWorld`], implement this as `self.collider(id)`.
    #[inline]
    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        let _ = id;
        None
    }

    /// How a collider moves in this step, if the world knows. Bullets get a surface's velocity from this. A
    /// [`ShapeWorld`] need not implement it if each of its colliders has its `motion` set.
    fn motion_of(&self, id: Self::Id) -> Option<Motion> {
        let _ = id;
        None
    }

    /// Whether a ray with a [time span](Ray::during) can hit at least some of the moving colliders in mid-motion.
    fn knows_motion(&self) -> bool {
        false
    }

    /// Whether a surface can never slip between two rays, where one starts at the other's end. This is true of the
    /// crate's own worlds. If it is false, bullets make their consecutive rays overlap slightly.
    fn is_watertight(&self) -> bool {
        false
    }

    /// Calls `found` with the [`Stamp`] of each [`Scene`](crate::Scene) and [`Past`](crate::Past) in this world. A
    /// wrapper should forward this method, and an adapter need not implement it.
    #[inline]
    fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
        let _ = found;
    }
}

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

/// The one order of hits: by fraction, then key, then part.
#[inline]
pub(crate) fn hit_order<W: RayWorld + ?Sized>(
    world: &W,
    one: &Hit<W::Id>,
    other: &Hit<W::Id>,
) -> Ordering {
    let tie = |hit: &Hit<W::Id>| (world.key(hit.id), hit.part);
    one.fraction.total_cmp(&other.fraction).then_with(|| tie(one).cmp(&tie(other)))
}

pub(crate) fn sort_hits<W: RayWorld + ?Sized>(world: &W, hits: &mut [Hit<W::Id>]) {
    hits.sort_unstable_by(|one, other| hit_order(world, one, other));
}

/// Keeps the earlier of `best` and `found` in `best`.
#[inline]
pub(crate) fn keep_first<W: RayWorld + ?Sized>(
    world: &W,
    best: &mut Option<Hit<W::Id>>,
    found: Option<Hit<W::Id>>,
) {
    if found.is_some_and(|found| best.is_none_or(|best| hit_order(world, &found, &best).is_lt())) {
        *best = found;
    }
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

/// How many rays a system hands to a world at once. Its buffers for them are on the stack.
pub(crate) const BATCH: usize = 64;

/// Every hit of `ray`, found one by one as they are asked for.
pub(crate) fn hits<W: RayWorld + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
) -> impl Iterator<Item = Hit<W::Id>> {
    let mut last = None;
    let hits = core::iter::from_fn(move || {
        last =
            last.map_or_else(|| world.cast(ray, keep), |last| world.cast_after(ray, &last, keep));
        last
    });
    hits.fuse().take(MAX_DIVISIONS)
}
