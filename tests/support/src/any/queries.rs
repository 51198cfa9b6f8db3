//! Bodies and queries in the cube that reaches `reach` from `centre`, for tests of whole worlds.

use super::{ShapeDesc, Travel, below, chance, many, motion, offset, one_of, point};
use super::{scale, shape_among, shape_of, unit};
use hitsense::{Aabb, Capsule, Ray, Sweep, Vec3};
use oracle::Kind;
use proptest::prop_oneof;
use proptest::strategy::{BoxedStrategy, Strategy};
use std::ops::Range;

/// A shape and its motion.
pub fn body(centre: Vec3, reach: f32) -> BoxedStrategy<(ShapeDesc, Travel)> {
    (world_shape(), motion(centre, reach)).boxed()
}

/// Many shapes fill a cell of the grid. Half-spaces are rare, because each hides half of the others.
fn world_shape() -> impl Strategy<Value = ShapeDesc> {
    let half = Vec3::splat(0.5);
    let cells =
        [ShapeDesc::Ball { radius: 0.5 }, ShapeDesc::Cuboid { half }, ShapeDesc::BoxMesh { half }];
    let bounded: Vec<_> = Kind::ALL.into_iter().filter(|&kind| kind != Kind::HalfSpace).collect();
    prop_oneof![40 => one_of(cells), 80 => shape_among(&bounded), 1 => shape_of(Kind::HalfSpace)]
}

/// Spans that mostly touch an end of the step.
fn span() -> impl Strategy<Value = Range<f32>> {
    (below(8), unit()).prop_map(|(kind, time)| match kind {
        0..3 => 1.0..1.0,
        3 => 0.0..1.0,
        4 => 0.0..0.0,
        5 => 0.0..time,
        6 => time..1.0,
        _ => time..time,
    })
}

/// Mostly ordinary rays, with some along the grid, of no length, very long, or not valid.
pub fn ray(centre: Vec3, reach: f32) -> BoxedStrategy<Ray> {
    (span(), below(48), below(3), point(reach), point(reach), offset(100.0, 1e6))
        .prop_map(move |(span, kind, axis, from, to, far)| {
            let (along, from, to) = (Vec3::AXES[axis] * to.round(), centre + from, centre + to);
            let on_grid = (from * 2.0).round() / 2.0;
            let ray = match kind {
                0..29 => Ray::new(from, to),
                29..41 => Ray::new(on_grid - along, on_grid + along),
                41..44 => Ray::new(from, from),
                44..47 => Ray::new(from - far, from + far),
                _ => Ray::new(from, to.with_y(f32::NAN)),
            };
            ray.during(span)
        })
        .boxed()
}

/// A ball along a [`ray`], or a capsule on a [`motion`].
pub fn sweep(centre: Vec3, reach: f32) -> BoxedStrategy<Sweep> {
    let radius = (below(3), scale(0.001, 0.5)).prop_map(|(kind, any)| [0.0, 0.5, any][kind]);
    let ends = [point(1.0), point(1.0)];
    (chance(0.5), span(), radius, ray(centre, reach), ends, motion(centre, reach))
        .prop_map(|(is_capsule, span, radius, path, [a, b], travel)| {
            let sweep = match is_capsule {
                true => Sweep::capsule(Capsule::new(a, b, radius), travel.motion()),
                false => Sweep::ball(path.from, path.to, radius),
            };
            sweep.during(span)
        })
        .boxed()
}

/// One of each query that is not a ray: a sweep, a shape to overlap, and a box to visit.
#[derive(Clone, Debug)]
pub struct Probe {
    pub sweep: Sweep,
    pub shape: ShapeDesc,
    pub motion: Travel,
    pub bounds: Aabb,
}

#[derive(Clone, Debug)]
pub struct Queries {
    pub rays: Vec<Ray>,
    pub probes: Vec<Probe>,
}

/// `count` rays, and a quarter as many of each other query.
pub fn queries(centre: Vec3, reach: f32, count: usize) -> BoxedStrategy<Queries> {
    let probe =
        (sweep(centre, reach), body(centre, reach), point(reach), point(1.0), scale(0.01, 3.0))
            .prop_map(move |(sweep, (shape, motion), middle, half, size)| {
                let bounds = Aabb::from_half_extents(centre + middle, half.abs() * size);
                Probe { sweep, shape, motion, bounds }
            });
    (many(count..=count, ray(centre, reach)), many(count / 4..=count / 4, probe))
        .prop_map(|(rays, probes)| Queries { rays, probes })
        .boxed()
}
