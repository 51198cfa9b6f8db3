//! Loose points, each swept straight from where it was to where it is.

use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;

use super::candidates::Candidates;
use super::event::{MeleeEvent, Reaction, Role, WeaponPoint};
use super::hit_list::{HitList, SwingSettings};
use super::resolve::{Resolver, Strikers};
use super::traced::{RayBatcher, Tracing};
use crate::base::check;
use crate::base::draw::{Color, Draw};
use crate::base::error::Result;
use crate::base::origin;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;
use crate::world::rank::LARGEST_HITBOX;

/// Sweeps any set of points, on any [`RayWorld`]: claws, the joints of a whip, a blade's sockets.
///
/// Use it like a [`Swing`](super::Swing). It gives the same events, and of two contacts at the same
/// instant, the point with the lower index comes first. Each point moves in a straight line, and
/// nothing is tested between the points. So a `Swing` is the better choice for a rigid weapon.
///
/// ```
/// use hitsense::melee::{PointTracker, Role, SwingSettings};
/// use hitsense::{Pose, SharedShape, Vec3};
///
/// let world = [(Pose::translation(1.0, 0.0, 0.0), SharedShape::ball(0.3))];
/// let claws = [Vec3::ZERO, Vec3::Y * 0.05, Vec3::Y * 0.1];
/// let mut tracker = PointTracker::new(SwingSettings::default())?;
/// let mut events = Vec::new();
///
/// tracker.begin(&claws)?;
/// tracker.move_to(&claws.map(|claw| claw + Vec3::X * 2.0))?;
/// tracker.step(&world, 1.0 / 60.0, Role::Target, &mut events)?;
/// assert_eq!(events.len(), 1); // three claws, one strike
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PointTracker<Owner> {
    pub(super) hit_list: HitList<Owner>,
    /// Where each point starts and ends the coming step.
    pub(super) points: Vec<[Vec3; 2]>,
    pub(super) active: bool,
    /// The last step's paths, to draw.
    pub(super) swept: Vec<[Vec3; 2]>,
}

/// Equal trackers go on alike, whatever they last drew.
impl<Owner: PartialEq> PartialEq for PointTracker<Owner> {
    fn eq(&self, other: &Self) -> bool {
        (&self.hit_list, &self.points, self.active)
            == (&other.hit_list, &other.points, other.active)
    }
}

impl<Owner: Copy + Eq> PointTracker<Owner> {
    /// A tracker that is not yet swinging.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: SwingSettings) -> Result<Self> {
        Ok(Self {
            hit_list: HitList::new(settings)?,
            points: Vec::new(),
            active: false,
            swept: Vec::new(),
        })
    }

    /// Begins a new swing, and forgets who was struck before. `points` are the positions at the
    /// start of the next step.
    ///
    /// # Errors
    /// If a point is not valid.
    pub fn begin(&mut self, points: &[Vec3]) -> Result<()> {
        validate(points)?;
        self.points.clear();
        self.points.extend(points.iter().map(|&point| [point; 2]));
        self.hit_list.clear();
        self.swept.clear();
        self.active = true;
        Ok(())
    }

    /// Sets the points' positions at the end of the next step. This does nothing unless the swing
    /// is active.
    ///
    /// # Errors
    /// If a point is not valid, or the number of points differs from that given to
    /// [`begin`](Self::begin).
    pub fn move_to(&mut self, points: &[Vec3]) -> Result<()> {
        self.shift(points, |[start, _], end| [start, end])
    }

    /// Moves the points without sweeping them, so that they hit nothing on the way. The tracker
    /// still remembers who has been struck. This does nothing unless the swing is active.
    ///
    /// # Errors
    /// As [`move_to`](Self::move_to).
    pub fn teleport(&mut self, points: &[Vec3]) -> Result<()> {
        self.shift(points, |_, point| [point; 2]).map(|()| self.hit_list.last_step.forget())
    }

    fn shift(&mut self, points: &[Vec3], change: fn([Vec3; 2], Vec3) -> [Vec3; 2]) -> Result<()> {
        validate(points)?;
        if self.active {
            let same = points.len() == self.points.len();
            check::that(
                same,
                "the number of points",
                points.len() as f64,
                "the number that the swing began with",
            )?;
            for (path, &point) in self.points.iter_mut().zip(points) {
                *path = change(*path, point);
            }
        }
        Ok(())
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin).
    ///
    /// # Errors
    /// If that would put a point out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            self.points.iter_mut().chain(&mut self.swept).flatten().for_each(point)
        })?;
        self.hit_list.last_step.shift(origin);
        Ok(())
    }

    /// Ends the swing.
    pub fn end(&mut self) {
        self.active = false;
        self.swept.clear();
    }

    /// Sweeps the points through a step of `seconds`, and replaces the contents of `events` with
    /// their contacts. `role` says how the swing treats each collider.
    ///
    /// # Errors
    /// If `seconds` is not valid, or the scene has not [begun](crate::Scene::begin_step) a new
    /// step. Also if `shift_origin` was called on the scene but not on the tracker.
    pub fn step<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        role: impl Fn(W::Id) -> Role<Owner>,
        events: &mut Vec<MeleeEvent<W::Id, Owner>>,
    ) -> Result<()> {
        self.hit_list.check_step(seconds)?;
        if self.active {
            self.hit_list.last_step.check(world, "point tracker")?;
            self.hit_list.last_step.note(world);
        }
        events.clear();
        self.swept.clear();
        if !self.active {
            return Ok(());
        }
        let role = &|_, id| role(id);
        Resolver { strikers: self, world, seconds, role, react: &mut Reaction::usual }
            .resolve(events);
        let cut = self.hit_list.finish(seconds);
        self.active = cut.is_none();
        for [start, end] in &mut self.points {
            self.swept.push([*start, cut.map_or(*end, |fraction| start.lerp(*end, fraction))]);
            *start = *end;
        }
        Ok(())
    }

    /// Casts rays that are tagged with their points.
    fn cast<W: RayWorld + ?Sized>(
        &self,
        (world, frozen): (&W, Option<f32>),
        rays: impl Iterator<Item = (usize, Ray)>,
        found: &mut Candidates<W::Id, Owner>,
    ) {
        let weapon_point = |part: usize, _: &Hit<W::Id>| WeaponPoint {
            part,
            along: 0.0,
            reach: part as f32,
            velocity: self.ray(part).delta(),
        };
        let tracing =
            Tracing { world, frozen, gap: 0.0, keep: &|_| true, weapon_point: &weapon_point };
        let mut batcher = RayBatcher::new(tracing, found);
        rays.for_each(|(point, ray)| batcher.push(point, ray));
        batcher.flush();
    }

    fn ray(&self, point: usize) -> Ray {
        Ray::new(self.points[point][0], self.points[point][1]).during(0.0..1.0)
    }

    /// Whether a swing has begun, and has been neither ended nor stopped.
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// The tracker's settings.
    pub fn settings(&self) -> &SwingSettings {
        &self.hit_list.settings
    }

    /// Draws the paths that the last step swept.
    pub fn draw(&self, draw: &mut dyn Draw) {
        for &[from, to] in &self.swept {
            draw.line(from, to, Color::BLADE);
        }
    }
}

impl<W: RayWorld + ?Sized, Owner: Copy + Eq> Strikers<W, Owner> for PointTracker<Owner> {
    fn count(&self) -> usize {
        1
    }

    fn hit_list(&self, _: usize) -> &HitList<Owner> {
        &self.hit_list
    }

    fn hit_list_mut(&mut self, _: usize) -> &mut HitList<Owner> {
        &mut self.hit_list
    }

    fn gather(&self, _: usize, world: &W, start: f32, found: &mut Candidates<W::Id, Owner>) {
        self.cast(
            (world, None),
            (0..self.points.len()).map(|point| (point, self.ray(point).rest(start.into()))),
            found,
        );
    }

    fn reach_onward(&self, _: &MeleeEvent<W::Id, Owner>) -> f64 {
        LARGEST_HITBOX
    }

    fn gather_onward(
        &self,
        contact: &MeleeEvent<W::Id, Owner>,
        world: &W,
        metres: Range<f64>,
        found: &mut Candidates<W::Id, Owner>,
    ) {
        let way = contact.velocity.as_dvec3().normalize_or_zero();
        let [from, to] = [metres.start, metres.end]
            .map(|metres| (contact.point.as_dvec3() + way * metres).as_vec3());
        self.cast(
            (world, Some(contact.fraction)),
            [(contact.weapon_part, Ray::new(from, to).during(0.0..1.0))].into_iter(),
            found,
        );
    }

    fn wielder_and_hilt(&self, _: &MeleeEvent<W::Id, Owner>) -> Option<[Vec3; 2]> {
        None
    }
}

pub(super) fn validate(points: &[Vec3]) -> Result<()> {
    check::divisions("the number of points", points.len())?;
    check::points("point", points)
}
