//! A height field's box and triangles.

use parry3d::shape::{HeightField, Triangle};

use crate::geometry::aabb::DAabb;

/// parry's own box is inside out along any axis that has a negative scale.
pub(super) fn bounds(field: &HeightField) -> DAabb {
    let aabb = field.root_aabb();
    DAabb::of(&parry3d::bounding_volume::Aabb::new(
        aabb.mins.min(aabb.maxs),
        aabb.mins.max(aabb.maxs),
    ))
}

/// The triangles of one cell of a height field, numbered as `HeightField::triangle_at_id` takes.
///
/// They come from `triangles_at`, the one parry function that rounds shared vertices alike.
pub(super) fn cell_triangles(
    field: &HeightField,
    row: usize,
    column: usize,
) -> impl Iterator<Item = (u32, Triangle)> + use<> {
    let (left, right) = field.triangles_at(row, column);
    let index = (column * field.nrows() + row) as u32;
    let cells = (field.nrows() * field.ncols()) as u32;
    let numbered = [(index, left), (index + cells, right)];
    // A mirror reverses the winding, and the front of a height field is its top.
    let is_mirrored = (field.scale().x < 0.0) != (field.scale().z < 0.0);
    numbered.into_iter().filter_map(move |(index, triangle)| {
        let Triangle { a, b, c } = triangle?;
        Some((index, if is_mirrored { Triangle::new(a, c, b) } else { Triangle::new(a, b, c) }))
    })
}
