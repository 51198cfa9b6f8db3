//! Every system, at a usual size and at ten times that.

mod common;

use std::time::Duration;

use common::work::{self, Work};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

fn systems(criterion: &mut Criterion) {
    let systems = [
        ("rays_among_colliders", 10_000, work::rays as fn(usize) -> Work),
        ("swings", 50, work::swings),
        ("traced_swings", 5, work::traced_swings),
        ("cull", 10_000, work::cull),
        ("guards", 100, work::crowd),
        ("polygon", 1_000, work::polygon),
        ("guns", 100, work::guns),
        ("bullets_with_drag", 10_000, work::bullets),
        ("piercing", 100, work::piercing),
        ("history_of_fighters", 16, work::history),
        ("near_misses", 10, work::near_misses),
        ("pairs", 10_000, work::pairs),
        ("overlap_events", 1_000, work::overlap_events),
    ];
    for (name, usual, prepare) in systems {
        for size in [usual, 10 * usual] {
            let mut step = None;
            criterion.bench_with_input(BenchmarkId::new(name, size), &size, |bencher, &size| {
                let step = step.get_or_insert_with(|| prepare(size));
                bencher.iter_custom(|runs| (0..runs).map(|_| step()).sum());
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = systems
}
criterion_main!(benches);
