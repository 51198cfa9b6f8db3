//! A rigid weapon's swing, from its beginning to its end.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;

use super::hit_list::{HitList, SwingSettings};
use super::weapon::{Grip, Weapon, WeaponPose};
use super::weapon_sweep::{self, WeaponSweep};
use crate::base::draw::{Color, Draw};
use crate::base::error::Result;
use crate::base::origin;
use crate::geometry::span::Span;

/// A weapon, and the swing that it is making, if any. Keep one for each weapon and reuse it.
///
/// Call [`begin`](Self::begin) when the attack's active frames start; then each step
/// [`move_to`](Self::move_to) and [`step`](Self::step); then [`end`](Self::end). `Owner` is
/// whatever the game calls the things that it strikes.
///
/// Any turn under 180 degrees in a step is followed exactly. A longer one is taken as the shorter
/// turn the other way, so step a very fast spin more often.
///
/// ```
/// use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
/// use hitsense::{Pose, SharedShape, Vec3};
///
/// let wall = [(Pose::translation(1.0, 0.0, 0.0), SharedShape::cuboid(0.1, 1.0, 1.0))];
/// let spear = Weapon::blade(Vec3::X * -2.0, Vec3::ZERO, 0.0)?;
/// let (mut thrust, mut events) = (Swing::<u32>::new(spear, SwingSettings::default())?, Vec::new());
/// thrust.begin(Pose::IDENTITY)?;
/// thrust.move_to(Pose::translation(1.8, 0.0, 0.0))?;
/// thrust.step(&wall, 0.1, |_| Role::Blocker, &mut events)?;
/// assert_eq!(events[0].kind, Outcome::Blocked { collider: 0 });
/// assert!((thrust.stopped_at().unwrap().translation.x - 0.9).abs() < 1e-3);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("weapon_trace", "melee_trace", "AnimNotifyState"))]
#[derive(Clone, Debug)]
pub struct Swing<Owner> {
    pub(super) weapon: Weapon,
    pub(super) hit_list: HitList<Owner>,
    pub(super) phase: Phase,
    /// The last step's poses and the fraction that it reached, to draw.
    pub(super) swept: Option<([WeaponPose; 2], f32)>,
    /// Working memory while many are stepped together: the index and the box of some swing.
    pub(super) sorted: (usize, Aabb),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Idle,
    /// Where the weapon starts and ends the coming step.
    Swinging([WeaponPose; 2]),
    Stopped(Pose),
}

/// Equal swings go on alike, whatever they last drew.
impl<Owner: PartialEq> PartialEq for Swing<Owner> {
    fn eq(&self, other: &Self) -> bool {
        (&self.weapon, &self.hit_list, &self.phase)
            == (&other.weapon, &other.hit_list, &other.phase)
    }
}

impl<Owner: Copy + Eq> Swing<Owner> {
    /// A weapon that is not yet swinging.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(weapon: Weapon, settings: SwingSettings) -> Result<Self> {
        Ok(Self {
            weapon,
            hit_list: HitList::new(settings)?,
            phase: Phase::Idle,
            swept: None,
            sorted: (0, Aabb::new_invalid()),
        })
    }

    /// Begins a swing that has struck nobody, with the weapon at `grip` as the coming step starts.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn begin(&mut self, grip: impl Into<Grip>) -> Result<()> {
        self.phase = Phase::Swinging([grip.into().place(&self.weapon, &Pose::IDENTITY)?; 2]);
        self.hit_list.struck.clear();
        self.swept = None;
        Ok(())
    }

    /// Sets where the weapon ends the coming step. This does nothing unless the swing is active.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn move_to(&mut self, grip: impl Into<Grip>) -> Result<()> {
        self.shift(grip.into(), |[start, _], end| [start, end])
    }

    /// Puts the weapon at `grip` without its passing anything on the way. Those already struck
    /// stay struck. This does nothing unless the swing is active.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn teleport(&mut self, grip: impl Into<Grip>) -> Result<()> {
        self.shift(grip.into(), |_, weapon_pose| [weapon_pose; 2])
    }

    fn shift(
        &mut self,
        grip: Grip,
        change: fn([WeaponPose; 2], WeaponPose) -> [WeaponPose; 2],
    ) -> Result<()> {
        match &mut self.phase {
            Phase::Swinging(weapon_poses) => {
                *weapon_poses =
                    change(*weapon_poses, grip.place(&self.weapon, &weapon_poses[0].pose)?)
            }
            _ => _ = grip.place(&self.weapon, &Pose::IDENTITY)?,
        }
        Ok(())
    }

    /// Ends the swing.
    pub fn end(&mut self) {
        (self.phase, self.swept) = (Phase::Idle, None);
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin). Nothing is swept.
    ///
    /// # Errors
    /// If that would put the weapon out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            let swinging = match &mut self.phase {
                Phase::Swinging(weapon_poses) => Some(weapon_poses),
                Phase::Stopped(pose) => {
                    point(&mut pose.translation);
                    None
                }
                Phase::Idle => None,
            };
            let swept = self.swept.as_mut().map(|(weapon_poses, _)| weapon_poses);
            for WeaponPose { pose, pivot, .. } in swinging.into_iter().chain(swept).flatten() {
                point(&mut pose.translation);
                pivot.iter_mut().for_each(&mut *point);
            }
        })
    }

    /// Whether a swing has begun, and has been neither ended nor stopped.
    pub fn is_active(&self) -> bool {
        matches!(self.phase, Phase::Swinging(_))
    }

    /// The weapon's pose when a blocker, a parry or the last allowed owner stopped it, for the
    /// recoil: a swing that begins there can draw back. It is kept until [`begin`](Self::begin) or [`end`](Self::end).
    pub fn stopped_at(&self) -> Option<Pose> {
        if let Phase::Stopped(pose) = self.phase { Some(pose) } else { None }
    }

    /// The weapon.
    pub fn weapon(&self) -> &Weapon {
        &self.weapon
    }

    /// The swing's settings.
    pub fn settings(&self) -> &SwingSettings {
        &self.hit_list.settings
    }

    /// Draws the ribbon that the last step swept.
    pub fn draw(&self, draw: &mut dyn Draw) {
        if let Some((weapon_poses, end)) = &self.swept {
            for swept in WeaponSweep::new(&self.weapon, weapon_poses)
                .swept_capsules(Span { start: 0.0, end: *end })
            {
                swept.draw(draw, Color::BLADE);
            }
        }
    }

    pub(super) fn sweep(&self) -> Option<WeaponSweep<'_>> {
        if let Phase::Swinging(weapon_poses) = &self.phase {
            Some(WeaponSweep::new(&self.weapon, weapon_poses))
        } else {
            None
        }
    }

    /// Moves the pose at which the last step stopped back to the fraction that `earlier` gives for it.
    pub(super) fn stop_earlier(&mut self, earlier: impl FnOnce(&WeaponSweep, f32) -> f32) {
        if let Some((weapon_poses, cut)) = &self.swept {
            let fraction = earlier(&WeaponSweep::new(&self.weapon, weapon_poses), *cut);
            self.phase = Phase::Stopped(weapon_sweep::motion(weapon_poses).pose_within(fraction));
        }
    }

    /// Moves on to the next step, once this one is resolved.
    pub(super) fn finish(&mut self, seconds: f32) {
        let cut = self.hit_list.finish(seconds);
        self.swept = None;
        if let Phase::Swinging(weapon_poses) = self.phase {
            self.swept = Some((weapon_poses, cut.unwrap_or(1.0)));
            self.phase = match cut {
                Some(fraction) => {
                    Phase::Stopped(weapon_sweep::motion(&weapon_poses).pose_within(fraction))
                }
                None => Phase::Swinging([weapon_poses[1]; 2]),
            };
        }
    }
}
