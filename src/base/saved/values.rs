//! The saved forms of the values that several systems hold.

use alloc::vec::Vec;

use glam::{Quat, Vec3};
use parry3d::math::Pose;
use serde::{Deserialize, Serialize};

use super::link::saved_as;
use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::slots::Slots;

/// A rotation is kept as it is: normalising it would change its bits.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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

    fn load(self) -> Result<Angle> {
        Ok(match self {
            Self::Degrees(degrees) => Angle::degrees(degrees),
            Self::Radians(radians) => Angle::radians(radians),
        })
    }
}

saved_as!(Angle => SavedAngle);

/// Which slots are in use, and in what order the rest will be.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Slots", deny_unknown_fields)]
pub(crate) struct SavedSlots {
    /// Odd for a slot that is in use.
    generations: Vec<u32>,
    /// The last is reused first.
    free: Vec<u32>,
}

impl SavedSlots {
    pub fn save(slots: &Slots) -> Self {
        Self { generations: slots.generations.clone(), free: slots.free.clone() }
    }

    pub fn load(self) -> Result<Slots> {
        let Self { generations, free } = self;
        check::capacity("the number of slots", generations.len())?;
        let mut vacant: Vec<bool> =
            generations.iter().map(|generation| generation % 2 == 0).collect();
        for &slot in &free {
            let is_vacant = vacant.get_mut(slot as usize).is_some_and(core::mem::take);
            check::that(is_vacant, "a free slot", slot, "a slot that is not in use, listed once")?;
        }
        // Only a slot whose generations have run out, and wrapped to zero, is neither used nor free.
        let lost = (0..vacant.len()).find(|&slot| vacant[slot] && generations[slot] != 0);
        match lost {
            Some(slot) => Err(check::invalid("a slot", slot as f64, "in use or listed as free")),
            None => Ok(Slots { generations, free }),
        }
    }
}

/// Checks that a saved list is in rising order, with nothing twice.
pub(crate) fn check_sorted<T, K: Ord>(
    field: &'static str,
    list: &[T],
    key: impl Fn(&T) -> K,
) -> Result<()> {
    let fault = list.windows(2).position(|pair| key(&pair[0]) >= key(&pair[1]));
    fault.map_or(Ok(()), |index| {
        Err(check::invalid(field, (index + 1) as f64, "in order, with no entry twice"))
    })
}
