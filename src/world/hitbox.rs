//! Whose a collider is.

use crate::base::check;
use crate::base::error::Result;

/// Identifies something that has hitboxes. The game chooses the number, such as a player's index or
/// an entity's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct OwnerId(pub u64);

/// A label that marks a collider as one of an owner's hitboxes. A
/// [`Character`](crate::character::Character) labels its own colliders, and
/// [`RayWorld::hitbox`](crate::RayWorld::hitbox) looks a label up.
///
/// An attack hits an owner once, where it first touches one of their hitboxes. Hitboxes may
/// overlap. Give the head a higher [`rank`](Self#structfield.rank) than the body capsule around it,
/// and a hit through both is a headshot. The higher rank wins only [near](Self::rank_depth) the
/// point of impact, so a weak point on the back is not hit from the front.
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
    /// The owner of the hitbox.
    pub owner: OwnerId,
    /// Which of the owner's hitboxes this is. For a character, it is the index in the rig.
    pub index: u32,
    /// The hitbox's priority. Where an owner's hitboxes overlap, a hit counts for the one with the
    /// higher rank.
    pub rank: i32,
    /// A counter that tells hits before a respawn from hits after it. It starts at 0 in each new
    /// collider. Every [`teleport`](crate::Scene::teleport) adds one, even a teleport that is not a
    /// respawn.
    pub life: u32,
    /// The bits of its [depth](Self::rank_depth), which unlike a float can be compared and hashed.
    depth: Option<u32>,
}

impl Hitbox {
    /// A hitbox whose `rank` and `life` are 0.
    pub const fn new(owner: OwnerId, index: u32) -> Self {
        Self { owner, index, rank: 0, life: 0, depth: None }
    }

    /// Sets [`rank`](Self#structfield.rank).
    #[must_use]
    pub const fn rank(self, rank: i32) -> Self {
        Self { rank, ..self }
    }

    /// Sets how deep this hitbox may lie inside a lower-ranked one and still win. The depth is in
    /// metres from the outer hitbox's surface, along the attack. The default is twice this hitbox's
    /// width.
    #[must_use]
    pub const fn rank_depth(self, metres: f32) -> Self {
        Self { depth: Some(metres.to_bits()), ..self }
    }

    /// The depth that [`rank_depth`](Self::rank_depth) has set, or `None` for the default.
    pub fn depth(&self) -> Option<f32> {
        self.depth.map(f32::from_bits)
    }

    pub(crate) fn with_depth(self, metres: Option<f32>) -> Self {
        Self { depth: metres.map(f32::to_bits), ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check::amount("rank_depth", self.depth().unwrap_or_default())
    }
}

/// The saved form of a [`Hitbox`], but for its depth.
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
    pub fn save(Hitbox { owner, index, rank, life, .. }: Hitbox) -> Self {
        Self { owner, index, rank, life }
    }

    pub fn load(self) -> Hitbox {
        let Self { owner, index, rank, life } = self;
        Hitbox { owner, index, rank, life, depth: None }
    }
}

/// The depths of those of `hitboxes` that have one, each with its place among them.
#[cfg(feature = "serde")]
pub(crate) fn save_depths<'a>(
    hitboxes: impl Iterator<Item = &'a Hitbox>,
) -> alloc::vec::Vec<(u32, f32)> {
    (0..).zip(hitboxes).filter_map(|(place, hitbox)| Some((place, hitbox.depth()?))).collect()
}

#[cfg(feature = "serde")]
pub(crate) fn load_depths<'a>(
    depths: &[(u32, f32)],
    hitboxes: impl Iterator<Item = &'a mut Hitbox>,
) -> Result<()> {
    let mut hitboxes = (0..).zip(hitboxes);
    depths.iter().try_for_each(|&(place, metres)| {
        let unknown =
            check::invalid("the place of a rank depth", place, "that of a hitbox, in order");
        let (_, hitbox) = hitboxes.find(|(own, _)| *own == place).ok_or(unknown)?;
        *hitbox = hitbox.rank_depth(metres);
        hitbox.validate()
    })
}
