//! Where a plane cuts a shaft or an occluder, and the holes that the occluders leave in the shaft.

use core::ops::ControlFlow;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::budget;
use super::chart::Chart;
use super::inscribed::inscribed;
use super::piece::{Piece, stir};
use super::polygons::{self, Grown, Ring, Rings, convex_hull, double_area};
use super::polytope::{MAX_CORNERS, Polytope};
use super::tolerance::{ON_PLANE, crack_at};
use super::walls::Walls;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::hull::Hull;

/// The most occluders in one section.
const MAX_CUTS: usize = 128;

/// The most points that stand for one solid.
const MAX_CLOUD: usize = 64;

/// What is left open of a section.
pub(super) type Holes = Rings<16, 128>;

type Cloud = SmallVec<[DVec3; MAX_CLOUD]>;

/// The convex hull of where the segments from each of `front` to each of `back` cross the plane, together with
/// `flat`. The points are in the plane's chart. `None` if there are none, or it has too many corners.
fn crossings(front: &[DVec3], back: &[DVec3], flat: &[DVec3], hull: &mut Ring) -> Option<()> {
    const ROOM: usize = 256;
    let mut points = SmallVec::<[DVec2; ROOM]>::new();
    points.extend(flat.iter().map(|point| point.truncate()));
    for start in front {
        if points.len() + back.len() > ROOM {
            convex_hull(&mut points, hull)?;
            points.clear();
            points.extend_from_slice(hull);
        }
        points.extend(back.iter().map(|end| {
            start.truncate() + (end.truncate() - start.truncate()) * (start.z / (start.z - end.z))
        }));
    }
    convex_hull(&mut points, hull)
}

/// Where the lines from one polytope to another cross a plane that lies between them.
pub(super) fn of_shaft(chart: &Chart, ends: [&Polytope; 2], section: &mut Ring) -> Option<()> {
    let [mut front, mut back, mut flat] = [Cloud::new(), Cloud::new(), Cloud::new()];
    for point in ends[0].points().chain(ends[1].points()) {
        sort_by_side(chart.local(point), ON_PLANE, [&mut front, &mut back, &mut flat]);
    }
    crossings(&front, &back, &flat, section)
}

#[inline]
fn sort_by_side(local: DVec3, thickness: f64, [front, back, flat]: [&mut Cloud; 3]) {
    if local.z > thickness {
        front.push(local);
    } else if local.z < -thickness {
        back.push(local);
    } else {
        flat.push(local);
    }
}

/// The face that the last cut of a polytope made.
pub(super) fn of_newest_face(chart: &Chart, cut: &Polytope, section: &mut Ring) -> Option<()> {
    let flat = cut.newest_face().map(|point| chart.local(point).truncate());
    convex_hull(&mut flat.collect::<SmallVec<[DVec2; MAX_CORNERS]>>(), section)
}

/// A polygon in the plane whose every point is within `crack` of an occluder. `None` if it has no area.
/// `bounds` holds the part of the plane that matters.
fn of_piece(
    chart: &Chart,
    piece: &Piece,
    bounds: &DAabb,
    crack: f64,
    cut: &mut Ring,
) -> Option<()> {
    let local = |point| chart.local(piece.transform.point(point));
    let core = piece.convex.core;
    if let (Core::Triangle(corners), true) = (core, piece.convex.is_sheet()) {
        cut.clear();
        for corner in corners {
            cut.push(Some(local(corner)).filter(|point| point.z.abs() <= crack)?.truncate());
        }
        if double_area(cut) < 0.0 {
            cut.swap(0, 1);
        }
        return (double_area(cut) > 0.0).then_some(());
    }
    let [mut front, mut back, mut flat] = [Cloud::new(), Cloud::new(), Cloud::new()];
    let mut add = |point| sort_by_side(local(point), crack, [&mut front, &mut back, &mut flat]);
    let is_sharp = piece.convex.radius == 0.0;
    match core {
        Core::Opaque(_) => return None,
        Core::HalfSpace(normal) => {
            // A cube of it that holds all of it that is in the bounds.
            let middle = piece.transform.local_point(bounds.center());
            let half = bounds.half_extents().length() + crack;
            let center = middle - normal * (middle.dot(normal) + half).max(0.0);
            let (across, along) = normal.any_orthonormal_pair();
            let cube = Polytope::cuboid(center, [normal, across, along].map(|axis| axis * half));
            cube.points().for_each(add);
        }
        Core::Cuboid(half) if is_sharp => {
            DAabb::between(-half, half).corners().into_iter().for_each(add);
        }
        Core::Hull(hull) if is_sharp && is_small(&hull) => {
            hull.each_point(|point| add(point.as_dvec3()));
        }
        _ => {
            let support = |way: DVec3| {
                let way = chart.vector(way.truncate()) + chart.plane.normal * way.z;
                let way = piece.transform.local_vector(way);
                local(core.support(way) + way * piece.convex.radius)
            };
            return inscribed(&support, crack, cut);
        }
    }
    (flat.len() > 2 || !(front.is_empty() || back.is_empty())).then_some(())?;
    crossings(&front, &back, &flat, cut).filter(|()| cut.len() > 2)
}

fn is_small(hull: &Hull) -> bool {
    let mut count = 0;
    hull.each_point(|_| count += 1);
    count <= MAX_CLOUD
}

/// Fills `holes` with what the occluders in a plane leave open of `section`.
/// `None` if there are too many occluders or holes.
pub(super) fn holes(
    walls: &mut dyn Walls,
    chart: &Chart,
    section: &[DVec2],
    holes: &mut Holes,
) -> Option<()> {
    let corners = section.iter().map(|&flat| chart.point(flat));
    let bounds = corners.map(|at| DAabb::between(at, at)).reduce(|all, one| all.merged(&one))?;
    // The crack where it is narrowest, which is nearest to the origin.
    let crack = crack_at(DVec3::ZERO.max(bounds.min).min(bounds.max));
    let [low, high] = polygons::bounds(section);

    let (mut cuts, mut cut) = (Rings::<MAX_CUTS, { 4 * MAX_CUTS }>::new(), Ring::new());
    let mut order = SmallVec::<[(f64, u64, usize); MAX_CUTS]>::new();
    let mut fits = true;
    walls.pieces(&bounds.padded(2.0 * crack), &mut |piece| {
        if of_piece(chart, piece, &bounds, crack, &mut cut).is_none() {
            return ControlFlow::Continue(false);
        }
        let [cut_low, cut_high] = polygons::bounds(&cut);
        if (low - cut_high).max(cut_low - high).max_element() > 0.0 || are_apart(&cut, section) {
            return ControlFlow::Continue(false);
        }
        if cuts.push(&cut).is_none() {
            fits = false;
            return ControlFlow::Break(());
        }
        order.push((double_area(&cut), fingerprint(&cut), order.len()));
        ControlFlow::Continue(true)
    });
    let count = if fits { order.len() } else { MAX_CUTS };
    walls.budget().spend(budget::SECTION + budget::CUT * count as u32);
    fits.then_some(())?;
    // The largest go first, as they leave the fewest pieces. The order owes nothing to the world's tree.
    order.sort_unstable_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));

    let [mut first, mut second] = [Rings::<64, 384>::new(), Rings::new()];
    let (mut open, mut next) = (&mut first, &mut second);
    open.push(section)?;
    for &(.., index) in &order {
        let grown = Grown::new(cuts.get(index), crack);
        next.clear();
        open.iter().try_for_each(|ring| grown.subtract_from(ring, next))?;
        core::mem::swap(&mut open, &mut next);
        if open.len() == 0 {
            break;
        }
    }
    holes.clear();
    polygons::merge(open, crack, holes)
}

/// Whether an edge of either ring has all of the other outside it.
fn are_apart(one: &[DVec2], other: &[DVec2]) -> bool {
    let separates = |ring: &[DVec2], points: &[DVec2]| {
        let mut start = ring[ring.len() - 1];
        ring.iter().any(|&end| {
            let edge = end - core::mem::replace(&mut start, end);
            points.iter().all(|&point| edge.perp_dot(point - end) < 0.0)
        })
    };
    separates(one, other) || separates(other, one)
}

fn fingerprint(ring: &[DVec2]) -> u64 {
    ring.iter().flat_map(DVec2::to_array).fold(0, stir)
}
