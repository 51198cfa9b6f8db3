//! The visibility polygon, against a sight line tested on every wall.
#![no_main]

use hitsense::vision::{Sector, VisibilityPolygon};
use hitsense::{Angle, Vec2};
use hitsense_fuzz::Input;
use oracle::DVec2;

/// The share of the range by which the rim's straight edges may fall short of the circle.
const RIM: f64 = 1e-3;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let (site, tolerance) = input.site();
    let site = Vec2::new(site.x, site.z);
    let (eye, range) = (site + input.flat_point(), input.pick(&[10.0, 2.0, 1.25, 0.5]));
    let forward = Some(input.flat_point()).filter(|&way| way != Vec2::ZERO).unwrap_or(Vec2::X);
    let degrees = input.pick(&[180.0, 180.0, 179.99, 135.0, 90.0, 45.0, 10.0, 0.0]);
    let sector = Sector::new(eye, range, forward, Angle::degrees(degrees));
    let probes = [(); 4].map(|()| site + input.flat_point());
    let mut walls: Vec<[Vec2; 2]> = Vec::new();
    while !input.is_empty() && walls.len() < 40 {
        let joint = walls.last().filter(|_| input.flag()).map(|wall| wall[1]);
        walls.push([joint.unwrap_or_else(|| site + input.flat_point()), site + input.flat_point()]);
    }
    let mut view = VisibilityPolygon::new();
    view.compute(&sector, &walls).unwrap();

    let exact: Vec<_> = walls.iter().map(|wall| wall.map(DVec2::from)).collect();
    let behind_walls = walls.iter().map(|[start, end]| eye.lerp(start.midpoint(*end), 1.1));
    for point in probes.into_iter().chain(behind_walls) {
        let Some(seen) = clearly_seen(&sector, &exact, point.into(), tolerance) else { continue };
        assert_eq!(view.contains(point), seen, "{point} in {sector:?} among {walls:?}");
        let turns = winding(view.vertices(), point.into());
        assert_eq!(turns, i32::from(seen), "outline: {point} in {sector:?} among {walls:?}");
    }
    let reach = f64::from(range) + tolerance;
    assert!(view.vertices().iter().all(|corner| f64::from(corner.distance(eye)) <= reach));
});

/// Whether `point` is seen, unless a shift within the tolerance could change that.
fn clearly_seen(
    sector: &Sector,
    walls: &[[DVec2; 2]],
    point: DVec2,
    tolerance: f64,
) -> Option<bool> {
    let (eye, range) = (sector.center.as_dvec2(), f64::from(sector.range));
    let (offset, forward) = (point - eye, sector.forward.as_dvec2());
    let bearing = forward.perp_dot(offset).atan2(forward.dot(offset)).abs();
    let to_edge = (f64::from(sector.half_angle.to_radians()) - bearing).clamp(-1.0, 1.0).sin();
    let (to_edge, to_rim) = (to_edge * offset.length(), range - offset.length());
    let sight = oracle::sight(eye, point, walls);
    let is_clear = sight.margin.min(to_edge.abs()).min(to_rim.abs() - RIM * range) > tolerance;
    is_clear.then_some(sight.seen && to_edge > 0.0 && to_rim > 0.0)
}

/// How many times the outline goes counter-clockwise around `point`, by summing angles.
fn winding(corners: &[Vec2], point: DVec2) -> i32 {
    let spokes = corners.iter().map(|corner| corner.as_dvec2() - point);
    let angle = |(one, next): (DVec2, DVec2)| one.perp_dot(next).atan2(one.dot(next));
    let total: f64 = spokes.clone().zip(spokes.cycle().skip(1)).map(angle).sum();
    (total / std::f64::consts::TAU).round() as i32
}
