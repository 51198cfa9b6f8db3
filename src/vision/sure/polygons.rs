//! Convex polygons in a plane: hulls, and what is left of one when others are taken away.

use glam::DVec2;
use smallvec::SmallVec;

use super::polytope::MAX_CORNERS;
use super::tolerance::{MERGE_SLACK, SHARP, STRAIGHT};

/// A convex polygon's corners, counter-clockwise. It may be only a segment or a point.
pub(super) type Ring = SmallVec<[DVec2; MAX_CORNERS]>;

/// A list of at most `POLYGONS` rings with `POINTS` corners in all, which never allocates.
pub(super) struct Rings<const POLYGONS: usize, const POINTS: usize> {
    points: SmallVec<[DVec2; POINTS]>,
    spans: SmallVec<[[u16; 2]; POLYGONS]>,
}

impl<const POLYGONS: usize, const POINTS: usize> Rings<POLYGONS, POINTS> {
    #[inline]
    pub fn new() -> Self {
        Self { points: SmallVec::new(), spans: SmallVec::new() }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[DVec2] {
        let [start, end] = self.spans[index];
        &self.points[start.into()..end.into()]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[DVec2]> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// `None` if there is no room.
    #[inline]
    pub fn push(&mut self, ring: &[DVec2]) -> Option<()> {
        let (start, end) = (self.points.len(), self.points.len() + ring.len());
        (end <= POINTS && self.spans.len() < POLYGONS).then(|| {
            self.points.extend_from_slice(ring);
            self.spans.push([start as u16, end as u16]);
        })
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    fn truncate(&mut self, count: usize) {
        self.spans.truncate(count);
        self.points.truncate(self.spans.last().map_or(0, |span| span[1].into()));
    }
}

/// Twice a ring's area.
pub(super) fn double_area(ring: &[DVec2]) -> f64 {
    ring.windows(2).map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0])).sum()
}

/// The convex hull of at least one point, by Quickhull. `None` if it has too many corners.
pub(super) fn convex_hull(points: &mut [DVec2], hull: &mut Ring) -> Option<()> {
    let (mut left, mut right) = (*points.first()?, points[0]);
    // The slant keeps the usual ties, along an axis, from making a corner in the middle of an edge.
    let rank = |point: DVec2| point.x + point.y * core::f64::consts::FRAC_1_PI;
    let (mut least, mut most) = (rank(left), rank(right));
    for &point in &*points {
        let own = rank(point);
        if own < least {
            (left, least) = (point, own);
        }
        if own > most {
            (right, most) = (point, own);
        }
    }
    if most - least <= STRAIGHT {
        // Any length that the points have is square to the slant.
        let across = |point: &&DVec2| point.y;
        left = *points.iter().min_by(|one, other| across(one).total_cmp(&across(other)))?;
        right = *points.iter().max_by(|one, other| across(one).total_cmp(&across(other)))?;
    }
    hull.clear();
    hull.push(left);
    if left == right {
        return Some(());
    }
    let rest = hull_side(points, [left, right], hull, 0)?;
    add_corner(hull, right)?;
    hull_side(rest, [right, left], hull, 0).map(|_| ())
}

/// Adds the corners that are to the right of an edge, in order, and gives the points that are not.
fn hull_side<'a>(
    points: &'a mut [DVec2],
    [start, end]: [DVec2; 2],
    hull: &mut Ring,
    depth: usize,
) -> Option<&'a mut [DVec2]> {
    let (edge, mut count) = (end - start, 0);
    let least = STRAIGHT * edge.abs().max_element();
    let (mut most, mut farthest) = (least, start);
    for index in 0..points.len() {
        let point = points[index];
        let outside = (point - start).perp_dot(edge);
        points.swap(index, count);
        count += usize::from(outside > least);
        if outside > most {
            (most, farthest) = (outside, point);
        }
    }
    let (outside, rest) = points.split_at_mut(count);
    if count == 1 {
        add_corner(hull, farthest)?;
    } else if count > 1 {
        (depth < MAX_CORNERS).then_some(())?;
        let outside = hull_side(outside, [start, farthest], hull, depth + 1)?;
        add_corner(hull, farthest)?;
        hull_side(outside, [farthest, end], hull, depth + 1)?;
    }
    Some(rest)
}

#[inline]
fn add_corner(ring: &mut Ring, corner: DVec2) -> Option<()> {
    (ring.len() < MAX_CORNERS).then(|| ring.push(corner))
}

/// The points at which `normal.dot(point)` is at most `offset`.
#[derive(Clone, Copy)]
struct HalfPlane {
    normal: DVec2,
    offset: f64,
}

/// A convex polygon with an area, grown by a crack on every side.
pub(super) struct Grown(SmallVec<[HalfPlane; 2 * MAX_CORNERS]>);

impl Grown {
    /// Growing it leaves out no corner of `ring`, and takes in nothing that is far from it.
    pub fn new(ring: &[DVec2], crack: f64) -> Self {
        let mut sides = SmallVec::<[HalfPlane; 2 * MAX_CORNERS]>::new();
        let mut start = ring[ring.len() - 1];
        for &end in ring {
            let normal = (start - end).perp().normalize_or_zero();
            sides.push(HalfPlane { normal, offset: normal.dot(end) + crack });
            start = end;
        }
        for (index, &corner) in ring.iter().enumerate() {
            let next = if index + 1 == ring.len() { 0 } else { index + 1 };
            let [before, after] = [sides[index].normal, sides[next].normal];
            if before.dot(after) < SHARP {
                let normal = (before - after).perp().normalize_or_zero();
                sides.push(HalfPlane { normal, offset: normal.dot(corner) + crack });
            }
        }
        Self(sides)
    }

    /// Whether some side has all of `ring` outside it.
    fn misses(&self, ring: &[DVec2]) -> bool {
        self.0.iter().any(|side| ring.iter().all(|point| side.normal.dot(*point) > side.offset))
    }

    /// Adds what is left of `ring` outside this, as convex pieces. `None` if there is no room for them.
    pub fn subtract_from<const POLYGONS: usize, const POINTS: usize>(
        &self,
        ring: &[DVec2],
        left: &mut Rings<POLYGONS, POINTS>,
    ) -> Option<()> {
        if self.misses(ring) {
            return left.push(ring);
        }
        let before = left.len();
        let [mut first, mut second, mut outside] =
            [Ring::from_slice(ring), Ring::new(), Ring::new()];
        let (mut rest, mut inside) = (&mut first, &mut second);
        for side in &self.0 {
            if rest.iter().all(|point| side.normal.dot(*point) <= side.offset) {
                continue;
            }
            split(rest, side, inside, &mut outside)?;
            if inside.is_empty() {
                // They do not meet after all, so the ring stays in one piece.
                left.truncate(before);
                return left.push(ring);
            }
            left.push(&outside)?;
            core::mem::swap(&mut rest, &mut inside);
        }
        Some(())
    }
}

/// Sutherland and Hodgman's clipping, which here keeps both parts.
fn split(ring: &[DVec2], side: &HalfPlane, inside: &mut Ring, outside: &mut Ring) -> Option<()> {
    inside.clear();
    outside.clear();
    let height = |point: DVec2| side.normal.dot(point) - side.offset;
    let mut start = *ring.last()?;
    let mut before = height(start);
    for &end in ring {
        let after = height(end);
        if (before > 0.0) != (after > 0.0) {
            let crossing = start + (end - start) * (before / (before - after));
            add_corner(inside, crossing)?;
            add_corner(outside, crossing)?;
        }
        add_corner(if after > 0.0 { outside } else { inside }, end)?;
        (start, before) = (end, after);
    }
    Some(())
}

/// Copies `pieces` to `merged`, with any two whose union is convex as one. Subtraction cuts along the whole
/// line of each edge, and this undoes the cuts that were not needed.
pub(super) fn merge<const A: usize, const B: usize, const C: usize, const D: usize>(
    pieces: &mut Rings<A, B>,
    crack: f64,
    merged: &mut Rings<C, D>,
) -> Option<()> {
    let (mut points, mut hull) = (SmallVec::<[DVec2; 2 * MAX_CORNERS]>::new(), Ring::new());
    while let Some(last) = pieces.len().checked_sub(1) {
        let mut whole = Ring::from_slice(pieces.get(last));
        pieces.spans.pop();
        let mut index = 0;
        while index < pieces.len() {
            let ([low, high], other) = (bounds(&whole), pieces.get(index));
            let [other_low, other_high] = bounds(other);
            index += 1;
            if (low - other_high).max(other_low - high).max_element() > crack {
                continue;
            }
            points.clear();
            points.extend_from_slice(&whole);
            points.extend_from_slice(other);
            // The smaller piece's size bounds the length of the seam between them.
            let seam = (high - low).max_element().min((other_high - other_low).max_element());
            let most = double_area(&whole) + double_area(other) + MERGE_SLACK * crack * seam;
            if convex_hull(&mut points, &mut hull).is_some() && double_area(&hull) <= most {
                whole.clone_from(&hull);
                pieces.spans.swap_remove(index - 1);
                index = 0;
            }
        }
        merged.push(&whole)?;
    }
    Some(())
}

/// The lowest and the highest corner of a box around a ring.
pub(super) fn bounds(ring: &[DVec2]) -> [DVec2; 2] {
    let grow = |[low, high]: [DVec2; 2], &point| [low.min(point), high.max(point)];
    ring.iter().fold([DVec2::INFINITY, DVec2::NEG_INFINITY], grow)
}
