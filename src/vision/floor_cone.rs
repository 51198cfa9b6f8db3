//! The part of a floor on which a body would be seen, by marching squares over a polar grid of looks.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::look::{Observer, SightLine};
use super::occlusion::{Occluder, trace};
use super::sight::ScoreSum;
use super::target::{BodyPoint, MAX_POINTS, Target};
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::base::{check, math};
use crate::geometry::transform::DTransform;
use crate::world::RayWorld;

/// More halvings than this are lost in `f32`.
const MAX_REFINEMENTS: u32 = 24;

settings! {
    /// The resolution of a [`FloorCone`]'s polar grid. A shadow that fits in one cell can be
    /// missed.
    pub struct FloorConeSettings {
        /// Metres between the grid's rings.
        spacing: f32 = 0.5,
        /// The number of spokes in a full circle, 3 or more. Spokes that are outside every vision
        /// zone cost no rays.
        spokes: usize = 144,
        /// How many times to bisect the side of a cell, to locate an edge that crosses it. It is at
        /// most 24.
        refinements: u32 = 4,
    }
}

impl FloorConeSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::positive("spacing", self.spacing)?;
        check::that(self.spokes >= 3, "spokes", self.spokes as f64, "3 or more")?;
        check::divisions("spokes", self.spokes)?;
        check::that(
            self.refinements <= MAX_REFINEMENTS,
            "refinements",
            self.refinements,
            "at most 24",
        )
    }
}

/// A level floor, and the body that may be on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor<'a> {
    point: Vec3,
    up: Vec3,
    /// Crouching, then standing.
    bodies: [&'a [BodyPoint]; 2],
    visibility: f32,
}

impl<'a> Floor<'a> {
    /// A floor that passes through `point` and is perpendicular to `up`. The `standing` and
    /// `crouching` points are offsets from the body's feet.
    pub const fn new(
        point: Vec3,
        up: Vec3,
        standing: &'a [BodyPoint],
        crouching: &'a [BodyPoint],
    ) -> Self {
        Self { point, up, bodies: [crouching, standing], visibility: 1.0 }
    }

    /// Sets the body's [visibility](Target#structfield.visibility).
    #[must_use]
    pub const fn visibility(self, visibility: f32) -> Self {
        Self { visibility, ..self }
    }
}

/// Which of a floor's bodies is the first to be seen at a place, if either is.
type Seen = Option<u8>;

/// A side of a cell whose ends differ.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    /// Twice the index of its first node, plus 1 if it goes around and not outward.
    side: usize,
    ends: [Vec3; 2],
    first: Seen,
}

/// A view cone as top-down stealth games draw it. Its triangles cover the parts of the floor where
/// [`Observer::look`] would see a body. The cone lies flat on the floor, however the observer's
/// head is turned.
///
/// ```
/// use hitsense::vision::*;
/// use hitsense::{Eye, Pose, SharedShape, Vec3};
///
/// let low_wall = [(Pose::translation(4.0, 0.6, 0.0), SharedShape::cuboid(0.1, 0.6, 1.0))];
/// let vision = Vision::new(VisionSettings::default())?;
/// let guard = Observer::new("guard", Eye::new(Vec3::Y * 1.7, Vec3::X, Vec3::Y), &vision);
/// let [standing, crouching] = [1.6, 0.9].map(|y| [BodyPoint::new(Vec3::Y * y, 1.0)]);
///
/// let mut cone = FloorCone::new(FloorConeSettings::default())?;
/// cone.compute(&low_wall, &guard, &Floor::new(Vec3::ZERO, Vec3::Y, &standing, &crouching), |_| Occluder::Opaque)?;
/// // One who crouches is hidden for 2.5 m behind the wall.
/// let farthest = cone.standing_only().as_flattened().iter().map(|corner| corner.x).filter(|&x| x < 9.0);
/// assert!((farthest.fold(0.0, f32::max) - 6.56).abs() < 0.02);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("view_cone", "viewcone"))]
#[derive(Clone, Debug)]
pub struct FloorCone {
    settings: FloorConeSettings,
    /// For each body.
    triangles: [Vec<[Vec3; 3]>; 2],
    // Memory that is reused from call to call.
    nodes: Vec<(Vec3, Seen)>,
    crossings: Vec<Crossing>,
    middles: Vec<(Vec3, Seen)>,
    lines: Vec<(usize, SightLine)>,
}

impl FloorCone {
    /// A cone with no triangles yet.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: FloorConeSettings) -> Result<Self> {
        settings.validate()?;
        let (triangles, nodes, crossings, middles, lines) = Default::default();
        Ok(Self { settings, triangles, nodes, crossings, middles, lines })
    }

    /// The triangles where even a crouching body is seen. Each winds counter-clockwise when seen
    /// from above the floor.
    pub fn crouching(&self) -> &[[Vec3; 3]] {
        &self.triangles[0]
    }

    /// The triangles where a standing body is seen, but a crouching one is not.
    pub fn standing_only(&self) -> &[[Vec3; 3]] {
        &self.triangles[1]
    }

    /// Recomputes the triangles for `observer` on `floor`. Every body but the observer's casts a
    /// shadow, so have `occluder` return `Passes(1.0)` for the player's body.
    ///
    /// # Errors
    /// If the eye or the floor is not valid, or the grid has more cells than the
    /// [limit](crate::limits::MAX_DIVISIONS).
    pub fn compute<W: RayWorld + ?Sized, Who: Copy + Eq>(
        &mut self,
        world: &W,
        observer: &Observer<Who>,
        floor: &Floor,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Result<()> {
        let eye = observer.eye.transform()?;
        check::point("the floor's point", floor.point).and(check::direction("up", floor.up))?;
        let bodies = floor
            .bodies
            .map(|points| Target::new(observer.who, points).visibility(floor.visibility));
        bodies.iter().try_for_each(Target::validate)?;
        let rings = self.lay_grid(observer, &eye, floor)?;

        let Self { settings, nodes, crossings, middles, lines, .. } = self;
        let mut look = |places: &mut [(Vec3, Seen)]| {
            for (body, which) in bodies.iter().zip(0..) {
                look_at(world, (observer, &eye), (body, which), &occluder, places, lines);
            }
        };
        look(nodes);
        crossings.clear();
        for (node, &(from, first)) in nodes.iter().enumerate() {
            let outward = Some(node + 1).filter(|next| next % rings != 0).unwrap_or(node);
            for (way, next) in [outward, (node + rings) % nodes.len()].into_iter().enumerate() {
                let crossing =
                    Crossing { side: 2 * node + way, ends: [from, nodes[next].0], first };
                crossings.extend((nodes[next].1 != first).then_some(crossing));
            }
        }
        // All the bisections go in step, so that their rays make batches.
        for _ in 0..settings.refinements {
            middles.clear();
            middles.extend(crossings.iter().map(|it| (it.ends[0].midpoint(it.ends[1]), None)));
            look(middles);
            for (crossing, &(middle, seen)) in crossings.iter_mut().zip(&*middles) {
                crossing.ends[usize::from(seen != crossing.first)] = middle;
            }
        }
        self.triangulate(rings);
        Ok(())
    }

    /// Places the nodes, spoke by spoke, out to where nothing is seen. Gives the number on each spoke.
    fn lay_grid<Who>(
        &mut self,
        observer: &Observer<Who>,
        eye: &DTransform,
        floor: &Floor,
    ) -> Result<usize> {
        let [up, _, forward] = math::view_axes(floor.up.as_dvec3(), eye.basis.x_axis);
        let center = eye.origin - up * (eye.origin - floor.point.as_dvec3()).dot(up);
        let sideways =
            |point: &BodyPoint| point.position.as_dvec3().reject_from_normalized(up).length();
        let width = floor.bodies.into_iter().flatten().map(sideways).fold(0.0, f64::max);
        let reach =
            observer.vision.reach / f64::from(observer.vision.settings().keep_range_factor) + width;
        let (spacing, spokes) = (f64::from(self.settings.spacing), self.settings.spokes);
        let rings = math::divisions(reach / spacing).saturating_add(2);
        check::divisions(
            "the spokes times the rings that this range needs",
            rings.saturating_mul(spokes),
        )?;
        self.nodes.clear();
        for spoke in 0..spokes {
            let (sine, cosine) = libm::sincos(TAU * spoke as f64 / spokes as f64);
            let step: DVec3 = (forward * cosine + up.cross(forward) * sine) * spacing;
            self.nodes
                .extend((0..rings).map(|ring| ((center + step * ring as f64).as_vec3(), None)));
        }
        Ok(rings)
    }

    fn triangulate(&mut self, rings: usize) {
        let Self { triangles, nodes, crossings, .. } = self;
        triangles.iter_mut().for_each(Vec::clear);
        let mut add = |seen: Seen, [a, b, c]: [Vec3; 3]| {
            if let Some(body) = seen.filter(|_| a != b && b != c && c != a) {
                triangles[usize::from(body)].push([a, b, c]);
            }
        };
        let crossing = |side| {
            let ends = crossings[crossings.binary_search_by_key(&side, |it| it.side).ok()?].ends;
            Some(ends[0].midpoint(ends[1]))
        };
        for one in (0..nodes.len()).step_by(rings) {
            let (other, mut ring) = ((one + rings) % nodes.len(), 0);
            while ring + 1 < rings {
                // A run of cells that are all alike is one quad.
                let seen = nodes[one + ring].1;
                let is_alike =
                    |ring: &usize| nodes[one + ring].1 == seen && nodes[other + ring].1 == seen;
                let next = (ring..rings).take_while(is_alike).last().unwrap_or(ring).max(ring + 1);
                let corners =
                    [one + ring, one + next, other + next, other + ring].map(|node| nodes[node]);
                let sides = [
                    2 * (one + ring),
                    2 * (one + next) + 1,
                    2 * (other + ring),
                    2 * (one + ring) + 1,
                ];
                ring = next;
                if corners.iter().all(|corner| corner.1 == seen) {
                    add(seen, [corners[0].0, corners[1].0, corners[2].0]);
                    add(seen, [corners[0].0, corners[2].0, corners[3].0]);
                    continue;
                }
                // Each corner takes its part of the cell, as a fan about the middle of the crossings.
                let cuts = sides.map(crossing);
                let (sum, count) =
                    cuts.iter().flatten().fold((DVec3::ZERO, 0.0), |(sum, count), cut| {
                        (sum + cut.as_dvec3(), count + 1.0)
                    });
                let middle = (sum / count).as_vec3();
                for (side, cut) in cuts.into_iter().enumerate() {
                    let (from, to) = (corners[side], corners[(side + 1) % 4]);
                    add(from.1, [middle, from.0, cut.unwrap_or(to.0)]);
                    add(to.1, [middle, cut.unwrap_or(to.0), to.0]);
                }
            }
        }
    }
}

/// Marks the places where nothing is seen yet, and `body` would be.
fn look_at<W: RayWorld + ?Sized, Who: Copy + Eq>(
    world: &W,
    (observer, eye): (&Observer<Who>, &DTransform),
    (body, which): (&Target<Who>, u8),
    occluder: &impl Fn(W::Id) -> Occluder<Who>,
    places: &mut [(Vec3, Seen)],
    lines: &mut Vec<(usize, SightLine)>,
) {
    let mut points = smallvec::SmallVec::<[BodyPoint; MAX_POINTS]>::from_slice(body.points);
    lines.clear();
    for (place, (feet, _)) in places.iter().enumerate().filter(|(_, (_, seen))| seen.is_none()) {
        points
            .iter_mut()
            .zip(body.points)
            .for_each(|(point, offset)| point.position = *feet + offset.position);
        lines.extend(
            observer
                .lines(eye, &Target { points: &points, ..*body }, false)
                .map(|line| (place, line)),
        );
    }
    let places = core::cell::Cell::from_mut(places).as_slice_of_cells();
    let rays = lines.iter().enumerate().map(|(index, (place, line))| {
        let mut line = observer.line_to(body, line);
        line.ray.to += places[*place].get().0;
        (line, index)
    });
    let mut sum = ScoreSum::default();
    trace(world, rays, occluder, |index, clarity| {
        let (place, line) = lines[index];
        line.add_to(&mut sum, body, clarity);
        if lines.get(index + 1).is_none_or(|next| next.0 != place) {
            let seen = core::mem::take(&mut sum).finish(body, observer.vision.settings()).seen;
            places[place].set((places[place].get().0, seen.then_some(which)));
        }
    });
}
