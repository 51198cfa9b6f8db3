//! Any shape as a set of convex sub-shapes, and a best-first traversal of them.

use core::cell::{Cell, RefCell};

use glam::{DVec3, IVec3};
use parry3d::math::Pose;
use parry3d::partitioning::Bvh;
use parry3d::shape::{HeightField, Shape, Triangle, TypedShape, Voxels};

use super::bounds::has_mirrored_child;
use super::convex::Convex;
use super::height_field::{self, cell_triangles};
use super::prepared::voxels::{CHUNK, chunks, voxel_at};
use super::prepared::{Candidate, ShapeRef};
use super::region::Region;
use super::validate;
use crate::base::check;
use crate::geometry::aabb::DAabb;
use crate::geometry::transform::DTransform;

/// One convex part of a shape.
pub(crate) struct SubShape<'a> {
    /// Its number within the outermost shape, if that has parts.
    pub index: Option<u32>,
    /// Where the convex shape is in the shape's space, if not at the origin.
    pub placement: Option<&'a DTransform>,
    pub convex: Convex<'a>,
}

impl SubShape<'_> {
    pub fn transform(&self) -> DTransform {
        self.placement.copied().unwrap_or(DTransform::IDENTITY)
    }
}

/// What a visitor returns to end the search.
pub(crate) const STOP: f64 = f64::NEG_INFINITY;
/// What a visitor returns to see every part in the region.
pub(crate) const GO_ON: f64 = f64::MAX;

/// Visits the valid parts of `shape` that `region` may reach. The visitor returns the greatest
/// cost that is still of interest.
pub(crate) fn traverse(
    shape: ShapeRef,
    region: &dyn Region,
    visit: &mut dyn FnMut(&SubShape) -> f64,
) {
    if let Some(convex) = shape.prepared.and_then(|prepared| prepared.convex()) {
        visit(&SubShape { index: None, placement: None, convex });
    } else if let Some((prepared, volumes)) = shape.prepared.zip(region.volumes()) {
        let mut limit = GO_ON;
        prepared.traverse(shape.shape, volumes, region.skip(), &mut |candidate| {
            limit = match candidate {
                Candidate::Convex(index, placement, convex) => {
                    visit(&SubShape { index: Some(index), placement, convex })
                }
                Candidate::Child(index, placement, child) => {
                    traverse_unprepared(child, Some((index, placement)), region, visit)
                }
            }
            .min(limit);
            limit
        });
    } else {
        traverse_unprepared(shape.shape, None, region, visit);
    }
}

/// By parry's own trees, in `f64`. The shape may be a child of another, with its number and placement.
/// Gives the least that the visitor returned.
fn traverse_unprepared(
    shape: &dyn Shape,
    child: Option<(u32, &DTransform)>,
    region: &dyn Region,
    visit: &mut dyn FnMut(&SubShape) -> f64,
) -> f64 {
    let (index, placement) = child.unzip();
    let shared = TraversalState { region, limit: Cell::new(GO_ON), visit: RefCell::new(visit) };
    Traversal { shared: &shared, index, placement }.shape(shape);
    shared.limit.get()
}

/// Cells, because parry's traversal takes `Fn` closures.
struct TraversalState<'a> {
    region: &'a dyn Region,
    limit: Cell<f64>,
    visit: RefCell<&'a mut dyn FnMut(&SubShape) -> f64>,
}

/// The search within one shape, which may be a child of another.
#[derive(Clone, Copy)]
struct Traversal<'a, 'b> {
    shared: &'a TraversalState<'b>,
    index: Option<u32>,
    placement: Option<&'a DTransform>,
}

impl Traversal<'_, '_> {
    fn shape(self, shape: &dyn Shape) {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                let skip = self.shared.region.skip().filter(|_| self.placement.is_none());
                let cost = |bounds: &DAabb| {
                    self.cost(bounds).filter(|_| !skip.is_some_and(|skip| skip(bounds)))
                };
                cheapest_first(mesh.bvh(), cost, |index| {
                    self.triangle(index, &mesh.triangle(index))
                });
            }
            TypedShape::HeightField(field) => self.height_field(field),
            TypedShape::Voxels(voxels) => self.voxels(voxels),
            TypedShape::Compound(compound) if has_mirrored_child(compound) => {
                for (index, (pose, child)) in (0..).zip(compound.shapes()) {
                    self.child(index, Some(pose), &**child);
                }
            }
            _ => match shape.as_composite_shape() {
                Some(composite) => self.tree(composite.bvh(), |index| {
                    composite
                        .map_part_at(index, &mut |pose, child, _| self.child(index, pose, child));
                }),
                None => self.convex(Convex::of(shape)),
            },
        }
    }

    fn convex(self, convex: Option<Convex>) {
        let TraversalState { limit, visit, .. } = self.shared;
        if let Some(convex) = convex.filter(|_| limit.get() != STOP) {
            let part = SubShape { index: self.index, placement: self.placement, convex };
            limit.set(limit.get().min(visit.borrow_mut()(&part)));
        }
    }

    fn numbered(self, index: u32) -> Self {
        Self { index: self.index.or(Some(index)), ..self }
    }

    fn triangle(self, index: u32, triangle: &Triangle) {
        self.numbered(index).convex(Convex::triangle(triangle));
    }

    fn placed(self, index: u32, transform: DTransform, then: impl FnOnce(Traversal)) {
        let transform = self.placement.map_or(transform, |outer| outer.then(&transform));
        then(Traversal { placement: Some(&transform), ..self.numbered(index) });
    }

    fn child(self, index: u32, pose: Option<&Pose>, child: &dyn Shape) {
        match pose {
            None => self.numbered(index).shape(child),
            Some(pose) if check::pose(pose).is_ok() => {
                self.placed(index, DTransform::of(pose), |search| search.shape(child));
            }
            Some(_) => {}
        }
    }

    /// The cost of a box in this shape's space, if it is still of interest.
    fn cost(self, bounds: &DAabb) -> Option<f64> {
        let placed = self.placement.map_or(*bounds, |transform| bounds.placed(transform));
        Some(self.shared.region.cost(&placed)).filter(|&cost| cost <= self.shared.limit.get())
    }

    fn tree(self, tree: &Bvh, leaf: impl FnMut(u32)) {
        cheapest_first(tree, |bounds| self.cost(bounds), leaf);
    }

    /// The cells of a grid that the region's bounds cover, with one to spare for rounding.
    fn cells(self, origin: DVec3, size: DVec3, domain: Cells) -> Cells {
        let bounds = self.shared.region.bounds();
        let bounds = self.placement.map_or(bounds, |transform| bounds.placed(&transform.inverse()));
        let cells = DAabb::between((bounds.min - origin) / size, (bounds.max - origin) / size);
        let spare = 0.5;
        let (low, high) = ((cells.min - spare).floor(), (cells.max + spare).ceil());
        [low.as_ivec3().max(domain[0]), high.as_ivec3().min(domain[1])]
    }

    /// Halves a block of cells again and again, nearer half first, down to single cells.
    fn grid(self, cells: Cells, bounds: &dyn Fn(Cells) -> Option<DAabb>, cell: &dyn Fn(IVec3)) {
        let size = cells[1].as_dvec3() - cells[0].as_dvec3();
        if size.min_element() <= 0.0 {
            return;
        }
        if size == DVec3::ONE {
            return cell(cells[0]);
        }
        let axis = size.max_position();
        let mut halves = [cells; 2];
        let middle = cells[0][axis].midpoint(cells[1][axis]);
        (halves[0][1][axis], halves[1][0][axis]) = (middle, middle);
        let cost =
            |half| bounds(half).and_then(|bounds| self.cost(&bounds)).unwrap_or(f64::INFINITY);
        let costs = halves.map(cost);
        for half in if costs[1] < costs[0] { [1, 0] } else { [0, 1] } {
            if costs[half] <= self.shared.limit.get() {
                self.grid(halves[half], bounds, cell);
            }
        }
    }

    fn height_field(self, field: &HeightField) {
        let scale = field.scale();
        if validate::field_scale(field).is_err() {
            return;
        }
        let count = IVec3::new(field.ncols() as i32, 1, field.nrows() as i32);
        let whole = height_field::bounds(field);
        let origin = (scale.as_dvec3() * -0.5).with_y(whole.min.y);
        let size = (scale.as_dvec3() / count.as_dvec3()).with_y(whole.max.y - whole.min.y);
        // parry rounds the vertices to `f32`, as it does the whole field's bounds.
        let rounding = whole.max.x - f64::from(scale.x.abs()) * 0.5;
        let bounds = |cells: Cells| {
            let [low, high] = cells.map(|cell| origin + cell.as_dvec3() * size);
            Some(DAabb::between(low, high).padded(rounding))
        };
        self.grid(self.cells(origin, size, [IVec3::ZERO, count]), &bounds, &|cell| {
            for (index, triangle) in cell_triangles(field, cell.z as usize, cell.x as usize) {
                self.triangle(index, &triangle);
            }
        });
    }

    fn voxels(self, voxels: &Voxels) {
        if validate::voxel_size(voxels).is_err() {
            return;
        }
        let size = voxels.voxel_size().as_dvec3();
        let block =
            |[low, high]: Cells| DAabb::between(low.as_dvec3() * size, high.as_dvec3() * size);
        let voxel = |cell: IVec3| {
            if voxels.voxel_state(cell).is_some_and(|state| !state.is_empty())
                && let Some(index) = voxels.linear_index(cell)
            {
                let (transform, convex) = voxel_at(cell, size);
                self.placed(index.flat_id() as u32, transform, |within| {
                    within.convex(Some(convex))
                });
            }
        };
        if size.min_element() < 0.0 {
            // parry's range query finds nothing in mirrored voxels, so their chunks are listed.
            for (_, low) in chunks(voxels) {
                let cells = self.cells(DVec3::ZERO, size, [low, low + CHUNK]);
                self.grid(cells, &|cells| Some(block(cells)), &voxel);
            }
            return;
        }
        // parry's own list of the voxels rounds its range inward, and can lose a layer.
        let whole = DAabb::of(&voxels.local_aabb());
        let domain = [(whole.min / size).floor().as_ivec3(), (whole.max / size).ceil().as_ivec3()];
        let occupied = |cells: Cells| {
            self.cost(&block(cells))?;
            voxels.voxels_in_range(cells[0], cells[1]).next().map(|_| block(cells))
        };
        self.grid(self.cells(DVec3::ZERO, size, domain), &occupied, &voxel);
    }
}

/// Gives the leaves of one of parry's trees that have a `cost`, the cheaper side of each node first.
pub(crate) fn cheapest_first(
    tree: &Bvh,
    cost: impl Fn(&DAabb) -> Option<f64>,
    leaf: impl FnMut(u32),
) {
    let leaf = RefCell::new(leaf);
    let _: Option<(u32, f32)> = tree.find_best(
        f32::MAX,
        |node, _| cost(&DAabb::of(&node.aabb())).map_or(f32::MAX, |cost| cost as f32),
        |index, _| {
            leaf.borrow_mut()(index);
            None
        },
    );
}

/// A block of grid cells: the lowest, and one past the highest.
type Cells = [IVec3; 2];
