//! A shape that is checked and prepared ahead of time.

use alloc::sync::Arc;

use parry3d::shape::SharedShape;

use super::shape::prepared::{Prepared, ShapeRef};
use super::shape::solid_mesh::SolidMesh;
use super::shape::validate;
use crate::base::error::Result;

/// A shape that has already been validated and preprocessed for a [`Scene`](crate::Scene). The
/// preprocessing builds a tree over the shape's parts, or the planes of a hull.
///
/// A scene does this itself when it first gets a shape, which takes milliseconds for a large mesh.
/// To avoid a hitch, make a `PreparedShape` on the thread that loads the level, and then
/// [insert](crate::Scene::insert_prepared) it cheaply. Clones share the preprocessed data.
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
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> Result<Self> {
        validate::shape(&*shape)?;
        let prepared = Prepared::new(&*shape, SolidMesh::surface_of(&*shape)).map(Arc::new);
        Ok(Self { shape, prepared })
    }

    /// The original shape.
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
