//! A ray against a prepared compound whose children are all convex, without the general traversal's layers.

use fearless_simd::Simd;

use super::convex_hit::ConvexHit;
use super::local_ray::LocalRay;
use super::ray_convex;
use crate::bvh::node::Child;
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse::{self, Prefetching};
use crate::geometry::shape::prepared::ConvexChildren;

/// The first child that a whole ray meets, and its number. With `any` it is whichever is found first.
///
/// `boxes` holds the ray, which `exact` gives only if a child's box is met.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn cast<S: Simd>(
    simd: S,
    (nodes, children): ConvexChildren,
    (boxes, exact): (SimdRay, impl Fn() -> LocalRay),
    any: bool,
) -> Option<(ConvexHit, u32)> {
    let (mut ray, mut limit, mut best) = (None, boxes.limit, None::<(ConvexHit, u32)>);
    traverse::nearest_first(
        simd,
        nodes,
        Child::ROOT,
        Prefetching(boxes, children),
        #[inline(always)]
        |index| {
            let (LocalRay { from, delta, .. }, (placement, child)) =
                (*ray.get_or_insert_with(&exact), &children[index]);
            let cast = |convex| {
                ray_convex::cast(
                    &convex,
                    placement.local_point(from),
                    placement.local_vector(delta),
                )
            };
            if let Some(entry) = child.convex().and_then(cast)
                && best.is_none_or(|(first, part)| {
                    (entry.fraction as f32, index as u32) < (first.fraction as f32, part)
                })
            {
                best = Some((
                    ConvexHit { normal: placement.basis * entry.normal, ..entry },
                    index as u32,
                ));
                limit = if any { -1.0 } else { limit.min(entry.fraction as f32) };
            }
            limit
        },
    );
    best
}
