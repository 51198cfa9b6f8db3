//! A stroke's contacts with a world's shapes.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::candidates::Candidates;
use super::event::{MeleeEvent, Outcome};
use super::ground::Layer;
use super::scrapes::{MAX_GROUNDS, Scrapes};
use super::weapon_sweep::{Stroke, state_within};
use crate::base::lanes::MOST_LANES;
use crate::bvh::node::set_bits;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::keyframes::Piece;
use crate::geometry::seams;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::span::Span;
use crate::geometry::sweep::contact::Contact;
use crate::geometry::sweep::lockstep::{BoxContact, Lockstep};
use crate::geometry::sweep::rounded_boxes::{RoundedBox, RoundedBoxes};
use crate::geometry::sweep::swept_shape::SweepTarget;
use crate::geometry::transform::DTransform;
use crate::world::ShapeWorld;

/// The world moves with the stroke, unless it is `frozen` at a fraction of its step.
pub(super) fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    (world, frozen): (&W, Option<f32>),
    stroke: &Stroke,
    found: &mut Candidates<W::Id, Owner>,
) {
    let span = frozen.map_or(stroke.span, Span::instant);
    let lockstep =
        stroke.swept.convex.is_none().then(|| Lockstep::new(&stroke.swept.capsule, span));
    let is_first = found.is_empty();
    let mut gathering = Gathering {
        world,
        frozen,
        stroke,
        found,
        is_first,
        boxes: &mut RoundedBoxes::new(),
        waiting: SmallVec::new(),
    };
    world.visit(stroke.swept.capsule.bounds().to_aabb(), &mut |collider| {
        if let Some(outcome) = gathering.found.outcome(collider.id, stroke.span.start) {
            let lockstep = lockstep.as_ref().filter(|_| outcome.owner().is_some());
            match lockstep.and_then(|lockstep| Some((lockstep, RoundedBox::of(&collider)?))) {
                Some((lockstep, target)) if lockstep.passes_clear(&target) => {}
                Some((lockstep, target)) if collider.motion.is_valid() => {
                    gathering.boxes.push(&target);
                    gathering.waiting.push((collider.id, outcome));
                    if gathering.waiting.len() == MOST_LANES {
                        gathering.run(lockstep);
                    }
                }
                _ => gathering.search(&collider, outcome),
            }
        }
        ControlFlow::Continue(())
    });
    lockstep.iter().for_each(|lockstep| gathering.run(lockstep));
}

type Waiting<Id, Owner> = SmallVec<[(Id, Outcome<Id, Owner>); MOST_LANES]>;

/// One stroke's search.
struct Gathering<'a, 'b, W: ShapeWorld + ?Sized, Owner> {
    world: &'a W,
    frozen: Option<f32>,
    stroke: &'a Stroke<'a>,
    found: &'a mut Candidates<'b, W::Id, Owner>,
    /// Whether no earlier stroke has found anything.
    is_first: bool,
    /// The hitboxes that wait to be searched together, and what touching each comes to.
    boxes: &'a mut RoundedBoxes,
    waiting: Waiting<W::Id, Owner>,
}

impl<W: ShapeWorld + ?Sized, Owner: Copy> Gathering<'_, '_, W, Owner> {
    #[inline]
    fn add(&mut self, event: MeleeEvent<W::Id, Owner>) {
        if self.is_first { self.found.push(event) } else { self.found.offer(event) }
    }

    /// Searches the hitboxes that wait.
    fn run(&mut self, lockstep: &Lockstep) {
        if self.waiting.is_empty() {
            return;
        }
        // The contacts are found in an order that depends on the number of lanes, so they are put back in the boxes'.
        let (stroke, mut contacts) = (self.stroke, [BoxContact::default(); MOST_LANES]);
        let (mut touched, mut unclear) = (0, 0);
        lockstep.run(self.boxes, &mut |index, contact| match contact {
            Some(contact) => (contacts[index], touched) = (contact, touched | 1 << index),
            None => unclear |= 1 << index,
        });
        for index in set_bits(touched) {
            let ((id, outcome), contact) = (self.waiting[index], &contacts[index]);
            let fraction = stroke.span.at((contact.time as f32).into());
            let place = (contact.point.as_vec3(), contact.normal.as_vec3());
            let hit = Hit::new(id, fraction, place, Face::Front, None);
            let velocity = contact.velocity / stroke.span.length();
            self.add(MeleeEvent::new(
                outcome,
                &hit,
                stroke.point_along(contact.along as f32, velocity),
            ));
        }
        for index in set_bits(unclear) {
            let (id, outcome) = self.waiting[index];
            self.world.collider(id).iter().for_each(|it| self.search(it, outcome));
        }
        self.waiting.clear();
        self.boxes.len = 0;
    }

    /// The general search, for any shape on any path.
    fn search(&mut self, collider: &Collider<W::Id>, outcome: Outcome<W::Id, Owner>) {
        let (world, frozen, stroke) = (self.world, self.frozen, self.stroke);
        let target =
            Target { world, id: collider.id, outcome, scrapes: self.found.scrapes_for(&outcome) };
        let event = collider.pieces(frozen.map_or(stroke.span, Span::instant)).find_map(|piece| {
            if frozen.is_some() || piece.span == stroke.span {
                target.first_contact(stroke, &piece)
            } else {
                target.first_contact(&stroke.during(piece.span)?, &piece)
            }
        });
        event.into_iter().for_each(|event| self.add(event));
    }
}

/// A collider that the swing wants, and what touching it comes to.
struct Target<'a, W: ShapeWorld + ?Sized, Owner> {
    world: &'a W,
    id: W::Id,
    outcome: Outcome<W::Id, Owner>,
    scrapes: Option<&'a Scrapes>,
}

impl<W: ShapeWorld + ?Sized, Owner: Copy> Target<'_, W, Owner> {
    #[inline]
    fn first_contact(&self, stroke: &Stroke, piece: &Piece) -> Option<MeleeEvent<W::Id, Owner>> {
        let (swept, world, motion) = (&stroke.swept, self.world, &piece.collider.motion);
        let (shape, path) = (piece.collider.shape_ref(), motion.path(piece.local));
        let Contact { hit, along, .. } = match (self.outcome.owner(), self.scrapes) {
            (Some(_), _) => swept.first_contact(SweepTarget::Shape(shape), &path, 1.0),
            // A blade that only rests on a blocker can draw back from it, or slide along it.
            (None, None) => swept.first_contact_or_leave(SweepTarget::Shape(shape), &path),
            (None, Some(scrapes)) => {
                let (key, body) = (world.key(self.id), path.start());
                let layers = scrapes.grounds_of(key).map(|ground| ground.seen_from(&body));
                let layers = SmallVec::<[Layer; MAX_GROUNDS]>::from_iter(layers);
                let unscraped = |part: &SubShape, test: &dyn Fn() -> Option<Contact>| {
                    let is_new = !layers.iter().any(|layer| layer.holds(part))
                        && !scrapes.has_part(key, part.index);
                    let contact = is_new.then(test)??;
                    let time = contact.hit.fraction.into();
                    if scrapes.cover_part(world, part, &body, &contact.hit, piece.span.at(time)) {
                        return None;
                    }
                    let hilt = swept.capsule.path.transform(time).point(stroke.hilt);
                    Some(with_face_normal(contact, part, &path.transform(time), hilt))
                };
                let is_ground =
                    |bounds: &DAabb| layers.iter().any(|layer| layer.holds_triangles_in(bounds));
                swept.first_contact_or_leave(
                    SweepTarget::FewParts(shape, &unscraped, &is_ground),
                    &path,
                )
            }
        }?;
        let hit = seams::settle_sweep(hit.with_id(self.id), piece.span, &|ray, also| {
            world.cast(ray, &|id| id == self.id && also(id))
        });
        let hit = Hit { fraction: stroke.span.at(hit.fraction.into()), ..hit };
        // Its whole motion gives a body's velocity more precisely than a short part of it does.
        let other = if piece.local == Span::WHOLE || piece.span.length() == 0.0 {
            state_within(&path, piece.span, hit.fraction)
        } else {
            state_within(&motion.path(Span::WHOLE), piece.motion_span, hit.fraction)
        };
        let weapon_point =
            stroke.weapon_point(along, hit.point.as_dvec3(), hit.fraction, Some(&other));
        Some(MeleeEvent::new(self.outcome, &hit, weapon_point))
    }
}

/// A blade that is sunk in uneven ground meets each triangle by an edge, whose normal is not the
/// ground's. This gives the face's, on the side of the hilt.
fn with_face_normal(
    mut contact: Contact,
    part: &SubShape,
    body: &DTransform,
    hilt: DVec3,
) -> Contact {
    if let Core::Triangle([a, b, c]) = part.convex.core
        && let Some(normal) =
            (body.then(&part.transform()).basis * (b - a).cross(c - a)).try_normalize()
    {
        contact.hit.normal =
            (normal * normal.dot(hilt - contact.hit.point.as_dvec3()).signum()).as_vec3();
    }
    contact
}
