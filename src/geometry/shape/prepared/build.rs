//! Prepares a valid shape.

use alloc::vec::Vec;

use parry3d::shape::{Compound, HeightField, Shape, TypedShape};

use super::mesh::MeshBvh;
use super::tiles::{self, Tile};
use super::types::{Prepared, PreparedChild, PreparedForm};
use super::voxels;
use crate::base::limits::MAX_CAPACITY;
use crate::bvh::build::{self, BuildPrimitive};
use crate::bvh::node::{Aabb3A, Node};
use crate::geometry::shape::bounds::{bounds_at, local_bounds};
use crate::geometry::shape::hull::PreparedHull;
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::transform::DTransform;

/// A height field with more triangles than this (725 points a side) gets a tree of tiles, since a
/// tree of triangles would take thirty times the field's own memory.
const MAX_FIELD_TRIANGLES: usize = 1 << 20;

impl Prepared {
    /// `None` for a shape that gains nothing. `surface` is the shape, or the mesh within a solid one.
    pub fn new(shape: &dyn Shape, surface: &dyn Shape) -> Option<Self> {
        let form = match surface.as_typed_shape() {
            TypedShape::TriMesh(mesh) => PreparedForm::Mesh(MeshBvh::of_mesh(mesh)),
            TypedShape::HeightField(field) => height_field(field)?,
            TypedShape::Compound(whole) => compound(whole)?,
            TypedShape::Voxels(grid) => {
                let bricks = voxels::bricks(grid);
                let boxes = bricks.iter().map(|brick| Some(brick.aabb(grid.voxel_size())));
                PreparedForm::Voxels(tree(boxes)?, bricks)
            }
            _ => hull(shape).map(|(hull, radius)| PreparedForm::Hull(hull, radius))?,
        };
        Some(Self { form, address: core::ptr::from_ref(shape).addr(), bounds: local_bounds(shape) })
    }
}

/// A tree whose leaves are the indices of `boxes`, unless there are too many.
fn tree(boxes: impl ExactSizeIterator<Item = Option<Aabb3A>>) -> Option<Vec<Node>> {
    (boxes.len() <= MAX_CAPACITY).then_some(())?;
    let item = |(index, aabb): (usize, Option<Aabb3A>)| Some(BuildPrimitive::new(index, &aabb?));
    let mut nodes = Vec::new();
    build::fixed(&mut Vec::from_iter(boxes.enumerate().filter_map(item)), &mut nodes);
    nodes.shrink_to_fit();
    Some(nodes)
}

fn hull(shape: &dyn Shape) -> Option<(PreparedHull, f32)> {
    match shape.as_typed_shape() {
        TypedShape::ConvexPolyhedron(hull) => Some((PreparedHull::new(hull)?, 0.0)),
        TypedShape::RoundConvexPolyhedron(round) => {
            Some((PreparedHull::new(&round.inner_shape)?, round.border_radius))
        }
        _ => None,
    }
}

fn height_field(field: &HeightField) -> Option<PreparedForm> {
    if 2 * field.nrows() * field.ncols() <= MAX_FIELD_TRIANGLES {
        return Some(PreparedForm::Mesh(MeshBvh::of_field(field)));
    }
    let aabb =
        |index| Some(Node { planes: Tile::new(field, index).planes(), ..Node::EMPTY }.union());
    tree((0..tiles::count(field)).map(aabb)).map(PreparedForm::Tiles)
}

fn compound(compound: &Compound) -> Option<PreparedForm> {
    let children = compound.shapes().iter().map(|(pose, child)| (DTransform::of(pose), &**child));
    let boxes = children
        .clone()
        .map(|(placement, child)| Some(Aabb3A::of(&bounds_at(child, &placement)?.to_aabb())));
    let prepare = |child: &dyn Shape| {
        let as_hull = || {
            hull(child).map_or(PreparedChild::Other, |(hull, radius)| {
                PreparedChild::Hull(hull.into(), radius)
            })
        };
        Primitive::of(child).map_or_else(as_hull, PreparedChild::Primitive)
    };
    let children = Vec::from_iter(children.map(|(placement, child)| (placement, prepare(child))));
    let is_convex = children.iter().all(|(_, child)| child.convex().is_some());
    Some(PreparedForm::Compound(tree(boxes)?.into_iter().collect(), children, is_convex))
}
