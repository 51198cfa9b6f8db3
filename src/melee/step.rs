//! The calls that step swings, one or many.

use alloc::vec::Vec;
use core::borrow::BorrowMut;

use super::candidates::Events;
use super::event::{MeleeEvent, Outcome, Reaction, Role};
use super::resolve::{React, Resolver};
use super::strikers::Swings;
use super::swing::Swing;
use super::{broad_phase, traced};
use crate::base::check;
use crate::base::error::Result;
use crate::world::ShapeWorld;

impl<Owner: Copy + Eq> Swing<Owner> {
    /// Sweeps the weapon through a step of `seconds`, and replaces the contents of `events` with
    /// its contacts. `role` says how the swing treats each collider.
    ///
    /// A collider that shows its shape is tested exactly. Any other is *traced* with a grid of
    /// rays. The rays miss nothing that is wider than the
    /// [`gap`](super::SwingSettings#structfield.gap) setting, and find contacts to within that
    /// distance.
    ///
    /// # Errors
    /// If `seconds` is not valid, or the swing must be traced and `gap` is so small that it needs
    /// too many rays. Also if the scene has not [begun](crate::Scene::begin_step) a new step, or
    /// `shift_origin` was called on the scene but not on the swing.
    pub fn step<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        role: impl Fn(W::Id) -> Role<Owner>,
        events: &mut Vec<MeleeEvent<W::Id, Owner>>,
    ) -> Result<()> {
        step_all(
            core::slice::from_mut(self),
            world,
            seconds,
            |_, id| role(id),
            |_, _| false,
            events,
        )
    }
}

/// Steps many swings together, and replaces the contents of `events` with all their contacts, in
/// time order. The slice may hold swings, or `&mut` references to them.
///
/// `role` takes a swing's index and a collider, and says how that swing treats the collider.
/// `parries` takes the indices of two swings, the lower first. If it returns true, the two weapons
/// stop each other when they touch. The outcome does not depend on the order of the swings.
///
/// ```
/// use hitsense::melee::{self, Outcome, Role, Swing, SwingSettings, Weapon};
/// use hitsense::{Pose, Scene, Vec3};
///
/// let settings = SwingSettings::default();
/// let mut cut = Swing::<u32>::new(Weapon::blade(Vec3::ZERO, Vec3::X, 0.01)?, settings.clone())?;
/// let mut guard = Swing::new(Weapon::blade(-Vec3::Y, Vec3::Y, 0.01)?, settings)?;
/// cut.begin(Pose::IDENTITY)?;
/// cut.move_to(Pose::rotation(Vec3::Y * 1.6))?;
/// guard.begin(Pose::translation(0.5, 0.0, -0.5))?;
///
/// let (scene, mut events) = (Scene::<()>::new(), Vec::new());
/// let swings = &mut [&mut cut, &mut guard];
/// melee::step_all(swings, &scene, 0.1, |_, _| Role::Blocker, |_, _| true, &mut events)?;
/// assert_eq!(events[0].kind, Outcome::Parried { by: 1 });
/// assert!(cut.stopped_at().is_some() && guard.stopped_at().is_some());
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// As [`Swing::step`].
pub fn step_all<W: ShapeWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    world: &W,
    seconds: f32,
    role: impl Fn(usize, W::Id) -> Role<Owner>,
    parries: impl Fn(usize, usize) -> bool,
    events: &mut Vec<MeleeEvent<W::Id, Owner>>,
) -> Result<()> {
    let rules = Rules { role: &role, parries: &parries, react: &mut Reaction::usual };
    run(swings, world, seconds, rules, events)
}

/// Like [`step_all`], but the game decides what happens at each contact. Any two weapons may touch.
///
/// `react` is called for each contact, in time order, with the event that would be reported if the
/// swing stopped there. When two weapons touch, it is called once for each of them.
///
/// Once a swing has continued along a surface, such as a floor, that surface gives no more contacts
/// in that swing. A wall of the same mesh is a different surface, and does give one.
///
/// ```
/// use hitsense::melee::{self, MeleeEvent, Outcome, Reaction, Role, Swing, SwingSettings, Weapon};
/// use hitsense::{Pose, SharedShape, Vec3};
///
/// let floor = (Pose::IDENTITY, SharedShape::halfspace(Vec3::Y));
/// let wall = (Pose::translation(3.0, 0.0, 0.0), SharedShape::cuboid(0.1, 2.0, 2.0));
/// let mut drag = Swing::<u32>::new(Weapon::blade(Vec3::ZERO, -Vec3::Y, 0.01)?, SwingSettings::default())?;
/// drag.begin(Pose::translation(0.0, 1.1, 0.0))?;
/// drag.move_to(Pose::translation(4.0, 0.9, 0.0))?;
///
/// let react = |event: &MeleeEvent<_, _>| match event.kind {
///     Outcome::Blocked { .. } if event.normal.y < 0.7 => Reaction::Stop,
///     _ => Reaction::GoOn,
/// };
/// let mut events = Vec::new();
/// melee::step_all_with(&mut [drag], &[floor, wall], 0.1, |_, _| Role::Blocker, react, &mut events)?;
/// assert!(matches!(events[0].kind, Outcome::Scraped { collider: 0, .. }));
/// assert_eq!(events[1].kind, Outcome::Blocked { collider: 1 });
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// As [`Swing::step`].
pub fn step_all_with<W: ShapeWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    world: &W,
    seconds: f32,
    role: impl Fn(usize, W::Id) -> Role<Owner>,
    mut react: impl FnMut(&MeleeEvent<W::Id, Owner>) -> Reaction,
    events: &mut Vec<MeleeEvent<W::Id, Owner>>,
) -> Result<()> {
    let rules = Rules { role: &role, parries: &|_, _| true, react: &mut react };
    run(swings, world, seconds, rules, events)
}

/// The game's callbacks for one step.
struct Rules<'a, Id, Owner> {
    role: &'a dyn Fn(usize, Id) -> Role<Owner>,
    parries: &'a dyn Fn(usize, usize) -> bool,
    react: &'a mut React<'a, Id, Owner>,
}

fn run<W: ShapeWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    world: &W,
    seconds: f32,
    Rules { role, parries, react }: Rules<W::Id, Owner>,
    events: &mut Events<W::Id, Owner>,
) -> Result<()> {
    check::step(seconds)?;
    let needs_rays = !world.shows_every_shape();
    for swing in swings.iter().map(S::borrow) {
        swing.hit_list.check_step(seconds)?;
        if swing.is_active() {
            swing.hit_list.last_step.check(world, "swing")?;
        }
        let sweep = swing.sweep().filter(|_| needs_rays);
        sweep.map_or(Ok(()), |sweep| traced::check_rays(sweep, swing.settings().gap))?;
    }
    events.clear();
    if swings.len() > 1 {
        broad_phase::find_parries(swings, parries, events);
    }
    Resolver { strikers: &mut Swings(&mut *swings), world, seconds, role, react }.resolve(events);
    for swing in swings.iter_mut() {
        let swing = swing.borrow_mut();
        if swing.is_active() {
            swing.hit_list.last_step.note(world);
        }
        swing.finish(seconds);
    }
    for event in events.iter() {
        let swing = swings[event.swing].borrow_mut();
        if matches!(event.kind, Outcome::Blocked { .. } | Outcome::Parried { .. }) {
            swing.stop_earlier(|sweep, cut| sweep.clear_of(event, cut, seconds));
        }
        if let Outcome::Blocked { collider } = event.kind
            && needs_rays
            && world.collider(collider).is_none()
        {
            let gap = swing.settings().gap;
            swing.stop_earlier(|sweep, cut| traced::last_clear(world, collider, sweep, cut, gap));
        }
    }
    Ok(())
}
