//! Exact queries over an engine's own broad phase, for an engine that uses the same version of
//! parry as this crate.
//!
//! Your [`BroadPhase`] lists the colliders that are near a box or a ray, and [`ExactWorld`] tests
//! them. The results are the same as from a [`Scene`](crate::Scene) with the same colliders.
//!
//! ```
//! use hitsense::broad_phase::{BroadPhase, ExactWorld};
//! use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy};
//! use hitsense::{Aabb, Collider, Key, Pose, SharedShape, conformance};
//! use std::ops::ControlFlow;
//!
//! struct Engine {
//!     bodies: Vec<(Pose, SharedShape)>,
//!     tree: Bvh,
//! }
//!
//! impl BroadPhase for Engine {
//!     type Id = u32;
//!
//!     fn key(&self, id: u32) -> Key {
//!         id.into()
//!     }
//!
//!     fn collider(&self, id: u32) -> Option<Collider<'_, u32>> {
//!         let (pose, shape) = self.bodies.get(id as usize)?;
//!         Some(Collider::new(&**shape, *pose).with_id(id))
//!     }
//!
//!     fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, u32>) -> ControlFlow<()>) {
//!         _ = self.tree.intersect_aabb(&bounds).filter_map(|id| self.collider(id)).try_for_each(found);
//!     }
//! }
//!
//! let bodies = Vec::from(conformance::SOLIDS.map(|solid| {
//!     let half = solid.half_extents;
//!     (Pose::from_translation(solid.center), SharedShape::cuboid(half.x, half.y, half.z))
//! }));
//! let boxes = bodies.iter().map(|(pose, shape)| shape.compute_aabb(pose)).enumerate();
//! let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
//! assert_eq!(conformance::check_shapes(&ExactWorld(Engine { bodies, tree }), [0, 1, 2]), Ok(()));
//! ```

use core::cell::{Cell, RefCell};
use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;

use super::exact_rays::{RayBroadPhase, exact_ray_queries};
use super::hitbox::Hitbox;
use super::key::Key;
use super::ray_world::RayWorld;
use super::shape_world::ShapeWorld;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::ray::local_ray::LocalRay;
use crate::geometry::shape::region::{Region, SweptVolume};
use crate::geometry::transform::DTransform;

/// An engine's colliders, and a way to find those that are near something.
pub trait BroadPhase {
    /// The type that identifies a collider in the engine.
    type Id: Copy + Eq;

    /// As [`RayWorld::key`].
    fn key(&self, id: Self::Id) -> Key;

    /// As [`ShapeWorld::collider`].
    fn collider(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>>;

    /// As [`ShapeWorld::visit`].
    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, Self::Id>) -> ControlFlow<()>);

    /// Calls [`RaySearch::offer`] once for each collider that the ray may hit at any time in the
    /// step.
    ///
    /// The default visits the bounding box of the whole ray. For long rays it is much faster to
    /// traverse the engine's tree, nearest node first, and test each node with
    /// [`RaySearch::entry`].
    fn search(&self, ray: &RaySearch<'_, Self::Id>) {
        self.visit(ray.volume.bounds().to_aabb(), &mut |collider| {
            ray.offer(collider);
            ControlFlow::Continue(())
        });
    }

    /// Whether any collider may move during the step. If so, `visit` and `search` must find a
    /// collider anywhere along its motion, and not only at the pose that is in the engine's tree.
    fn knows_motion(&self) -> bool {
        false
    }

    /// As [`RayWorld::hitbox`].
    fn hitbox(&self, id: Self::Id) -> Option<Hitbox> {
        let _ = id;
        None
    }
}

/// The state of one ray cast as it traverses an engine's tree. See [`BroadPhase::search`].
pub struct RaySearch<'a, Id> {
    volume: SweptVolume,
    /// The greatest fraction that is still of interest.
    limit: Cell<f32>,
    found: RefCell<&'a mut Candidates<'a, Id>>,
}

/// Takes a collider, and gives the new limit.
type Candidates<'a, Id> = dyn FnMut(Collider<Id>) -> f32 + 'a;

impl<'a, Id> RaySearch<'a, Id> {
    pub(super) fn new(ray: &Ray, found: &'a mut dyn FnMut(Collider<Id>) -> f32) -> Self {
        let volume = LocalRay::whole(ray, &DTransform::IDENTITY).volume(0.0, 1.0);
        Self { volume, limit: Cell::new(1.0), found: RefCell::new(found) }
    }

    /// The fraction at which the ray enters `bounds`, or `None` if the box can be skipped. The test
    /// allows for rounding, so it accepts a ray that runs along a face of the box, which an
    /// engine's own test may reject.
    #[inline]
    pub fn entry(&self, bounds: &Aabb) -> Option<f32> {
        let entry = self.volume.cost(&DAabb::of(bounds));
        (entry <= self.limit.get().next_up().into()).then_some(entry as f32)
    }

    /// Tests the ray against a collider. After a hit, [`entry`](Self::entry) may return `None` for
    /// boxes that lie beyond the hit.
    #[inline]
    pub fn offer(&self, collider: Collider<'_, Id>) {
        self.limit.set(self.found.borrow_mut()(collider));
    }
}

impl<Id> core::fmt::Debug for RaySearch<'_, Id> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("RaySearch").field("limit", &self.limit).finish_non_exhaustive()
    }
}

/// A [`BroadPhase`] as a full [`ShapeWorld`]. The [module](self) has an example.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExactWorld<B>(pub B);

impl<B: BroadPhase> RayBroadPhase for ExactWorld<B> {
    fn ray_candidates(&self, ray: &Ray, found: &mut dyn FnMut(Collider<B::Id>) -> f32) {
        self.0.search(&RaySearch::new(ray, found));
    }
}

impl<B: BroadPhase> RayWorld for ExactWorld<B> {
    type Id = B::Id;

    fn key(&self, id: B::Id) -> Key {
        self.0.key(id)
    }

    exact_ray_queries!();

    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        self.collider(id)
    }

    fn motion_of(&self, id: B::Id) -> Option<Motion> {
        Some(self.0.collider(id)?.motion).filter(|motion| !motion.is_still())
    }

    fn hitbox(&self, id: B::Id) -> Option<Hitbox> {
        self.0.hitbox(id)
    }

    fn knows_motion(&self) -> bool {
        self.0.knows_motion()
    }
}

impl<B: BroadPhase> ShapeWorld for ExactWorld<B> {
    fn collider(&self, id: B::Id) -> Option<Collider<'_, B::Id>> {
        self.0.collider(id)
    }

    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, B::Id>) -> ControlFlow<()>) {
        self.0.visit(bounds, found);
    }
}
