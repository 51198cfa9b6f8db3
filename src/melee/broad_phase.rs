//! Finds the pairs of swings that may clash, by sort and sweep along one axis.
//!
//! Stepping many swings has no memory of its own, so each swing holds one place of the sorted order.

use core::borrow::BorrowMut;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::clash;
use super::resolve::Events;
use super::swing::Swing;
use crate::geometry::span::Span;

pub(super) fn find_parries<Id, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    parries: &dyn Fn(usize, usize) -> bool,
    events: &mut Events<Id, Owner>,
) {
    let (mut count, mut all) = (0, Aabb::new_invalid());
    for index in 0..swings.len() {
        let bounds =
            swings[index].borrow().sweep().map(|sweep| sweep.bounds(Span::WHOLE).to_aabb());
        if let Some(bounds) = bounds {
            swings[count].borrow_mut().sorted = (index, bounds);
            (count, all) = (count + 1, all.merged(&bounds));
        }
    }
    let axis = all.extents().max_position();
    heapsort(&mut swings[..count], axis);
    for place in 0..count {
        let (index, bounds) = swings[place].borrow().sorted;
        let later = swings[place + 1..count].iter().map(|swing| &swing.borrow().sorted);
        let near = later.take_while(|(_, other)| other.mins[axis] <= bounds.maxs[axis]);
        for &(other, _) in near.filter(|(_, other)| bounds.intersects(other)) {
            let [first, second] = [index.min(other), index.max(other)];
            if parries(first, second)
                && let Some((one, other)) =
                    swings[first].borrow().sweep().zip(swings[second].borrow().sweep())
            {
                events.extend(clash::clash((first, &one), (second, &other)).into_iter().flatten());
            }
        }
    }
}

/// Sorts the swings' `sorted` fields by the low sides of their boxes, and leaves the swings in place.
fn heapsort<Owner, S: BorrowMut<Swing<Owner>>>(swings: &mut [S], axis: usize) {
    let low = |swing: &S| swing.borrow().sorted.1.mins[axis];
    let swap = |swings: &mut [S], one: usize, other: usize| {
        let held = swings[one].borrow().sorted;
        swings[one].borrow_mut().sorted =
            core::mem::replace(&mut swings[other].borrow_mut().sorted, held);
    };
    let sift_down = |heap: &mut [S], mut parent: usize| {
        while let Some(child) = (2 * parent + 1..heap.len())
            .take(2)
            .max_by(|&a, &b| low(&heap[a]).total_cmp(&low(&heap[b])))
            && low(&heap[child]) > low(&heap[parent])
        {
            swap(heap, parent, child);
            parent = child;
        }
    };
    (0..swings.len() / 2).rev().for_each(|parent| sift_down(swings, parent));
    for end in (1..swings.len()).rev() {
        swap(swings, 0, end);
        sift_down(&mut swings[..end], 0);
    }
}
