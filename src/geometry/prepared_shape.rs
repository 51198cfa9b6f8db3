//! A shape that is checked and prepared ahead of time.

use alloc::sync::Arc;

use parry3d::shape::SharedShape;

use super::shape::prepared::{Prepared, ShapeRef};
use super::shape::solid_mesh::SolidMesh;
use super::shape::validate;
use crate::base::error::Result;

/// A shape with the work done that a [`Scene`](crate::Scene) does when it first gets one: the checks, a
/// tree over its parts, and a hull's planes.
///
/// For a large mesh that takes milliseconds. So make this on the thread that loads the level, and
/// [insert](crate::Scene::insert_prepared) it at no cost. Clones share the work.
///
/// ```
/// use hitsense::{Pose, PreparedShape, Scene, SharedShape, Vec3};
///
/// let loader = std::thread::spawn(|| {
///     let floor = SharedShape::trimesh(vec![Vec3::X, Vec3::ZERO, Vec3::Z], vec![[0, 1, 2]]);
///     PreparedShape::new(floor.unwrap())
/// });
/// let mut scene = Scene::new();
/// scene.insert_prepared(loader.join().unwrap()?, Pose::IDENTITY, ())?;
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("BakeMesh", "cook"))]
#[derive(Clone)]
pub struct PreparedShape {
    shape: SharedShape,
    pub(crate) prepared: Option<Arc<Prepared>>,
}

impl PreparedShape {
    /// Checks and prepares `shape`.
    ///
    /// # Errors
    /// If it is not valid.
    pub fn new(shape: SharedShape) -> Result<Self> {
        validate::shape(&*shape)?;
        let prepared = Prepared::new(&*shape, SolidMesh::surface_of(&*shape)).map(Arc::new);
        Ok(Self { shape, prepared })
    }

    /// The shape that it was made from.
    pub fn shape(&self) -> &SharedShape {
        &self.shape
    }

    #[inline(always)]
    pub(crate) fn as_ref(&self) -> ShapeRef<'_> {
        ShapeRef { shape: &*self.shape, prepared: self.prepared.as_deref() }
    }
}

impl core::fmt::Debug for PreparedShape {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_tuple("PreparedShape").field(&self.shape.shape_type()).finish()
    }
}
