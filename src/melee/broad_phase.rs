//! Finds the pairs of swings that may clash, by sort and sweep along one axis.
//!
//! Stepping many swings has no memory of its own, so each swing holds one place of the sorted order.

use core::borrow::BorrowMut;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::candidates::Events;
use super::clash;
use super::swing::Swing;
use crate::base::heap::Heap;

pub(super) fn find_parries<Id: Copy, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    parries: &dyn Fn(usize, usize) -> bool,
    events: &mut Events<Id, Owner>,
) {
    let (mut count, mut all) = (0, Aabb::new_invalid());
    for index in 0..swings.len() {
        let bounds =
            swings[index].borrow().sweep().and_then(|sweep| Some(sweep.bounds()?.to_aabb()));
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
                events.extend(clash::clash((first, one), (second, other)));
            }
        }
    }
}

/// Sorts the swings' `sorted` fields by the low sides of their boxes, and leaves the swings in place.
fn heapsort<Owner, S: BorrowMut<Swing<Owner>>>(swings: &mut [S], axis: usize) {
    let heap = Heap::<S> {
        before: &|one, other| one.borrow().sorted.1.mins[axis] > other.borrow().sorted.1.mins[axis],
        swap: |swings, one, other| {
            let held = swings[one].borrow().sorted;
            swings[one].borrow_mut().sorted =
                core::mem::replace(&mut swings[other].borrow_mut().sorted, held);
        },
    };
    heap.build(swings);
    (2..=swings.len()).rev().for_each(|count| heap.pop(&mut swings[..count]));
}
