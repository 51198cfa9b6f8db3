//! Every overlapping pair in one slice, or between two.

use alloc::vec::Vec;

use glam::Vec3A;
use parry3d::bounding_volume::Aabb;

use super::rect::Rect;
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;

/// Anything with an axis-aligned box: a [`Rect`], an [`Aabb`], or the game's own type.
pub trait Bounded {
    /// The axis-aligned bounding box. For a 2D object, give it zero depth.
    fn bounds(&self) -> Aabb;
}

impl Bounded for Aabb {
    #[inline]
    fn bounds(&self) -> Aabb {
        *self
    }
}

impl Bounded for Rect {
    #[inline]
    fn bounds(&self) -> Aabb {
        Aabb::new(self.min.extend(0.0), self.max.extend(0.0))
    }
}

/// The box, or one that touches nothing if it is not valid.
#[inline]
pub(super) fn aabb(thing: &impl Bounded) -> Aabb3A {
    let (aabb, most) = (Aabb3A::of(&thing.bounds()), Vec3A::splat(MAX_COORDINATE));
    let valid = aabb.min.cmple(aabb.max) & aabb.min.cmpge(-most) & aabb.max.cmple(most);
    if valid.all() { aabb } else { Aabb3A::EMPTY }
}

/// Reusable memory for [`pairs`] and [`pairs_between`]. Keep one for each set of things, because a
/// call is several times faster if they have moved little since the last call.
#[derive(Clone, Debug, Default)]
pub struct PairCache {
    finder: PairFinder,
    found: Vec<(usize, usize)>,
}

impl PairCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }
}

/// The indices of every pair of things that overlap or touch. Each pair is listed once, with the
/// lower index first, and the list is sorted.
///
/// The cost is nearly linear in the number of things plus the number of pairs, whatever their sizes
/// and positions.
///
/// ```
/// use hitsense::Vec2;
/// use hitsense::overlap::{self, PairCache, Rect};
///
/// let rects = [0.0, 5.0, 0.8].map(|x| Rect::from_center_size(Vec2::X * x, Vec2::ONE));
/// assert_eq!(overlap::pairs(&rects, &mut PairCache::new())?, [(0, 2)]);
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// If there are more things or pairs than the [limits](crate::limits).
#[doc(alias("broad_phase"))]
pub fn pairs<'a>(
    things: &[impl Bounded],
    memory: &'a mut PairCache,
) -> Result<&'a [(usize, usize)]> {
    check::capacity("the number of things", things.len())?;
    let found = memory.finder.within(things.iter().map(aabb))?;
    memory.found.clear();
    memory.found.extend(found);
    Ok(&memory.found)
}

/// Like [`pairs`], but each pair is an index into `firsts` and an index into `seconds`.
///
/// # Errors
/// If there are more things or pairs than the [limits](crate::limits).
pub fn pairs_between<'a>(
    firsts: &[impl Bounded],
    seconds: &[impl Bounded],
    memory: &'a mut PairCache,
) -> Result<&'a [(usize, usize)]> {
    check::capacity("the number of things", firsts.len().saturating_add(seconds.len()))?;
    let found = memory.finder.between(firsts.iter().map(aabb), seconds.iter().map(aabb))?;
    memory.found.clear();
    memory.found.extend(found);
    Ok(&memory.found)
}
