//! One place where a path goes through a surface.

use glam::DVec3;

use super::segment::Segment;
use crate::base::tolerance::{GLANCING, SEAM, standoff};
use crate::geometry::hit::{Face, Hit};

/// What kind of thing a surface bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Boundary {
    /// A convex solid, whose entry and exit have the same part.
    Convex,
    /// Any other solid. Its fronts are entries, and its backs are exits.
    Solid,
    /// A triangle of a plain mesh, which may be a sheet or one side of a wall.
    Surface,
    /// Two such triangles, back to back. A wall behind them may be wound either way.
    DoubleSided,
}

/// Where a [`Segment`] goes through a surface, or starts [inside](Face::Inside) a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    /// The place on the segment.
    pub at: f64,
    /// A unit vector in the world's space, which faces the path.
    pub normal: DVec3,
    pub face: Face,
    pub part: Option<u32>,
    pub boundary: Boundary,
}

/// As much of the way into a wall as it takes to know the way out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub part: Option<u32>,
    pub way_out: WayOut,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WayOut {
    /// The far side of the same convex part.
    OwnPart,
    Back,
    /// A front, since it was entered by a back, as where a mesh is mirrored.
    Front,
    AnyFace,
}

impl Crossing {
    /// The start of a segment that is in a solid.
    pub(super) fn inside(segment: &Segment, part: Option<u32>, boundary: Boundary) -> Self {
        let normal = crate::base::math::unit_or_any(-segment.delta);
        Self { at: segment.start, normal, face: Face::Inside, part, boundary }
    }

    /// Whether it can only be a way out.
    pub fn leaves_solid(&self) -> bool {
        self.face == Face::Back && self.is_solid()
    }

    pub fn is_solid(&self) -> bool {
        matches!(self.boundary, Boundary::Convex | Boundary::Solid)
    }

    pub fn as_entry(&self) -> Entry {
        let way_out = match (self.boundary, self.face) {
            (Boundary::Convex, _) => WayOut::OwnPart,
            (Boundary::DoubleSided, _) => WayOut::AnyFace,
            (_, Face::Back) => WayOut::Front,
            _ => WayOut::Back,
        };
        Entry { part: self.part, way_out }
    }

    /// Becomes a double-sided face if `other` is back to back with it, and says whether it has.
    pub fn absorb(&mut self, other: &Self, segment: &Segment) -> bool {
        let is_twin = other.boundary == Boundary::Surface
            && (self.boundary == Boundary::DoubleSided
                || (self.boundary == Boundary::Surface && self.face != other.face))
            && (other.at - self.at).abs() * segment.delta.length()
                <= SEAM / self.normal.dot(segment.delta.normalize_or_zero()).abs().max(GLANCING);
        self.boundary = if is_twin { Boundary::DoubleSided } else { self.boundary };
        is_twin
    }

    /// Whether it can be the way out of what was entered at `entry`.
    pub fn ends(&self, entry: &Entry) -> bool {
        match (self.boundary, self.face) {
            (_, Face::Inside) => false,
            (Boundary::Convex, face) => {
                face == Face::Back && entry.part.is_none_or(|part| Some(part) == self.part)
            }
            _ if entry.way_out == WayOut::OwnPart => false,
            (_, Face::Back) => entry.way_out != WayOut::Front,
            (_, Face::Front) => entry.way_out != WayOut::Back,
            _ => true,
        }
    }

    /// Metres along a segment whose places are metres, within which rounding cannot tell two surfaces
    /// apart.
    pub fn standoff(&self, segment: &Segment) -> f64 {
        standoff(segment.point(self.at).as_vec3(), self.normal.as_vec3(), segment.delta)
    }

    /// The hit that a user sees. Its fraction is of the segment.
    pub fn hit<Id>(&self, id: Id, segment: &Segment) -> Hit<Id> {
        let (fraction, point) = (segment.share(self.at) as f32, segment.point(self.at).as_vec3());
        let hit = Hit::new(id, fraction, (point, self.normal.as_vec3()), self.face, self.part);
        Hit { approach: segment.delta.as_vec3(), ..hit }
    }
}
