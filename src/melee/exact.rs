//! A weapon sweep's contacts with a world's shapes.

use super::event::MeleeEvent;
use super::resolve::{Events, Wanted};
use super::weapon_sweep::WeaponSweep;
use crate::geometry::hit::Hit;
use crate::geometry::span::Span;
use crate::world::{ShapeWorld, visit_kept};

pub(super) fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    world: &W,
    sweep: &WeaponSweep,
    start: f32,
    wanted: Wanted<W::Id, Owner>,
    events: &mut Events<W::Id, Owner>,
) {
    let span = Span { start, end: 1.0 };
    let swept_capsules = sweep.swept_capsules(span);
    visit_kept(world, sweep.bounds(span).to_aabb(), &|_| true, |collider| {
        let Some(outcome) = wanted(collider.id) else { return };
        let Some(path) = collider.path(span) else { return };
        let mut best: Option<MeleeEvent<_, _>> = None;
        for (part, swept) in swept_capsules.clone().enumerate() {
            // A blade that only rests on a blocker can draw back from it, or slide along it.
            let contact = match outcome.owner() {
                Some(_) => swept.first_contact(collider.shape_ref(), &path, 1.0),
                None => swept.first_contact_or_leave(collider.shape_ref(), &path),
            };
            let Some(contact) = contact else { continue };
            let hit = Hit { fraction: span.at(contact.hit.fraction.into()), ..contact.hit };
            let whole = if span == Span::WHOLE { path } else { collider.motion.path(Span::WHOLE) };
            let weapon_point = sweep.weapon_point(
                (part, &swept),
                contact.along,
                hit.point.as_dvec3(),
                hit.fraction,
                Some(&whole),
            );
            let event = MeleeEvent::new(outcome, &hit, weapon_point);
            if best.is_none_or(|best| event.precedes(&best)) {
                best = Some(event);
            }
        }
        events.extend(best);
    });
}
