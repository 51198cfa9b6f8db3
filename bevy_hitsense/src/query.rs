//! The one system parameter for queries.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::broad_phase::ExactWorld;
use hitsense::vision::Occluder;
use hitsense::{Collider, ColliderId, Joined, JoinedId, Past, SceneView, ShapeWorld, Stamp};

use crate::aliases::Aliases;
use crate::collider_ref::ColliderRef;
use crate::colliders::{HITBOXES, WALLS};
use crate::engines::walls::Walls;
use crate::lag::HitHistory;
use crate::named::named_world;
use crate::rewound::Rewound;
use crate::substance::Substances;

/// The engine's colliders joined with the hitboxes and obstacles, as of the last fixed step. It is a
/// [`ShapeWorld`], so every query and system of hitsense takes it. Triggers are left out, and so are
/// sensors that have no [`Substance`](crate::Substance).
///
/// ```
/// use bevy::prelude::*;
/// use bevy_hitsense::hitsense::Ray;
/// use bevy_hitsense::prelude::*;
///
/// fn crosshair(world: HitQuery, camera: Single<&Transform>) {
///     let ray = Ray::new(camera.translation, camera.transform_point(Vec3::NEG_Z * 100.0));
///     if let Some(owner) = world.cast(&ray, &|_| true).and_then(|hit| hit.id.owner) {
///         info!("aiming at {owner}");
///     }
/// }
/// # bevy::ecs::system::assert_is_system(crosshair);
/// ```
#[derive(SystemParam)]
pub struct HitQuery<'w, 's> {
    pub(crate) walls: Walls<'w, 's>,
    pub(crate) substances: Substances<'w, 's>,
    pub(crate) history: Res<'w, HitHistory>,
    /// There are some only while a pool is stepped.
    pub(crate) aliases: Local<'s, Aliases>,
}

type EitherId = JoinedId<ColliderRef, ColliderId>;

impl<'w, 's> HitQuery<'w, 's> {
    /// What a collider does to a line of sight or a blast, by its owner, its body and its
    /// [`Substance`](crate::Substance).
    pub fn occluder(&self, collider: ColliderRef) -> Occluder<Entity> {
        self.substances.sight(collider)
    }

    /// The world as someone with this [`Lag`](crate::Lag) saw it: the hitboxes as they were so many seconds ago,
    /// among today's walls. It is the present while nobody has that component.
    pub fn rewound(&self, lag: f32) -> impl ShapeWorld<Id = ColliderRef> {
        self.with_past(self.history.step_seen(lag))
    }

    /// The walls, with the hitboxes of a `past` if there is one, and otherwise the present ones.
    pub(crate) fn with_past<'a>(&'a self, past: Option<Past<'a>>) -> Rewound<'a, 'w, 's> {
        self.with_pasts(if past.is_some() { WALLS } else { WALLS | HITBOXES }, past)
    }

    /// The engines' walls, these `layers` of the scene, and the `pasts`.
    pub(crate) fn with_pasts<'a>(
        &'a self,
        layers: u32,
        pasts: impl IntoIterator<Item = Past<'a>>,
    ) -> Rewound<'a, 'w, 's> {
        Rewound::new(&self.walls, &self.aliases, layers, pasts)
    }

    fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    fn scene(&self) -> SceneView<'_> {
        self.walls.own.solids()
    }

    fn joined(&self) -> Joined<ExactWorld<&Walls<'w, 's>>, SceneView<'_>> {
        Joined(ExactWorld(&self.walls), self.scene())
    }

    #[inline]
    fn name(&self, id: EitherId) -> ColliderRef {
        match id {
            JoinedId::First(name) => name,
            JoinedId::Second(id) => self.walls.own.name(id),
        }
    }

    fn unname(id: ColliderRef) -> EitherId {
        id.own.map_or(JoinedId::First(id), JoinedId::Second)
    }

    fn shape(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        match id.own {
            Some(own) => Some(self.walls.own.scene.collider(own)?.with_id(id)),
            None => self.walls.collider(id.entity),
        }
    }

    /// The plugin begins each step itself, so there is no call that a game could leave out.
    fn past_stamps(&self, _: &mut dyn FnMut(Stamp)) {}
}

/// Asks the joined world, or the scene alone if no engine is running.
macro_rules! ask {
    ($query:ident, |$world:ident, $name:ident| $body:expr) => {
        if $query.walls.has_engine() {
            let ($world, $name) = ($query.joined(), |id| $query.name(id));
            $body
        } else {
            let ($world, $name) = ($query.scene(), |id| $query.walls.own.name(id));
            $body
        }
    };
}

named_world!(HitQuery<'_, '_>, ask);
