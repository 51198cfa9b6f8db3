//! The hitboxes in a cone, and their owners in the order of their angles from the aim.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::ShapeType;

use super::bounds::{Bounds, Capsule};
use super::cone::Cone;
use super::part::each_part;
use crate::base::math;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::world::{Hitbox, OwnerId, ShapeWorld};

/// A hitbox that may be in the cone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate<Id> {
    pub id: Id,
    pub owner: OwnerId,
    pub rank: i32,
}

/// Candidates that came one after another and have the same owner. A world mostly gives an owner's hitboxes together,
/// so there are far fewer runs to sort than hitboxes.
#[derive(Clone, Debug)]
struct Run {
    owner: OwnerId,
    hitboxes: Range<usize>,
    /// None of their spots is shorter than this. It is set once they have been measured.
    least: f32,
}

/// Someone who may be a target.
#[derive(Clone, Debug)]
pub(super) struct Owner {
    pub id: OwnerId,
    /// None of their spots is shorter than this.
    pub least: f32,
    runs: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Candidates<Id> {
    /// These two have the same indices. They include the hitboxes of owners who are not targets, which can be cover.
    pub hitboxes: Vec<Candidate<Id>>,
    pub bounds: Bounds,
    /// The owners who have not been searched yet, with the nearest to the aim last.
    pub owners: Vec<Owner>,
    /// The indices of the hitboxes whose shapes only rays can find.
    opaque: Vec<usize>,
    runs: Vec<Run>,
}

impl<Id> Candidates<Id> {
    pub const fn new() -> Self {
        Self {
            hitboxes: Vec::new(),
            bounds: Bounds::new(),
            owners: Vec::new(),
            opaque: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// Whether some hitbox in the cone has a shape that only rays can find.
    pub fn needs_rays(&self) -> bool {
        self.opaque.iter().any(|&index| self.bounds.least()[index].is_finite())
    }

    /// The indices of an owner's hitboxes. A hitbox may be there twice, under two indices.
    #[inline]
    pub fn of(&self, owner: &Owner) -> impl Iterator<Item = usize> {
        self.runs[owner.runs.clone()].iter().flat_map(|run| run.hitboxes.clone())
    }
}

impl<Id: Copy + Eq> Candidates<Id> {
    /// The index of the owner's hitbox whose bounds are nearest to the aim.
    #[inline]
    pub fn nearest<W: ShapeWorld<Id = Id> + ?Sized>(
        &self,
        world: &W,
        owner: &Owner,
    ) -> Option<usize> {
        let (mut nearest, key) = (None, |index: usize| world.key(self.hitboxes[index].id));
        for run in self.runs[owner.runs.clone()].iter().filter(|run| run.least == owner.least) {
            for (&least, index) in
                self.bounds.least()[run.hitboxes.clone()].iter().zip(run.hitboxes.start..)
            {
                // A world may give its colliders in any order, so their keys break a tie.
                if least == owner.least && nearest.is_none_or(|other| key(index) < key(other)) {
                    nearest = Some(index);
                }
            }
        }
        nearest
    }

    /// Replaces the contents with the hitboxes in the cone that `keep` accepts, except for the `shooter`'s.
    pub fn gather<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        (cone, shooter): (&Cone, OwnerId),
        is_target: impl Fn(OwnerId) -> bool,
        keep: impl Fn(Id) -> bool,
    ) {
        self.hitboxes.clear();
        self.bounds.clear();
        self.runs.clear();
        self.opaque.clear();
        for bounds in boxes(cone) {
            world.visit(bounds, &mut |collider| {
                if let Some(hitbox) = world.hitbox(collider.id).filter(|it| it.owner != shooter) {
                    self.add(cone, &collider, hitbox, &keep);
                }
                ControlFlow::Continue(())
            });
        }
        self.bounds.measure(cone);
        self.list_owners(is_target);
    }

    #[inline(always)]
    fn add(
        &mut self,
        cone: &Cone,
        collider: &Collider<Id>,
        Hitbox { owner, rank, .. }: Hitbox,
        keep: impl Fn(Id) -> bool,
    ) {
        if !keep(collider.id) {
            return;
        }
        let pose = collider.motion.end();
        match Capsule::of(collider.shape) {
            Some(capsule) => self.bounds.push(&capsule, true, &pose),
            None if self.add_bounds_around(cone, &collider.with_id(())) => {}
            None => return,
        }
        let index = self.hitboxes.len();
        match self.runs.last_mut() {
            Some(run) if run.owner == owner => run.hitboxes.end += 1,
            _ => self.runs.push(Run { owner, hitboxes: index..index + 1, least: 0.0 }),
        }
        self.hitboxes.push(Candidate { id: collider.id, owner, rank });
    }

    /// Adds the bounds of a hitbox that is not a capsule or a ball. It returns false if there are none.
    #[inline(never)]
    fn add_bounds_around(&mut self, cone: &Cone, collider: &Collider) -> bool {
        use ShapeType::{Compound, Custom, HalfSpace};

        let Some(capsule) = Capsule::around(collider) else { return false };
        let prepared = collider.shape_ref().prepared;
        if matches!(collider.shape.shape_type(), Compound | Custom | HalfSpace)
            && prepared.and_then(|it| it.convex_children()).is_none()
            && !each_part(cone, collider, &mut |_| {})
        {
            self.opaque.push(self.hitboxes.len());
        }
        self.bounds.push(&capsule, false, &collider.motion.end());
        true
    }

    fn list_owners(&mut self, is_target: impl Fn(OwnerId) -> bool) {
        let least = self.bounds.least();
        self.runs.retain_mut(|run| {
            // No length is negative, so their bits sort as they do, and integers are quicker to compare.
            let bits =
                least[run.hitboxes.clone()].iter().map(|it| it.to_bits().cast_signed()).min();
            run.least = bits.map_or(f32::INFINITY, |bits| f32::from_bits(bits.cast_unsigned()));
            run.least.is_finite()
        });
        self.runs.sort_unstable_by_key(|run| run.owner);
        self.owners.clear();
        let mut start = 0;
        for runs in self.runs.chunk_by(|one, next| one.owner == next.owner) {
            let (id, end) = (runs[0].owner, start + runs.len());
            if is_target(id) {
                let least = runs.iter().map(|run| run.least).fold(f32::INFINITY, f32::min);
                self.owners.push(Owner { id, least, runs: start..end });
            }
            start = end;
        }
        self.owners.sort_unstable_by_key(|it| core::cmp::Reverse((it.least.to_bits(), it.id)));
    }
}

/// Boxes that together hold the cone. One box around a narrow cone that lies diagonally would hold half the level, so
/// the cone is cut into slabs along the world axis that is nearest to the aim.
fn boxes(cone: &Cone) -> impl Iterator<Item = Aabb> {
    /// Each box costs a walk from the root of the world's tree.
    const MOST_SLABS: u32 = 8;
    /// Metres. Slabs that are much thinner than this would each hold the same hitboxes.
    const THINNEST: f64 = 3.0;

    let (apex, aim, sine) = (cone.apex, cone.aim(), cone.sine);
    let across = (DVec3::ONE - aim * aim).max(DVec3::ZERO).map(math::sqrt) * sine;
    // This is how far the cone reaches along each axis, in the positive direction.
    let reach = |aim: DVec3| {
        let holds_axis = aim.cmpge(DVec3::splat(cone.cosine));
        DVec3::select(holds_axis, DVec3::ONE, aim * cone.cosine + across).max(DVec3::ZERO)
            * cone.range
    };
    let whole = DAabb { min: -reach(-aim), max: reach(aim) };

    let axis = aim.abs().max_position();
    let (ahead, length) = (aim[axis].abs(), whole.max[axis].max(-whole.min[axis]));
    let slabs =
        if sine < 0.8 * ahead { ((length / THINNEST) as u32).clamp(1, MOST_SLABS) } else { 1 };
    let thickness = length / f64::from(slabs);
    // Along each axis the cone's sides move by between `low` and `high` for each metre along the chosen axis.
    let divisor = ahead * ahead - sine * sine;
    let spread = (aim * aim + divisor).max(DVec3::ZERO).map(math::sqrt) * sine;
    let (mut low, mut high) = ((aim * ahead - spread) / divisor, (aim * ahead + spread) / divisor);
    (low[axis], high[axis]) = (aim[axis].signum(), aim[axis].signum());

    (0..slabs).map(move |slab| {
        let (near, far) = (thickness * f64::from(slab), thickness * f64::from(slab + 1));
        let DAabb { mut min, mut max } = whole;
        if slabs > 1 {
            min = min.max((low * near).min(low * far));
            max = max.min((high * near).max(high * far));
        }
        DAabb { min: apex + min, max: apex + max }.to_aabb()
    })
}
