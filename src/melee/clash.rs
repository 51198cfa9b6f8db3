//! The time of impact of two moving weapons.

use core::cmp::Ordering;

use parry3d::shape::Capsule;

use super::event::{MeleeEvent, Outcome};
use super::weapon_sweep::WeaponSweep;
use crate::base::math;
use crate::geometry::hit::Hit;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_capsule::SweptCapsule;

/// The event that each of two swings would get, given with their indices.
pub(super) fn clash<Id, Owner>(
    one: (usize, &WeaponSweep),
    other: (usize, &WeaponSweep),
) -> Option<[MeleeEvent<Id, Owner>; 2]> {
    // One is swept against the other. Choosing which by their geometry makes the answer the same
    // to the last bit whichever comes first.
    let [(index, sweep), (other_index, other)] =
        if geometry_order(one.1, other.1).is_le() { [one, other] } else { [other, one] };
    let mut best: Option<[MeleeEvent<Id, Owner>; 2]> = None;
    for (part, swept) in sweep.swept_capsules(Span::WHOLE).enumerate() {
        for (other_part, target) in other.swept_capsules(Span::WHOLE).enumerate() {
            let [a, b] = target.ends;
            let capsule = Capsule::new(a.as_vec3(), b.as_vec3(), target.radius as f32);
            let Some(contact) =
                swept.first_contact_or_leave(ShapeRef::unprepared(&capsule), &target.path)
            else {
                continue;
            };
            let (hit, point) = (contact.hit, contact.hit.point.as_dvec3());
            let other_along = math::nearest_along(
                a,
                b - a,
                target.path.transform(hit.fraction.into()).local_point(point),
            );
            let own = sweep.weapon_point(
                (part, &swept),
                contact.along,
                point,
                hit.fraction,
                Some(&other.path),
            );
            let theirs = other.weapon_point(
                (other_part, &target),
                other_along as f32,
                point,
                hit.fraction,
                Some(&sweep.path),
            );
            let reply = Hit { normal: -hit.normal, ..hit };
            let events = [
                MeleeEvent {
                    swing: index,
                    ..MeleeEvent::new(Outcome::Parried { by: other_index }, &hit, own)
                },
                MeleeEvent {
                    swing: other_index,
                    ..MeleeEvent::new(Outcome::Parried { by: index }, &reply, theirs)
                },
            ];
            if best.as_ref().is_none_or(|best| events[0].precedes(&best[0])) {
                best = Some(events);
            }
        }
    }
    best
}

/// An arbitrary order that depends only on where the weapons are.
fn geometry_order(one: &WeaponSweep, other: &WeaponSweep) -> Ordering {
    let bits = |swept: SweptCapsule| {
        let places = [0.0, 0.5, 1.0]
            .map(|time| swept.ends_at(time).map(|end| end.to_array().map(f64::to_bits)));
        (places, swept.radius.to_bits())
    };
    one.swept_capsules(Span::WHOLE).map(bits).cmp(other.swept_capsules(Span::WHOLE).map(bits))
}
