//! The saved form of the colliders that a bullet has been let into, and how those of older formats become it.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::ballistics::integration::Ballistics;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::saved_enum;
use crate::base::tolerance::joint_at;
use crate::bullet::cache::ContactCache;
use crate::bullet::notes::{Mark, Owed, Touch, Wall};
use crate::bullet::response::Material;
use crate::bullet::round::Kinematics;
use crate::geometry::clip::{Entry, WayOut};
use crate::world::Key;

saved_enum! {
    enum SavedWayOut for WayOut as "WayOut" {
        OwnPart,
        Back,
        Front,
        AnyFace,
    }
}

/// One collider that a bullet is in or at.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Inside", deny_unknown_fields)]
pub(super) struct SavedInside {
    collider: Key,
    cursor: f32,
    gone: f32,
    /// The part that the bullet's rim has touched, and its material if it is pierced.
    touch: Option<(Option<u32>, Option<Material>)>,
}

/// Format 3's walls, which know their parts.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Passage", deny_unknown_fields)]
pub(super) struct SavedPassage {
    colliders: Vec<SavedInside>,
    /// For each of the walls of the bullet's state in turn: the part that was entered, and the way out.
    parts: Vec<(Option<u32>, WayOut)>,
    /// The colliders that have pinned the bullet and may pass over it.
    passing_over: Vec<Key>,
    /// The speed in its wall's frame that the bullet had when its `speed_owed` was worked out.
    owed_out_of: Option<f32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Wall", deny_unknown_fields)]
pub(super) struct SavedWall {
    collider: Key,
    remaining: Option<f32>,
    /// Metres until a thick bullet's centre is in it. Only format 2 has any.
    lead: f32,
    thickness: f32,
    loss_per_metre: f32,
    max_thickness: f32,
    inside_out: bool,
}

impl SavedPassage {
    pub fn save(cache: &ContactCache) -> Option<Self> {
        let inside = |&Mark { key, cursor, gone, touch, .. }: &Mark| SavedInside {
            collider: key,
            cursor,
            gone,
            touch: touch.map(|touch| (touch.part, touch.material)),
        };
        let parts = cache.walls.iter().map(|wall| (wall.entry.part, wall.entry.way_out)).collect();
        (!cache.marks.is_empty() || !cache.passing_over.is_empty()).then(|| Self {
            colliders: cache.marks.iter().map(inside).collect(),
            parts,
            passing_over: cache.passing_over.clone(),
            owed_out_of: cache.single.owed.and_then(|owed| owed.out_of),
        })
    }

    /// Adds to a cache that holds the bullet's walls.
    pub fn load(self, cache: &mut ContactCache) -> Result<()> {
        check::divisions("the number of colliders that a bullet is in", self.colliders.len())?;
        check::divisions(
            "the number of colliders that pass over a bullet",
            self.passing_over.len(),
        )?;
        cache.passing_over = self.passing_over;
        check::total("owed_out_of", self.owed_out_of.unwrap_or_default().into())?;
        cache.single.owed = cache.single.owed.map(|owed| Owed { out_of: self.owed_out_of, ..owed });
        let count = self.parts.len();
        check::that(
            count == cache.walls.len(),
            "the number of parts",
            count as f64,
            "that of the walls",
        )?;
        for (wall, (part, way_out)) in cache.walls.iter_mut().zip(self.parts) {
            wall.entry = Entry { part, way_out };
        }
        cache.marks.clear();
        for SavedInside { collider, cursor, gone, touch } in self.colliders {
            check::coordinate("cursor", cursor).and(check::amount("gone", gone))?;
            let touch = touch.map(|(part, material)| Touch { part, material });
            *mark_on(cache, collider) = Mark { gone, ..Mark::new(collider, cursor, touch) };
        }
        Ok(())
    }
}

/// The mark on a collider, which is made if there is none.
pub(super) fn mark_on(cache: &mut ContactCache, key: Key) -> &mut Mark {
    let index = cache.marks.iter().position(|mark| mark.key == key).unwrap_or_else(|| {
        cache.marks.push(Mark::new(key, 0.0, None));
        cache.marks.len() - 1
    });
    &mut cache.marks[index]
}

/// Formats 1 and 2 noted that a bullet was at a surface, and how many metres it had `travelled` since. If only its
/// rim was there, its centre is yet to cross.
pub(super) fn mark_surface(
    cache: &mut ContactCache,
    key: Key,
    at: &Kinematics,
    (travelled, by_rim): (f32, bool),
) {
    let is_in_wall = cache.walls.iter().any(|wall| wall.key == key);
    let mark = mark_on(cache, key);
    if by_rim && !is_in_wall {
        mark.touch = mark.touch.or(Some(Touch { part: None, material: None }));
    } else if !by_rim {
        mark.cursor = (2.0 * joint_at(at.position) as f32 - travelled).max(0.0);
    }
}

/// Format 1 moved a bullet through a wall ahead of time, and saved how many `seconds` it then had to wait. It is put
/// back on its way to that exit, with the wall paid for.
pub(super) fn rewind(
    at: &mut Kinematics,
    cache: &mut ContactCache,
    ballistics: &Ballistics,
    seconds: f64,
) {
    let velocity = at.velocity - ballistics.acceleration(at.velocity) * seconds;
    let way = (velocity + at.velocity) * (0.5 * seconds);
    (at.position, at.velocity, at.flown) =
        (at.position - way, velocity, (at.flown - way.length()).max(0.0));
    cache.marks.iter_mut().for_each(|mark| mark.cursor += way.length() as f32);
}

impl SavedWall {
    pub fn save(
        &Wall { key, entry, remaining, thickness, loss_per_metre, max_thickness }: &Wall,
    ) -> Self {
        let (remaining, inside_out) =
            ((remaining != Wall::UNKNOWN).then_some(remaining), entry.way_out == WayOut::Front);
        Self {
            collider: key,
            remaining,
            lead: 0.0,
            thickness,
            loss_per_metre,
            max_thickness,
            inside_out,
        }
    }

    pub fn load(&self, cache: &mut ContactCache) -> Result<()> {
        let Self {
            collider: key,
            remaining,
            lead,
            thickness,
            loss_per_metre,
            max_thickness,
            inside_out,
        } = *self;
        for (field, metres) in [
            ("remaining", remaining.unwrap_or_default()),
            ("lead", lead),
            ("thickness", thickness.abs()),
        ] {
            check::total(field, metres.into())?;
        }
        // A wall that the centre has yet to enter was found not to be a sheet, so its sheet loss does not matter.
        let material = Material { max_thickness, loss_per_metre, sheet_loss: None };
        material.validate()?;
        let mark = mark_on(cache, key);
        if lead > 0.0 {
            mark.touch = Some(Touch { part: None, material: Some(material) });
        } else {
            let (entry, remaining) = (
                Entry {
                    part: None,
                    way_out: if inside_out { WayOut::Front } else { WayOut::Back },
                },
                remaining.unwrap_or(Wall::UNKNOWN),
            );
            cache.walls.push(Wall {
                key,
                entry,
                remaining,
                thickness,
                loss_per_metre,
                max_thickness,
            });
        }
        Ok(())
    }
}
