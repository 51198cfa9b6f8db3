//! The calls that step swings, one or many.

use alloc::vec::Vec;
use core::borrow::BorrowMut;

use super::event::{MeleeEvent, Outcome, Role};
use super::resolve::{Events, Gather, Resolver};
use super::swing::Swing;
use super::{broad_phase, exact, traced};
use crate::base::check;
use crate::base::error::Result;
use crate::world::{RayWorld, ShapeWorld};

impl<Owner: Copy + Eq> Swing<Owner> {
    /// Sweeps the weapon through a step of `seconds`, exactly, and replaces the contents of
    /// `events` with what it touched. `role` says what each collider is to this swing.
    ///
    /// # Errors
    /// If `seconds` is not valid.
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

    /// As [`step`](Self::step), by rays alone. Nothing wider than the
    /// [`gap`](super::SwingSettings#structfield.gap) is missed, and contacts are placed to within it.
    ///
    /// # Errors
    /// If `seconds` is not valid, or the gap is so small that the step needs too many rays.
    pub fn step_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        role: impl Fn(W::Id) -> Role<Owner>,
        events: &mut Vec<MeleeEvent<W::Id, Owner>>,
    ) -> Result<()> {
        step_all_traced(
            core::slice::from_mut(self),
            world,
            seconds,
            |_, id| role(id),
            |_, _| false,
            events,
        )
    }
}

/// Steps many swings together, exactly, and replaces the contents of `events` with what all of
/// them touched, in time order.
///
/// `role` says what a collider is to the swing with that index. Two weapons that touch stop each
/// other if `parries`, which gets the lower index first, says that they can. The outcome does not
/// depend on the order of the swings. The slice may hold swings, or `&mut` to them.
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
/// If `seconds` is not valid.
pub fn step_all<W: ShapeWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    world: &W,
    seconds: f32,
    role: impl Fn(usize, W::Id) -> Role<Owner>,
    parries: impl Fn(usize, usize) -> bool,
    events: &mut Vec<MeleeEvent<W::Id, Owner>>,
) -> Result<()> {
    run(swings, (world, seconds), &role, &parries, events, &|swing, start, wanted, events| {
        if let Some(sweep) = swing.borrow().sweep() {
            exact::gather(world, &sweep, start, wanted, events);
        }
    })
}

/// As [`step_all`], meeting the world by rays alone. Parries are still exact.
///
/// # Errors
/// If `seconds` is not valid, or a swing's gap is so small that it needs too many rays.
pub fn step_all_traced<W: RayWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    world: &W,
    seconds: f32,
    role: impl Fn(usize, W::Id) -> Role<Owner>,
    parries: impl Fn(usize, usize) -> bool,
    events: &mut Vec<MeleeEvent<W::Id, Owner>>,
) -> Result<()> {
    for swing in swings.iter().map(S::borrow) {
        swing
            .sweep()
            .map_or(Ok(()), |sweep| traced::check_rays(&sweep, swing.hit_list.settings.gap))?;
    }
    run(swings, (world, seconds), &role, &parries, events, &|swing, start, wanted, events| {
        let swing = swing.borrow();
        if let Some(sweep) = swing.sweep() {
            traced::gather(world, &sweep, (start, swing.hit_list.settings.gap), wanted, events);
        }
    })?;
    for event in events.iter() {
        if let Outcome::Blocked { collider } = event.kind {
            let swing = swings[event.swing].borrow_mut();
            let gap = swing.hit_list.settings.gap;
            swing.stop_earlier(|sweep, cut| traced::last_clear(world, collider, sweep, cut, gap));
        }
    }
    Ok(())
}

fn run<W: RayWorld + ?Sized, Owner: Copy + Eq, S: BorrowMut<Swing<Owner>>>(
    swings: &mut [S],
    (world, seconds): (&W, f32),
    role: &dyn Fn(usize, W::Id) -> Role<Owner>,
    parries: &dyn Fn(usize, usize) -> bool,
    events: &mut Events<W::Id, Owner>,
    gather: Gather<S, W::Id, Owner>,
) -> Result<()> {
    check::step(seconds)?;
    swings.iter().try_for_each(|swing| swing.borrow().hit_list.check_step(seconds))?;
    events.clear();
    if swings.len() > 1 {
        broad_phase::find_parries(swings, parries, events);
    }
    let step = Resolver::<W, S, Owner> {
        world,
        seconds,
        role,
        hit_list: |swing| &mut swing.borrow_mut().hit_list,
        read_hit_list: |swing| &swing.borrow().hit_list,
        gather,
    };
    step.resolve(swings, events);
    for swing in swings.iter_mut() {
        swing.borrow_mut().finish(seconds);
    }
    for event in events.iter().filter(|event| event.kind.owner().is_none()) {
        swings[event.swing]
            .borrow_mut()
            .stop_earlier(|sweep, cut| sweep.clear_of(event, cut, seconds));
    }
    Ok(())
}
