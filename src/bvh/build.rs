//! Top-down building by the binned surface area heuristic (Wald).
//!
//! Items are split in two again and again until a node has eight groups. The cost counts clusters
//! of eight, not items, because eight are tested for the price of one; that keeps the bottom full.
//! The count is raised to the power 3/4, since a ray that enters a group meets only some of its clusters.

use alloc::vec::Vec;

use glam::{Vec3A, Vec4};

use super::node::{Aabb3A, Child, Node, WIDTH};
use crate::base::math;
use crate::base::tolerance::BOX_THICKNESS;

const BINS: usize = 16;

/// The items that usually fit in the clusters of one node, which come out three quarters full.
const ONE_NODE: usize = 48;

/// Below this many levels only median splits are made, which bounds the depth on any input.
const MAX_UNBALANCED_DEPTH: u32 = 10;

/// A box and its number, in 32 bytes: the number rides in the fourth lane, where `f32` holds every
/// index up to [`MAX_CAPACITY`](crate::limits::MAX_CAPACITY) exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BuildPrimitive {
    min: Vec4,
    max: Vec3A,
}

impl BuildPrimitive {
    #[inline]
    pub fn new(index: usize, aabb: &Aabb3A) -> Self {
        Self { min: aabb.min.extend(index as f32), max: aabb.max }
    }

    #[inline]
    pub fn index(&self) -> u32 {
        self.min.w as u32
    }

    #[inline(always)]
    pub fn aabb(&self) -> Aabb3A {
        Aabb3A { min: Vec3A::from_vec4(self.min), max: self.max }
    }

    /// Twice the centre, and then the size. Splitting by size sets a level's floors and walls apart from its detail.
    #[inline(always)]
    fn position(&self) -> Vec4 {
        let min = Vec3A::from_vec4(self.min);
        (min + self.max).extend((self.max - min).element_sum())
    }
}

/// Where the nodes go.
pub(crate) trait NodeSink {
    /// Stores a node that has `items` items below it.
    fn node(&mut self, node: Node, items: usize) -> Child;
    /// Stores one to eight items.
    fn cluster(&mut self, items: &[BuildPrimitive]) -> Child;
}

/// A run of the items, and the box around it.
#[derive(Clone, Copy)]
struct BuildRange {
    start: usize,
    end: usize,
    aabb: Aabb3A,
}

fn union(items: &[BuildPrimitive]) -> Aabb3A {
    items.iter().fold(Aabb3A::EMPTY, |all, item| all.merged(&item.aabb()))
}

/// Builds the node above `items`, and stores everything below it in `sink`.
pub(crate) fn build(items: &mut [BuildPrimitive], sink: &mut impl NodeSink) -> Node {
    build_node(items, union(items), 0, sink)
}

/// A tree that is never edited, with the root first and each item a leaf, in place of `nodes`.
pub(crate) fn fixed(items: &mut [BuildPrimitive], nodes: &mut Vec<Node>) {
    nodes.clear();
    nodes.push(Node::EMPTY);
    nodes[0] = if items.len() <= WIDTH { leaves(items) } else { build(items, nodes) };
}

impl NodeSink for Vec<Node> {
    fn node(&mut self, node: Node, _: usize) -> Child {
        self.push(node);
        Child(self.len() as u32 - 1)
    }

    fn cluster(&mut self, items: &[BuildPrimitive]) -> Child {
        self.node(leaves(items), items.len())
    }
}

/// The node whose lanes are these items, at most eight, as leaves.
pub(crate) fn leaves(items: &[BuildPrimitive]) -> Node {
    let mut node = Node::EMPTY;
    for (lane, item) in items.iter().enumerate() {
        node.set(lane, Child::leaf(item.index()), &item.aabb());
    }
    node
}

fn build_node(
    items: &mut [BuildPrimitive],
    aabb: Aabb3A,
    depth: u32,
    sink: &mut impl NodeSink,
) -> Node {
    let mut groups = [BuildRange { start: 0, end: items.len(), aabb }; WIDTH];
    let mut count = usize::from(!items.is_empty());
    while count < WIDTH {
        let len = |index: usize| groups[index].end - groups[index].start;
        // A ray visits a node in proportion to its area, so the largest is the one to do without. A group that would
        // fit in one node is only done without once it is all clusters, which takes a lane for each.
        let priority = |index: usize| match (groups[index].aabb.area(), len(index)) {
            (_, len) if depth >= MAX_UNBALANCED_DEPTH => len as f32,
            (area, len @ ..=ONE_NODE) => 2.0 * area / (len.div_ceil(WIDTH) - 1) as f32,
            (area, _) => area,
        };
        let oversized = (0..count).filter(|&index| len(index) > WIDTH);
        let Some(index) = oversized.max_by(|&a, &b| priority(a).total_cmp(&priority(b))) else {
            break;
        };
        let BuildRange { start, end, .. } = groups[index];
        let run = &mut items[start..end];
        let found = (depth < MAX_UNBALANCED_DEPTH).then(|| split_by_area(run)).flatten();
        let (middle, left, right) = found.unwrap_or_else(|| split_in_half(run));
        groups[index] = BuildRange { start, end: start + middle, aabb: left };
        groups[count] = BuildRange { start: start + middle, end, aabb: right };
        count += 1;
    }
    let mut node = Node::EMPTY;
    for (lane, group) in groups[..count].iter().enumerate() {
        let run = &mut items[group.start..group.end];
        let child = if run.len() <= WIDTH {
            sink.cluster(run)
        } else {
            let below = build_node(run, group.aabb, depth + 1, sink);
            sink.node(below, run.len())
        };
        node.set(lane, child, &group.aabb);
    }
    node
}

/// The least and the greatest of the items' positions.
fn spread(items: &[BuildPrimitive]) -> (Vec4, Vec4) {
    let points = items.iter().map(BuildPrimitive::position);
    points.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)))
}

/// The items that fall in each of some equal slices along one axis.
#[derive(Clone, Copy)]
struct Bins {
    aabbs: [Aabb3A; BINS],
    counts: [u32; BINS],
}

/// A plane between bins, and what it puts on each side.
struct Split {
    cost: f32,
    axis: usize,
    plane: usize,
    sides: [Aabb3A; 2],
}

impl Bins {
    const EMPTY: Self = Self { aabbs: [Aabb3A::EMPTY; BINS], counts: [0; BINS] };

    /// Replaces `best` if a plane here is cheaper.
    fn offer(&self, axis: usize, total: u32, best: &mut Split) {
        let mut rights = self.aabbs;
        for bin in (1..BINS - 1).rev() {
            rights[bin] = rights[bin].merged(&rights[bin + 1]);
        }
        let cost = |aabb: &Aabb3A, count: u32| {
            let clusters = f64::from(count.div_ceil(WIDTH as u32));
            aabb.area() * math::sqrt(clusters * math::sqrt(clusters)) as f32
        };
        let (mut left, mut count) = (Aabb3A::EMPTY, 0);
        for (plane, right) in
            rights.iter().enumerate().skip(1).filter(|(plane, _)| self.counts[plane - 1] > 0)
        {
            (left, count) = (left.merged(&self.aabbs[plane - 1]), count + self.counts[plane - 1]);
            let cost = cost(&left, count) + cost(right, total - count);
            if cost < best.cost && 0 < count && count < total {
                *best = Split { cost, axis, plane, sides: [left, *right] };
            }
        }
    }
}

/// Reorders `items` about the cheapest of the planes between bins, and gives the length of the
/// first part and the box around each. `None` if they are all in one place.
fn split_by_area(items: &mut [BuildPrimitive]) -> Option<(usize, Aabb3A, Aabb3A)> {
    let (low, high) = spread(items);
    /// Adding this to a small number leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    let scale = (BINS - 1) as f32 / (high - low).max(Vec4::splat(BOX_THICKNESS));
    let bins_of = |item: &BuildPrimitive| {
        let places = (item.position() - low) * scale + ROUNDER;
        places.to_array().map(|place| place.to_bits() as usize % BINS)
    };
    let mut bins = [Bins::EMPTY; 4];
    for item in items.iter() {
        for (bins, bin) in bins.iter_mut().zip(bins_of(item)) {
            bins.aabbs[bin] = bins.aabbs[bin].merged(&item.aabb());
            bins.counts[bin] += 1;
        }
    }
    let mut best = Split { cost: f32::INFINITY, axis: 0, plane: 0, sides: [Aabb3A::EMPTY; 2] };
    for (axis, bins) in bins.iter().enumerate() {
        bins.offer(axis, items.len() as u32, &mut best);
    }

    // Lomuto's partition, without a branch to mispredict.
    let mut middle = 0;
    for index in 0..items.len() {
        let goes_left = bins_of(&items[index])[best.axis] < best.plane;
        items.swap(middle, index);
        middle += usize::from(goes_left);
    }
    (middle > 0).then(|| (middle, best.sides[0], best.sides[1]))
}

fn split_in_half(items: &mut [BuildPrimitive]) -> (usize, Aabb3A, Aabb3A) {
    let (low, high) = spread(items);
    let axis = (high - low).max_position();
    let middle = (items.len() / 2).next_multiple_of(WIDTH);
    items.select_nth_unstable_by(middle, |a, b| a.position()[axis].total_cmp(&b.position()[axis]));
    (middle, union(&items[..middle]), union(&items[middle..]))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// The number of nodes, and the summed area of their lanes, which is what queries pay for.
    #[derive(Default)]
    struct Cost(usize, f32);

    impl NodeSink for Cost {
        fn node(&mut self, node: Node, _: usize) -> Child {
            self.0 += 1;
            self.1 += node.lanes().map(|lane| node.aabb(lane).area()).sum::<f32>();
            Child::ROOT
        }

        fn cluster(&mut self, _: &[BuildPrimitive]) -> Child {
            Child::leaf(0)
        }
    }

    #[test]
    fn a_block_of_cubes_gets_a_tree_as_good_as_its_octree() {
        let cube = |index: usize| {
            let cell = [index % 16, index / 16 % 16, index / 256];
            let corner = Vec3::from_array(cell.map(|place| place as f32)) + 1000.0;
            BuildPrimitive::new(index, &Aabb3A::new(corner, corner + 1.0))
        };
        let (mut items, mut cost) = (Vec::from_iter((0..4096).map(cube)), Cost::default());
        let root = build(&mut items, &mut cost);
        cost.node(root, 0);
        let cell = |side: f32| Aabb3A::new(Vec3::ZERO, Vec3::splat(side)).area();
        let octree = 8.0 * cell(8.0) + 64.0 * cell(4.0) + 512.0 * cell(2.0);
        assert_eq!(cost.0, 1 + 8 + 64);
        assert!(cost.1 <= octree * 1.001, "{} against {octree}", cost.1);
    }
}
