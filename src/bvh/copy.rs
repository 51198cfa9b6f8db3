//! A compact copy of a tree, with some of its leaves.

use alloc::vec::Vec;

use super::node::{Aabb3A, Child, Node, WIDTH};

/// Replaces `copy` with the shape of `source`. `leaf` gives each leaf's new index and box, or `None` to
/// leave it out.
pub(crate) fn filtered(
    source: &[Node],
    copy: &mut Vec<Node>,
    leaf: &mut impl FnMut(usize, Aabb3A) -> Option<(u32, Aabb3A)>,
) {
    copy.clear();
    // Room to spare, since the source's size wanders from one copy to the next.
    if copy.capacity() < source.len().min(LARGE) {
        copy.reserve((2 * source.len()).min(LARGE));
    }
    copy.push(Node::EMPTY);
    copy[0] = below(source, 0, copy, leaf);
}

/// Nodes. A copy of a tree larger than this most likely leaves much of it out.
const LARGE: usize = 1024;

fn below(
    source: &[Node],
    index: usize,
    copy: &mut Vec<Node>,
    leaf: &mut impl FnMut(usize, Aabb3A) -> Option<(u32, Aabb3A)>,
) -> Node {
    let (from, mut node) = (&source[index], Node::EMPTY);
    for lane in (0..WIDTH).filter(|&lane| from.child(lane) != Child::NONE) {
        let child = from.child(lane);
        if child.is_leaf() {
            if let Some((index, aabb)) = leaf(child.index(), from.aabb(lane)) {
                node.set(lane, Child::leaf(index), &aabb);
            }
            continue;
        }
        let inner = below(source, child.index(), copy, leaf);
        if inner.children != Node::EMPTY.children {
            node.set(lane, Child(copy.len() as u32), &inner.union());
            copy.push(inner);
        }
    }
    node
}
