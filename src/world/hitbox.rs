//! Whose a collider is, and the one rule for which of an owner's hitboxes a hit counts as.

use core::ops::Range;

use glam::Vec3;
use smallvec::SmallVec;

use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::joint_at;
use crate::geometry::hit::Hit;

/// The game's own number for something that has hitboxes: a player's index, or an entity's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct OwnerId(pub u64);

/// Says that a collider is one part of an owner. A [`Character`](crate::character::Character) gives
/// its colliders these, and [`RayWorld::hitbox`](crate::RayWorld::hitbox) reads them.
///
/// An attack meets an owner once, where it first touches a hitbox. If, going on as it was, it would
/// touch one of higher [`rank`](Self#structfield.rank) within that one, it counts as the higher.
///
/// ```
/// use hitsense::{Hitbox, OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
///
/// let (mut scene, orc) = (Scene::new(), OwnerId(7));
/// let body = scene.insert(SharedShape::capsule_y(0.6, 0.3), Pose::translation(5.0, -0.6, 0.0), ())?;
/// let head = scene.insert(SharedShape::ball(0.12), Pose::translation(5.0, 0.0, 0.0), ())?;
/// scene.set_hitbox(body, Some(Hitbox::new(orc, 0)))?;
/// scene.set_hitbox(head, Some(Hitbox::new(orc, 1).rank(1)))?;
///
/// let hit = scene.cast_ranked(&Ray::new(Vec3::ZERO, Vec3::X * 9.0), &|_| true).unwrap();
/// assert_eq!((hit.id, scene.hitbox(hit.id).unwrap().owner), (head, orc));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("hurtbox", "BoneName", "hitgroup"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hitbox {
    /// Whose it is.
    pub owner: OwnerId,
    /// Which of the owner's it is: for a character, its place in the rig.
    pub index: u32,
    /// It outranks the owner's hitboxes that have a lower one.
    pub rank: i32,
    /// Which of the owner's lives it is in. Any [`teleport`](crate::Scene::teleport) begins the next, even a
    /// blink. It starts at 0 in each new collider.
    pub life: u32,
}

impl Hitbox {
    /// A hitbox of rank 0, in life 0.
    pub const fn new(owner: OwnerId, index: u32) -> Self {
        Self { owner, index, rank: 0, life: 0 }
    }

    /// Sets [`rank`](Self#structfield.rank).
    #[must_use]
    pub const fn rank(self, rank: i32) -> Self {
        Self { rank, ..self }
    }
}

/// Carries an attack on, between two distances from where it touched an owner, and gives its first
/// contact with what the filter accepts and the distance of that.
pub(crate) type Onward<'a, Id> =
    dyn FnMut(Range<f64>, &dyn Fn(Id) -> bool) -> Option<(Hit<Id>, f64)> + 'a;

/// Metres. The first stretch that is looked along, which doubles until it is out of the hitbox.
const FIRST_REACH: f64 = 0.25;

/// Whether a collider holds a point, when the attack has gone on for so many metres.
pub(crate) type Holds<'a, Id> = dyn Fn(Id, Vec3, f64) -> bool + 'a;

/// `first`, with the id and part of the hitbox that it counts as. The attack goes `most` metres on.
pub(crate) fn counts_as<Id: Copy + Eq>(
    first: Hit<Id>,
    hitbox: &dyn Fn(Id) -> Option<Hitbox>,
    holds: &Holds<Id>,
    most: f64,
    onward: &mut Onward<Id>,
) -> Hit<Id> {
    let (mut winner, mut start) = (first, 0.0);
    // Just past a surface, so that a head that is flush with its body is inside that.
    let nudge = 2.0 * joint_at(first.point.as_dvec3()) as f32;
    for _ in 0..MAX_DIVISIONS {
        let Some(own) = hitbox(winner.id) else { break };
        let mut reach = FIRST_REACH;
        while start + reach < most
            && onward(start + reach..start + reach, &|id| id == winner.id).is_some()
        {
            reach *= 2.0;
        }
        let outranks =
            |id| hitbox(id).is_some_and(|other| other.owner == own.owner && other.rank > own.rank);
        let Some((next, at)) = onward(start..most.min(start + reach), &outranks) else { break };
        let is_foreign = |id| hitbox(id).is_none_or(|other| other.owner != own.owner);
        if !holds(winner.id, next.point - next.normal * nudge, at)
            || is_covered(onward, start..at, &is_foreign)
        {
            break;
        }
        (winner, start) = (next, at);
    }
    Hit { id: winner.id, part: winner.part, ..first }
}

/// Whether something that `covers` begins in `stretch`. What the attack is in already, such as water,
/// hides nothing.
fn is_covered<Id: Copy + Eq>(
    onward: &mut Onward<Id>,
    stretch: Range<f64>,
    covers: &dyn Fn(Id) -> bool,
) -> bool {
    let mut around = SmallVec::<[Id; 8]>::new();
    loop {
        match onward(stretch.clone(), &|id| covers(id) && !around.contains(&id)) {
            Some((hit, at)) if at == stretch.start && !around.contains(&hit.id) => {
                around.push(hit.id)
            }
            found => return found.is_some(),
        }
    }
}

/// The saved form of a [`Hitbox`].
#[cfg(feature = "serde")]
#[derive(PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename = "Hitbox", deny_unknown_fields)]
pub(crate) struct SavedHitbox {
    owner: OwnerId,
    index: u32,
    rank: i32,
    life: u32,
}

#[cfg(feature = "serde")]
impl SavedHitbox {
    pub fn save(Hitbox { owner, index, rank, life }: Hitbox) -> Self {
        Self { owner, index, rank, life }
    }

    pub fn load(self) -> Hitbox {
        let Self { owner, index, rank, life } = self;
        Hitbox { owner, index, rank, life }
    }
}
