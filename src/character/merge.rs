//! Merges bones that are too small for a hitbox of their own, such as fingers, into their neighbours.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::extents::Extents;

/// A bone's flesh is too small if it is shorter than this share of the whole body: 11 cm of a person, which is
/// more than a finger and less than a hand.
const SMALLEST: f64 = 1.0 / 16.0;

/// The flesh of one bone and of those that it has taken in.
pub(super) struct Flesh {
    /// In the mesh's space.
    pub extents: Extents,
    /// How much weight it shares with each other bone, which tells its neighbours in the skeleton.
    pub shared: BTreeMap<usize, f64>,
}

/// For each bone, the one whose hitbox covers it. Bones that move no flesh are `None`.
///
/// It is agglomerative clustering, smallest first, so a tail of many short bones becomes a few long hitboxes.
pub(super) fn hosts(mut bones: Vec<Option<Flesh>>) -> Vec<usize> {
    let mut whole = Extents::empty();
    bones.iter().flatten().for_each(|flesh| whole.merge(&flesh.extents));
    let smallest = SMALLEST * whole.diameter();
    let size = |flesh: &Flesh| flesh.extents.diameter();
    let mut sizes =
        Vec::from_iter(bones.iter().map(|flesh| flesh.as_ref().map_or(f64::INFINITY, size)));
    let mut hosts = Vec::from_iter(0..bones.len());
    while let Some(small) =
        least(sizes.iter().copied().enumerate()).filter(|&bone| sizes[bone] < smallest)
        && let Some(flesh) = bones[small].take()
        && let Some(host) = neighbour(&flesh, &bones, &hosts)
        && let Some(into) = &mut bones[host]
    {
        into.extents.merge(&flesh.extents);
        for (bone, weight) in flesh.shared {
            *into.shared.entry(bone).or_default() += weight;
        }
        (sizes[small], sizes[host]) = (f64::INFINITY, size(into));
        hosts.iter_mut().filter(|old| **old == small).for_each(|old| *old = host);
    }
    hosts
}

/// The bone that shares the most weight with `flesh`. In a rigid skin none does, and it is the nearest.
fn neighbour(flesh: &Flesh, bones: &[Option<Flesh>], hosts: &[usize]) -> Option<usize> {
    let mut shared = BTreeMap::<usize, f64>::new();
    for (&bone, weight) in flesh.shared.iter().filter(|&(&bone, _)| bones[hosts[bone]].is_some()) {
        *shared.entry(hosts[bone]).or_default() += weight;
    }
    let gap = |(bone, other): (usize, &Option<Flesh>)| {
        Some((bone, other.as_ref()?.extents.gap(&flesh.extents)))
    };
    least(shared.into_iter().map(|(bone, weight)| (bone, -weight)))
        .or_else(|| least(bones.iter().enumerate().filter_map(gap)))
}

/// The first bone with the least value.
fn least(values: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    values.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(bone, _)| bone)
}
