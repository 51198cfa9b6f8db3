//! The surfaces at a projectile that has touched something, each as a plane.
//!
//! They only choose which way the [mover](super::mover) goes. The nearest surface is always among them, which
//! the mover relies on. Any other that is wrongly left out costs a bump, and never lets the projectile through.

use glam::DVec3;
use smallvec::SmallVec;

use super::ball::{Ball, Found, Nearest};
use super::cache::MAX_SUPPORTS;
use super::listeners::Waypoint;
use super::notes::Support;
use super::simulation::NESTING;
use super::surface::SurfaceFrame;
use crate::base::tolerance::{SAME_NORMAL, SAME_SURFACE, skin_at};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// A support is lost once the gap between it and the ball is this many times the skin.
pub(super) const CONTACT_RANGE: f64 = 2.5;

/// A surface becomes a contact once it is in the ball's skin, by more than rounding. This is a share of the skin.
const IN_SKIN: f64 = 0.95;

/// A ball with less than this share of its skin clear of a surface is squeezed against it.
pub(super) const TOO_NEAR: f64 = 0.5;

/// The cosine of the angle, about 25 degrees, by which a support can turn between two looks at it.
pub(super) const SAME_SUPPORT: f64 = 0.9;

/// One surface that touches the ball, or nearly does.
#[derive(Clone, Copy)]
pub(super) struct Contact<'a, Id> {
    /// The nearest point. Its face is `Inside` only if the ball's centre is in the collider, and the contact then has
    /// no plane.
    pub hit: Hit<Id>,
    pub normal: DVec3,
    /// Metres from the ball to the surface. It is negative if they overlap.
    pub gap: f64,
    pub frame: SurfaceFrame<'a>,
    /// The support that this surface continues, which holds the game's answer. It may be from a neighbouring collider.
    pub support: Option<Support>,
}

pub(super) type Contacts<'a, Id> = SmallVec<[Contact<'a, Id>; MAX_SUPPORTS + 1]>;

impl<Id> Contact<'_, Id> {
    pub fn has_plane(&self) -> bool {
        self.hit.face != Face::Inside
    }
}

/// Cuts `planes` down to as many as can be solved for, and keeps their order. As in reducing a contact manifold, the
/// first is kept and then each that faces least like those kept. So a ball in a hollow that is too small for it keeps
/// planes on every side, and is seen to be pinned.
fn keep_spread<T>(planes: &mut SmallVec<[T; NESTING]>, normal: impl Fn(&T) -> DVec3) {
    if planes.len() <= MAX_SUPPORTS {
        return;
    }
    let mut kept = [0; MAX_SUPPORTS];
    for count in 1..MAX_SUPPORTS {
        let likeness = |index: usize| {
            let cosine = |&other: &usize| normal(&planes[index]).dot(normal(&planes[other]));
            (kept[..count].iter().map(cosine).fold(-1.0, f64::max), index)
        };
        let least_alike = (0..planes.len()).map(likeness).min_by(|a, b| a.0.total_cmp(&b.0));
        kept[count] = least_alike.map_or(0, |(_, index)| index);
    }
    let mut indices = 0..;
    planes.retain(|_| indices.next().is_some_and(|index| kept.contains(&index)));
}

impl<'a, W: ShapeWorld + ?Sized> Ball<'a, '_, W> {
    /// The ball's contacts, nearest first: its `supports` as they now lie, and any other surface that is in its skin. A
    /// collider that the ball has been let into makes no new contact.
    pub fn contacts(&self, at: Waypoint, supports: &[Support]) -> Contacts<'a, W::Id> {
        let (skin, radius) = (skin_at(at.0), self.radius_at(at.0));
        let slack = supports.iter().map(|support| f64::from(support.slack)).fold(0.0, f64::max);
        let mut found = self.nearest(at, radius + CONTACT_RANGE * skin + slack, supports);
        self.drop_inner_edges(&mut found, supports, at.0);

        let mut known = SmallVec::<[Option<Support>; NESTING]>::from_elem(None, found.len());
        for support in supports {
            let likeness = |index: &usize| found[*index].normal.dot(support.normal.as_dvec3());
            let can_be = |index: &usize| {
                let is_own = self.world.key(found[*index].hit.id) == support.key;
                let is_taken = known[*index].is_some_and(|other| {
                    found[*index].normal.dot(other.normal.as_dvec3()) > likeness(index)
                });
                let least = if is_own { SAME_SUPPORT } else { SAME_SURFACE };
                let is_open = !is_own && self.is_marked(found[*index].hit.id);
                found[*index].hit.face != Face::Inside
                    && likeness(index) >= least
                    && !(is_taken || is_open)
            };
            let best =
                (0..found.len()).filter(can_be).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            if let Some(index) = best {
                known[index] = Some(*support);
            }
        }
        type Matched<'a, Id> = (&'a Nearest<Id>, Option<Support>);
        let is_contact = |(it, support): &Matched<W::Id>| {
            support.is_some()
                || (it.distance - radius < IN_SKIN * skin && !self.is_marked(it.hit.id))
        };
        let contact = |(&Nearest { hit, normal, distance }, support): Matched<W::Id>| {
            let (gap, frame) =
                (distance - radius, SurfaceFrame::of(self.world, hit.id, &self.clock));
            let support = support.map(|support| Support {
                normal: hit.normal,
                drift: frame.velocity(at.0, at.1).as_vec3(),
                slack: if gap <= CONTACT_RANGE * skin { 0.0 } else { support.slack },
                ..support
            });
            Contact { hit, normal, gap, frame, support }
        };
        let all = || found.iter().zip(known.iter().copied());
        let is_inside = |(it, _): &(&Nearest<W::Id>, _)| it.hit.face == Face::Inside;
        // A collider that the centre is in has no plane, and must not crowd out the planes that keep the ball in.
        let mut planes: SmallVec<[_; NESTING]> =
            all().filter(|it| !is_inside(it) && is_contact(it)).collect();
        // In a funnel of many faces, a ball that has room keeps to the supports that it has.
        let is_spare = |(it, support): &Matched<W::Id>| {
            support.is_none() && it.distance - radius >= TOO_NEAR * skin
        };
        while planes.len() > MAX_SUPPORTS
            && let Some(spare) = planes.iter().rposition(is_spare)
        {
            planes.remove(spare);
        }
        keep_spread(&mut planes, |(it, _)| it.normal);
        let inside = all().filter(is_inside).find(is_contact);
        inside.into_iter().chain(planes).map(contact).collect()
    }

    /// Leaves one point for each surface, which is known as internal edge removal. The edge of the next triangle or
    /// tile of a floor is no second surface, since it lies in the plane of a nearer one.
    fn drop_inner_edges(&self, found: &mut Found<W::Id>, supports: &[Support], center: DVec3) {
        let (skin, radius) = (skin_at(center), self.radius_at(center));
        let mut kept = 0;
        for index in 0..found.len() {
            let point = &found[index];
            let covers = |near: &Nearest<W::Id>| {
                let cosine = near.normal.dot(point.normal);
                let height = near.distance - point.distance * cosine;
                // A face across a crease stands twice this far above the plane, if it is as near.
                let flush = 0.5 * (near.distance * (1.0 - cosine)).min(skin);
                // A point under the plane may be on a face that goes through it, so it counts once it is too near.
                let is_clear = point.distance >= radius + TOO_NEAR * skin;
                near.hit.face != Face::Inside
                    && point.hit.face != Face::Inside
                    && (cosine >= SAME_SURFACE
                        || (height <= flush && (is_clear || height >= -flush)))
            };
            if let Some(near) = found[..kept].iter().position(covers) {
                // Where two colliders have one surface, the ball stays with the one that the game has answered for.
                let is_same = found[near].normal.dot(point.normal) >= SAME_NORMAL
                    && point.distance - found[near].distance < TOO_NEAR * skin;
                if is_same
                    && self.is_support(point.hit.id, supports)
                    && !self.is_support(found[near].hit.id, supports)
                {
                    found.swap(near, index);
                    continue;
                }
                let Some(face) = self.across_valley(point, &found[near], supports) else {
                    continue;
                };
                found[index] = face;
            }
            found.swap(kept, index);
            kept += 1;
        }
        found.truncate(kept);
    }

    /// The plane of the support whose `edge` lies in the `near` face, if the two make a valley. A small ball is over
    /// that edge before it touches the other face, and it can rest in the valley only if it keeps both.
    fn across_valley(
        &self,
        edge: &Nearest<W::Id>,
        near: &Nearest<W::Id>,
        supports: &[Support],
    ) -> Option<Nearest<W::Id>> {
        let own = supports.iter().filter(|support| support.key == self.world.key(edge.hit.id));
        own.map(|support| support.normal).find_map(|facing| {
            let normal = facing.as_dvec3().normalize();
            let distance = edge.distance * normal.dot(edge.normal);
            let is_valley = distance > near.distance && normal.dot(near.normal) < SAME_SURFACE;
            is_valley.then_some(Nearest {
                hit: Hit { normal: facing, ..edge.hit },
                normal,
                distance,
            })
        })
    }
}
