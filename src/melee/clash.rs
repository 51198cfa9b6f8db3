//! The time of impact of two moving weapons.

use core::cmp::Ordering;

use super::event::{MeleeEvent, Outcome, Ticket};
use super::weapon_sweep::{Stroke, WeaponSweep};
use crate::geometry::hit::Hit;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_shape::SweepTarget;

/// The first contact of two swings, given with their indices, as the event of the one that it is
/// nearer the hilt of. Its [`reply`](MeleeEvent::reply) is the other's.
pub(super) fn clash<Id: Copy, Owner: Copy>(
    one: (usize, WeaponSweep),
    other: (usize, WeaponSweep),
) -> Option<MeleeEvent<Id, Owner>> {
    // One is swept against the other. Choosing which by their geometry makes the answer the same
    // to the last bit whichever comes first.
    let [(index, sweep), (other_index, other)] =
        if geometry_order(one.1, other.1).is_le() { [one, other] } else { [other, one] };
    let mut best: Option<MeleeEvent<Id, Owner>> = None;
    for stroke in sweep.strokes(Span::WHOLE) {
        for target in other.strokes(stroke.span) {
            let is_open = best.is_none_or(|best| target.span.start <= best.fraction);
            let found = stroke
                .during(target.span)
                .filter(|_| is_open)
                .and_then(|own| meet(&own, &target, other_index));
            best = found.filter(|found| best.is_none_or(|best| found.precedes(&best))).or(best);
        }
    }
    let event = MeleeEvent { swing: index, ..best? };
    Some(event.reply().filter(|reply| reply.precedes(&event)).unwrap_or(event))
}

/// The first contact of two strokes that take the same span.
fn meet<Id, Owner>(own: &Stroke, target: &Stroke, by: usize) -> Option<MeleeEvent<Id, Owner>> {
    let shape = SweepTarget::Convex(target.swept.shape());
    let contact = own.swept.first_contact_or_leave(shape, &target.swept.capsule.path)?;
    let (fraction, point) =
        (own.span.at(contact.hit.fraction.into()), contact.hit.point.as_dvec3());
    let weapon_point =
        own.weapon_point(contact.along, point, fraction, Some(&target.state_at(fraction)));
    let theirs = target.weapon_point(target.along(point, fraction), point, fraction, None);
    Some(MeleeEvent {
        ticket: Ticket::Clash {
            part: theirs.part as u32,
            along: theirs.along,
            reach: theirs.reach,
        },
        ..MeleeEvent::new(Outcome::Parried { by }, &Hit { fraction, ..contact.hit }, weapon_point)
    })
}

/// An arbitrary order that depends only on where the weapons are.
fn geometry_order(one: WeaponSweep, other: WeaponSweep) -> Ordering {
    let bits = |stroke: Stroke| {
        let swept = stroke.swept.capsule;
        let places = [0.0, 0.5, 1.0]
            .map(|time| swept.ends_at(time).map(|end| end.to_array().map(f64::to_bits)));
        (places, swept.radius.to_bits())
    };
    one.strokes(Span::WHOLE).map(bits).cmp(other.strokes(Span::WHOLE).map(bits))
}
