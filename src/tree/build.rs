//! Top-down building by the binned surface area heuristic (Wald).
//!
//! Items are split in two again and again until a node has eight groups. The cost counts clusters
//! of eight, not items, because eight are tested for the price of one; that keeps the bottom full.

use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::node::{Child, Extent, Node, WIDTH};

const BINS: usize = 16;

/// Below this many levels only median splits are made, which bounds the depth on any input.
const MAX_UNBALANCED_DEPTH: u32 = 10;

/// A box and its number, in 32 bytes: the number rides in the fourth lane, where `f32` holds every
/// index up to [`MAX_CAPACITY`](crate::limits::MAX_CAPACITY) exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    min: Vec4,
    max: Vec3A,
}

impl Item {
    #[inline]
    pub fn new(index: usize, extent: &Extent) -> Self {
        Self { min: extent.min.extend(index as f32), max: extent.max }
    }

    #[inline]
    pub fn index(&self) -> u32 {
        self.min.w as u32
    }

    #[inline(always)]
    pub fn extent(&self) -> Extent {
        Extent { min: Vec3A::from_vec4(self.min), max: self.max }
    }

    /// Twice the centre.
    #[inline(always)]
    fn position(&self) -> Vec3A {
        Vec3A::from_vec4(self.min) + self.max
    }
}

/// Where the nodes go.
pub(crate) trait Sink {
    /// Stores a node that has `items` items below it.
    fn node(&mut self, node: Node, items: usize) -> Child;
    /// Stores one to eight items.
    fn cluster(&mut self, items: &[Item]) -> Child;
}

/// A run of the items, and the box around it.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    end: usize,
    extent: Extent,
}

fn union(items: &[Item]) -> Extent {
    items.iter().fold(Extent::EMPTY, |all, item| all.merged(&item.extent()))
}

/// Builds the node above `items`, and stores everything below it in `sink`.
pub(crate) fn build(items: &mut [Item], sink: &mut impl Sink) -> Node {
    build_node(items, union(items), 0, sink)
}

/// The node whose lanes are these items, at most eight, as leaves.
pub(crate) fn leaves(items: &[Item]) -> Node {
    let mut node = Node::EMPTY;
    for (lane, item) in items.iter().enumerate() {
        node.set(lane, Child::leaf(item.index()), &item.extent());
    }
    node
}

fn build_node(items: &mut [Item], extent: Extent, depth: u32, sink: &mut impl Sink) -> Node {
    // The most that a child holds if no level is wasted. Splitting stops there, so that spare lanes
    // are left near the top, where there are few nodes.
    let mut capacity = WIDTH;
    while capacity * WIDTH < items.len() {
        capacity *= WIDTH;
    }
    let mut groups = [Group { start: 0, end: items.len(), extent }; WIDTH];
    let mut count = usize::from(!items.is_empty());
    while count < WIDTH {
        let len = |index: usize| groups[index].end - groups[index].start;
        let priority = |index: usize| groups[index].extent.area() * len(index) as f32;
        let oversized = (0..count).filter(|&index| len(index) > WIDTH.max(capacity * 3 / 4));
        let Some(index) = oversized.max_by(|&a, &b| priority(a).total_cmp(&priority(b))) else {
            break;
        };
        let Group { start, end, extent } = groups[index];
        let run = &mut items[start..end];
        let found = (depth < MAX_UNBALANCED_DEPTH).then(|| split_by_area(run, &extent)).flatten();
        let (middle, left, right) = found.unwrap_or_else(|| split_in_half(run, &extent));
        groups[index] = Group { start, end: start + middle, extent: left };
        groups[count] = Group { start: start + middle, end, extent: right };
        count += 1;
    }
    let mut node = Node::EMPTY;
    for (lane, group) in groups[..count].iter().enumerate() {
        let run = &mut items[group.start..group.end];
        let child = if run.len() <= WIDTH {
            sink.cluster(run)
        } else {
            let below = build_node(run, group.extent, depth + 1, sink);
            sink.node(below, run.len())
        };
        node.set(lane, child, &group.extent);
    }
    node
}

/// The axis on which a split promises to save most area, with the lowest position and the range of
/// positions along it. That is the widest spread, unless the items themselves are long that way.
fn best_axis(items: &[Item], extent: &Extent) -> (usize, f32, f32) {
    let spread = items.iter().fold(Extent::EMPTY, |all, item| {
        all.merged(&Extent { min: item.position(), max: item.position() })
    });
    let range = spread.max - spread.min;
    let size = extent.max - extent.min + Extent::THICKNESS;
    let axis = (range * (size.yzx() + size.zxy())).max_position();
    (axis, spread.min[axis], range[axis])
}

/// Reorders `items` about the cheapest of the planes between bins, and gives the length of the
/// first part and the box around each. `None` if they are all in one place.
fn split_by_area(items: &mut [Item], extent: &Extent) -> Option<(usize, Extent, Extent)> {
    let (axis, low, range) = best_axis(items, extent);
    let scale = Some(BINS as f32 / range).filter(|scale| scale.is_finite())?;
    let bin_of = |item: &Item| {
        let position = item.min.as_ref()[axis] + item.max.as_ref()[axis];
        (((position - low) * scale) as u8 as usize).min(BINS - 1)
    };

    let (mut extents, mut counts) = ([Extent::EMPTY; BINS], [0u32; BINS]);
    for item in items.iter() {
        let bin = bin_of(item);
        extents[bin] = extents[bin].merged(&item.extent());
        counts[bin] += 1;
    }
    let mut rights = extents;
    for bin in (1..BINS - 1).rev() {
        rights[bin] = rights[bin].merged(&rights[bin + 1]);
    }

    // The first and last bins are never empty, so every plane has items on both sides.
    let cost = |extent: &Extent, count: u32| extent.area() * count.div_ceil(WIDTH as u32) as f32;
    let (mut left, mut left_count) = (Extent::EMPTY, 0);
    let mut best = (f32::INFINITY, 0, left);
    for bin in 1..BINS {
        (left, left_count) = (left.merged(&extents[bin - 1]), left_count + counts[bin - 1]);
        let total = cost(&left, left_count) + cost(&rights[bin], items.len() as u32 - left_count);
        if total < best.0 {
            best = (total, bin, left);
        }
    }
    let (_, plane, left) = best;

    // Lomuto's partition, without a branch to mispredict.
    let mut middle = 0;
    for index in 0..items.len() {
        let goes_left = bin_of(&items[index]) < plane;
        items.swap(middle, index);
        middle += usize::from(goes_left);
    }
    (middle > 0 && middle < items.len()).then(|| (middle, left, rights[plane]))
}

fn split_in_half(items: &mut [Item], extent: &Extent) -> (usize, Extent, Extent) {
    let (axis, ..) = best_axis(items, extent);
    let middle = (items.len() / 2).next_multiple_of(WIDTH);
    items.select_nth_unstable_by(middle, |a, b| a.position()[axis].total_cmp(&b.position()[axis]));
    (middle, union(&items[..middle]), union(&items[middle..]))
}
