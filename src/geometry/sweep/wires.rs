//! A moving shape as a grid of rays with no hole wider than a gap, for colliders that show no shape.
//!
//! The shape is drawn as straight wires. Rays along each wire, at instants a gap apart, catch what stands
//! across its way. Rays that follow points a gap apart on each wire catch what lies along it.

use glam::{DVec3, IVec3};

use crate::base::limits::MAX_DIVISIONS;
use crate::base::math;
use crate::base::tolerance::TRACE_SAG;
use crate::geometry::aabb::DAabb;
use crate::geometry::path::{RigidPath, chords_needed};
use crate::geometry::ray::Ray;
use crate::geometry::shape::convex::Convex;
use crate::geometry::sweep::swept_capsule::SweptCapsule;
use crate::geometry::sweep::swept_shape::SweptShape;
use crate::geometry::sweep::toi;
use crate::geometry::transform::DTransform;

/// How finely one capsule is divided.
struct RayGrid {
    /// Wires around the capsule, or none if it is no thicker than the gap.
    meridians: usize,
    /// Wires in each quarter circle of a meridian's two caps.
    cap_wires: usize,
    instants: usize,
    chords: usize,
}

impl RayGrid {
    fn new(swept: &SweptCapsule, gap: f64) -> Self {
        let SweptCapsule { ends, radius, path, .. } = swept;
        let greatest = |at: &dyn Fn(DVec3) -> f64| at(ends[0]).max(at(ends[1]));
        let speed = greatest(&|end| path.speed(end, DVec3::ZERO)) + path.angle * radius;
        let acceleration =
            greatest(&|end| path.acceleration(end)) + path.angle * path.angle * radius;
        let cap_wires = math::divisions(core::f64::consts::FRAC_PI_2 * radius / gap);
        Self {
            meridians: if 2.0 * radius > gap { cap_wires.saturating_mul(4) } else { 0 },
            cap_wires,
            instants: math::divisions(speed / gap),
            chords: chords_needed(acceleration, 1.0, gap * TRACE_SAG),
        }
    }

    /// The number of its wires, if each long one counts as `pieces`.
    fn count(&self, pieces: f64) -> f64 {
        let meridians = self.meridians as f64;
        (meridians + 1.0) * pieces + 2.0 * self.cap_wires as f64 * meridians
    }

    /// Gives each wire in the weapon's space, from the hilt end on.
    fn wires(&self, swept: &SweptCapsule, mut wire: impl FnMut(DVec3, DVec3)) {
        let ([start, end], radius) = (swept.ends, swept.radius);
        let axis = math::unit_or_any(end - start);
        if start == end && self.meridians == 0 {
            return wire(start, end);
        }
        wire(start - axis * radius, end + axis * radius);
        for meridian in 0..self.meridians {
            let outward = math::around(axis, 0.0, meridian as f64 / self.meridians as f64);
            let offset = |step: usize, side: f64| {
                let (sine, cosine) = libm::sincos(
                    core::f64::consts::FRAC_PI_2 * step as f64 / self.cap_wires as f64,
                );
                (outward * cosine + axis * (side * sine)) * radius
            };
            wire(start + outward * radius, end + outward * radius);
            for step in 0..self.cap_wires {
                wire(start + offset(step + 1, -1.0), start + offset(step, -1.0));
                wire(end + offset(step, 1.0), end + offset(step + 1, 1.0));
            }
        }
    }
}

/// Ever thinner copies of a thick capsule, at rest, whose wires fill it.
fn shells(swept: &SweptCapsule, gap: f64) -> impl Iterator<Item = (SweptCapsule, RayGrid)> {
    // The widest hole in a square grid is its diagonal.
    let spacing = gap * core::f64::consts::FRAC_1_SQRT_2;
    let count = if 2.0 * swept.radius > gap { math::divisions(swept.radius / spacing) } else { 0 };
    (0..count.min(MAX_DIVISIONS)).map(move |shell| {
        let radius = swept.radius * (count - shell) as f64 / count as f64;
        let shell = SweptCapsule { radius, path: RigidPath::still(DTransform::IDENTITY), ..*swept };
        (shell, RayGrid::new(&shell, spacing))
    })
}

/// The wires of one part on its path.
pub(crate) struct Wires<'a> {
    swept: &'a SweptShape<'a>,
    gap: f64,
    grid: RayGrid,
}

impl<'a> Wires<'a> {
    pub fn new(swept: &'a SweptShape<'a>, gap: f32) -> Self {
        Self { swept, gap: gap.into(), grid: RayGrid::new(&swept.capsule, gap.into()) }
    }

    /// Intervals between the instants at which the wires are cast.
    pub fn instants(&self) -> usize {
        self.grid.instants
    }

    /// Straight rays in each point's arc.
    fn chords(&self) -> usize {
        self.grid.chords
    }

    /// At least as many rays as the part takes, or more than the limit.
    pub fn rays(&self) -> f64 {
        let capsule = &self.swept.capsule;
        let Some(convex) = &self.swept.convex else {
            let (points, spacing) = self.point_grid();
            let length = capsule.ends[0].distance(capsule.ends[1]) + 2.0 * capsule.radius;
            let own = self.grid.count(1.0) * (self.instants() as f64 + 1.0)
                + points.count(length / spacing + 2.0) * self.chords() as f64;
            let inner = shells(capsule, self.gap).take_while(|_| own <= MAX_DIVISIONS as f64);
            return inner.fold(own, |rays, (_, grid)| rays + grid.count(1.0));
        };
        let [x, y, z] =
            lattice_size(&convex.bounds(&DTransform::IDENTITY), self.gap).map(|lines| lines as f64);
        (x * y + y * z + z * x + SPOKES as f64)
            * (self.instants() as f64 + 1.0 + 2.0 * self.chords() as f64)
    }

    /// Gives each ray, during its share of the shape's motion. A point that stays put can only be met by
    /// something that moves, so it has a ray only `among_moving` things.
    pub fn each_ray(&self, among_moving: bool, mut found: impl FnMut(Ray)) {
        let path = &self.swept.capsule.path;
        let mut cast = |[from, to]: [DVec3; 2], [start, end]: [f64; 2]| {
            found(Ray::new(from.as_vec3(), to.as_vec3()).during(start as f32..end as f32));
        };
        for instant in 0..=self.instants() {
            let time = instant as f64 / self.instants() as f64;
            let transform = path.transform(time);
            self.each(|from, to| cast([from, to].map(|end| transform.point(end)), [time; 2]));
        }
        let start = path.transform(0.0);
        self.each_inner(|from, to| cast([from, to].map(|end| start.point(end)), [0.0; 2]));
        for chord in 0..self.chords() {
            let times = [chord, chord + 1].map(|chord| chord as f64 / self.chords() as f64);
            let transforms = times.map(|time| path.transform(time));
            self.each_point(|local| {
                let ends = transforms.map(|transform| transform.point(local));
                if among_moving || ends[0].as_vec3() != ends[1].as_vec3() {
                    cast(ends, times);
                }
            });
        }
    }

    /// Gives each wire in the part's space.
    pub fn each(&self, mut wire: impl FnMut(DVec3, DVec3)) {
        match &self.swept.convex {
            Some(convex) => lattice(convex, self.gap, &mut wire),
            None => self.grid.wires(&self.swept.capsule, wire),
        }
    }

    /// Gives more, for what is inside from the start: a thick capsule's own are all on its outside.
    fn each_inner(&self, mut wire: impl FnMut(DVec3, DVec3)) {
        for (shell, grid) in
            shells(&self.swept.capsule, self.gap).take_while(|_| self.swept.convex.is_none())
        {
            grid.wires(&shell, &mut wire);
        }
    }

    /// The wires of a capsule that its points lie on, and the most metres between two points on a wire. On a thick
    /// capsule the points make a square grid, whose widest hole is its diagonal.
    fn point_grid(&self) -> (RayGrid, f64) {
        let share = if self.grid.meridians > 0 { core::f64::consts::FRAC_1_SQRT_2 } else { 1.0 };
        (RayGrid::new(&self.swept.capsule, self.gap * share), self.gap * share)
    }

    /// Gives points of the surface that leave no hole wider than a gap.
    fn each_point(&self, mut point: impl FnMut(DVec3)) {
        let mut along = |from: DVec3, to: DVec3, intervals: usize| {
            for index in 0..=if from == to { 0 } else { intervals } {
                point(from + (to - from) * (index as f64 / intervals as f64));
            }
        };
        if self.swept.convex.is_some() {
            return self.each(|from, to| along(from, to, 1));
        }
        let (grid, spacing) = self.point_grid();
        grid.wires(&self.swept.capsule, |from, to| {
            along(from, to, math::divisions(from.distance(to) / spacing));
        });
    }
}

/// The wires through a convex shape that join its farthest points, which a lattice may pass by.
const SPOKES: usize = 13;

/// How many lines of a lattice lie side by side along each axis of a box.
fn lattice_size(bounds: &DAabb, gap: f64) -> [usize; 3] {
    // The widest hole in a square grid is its diagonal.
    (bounds.half_extents() * (2.0 * core::f64::consts::SQRT_2 / gap))
        .to_array()
        .map(math::divisions)
}

/// Gives the chords that a convex shape cuts from a lattice of lines along its three axes, and its spokes.
fn lattice(convex: &Convex, gap: f64, wire: &mut dyn FnMut(DVec3, DVec3)) {
    let bounds = convex.bounds(&DTransform::IDENTITY);
    let lines = lattice_size(&bounds, gap);
    let entry = |from: DVec3, to: DVec3| {
        Some(from + (to - from) * toi::linear(convex, 0.0, [from; 2], to - from, 1.0)?.time)
    };
    for [axis, row, column] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        for place in 0..lines[row] * lines[column] {
            let mut share = DVec3::ZERO;
            share[row] = ((place % lines[row]) as f64 + 0.5) / lines[row] as f64;
            share[column] = ((place / lines[row]) as f64 + 0.5) / lines[column] as f64;
            let [from, to] = [share, share + DVec3::AXES[axis]]
                .map(|share| bounds.min + (bounds.max - bounds.min) * share);
            if let Some((from, to)) = entry(from, to).zip(entry(to, from)) {
                wire(from, to);
            }
        }
    }
    for spoke in 0..SPOKES as i32 {
        let way = (IVec3::new(spoke % 3, spoke / 3 % 3, spoke / 9) - 1).as_dvec3().normalize();
        let [from, to] = [way, -way].map(|way| convex.core.support(way) + way * convex.radius);
        wire(from, to);
    }
}
