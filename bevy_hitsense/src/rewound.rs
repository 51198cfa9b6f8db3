//! Today's walls, with hitboxes as they were at one or more earlier times.
//!
//! Swings whose wielders have different lags must be stepped together, so that they can parry each other. So one
//! world holds each of their pasts, and each swing ignores the hitboxes of the others.

use std::ops::ControlFlow;

use hitsense::broad_phase::ExactWorld;
use hitsense::{
    Aabb, Collider, ColliderId, Hit, Hitbox, Joined, JoinedId, Key, Motion, Past, Ray, RayWorld,
    SceneView, ShapeWorld, Stamp,
};
use smallvec::SmallVec;

use crate::aliases::Aliases;
use crate::collider_ref::ColliderRef;
use crate::engines::walls::Walls;
use crate::named::named_world;

/// The scene, which is view 0, and then each past. A collider has the same key in all of them, so that a late bullet
/// knows what it has passed when it reaches the present.
pub(crate) struct Views<'a> {
    present: SceneView<'a>,
    pasts: SmallVec<[Past<'a>; 1]>,
}

type ViewId = (u32, ColliderId);

impl Views<'_> {
    fn each(&self) -> impl Iterator<Item = (u32, &dyn ShapeWorld<Id = ColliderId>)> {
        let pasts = self.pasts.iter().map(|past| past as &dyn ShapeWorld<Id = ColliderId>);
        (0..).zip([&self.present as _].into_iter().chain(pasts))
    }

    fn get(&self, view: u32) -> Option<&dyn ShapeWorld<Id = ColliderId>> {
        self.each().nth(view as usize).map(|(_, world)| world)
    }
}

impl RayWorld for Views<'_> {
    type Id = ViewId;

    fn key(&self, (_, id): ViewId) -> Key {
        self.present.key(id)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(ViewId) -> bool) -> Option<Hit<ViewId>> {
        let hits = self.each().filter_map(|(view, world)| {
            world.cast(ray, &|id| keep((view, id))).map(|hit| hit.with_id((view, hit.id)))
        });
        hits.min_by(|one, other| one.fraction.total_cmp(&other.fraction))
    }

    fn hitbox(&self, (view, id): ViewId) -> Option<Hitbox> {
        self.get(view)?.hitbox(id)
    }

    fn hitbox_at(&self, (view, id): ViewId, fraction: f32) -> Option<Hitbox> {
        self.get(view)?.hitbox_at(id, fraction)
    }

    fn motion_of(&self, (view, id): ViewId) -> Option<Motion> {
        self.get(view)?.motion_of(id)
    }

    fn shape_of(&self, id: ViewId) -> Option<Collider<'_, ViewId>> {
        self.collider(id)
    }

    fn knows_motion(&self) -> bool {
        true
    }

    fn is_watertight(&self) -> bool {
        true
    }
}

impl ShapeWorld for Views<'_> {
    fn collider(&self, (view, id): ViewId) -> Option<Collider<'_, ViewId>> {
        Some(self.get(view)?.collider(id)?.with_id((view, id)))
    }

    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, ViewId>) -> ControlFlow<()>) {
        _ = self.each().try_for_each(|(view, world)| {
            let mut flow = ControlFlow::Continue(());
            world.visit(bounds, &mut |collider| {
                flow = found(collider.with_id((view, collider.id)));
                flow
            });
            flow
        });
    }
}

type Inner<'a, 'w, 's> = Joined<ExactWorld<&'a Walls<'w, 's>>, Views<'a>>;

pub(crate) struct Rewound<'a, 'w, 's>(Inner<'a, 'w, 's>, &'a Aliases);

impl<'a, 'w, 's> Rewound<'a, 'w, 's> {
    /// The engines' walls, these `layers` of the scene, and the `pasts`.
    pub fn new(
        walls: &'a Walls<'w, 's>,
        aliases: &'a Aliases,
        layers: u32,
        pasts: impl IntoIterator<Item = Past<'a>>,
    ) -> Self {
        let (present, pasts) = (walls.own.scene.view(layers), pasts.into_iter().collect());
        Self(Joined(ExactWorld(walls), Views { present, pasts }), aliases)
    }

    fn aliases(&self) -> &Aliases {
        self.1
    }

    fn joined(&self) -> &Inner<'a, 'w, 's> {
        &self.0
    }

    fn name(&self, id: JoinedId<ColliderRef, ViewId>) -> ColliderRef {
        match id {
            JoinedId::First(name) => name,
            JoinedId::Second((past, id)) => {
                let (name, life) =
                    (self.0.0.0.own.name(id), |it: Option<Hitbox>| it.map(|it| it.life));
                // Someone who has respawned must not be hurt by a shot at where they died, so that is on no layer.
                let is_same_life = past == 0
                    || life(self.0.1.hitbox((past, id))) == life(self.0.0.0.own.scene.hitbox(id));
                ColliderRef { past, layers: if is_same_life { name.layers } else { 0 }, ..name }
            }
        }
    }

    fn unname(id: ColliderRef) -> JoinedId<ColliderRef, ViewId> {
        id.own.map_or(JoinedId::First(id), |own| JoinedId::Second((id.past, own)))
    }

    fn shape(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        Some(self.0.collider(Self::unname(id))?.with_id(id))
    }

    /// A pool learns from these how long a tick of the past is.
    fn past_stamps(&self, found: &mut dyn FnMut(Stamp)) {
        self.0.1.pasts.iter().for_each(|past| past.stamps(found));
    }
}

macro_rules! ask {
    ($rewound:ident, |$world:ident, $name:ident| $body:expr) => {{
        let ($world, $name) = ($rewound.joined(), |id| $rewound.name(id));
        $body
    }};
}

named_world!(Rewound<'_, '_, '_>, ask);
