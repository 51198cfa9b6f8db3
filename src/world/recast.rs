//! Later hits from a world that gives only the nearest, by casting again.
//!
//! The same ray is cast with more and more colliders left out, which finds each one's first hit
//! exactly. Only a collider's own later hits need a ray that starts farther on.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::clip::traced::TracedCollider;
use crate::geometry::clip::{Boundary, Crossing, Segment};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::{Cast, Exclusions};

pub(super) fn after<Id: Copy + Eq>(
    cast: Cast<Id>,
    ray: &Ray,
    after: &Hit<Id>,
    keep: &dyn Fn(Id) -> bool,
) -> Option<Hit<Id>> {
    let mut best: Option<Hit<Id>> = None;
    // An engine may break ties its own way, so here its order stands for that of the keys.
    let mut past_tie = false;
    first_hits(cast, ray, &|id| id == after.id || keep(id), |first| {
        let comes_after = |hit: &Hit<Id>| {
            hit.fraction > after.fraction || (past_tie && hit.fraction == after.fraction)
        };
        let found = hits_on(cast, ray, first).find(comes_after).filter(|hit| keep(hit.id));
        best = found.filter(|hit| best.is_none_or(|best| hit.fraction < best.fraction)).or(best);
        let done = comes_after(&first);
        past_tie |= first.id == after.id;
        if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    best
}

/// Every hit, collider by collider.
pub(super) fn all<Id: Copy + Eq>(
    cast: Cast<Id>,
    ray: &Ray,
    keep: &dyn Fn(Id) -> bool,
    hits: &mut Vec<Hit<Id>>,
) {
    hits.clear();
    first_hits(cast, ray, keep, |first| {
        hits.extend(hits_on(cast, ray, first));
        ControlFlow::Continue(())
    });
}

/// Gives each collider's first hit, nearest first.
fn first_hits<Id: Copy + Eq>(
    cast: Cast<Id>,
    ray: &Ray,
    keep: &dyn Fn(Id) -> bool,
    mut found: impl FnMut(Hit<Id>) -> ControlFlow<()>,
) {
    let (mut next, mut exclusions) = (cast(ray, keep), Exclusions::new());
    while let Some(hit) = next.filter(|&hit| found(hit).is_continue()) {
        next = exclusions.cast_without(hit.id, |left| cast(ray, &|id| left(id) && keep(id)));
    }
}

/// One collider's hits, from `first` on.
fn hits_on<Id: Copy + Eq>(
    cast: Cast<Id>,
    ray: &Ray,
    first: Hit<Id>,
) -> impl Iterator<Item = Hit<Id>> {
    // Not `successors`, which would cast for the next hit before it is asked for.
    let mut last = None;
    let hits = core::iter::from_fn(move || {
        last = last.map_or(Some(first), |last| following(cast, ray, &last));
        last
    });
    hits.fuse().take(MAX_DIVISIONS)
}

/// The next hit on the same collider as `hit`.
fn following<Id: Copy + Eq>(cast: Cast<Id>, ray: &Ray, hit: &Hit<Id>) -> Option<Hit<Id>> {
    let (segment, cast) =
        (&Segment::of(ray), &|ray: &Ray| Some(cast(ray, &|id| id == hit.id)?.with_id(())));
    let trace = TracedCollider { cast, motion: None }.along(segment);
    let (at, normal) = (hit.fraction.next_up().into(), hit.normal.as_dvec3());
    let mut last =
        Crossing { at, normal, face: hit.face, part: hit.part, boundary: Boundary::Surface };
    for _ in 0..MAX_DIVISIONS {
        let next = trace.forward(last.at + trace.standoff(&last))?;
        if next.face != Face::Inside {
            return Some(next.hit(hit.id, segment));
        }
        last = trace.exit(next.at)?;
    }
    None
}
