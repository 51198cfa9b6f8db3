//! A convex shape that is plain data, to compare and to save.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::Shape;

use super::convex::{Convex, Core};
use super::hull::Hull;
use crate::base::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OwnedConvex {
    pub core: OwnedCore,
    pub radius: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OwnedCore {
    Segment(Vec3, Vec3),
    Cuboid(Vec3),
    Triangle([Vec3; 3]),
    Cylinder { half_height: f32, radius: f32 },
    Cone { half_height: f32, radius: f32 },
    Hull(Vec<Vec3>),
}

impl OwnedConvex {
    /// A copy of a valid built-in shape that is convex and bounded.
    pub fn of(shape: &dyn Shape) -> Result<Self> {
        let convex = Convex::try_of(shape)?.ok_or(Error::NotConvex)?;
        let core = match convex.core {
            Core::Segment(a, b) => OwnedCore::Segment(a.as_vec3(), b.as_vec3()),
            Core::Cuboid(half) => OwnedCore::Cuboid(half.as_vec3()),
            Core::Triangle(corners) => OwnedCore::Triangle(corners.map(|corner| corner.as_vec3())),
            Core::Cylinder { half_height, radius } => {
                OwnedCore::Cylinder { half_height: half_height as f32, radius: radius as f32 }
            }
            Core::Cone { half_height, radius } => {
                OwnedCore::Cone { half_height: half_height as f32, radius: radius as f32 }
            }
            Core::Hull(hull) => {
                let mut points = Vec::new();
                hull.each_point(|point| points.push(point));
                OwnedCore::Hull(points)
            }
            Core::HalfSpace(_) | Core::SupportMap(..) | Core::Opaque(_) => {
                return Err(Error::NotConvex);
            }
        };
        Ok(Self { core, radius: convex.radius as f32 })
    }

    pub fn as_convex(&self) -> Convex<'_> {
        let core = match self.core {
            OwnedCore::Segment(a, b) => Core::Segment(a.into(), b.into()),
            OwnedCore::Cuboid(half) => Core::Cuboid(half.into()),
            OwnedCore::Triangle(corners) => Core::Triangle(corners.map(Vec3::as_dvec3)),
            OwnedCore::Cylinder { half_height, radius } => {
                Core::Cylinder { half_height: half_height.into(), radius: radius.into() }
            }
            OwnedCore::Cone { half_height, radius } => {
                Core::Cone { half_height: half_height.into(), radius: radius.into() }
            }
            OwnedCore::Hull(ref points) => Core::Hull(Hull::of(points)),
        };
        Convex { core, radius: self.radius.into() }
    }
}
