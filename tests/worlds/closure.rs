//! A world that can only cast one ray, and the methods that `RayWorld` builds on that.

use hitsense::{Face, FnWorld, Hit, Pose, Ray, RayWorld, SharedShape, Vec3};
use oracle::{Kind, Mesh};
use support::{any, for_all};

/// Metres. The promised accuracy.
const MILLIMETRE: f32 = 1e-3;

type Posed = [(Pose, SharedShape)];

/// An engine that says all it knows of a hit, or else only the fraction and the normal.
fn engine(shapes: &Posed, says_all: bool) -> impl RayWorld<Id = usize> {
    FnWorld::new(move |ray, keep| {
        let hit = shapes.cast(ray, keep)?;
        Some(if says_all { hit } else { Hit::on(ray, hit.id, hit.fraction, hit.normal) })
    })
}

fn all_hits<W: RayWorld + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
) -> Vec<Hit<W::Id>> {
    let mut hits = Vec::new();
    world.cast_all(ray, keep, &mut hits);
    hits
}

/// Asserts that both kinds of engine find the exact hits, as a list and one after another.
fn assert_finds_every_hit(shapes: &Posed, ray: &Ray, keep: &dyn Fn(usize) -> bool) -> usize {
    let exact = all_hits(shapes, ray, keep);
    for says_all in [true, false] {
        let world = engine(shapes, says_all);
        let chain =
            std::iter::successors(world.cast(ray, keep), |last| world.cast_after(ray, last, keep));
        let chain = chain.take(exact.len() + 1).collect();
        for (method, found) in [("cast_all", all_hits(&world, ray, keep)), ("cast_after", chain)] {
            let near = |(got, exact): (&Hit<usize>, &Hit<usize>)| {
                let travel = (got.fraction - exact.fraction).abs() * ray.from.distance(ray.to);
                got.id == exact.id && travel.max(got.point.distance(exact.point)) <= MILLIMETRE
            };
            let brief = |hits: &[Hit<usize>]| -> Vec<_> {
                hits.iter().map(|hit| (hit.id, hit.fraction, hit.face, hit.part)).collect()
            };
            assert!(
                found.len() == exact.len() && found.iter().zip(&exact).all(near),
                "{method}, says all: {says_all}, {ray:?}\n     got {:?}\nexpected {:?}",
                brief(&found),
                brief(&exact),
            );
        }
    }
    exact.len()
}

#[test]
fn casting_again_finds_the_exact_hits_among_convex_solids_and_sheets() {
    let sheets = [Kind::Triangle, Kind::TriangleMesh, Kind::TriangleMesh, Kind::HeightField];
    let kinds = [Kind::CONVEX_SOLIDS, &sheets].concat();
    let body = any::in_turn(kinds.iter().map(|&kind| (any::pose(1.5), any::shape_of(kind))));
    let rays = any::many(20..=20, [any::point(1.5), any::point(1.5)]);
    let mut hits = 0;
    for_all!(
        200,
        [
            rays = rays,
            bodies = any::many(kinds.len()..=kinds.len(), body),
            ignored = any::below(20)
        ],
        {
            let shapes: Vec<_> =
                bodies.iter().map(|(pose, shape)| (*pose, shape.build())).collect();
            for ray in rays.into_iter().map(|[from, to]| Ray::new(from, to)) {
                // The provided methods may pass over surfaces that are nearly in one place.
                let exact = all_hits(&shapes, &ray, &|_| true);
                let crowded = |pair: &[Hit<usize>]| {
                    pair[1].fraction > 0.0 && pair[0].point.distance(pair[1].point) < MILLIMETRE
                };
                // A surface at the very end of the ray is met or not as a shorter ray is rounded.
                let is_at_end = exact.last().is_some_and(|hit| hit.point.distance(ray.to) < 1e-6);
                if !exact.windows(2).any(crowded) && !is_at_end {
                    hits += assert_finds_every_hit(&shapes, &ray, &|id| id != ignored);
                }
            }
        }
    );
    assert!(hits > 500, "only {hits} hits");
}

fn along_x(
    shapes: impl IntoIterator<Item = (f32, SharedShape)>,
    origin: Vec3,
) -> (Vec<(Pose, SharedShape)>, Ray) {
    let placed =
        shapes.into_iter().map(|(x, shape)| (Pose::from_translation(origin + Vec3::X * x), shape));
    let from = origin + Vec3::new(0.0, 0.125, 0.25);
    (placed.collect(), Ray::new(from, from + Vec3::X * 16.0))
}

#[test]
fn casting_again_finds_the_next_wall_of_the_same_mesh_however_far_out() {
    for distance in [0.0, 1e3, 1e4] {
        let room = Mesh::cuboid(Vec3::splat(1.5)).shape();
        let (shapes, ray) =
            along_x([(4.0, room), (4.0, SharedShape::ball(0.5))], Vec3::X * distance);
        assert_eq!(assert_finds_every_hit(&shapes, &ray, &|_| true), 3);
    }
}

#[test]
fn casting_again_finds_every_collider_of_a_tie() {
    let cube = SharedShape::cuboid(1.0, 1.0, 1.0);
    let (shapes, ray) =
        along_x([4.0, 0.0, 4.0, 0.0, 4.0, 6.0].map(|x| (x, cube.clone())), Vec3::ZERO);
    assert_eq!(assert_finds_every_hit(&shapes, &ray, &|_| true), 6);
}

#[test]
fn casting_again_finds_a_later_part_of_a_compound() {
    let (parts, _) =
        along_x([2.0, 6.0].map(|x| (x, SharedShape::cuboid(0.5, 1.0, 1.0))), Vec3::ZERO);
    let (shapes, ray) = along_x([(0.0, SharedShape::compound(parts))], Vec3::ZERO);
    assert_eq!(assert_finds_every_hit(&shapes, &ray, &|_| true), 2);
}

#[test]
fn casting_again_finds_hundreds_of_nested_solids() {
    let shells = (0..200).map(|shell| (8.0, SharedShape::ball(1.0 + shell as f32 / 50.0)));
    let (shapes, ray) = along_x(shells, Vec3::ZERO);
    assert_eq!(all_hits(&engine(&shapes, false), &ray, &|_| true).len(), 200);
}

#[test]
fn the_provided_batches_answer_each_ray_under_its_own_filter() {
    let (shapes, ray) = along_x([2.0, 4.0, 6.0].map(|x| (x, SharedShape::ball(0.5))), Vec3::ZERO);
    let (world, keep) = (engine(&shapes, false), |index, id| id == index);
    let (mut hits, mut blocked) = ([None; 5], [true; 5]);
    world.cast_batch(&[ray; 4], &keep, &mut hits);
    world.any_hit_batch(&[ray; 4], &keep, &mut blocked);
    assert_eq!(hits.map(|hit| hit.map(|hit| hit.id)), [Some(0), Some(1), Some(2), None, None]);
    assert_eq!(blocked, [true, true, true, false, true], "the last has no ray, and is left alone");
    assert!(!world.knows_motion());
}

#[test]
fn the_closure_never_sees_a_ray_that_is_not_valid() {
    let world = FnWorld::new(|ray, _| -> Option<Hit<u32>> { panic!("saw {ray:?}") });
    let good = Ray::new(Vec3::ZERO, Vec3::X);
    for ray in
        [Ray::new(Vec3::NAN, Vec3::X), Ray::new(Vec3::X, Vec3::X * 1e30), good.during(0.5..2.0)]
    {
        assert!(world.cast(&ray, &|_| true).is_none() && !world.any_hit(&ray, &|_| true));
        assert!(world.cast_after(&ray, &Hit::on(&good, 0, 0.5, Vec3::X), &|_| true).is_none());
        assert_eq!(all_hits(&world, &ray, &|_| true), []);
    }
}

#[test]
fn casting_again_ends_on_an_engine_that_ignores_the_filter() {
    for fraction in [0.0, 0.5, 1.0] {
        let world = FnWorld::new(|ray, _| Some(Hit::on(ray, 7u32, fraction, Vec3::X)));
        let hits = all_hits(&world, &Ray::new(Vec3::ZERO, Vec3::X * 100.0), &|_| true);
        assert!(hits[0].fraction == fraction && hits.is_sorted_by_key(|hit| hit.fraction));
    }
}

#[test]
fn an_engine_hit_is_tidied() {
    let ray = Ray::new(Vec3::ZERO, Vec3::X * 4.0);
    let tidied = |fraction, normal| {
        let hit = Hit::on(&ray, (), fraction, normal);
        (hit.fraction, hit.point.x, hit.normal, hit.face)
    };
    for normal in [Vec3::X * 3.0, Vec3::NEG_X, Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(tidied(0.25, normal), (0.25, 1.0, Vec3::NEG_X, Face::Unknown));
    }
    assert_eq!(tidied(-0.5, Vec3::X), (0.0, 0.0, Vec3::NEG_X, Face::Inside));
    assert_eq!(tidied(1.5, Vec3::X), (1.0, 4.0, Vec3::NEG_X, Face::Unknown));
    assert!((0.0..=1.0).contains(&tidied(f32::NAN, Vec3::X).0));
}
