//! A tree whose leaves come, go and move, and which is ready to query after every edit.
//!
//! A move refits only the nodes that it outgrows, and a leaf that strays from its neighbours is
//! inserted afresh. As in a scapegoat tree, a subtree is rebuilt once the edits below it reach a
//! share of its size, so quality holds under any churn at an amortised logarithmic cost. Of a large
//! subtree only the top is rebuilt, over whole subtrees as its items, so that no one edit is slow. The
//! whole tree is only rebuilt as it grows, or when it is asked to be.

use alloc::vec::Vec;

use super::build::{self, BuildPrimitive, NodeSink};
use super::node::{Aabb3A, Child, LaneRef, Node, WIDTH};
use crate::base::slots::{push_frugally, put};

/// A node may grow to this many times its area before a leaf that grows it has strayed.
const STRAY_GROWTH: f32 = 1.6;

/// A new leaf takes a free lane if going down would grow a child by more than this share.
const DESCENT_GROWTH: f32 = 0.3;

/// The most items that a rebuild sorts, unless the tree has grown. Up to 512 fill the top node's eight
/// lanes. A few more would fill only two, each too large ever to be rebuilt whole.
const MAX_ITEMS: usize = 384;

/// The edits that a subtree of so many leaves takes before it is rebuilt.
fn edit_budget(leaves: usize) -> u32 {
    (leaves / 6 + WIDTH) as u32
}

#[derive(Clone, Debug)]
pub(crate) struct DynamicBvh {
    nodes: Vec<Node>,
    free: Vec<u32>,
    /// Where each leaf is.
    places: Vec<LaneRef>,
    scratch: Vec<BuildPrimitive>,
    /// What the items of a rebuild stand for.
    subtrees: Vec<Child>,
    /// The leaves now, and when the whole tree was last rebuilt.
    len: usize,
    len_when_built: usize,
}

impl Default for DynamicBvh {
    fn default() -> Self {
        let root = Node { edits_left: edit_budget(0), ..Node::EMPTY };
        Self {
            nodes: alloc::vec![root],
            free: Vec::new(),
            places: Vec::new(),
            scratch: Vec::new(),
            subtrees: Vec::new(),
            len: 0,
            len_when_built: 0,
        }
    }
}

impl DynamicBvh {
    #[inline(always)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn insert(&mut self, leaf: u32, aabb: &Aabb3A) {
        self.len += 1;
        put(&mut self.places, leaf as usize, LaneRef::NOWHERE, || LaneRef::NOWHERE);
        let mut index = 0;
        loop {
            let node = &self.nodes[index];
            // Joining a leaf makes a whole new node; joining a node only grows it.
            let growth = |lane: usize| {
                let own = node.aabb(lane);
                own.merged(aabb).area() - if node.child(lane).is_leaf() { 0.0 } else { own.area() }
            };
            let best =
                node.lanes().map(|lane| (growth(lane), lane)).min_by(|a, b| a.0.total_cmp(&b.0));
            let (growth, lane) = best.unwrap_or_default();
            let (child, own) = (node.child(lane), node.aabb(lane));
            let fits_below = !child.is_leaf() && growth <= own.area() * DESCENT_GROWTH;
            let free = (0..WIDTH).find(|&lane| node.child(lane) == Child::NONE);
            if let Some(free) = free.filter(|_| !fits_below) {
                self.attach(LaneRef::new(index, free), Child::leaf(leaf), aabb);
                break;
            }
            let grown = own.merged(aabb);
            if child.is_leaf() {
                let mut pair = Node::EMPTY;
                pair.set(0, child, &own);
                pair.set(1, Child::leaf(leaf), aabb);
                let pair = self.add(pair);
                self.attach(LaneRef::new(index, lane), pair, &grown);
                break;
            }
            self.nodes[index].set_aabb(lane, &grown);
            index = child.index();
            let limit = &mut self.nodes[index].area_limit;
            *limit = limit.max(grown.area() * STRAY_GROWTH);
        }
        self.count_edit(index);
    }

    pub fn remove(&mut self, leaf: u32) {
        let node = self.detach(leaf);
        self.count_edit(node);
    }

    #[inline]
    pub fn update(&mut self, leaf: u32, aabb: &Aabb3A) {
        let place = self.places[leaf as usize];
        let mut index = place.node();
        self.nodes[index].set_aabb(place.lane(), aabb);
        while index != 0 {
            let node = &self.nodes[index];
            let parent = node.parent;
            if self.nodes[parent.node()].aabb(parent.lane()).contains(aabb) {
                return;
            }
            let union = node.union();
            if union.area() > node.area_limit {
                self.detach(leaf);
                return self.insert(leaf, aabb);
            }
            index = parent.node();
            self.nodes[index].set_aabb(parent.lane(), &union);
        }
    }

    /// Gives every leaf a new box, and keeps the tree's shape.
    pub fn refit_all(&mut self, aabb_of: &dyn Fn(usize) -> Aabb3A) {
        self.refit_below(0, aabb_of);
    }

    fn refit_below(&mut self, index: usize, aabb_of: &dyn Fn(usize) -> Aabb3A) -> Aabb3A {
        for lane in 0..WIDTH {
            let child = self.nodes[index].child(lane);
            if child != Child::NONE {
                let aabb = if child.is_leaf() {
                    aabb_of(child.index())
                } else {
                    self.refit_below(child.index(), aabb_of)
                };
                self.nodes[index].set_aabb(lane, &aabb);
            }
        }
        self.nodes[index].union()
    }

    /// Takes a leaf out, frees the nodes that this empties and shrinks those above. Gives the
    /// lowest node that is left.
    fn detach(&mut self, leaf: u32) -> usize {
        self.len -= 1;
        let mut place = core::mem::replace(&mut self.places[leaf as usize], LaneRef::NOWHERE);
        loop {
            let node = &mut self.nodes[place.node()];
            node.set(place.lane(), Child::NONE, &Aabb3A::EMPTY);
            if place.node() == 0 || node.lanes().next().is_some() {
                break;
            }
            self.free.push(place.node() as u32);
            place = node.parent;
        }
        let mut index = place.node();
        while index != 0 {
            let (parent, union) = (self.nodes[index].parent, self.nodes[index].union());
            index = parent.node();
            self.nodes[index].set_aabb(parent.lane(), &union);
        }
        place.node()
    }

    /// Counts an edit in `index` and above, and rebuilds the highest node whose budget is spent.
    fn count_edit(&mut self, mut index: usize) {
        let mut due = None;
        loop {
            let node = &mut self.nodes[index];
            node.edits_left = node.edits_left.saturating_sub(1);
            if node.edits_left == 0 {
                due = Some(index);
            }
            if index == 0 {
                break;
            }
            index = node.parent.node();
        }
        if self.len > self.len_when_built + self.len_when_built / 3 + WIDTH {
            self.rebuild_all();
        } else if let Some(index) = due {
            self.rebuild(index, MAX_ITEMS);
        }
    }

    /// Builds the whole tree afresh. Queries are then about a tenth faster than in one that grew leaf by leaf.
    pub fn rebuild_all(&mut self) {
        self.rebuild(0, usize::MAX);
        self.len_when_built = self.len;
    }

    /// Rebuilds the top of the subtree at `index`, down to at most `most` items.
    fn rebuild(&mut self, index: usize, most: usize) {
        let mut items = core::mem::take(&mut self.scratch);
        self.collect(index, most, &mut items);
        if index == 0 && items.len() == self.len && most == usize::MAX {
            // Starting from an empty list lays the nodes out in the order in which they are used.
            self.nodes.truncate(1);
            self.free.clear();
        }
        let node = if items.len() <= WIDTH {
            self.node_of(&items)
        } else {
            build::build(&mut items, self)
        };
        self.store(index, Node { parent: self.nodes[index].parent, ..node });
        if self.subtrees.iter().any(|child| !child.is_leaf()) {
            self.hasten_children(index);
        }
        items.clear();
        self.subtrees.clear();
        items.shrink_to(MAX_ITEMS);
        self.subtrees.shrink_to(MAX_ITEMS);
        self.scratch = items;
    }

    /// Only rebuilding all of a subtree sorts its leaves. So the children of a node that was rebuilt in
    /// part fall due early, one after another.
    fn hasten_children(&mut self, index: usize) {
        for lane in 0..WIDTH {
            let child = self.nodes[index].child(lane);
            if !child.is_leaf() {
                let edits = &mut self.nodes[child.index()].edits_left;
                *edits = *edits * (lane as u32 + 1) / (2 * WIDTH as u32) + 1;
            }
        }
    }

    /// Lists what is below a node, opening and freeing the nodes between while there is room for
    /// `most` items. Each round opens those with more than the mean area.
    fn collect(&mut self, index: usize, most: usize, items: &mut Vec<BuildPrimitive>) {
        let room = most.min(self.len).max(MAX_ITEMS);
        items.reserve_exact(room);
        self.subtrees.reserve_exact(room);
        self.open(index, None, items);
        loop {
            let closed = || items.iter().zip(&self.subtrees).filter(|(_, child)| !child.is_leaf());
            let areas = || closed().map(|(item, _)| item.aabb().area());
            let Some(greatest) = areas().reduce(f32::max) else { return };
            let least = if most == usize::MAX {
                0.0
            } else {
                (areas().sum::<f32>() / areas().count() as f32).min(greatest)
            };
            for place in 0..items.len() {
                let child = self.subtrees[place];
                if items.len() + WIDTH > most {
                    return;
                }
                if !child.is_leaf() && items[place].aabb().area() >= least {
                    self.open(child.index(), Some(place), items);
                    self.free.push(child.0);
                }
            }
        }
    }

    /// Lists a node's children, the first of them at `place` if that is the node's own.
    fn open(&mut self, index: usize, mut place: Option<usize>, items: &mut Vec<BuildPrimitive>) {
        let node = &self.nodes[index];
        for lane in node.lanes() {
            let (child, aabb) = (node.child(lane), node.aabb(lane));
            if let Some(place) = place.take() {
                (items[place], self.subtrees[place]) = (BuildPrimitive::new(place, &aabb), child);
            } else {
                items.push(BuildPrimitive::new(items.len(), &aabb));
                self.subtrees.push(child);
            }
        }
    }

    /// The node whose lanes are these items of a rebuild, at most eight.
    fn node_of(&self, items: &[BuildPrimitive]) -> Node {
        let mut node = Node::EMPTY;
        for (lane, item) in items.iter().enumerate() {
            node.set(lane, self.subtrees[item.index() as usize], &item.aabb());
        }
        node
    }

    fn add(&mut self, node: Node) -> Child {
        let index = self.free.pop().unwrap_or_else(|| {
            push_frugally(&mut self.nodes, Node::EMPTY);
            // Every node may be freed at once, and that must not allocate.
            self.free.reserve_exact(self.nodes.capacity());
            self.nodes.len() as u32 - 1
        });
        self.store(index as usize, node);
        Child(index)
    }

    /// Puts a newly built node at `index`, and tells its children where they are.
    fn store(&mut self, index: usize, node: Node) {
        let mut leaves = 0;
        for lane in node.lanes() {
            let child = node.child(lane);
            self.link(LaneRef::new(index, lane), child);
            leaves += if child.is_leaf() { 1 } else { self.nodes[child.index()].leaves };
        }
        let (edits_left, area_limit) =
            (edit_budget(leaves as usize), node.union().area() * STRAY_GROWTH);
        self.nodes[index] = Node { leaves, edits_left, area_limit, ..node };
    }

    fn attach(&mut self, place: LaneRef, child: Child, aabb: &Aabb3A) {
        self.nodes[place.node()].set(place.lane(), child, aabb);
        self.link(place, child);
    }

    fn link(&mut self, place: LaneRef, child: Child) {
        if child.is_leaf() {
            self.places[child.index()] = place;
        } else {
            self.nodes[child.index()].parent = place;
        }
    }
}

impl NodeSink for DynamicBvh {
    fn node(&mut self, node: Node, _: usize) -> Child {
        self.add(node)
    }

    fn cluster(&mut self, items: &[BuildPrimitive]) -> Child {
        match items {
            [only] => self.subtrees[only.index() as usize],
            _ => self.add(self.node_of(items)),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// Checks the links and boxes below `index`, and gives its leaves, nodes and depth.
    fn validate(
        tree: &DynamicBvh,
        index: usize,
        model: &[Option<Aabb3A>],
    ) -> (usize, usize, usize) {
        let node = &tree.nodes[index];
        let (mut leaves, mut nodes, mut depth) = (0, 1, 0);
        for lane in node.lanes() {
            let (child, place) = (node.child(lane), LaneRef::new(index, lane));
            if child.is_leaf() {
                assert_eq!(tree.places[child.index()], place);
                assert_eq!(Some(node.aabb(lane)), model[child.index()]);
                leaves += 1;
            } else {
                let below = &tree.nodes[child.index()];
                assert_eq!(below.parent, place);
                assert!(node.aabb(lane).contains(&below.union()));
                let counts = validate(tree, child.index(), model);
                assert!(counts.0 > 0, "an empty node was kept");
                (leaves, nodes, depth) = (leaves + counts.0, nodes + counts.1, depth.max(counts.2));
            }
        }
        (leaves, nodes, depth + 1)
    }

    /// The expected number of nodes that a random ray visits, up to a constant.
    fn cost(tree: &DynamicBvh, index: usize) -> f32 {
        let node = &tree.nodes[index];
        let inner = node.lanes().filter(|&lane| !node.child(lane).is_leaf());
        inner.map(|lane| node.aabb(lane).area() + cost(tree, node.child(lane).index())).sum()
    }

    fn cube(center: Vec3) -> Aabb3A {
        Aabb3A::new(center - 0.5, center + 0.5)
    }

    #[test]
    fn the_tree_stays_sound_and_good_under_churn() {
        let mut random = fastrand::Rng::with_seed(1);
        let point =
            |random: &mut fastrand::Rng| Vec3::new(random.f32(), random.f32() * 0.1, random.f32());
        let (mut tree, mut model) = (DynamicBvh::default(), alloc::vec![None::<Aabb3A>; 2000]);
        for edit in 1..=200_000 {
            let leaf = random.u32(..2000);
            let slot = &mut model[leaf as usize];
            match *slot {
                None => tree.insert(leaf, slot.insert(cube(point(&mut random) * 100.0))),
                Some(_) if random.u8(..20) == 0 => {
                    *slot = None;
                    tree.remove(leaf);
                }
                Some(old) => {
                    let drift = (point(&mut random) - Vec3::new(0.5, 0.05, 0.5)) * 4.0;
                    tree.update(leaf, slot.insert(cube(Vec3::from(old.min) + 0.5 + drift)));
                }
            }
            if edit % 5000 == 0 {
                let (leaves, nodes, _) = validate(&tree, 0, &model);
                assert_eq!(leaves, model.iter().flatten().count());
                assert_eq!(nodes + tree.free.len(), tree.nodes.len());
                let mut fresh = tree.clone();
                fresh.rebuild(0, usize::MAX);
                assert!(cost(&tree, 0) < 1.3 * cost(&fresh, 0), "after {edit} edits");
            }
        }
    }

    #[test]
    fn awkward_orders_leave_the_tree_shallow() {
        let in_one_place = |_| Vec3::ZERO;
        let in_a_row = |leaf| Vec3::X * leaf as f32;
        let spreading = |leaf| Vec3::X * libm::powf(1.003, leaf as f32);
        for center in [in_one_place, in_a_row, spreading] as [fn(u32) -> Vec3; 3] {
            let mut tree = DynamicBvh::default();
            let model: Vec<_> = (0..5000).map(|leaf| Some(cube(center(leaf)))).collect();
            for (leaf, aabb) in model.iter().flatten().enumerate() {
                tree.insert(leaf as u32, aabb);
            }
            let (leaves, _, depth) = validate(&tree, 0, &model);
            assert_eq!(leaves, 5000);
            assert!(depth <= 20, "depth {depth}");
        }
    }
}
