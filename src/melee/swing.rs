//! A weapon's swing, from its beginning to its end.

use core::ops::Range;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;

use super::grip::{Grip, WeaponPose};
use super::hit_list::{HitList, SwingSettings};
use super::track::{Keyframe, Tracks};
use super::weapon::Weapon;
use super::weapon_sweep::WeaponSweep;
use crate::base::draw::{Color, Draw};
use crate::base::error::Result;
use crate::base::{check, origin};
use crate::geometry::span::Span;

/// A weapon, and the swing that it is making, if any. Keep one for each weapon and reuse it.
///
/// Call [`begin`](Self::begin) when the attack's active frames start. In each step, call
/// [`move_to`](Self::move_to) and then [`step`](Self::step). Call [`end`](Self::end) when the
/// active frames are over. `Owner` is the type by which the game identifies whoever can be struck.
///
/// Any turn of less than 180 degrees between two poses is followed exactly. For a faster spin, or
/// to follow an animation closely, give [`move_through`](Self::move_through) several poses in each
/// step.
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
    /// The coming step's poses. There are none unless it is swinging.
    pub(super) tracks: Tracks,
    /// When in that step it can touch anything.
    pub(super) active: Span,
    pub(super) stopped_at: Option<Pose>,
    /// The last step's poses, and the part of it that was swept.
    swept: (Tracks, Span),
    /// Working memory while many are stepped together: the index and the box of some swing.
    pub(super) sorted: (usize, Aabb),
}

/// Equal swings go on alike, whatever they last drew.
impl<Owner: PartialEq> PartialEq for Swing<Owner> {
    fn eq(&self, other: &Self) -> bool {
        (&self.weapon, &self.hit_list, &self.tracks, self.active, self.stopped_at)
            == (&other.weapon, &other.hit_list, &other.tracks, other.active, other.stopped_at)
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
            tracks: Tracks::default(),
            active: Span::WHOLE,
            stopped_at: None,
            swept: (Tracks::default(), Span::WHOLE),
            sorted: (0, Aabb::new_invalid()),
        })
    }

    /// Begins a new swing, and forgets who was struck before. `grip` is where the weapon is at the
    /// start of the next step.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn begin(&mut self, grip: impl Into<Grip>) -> Result<()> {
        let pose = grip.into().place((&self.weapon, 0), &Pose::IDENTITY)?;
        self.end();
        self.tracks.hold(pose);
        self.hit_list.clear();
        Ok(())
    }

    /// Sets where the weapon is at the end of the next step. This does nothing unless the swing is
    /// active.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn move_to(&mut self, grip: impl Into<Grip>) -> Result<()> {
        self.move_through([(1.0, grip)])
    }

    /// Sets the weapon's path through the next step. Each item is a fraction of the step and the
    /// grip at that time, and the fractions must rise. Each piece of the path is tested against the
    /// targets' motion over the same part of the step. This does nothing unless the swing is
    /// active.
    ///
    /// The weapon starts where it ended the last step, unless the first grip is at fraction 0.
    /// After the last grip, it stays still.
    ///
    /// ```
    /// use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
    /// use hitsense::{Pose, SharedShape, Vec3};
    ///
    /// let behind = [(Pose::translation(-1.0, 0.0, 0.0), SharedShape::ball(0.1))];
    /// let mut spin = Swing::new(Weapon::blade(Vec3::ZERO, Vec3::X * 1.2, 0.0)?, SwingSettings::default())?;
    /// spin.begin(Pose::IDENTITY)?;
    /// spin.move_through([0.25, 0.5, 0.75, 1.0].map(|at| (at, Pose::rotation(Vec3::Y * 6.0 * at))))?;
    ///
    /// let mut events = Vec::new();
    /// spin.step(&behind, 0.05, Role::Target, &mut events)?;
    /// assert!((events[0].fraction - 0.507).abs() < 1e-3);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no grips or too many, one is not valid, or the fractions do not rise within 0 to 1.
    #[doc(alias("substep"))]
    pub fn move_through<G: Into<Grip>>(
        &mut self,
        grips: impl IntoIterator<Item = (f32, G)>,
    ) -> Result<()> {
        self.tracks.set(
            &self.weapon,
            None,
            &mut grips.into_iter().map(|(fraction, grip)| (fraction, grip.into())),
        )
    }

    /// Like [`move_through`](Self::move_through), but for one part of the weapon, such as a flail's
    /// head or a link of a whip. From then on the part follows only its own grips, until the next
    /// [`begin`](Self::begin) or [`teleport`](Self::teleport). The first time, include a grip at
    /// fraction 0 to say where the part starts.
    ///
    /// # Errors
    /// As [`move_through`](Self::move_through), or if the weapon has no such part.
    pub fn move_part<G: Into<Grip>>(
        &mut self,
        part: usize,
        grips: impl IntoIterator<Item = (f32, G)>,
    ) -> Result<()> {
        check::that(
            part < self.weapon.part_count(),
            "part",
            part as f64,
            "one that the weapon has",
        )?;
        self.tracks.set(
            &self.weapon,
            Some(part),
            &mut grips.into_iter().map(|(fraction, grip)| (fraction, grip.into())),
        )
    }

    /// Limits the weapon's contacts to this part of the next step. Use it when the active frames
    /// begin or end within a step. The range is clamped to 0 to 1. This does nothing unless the
    /// swing is active.
    ///
    /// # Errors
    /// If the range ends before it starts, or either end is NaN.
    #[doc(alias("active_frames", "hit_window"))]
    pub fn strike_during(&mut self, fractions: Range<f32>) -> Result<()> {
        let Range { start, end } = fractions;
        check::that(
            start <= end,
            "the length of the active fractions",
            end - start,
            "zero or more",
        )?;
        if self.is_active() {
            self.active =
                Span { start: start.clamp(0.0, 1.0).abs(), end: end.clamp(0.0, 1.0).abs() };
        }
        Ok(())
    }

    /// Moves the weapon to `grip` without sweeping it, so that it hits nothing on the way. The
    /// swing still remembers who has been struck. This does nothing unless the swing is active.
    ///
    /// # Errors
    /// If the grip is not valid.
    pub fn teleport(&mut self, grip: impl Into<Grip>) -> Result<()> {
        let last = self.tracks.keys.first().map_or(Pose::IDENTITY, |key| key.pose.pose);
        let pose = grip.into().place((&self.weapon, 0), &last)?;
        if self.is_active() {
            self.tracks.hold(pose);
            self.hit_list.last_step.forget();
        }
        Ok(())
    }

    /// Ends the swing.
    pub fn end(&mut self) {
        self.tracks.keys.clear();
        self.swept.0.keys.clear();
        (self.active, self.stopped_at) = (Span::WHOLE, None);
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin). Nothing is swept.
    ///
    /// # Errors
    /// If that would put the weapon out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            for Keyframe { pose: WeaponPose { pose, pivot, wielder, .. }, .. } in
                self.tracks.keys.iter_mut().chain(&mut self.swept.0.keys)
            {
                point(&mut pose.translation);
                pivot.iter_mut().chain(wielder).for_each(&mut *point);
            }
            self.stopped_at.iter_mut().for_each(|pose| point(&mut pose.translation));
            self.hit_list.scrapes.each_point(point);
        })?;
        self.hit_list.last_step.shift(origin);
        Ok(())
    }

    /// Whether a swing has begun, and has been neither ended nor stopped.
    pub fn is_active(&self) -> bool {
        !self.tracks.keys.is_empty()
    }

    /// The pose at which the weapon was stopped by a blocker, a parry or the `max_owners` limit.
    /// Use it for the recoil: a swing that begins at this pose can draw back freely. The pose is
    /// kept until the next [`begin`](Self::begin) or [`end`](Self::end).
    pub fn stopped_at(&self) -> Option<Pose> {
        self.stopped_at
    }

    /// The weapon.
    pub fn weapon(&self) -> &Weapon {
        &self.weapon
    }

    /// Replaces the weapon from the next step on, as for a blade that extends. The swing still
    /// remembers who has been struck.
    ///
    /// # Errors
    /// If the new weapon has a different number of parts.
    pub fn set_weapon(&mut self, weapon: Weapon) -> Result<()> {
        let (count, own) = (weapon.part_count(), self.weapon.part_count());
        check::that(count == own, "the number of parts", count as f64, "the old weapon's")?;
        self.weapon = weapon;
        Ok(())
    }

    /// Maps each owner that the swing has struck to a new value. Use it when a loaded game's
    /// entities have new ids.
    pub fn rename(&mut self, mut new_name: impl FnMut(Owner) -> Owner) {
        self.hit_list.struck.iter_mut().for_each(|(owner, _)| *owner = new_name(*owner));
    }

    /// The swing's settings.
    pub fn settings(&self) -> &SwingSettings {
        &self.hit_list.settings
    }

    /// Draws the ribbon that the last step swept.
    pub fn draw(&self, draw: &mut dyn Draw) {
        for stroke in self.last_sweep().into_iter().flat_map(|sweep| sweep.strokes(Span::WHOLE)) {
            stroke.swept.draw(draw, Color::BLADE);
        }
    }

    #[inline]
    pub(super) fn sweep(&self) -> Option<WeaponSweep<'_>> {
        self.is_active().then_some(WeaponSweep {
            weapon: &self.weapon,
            tracks: &self.tracks,
            active: self.active,
        })
    }

    fn last_sweep(&self) -> Option<WeaponSweep<'_>> {
        let (tracks, active) = (&self.swept.0, self.swept.1);
        (!tracks.keys.is_empty()).then_some(WeaponSweep { weapon: &self.weapon, tracks, active })
    }

    /// Moves the pose at which the last step stopped back to the fraction that `earlier` gives for it.
    pub(super) fn stop_earlier(&mut self, earlier: impl FnOnce(&WeaponSweep, f32) -> f32) {
        if let Some(sweep) = self.last_sweep() {
            let fraction = earlier(&sweep, sweep.active.end);
            self.stopped_at = Some(sweep.tracks.segment_at(None, fraction).pose_at(fraction));
        }
    }

    /// Moves on to the next step, once this one is resolved.
    pub(super) fn finish(&mut self, seconds: f32) {
        let (cut, active) =
            (self.hit_list.finish(seconds), core::mem::replace(&mut self.active, Span::WHOLE));
        core::mem::swap(&mut self.tracks, &mut self.swept.0);
        self.swept.1 = Span { end: cut.unwrap_or(active.end), ..active };
        self.tracks.follow(&self.swept.0);
        if cut.is_some() {
            self.tracks.keys.clear();
            self.stop_earlier(|_, cut| cut);
        }
    }
}
