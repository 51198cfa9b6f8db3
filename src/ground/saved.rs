//! What the saved forms of every system share.
//!
//! Each type with running state is saved through a plain twin, named `Saved...`, whose fields are
//! the format. The type itself can then change freely. Loading turns the twin back through the same
//! checks as a constructor.

use glam::{Quat, Vec3};
use parry3d::math::Pose;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::angle::Angle;

/// The version of the format, which every saved form starts with.
#[derive(Clone, Copy)]
pub(crate) struct Version;

const VERSION: u32 = 1;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        VERSION.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match u32::deserialize(from)? {
            VERSION => Ok(Self),
            other => Err(serde::de::Error::custom(format_args!(
                "version is {other}, but this release reads version {VERSION}"
            ))),
        }
    }
}

/// Implements both serde traits for a type through its twin, which has `fn save(&Type) -> Self` and
/// `fn load(self) -> Result<Type>`. A type parameter must have the bounds that are given.
macro_rules! saved_as {
    ($type:ident $(<$parameter:ident: $($bound:path),*>)? => $twin:ident) => {
        impl$(<$parameter: serde::Serialize $(+ $bound)*>)? serde::Serialize for $type$(<$parameter>)? {
            fn serialize<S: serde::Serializer>(&self, to: S) -> core::result::Result<S::Ok, S::Error> {
                $twin::save(self).serialize(to)
            }
        }

        impl<'de $(, $parameter: serde::Deserialize<'de> $(+ $bound)*)?> serde::Deserialize<'de>
            for $type$(<$parameter>)?
        {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
                $twin::deserialize(from)?.load().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use saved_as;

/// A rotation is kept as it is: normalising it would change its bits.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename = "Pose", deny_unknown_fields)]
pub(crate) struct SavedPose {
    translation: Vec3,
    rotation: Quat,
}

impl From<Pose> for SavedPose {
    fn from(pose: Pose) -> Self {
        Self { translation: pose.translation, rotation: pose.rotation }
    }
}

impl From<SavedPose> for Pose {
    fn from(pose: SavedPose) -> Self {
        Self::from_parts(pose.translation, pose.rotation)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Angle")]
enum SavedAngle {
    Degrees(f32),
    Radians(f32),
}

impl SavedAngle {
    /// In round degrees where they give back the same bits.
    fn save(angle: &Angle) -> Self {
        let rounded = libm::roundf(angle.to_degrees() * 100.0) / 100.0;
        if Angle::degrees(rounded) == *angle {
            Self::Degrees(rounded)
        } else {
            Self::Radians(angle.to_radians())
        }
    }

    fn load(self) -> super::error::Result<Angle> {
        Ok(match self {
            Self::Degrees(degrees) => Angle::degrees(degrees),
            Self::Radians(radians) => Angle::radians(radians),
        })
    }
}

saved_as!(Angle => SavedAngle);
