//! Looks ahead through a wall for the way out, with the world frozen at one instant.

use core::ops::{ControlFlow, Range};

use glam::{DVec3, Vec3};
use parry3d::shape::Shape;
use smallvec::SmallVec;

use super::casting::{BulletCaster, NESTING, is_at_hand};
use super::notes::Penetration;
use crate::base::tolerance::{GLANCING, PART_AT_HAND, PART_REACHED, SEAM, joint_at, standoff};
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::seams::settled;
use crate::geometry::shape::shell;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::world::RayWorld;

/// A bullet's line through a collider, in that collider's frame.
#[derive(Clone, Copy)]
pub(super) struct Bore<'a, Id> {
    pub id: Id,
    pub center: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// The fraction of the step.
    pub instant: f32,
    /// The distances to the exits that other walls of this collider have, which are not this one's.
    pub taken: &'a [f64],
}

/// A surface on a bore. Its normal faces the bullet, and its face is `Unknown` if rays cannot tell.
#[derive(Clone, Copy)]
pub(super) struct BoreHit {
    pub distance: f64,
    pub hit: Hit,
    is_sheet: bool,
}

/// The rest of the way through one wall.
#[derive(Clone, Copy)]
pub(super) struct Passage<Id> {
    pub id: Id,
    pub exit: BoreHit,
    /// The first part of the same collider that begins on the way, or too soon after it for a ray to tell.
    pub nested: Option<BoreHit>,
}

/// What lies behind the surface that a bullet has met.
pub(super) enum FarSide<Id> {
    /// The centre is in the wall from `lead` metres on.
    Wall {
        lead: f64,
        inside_out: bool,
        passage: Passage<Id>,
    },
    /// A surface with no way out in reach.
    Sheet,
    /// Only the ball's edge clips it.
    Graze,
    TooThick,
}

type BoreHits = SmallVec<[BoreHit; NESTING]>;

impl BoreHit {
    fn enters(&self, inside_out: bool) -> bool {
        match self.hit.face {
            Face::Unknown => false,
            face => (face == Face::Back) == inside_out,
        }
    }

    /// Metres along the bore within which rounding cannot tell a bullet from being at this surface.
    pub fn slack(&self, direction: DVec3) -> f64 {
        standoff(self.hit.point, self.hit.normal, direction)
    }

    /// Whether a bullet this many metres along the bore has come to this surface.
    pub fn is_reached(&self, distance: f64, direction: DVec3) -> bool {
        self.distance <= distance + PART_REACHED * self.slack(direction)
    }
}

impl<Id> Bore<'_, Id> {
    fn ray(&self, Range { start, end }: Range<f64>) -> Ray {
        let [from, to] =
            [start, end].map(|distance| (self.center + self.direction * distance).as_vec3());
        Ray::new(from, to).during(self.instant..self.instant)
    }

    fn hit<Any>(&self, hit: Hit<Any>, is_sheet: bool) -> BoreHit {
        let distance = (hit.point.as_dvec3() - self.center).dot(self.direction);
        BoreHit { distance, hit: hit.with_id(()), is_sheet }
    }

    fn remove_taken(&self, hits: &mut BoreHits, inside_out: bool) {
        for &taken in self.taken {
            if let Some(index) = nearest_exit(hits, taken, inside_out) {
                hits.remove(index);
            }
        }
    }
}

fn nearest_exit(hits: &[BoreHit], expected: f64, inside_out: bool) -> Option<usize> {
    let exits = (0..hits.len()).filter(|&index| !hits[index].enters(inside_out));
    exits.min_by_key(|&index| (hits[index].distance - expected).abs().to_bits())
}

impl<W: RayWorld + ?Sized> BulletCaster<'_, W> {
    /// Looks behind `met`, for a bullet of `radius`.
    pub fn far_side(
        &self,
        bore: &Bore<W::Id>,
        met: &Hit<W::Id>,
        radius: f64,
        max_thickness: f64,
    ) -> FarSide<W::Id> {
        let slack = standoff(met.point, met.normal, bore.direction);
        let collider = self.shapes.and_then(|world| world.collider(bore.id));
        let is_solid_mesh =
            collider.is_some_and(|collider| SolidMesh::of(collider.shape).is_some());
        let mut inside_out = met.face == Face::Back && !is_solid_mesh;
        let (mut hits, entry);
        if let Some(collider) = &collider {
            // A ball touches a surface before its centre gets there.
            let start = if met.face == Face::Inside { 0.0 } else { -slack };
            hits =
                exact_hits(collider, bore, start..radius / GLANCING + max_thickness + 2.0 * slack);
            bore.remove_taken(&mut hits, inside_out);
            let at_hand =
                |hit: &BoreHit| is_at_hand(&hit.hit, bore.center, radius + PART_AT_HAND * slack);
            let enters = |hit: &BoreHit| at_hand(hit) && hit.enters(inside_out);
            // The stretch may start in another part, just before the one that was met.
            let is_as_met =
                |hit: &BoreHit| met.face == Face::Inside || hit.hit.face != Face::Inside;
            let first = hits
                .iter()
                .position(|hit| enters(hit) && is_as_met(hit))
                .or_else(|| hits.iter().position(enters));
            match first.or_else(|| {
                hits.iter().position(|hit| at_hand(hit) && hit.is_sheet && !is_solid_mesh)
            }) {
                Some(first) => entry = hits.drain(..=first).next_back(),
                None if is_solid_mesh && met.face == Face::Inside => entry = None,
                None => return FarSide::Graze,
            }
            inside_out = entry.is_some_and(|entry| entry.hit.face == Face::Back);
        } else {
            let is_solid;
            (hits, is_solid) = self.traced_hits(bore, slack..max_thickness + slack);
            bore.remove_taken(&mut hits, inside_out);
            entry = Some(BoreHit { distance: 0.0, hit: met.with_id(()), is_sheet: !is_solid });
        }
        let lead = entry.map_or(0.0, |entry| entry.distance.max(0.0));
        hits.retain(|hit| hit.distance <= lead + max_thickness + slack);
        let entered =
            collider.map(|collider| collider.shape).zip(entry.and_then(|entry| entry.hit.part));
        match choose_exit(&mut hits, inside_out, entered) {
            Some(exit) => FarSide::Wall {
                lead,
                inside_out,
                passage: passage(bore, &hits, exit, lead, inside_out),
            },
            None if entry.is_some_and(|entry| entry.is_sheet) && !is_solid_mesh => FarSide::Sheet,
            None => FarSide::TooThick,
        }
    }

    /// Finds the way out again from within a wall: near where it is expected, or else the first in reach.
    pub fn way_out(&self, bore: &Bore<W::Id>, wall: &Penetration) -> Option<Passage<W::Id>> {
        let (lead, inside_out, margin) =
            (f64::from(wall.lead), wall.inside_out, joint_at(bore.center) / GLANCING);
        let look = |reach: f64| {
            let mut hits = match self.shapes.and_then(|world| world.collider(bore.id)) {
                Some(collider) => exact_hits(&collider, bore, -margin..reach + margin),
                None => {
                    self.traced_hits(
                        bore,
                        (reach - margin).min(2.0 * joint_at(bore.center))..reach + margin,
                    )
                    .0
                }
            };
            // Whatever comes before the way in is another wall's.
            let is_behind = |hit: &BoreHit| {
                hit.enters(inside_out) && hit.distance <= lead + hit.slack(bore.direction)
            };
            let way_in = hits
                .iter()
                .rposition(is_behind)
                .filter(|_| bore.taken.is_empty() && wall.remaining < 0.0);
            hits.drain(..way_in.map_or(0, |index| index + 1));
            hits.retain(|hit| !is_behind(hit));
            bore.remove_taken(&mut hits, inside_out);
            hits
        };
        let expected = f64::from(wall.remaining);
        let near = (expected >= 0.0).then(|| look(expected * 1.25));
        let near =
            near.and_then(|hits| Some((hits[nearest_exit(&hits, expected, inside_out)?], hits)));
        let (exit, hits) = near.or_else(|| {
            let mut hits = look(lead + f64::from(wall.max_thickness));
            Some((choose_exit(&mut hits, inside_out, None)?, hits))
        })?;
        Some(passage(bore, &hits, exit, lead, inside_out))
    }

    /// The surfaces on a stretch of a bore, by rays alone, and whether it starts in a solid.
    ///
    /// A solid's far side shows only from beyond it, and so does a mesh's in an engine whose triangles
    /// have one side. So the stretch is cast both ways.
    fn traced_hits(&self, bore: &Bore<W::Id>, stretch: Range<f64>) -> (BoreHits, bool) {
        let only = |id| id == bore.id;
        let along = |ray: Ray| {
            let first = self.world.cast(&ray, &only);
            let mut last = None;
            let hits = core::iter::from_fn(move || {
                last = last
                    .map_or(first, |last| self.world.cast_after(&ray, &last, &|id| id == bore.id));
                last
            });
            hits.fuse().take(NESTING / 2)
        };
        let (mut forward, backward) = (
            along(bore.ray(stretch.clone())).peekable(),
            along(bore.ray(stretch.end..stretch.start)),
        );
        let as_exit =
            |hit: Hit<W::Id>| bore.hit(Hit { normal: -hit.normal, face: Face::Back, ..hit }, true);
        if forward.peek().is_some_and(|hit| hit.face == Face::Inside) {
            return (
                backward.take(1).filter(|hit| hit.face != Face::Inside).map(as_exit).collect(),
                true,
            );
        }
        let mut hits: BoreHits = forward.map(|hit| bore.hit(hit, true)).collect();
        let (forward_count, mut two_sided) = (hits.len(), 0u32);
        for exit in backward.filter(|hit| hit.face != Face::Inside).map(as_exit) {
            let is_same = |hit: &BoreHit| {
                (hit.distance - exit.distance).abs() <= 2.0 * exit.slack(bore.direction)
            };
            match hits[..forward_count].iter().position(is_same) {
                Some(index) => two_sided |= 1 << index,
                None => hits.push(exit),
            }
        }
        for (index, found) in hits[..forward_count].iter_mut().enumerate() {
            if two_sided >> index & 1 == 0 {
                if found.hit.face == Face::Unknown {
                    found.hit.face = Face::Front;
                }
                // It is a triangle with one side, unless there is a solid behind it.
                let behind = found.distance + 2.0 * found.slack(bore.direction);
                let probe = self.world.cast(&bore.ray(behind..behind), &only);
                found.is_sheet = probe.is_none_or(|hit| hit.face != Face::Inside);
            }
        }
        hits.sort_unstable_by(|one, other| one.distance.total_cmp(&other.distance));
        (hits, false)
    }
}

/// The surfaces on a stretch of a bore. Those inside a solid mesh count, since they part its materials.
fn exact_hits<Id: Copy>(collider: &Collider<Id>, bore: &Bore<Id>, stretch: Range<f64>) -> BoreHits {
    let mut hits = BoreHits::new();
    collider.with_id(()).each_surface(&bore.ray(stretch), &mut |hit, is_sheet| {
        hits.push(bore.hit(settled(hit), is_sheet));
        if hits.len() < NESTING { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    hits
}

/// The exit that goes with an entry, among the hits after it. Where other parts of a mesh begin
/// first, it is the one on the same shell as the triangle that was `entered`, or failing that the
/// one that balances the count of entries and exits.
fn choose_exit(
    hits: &mut [BoreHit],
    inside_out: bool,
    entered: Option<(&dyn Shape, u32)>,
) -> Option<BoreHit> {
    // Where two walls stand back to back, the one ends before the other begins.
    let place = |hit: &BoreHit| {
        hit.distance
            + if hit.enters(inside_out) { SEAM + joint_at(hit.hit.point.as_dvec3()) } else { 0.0 }
    };
    hits.sort_unstable_by(|one, other| place(one).total_cmp(&place(other)));
    let first = *hits.first()?;
    if !first.enters(inside_out) {
        return Some(first);
    }
    let shell = entered.and_then(|(shape, part)| {
        Some(shell::around(SolidMesh::surface_of(shape).as_trimesh()?, part))
    });
    let is_on_shell =
        |hit: &&BoreHit| shell.iter().flatten().any(|&part| Some(part) == hit.hit.part);
    let mut depth = 1;
    let balances = |hit: &&BoreHit| {
        depth += if hit.enters(inside_out) { 1 } else { -1 };
        depth == 0
    };
    hits.iter()
        .filter(|hit| !hit.enters(inside_out))
        .find(is_on_shell)
        .or_else(|| hits.iter().find(balances))
        .copied()
}

fn passage<Id: Copy>(
    bore: &Bore<Id>,
    hits: &[BoreHit],
    exit: BoreHit,
    lead: f64,
    inside_out: bool,
) -> Passage<Id> {
    let nested = hits.iter().copied().find(|hit| {
        let slack = hit.slack(bore.direction);
        // Solid parts that rays alone find on the way are one wall.
        (hit.is_sheet || hit.distance >= exit.distance - slack)
            && hit.enters(inside_out)
            && lead + slack < hit.distance
            && hit.is_reached(exit.distance, bore.direction)
    });
    Passage { id: bore.id, exit, nested }
}

impl<Id> Passage<Id> {
    /// A way out that is only known by its distance.
    pub fn blind(id: Id, distance: f64, direction: DVec3) -> Self {
        let normal = -direction.as_vec3();
        let hit =
            Hit { id: (), fraction: 0.0, point: Vec3::ZERO, normal, face: Face::Back, part: None };
        Self { id, exit: BoreHit { distance, hit, is_sheet: false }, nested: None }
    }
}
