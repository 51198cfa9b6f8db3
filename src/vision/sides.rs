//! Which side of the surfaces around it a blast or a noise is on.

use glam::{DVec3, Vec3};
use smallvec::{SmallVec, smallvec};

use crate::base::math;
use crate::base::tolerance::{SAME_SURFACE, accuracy_at, joint_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::{RayWorld, hits};

/// Lines through the point, in no direction that a level has, so that none runs along a wall.
const PROBES: [DVec3; 4] = [
    DVec3::new(0.61, 0.53, 0.59),
    DVec3::new(-0.55, 0.63, 0.54),
    DVec3::new(0.57, 0.51, -0.64),
    DVec3::new(-0.62, 0.58, -0.52),
];

/// How far the probes reach, in multiples of the crate's accuracy. It takes in an `off_surface` point's corner.
const PROBE_REACH: f64 = 8.0;

/// How high [`Hit::off_surface`] is, in the same multiples.
const OFF_SURFACE: f64 = 1.5;

/// The directions along a wall in which the way out of a corner is looked for.
const WAYS_OUT: u8 = 16;

/// The most surfaces that are told apart at one point.
const MAX_SURFACES: usize = 8;

type Surfaces = SmallVec<[Surface; MAX_SURFACES]>;

#[derive(Clone, Copy)]
struct Surface {
    /// It points out of a solid, or to the front of a sheet.
    normal: DVec3,
    point: DVec3,
}

impl Surface {
    fn of<Id>(hit: &Hit<Id>) -> Self {
        let sign = if hit.face == Face::Back { -1.0 } else { 1.0 };
        Self { normal: hit.normal.as_dvec3() * sign, point: hit.point.as_dvec3() }
    }

    fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// The places that stand for `point`, from which plain rays can be cast with no tolerance.
///
/// A point that is off every surface, however slightly, stands for itself. One on a solid is lifted
/// out of it. One exactly on a sheet is on both of its sides, and gives two places.
pub(super) fn sides<W: RayWorld + ?Sized>(
    world: &W,
    point: Vec3,
    keep: &dyn Fn(W::Id) -> bool,
) -> SmallVec<[Vec3; 2]> {
    let at = point.as_dvec3();
    let (accuracy, clearance) = (accuracy_at(at), joint_at(at));
    let mut surfaces = Surfaces::new();
    add_surfaces(world, (at, PROBES.map(|probe| [probe, -probe])), keep, &mut surfaces);
    let crossed = surfaces.len();
    add_surfaces(world, (at, cage()), keep, &mut surfaces);
    if surfaces.is_empty() {
        return smallvec![point];
    }
    if let Some(place) = out_of_corner(world, at, &surfaces, keep) {
        return smallvec![place];
    }
    let is_in_solid = |place| world.any_hit(&Ray::new(place, place), keep);
    // What the crate reports is a whole clearance off a surface, so half of one tells it from a point on one.
    let depth = if is_in_solid(point) { accuracy } else { clearance * 0.5 };
    let mut touched = surfaces[..crossed]
        .iter()
        .filter(|it| (-depth..=clearance * 0.5).contains(&it.height_of(at)));
    let Some(first) = touched.next() else { return smallvec![point] };
    let lift = |it: &Surface, side: f64| it.normal * (side * clearance - it.height_of(at));
    let others: DVec3 = touched.map(|it| lift(it, 1.0)).sum();
    let [front, back] = [1.0, -1.0].map(|side| (at + others + lift(first, side)).as_vec3());
    match [front, back].map(is_in_solid) {
        [false, false] => smallvec![front, back],
        [true, false] => smallvec![back],
        _ => smallvec![front],
    }
}

/// The edges of a tilted octahedron. A wall that ends near its middle can slip between lines through that.
fn cage() -> impl Iterator<Item = [DVec3; 2]> {
    let axes = math::view_axes(PROBES[0], PROBES[1]);
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    (0..3).flat_map(move |axis| signs.map(|(a, b)| [axes[axis] * a, axes[(axis + 1) % 3] * b]))
}

/// Adds the surfaces that some segments cross. Their ends are offsets from `at`, of about unit length.
fn add_surfaces<W: RayWorld + ?Sized>(
    world: &W,
    (at, segments): (DVec3, impl IntoIterator<Item = [DVec3; 2]>),
    keep: &dyn Fn(W::Id) -> bool,
    surfaces: &mut Surfaces,
) {
    for ends in segments {
        let [from, to] = ends.map(|end| (at + end * (PROBE_REACH * accuracy_at(at))).as_vec3());
        // A probe that starts in a solid does not see its surface, so it is cast the other way too.
        for ray in [Ray::new(from, to), Ray::new(to, from)] {
            let mut starts_inside = false;
            for hit in hits(world, &ray, keep).take(MAX_SURFACES) {
                let found = Surface::of(&hit);
                let is_known = surfaces.iter().any(|known| {
                    known.normal.dot(found.normal).abs() > SAME_SURFACE
                        && known.height_of(found.point).abs() < joint_at(at) * 0.5
                });
                if hit.face == Face::Inside {
                    starts_inside = true;
                } else if !is_known && surfaces.len() < MAX_SURFACES {
                    surfaces.push(found);
                }
            }
            if !starts_inside {
                break;
            }
        }
    }
}

/// In a corner, the step that [`Hit::off_surface`] takes from one wall can end on the other, or beyond it.
/// Such a point is known by its height. It is put back over the wall that was hit, on the hit's side of the rest.
fn out_of_corner<W: RayWorld + ?Sized>(
    world: &W,
    at: DVec3,
    surfaces: &[Surface],
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Vec3> {
    let accuracy = accuracy_at(at);
    // The hit and the step from it were each rounded to `f32`, as was the probe's own hit.
    let rounding = (at.abs().max_element() + accuracy) * f64::from(f32::EPSILON) * 2.0;
    let misfit = |it: &Surface| (it.height_of(at).abs() - OFF_SURFACE * accuracy).abs();
    let wall = surfaces.iter().min_by(|one, other| misfit(one).total_cmp(&misfit(other)))?;
    (misfit(wall) <= rounding).then_some(())?;
    let (height, normal) = (wall.height_of(at), wall.normal * wall.height_of(at).signum());
    let hit = at - wall.normal * height;
    let others = || surfaces.iter().filter(|it| it.normal.dot(normal).abs() < SAME_SURFACE);
    let is_in_doubt = |it: &Surface| {
        let [before, after] = [hit, at].map(|point| it.height_of(point));
        before * after < 0.0 || before.abs() <= rounding || after.abs() <= joint_at(at) * 0.5
    };
    others().any(is_in_doubt).then_some(())?;

    let places = (0..WAYS_OUT).filter_map(|way| {
        let turns = (f64::from(way) + 0.37) / f64::from(WAYS_OUT);
        let foot = hit + math::around(normal, 0.0, turns) * (PROBE_REACH * accuracy);
        let [above, below] = [0.5, -0.5].map(|side| foot + normal * (side * accuracy));
        let under = world.cast(&Ray::new(above.as_vec3(), below.as_vec3()), keep)?;
        (under.face != Face::Inside && under.normal.as_dvec3().dot(normal) > SAME_SURFACE)
            .then_some(())?;
        // A hit exactly on a junction tells nothing, and the front of the other wall is the better guess.
        let (mut crossed, mut behind) = (0, 0);
        for other in others() {
            let [before, after] = [hit, above].map(|point| other.height_of(point));
            crossed += u8::from(before.abs() > rounding && before * after < 0.0);
            behind += u8::from(before.abs() <= rounding && after < 0.0);
        }
        let room = others().map(|it| it.height_of(above).abs()).fold(f64::INFINITY, f64::min);
        Some(((crossed, behind, core::cmp::Reverse(room.to_bits())), above.as_vec3()))
    });
    places.min_by_key(|(rank, _)| *rank).map(|(_, place)| place)
}
