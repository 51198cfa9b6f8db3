//! The saved forms of weapons, swings and trackers.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::Capsule;
use serde::{Deserialize, Serialize};

use super::hit_list::{HitList, SwingSettings};
use super::points::{self, PointTracker};
use super::swing::{Phase, Swing};
use super::weapon::{Weapon, WeaponPose};
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{SavedPose, saved_as, saved_form, saved_settings};

saved_settings! {
    struct SavedSwingSettings for SwingSettings as "SwingSettings", escape repeat_after = Some(-1.0);
    format 1 {
        repeat_after: Option<f32> = None,
        max_owners: Option<u32> = None,
        gap: f32 = 0.05,
    }
}

saved_as!(Weapon => SavedWeapon);
saved_as!(Swing<Owner: Copy, Eq> => SavedSwing);
saved_as!(PointTracker<Owner: Copy, Eq> => SavedPointTracker);

saved_form! {
    struct SavedWeapon as "Weapon", escape capsules = Vec::new();
    format 1 {
        capsules: Vec<SavedCapsule>,
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Capsule", deny_unknown_fields)]
struct SavedCapsule {
    from: Vec3,
    to: Vec3,
    #[serde(default)]
    radius: f32,
}

impl SavedWeapon {
    fn save(weapon: &Weapon) -> Self {
        let save = |capsule: &Capsule| SavedCapsule {
            from: capsule.segment.a,
            to: capsule.segment.b,
            radius: capsule.radius,
        };
        Self { capsules: weapon.capsules().iter().map(save).collect() }
    }

    fn load(self) -> Result<Weapon> {
        Weapon::new(
            self.capsules
                .iter()
                .map(|capsule| Capsule::new(capsule.from, capsule.to, capsule.radius)),
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Struck", deny_unknown_fields)]
struct SavedStrike<Owner> {
    owner: Owner,
    seconds_ago: f64,
}

fn save_strikes<Owner: Copy>(hit_list: &HitList<Owner>) -> Vec<SavedStrike<Owner>> {
    hit_list.struck.iter().map(|&(owner, seconds_ago)| SavedStrike { owner, seconds_ago }).collect()
}

fn load_strikes<Owner: Eq>(strikes: Vec<SavedStrike<Owner>>) -> Result<Vec<(Owner, f64)>> {
    // Owners can only be compared, so the search for repeats is quadratic and needs the limit.
    check::divisions("the number of owners struck", strikes.len())?;
    let mut struck = Vec::with_capacity(strikes.len());
    for SavedStrike { owner, seconds_ago } in strikes {
        check::total("seconds_ago", seconds_ago)?;
        let is_new = struck.iter().all(|(other, _)| *other != owner);
        check::that(is_new, "the times that an owner is listed as struck", 2, "1")?;
        struck.push((owner, seconds_ago));
    }
    Ok(struck)
}

saved_form! {
    struct SavedSwing<Owner> as "Swing";
    format 1 {
        weapon: Weapon,
        settings: SwingSettings,
        phase: SavedPhase,
        struck: Vec<SavedStrike<Owner>>,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Phase", deny_unknown_fields)]
enum SavedPhase {
    Idle,
    Swinging { start: SavedWeaponPose, end: SavedWeaponPose },
    Stopped(SavedPose),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Stance", deny_unknown_fields)]
struct SavedWeaponPose {
    pose: SavedPose,
    pivot: Option<Vec3>,
    length: Option<f32>,
}

impl<Owner: Copy + Eq> SavedSwing<Owner> {
    fn save(swing: &Swing<Owner>) -> Self {
        let save = |WeaponPose { pose, pivot, length }| SavedWeaponPose {
            pose: pose.into(),
            pivot,
            length,
        };
        let phase = match swing.phase {
            Phase::Idle => SavedPhase::Idle,
            Phase::Swinging([start, end]) => {
                SavedPhase::Swinging { start: save(start), end: save(end) }
            }
            Phase::Stopped(pose) => SavedPhase::Stopped(pose.into()),
        };
        let (weapon, settings) = (swing.weapon.clone(), swing.hit_list.settings.clone());
        Self { weapon, settings, phase, struck: save_strikes(&swing.hit_list) }
    }

    fn load(self) -> Result<Swing<Owner>> {
        let load = |SavedWeaponPose { pose, pivot, length }| {
            let weapon_pose = WeaponPose { pose: pose.into(), pivot, length };
            weapon_pose.validate().map(|()| weapon_pose)
        };
        let mut swing = Swing::new(self.weapon, self.settings)?;
        swing.hit_list.struck = load_strikes(self.struck)?;
        swing.phase = match self.phase {
            SavedPhase::Idle => Phase::Idle,
            SavedPhase::Swinging { start, end } => Phase::Swinging([load(start)?, load(end)?]),
            SavedPhase::Stopped(pose) => {
                // An arc between two valid poses may leave the working range.
                let pose = parry3d::math::Pose::from(pose);
                check::that(
                    pose.translation.is_finite(),
                    "translation",
                    pose.translation.element_sum(),
                    "finite",
                )?;
                check::rotation(pose.rotation).map(|()| Phase::Stopped(pose))?
            }
        };
        Ok(swing)
    }
}

saved_form! {
    struct SavedPointTracker<Owner> as "PointTracker";
    format 1 {
        settings: SwingSettings,
        active: bool,
        points: Vec<SavedPoint>,
        struck: Vec<SavedStrike<Owner>>,
    }
}

/// Where a point starts and ends the coming step.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Point", deny_unknown_fields)]
struct SavedPoint {
    start: Vec3,
    end: Vec3,
}

impl<Owner: Copy + Eq> SavedPointTracker<Owner> {
    fn save(tracker: &PointTracker<Owner>) -> Self {
        let PointTracker { hit_list, points, active, .. } = tracker;
        Self {
            settings: hit_list.settings.clone(),
            active: *active,
            points: points.iter().map(|&[start, end]| SavedPoint { start, end }).collect(),
            struck: save_strikes(hit_list),
        }
    }

    fn load(self) -> Result<PointTracker<Owner>> {
        check::divisions("the number of points", self.points.len())?;
        let paths: Vec<_> = self.points.iter().map(|point| [point.start, point.end]).collect();
        paths.iter().try_for_each(|ends| points::validate(ends))?;
        let mut tracker = PointTracker::new(self.settings)?;
        (tracker.active, tracker.points, tracker.hit_list.struck) =
            (self.active, paths, load_strikes(self.struck)?);
        Ok(tracker)
    }
}
