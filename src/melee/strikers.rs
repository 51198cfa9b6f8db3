//! Swings, as the resolver steps them.

use core::borrow::BorrowMut;
use core::f64::consts::FRAC_PI_2;
use core::ops::Range;

use glam::{DVec3, Vec3};

use super::candidates::Candidates;
use super::event::MeleeEvent;
use super::hit_list::HitList;
use super::resolve::Strikers;
use super::swing::Swing;
use super::weapon_sweep::Stroke;
use super::{exact, traced};
use crate::geometry::path::{RigidPath, RigidState};
use crate::geometry::span::Span;
use crate::world::ShapeWorld;
use crate::world::rank::LARGEST_HITBOX;

pub(super) struct Swings<'a, S>(pub &'a mut [S]);

/// Finds a stroke's contacts: exactly where there are shapes, and elsewhere by rays that are `gap` apart. The
/// world moves with the stroke, unless it is `frozen` at a fraction of its step.
#[inline]
fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    (world, frozen): (&W, Option<f32>),
    stroke: &Stroke,
    gap: f32,
    found: &mut Candidates<W::Id, Owner>,
) {
    exact::gather((world, frozen), stroke, found);
    if !world.shows_every_shape() {
        traced::gather((world, frozen), stroke, gap, found);
    }
}

impl<S> Swings<'_, S> {
    /// The part that made `contact`, going on along the screw that it had then as the target saw it,
    /// for at most a quarter turn. The number is how far that takes the contact.
    fn onward<'a, Id, Owner: Copy + Eq + 'a>(
        &'a self,
        contact: &MeleeEvent<Id, Owner>,
    ) -> Option<(Stroke<'a>, f64)>
    where
        S: BorrowMut<Swing<Owner>>,
    {
        let sweep = self.0[contact.swing].borrow().sweep()?;
        let mut stroke = sweep.stroke_at(contact.weapon_part, contact.fraction)?;
        let (RigidState { transform, spin, .. }, velocity) =
            (stroke.state_at(contact.fraction), contact.velocity.as_dvec3());
        let steps = (LARGEST_HITBOX / velocity.length()).min(FRAC_PI_2 / spin.length());
        let steps = if velocity == DVec3::ZERO { 0.0 } else { steps };
        let of_origin = velocity + spin.cross(transform.origin - contact.point.as_dvec3());
        stroke.swept.capsule.path = RigidPath::onward(&RigidState {
            transform,
            spin: spin * steps,
            velocity: of_origin * steps,
        });
        Some((Stroke { span: Span::WHOLE, ..stroke }, velocity.length() * steps))
    }
}

impl<W: ShapeWorld + ?Sized, S: BorrowMut<Swing<Owner>>, Owner: Copy + Eq> Strikers<W, Owner>
    for Swings<'_, S>
{
    fn count(&self) -> usize {
        self.0.len()
    }

    fn hit_list(&self, index: usize) -> &HitList<Owner> {
        &self.0[index].borrow().hit_list
    }

    fn hit_list_mut(&mut self, index: usize) -> &mut HitList<Owner> {
        &mut self.0[index].borrow_mut().hit_list
    }

    fn gather(&self, index: usize, world: &W, start: f32, found: &mut Candidates<W::Id, Owner>) {
        let swing = self.0[index].borrow();
        let Some(sweep) = swing.sweep() else { return };
        sweep.each_stroke(Span { start, end: 1.0 }, |stroke| {
            gather((world, None), stroke, swing.settings().gap, found)
        });
    }

    fn reach_onward(&self, contact: &MeleeEvent<W::Id, Owner>) -> f64 {
        self.onward(contact).map_or(0.0, |(_, metres)| metres)
    }

    fn gather_onward(
        &self,
        contact: &MeleeEvent<W::Id, Owner>,
        world: &W,
        metres: Range<f64>,
        found: &mut Candidates<W::Id, Owner>,
    ) {
        if let Some((mut stroke, most)) = self.onward(contact) {
            let [start, end] = [metres.start, metres.end].map(|metres| (metres / most).min(1.0));
            stroke.swept.capsule.path = stroke.swept.capsule.path.window(start, end);
            let gap = self.0[contact.swing].borrow().settings().gap;
            gather((world, Some(contact.fraction)), &stroke, gap, found);
        }
    }

    fn wielder_and_hilt(&self, contact: &MeleeEvent<W::Id, Owner>) -> Option<[Vec3; 2]> {
        self.0[contact.swing].borrow().sweep()?.wielder_and_hilt(contact.fraction)
    }
}
