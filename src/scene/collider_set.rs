//! A scene's colliders and their BVH, and the edits that keep the two consistent.
//!
//! Nothing here is generic, so it is compiled once, with this crate's optimisation.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::body::{Body, ShapeKind};
use super::id::ColliderId;
use super::journal::Journal;
use crate::base::error::{Error, Result};
use crate::base::prefetch::prefetch_at;
use crate::base::slots::{Handle, Slots, put};
use crate::base::{check, origin};
use crate::bvh::dynamic::DynamicBvh;
use crate::bvh::node::Aabb3A;
use crate::geometry::collider::Collider;
use crate::geometry::motion::{Motion, Pivot};
use crate::geometry::prepared_shape::PreparedShape;
use crate::geometry::ray::Ray;
use crate::world::Hitbox;
use crate::world::Revision;
use crate::world::stamp::SceneStep;

/// The layers of a new collider.
const DEFAULT_LAYERS: u32 = 1;

/// A mesh of no more packets than this, which is about 1,500 triangles, is a prop and no level.
const LEAST_LEVEL: usize = 256;

/// A collider's cold data, which a ray seldom needs.
#[derive(Clone)]
pub(crate) struct ColliderRecord {
    pub shape: PreparedShape,
    pub layers: u32,
    /// How many times it has been teleported, so that a history can tell.
    pub jumps: u32,
}

/// Where a moving body started the step, and what it turns about.
#[derive(Clone, Copy)]
struct MotionStart {
    start: Pose,
    pivot: Pivot,
}

impl MotionStart {
    const NONE: Self = Self { start: Pose::IDENTITY, pivot: Pivot::Screw };

    #[inline]
    fn of(&self, body: &Body) -> Motion {
        if body.moving {
            Motion::new(self.start, body.pose(), self.pivot)
        } else {
            Motion::still(body.pose())
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct ColliderSet {
    pub(super) slots: Slots,
    pub(super) bodies: Vec<Body>,
    pub(super) tree: DynamicBvh,
    /// The slots that are too large for the tree.
    pub(super) unbounded: Vec<u32>,
    /// The slot of the largest mesh that has been added since the last such was removed. Rays try it before the tree,
    /// since they all reach it and it stops most of them.
    pub(super) level: Option<usize>,
    pub(super) len: usize,
    records: Vec<Option<ColliderRecord>>,
    starts: Vec<MotionStart>,
    /// Only as long as the last slot that has had one.
    hitboxes: Vec<Option<Hitbox>>,
    /// The slots whose box in the tree covers a motion: this step's, or the last one's.
    listed: Vec<u32>,
    /// Has each edit, except that a collider that moves is only noted as it leaves `listed`.
    journal: Journal,
    /// How many steps have begun, and the sum of the shifts of origin.
    steps: u64,
    origin: DVec3,
    /// The shapes in use that had work to prepare, and how many colliders use each, by address.
    prepared: BTreeMap<usize, (PreparedShape, usize)>,
}

fn address(shape: &SharedShape) -> usize {
    Arc::as_ptr(&shape.0).addr()
}

impl ColliderSet {
    /// A store whose slots in use are all about to be filled.
    pub fn with_slots(slots: Slots) -> Self {
        Self { slots, ..Self::default() }
    }

    /// The slot of a collider that is still there.
    #[inline]
    pub fn find(&self, id: ColliderId) -> Result<usize> {
        self.slots.find(id.0).ok_or(Error::StaleId)
    }

    #[inline(always)]
    pub fn id(&self, slot: usize) -> ColliderId {
        ColliderId(Handle { index: slot as u32, generation: self.bodies[slot].generation })
    }

    #[inline(always)]
    pub fn record(&self, slot: usize) -> Option<&ColliderRecord> {
        self.records.get(slot)?.as_ref()
    }

    /// Asks for the memory of a collider that will soon be read.
    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        prefetch_at(&self.bodies, slot);
        prefetch_at(&self.records, slot);
    }

    pub fn set_layers(&mut self, id: ColliderId, layers: u32) -> Result<()> {
        let slot = self.find(id)?;
        self.records[slot].as_mut().ok_or(Error::StaleId)?.layers = layers;
        self.journal.note(id);
        Ok(())
    }

    #[inline]
    pub fn hitbox(&self, slot: usize) -> Option<Hitbox> {
        *self.hitboxes.get(slot)?
    }

    pub fn set_hitbox(&mut self, id: ColliderId, hitbox: Option<Hitbox>) -> Result<()> {
        hitbox.as_ref().map_or(Ok(()), Hitbox::validate)?;
        self.find(id).map(|slot| put(&mut self.hitboxes, slot, hitbox, || None))
    }

    #[inline]
    pub fn collider(&self, slot: usize) -> Option<Collider<'_, ColliderId>> {
        Some(self.collider_of(slot, self.record(slot)?))
    }

    #[inline(always)]
    pub fn collider_of<'a>(
        &self,
        slot: usize,
        record: &'a ColliderRecord,
    ) -> Collider<'a, ColliderId> {
        Collider::of(record.shape.as_ref(), self.starts[slot].of(&self.bodies[slot]))
            .with_id(self.id(slot))
    }

    /// Whether `ray` surely misses a body that moves.
    #[inline(always)]
    pub fn is_missed_on_the_way(&self, slot: usize, ray: &Ray) -> bool {
        let (body, MotionStart { start, pivot }) = (&self.bodies[slot], &self.starts[slot]);
        matches!(*pivot, Pivot::Local(pivot) if body.moving && body.is_missed_on_the_way(ray, start, pivot))
    }

    /// Checks a new collider.
    pub fn admit(&self, pose: &Pose) -> Result<()> {
        check::capacity("the number of colliders", self.len + 1).and_then(|()| check::pose(pose))
    }

    /// Prepares a shape, unless that has been done for another collider.
    pub fn prepare(&self, shape: SharedShape) -> Result<PreparedShape> {
        let known = self.prepared.get(&address(&shape));
        known.map_or_else(|| PreparedShape::new(shape), |(known, _)| Ok(known.clone()))
    }

    /// Puts an admitted collider in the slot that `handle` has taken.
    pub fn fill(&mut self, handle: Handle, shape: PreparedShape, pose: &Pose) {
        let slot = handle.index as usize;
        if shape.prepared.is_some() {
            self.prepared.entry(address(shape.shape())).or_insert_with(|| (shape.clone(), 0)).1 +=
                1;
        }
        let listed = self.bodies.get(slot).is_some_and(|body| body.listed);
        let mut body = Body { generation: handle.generation, listed, ..Body::of(shape.as_ref()) };
        body.set_pose(pose);
        put(&mut self.bodies, slot, body, || Body::VACANT);
        put(&mut self.starts, slot, MotionStart::NONE, || MotionStart::NONE);
        put(
            &mut self.records,
            slot,
            Some(ColliderRecord { shape, layers: DEFAULT_LAYERS, jumps: 0 }),
            || None,
        );
        self.listed.reserve_exact(self.bodies.capacity() - self.listed.len());
        self.len += 1;
        self.journal.grow(self.bodies.len());
        self.journal.note(ColliderId(handle));
        let packets = |slot| self.mesh(slot).map_or(0, |mesh| mesh.packets.len());
        if body.kind == ShapeKind::Mesh && packets(slot) > self.level.map_or(LEAST_LEVEL, packets) {
            self.level = Some(slot);
        }
        match body.kind {
            ShapeKind::Unbounded => self.unbounded.push(handle.index),
            _ => self.tree.insert(handle.index, &body.aabb_at(pose)),
        }
    }

    pub fn set_shape(&mut self, id: ColliderId, shape: PreparedShape) -> Result<()> {
        let slot = self.find(id)?;
        let motion = self.collider(slot).ok_or(Error::StaleId)?.motion;
        let moving = self.bodies[slot].moving;
        let ColliderRecord { layers, jumps, .. } = self.vacate(slot).ok_or(Error::StaleId)?;
        self.fill(id.0, shape, &motion.end());
        if let Some(record) = &mut self.records[slot] {
            (record.layers, record.jumps) = (layers, jumps);
        }
        if moving { self.set_motion(id, &motion) } else { Ok(()) }
    }

    pub fn remove(&mut self, slot: usize) {
        if self.vacate(slot).is_some() {
            self.slots.release(slot as u32);
            self.hitboxes.get_mut(slot).map(Option::take);
        }
    }

    /// Takes a collider out, and leaves its slot in use.
    fn vacate(&mut self, slot: usize) -> Option<ColliderRecord> {
        let record = self.records[slot].take()?;
        self.journal.note(self.id(slot));
        if let Some((_, users)) = self.prepared.get_mut(&address(record.shape.shape())) {
            *users -= 1;
            if *users == 0 {
                self.prepared.remove(&address(record.shape.shape()));
            }
        }
        let body = &mut self.bodies[slot];
        match body.kind {
            ShapeKind::Unbounded => self.unbounded.retain(|&other| other as usize != slot),
            _ => self.tree.remove(slot as u32),
        }
        *body = Body { listed: body.listed, ..Body::VACANT };
        self.level = self.level.filter(|&level| level != slot);
        self.len -= 1;
        Some(record)
    }

    pub fn step(&self) -> SceneStep {
        let moves = self.listed.iter().map(|&slot| slot as usize).any(|slot| {
            self.bodies[slot].moving && !self.starts[slot].of(&self.bodies[slot]).is_still()
        });
        SceneStep {
            scene: self.journal.identity.clone(),
            count: self.steps,
            origin: self.origin,
            moves,
        }
    }

    pub fn begin_step(&mut self) {
        // The first step ends the loading of a level, when a game has time to spare.
        if self.steps == 0 {
            self.tree.rebuild_all();
        }
        self.steps += 1;
        // A body that moved will probably move again, so its box is left for that move to replace.
        // Only one that then stays put for a step needs it tightened.
        let mut listed = core::mem::take(&mut self.listed);
        listed.retain(|&slot| {
            let body = &mut self.bodies[slot as usize];
            body.listed = core::mem::take(&mut body.moving);
            let body = *body;
            if !body.listed && self.records[slot as usize].is_some() {
                self.refit(slot as usize, &body.aabb_at(&body.pose()));
                self.journal.note(self.id(slot as usize));
            }
            body.listed
        });
        self.listed = listed;
    }

    pub fn move_to(&mut self, id: ColliderId, pose: &Pose) -> Result<()> {
        let slot = self.find(id)?;
        check::pose(pose).map(|()| self.move_slot(slot, pose))
    }

    /// Moves a collider that is there to a valid pose.
    #[inline]
    pub fn move_slot(&mut self, slot: usize, pose: &Pose) {
        let body = &self.bodies[slot];
        let start = if body.moving { self.starts[slot].start } else { body.pose() };
        self.start_moving(
            slot,
            MotionStart { start, pivot: Pivot::Local(body.default_pivot()) },
            pose,
        );
        self.refit(slot, &self.bodies[slot].aabb_from(&start));
    }

    pub fn set_motion(&mut self, id: ColliderId, motion: &Motion) -> Result<()> {
        let slot = self.find(id)?;
        motion.validate()?;
        self.start_moving(
            slot,
            MotionStart { start: motion.start(), pivot: motion.pivot() },
            &motion.end(),
        );
        if let Some(bounds) = self.collider(slot).and_then(|collider| collider.bounds()) {
            self.refit(slot, &Aabb3A::of(&bounds));
        }
        Ok(())
    }

    pub fn teleport(&mut self, id: ColliderId, pose: &Pose) -> Result<()> {
        let slot = self.find(id)?;
        check::pose(pose).map(|()| self.teleport_slot(slot, pose))
    }

    /// Teleports a collider that is there to a valid pose.
    pub fn teleport_slot(&mut self, slot: usize, pose: &Pose) {
        if let Some(record) = &mut self.records[slot] {
            record.jumps = record.jumps.wrapping_add(1);
        }
        if let Some(Some(hitbox)) = self.hitboxes.get_mut(slot) {
            hitbox.life = hitbox.life.wrapping_add(1);
        }
        let body = &mut self.bodies[slot];
        body.set_pose(pose);
        body.moving = false;
        self.journal.note(self.id(slot));
        self.refit(slot, &self.bodies[slot].aabb_at(pose));
    }

    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            let slots = self.bodies.iter_mut().zip(&mut self.starts).zip(&self.records);
            for ((body, motion), _) in slots.filter(|(_, record)| record.is_some()) {
                point(&mut body.translation);
                if body.moving {
                    point(&mut motion.start.translation);
                    motion.pivot.each_point(point);
                }
            }
        })?;
        self.tree.refit_all(&|slot| {
            let body = &self.bodies[slot];
            let swept = self.records[slot].as_ref().filter(|_| body.moving).and_then(|record| {
                Collider::of(record.shape.as_ref(), self.starts[slot].of(body)).bounds()
            });
            swept.map_or_else(|| body.aabb_at(&body.pose()), |bounds| Aabb3A::of(&bounds))
        });
        self.journal.forget();
        self.origin += origin.as_dvec3();
        Ok(())
    }

    /// As [`ShapeWorld::changes`](crate::ShapeWorld::changes), for the view with this mask.
    pub fn changes(
        &self,
        since: &mut Revision,
        mask: Option<u32>,
        changed: &mut dyn FnMut(ColliderId),
    ) -> bool {
        let moved = self
            .listed
            .iter()
            .map(|&slot| slot as usize)
            .filter(|&slot| self.record(slot).is_some());
        let edited = self.journal.catch_up(since, mask);
        edited
            .map(|edited| edited.chain(moved.map(|slot| self.id(slot))).for_each(changed))
            .is_some()
    }

    #[inline(always)]
    fn start_moving(&mut self, slot: usize, start: MotionStart, end: &Pose) {
        self.starts[slot] = start;
        let body = &mut self.bodies[slot];
        body.set_pose(end);
        body.moving = true;
        if !core::mem::replace(&mut body.listed, true) {
            self.listed.push(slot as u32);
        }
    }

    #[inline(always)]
    fn refit(&mut self, slot: usize, aabb: &Aabb3A) {
        if self.bodies[slot].kind != ShapeKind::Unbounded {
            self.tree.update(slot as u32, aabb);
        }
    }
}
