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
mod sieve;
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

/// The built-in world, and the fastest. It holds colliders of any parry shape in an eight-wide SIMD
/// bounding volume hierarchy. Each collider has user data of type `T`.
///
/// Queries are the methods of [`RayWorld`](crate::RayWorld) and [`ShapeWorld`](crate::ShapeWorld).
/// They take `&self`, may run on many threads at once, and always see the latest edit.
///
/// In each step, call [`begin_step`](Self::begin_step), then move the colliders that move, then run
/// the systems. The scene then knows each collider's start and end pose, so the systems can hit it
/// anywhere along its motion.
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

    /// Adds a collider, at rest, with the layer mask 1.
    ///
    /// The scene builds a tree for a mesh or a height field. Clones of one `SharedShape` share that
    /// tree.
    ///
    /// # Errors
    /// If the shape or the pose is not valid, or the scene is at its [limit](crate::limits).
    pub fn insert(&mut self, shape: SharedShape, pose: Pose, data: T) -> Result<ColliderId> {
        self.insert_prepared(self.set.prepare(shape)?, pose, data)
    }

    /// Like [`insert`](Self::insert), but fast even for a large mesh, because the shape is already
    /// preprocessed.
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
    /// If something is moving, and you step a bullet pool, a swing or a tracker twice without this
    /// call in between, it returns [`StepNotBegun`](crate::Error::StepNotBegun). A game that does
    /// not want motion within a step can use [`teleport`](Self::teleport) for every move.
    pub fn begin_step(&mut self) {
        self.set.begin_step();
    }

    /// Sets a collider's pose at the end of this step. The centre of the shape's local bounding box
    /// moves there in a straight line, and the collider rotates about that centre.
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

    /// Puts a collider at `pose` for the whole step, so that it hits nothing on the way there. If
    /// the collider is a [`Hitbox`], this adds one to its `life`.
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

    /// Like [`set_shape`](Self::set_shape), but with a shape that is already preprocessed.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn set_prepared_shape(&mut self, id: ColliderId, shape: PreparedShape) -> Result<()> {
        self.set.set_shape(id, shape)
    }

    /// Makes the point `origin` the new origin, by subtracting it from every position. This keeps
    /// an open world accurate far from where it began. Every collider keeps its motion, and nothing
    /// is swept.
    ///
    /// Shift each [bullet pool](crate::bullet::BulletPool::shift_origin) before the scene. Also
    /// shift each [`History`](crate::History), [swing](crate::melee::Swing::shift_origin), point
    /// tracker, crowd and awareness meter. If you forget one, other than an awareness meter, it
    /// returns [`OriginNotShifted`](crate::Error::OriginNotShifted).
    ///
    /// Shift by whole metres. Then no position is rounded, unless it ends up farther from the
    /// origin than it was.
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

    /// Sets a collider's layer mask. Each bit is one layer.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn set_layers(&mut self, id: ColliderId, layers: u32) -> Result<()> {
        self.set.set_layers(id, layers)
    }

    /// Labels a collider as one of an owner's hitboxes, or removes the label if `hitbox` is `None`.
    /// For a whole skeleton, spawn a [`Character`](crate::character::Character) instead.
    ///
    /// # Errors
    /// If the id is stale, or the hitbox's rank depth is not valid.
    pub fn set_hitbox(&mut self, id: ColliderId, hitbox: Option<Hitbox>) -> Result<()> {
        self.set.set_hitbox(id, hitbox)
    }

    /// A collider's layer mask.
    pub fn layers(&self, id: ColliderId) -> Option<u32> {
        Some(self.set.record(self.set.find(id).ok()?)?.layers)
    }

    /// A collider's pose at the end of this step.
    pub fn pose(&self, id: ColliderId) -> Option<Pose> {
        Some(self.set.bodies[self.set.find(id).ok()?].pose())
    }

    /// A collider's data.
    #[inline]
    pub fn data(&self, id: ColliderId) -> Option<&T> {
        self.data[self.set.find(id).ok()?].as_ref()
    }

    /// A mutable reference to a collider's data.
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

    /// Frustum culling. Replaces the contents of `visible` with the sorted ids of the colliders
    /// whose bounding boxes, at their end poses, pass the frustum's [plane test](Frustum::test). A
    /// half-space always passes.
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
