//! The prepared forms, and a shape together with its own.

use alloc::boxed::Box;
use alloc::vec::Vec;

use parry3d::shape::Shape;
use smallvec::SmallVec;

use super::mesh::MeshBvh;
use super::voxels::Brick;
use crate::bvh::node::Node;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::bounds;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull::{Hull, PreparedHull};
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::transform::DTransform;

pub(crate) struct Prepared {
    pub(super) form: PreparedForm,
    /// Of the shape that it was made for.
    pub(super) address: usize,
    pub(super) bounds: Option<DAabb>,
}

pub(super) enum PreparedForm {
    /// With its rounding radius.
    Hull(PreparedHull, f32),
    Mesh(MeshBvh),
    /// Each of these is a tree, and what its leaves stand for.
    Tiles(Vec<Node>),
    Voxels(Vec<Node>, Vec<Brick>),
    /// The flag says whether all its children are convex.
    Compound(SmallVec<[Node; 1]>, Vec<(DTransform, PreparedChild)>, bool),
}

pub(crate) enum PreparedChild {
    Primitive(Primitive),
    Hull(Box<PreparedHull>, f32),
    Other,
}

/// A compound's tree, and its children with their placements.
pub(crate) type ConvexChildren<'a> = (&'a [Node], &'a [(DTransform, PreparedChild)]);

impl PreparedChild {
    #[inline(always)]
    pub fn convex(&self) -> Option<Convex<'_>> {
        match self {
            Self::Primitive(primitive) => Some(primitive.convex()),
            Self::Hull(hull, radius) => {
                Some(Convex { core: Core::Hull(Hull::Prepared(hull)), radius: f64::from(*radius) })
            }
            Self::Other => None,
        }
    }
}

impl Prepared {
    #[inline(always)]
    pub fn convex_children(&self) -> Option<ConvexChildren<'_>> {
        let PreparedForm::Compound(nodes, children, true) = &self.form else { return None };
        Some((nodes, children))
    }

    #[inline(always)]
    pub fn is_for(&self, shape: &dyn Shape) -> bool {
        self.address == core::ptr::from_ref(shape).addr()
    }

    #[inline(always)]
    pub fn mesh(&self) -> Option<&MeshBvh> {
        if let PreparedForm::Mesh(mesh) = &self.form { Some(mesh) } else { None }
    }

    #[inline(always)]
    pub fn convex(&self) -> Option<Convex<'_>> {
        let PreparedForm::Hull(hull, radius) = &self.form else { return None };
        Some(Convex { core: Core::Hull(Hull::Prepared(hull)), radius: f64::from(*radius) })
    }
}

/// A shape, with what has been prepared for it, if anything.
#[derive(Clone, Copy)]
pub(crate) struct ShapeRef<'a> {
    pub shape: &'a dyn Shape,
    pub prepared: Option<&'a Prepared>,
}

impl<'a> ShapeRef<'a> {
    #[inline(always)]
    pub fn unprepared(shape: &'a dyn Shape) -> Self {
        Self { shape, prepared: None }
    }

    /// The shape as one convex shape, or `None` if it has parts or is not valid.
    #[inline(always)]
    pub fn convex(self) -> Option<Convex<'a>> {
        match self.prepared {
            Some(prepared) => prepared.convex(),
            None => Convex::of(self.shape),
        }
    }

    /// A box around the shape in its own space, or `None` if it is not valid or is empty.
    pub fn local_bounds(self) -> Option<DAabb> {
        self.prepared.map_or_else(|| bounds::local_bounds(self.shape), |prepared| prepared.bounds)
    }
}
