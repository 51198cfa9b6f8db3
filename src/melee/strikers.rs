//! Swings, as the resolver steps them.

use core::borrow::BorrowMut;
use core::f64::consts::FRAC_PI_2;
use core::ops::Range;

use glam::{DVec3, Vec3};

use super::candidates::Candidates;
use super::event::MeleeEvent;
use super::hit_list::HitList;
use super::resolve::{FARTHEST_ONWARD, Strikers};
use super::swing::Swing;
use super::weapon_sweep::Stroke;
use crate::geometry::path::{RigidPath, RigidState};
use crate::geometry::span::Span;
use crate::world::{RayWorld, Window};

/// Finds a stroke's contacts, exactly or by rays that are a gap apart.
pub(super) type Gather<W, Owner> =
    fn(&Window<W>, &Stroke, f32, &mut Candidates<<W as RayWorld>::Id, Owner>);

pub(super) struct Swings<'a, W: RayWorld + ?Sized, S, Owner> {
    pub swings: &'a mut [S],
    pub gather: Gather<W, Owner>,
}

impl<W: RayWorld + ?Sized, S: BorrowMut<Swing<Owner>>, Owner: Copy + Eq> Swings<'_, W, S, Owner> {
    /// The part that made `contact`, going on along the screw that it had then as the target saw it,
    /// for at most a quarter turn. The number is how far that takes the contact.
    fn onward(&self, contact: &MeleeEvent<W::Id, Owner>) -> Option<(Stroke<'_>, f64)> {
        let sweep = self.swings[contact.swing].borrow().sweep()?;
        let mut stroke = sweep.stroke_at(contact.weapon_part, contact.fraction)?;
        let (RigidState { transform, spin, .. }, velocity) =
            (stroke.state_at(contact.fraction), contact.velocity.as_dvec3());
        let steps = (FARTHEST_ONWARD / velocity.length()).min(FRAC_PI_2 / spin.length());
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

impl<W: RayWorld + ?Sized, S: BorrowMut<Swing<Owner>>, Owner: Copy + Eq> Strikers<W, Owner>
    for Swings<'_, W, S, Owner>
{
    fn count(&self) -> usize {
        self.swings.len()
    }

    fn hit_list(&self, index: usize) -> &HitList<Owner> {
        &self.swings[index].borrow().hit_list
    }

    fn hit_list_mut(&mut self, index: usize) -> &mut HitList<Owner> {
        &mut self.swings[index].borrow_mut().hit_list
    }

    fn gather(&self, index: usize, world: &W, start: f32, found: &mut Candidates<W::Id, Owner>) {
        let swing = self.swings[index].borrow();
        let Some(sweep) = swing.sweep() else { return };
        for window in Window::all(world) {
            sweep.strokes(Span { start: start.max(window.span.start), ..window.span }).for_each(
                |stroke| {
                    (self.gather)(&window, &stroke, swing.settings().gap, found);
                },
            );
        }
    }

    fn reach_onward(&self, contact: &MeleeEvent<W::Id, Owner>) -> f64 {
        self.onward(contact).map_or(0.0, |(_, metres)| metres)
    }

    fn gather_onward(
        &self,
        contact: &MeleeEvent<W::Id, Owner>,
        world: &Window<W>,
        metres: Range<f64>,
        found: &mut Candidates<W::Id, Owner>,
    ) {
        if let Some((mut stroke, most)) = self.onward(contact) {
            let [start, end] = [metres.start, metres.end].map(|metres| (metres / most).min(1.0));
            stroke.swept.capsule.path = stroke.swept.capsule.path.window(start, end);
            (self.gather)(world, &stroke, self.hit_list(contact.swing).settings.gap, found);
        }
    }

    fn wielder_and_hilt(&self, contact: &MeleeEvent<W::Id, Owner>) -> Option<[Vec3; 2]> {
        self.swings[contact.swing].borrow().sweep()?.wielder_and_hilt(contact.fraction)
    }
}
