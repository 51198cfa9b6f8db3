//! Places a point inside or outside a cone or a sector by cosines, unless it is very near an edge.

use core::f64::consts::{FRAC_PI_2, PI};

use glam::DVec3;

use super::field::FieldOfView;
use crate::base::angle::Angle;
use crate::base::tolerance::FIELD_EDGE;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Edges {
    range: f64,
    /// The cosine of the half angle about forward, times its own size. Below -1 where there is no edge.
    forward: f64,
    /// For a sector, the squared sine of the greatest elevation. Above 1 where there is no edge.
    elevation: Option<f64>,
}

impl Edges {
    pub fn of(field: &FieldOfView) -> Option<Self> {
        let forward = |angle: Angle| {
            let cosine = libm::cos(angle.wide());
            if angle.wide() >= PI { -2.0 } else { cosine * cosine.abs() }
        };
        match *field {
            FieldOfView::Cone { half_angle, range } => {
                Some(Self { range: range.into(), forward: forward(half_angle), elevation: None })
            }
            FieldOfView::Sector { horizontal_half_angle, vertical_half_angle, range } => {
                let (angle, sine) =
                    (vertical_half_angle.wide(), libm::sin(vertical_half_angle.wide()));
                let elevation = Some(if angle >= FRAC_PI_2 { 2.0 } else { sine * sine });
                Some(Self {
                    range: range.into(),
                    forward: forward(horizontal_half_angle),
                    elevation,
                })
            }
            _ => None,
        }
    }

    /// Whether the field, with its range times `scale`, holds a point in the eye's space. `None` near an edge.
    #[inline(always)]
    pub fn holds(&self, point: DVec3, scale: f64) -> Option<bool> {
        let (squared, range) = (point.length_squared(), self.range * scale);
        let (level, by_elevation) = match self.elevation {
            Some(most) => (point.truncate().length_squared(), most * squared - point.z * point.z),
            None => (squared, f64::INFINITY),
        };
        let by_bearing = point.x * point.x.abs() - self.forward * level;
        let least = |one: f64, other: f64| if one < other { one } else { other };
        let inside = least(least(by_bearing, by_elevation), range * range - squared);
        (inside.abs() > FIELD_EDGE * squared).then_some(inside > 0.0)
    }
}
