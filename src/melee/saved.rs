//! The saved forms of weapons, swings and trackers.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::Capsule;
use serde::{Deserialize, Serialize};

use super::grip::WeaponPose;
use super::ground::Ground;
use super::hit_list::{HitList, SwingSettings};
use super::points::{self, PointTracker};
use super::scrapes::{MAX_GROUNDS, MAX_SCRAPES, Scrape};
use super::swing::Swing;
use super::track::{Keyframe, Tracks};
use super::weapon::Weapon;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{SavedPose, check_sorted, saved_as, saved_form, saved_settings};
use crate::geometry::shape::saved::SavedConvex;
use crate::geometry::span::Span;
use crate::world::Key;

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
    format 2 {
        /// The parts from the first that is no capsule on.
        solids: Vec<(SavedPose, SavedConvex)> = Vec::new(),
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
        let solids =
            weapon.solids.iter().map(|(pose, convex)| ((*pose).into(), SavedConvex::save(convex)));
        Self { capsules: weapon.capsules.iter().map(save).collect(), solids: solids.collect() }
    }

    fn load(self) -> Result<Weapon> {
        let capsules = self
            .capsules
            .iter()
            .map(|capsule| Capsule::new(capsule.from, capsule.to, capsule.radius));
        let solids =
            self.solids.into_iter().map(|(pose, convex)| Ok((pose.into(), convex.load()?)));
        Weapon::of_parts(capsules.collect(), solids.collect::<Result<_>>()?)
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
    format 2 {
        /// All of the coming step's poses. If there are none, the two in `phase` are read.
        keyframes: Vec<SavedKeyframe> = Vec::new(),
        active: (f32, f32) = (0.0, 1.0),
        scrapes: Vec<SavedScrape> = Vec::new(),
        clashing: bool = false,
    }
    format 3 {
        grounds: Vec<SavedGround> = Vec::new(),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Keyframe", deny_unknown_fields)]
struct SavedKeyframe {
    part: Option<usize>,
    fraction: f32,
    stance: SavedWeaponPose,
    wielder: Option<Vec3>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Ground", deny_unknown_fields)]
struct SavedGround {
    collider: Key,
    point: Vec3,
    normal: Vec3,
    roughness: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Scrape", deny_unknown_fields)]
struct SavedScrape {
    collider: Key,
    part: Option<u32>,
    point: Vec3,
    normal: Vec3,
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

impl SavedWeaponPose {
    fn save(WeaponPose { pose, pivot, length, .. }: WeaponPose) -> Self {
        Self { pose: pose.into(), pivot, length }
    }
}

impl<Owner: Copy + Eq> SavedSwing<Owner> {
    fn save(swing: &Swing<Owner>) -> Self {
        let (keys, hit_list) = (&swing.tracks.keys, &swing.hit_list);
        let phase = match (&keys[..], swing.stopped_at) {
            ([start, end, ..], _) => SavedPhase::Swinging {
                start: SavedWeaponPose::save(start.pose),
                end: SavedWeaponPose::save(end.pose),
            },
            (_, Some(pose)) => SavedPhase::Stopped(pose.into()),
            (_, None) => SavedPhase::Idle,
        };
        let keyframe = |&Keyframe { track, fraction, pose }: &Keyframe| SavedKeyframe {
            part: track,
            fraction,
            stance: SavedWeaponPose::save(pose),
            wielder: pose.wielder,
        };
        let scrape = |&Scrape { key, part, point, normal }: &Scrape| SavedScrape {
            collider: key,
            part,
            point,
            normal,
        };
        let ground = |&Ground { key, point, normal, roughness }: &Ground| SavedGround {
            collider: key,
            point,
            normal,
            roughness,
        };
        Self {
            weapon: swing.weapon.clone(),
            settings: hit_list.settings.clone(),
            phase,
            struck: save_strikes(hit_list),
            keyframes: keys.iter().map(keyframe).collect(),
            active: (swing.active.start, swing.active.end),
            scrapes: hit_list.scrapes.faces.iter().map(scrape).collect(),
            clashing: hit_list.clashing,
            grounds: hit_list.scrapes.grounds.iter().map(ground).collect(),
        }
    }

    fn load(self) -> Result<Swing<Owner>> {
        let mut swing = Swing::new(self.weapon, self.settings)?;
        (swing.hit_list.struck, swing.hit_list.clashing) =
            (load_strikes(self.struck)?, self.clashing);
        check::that(
            self.scrapes.len() <= MAX_SCRAPES,
            "the number of scrapes",
            self.scrapes.len() as f64,
            "at most 256",
        )?;
        for SavedScrape { collider: key, part, point, normal } in self.scrapes {
            check_finite(point).and(check::normal(normal))?;
            swing.hit_list.scrapes.faces.push(Scrape { key, part, point, normal });
        }
        let count = self.grounds.len();
        check::that(count <= MAX_GROUNDS, "the number of grounds", count as f64, "at most 16")?;
        for SavedGround { collider: key, point, normal, roughness } in self.grounds {
            check_finite(point)
                .and(check::normal(normal))
                .and(check::amount("roughness", roughness))?;
            swing.hit_list.scrapes.grounds.push(Ground { key, point, normal, roughness });
        }
        match self.phase {
            SavedPhase::Idle => {}
            SavedPhase::Swinging { start, end } => {
                let ends = [(0.0, start), (1.0, end)].map(|(fraction, stance)| SavedKeyframe {
                    part: None,
                    fraction,
                    stance,
                    wielder: None,
                });
                let keyframes =
                    if self.keyframes.is_empty() { ends.into() } else { self.keyframes };
                swing.tracks = load_tracks(keyframes, swing.weapon.part_count())?;
                check::fraction("active", self.active.0)
                    .and(check::fraction("active", self.active.1))?;
                swing.strike_during(self.active.0..self.active.1)?;
            }
            SavedPhase::Stopped(pose) => {
                let pose = parry3d::math::Pose::from(pose);
                check_finite(pose.translation).and(check::rotation(pose.rotation))?;
                swing.stopped_at = Some(pose);
            }
        }
        Ok(swing)
    }
}

/// An arc between two valid poses may leave the working range.
fn check_finite(point: Vec3) -> Result<()> {
    check::that(point.is_finite(), "translation", point.element_sum(), "finite")
}

fn load_tracks(keyframes: Vec<SavedKeyframe>, parts: usize) -> Result<Tracks> {
    let load = |SavedKeyframe {
                    part,
                    fraction,
                    stance: SavedWeaponPose { pose, pivot, length },
                    wielder,
                }| {
        let (pose, index) =
            (WeaponPose { pose: pose.into(), pivot, wielder, length }, part.unwrap_or_default());
        check::that(index < parts, "part", index as f64, "one that the weapon has")?;
        check::fraction("a pose's fraction", fraction).and(pose.validate())?;
        Ok(Keyframe { track: part, fraction: fraction.abs(), pose })
    };
    let keys = keyframes.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    check_sorted("the place of a keyframe", &keys, |key| (key.track, key.fraction.to_bits()))?;
    for track in keys.chunk_by(|one, other| one.track == other.track) {
        let span = Span { start: track[0].fraction, end: track[track.len() - 1].fraction };
        let is_whole = span == Span::WHOLE && keys[0].track.is_none();
        check::that(
            is_whole,
            "the share of the step that the keyframes cover",
            span.length(),
            "1 for the weapon and each loose part",
        )?;
    }
    Ok(Tracks { keys })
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
