//! Later hits from a world that gives only the nearest, by casting again.
//!
//! The same ray is cast with more and more colliders left out, which finds each one's first hit
//! exactly. Only a collider's own later hits need a ray that starts farther on.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::standoff;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::{Cast, Exclusions};

/// How many places inside a solid's span are tried for a gap between its parts.
const GAP_PROBES: u32 = 4;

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
    let only = |id| id == hit.id;
    let cast_from = |start: f64| {
        let found = cast(&ray.rest(start), &only)?;
        let fraction = (start + (1.0 - start) * f64::from(found.fraction)) as f32;
        Some(Hit { fraction, ..found })
    };
    // Measured square to the surface, so that a glancing ray also gets clear of it.
    let nudge =
        standoff(hit.point, hit.normal, ray.delta().normalize_or_zero()) / ray.delta().length();
    let start = f64::from(hit.fraction.next_up()) + nudge;
    let next = (start < 1.0).then(|| cast_from(start))??;
    if next.face != Face::Inside {
        return Some(next);
    }
    // Inside a solid. It has another part only if there is a gap before its last exit.
    let end = 1.0 - f64::from(cast(&Ray { from: ray.to, to: ray.from, ..*ray }, &only)?.fraction);
    (1..=GAP_PROBES)
        .map(|probe| start + (end - start) * f64::from(probe) / f64::from(GAP_PROBES + 1))
        .filter(|&probe| probe > start)
        .find_map(|probe| cast_from(probe).filter(|next| next.face != Face::Inside))
}
