//! The outline of a capsule or a polyhedron, as the eye sees it. Everything here is in view space.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::bounds::Capsule;
use super::cone::Cone;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::transform::DTransform;

/// A hull gets no outline if it has more corners than this, or if the outline would have more sides.
const MOST_CORNERS: usize = 32;
const MOST_SIDES: usize = 12;

/// The unit normals of planes through the eye. They face inward.
type Sides = SmallVec<[Vec3; MOST_SIDES]>;

#[derive(Clone, Debug)]
pub(super) enum Outline {
    Capsule(Capsule),
    Polygon(Sides),
}

#[derive(PartialEq)]
pub(super) enum Overlap {
    Nothing,
    All,
    /// It takes a scan to tell.
    Unknown,
}

impl Outline {
    /// The outline of a shape that `transform` places in the world, or `None` if it is not a simple one. All of a
    /// polyhedron must be on the side of the eye that the unit vector `ahead` points to.
    pub fn of(convex: &Convex, transform: &DTransform, cone: &Cone, ahead: DVec3) -> Option<Self> {
        let to_view = DTransform {
            basis: cone.axes.transpose() * transform.basis,
            origin: cone.to_view(transform.origin - cone.apex),
        };
        let mut corners = SmallVec::<[DVec3; MOST_CORNERS + 1]>::new();
        let mut add = |corner: DVec3| {
            if corners.len() <= MOST_CORNERS {
                corners.push(to_view.point(corner));
            }
        };
        match convex.core {
            Core::Segment(a, b) => {
                let ends = [a, b].map(|end| to_view.point(end).as_vec3());
                return Some(Self::Capsule(Capsule { ends, radius: convex.radius as f32 }));
            }
            _ if convex.radius > 0.0 => {}
            Core::Triangle(all) => all.into_iter().for_each(add),
            Core::Cuboid(half) => DAabb::between(-half, half).corners().into_iter().for_each(add),
            Core::Hull(hull) => hull.each_point(|corner| add(corner.into())),
            _ => {}
        }
        let is_simple = (3..=MOST_CORNERS).contains(&corners.len());
        is_simple.then(|| sides_around(&corners, ahead)).flatten().map(Self::Polygon)
    }

    /// How much of a capsule is inside the outline.
    #[inline]
    pub fn overlap(&self, other: &Capsule) -> Overlap {
        let Self::Polygon(sides) = self else { return Overlap::Unknown };
        let (mut is_inside, mut is_outside) = (true, false);
        for &side in sides {
            let [low, high] = other.extent(side);
            (is_inside, is_outside) = (is_inside & (low >= 0.0), is_outside | (high < 0.0));
        }
        match (is_inside, is_outside) {
            (true, _) => Overlap::All,
            (_, true) => Overlap::Nothing,
            _ => Overlap::Unknown,
        }
    }
}

/// Projects the corners on a plane `ahead` of the eye, and finds their convex hull there by Jarvis's march.
fn sides_around(corners: &[DVec3], ahead: DVec3) -> Option<Sides> {
    let (right, up) = ahead.any_orthonormal_pair();
    let mut flat = SmallVec::<[DVec2; MOST_CORNERS]>::new();
    for corner in corners {
        let depth = Some(corner.dot(ahead)).filter(|&depth| depth > 0.0)?;
        flat.push(DVec2::new(corner.dot(right), corner.dot(up)) * (1.0 / depth));
    }
    let first = (0..flat.len()).min_by(|&a, &b| flat[a].x.total_cmp(&flat[b].x))?;
    let (mut from, mut sides) = (first, Sides::new());
    while sides.len() < MOST_SIDES {
        let turns_right = |to: usize, other: usize| {
            flat[to] == flat[from]
                || (flat[to] - flat[from]).perp_dot(flat[other] - flat[from]) < 0.0
        };
        let to =
            (0..flat.len()).fold(from, |to, other| if turns_right(to, other) { other } else { to });
        sides.push(corners[from].cross(corners[to]).try_normalize()?.as_vec3());
        if flat[to] == flat[first] {
            return (sides.len() >= 3).then_some(sides);
        }
        from = to;
    }
    None
}
