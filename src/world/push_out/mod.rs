//! The least push that frees a ball or a capsule.

mod obstacles;
mod search;
mod traced;

use glam::Vec3;
use parry3d::shape::Capsule;

use super::shape_world::{ShapeWorld, visit_kept};
use crate::base::check;
use crate::geometry::shape::convex::validate_capsule;
use obstacles::{Body, Surroundings};

/// See [`ShapeWorld::push_out`]. Only this much is compiled for each kind of world.
pub(super) fn push_out<W: ShapeWorld + ?Sized>(
    world: &W,
    body: &Capsule,
    max_push: f32,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Vec3> {
    validate_capsule(body).and(check::amount("max_push", max_push)).ok()?;
    let surroundings = Surroundings {
        visit: &|bounds, found| {
            visit_kept(world, bounds, keep, |collider| {
                found(world.key(collider.id), &collider.with_id(()))
            });
        },
        cast: &|ray, also| {
            let hit = world
                .cast(ray, &|id| also(world.key(id), world.collider(id).is_some()) && keep(id))?;
            Some(hit.with_id(world.key(hit.id)))
        },
        shows_every_shape: world.shows_every_shape(),
        known: Default::default(),
    };
    let body =
        Body { ends: [body.segment.a.into(), body.segment.b.into()], radius: body.radius.into() };
    search::least_push(&surroundings, body, max_push.into()).map(|push| push.as_vec3())
}
