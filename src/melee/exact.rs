//! A weapon sweep's contacts with a world's shapes.

use super::event::MeleeEvent;
use super::resolve::{Events, Wanted};
use super::weapon_sweep::WeaponSweep;
use crate::geometry::hit::Hit;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_capsule::SweptCapsule;
use crate::world::{ShapeWorld, visit_kept};

pub(super) fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    world: &W,
    sweep: &WeaponSweep,
    start: f32,
    wanted: Wanted<W::Id, Owner>,
    events: &mut Events<W::Id, Owner>,
) {
    let span = Span { start, end: 1.0 };
    // Most weapons have one capsule, which is then worked out once.
    let mut capsules = sweep.swept_capsules(span);
    let (first, others) = (capsules.next(), capsules);
    visit_kept(world, sweep.bounds(span).to_aabb(), &|_| true, |collider| {
        let Some(outcome) = wanted(collider.id) else { return };
        let Some(path) = collider.path(span) else { return };
        let mut best: Option<MeleeEvent<_, _>> = None;
        let mut meet = |part: usize, swept: &SweptCapsule| {
            // A blade that only rests on a blocker can draw back from it, or slide along it.
            let contact = match outcome.owner() {
                Some(_) => swept.first_contact(collider.shape_ref(), &path, 1.0),
                None => swept.first_contact_or_leave(collider.shape_ref(), &path),
            };
            let Some(contact) = contact else { return };
            let hit = Hit { fraction: span.at(contact.hit.fraction.into()), ..contact.hit };
            let whole =
                if span == Span::WHOLE { &path } else { &collider.motion.path(Span::WHOLE) };
            let weapon_point = sweep.weapon_point(
                (part, swept),
                contact.along,
                hit.point.as_dvec3(),
                hit.fraction,
                Some(whole),
            );
            let event = MeleeEvent::new(outcome, &hit, weapon_point);
            if best.is_none_or(|best| event.precedes(&best)) {
                best = Some(event);
            }
        };
        first.iter().for_each(|swept| meet(0, swept));
        if others.len() > 0 {
            (1..).zip(others.clone()).for_each(|(part, swept)| meet(part, &swept));
        }
        events.extend(best);
    });
}
