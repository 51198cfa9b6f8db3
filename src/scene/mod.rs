//! The built-in world.

mod batch;
mod body;
mod cast;
pub(crate) mod collider_set;
mod id;
mod journal;
mod mesh_batch;
mod mesh_sweeps;
mod overlaps;
mod queries;
mod restore;
mod rough;
#[cfg(feature = "serde")]
mod saved;
mod sweep_batch;
mod view;

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use self::collider_set::ColliderSet;
pub use self::id::ColliderId;
pub use self::restore::SceneIds;
pub use self::view::SceneView;
use crate::base::draw::Draw;
use crate::base::error::Result;
use crate::base::slots::put;
use crate::geometry::frustum::Frustum;
use crate::geometry::motion::Motion;
use crate::geometry::prepared_shape::PreparedShape;
use crate::world::Hitbox;

/// The built-in world, and the fastest: colliders of any parry shape, each with the game's own
/// data of type `T`, in an eight-wide SIMD tree.
///
/// Queries are the methods of [`RayWorld`](crate::RayWorld) and [`ShapeWorld`](crate::ShapeWorld).
/// They take `&self`, may run on many threads at once, and always see the latest edit.
///
/// Each step, call [`begin_step`](Self::begin_step), then move what moves, then run the systems.
/// The scene then knows where everything started and ended, and meets it along the way.
///
/// ```
/// use hitsense::{Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
///
/// let mut scene = Scene::new();
/// let orc = scene.insert(SharedShape::capsule_y(0.5, 0.4), Pose::translation(5.0, 0.0, -2.0), "orc")?;
///
/// scene.begin_step();
/// scene.move_to(orc, Pose::translation(5.0, 0.0, 2.0))?;
///
/// // The orc crosses the line of fire during the step.
/// let shot = Ray::new(Vec3::ZERO, Vec3::X * 10.0).during(0.0..1.0);
/// let hit = scene.cast(&shot, &|_| true).unwrap();
/// assert_eq!(scene.data(hit.id), Some(&"orc"));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("bvh", "broad_phase", "UWorld", "World3D"))]
#[derive(Clone)]
pub struct Scene<T = ()> {
    pub(crate) set: ColliderSet,
    data: Vec<Option<T>>,
}

impl<T> Default for Scene<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> core::fmt::Debug for Scene<T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Scene").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<T> Scene<T> {
    /// An empty scene.
    pub fn new() -> Self {
        Self { set: ColliderSet::default(), data: Vec::new() }
    }

    /// Adds a collider, at rest, on layer mask 1.
    ///
    /// A mesh or a height field gets a tree of its own, which clones of the same `SharedShape` share.
    ///
    /// # Errors
    /// If the shape or the pose is not valid, or the scene is at its [limit](crate::limits).
    pub fn insert(&mut self, shape: SharedShape, pose: Pose, data: T) -> Result<ColliderId> {
        self.insert_prepared(self.set.prepare(shape)?, pose, data)
    }

    /// As [`insert`](Self::insert), with the work on the shape done already.
    ///
    /// # Errors
    /// If the pose is not valid, or the scene is full.
    pub fn insert_prepared(
        &mut self,
        shape: PreparedShape,
        pose: Pose,
        data: T,
    ) -> Result<ColliderId> {
        self.set.admit(&pose)?;
        let handle = self.set.slots.take();
        self.set.fill(handle, shape, &pose);
        put(&mut self.data, handle.index as usize, Some(data), || None);
        Ok(ColliderId(handle))
    }

    /// Removes a collider and gives back its data, or `None` if it is gone already.
    pub fn remove(&mut self, id: ColliderId) -> Option<T> {
        let slot = self.set.find(id).ok()?;
        self.set.remove(slot);
        self.data[slot].take()
    }

    /// Begins a step: every collider now starts where it ended the last one.
    ///
    /// A pool, a swing or a tracker that is stepped again without this call, while something moves, gives
    /// [`StepNotBegun`](crate::Error::StepNotBegun). A game that wants no motion can use [`teleport`](Self::teleport) throughout.
    pub fn begin_step(&mut self) {
        self.set.begin_step();
    }

    /// Sets where a collider ends this step. It gets there by turning about the middle of its
    /// shape's own bounding box, while that moves straight.
    ///
    /// # Errors
    /// If the id is stale or the pose is not valid.
    pub fn move_to(&mut self, id: ColliderId, pose: Pose) -> Result<()> {
        self.set.move_to(id, &pose)
    }

    /// Sets a collider's whole motion in this step, for one that turns about some other point,
    /// such as a door on its hinge.
    ///
    /// # Errors
    /// If the id is stale or the motion is not valid.
    pub fn set_motion(&mut self, id: ColliderId, motion: Motion) -> Result<()> {
        self.set.set_motion(id, &motion)
    }

    /// Puts a collider at `pose` for the whole step, without its passing anything on the way. A
    /// [`Hitbox`] begins its next life.
    ///
    /// # Errors
    /// If the id is stale or the pose is not valid.
    pub fn teleport(&mut self, id: ColliderId, pose: Pose) -> Result<()> {
        self.set.teleport(id, &pose)
    }

    /// Gives a collider another shape for the whole step, as when someone crouches. It keeps its id,
    /// data, layers and motion.
    ///
    /// # Errors
    /// If the id is stale or the shape is not valid.
    pub fn set_shape(&mut self, id: ColliderId, shape: SharedShape) -> Result<()> {
        self.set.find(id)?;
        self.set.set_shape(id, self.set.prepare(shape)?)
    }

    /// As [`set_shape`](Self::set_shape), with the work on the shape done already.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn set_prepared_shape(&mut self, id: ColliderId, shape: PreparedShape) -> Result<()> {
        self.set.set_shape(id, shape)
    }

    /// Makes the point `origin` the new origin, so that an open world stays accurate far from where it
    /// began. Every collider keeps its motion, and nothing is swept.
    ///
    /// Do the same to each [pool](crate::bullet::BulletPool::shift_origin) first, and to each
    /// [`History`](crate::History), [swing](crate::melee::Swing::shift_origin), point tracker, crowd and
    /// awareness. A pool, a history or a swing that is left out gives
    /// [`OriginNotShifted`](crate::Error::OriginNotShifted). Give whole metres: then no position is rounded, except one that ends farther out than it was.
    ///
    /// ```
    /// use hitsense::{Pose, Scene, SharedShape, Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let player = scene.insert(SharedShape::ball(0.5), Pose::translation(1000.25, 0.0, 0.0), ())?;
    /// scene.shift_origin(Vec3::X * 1000.0)?;
    /// assert_eq!(scene.pose(player).unwrap().translation.x, 0.25);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If that would put a collider out of range.
    #[doc(alias("floating_origin", "SetNewWorldOrigin", "rebase"))]
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        self.set.shift_origin(origin)
    }

    /// Sets the layers that a collider is on, one for each bit.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn set_layers(&mut self, id: ColliderId, layers: u32) -> Result<()> {
        self.set.set_layers(id, layers)
    }

    /// Makes a collider one of an owner's hitboxes, or with `None` nobody's. For a whole skeleton, spawn
    /// a [`Character`](crate::character::Character).
    ///
    /// # Errors
    /// If the id is stale.
    pub fn set_hitbox(&mut self, id: ColliderId, hitbox: Option<Hitbox>) -> Result<()> {
        self.set.set_hitbox(id, hitbox)
    }

    /// The layers that a collider is on.
    pub fn layers(&self, id: ColliderId) -> Option<u32> {
        Some(self.set.record(self.set.find(id).ok()?)?.layers)
    }

    /// Where a collider ends this step.
    pub fn pose(&self, id: ColliderId) -> Option<Pose> {
        Some(self.set.bodies[self.set.find(id).ok()?].pose())
    }

    /// A collider's data.
    #[inline]
    pub fn data(&self, id: ColliderId) -> Option<&T> {
        self.data[self.set.find(id).ok()?].as_ref()
    }

    /// A collider's data, to change.
    pub fn data_mut(&mut self, id: ColliderId) -> Option<&mut T> {
        self.data[self.set.find(id).ok()?].as_mut()
    }

    /// Every collider's id and data, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (ColliderId, &T)> {
        self.set
            .slots
            .handles()
            .filter_map(|handle| Some((ColliderId(handle), self.data(ColliderId(handle))?)))
    }

    /// How many colliders there are.
    pub fn len(&self) -> usize {
        self.set.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces the contents of `visible` with the ids, in order, of the colliders whose boxes at their
    /// end poses pass the frustum's [plane test](Frustum::test). A half-space always does.
    pub fn cull(&self, frustum: &Frustum, visible: &mut Vec<ColliderId>) {
        SceneView::from(self).cull(frustum, visible);
    }

    /// [Draws](crate::Collider::draw) every collider. To see only hitboxes, draw a [`view`](Self::view).
    pub fn draw(&self, draw: &mut dyn Draw) {
        SceneView::from(self).draw(draw);
    }

    /// The colliders that are on any of the layers in `mask`, as a world.
    ///
    /// ```
    /// use hitsense::{Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
    ///
    /// const SOLID: u32 = 1;
    /// const TRIGGER: u32 = 2;
    ///
    /// let mut scene = Scene::new();
    /// let zone = scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, ())?;
    /// scene.set_layers(zone, TRIGGER)?;
    /// assert!(!scene.view(SOLID).any_hit(&Ray::new(Vec3::X * 5.0, Vec3::ZERO), &|_| true));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    #[doc(alias("LayerMask", "ECollisionChannel", "collision_mask"))]
    pub fn view(&self, mask: u32) -> SceneView<'_> {
        SceneView { set: &self.set, mask: Some(mask) }
    }
}
