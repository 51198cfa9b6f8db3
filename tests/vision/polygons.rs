//! The visibility polygon against brute-force sight lines.

use hitsense::vision::{Sector, VisibilityPolygon};
use hitsense::{Angle, Vec2};
use oracle::DVec2;
use proptest::strategy::{BoxedStrategy, Strategy};
use support::scale::scaled;
use support::{any, for_all};

/// Metres. The promised accuracy.
const MILLIMETRE: f64 = 1e-3;
/// The share of the range by which the rim's straight edges may fall short of it.
const RIM: f64 = 3.1e-4;

type Wall = [Vec2; 2];

fn view(sector: &Sector, walls: &[Wall]) -> VisibilityPolygon {
    let mut view = VisibilityPolygon::new();
    view.compute(sector, walls).unwrap();
    view
}

fn square(low: Vec2) -> [Wall; 4] {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO].map(|corner| low + corner);
    std::array::from_fn(|side| [corners[side], corners[side + 1]])
}

#[test]
fn squares_that_touch_leave_no_crack() {
    let walls = [square(Vec2::new(1.0, -1.0)), square(Vec2::X)].concat();
    let view = view(&Sector::all_around(Vec2::ZERO, 10.0), &walls);
    assert!(!view.contains(Vec2::X * 3.0) && view.contains(Vec2::X));
    assert!(view.vertices().iter().all(|corner| corner.x <= 1.0 || corner.y.abs() > 0.9));
}

#[test]
fn a_closed_room_is_seen_whole() {
    let view = view(&Sector::all_around(Vec2::new(0.25, 0.625), 10.0), &square(Vec2::ZERO));
    let area: f64 = edges(&view).map(|[start, end]| start.perp_dot(end) / 2.0).sum();
    assert!((area - 1.0).abs() < MILLIMETRE, "{area}");
    for [corner, _] in square(Vec2::ZERO) {
        assert!(view.vertices().iter().any(|at| f64::from(at.distance(corner)) < MILLIMETRE));
    }
}

fn edges(view: &VisibilityPolygon) -> impl Iterator<Item = [DVec2; 2]> {
    let corners = view.vertices().iter().map(|corner| corner.as_dvec2());
    corners.clone().zip(corners.cycle().skip(1)).map(|(start, end)| [start, end])
}

/// How many times the outline goes counter-clockwise around a point.
fn winding(view: &VisibilityPolygon, point: DVec2) -> i32 {
    let crossing = |[start, end]: [DVec2; 2]| match (start.y <= point.y, end.y <= point.y) {
        (true, false) => i32::from((end - start).perp_dot(point - start) > 0.0),
        (false, true) => -i32::from((end - start).perp_dot(point - start) < 0.0),
        _ => 0,
    };
    edges(view).map(crossing).sum()
}

/// The metres by which a point is within the sector's range, and within its angle.
fn sector_margins(sector: &Sector, point: DVec2) -> [f64; 2] {
    let (offset, forward) = (point - sector.center.as_dvec2(), sector.forward.as_dvec2());
    let angle = forward.perp_dot(offset).atan2(forward.dot(offset)).abs();
    let spare = match sector.half_angle < Angle::degrees(180.0) {
        true => {
            (f64::from(sector.half_angle.to_radians()) - angle).clamp(-1.0, 1.0) * offset.length()
        }
        false => f64::INFINITY,
    };
    [f64::from(sector.range) - offset.length(), spare]
}

/// The walls that can hide anything: those not in line with the eye.
fn facing(walls: &[Wall], eye: DVec2) -> Vec<[DVec2; 2]> {
    let walls = walls.iter().map(|wall| wall.map(DVec2::from));
    walls.filter(|[start, end]| (start - eye).perp_dot(end - eye) != 0.0).collect()
}

/// Each is a point in a square about the eye, and the square's reach: 0 is a metre and 1 somewhat
/// past the range, on a log scale.
fn samples() -> BoxedStrategy<Vec<(Vec2, f32)>> {
    any::many(150..=150, (flat_point(1.0), any::unit()))
}

fn flat_point(reach: f32) -> BoxedStrategy<Vec2> {
    any::point(reach).prop_map(|point| point.truncate()).boxed()
}

/// Checks `contains` and the outline at the samples, and gives how many of them were seen.
#[track_caller]
fn check_against_sight_lines(sector: &Sector, walls: &[Wall], samples: &[(Vec2, f32)]) -> usize {
    let (view, eye) = (view(sector, walls), sector.center.as_dvec2());
    let (blockers, mut seen) = (facing(walls, eye), 0);
    assert!(sector.half_angle >= Angle::degrees(180.0) || view.vertices()[0] == sector.center);
    for [start, end] in edges(&view).map(|edge| edge.map(|corner| corner - eye)) {
        let fold = -start.perp_dot(end) / f64::from(sector.range);
        assert!(fold < MILLIMETRE, "a triangle faces backward: {sector:?} {walls:?}");
    }
    for (way, reach) in samples {
        let point = sector.center + *way * (sector.range * 1.2).powf(*reach);
        let line = oracle::sight(eye, point.into(), &blockers);
        let [range, angle] = sector_margins(sector, point.into());
        if line.margin.min(range.abs()).min(angle.abs()) < MILLIMETRE {
            continue;
        }
        let expected = line.seen && range > 0.0 && angle > 0.0;
        assert_eq!(view.contains(point), expected, "{point} {sector:?} {walls:?}");
        if range.abs() > RIM * f64::from(sector.range) + MILLIMETRE {
            assert_eq!(
                winding(&view, point.into()),
                i32::from(expected),
                "{point} {sector:?} {walls:?}"
            );
        }
        seen += usize::from(expected);
    }
    seen
}

fn grid_point(reach: f32) -> BoxedStrategy<Vec2> {
    flat_point(reach).prop_map(Vec2::round).boxed()
}

/// Walls that often touch, cross, overlap, repeat or have no length.
fn grid_walls() -> impl Strategy<Value = Vec<Wall>> {
    let pieces =
        any::many(0..=13, (any::below(6), grid_point(4.5), grid_point(4.5), grid_point(1.5)));
    pieces.prop_map(|pieces| {
        let mut walls = Vec::new();
        for (kind, start, end, step) in pieces {
            match kind {
                0 | 1 => walls.push([start, end]),
                2 | 3 => walls.push([start, start + step]),
                4 => walls.extend(walls.last().map(|&[start, end]: &Wall| [end, start])),
                _ => walls.extend(square(start)),
            }
        }
        walls
    })
}

#[test]
fn on_a_grid_every_tie_goes_as_documented() {
    for_all!(1500, [walls = grid_walls(), eye = grid_point(4.5)], {
        let (view, blockers) =
            (view(&Sector::all_around(eye, 100.0), &walls), facing(&walls, eye.into()));
        for point in (0..169u8).map(|at| Vec2::new(f32::from(at % 13), f32::from(at / 13)) - 6.0) {
            // A wall hides a point if it meets the line of sight anywhere but at the point.
            let hides = |wall @ [start, end]: &[DVec2; 2]| {
                let in_line = (end - start).perp_dot(point.as_dvec2() - start) == 0.0;
                !in_line && !oracle::sight(eye.into(), point.into(), &[*wall]).seen
            };
            assert_eq!(
                view.contains(point),
                !blockers.iter().any(hides),
                "{point} from {eye}: {walls:?}"
            );
        }
    });
}

#[test]
fn on_a_grid_sectors_agree_with_sight_lines() {
    let mut seen = 0;
    // The edges and the rim often pass through the ends of walls.
    let forwards = [Vec2::X, -Vec2::X, Vec2::Y, -Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0)];
    for_all!(
        1500,
        [
            samples = samples(),
            walls = grid_walls(),
            center = grid_point(4.5),
            range = any::one_of([2.0, 3.0, 5.0, 12.0]),
            forward = any::one_of(forwards),
            degrees = any::one_of([180.0, 90.0, 45.0, 135.0])
        ],
        {
            let sector = Sector::new(center, range, forward, Angle::degrees(degrees));
            seen += check_against_sight_lines(&sector, &walls, &samples);
        }
    );
    assert!(seen > scaled(30_000), "only {seen} points were seen");
}

#[test]
fn among_random_walls_sectors_agree_with_sight_lines() {
    let mut seen = 0;
    let wall = (flat_point(12.0), flat_point(1.0), any::scale(0.05, 20.0))
        .prop_map(|(start, way, length)| [start, start + way * length]);
    for_all!(
        600,
        [
            samples = samples(),
            walls = any::many(0..=119, wall),
            center = any::in_turn([3.0, 700.0].map(flat_point)),
            range = any::range(2.0, 15.0),
            forward = flat_point(3.0).prop_filter("no direction", |way| *way != Vec2::ZERO),
            degrees = any::range(1.0, 230.0)
        ],
        {
            let walls = Vec::from_iter(walls.iter().map(|wall| wall.map(|end| center + end)));
            let sector = Sector::new(center, range, forward, Angle::degrees(degrees.min(180.0)));
            seen += check_against_sight_lines(&sector, &walls, &samples);
        }
    );
    assert!(seen > scaled(15_000), "only {seen} points were seen");
}

#[test]
fn a_round_room_of_many_walls_has_no_leak_and_reuses_its_memory() {
    let corner = |index: u16| {
        Vec2::from_angle(f32::from(index % 20_000) * std::f32::consts::TAU / 2e4) * 50.0
    };
    let walls: Vec<_> = (0..20_000).map(|index| [corner(index), corner(index + 1)]).collect();
    let sector = Sector::all_around(Vec2::new(3.3, -7.1), 100.0);
    let mut view = view(&sector, &walls);
    assert!(view.vertices().iter().all(|at| f64::from(at.length() - 50.0).abs() < MILLIMETRE));
    assert!(walls.iter().all(|[end, _]| !view.contains(end + (end - sector.center) * 0.1)));
    assert_eq!(
        allocation_counter::measure(|| view.compute(&sector, &walls).unwrap()).count_total,
        0
    );
}

#[test]
fn bad_input_is_refused_and_leaves_the_polygon() {
    assert!(!VisibilityPolygon::new().contains(Vec2::ZERO));
    let (good, walls) = (Sector::all_around(Vec2::ZERO, 5.0), square(Vec2::ONE));
    let mut view = view(&good, &walls);
    let before = view.vertices().to_vec();
    for sector in [
        Sector::all_around(Vec2::NAN, 5.0),
        Sector::all_around(Vec2::ZERO, -1.0),
        Sector::new(Vec2::ZERO, 5.0, Vec2::ZERO, Angle::degrees(30.0)),
        Sector::new(Vec2::ZERO, 5.0, Vec2::X, Angle::degrees(200.0)),
    ] {
        assert!(view.compute(&sector, &[]).is_err(), "{sector:?}");
    }
    assert!(view.compute(&good, &[[Vec2::X, Vec2::INFINITY]]).is_err());
    assert_eq!(view.vertices(), before);
    assert!(
        view.contains(Vec2::X) && !view.contains(Vec2::splat(3.0)) && !view.contains(Vec2::NAN)
    );
}
