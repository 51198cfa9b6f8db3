//! Scenes, histories, the other worlds, and overlaps.

use super::kit::{MOTIONS, THERE, drawn, scene};
use super::table::{Answer, Input, answer, change_as_seen, feed, unless_empty};
use crate::worlds::broad_phase::Engine;
use hitsense::overlap::{self, OverlapTracker, PairCache, Rect};
use hitsense::parry3d::shape::TriMesh;
use hitsense::{
    Aabb, Collider, ColliderId, FnWorld, History, Joined, Pose, PreparedShape, Ray, RayWorld,
    Recorded, Scene, ShapeWorld, SharedShape, SolidMesh, Sweep, Vec2, Vec3,
};
use std::fmt::Debug;
use std::ops::ControlFlow;

const GOOD_RAY: Ray = Ray::new(Vec3::ZERO, Vec3::new(20.0, 0.0, 0.0));

fn feed_rays<W: RayWorld<Id: Debug>>(world: &W) {
    feed(|input| {
        let (ray, mut hits) = (input.ray(), Vec::new());
        world.cast_all(&ray, &|_| true, &mut hits);
        // A bad ray must not disturb its neighbours in a batch.
        let rays: [Ray; 40] = std::array::from_fn(|index| if index == 7 { ray } else { GOOD_RAY });
        let (mut firsts, mut blocked) = ([None; 40], [false; 40]);
        world.cast_batch(&rays, &|_, _| true, &mut firsts);
        world.any_hit_batch(&rays, &|_, _| true, &mut blocked);
        for ((ray, first), blocked) in rays.iter().zip(firsts).zip(blocked).skip(6).take(3) {
            assert_eq!(first, world.cast(ray, &|_| true));
            assert_eq!([blocked, world.any_hit(ray, &|_| true)], [first.is_some(); 2]);
        }
        hits.extend(firsts[7]);
        unless_empty(hits)
    });
    feed(|input| answer(world.cast(&input.ray().leaving(), &|_| true)));
    feed(|input| {
        let mut after = world.cast(&GOOD_RAY, &|_| true).unwrap();
        after.fraction = input.any(after.fraction);
        [after.point.x, after.normal.x] = [input.any(after.point.x), input.any(after.normal.x)];
        answer(world.cast_after(&input.ray(), &after, &|_| true))
    });
}

fn feed_world<W: ShapeWorld<Id: Debug>>(world: &W) {
    feed_rays(world);
    for is_ball in [true, false] {
        feed(|input| {
            // A bad sweep must not disturb its neighbour in a batch.
            let sweep = input.sweep(is_ball);
            let sweeps = [sweep, sweep.leaving(), Sweep::ball(GOOD_RAY.from, GOOD_RAY.to, 0.1)];
            let mut hits = [None; 3];
            world.sweep_batch(&sweeps, &|_, _| true, &mut hits);
            assert_eq!(hits, sweeps.map(|sweep| world.sweep(&sweep, &|_| true)));
            unless_empty(hits[..2].iter().flatten().collect())
        });
    }
    feed(|input| {
        let (shape, mut ids) = (input.capsule(), Vec::new());
        let (probe, mut found) = (Collider::new(&shape, input.pose(THERE)), Vec::new());
        world.overlaps(&probe, &|_| true, &mut ids).unwrap();
        world.overlaps_batch(&[probe], &|_, _| true, &mut found).unwrap();
        assert!(found.iter().map(|(_, id)| id).eq(&ids));
        unless_empty(ids)
    });
    feed(|input| {
        // A visit may give colliders that are not in the box, so no box must be refused.
        let [min, max] = [-9.0, 9.0].map(|side| [side; 3].map(|each| input.any(each)).into());
        let mut found = Vec::new();
        world.visit(Aabb::new(min, max), &mut |collider| {
            found.push(collider.id);
            ControlFlow::Continue(())
        });
        unless_empty(found)
    });
}

#[test]
fn a_scene_and_a_view() {
    feed_world(&scene());
    feed_world(&scene().view(1));
}

#[test]
fn a_slice_a_join_and_a_closure() {
    let slice = [(Pose::from_translation(THERE * 2.5), SharedShape::ball(1.0))];
    feed_world(&[(Pose::from_translation(THERE), SharedShape::ball(1.0)), slice[0].clone()]);
    feed_world(&Joined(scene(), slice));
    let scene = scene();
    feed_rays(&FnWorld::new(|ray, keep| scene.cast(ray, keep)));
}

#[test]
fn an_engines_tree() {
    let ball = |at| (Pose::from_translation(at).into(), SharedShape::ball(1.0));
    feed_world(&Engine::<true>::world(vec![ball(THERE), ball(THERE * 2.5)], |all| all));
}

#[cfg(feature = "rapier")]
#[test]
fn rapier() {
    use hitsense::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
    let mut physics = PhysicsWorld::new();
    for center in [THERE, THERE * 2.0] {
        physics.insert_collider(ColliderBuilder::ball(1.0).translation(center), None);
    }
    physics.step();
    feed_world(&hitsense::RapierWorld::new(physics.query_pipeline()));
}

#[test]
fn a_recorded_world_and_its_drawing() {
    let world = Recorded::new(scene());
    feed_world(&world);
    let lines = drawn(|draw| world.take().iter().for_each(|query| query.draw(draw)));
    assert!(!lines.is_empty());
    assert_eq!(lines.as_flattened().iter().find(|end| !end.is_finite()), None);
}

#[test]
fn a_history() {
    let recorded = |input: &Input, times: [f32; 2]| {
        let (scene, mut history) = (scene(), History::new(input.count(4, 1 << 24)).ok()?);
        for time in times {
            let observe = |history: &History| format!("{:?}", history.window());
            change_as_seen(&mut history, observe, |history| history.record(time.into(), &scene))?;
        }
        Some(history)
    };
    feed(|input| {
        let [first, asked, last] = [1.0, 1.5, 2.0].map(|at| input.within(at, f32::MIN..=f32::MAX));
        // A ten-thousandth of a frame outside the window is the rounding of a clock.
        let share = (f64::from(asked) - f64::from(first)) / (f64::from(last) - f64::from(first));
        input.must(first < last && (-1e-4..=1.0 + 1e-4).contains(&share));
        answer(recorded(input, [first, last])?.at(asked.into()).ok()?.cast(&GOOD_RAY, &|_| true))
    });
    feed(|input| {
        let mut history = recorded(input, [1.0, 2.0])?;
        history.truncate(input.any(1.5).into());
        answer(Some(history.window()))
    });
    let mut history = History::new(1).unwrap();
    history.record(0.0, &scene()).unwrap();
    feed_world(&history.at(0.0).unwrap());
}

/// Makes an edit, and then asks about the scene.
fn edit(call: impl FnOnce(&mut Scene, ColliderId) -> hitsense::Result<()>) -> Answer {
    let observe = |scene: &Scene| {
        let colliders = Vec::from_iter(scene.iter().map(|(id, ())| scene.collider(id)));
        let hit = scene.cast(&GOOD_RAY.during(0.0..1.0), &|_| true);
        format!("{colliders:?} {:?} {hit:?}", scene.save_ids())
    };
    let mut scene = scene();
    let id = scene.iter().next().unwrap().0;
    change_as_seen(&mut scene, observe, |scene| call(scene, id))?;
    let mut events = Vec::new();
    OverlapTracker::new().step(&scene, |_, _| true, &mut events).unwrap();
    Some(format!("{} {events:?}", observe(&scene)))
}

#[test]
fn edits_to_a_scene() {
    let ball = |input: &Input| SharedShape::ball(input.amount(1.0));
    feed(|input| edit(|scene, _| scene.insert(ball(input), input.pose(THERE), ()).map(drop)));
    feed(|input| edit(|scene, id| scene.move_to(id, input.pose(THERE))));
    feed(|input| edit(|scene, id| scene.teleport(id, input.pose(THERE))));
    feed(|input| edit(|scene, id| scene.set_shape(id, ball(input))));
    feed(|input| {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| input.point(corner));
        let faces = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
        // parry's own tree is not ours to answer for.
        corners
            .iter()
            .all(|corner| corner.abs().max_element() < 1e15 && corner.is_finite())
            .then_some(())?;
        let solid = SolidMesh::new(TriMesh::new(corners.into(), faces).ok()?).ok()?;
        let shape = PreparedShape::new(SharedShape::new(solid)).ok()?;
        edit(|scene, id| scene.set_prepared_shape(id, shape))
    });
    feed(|input| {
        let shape = PreparedShape::new(ball(input)).ok()?;
        edit(|scene, _| scene.insert_prepared(shape, input.pose(THERE), ()).map(drop))
    });
    feed(|input| {
        unless_empty(drawn(|to| Collider::new(&*ball(input), input.pose(THERE)).draw(to)))
    });
    for kind in 0..MOTIONS {
        feed(|input| edit(|scene, id| scene.set_motion(id, input.motion(kind))));
    }
    feed(|input| {
        edit(|scene, _| {
            let colliders = scene.iter().map(|(id, ())| (id, ball(input), input.pose(THERE), ()));
            Scene::restore(&scene.save_ids(), colliders).map(|restored| *scene = restored)
        })
    });
}

#[test]
fn rectangles_and_boxes() {
    let rect = |input: &Input| {
        let rect = Rect::from_min_max(input.flat_point(-Vec2::ONE), input.flat_point(Vec2::ONE));
        input.must(rect.min.cmple(rect.max).all());
        rect
    };
    feed(|input| answer(rect(input).contains(input.flat_point(Vec2::ZERO)).then_some(())));
    feed(|input| {
        let (rects, mut memory) = ([rect(input), rect(input)], PairCache::new());
        let overlap = rects[0].overlaps(&rects[1]);
        assert_eq!(overlap::pairs(&rects, &mut memory).unwrap().len(), usize::from(overlap));
        let between = overlap::pairs_between(&rects[..1], &rects[1..], &mut memory).unwrap();
        assert_eq!(between.len(), usize::from(overlap));
        answer(overlap.then_some(()))
    });
    feed(|input| {
        let bounds = Aabb::new(input.point(-Vec3::ONE), input.point(Vec3::ONE));
        let boxes = [bounds, Aabb::new(Vec3::ZERO, Vec3::ONE)];
        unless_empty(overlap::pairs(&boxes, &mut PairCache::new()).unwrap().to_vec())
    });
    feed(|input| {
        let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
        let touching = [0u32, 1].map(|id| (id, Rect::default()));
        tracker.step_rects(touching, |_, _| true, &mut events).unwrap();
        let rects = [1, 2].map(|id| (id, rect(input)));
        let observe =
            |tracker: &OverlapTracker<_>| format!("{:?}", Vec::from_iter(tracker.pairs()));
        change_as_seen(&mut tracker, observe, |all| {
            all.step_rects(rects, |_, _| true, &mut events)
        })?;
        answer(Some(events))
    });
}

#[test]
fn pushes() {
    let scene = scene();
    for is_traced in [false, true] {
        feed(|input| {
            let (point, fraction) = (input.point(THERE), input.fraction(0.5));
            answer(support::route::routed(&scene, is_traced).carry(point, fraction, &|_| true).ok())
        });
        feed(|input| {
            let [a, b] = [0.0, 0.4].map(|y| input.point(THERE + Vec3::new(0.55, y, 0.0)));
            let body = hitsense::Capsule::new(a, b, input.amount(0.2));
            answer(support::route::routed(&scene, is_traced).push_out(
                &body,
                input.amount(1.0),
                &|_| true,
            ))
        });
    }
}
