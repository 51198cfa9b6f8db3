//! What a collider is made of.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::bullet::Response;
use hitsense::vision::Occluder;

use crate::colliders::ColliderRef;

/// The share of a sound that passes a wall with no [`Substance`].
const WALL_TO_SOUND: f32 = 0.3;

/// What an entity's colliders do to bullets, blades, sight and sound. What is `None` is as usual.
///
/// ```
/// use bevy_hitsense::Substance;
/// use bevy_hitsense::hitsense::bullet::{Material, Response};
///
/// let plank = Substance::default().bullets(Response::Pierce(Material::default()));
/// let shield = Substance::default().stops_blades(true);
/// ```
#[derive(Component, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Substance {
    /// Usually a bullet stops.
    pub bullets: Option<Response>,
    /// Usually a wall stops a blade. A hitbox that does is a shield, and a wall that does not is ignored.
    pub stops_blades: Option<bool>,
    /// Usually a wall is opaque, and a hitbox is its owner's body.
    pub sight: Option<Occluder<Entity>>,
    /// Usually a wall passes 0.3 of a sound, and a hitbox all of it.
    pub sound: Option<Occluder<Entity>>,
}

impl Substance {
    /// Dims sight by this much a metre, and stops nothing.
    pub fn smoke(per_metre: f32) -> Self {
        let passable = Self::default().bullets(Response::Pass).stops_blades(false);
        passable.sight(Occluder::Absorbs(per_metre)).sound(Occluder::Passes(1.0))
    }

    /// Sets [`bullets`](Self#structfield.bullets).
    #[must_use]
    pub fn bullets(self, response: Response) -> Self {
        Self { bullets: Some(response), ..self }
    }

    /// Sets [`stops_blades`](Self#structfield.stops_blades).
    #[must_use]
    pub fn stops_blades(self, stops: bool) -> Self {
        Self { stops_blades: Some(stops), ..self }
    }

    /// Sets [`sight`](Self#structfield.sight).
    #[must_use]
    pub fn sight(self, occluder: Occluder<Entity>) -> Self {
        Self { sight: Some(occluder), ..self }
    }

    /// Sets [`sound`](Self#structfield.sound).
    #[must_use]
    pub fn sound(self, occluder: Occluder<Entity>) -> Self {
        Self { sound: Some(occluder), ..self }
    }
}

#[derive(SystemParam)]
pub(crate) struct Substances<'w, 's>(Query<'w, 's, &'static Substance>);

impl Substances<'_, '_> {
    fn of<T>(&self, collider: ColliderRef, field: fn(&Substance) -> Option<T>) -> Option<T> {
        self.0.get(collider.entity).ok().and_then(field)
    }

    pub fn bullets(&self, collider: ColliderRef) -> Response {
        self.of(collider, |own| own.bullets).unwrap_or(Response::Stop)
    }

    pub fn stops_blades(&self, collider: ColliderRef) -> bool {
        self.of(collider, |own| own.stops_blades).unwrap_or(collider.owner.is_none())
    }

    pub fn sight(&self, collider: ColliderRef) -> Occluder<Entity> {
        self.of(collider, |own| own.sight)
            .unwrap_or(collider.owner.map_or(Occluder::Opaque, Occluder::Body))
    }

    pub fn sound(&self, collider: ColliderRef) -> Occluder<Entity> {
        let usual = if collider.owner.is_some() { 1.0 } else { WALL_TO_SOUND };
        self.of(collider, |own| own.sound).unwrap_or(Occluder::Passes(usual))
    }
}
