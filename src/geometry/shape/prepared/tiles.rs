//! A large height field as tiles of eight cells, whose boxes are worked out when they are needed.

use glam::Vec3;
use parry3d::shape::HeightField;

use crate::base::tolerance::ROUNDING;
use crate::bvh::node::{Aabb3A, Node, Planes, WIDTH};

/// The rows of cells in a tile, which lie together in memory. It has two columns.
const ROWS: usize = WIDTH / 2;

/// One tile, by its first cell.
pub(super) struct Tile<'a> {
    field: &'a HeightField,
    row: usize,
    column: usize,
}

pub(super) fn count(field: &HeightField) -> usize {
    field.nrows().div_ceil(ROWS) * field.ncols().div_ceil(2)
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub fn new(field: &'a HeightField, index: usize) -> Self {
        let in_column = field.nrows().div_ceil(ROWS);
        Self { field, row: index % in_column * ROWS, column: index / in_column * 2 }
    }

    /// A lane's row and column, which may be past the edge of the field.
    #[inline(always)]
    pub fn cell(&self, lane: usize) -> (usize, usize) {
        (self.row + lane % ROWS, self.column + lane / ROWS)
    }

    /// Boxes around the cells. One that is past the edge is flat, on that edge.
    #[inline(always)]
    pub fn planes(&self) -> Planes {
        let (field, scale) = (self.field, self.field.scale());
        let rows: [usize; ROWS + 1] =
            core::array::from_fn(|row| (self.row + row).min(field.nrows()));
        let columns = [0, 1, 2].map(|column| (self.column + column).min(field.ncols()));
        let (heights, stride) = (field.heights().data(), field.nrows() + 1);
        let ys = columns.map(|column| rows.map(|row| heights[column * stride + row] * scale.y));
        let xs = columns.map(|column| (field.unit_cell_width() * column as f32 - 0.5) * scale.x);
        let zs = rows.map(|row| (field.unit_cell_height() * row as f32 - 0.5) * scale.z);
        let (rounding, mut planes) =
            (scale.abs() * Vec3::new(ROUNDING, 0.0, ROUNDING), Node::EMPTY.planes);
        for lane in 0..WIDTH {
            let (row, column) = (lane % ROWS, lane / ROWS);
            let [near, far] = [column, column + 1].map(|column| {
                let one = Vec3::new(xs[column], ys[column][row], zs[row]);
                let other = Vec3::new(xs[column], ys[column][row + 1], zs[row + 1]);
                Aabb3A::new(one.min(other) - rounding, one.max(other) + rounding)
            });
            let Aabb3A { min, max } = near.merged(&far);
            for (axis, planes) in planes.iter_mut().enumerate() {
                (planes[0][lane], planes[1][lane]) = (min[axis], max[axis]);
            }
        }
        planes
    }
}
