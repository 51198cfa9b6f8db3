//! The rules of a world of rays.

use alloc::vec::Vec;

use glam::Vec3;

use super::rules::{Rule, SOLIDS, THROUGH, Violation, require};
use crate::base::tolerance::CONFORMANCE;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::ray_world::RayWorld;

/// Checks a world that holds only the [`SOLIDS`], whose `ids` are in the same order.
///
/// # Errors
/// The first rule that the world breaks.
pub fn check_rays<W: RayWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    let [a, b, c] = ids.map(|id| world.key(id));
    require(
        a != b && b != c && a != c,
        Rule::DistinctKeys,
        &THROUGH,
        "the three solids should have three keys",
    )?;
    check_nearest(world, ids)?;
    check_starts(world, ids)?;
    check_methods(world, ids)
}

fn check_nearest<W: RayWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    let backward = Ray::new(THROUGH.to, THROUGH.from);
    for (ray, order, side) in [(THROUGH, [1, 0, 2], -1.0), (backward, [2, 0, 1], 1.0)] {
        for passed in 0..=3 {
            let hit =
                world.cast(&ray, &|id| !order[..passed].iter().any(|&solid| ids[solid] == id));
            let right = hit.map(|hit| hit.id) == order.get(passed).map(|&solid| ids[solid]);
            require(
                right,
                Rule::NearestAcceptedHit,
                &ray,
                "it should hit the first solid that the filter accepts, or none if there is none",
            )?;
            let Some((hit, solid)) = hit.zip(order.get(passed).map(|&solid| SOLIDS[solid])) else {
                continue;
            };

            let fraction = (solid.center.x + side * solid.half_extents.x - ray.from.x)
                / (ray.to.x - ray.from.x);
            let placed =
                |point: Vec3| point.distance(ray.from.lerp(ray.to, fraction)) <= CONFORMANCE;
            let right = placed(hit.point) && placed(ray.from.lerp(ray.to, hit.fraction));
            require(
                right,
                Rule::FractionAndPoint,
                &ray,
                "the point, and the fraction of the way along, should be on the solid's near face",
            )?;
            require(
                hit.normal.distance(Vec3::X * side) <= CONFORMANCE,
                Rule::Normals,
                &ray,
                "the normal should be the near face's, of unit length",
            )?;
            require(
                matches!(hit.face, Face::Front | Face::Unknown),
                Rule::InsideStarts,
                &ray,
                "from outside, the face should be Front or Unknown",
            )?;
        }
    }
    for ray in [
        Ray::new(Vec3::ZERO, Vec3::X * 2.9),
        Ray::new(Vec3::X * 2.0, Vec3::ZERO),
        Ray::new(Vec3::X * 2.7, Vec3::X * 2.9),
    ] {
        require(
            world.cast(&ray, &|_| true).is_none(),
            Rule::FiniteSegment,
            &ray,
            "it should not reach any solid",
        )?;
    }
    let short = Ray::new(Vec3::X * 2.99, Vec3::X * 3.01);
    let halfway = world.cast(&short, &|_| true).is_some_and(|hit| (hit.fraction - 0.5).abs() < 0.1);
    require(halfway, Rule::FractionAndPoint, &short, "a short ray should hit halfway along")
}

fn check_starts<W: RayWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    let inside = SOLIDS[1].center + 0.25;
    for (to, rule) in [
        (Vec3::X * 16.0, Rule::InsideStarts),
        (inside + 0.1, Rule::InsideStarts),
        (inside, Rule::ZeroLength),
    ] {
        let ray = Ray::new(inside, to);
        let hit = world.cast(&ray, &|_| true);
        let at_start = |hit: &Hit<W::Id>| {
            hit.id == ids[1]
                && hit.fraction == 0.0
                && hit.face == Face::Inside
                && hit.point.distance(inside) <= CONFORMANCE
        };
        require(
            hit.as_ref().is_some_and(at_start),
            rule,
            &ray,
            "it should hit the solid that it starts in, at fraction 0, with Face::Inside",
        )?;
        let faces_ray = |hit: Hit<W::Id>| {
            (hit.normal.length() - 1.0).abs() <= CONFORMANCE && hit.normal.dot(to - inside) <= 0.0
        };
        require(
            hit.is_some_and(faces_ray),
            Rule::Normals,
            &ray,
            "from inside, the normal should still have unit length and face the ray",
        )?;
        let filtered = world.cast(&ray, &|id| id != ids[1]).is_none_or(|hit| hit.id != ids[1]);
        require(
            filtered,
            Rule::NearestAcceptedHit,
            &ray,
            "the filter should apply to a solid that the ray starts in",
        )?;
    }
    let outside = Ray::new(Vec3::X * 2.0, Vec3::X * 2.0);
    require(
        world.cast(&outside, &|_| true).is_none(),
        Rule::ZeroLength,
        &outside,
        "a point outside every solid should hit nothing",
    )?;

    let bad_ends = [Vec3::NAN, Vec3::new(f32::INFINITY, 0.0, 0.0), Vec3::X * 1e30];
    for ray in bad_ends.into_iter().flat_map(|bad| [Ray::new(inside, bad), Ray::new(bad, inside)]) {
        require(
            world.cast(&ray, &|_| true).is_none(),
            Rule::InvalidRays,
            &ray,
            "it should hit nothing: see Ray::is_valid",
        )?;
    }
    Ok(())
}

fn check_methods<W: RayWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    let agree = |holds, expected| require(holds, Rule::MethodsAgree, &THROUGH, expected);
    let in_order = [ids[1], ids[0], ids[2]];
    let mut all = Vec::from_iter(world.cast(&THROUGH, &|_| true));
    world.cast_all(&THROUGH, &|_| true, &mut all);
    agree(
        all.iter().map(|hit| hit.id).eq(in_order),
        "cast_all should replace its list with each solid once, nearest first",
    )?;
    let chain = core::iter::successors(all.first().copied(), |hit| {
        world.cast_after(&THROUGH, hit, &|_| true)
    });
    agree(
        chain.take(4).map(|hit| hit.id).eq(in_order),
        "cast_after should go on to each solid in turn, and then to none",
    )?;
    agree(
        world.any_hit(&THROUGH, &|id| id == ids[2]) && !world.any_hit(&THROUGH, &|_| false),
        "any_hit should honour its filter",
    )?;

    let keep = |ray: usize, id| ids.get(ray) == Some(&id);
    let (mut hits, mut blocked) = ([all.first().copied(); 4], [false, false, false, true]);
    world.cast_batch(&[THROUGH; 4], &keep, &mut hits);
    world.any_hit_batch(&[THROUGH; 4], &keep, &mut blocked);
    let answers =
        hits.map(|hit| hit.map(|hit| hit.id)) == [Some(ids[0]), Some(ids[1]), Some(ids[2]), None];
    agree(answers, "cast_batch should give its filter each ray's index, and write every answer")?;
    agree(
        blocked == [true, true, true, false],
        "any_hit_batch should give its filter each ray's index, and write every answer",
    )
}

/// Checks that a world also supports [leaving](Ray::leaving) rays. Set the world up as for
/// [`check_rays`]. A world that fails this check still works, but a point that lies on a surface is
/// then hidden by that surface.
///
/// # Errors
/// If it breaks [`Rule::LeavingRays`].
pub fn check_leaving<W: RayWorld + ?Sized>(world: &W, ids: [W::Id; 3]) -> Result<(), Violation> {
    let on_face = SOLIDS[1].center + Vec3::X * SOLIDS[1].half_extents.x;
    [
        (
            Vec3::X * 9.0,
            Some(ids[0]),
            "it should leave the solid that it starts on, and hit the next",
        ),
        (Vec3::Z * 9.0, None, "it should run along the face that it starts on"),
        (Vec3::NEG_X, Some(ids[1]), "it should hit the solid that it moves into"),
    ]
    .into_iter()
    .try_for_each(|(way, id, expected)| {
        let ray = Ray::new(on_face, on_face + way).leaving();
        let holds = world.cast(&ray, &|_| true).map(|hit| hit.id) == id
            && world.any_hit(&ray, &|_| true) == id.is_some();
        require(holds, Rule::LeavingRays, &ray, expected)
    })
}
