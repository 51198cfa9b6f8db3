//! Which faces the oracle finds exposed at a point where colliders meet.

use crate::near::MILLIMETRE;
use hitsense::{Collider, Vec3};
use oracle::{DVec3, Model, Passage};
use std::f64::consts::TAU;

/// The cosine of the angle, about 1 degree, within which two normals are of one face.
pub const SAME_FACE: f64 = 0.9998;

/// The colliders whose surfaces are within the crate's accuracy of a point, at one instant.
pub struct Surroundings {
    point: DVec3,
    accuracy: f64,
    models: Vec<Model>,
    /// Whether one of them is thinner than the accuracy, so that short lines may all miss it.
    has_speck: bool,
    /// Where a ray was just before it got to the point.
    behind: Option<DVec3>,
}

impl Surroundings {
    pub fn new<'a, Id: Copy>(
        colliders: impl Iterator<Item = Collider<'a, Id>>,
        point: Vec3,
        instant: f32,
    ) -> Self {
        let accuracy = f64::from(MILLIMETRE.max(1e-6 * point.length()));
        let mut has_speck = false;
        let placed = |each: Collider<Id>| {
            let bounds = each.bounds()?;
            (point.clamp(bounds.mins, bounds.maxs).distance(point) < 0.1).then_some(())?;
            let model = Model::new(each.shape).placed(each.motion.pose_at(instant)?);
            // A solid that the point is deep in is one that the query has already entered.
            (model.distance(point.into()).abs() <= 2.0 * accuracy).then_some(())?;
            has_speck |= each.shape.is_convex() && f64::from(each.shape.ccd_thickness()) < accuracy;
            Some(model)
        };
        let models = colliders.filter_map(placed).collect();
        Self { point: point.into(), accuracy, models, has_speck, behind: None }
    }

    /// The same, as a ray along `way` finds it. A solid that the ray comes out of at the point buries no face.
    pub fn reached_along(self, way: Vec3) -> Self {
        let back = way.as_dvec3().normalize_or_zero() * 2.0 * self.accuracy;
        Self { behind: Some(self.point - back), ..self }
    }

    /// Whether no surface is at the point.
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// Whether a face with this normal comes within the accuracy of the point, with no solid on it.
    pub fn has_face(&self, normal: Vec3) -> bool {
        let (face, back) = (normal.as_dvec3(), self.behind.map(|behind| behind - self.point));
        let mut ways = [Some(face), back.and_then(DVec3::try_normalize)].into_iter().flatten();
        ways.any(|way| self.shows_face(way, face)) || self.has_speck && self.has_edge(normal)
    }

    /// Whether this normal is between those of the exposed faces at an edge or a corner there.
    ///
    /// That is so if the edge is the nearest thing to a point that is straight out from it along the
    /// normal. Stepping out and dropping back, over and over, climbs to such an edge.
    pub fn has_edge(&self, normal: Vec3) -> bool {
        let (normal, lift) = (normal.as_dvec3(), self.accuracy);
        let distance =
            |point| self.covers().map(|model| model.distance(point)).fold(f64::INFINITY, f64::min);
        let mut foot = self.point;
        (0..64).any(|_| {
            let (above, nudge) = (foot + normal * lift, lift * 1e-3);
            let rise = |axis| distance(above + axis * nudge) - distance(above - axis * nudge);
            let outward = DVec3::from(DVec3::AXES.map(rise)).normalize_or_zero();
            foot = above - outward * distance(above);
            outward.dot(normal) >= SAME_FACE && foot.distance(self.point) <= 2.0 * self.accuracy
        })
    }

    /// The colliders that can hide a face or an edge: all but a solid that a ray comes out of at the point.
    fn covers(&self) -> impl Iterator<Item = &Model> {
        self.models.iter().filter(|model| !self.behind.is_some_and(|behind| model.contains(behind)))
    }

    /// Whether a short line that comes from `way`, within the accuracy of the point, meets an exposed `face`.
    ///
    /// Near the tip of a cone, the place with one normal is microns wide. So if a coarse bundle of lines
    /// finds nothing, each line of a fine one is moved toward a better match, by compass search.
    fn shows_face(&self, way: DVec3, face: DVec3) -> bool {
        let (side, up) = way.any_orthonormal_pair();
        let likeness = |offset: DVec3| {
            self.faces_on(offset, way).map(|normal| normal.dot(face)).fold(0.0, f64::max)
        };
        let ring = |radius: f64, lines: u16| {
            (0..lines).map(move |index| {
                // The odd angle keeps each line off the edges of shapes that lie along the axes.
                let (sine, cosine) = (0.1 + TAU * f64::from(index) / f64::from(lines)).sin_cos();
                (side * cosine + up * sine) * radius * self.accuracy
            })
        };
        let climbs = |mut offset: DVec3| {
            let (mut best, mut step) = (likeness(offset), 0.1 * self.accuracy);
            while best > 0.0 && best < SAME_FACE && step > 1e-4 * self.accuracy {
                let moves = [side, up, -side, -up].map(|to| offset + to * step).into_iter();
                let within = moves.filter(|to| to.length() <= self.accuracy);
                match within.map(|to| (to, likeness(to))).find(|next| next.1 > best) {
                    Some(better) => (offset, best) = better,
                    None => step /= 2.0,
                }
            }
            best >= SAME_FACE
        };
        let bundle = |lines| [0.01, 0.1, 0.5, 1.0].into_iter().flat_map(move |at| ring(at, lines));
        bundle(12).any(|offset| likeness(offset) >= SAME_FACE) || bundle(360).any(climbs)
    }

    /// The normals of the exposed faces on the short line that comes from `way`, at an `offset` from the point.
    fn faces_on(&self, offset: DVec3, way: DVec3) -> impl Iterator<Item = DVec3> {
        let (middle, reach) = (self.point + offset, way * self.accuracy);
        let crossings = self
            .models
            .iter()
            .flat_map(move |model| model.crossings(middle + reach, middle - reach));
        crossings.filter_map(move |crossing| {
            let normal = match crossing.passage {
                Passage::Entry | Passage::Front => crossing.normal,
                Passage::Back => -crossing.normal,
                Passage::Exit => return None,
            };
            // A crack that is a tenth of the accuracy wide is only the rounding of two poses.
            let crack = self.accuracy / 10.0;
            // A solid that the point is deeper in than that would bury every face, and so counts for none.
            let buries = |model: &Model| {
                model.contains(crossing.point + normal * crack)
                    && model.distance(self.point) > -crack
            };
            (!self.covers().any(buries)).then_some(normal)
        })
    }
}
