//! The rules of a world that shows its shapes.

use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;

use super::rays::check_rays;
use super::rules::{Rule, SOLIDS, THROUGH, Violation, require};
use crate::base::tolerance::CONFORMANCE;
use crate::geometry::collider::Collider;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::world::shape_world::ShapeWorld;

/// Runs [`check_rays`], and then checks the rules of a [`ShapeWorld`].
///
/// # Errors
/// The first rule that the world breaks.
pub fn check_shapes<W: ShapeWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    check_rays(world, ids)?;
    for (id, solid) in ids.into_iter().zip(SOLIDS) {
        let hit = world.collider(id).and_then(|collider| collider.cast(&THROUGH));
        let right = hit.is_some_and(|hit| {
            hit.id == id
                && (hit.point.x - (solid.center.x - solid.half_extents.x)).abs() <= CONFORMANCE
        });
        require(
            right,
            Rule::Colliders,
            &THROUGH,
            "each solid's collider should have its id, shape and pose",
        )?;

        // A box that only clips the solid's corner.
        let corner = solid.center + solid.half_extents;
        let (diagonal, mut visits) = (Ray::new(corner - 0.1, corner + 0.1), 0);
        world.visit(Aabb::new(diagonal.from, diagonal.to), &mut |collider| {
            visits += usize::from(collider.id == id);
            ControlFlow::Continue(())
        });
        require(
            visits == 1,
            Rule::Visits,
            &diagonal,
            "a solid that reaches into the box should be visited once",
        )?;
    }
    let mut visits = 0;
    world.visit(Aabb::new(THROUGH.from, THROUGH.to), &mut |_| {
        visits += 1;
        ControlFlow::Break(())
    });
    require(visits == 1, Rule::Visits, &THROUGH, "the visit should stop at the first Break")?;
    let swept = world.sweep(&Sweep::ball(THROUGH.from, THROUGH.to, 0.5), &|id| id != ids[1]);
    require(
        swept.is_some_and(|hit| hit.id == ids[0]),
        Rule::MethodsAgree,
        &THROUGH,
        "sweep should touch the first solid that the filter accepts",
    )
}

/// Checks a world that [knows motion](crate::RayWorld::knows_motion). `id` must be a solid collider
/// that moves in this step. Move it by several times its size, so that the check catches a world
/// that searches only the end pose.
///
/// # Errors
/// If it breaks [`Rule::Motions`].
pub fn check_motion<W: ShapeWorld + ?Sized>(world: &W, id: W::Id) -> Result<(), Violation> {
    let collider = world.collider(id).filter(|collider| !collider.motion.is_still());
    let holds = world.knows_motion() && collider.is_some();
    require(
        holds,
        Rule::Motions,
        &THROUGH,
        "knows_motion should be true, and the collider should move",
    )?;
    let Some(Collider { shape, motion, .. }) = collider else { return Ok(()) };
    let holds = world.motion_of(id).is_none_or(|own| own == motion);
    require(holds, Rule::Motions, &THROUGH, "motion_of should give the collider's own motion")?;

    [0.0, 0.5, 1.0].into_iter().try_for_each(|when| {
        let then = motion.pose_at(when).map(|pose| Collider::new(shape, pose));
        let point = then.and_then(|then| then.nearest_point(then.bounds()?.center()));
        let point = point.unwrap_or(Vec3::NAN);
        let ray = Ray::new(point - CONFORMANCE, point + CONFORMANCE).during(when..when);
        let mut visits = 0;
        world.visit(Aabb::new(ray.from, ray.to), &mut |collider| {
            visits += usize::from(collider.id == id);
            ControlFlow::Continue(())
        });
        require(
            visits == 1,
            Rule::Motions,
            &ray,
            "a collider should be visited all along its way",
        )?;
        let hits = world.any_hit(&ray, &|other| other == id);
        require(
            hits,
            Rule::Motions,
            &ray,
            "it should hit the collider where that is at the ray's time",
        )
    })
}
