//! What a collider does to sight and to movement.

use crate::vision::Occluder;
use crate::world::ShapeWorld;

/// Each role does all that the one before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Clear,
    /// It hides what is behind it, but a player may go through it or push it aside.
    Screen,
    /// It stops players too.
    Wall,
}

impl Role {
    /// `is_party` says whether someone may be at an end of a line.
    pub fn of<W: ShapeWorld + ?Sized, Who>(
        world: &W,
        id: W::Id,
        occluder: Occluder<Who>,
        is_party: impl FnOnce(Who) -> bool,
    ) -> Self {
        let role = match occluder {
            Occluder::Opaque => Self::Wall,
            Occluder::Passes(share) if share <= 0.0 => Self::Screen,
            Occluder::Prop(who) => {
                if is_party(who) {
                    Self::Clear
                } else {
                    Self::Screen
                }
            }
            Occluder::Passes(_) | Occluder::Absorbs(_) | Occluder::Body(_) => Self::Clear,
        };
        // A game that calls everything opaque does not mean that a player's own head should blind them.
        if role == Self::Wall && world.hitbox(id).is_some() { Self::Clear } else { role }
    }
}
