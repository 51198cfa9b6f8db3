//! What a system needs from a world that can cast rays.

use alloc::vec::Vec;
use core::cmp::Ordering;

use glam::Vec3;

use super::carry::carry;
use super::hitbox::Hitbox;
use super::interval::{self, Interval};
use super::key::Key;
use super::rank;
use super::recast;
use super::stamp::Stamp;
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::{Ray, leaving};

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

    /// Takes a point from `fraction` of the step to the step's end. The point stays where it is, unless a collider
    /// moves into it. It is then carried along on that side of the collider, until it reaches one that stands still.
    ///
    /// An event's position is from the middle of a step, but a [blast](crate::vision::Blast) or a
    /// [noise](crate::vision::Noise) sees the world as the step ends. Carry the position first, or a rising floor will
    /// have passed over it.
    ///
    /// ```
    /// use hitsense::{Motion, Pose, RayWorld, SharedShape, Vec3};
    ///
    /// let rise = Motion::screw(Pose::IDENTITY, Pose::translation(0.0, 1.0, 0.0));
    /// let lift = [(rise, SharedShape::triangle(Vec3::X, Vec3::Z, -Vec3::X - Vec3::Z))];
    /// let center = lift.carry(Vec3::Y * 0.6, 0.5, &|_| true)?;
    /// assert!(1.0 < center.y && center.y < 1.01);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the point or the fraction is not valid.
    fn carry(&self, point: Vec3, fraction: f32, keep: &dyn Fn(Self::Id) -> bool) -> Result<Vec3> {
        check::point("point", point).and(check::fraction("fraction", fraction))?;
        Ok(carry(self, point, fraction, keep))
    }

    /// A collider's shape, if the world can show it. With a shape, [`intervals`](Self::intervals) and the depth of
    /// smoke are exact. In a [`ShapeWorld`](crate::ShapeWorld), implement this as `self.collider(id)`.
    #[inline]
    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        let _ = id;
        None
    }

    /// How a collider moves in this step, if the world knows. Bullets get a surface's velocity from this. A
    /// [`ShapeWorld`](crate::ShapeWorld) need not implement it if each of its colliders has its `motion` set.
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
