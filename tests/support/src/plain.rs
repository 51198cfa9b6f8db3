//! A plain loop over colliders, which a world must agree with bit for bit, but for normals in seams.

use crate::any::{Probe, Queries};
use crate::exposed::{SAME_FACE, Surroundings};
use crate::near::MILLIMETRE;
use crate::stage::Stage;
use hitsense::parry3d::{bounding_volume::BoundingVolume, shape::Cuboid};
use hitsense::{Aabb, Collider, Face, Hit, Motion, Pose, Ray, ShapeWorld, SharedShape, Sweep};
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::ControlFlow;

/// Metres. With no other collider this near, a hit must have the very normal that its own gives.
const SEAM_REACH: f32 = 0.051;
/// Metres. Far beyond 10 km the accuracy is worse than this, and whole shapes fit within it. No
/// oracle can then say which face is at a point.
const COARSEST_ACCURACY: f32 = 0.02;
/// The turn of a ray of that length whose ends are rounded to `f32` at 10 km, in radians.
const FACING_ERROR: f32 = 0.02;

/// What a world holds, in the order of its keys.
#[derive(Clone)]
pub struct Plain<Id>(pub Vec<(Id, Motion, SharedShape)>);

/// A hit in a form that tells 0 from -0.
fn bits<Id: Copy>(hit: &Hit<Id>) -> (Id, u32, [[u32; 3]; 2], Face, Option<u32>) {
    let vectors = [hit.point, hit.normal].map(|vector| vector.to_array().map(f32::to_bits));
    (hit.id, hit.fraction.to_bits(), vectors, hit.face, hit.part)
}

#[track_caller]
fn assert_same<Id: Copy + Eq + Debug>(got: &[Hit<Id>], expected: &[Hit<Id>], query: impl Debug) {
    let same = got.iter().map(bits).eq(expected.iter().map(bits));
    assert!(same, "{query:?}\n     got {got:?}\nexpected {expected:?}");
}

/// Keeps everything for an even query, and for an odd one a half that differs between queries.
fn keeps(query: usize, id: impl Hash) -> bool {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    query.is_multiple_of(2) || hasher.hash_one((query, id)).is_multiple_of(2)
}

/// The first of the earliest hits, so the one with the least key.
fn earliest<Id>(hits: impl Iterator<Item = Hit<Id>>) -> Option<Hit<Id>> {
    hits.reduce(|best, hit| if hit.fraction < best.fraction { hit } else { best })
}

/// Whether a collider is in the box at any of a few moments of the step.
fn enters<Id: Copy>(collider: &Collider<Id>, bounds: &Aabb) -> bool {
    // Rounding the box to a centre and a size, or a pose to `f32`, must not make it reach farther.
    let rounding = (bounds.center().length() + 10.0) * 4.0 * f32::EPSILON;
    let shape = Cuboid::new(bounds.half_extents() - rounding);
    let region = Collider::new(&shape, Pose::from_translation(bounds.center()));
    let mut poses = (0..=8).map(|step| collider.motion.pose_at(step as f32 / 8.0).unwrap());
    collider.bounds().unwrap().intersects(bounds)
        && poses.any(|pose| Collider::new(collider.shape, pose).overlaps(&region).unwrap())
}

impl<Id: Copy + Eq + Hash + Debug> Plain<Id> {
    fn colliders(&self, query: usize) -> impl Iterator<Item = Collider<'_, Id>> {
        let kept = self.0.iter().filter(move |(id, ..)| keeps(query, id));
        kept.map(|(id, motion, shape)| Collider::new(&**shape, *motion).with_id(*id))
    }

    /// Asks `count` rays, and a quarter as many of each other query. Returns how many rays hit.
    pub fn check(&self, world: &dyn ShapeWorld<Id = Id>, stage: &mut Stage, count: usize) -> usize {
        for query in 0..count / 4 {
            let (sweep, shape, motion) = (stage.sweep(), stage.shape(), stage.motion());
            let half = stage.random.point(1.0).abs() * stage.random.scale(0.01, 3.0);
            self.check_shapes(world, query, sweep, &Collider::new(&*shape, motion));
            self.check_visit(world, Aabb::from_half_extents(stage.point(), half));
        }
        self.check_rays(world, &stage.rays(count))
    }

    /// Asks every query. Returns how many rays hit.
    pub fn check_all(&self, world: &dyn ShapeWorld<Id = Id>, queries: &Queries) -> usize {
        for (query, Probe { sweep, shape, motion, bounds }) in queries.probes.iter().enumerate() {
            let shape = shape.build();
            self.check_shapes(world, query, *sweep, &Collider::new(&*shape, motion.motion()));
            self.check_visit(world, *bounds);
        }
        let sweeps = Vec::from_iter(queries.probes.iter().map(|probe| probe.sweep));
        let mut hits = vec![None; sweeps.len()];
        world.sweep_batch(&sweeps, &|query, id| keeps(query, id), &mut hits);
        for (query, (sweep, hit)) in sweeps.iter().zip(hits).enumerate() {
            assert_same(
                hit.as_slice(),
                world.sweep(sweep, &|id| keeps(query, id)).as_slice(),
                sweep,
            );
        }
        self.check_rays(world, &queries.rays)
    }

    fn check_shapes(
        &self,
        world: &dyn ShapeWorld<Id = Id>,
        query: usize,
        sweep: Sweep,
        probe: &Collider,
    ) {
        let keep = |id| keeps(query, id);
        let all = Vec::from_iter(self.colliders(query).filter_map(|each| each.sweep(&sweep)));
        let (got, mut expected) = (world.sweep(&sweep, &keep), earliest(all.iter().copied()));
        // In a seam, a sweep that starts sunk has the normal of the neighbour whose face it is on.
        if let Some((got, expected)) = got.zip(expected.as_mut()) {
            let accuracy = MILLIMETRE.max(1e-6 * got.point.length());
            let covers = |other: &Hit<Id>| {
                let height = (got.point - other.point).dot(other.normal);
                other.fraction == 0.0 && other.normal == got.normal && height.abs() <= accuracy
            };
            if got.normal != expected.normal && all.iter().any(covers) {
                let is_exposed = accuracy > COARSEST_ACCURACY
                    || self.is_exposed(query, &got, sweep.span().start);
                assert!(is_exposed, "nothing there has the normal of {got:?}, from {sweep:?}");
                expected.normal = got.normal;
            }
            // The neighbour's own contact may be elsewhere, on one of its edges. The oracle must then find the face.
            let is_seam = all.iter().any(|other| other.fraction == 0.0 && other.id != got.id);
            let around = || Surroundings::new(self.colliders(query), got.point, sweep.span().start);
            if got.normal != expected.normal
                && is_seam
                && (accuracy > COARSEST_ACCURACY || around().has_face(got.normal))
            {
                expected.normal = got.normal;
            }
        }
        assert_same(got.as_slice(), expected.as_slice(), sweep);

        let touching = self.colliders(query).filter(|each| each.overlaps(probe).unwrap());
        // What the list held before must go.
        let mut ids: Vec<_> = self.0.iter().take(1).map(|(id, ..)| *id).collect();
        world.overlaps(probe, &keep, &mut ids).unwrap();
        assert_eq!(ids, touching.map(|each| each.id).collect::<Vec<_>>(), "{probe:?}");
    }

    /// Whether a sweep's normal is that of a face or an edge that is exposed at its point.
    fn is_exposed(&self, query: usize, hit: &Hit<Id>, instant: f32) -> bool {
        let own = self.colliders(query).filter(|each| each.id == hit.id);
        let around = Surroundings::new(self.colliders(query), hit.point, instant);
        // A sweep that starts deep in a solid has a point inside it, where there is no face to judge by.
        Surroundings::new(own, hit.point, instant).is_empty()
            || around.has_face(hit.normal)
            || around.has_edge(hit.normal)
    }

    fn check_visit(&self, world: &dyn ShapeWorld<Id = Id>, bounds: Aabb) {
        let mut seen = std::collections::HashMap::new();
        world.visit(bounds, &mut |found| {
            assert!(seen.insert(found.id, found.motion).is_none(), "{found:?} came twice");
            ControlFlow::Continue(())
        });
        let any = !seen.is_empty();
        for collider in self.colliders(0) {
            match seen.remove(&collider.id) {
                Some(motion) => assert_eq!(motion, collider.motion),
                None => assert!(!enters(&collider, &bounds), "{collider:?} is in {bounds:?}"),
            }
        }
        assert!(seen.is_empty(), "not in the world: {seen:?}");
        let mut calls = 0;
        world.visit(bounds, &mut |_| {
            calls += 1;
            ControlFlow::Break(())
        });
        assert_eq!(calls, usize::from(any), "calls in spite of a break");
    }

    /// Asks every kind of ray query. Returns how many rays hit.
    pub fn check_rays(&self, world: &dyn ShapeWorld<Id = Id>, rays: &[Ray]) -> usize {
        assert!(self.0.windows(2).all(|pair| world.key(pair[0].0) < world.key(pair[1].0)));
        // The buffers begin with wrong answers, which must be overwritten.
        let stale =
            self.0.first().map(|(id, ..)| Hit::on(&Ray::default(), *id, 0.5, hitsense::Vec3::X));
        let (mut firsts, mut blocked) = (vec![stale; rays.len()], vec![true; rays.len()]);
        let mut all = Vec::from_iter(stale);
        world.cast_batch(rays, &keeps, &mut firsts);
        world.any_hit_batch(rays, &keeps, &mut blocked);

        for (query, ray) in rays.iter().enumerate() {
            let keep = |id| keeps(query, id);
            let mut first = earliest(self.colliders(query).filter_map(|each| each.cast(ray)));
            let got = world.cast(ray, &keep);
            self.allow_for_seams(query, ray, got.as_slice(), first.as_mut_slice());
            assert_same(got.as_slice(), first.as_slice(), ("cast", ray));
            assert_same(firsts[query].as_slice(), first.as_slice(), ("batch", ray));
            assert_eq!(
                [world.any_hit(ray, &keep), blocked[query]],
                [first.is_some(); 2],
                "{ray:?}"
            );

            let mut expected = self.all_hits(query, ray);
            world.cast_all(ray, &keep, &mut all);
            self.allow_for_seams(query, ray, &all, &mut expected);
            assert_same(&all, &expected, ("all", ray));
            // Every step costs a query, so a long list is only sampled.
            for (index, hit) in expected.iter().enumerate().step_by(1 + expected.len() / 16) {
                let (next, rest) = (world.cast_after(ray, hit, &keep), &expected[index + 1..]);
                assert_same(next.as_slice(), &rest[..rest.len().min(1)], ("after", hit, ray));
            }
        }
        firsts.iter().flatten().count()
    }

    /// One collider alone cannot tell which of its faces a neighbour covers. So where a neighbour is
    /// near, the world may give the normal of another face, which the oracle must find exposed there.
    fn allow_for_seams(&self, query: usize, ray: &Ray, got: &[Hit<Id>], expected: &mut [Hit<Id>]) {
        for (got, own) in got.iter().zip(expected).filter(|(got, own)| bits(got) != bits(own)) {
            let instant = ray.span().start + (ray.span().end - ray.span().start) * own.fraction;
            let reach = Sweep::ball(own.point, own.point, SEAM_REACH).during(instant..instant);
            let is_seam =
                self.colliders(query).any(|each| each.id != own.id && each.sweep(&reach).is_some());
            let around = Surroundings::new(self.colliders(query), own.point, instant)
                .reached_along(ray.to - ray.from);
            let facing = got.normal.dot((ray.from - ray.to).normalize_or_zero());
            let is_sound = got.normal.is_normalized() && facing >= -FACING_ERROR;
            let is_own_face = f64::from(got.normal.dot(own.normal)) >= SAME_FACE;
            if is_sound && is_seam && (is_own_face || around.has_face(got.normal)) {
                own.normal = got.normal;
            }
        }
    }

    fn all_hits(&self, query: usize, ray: &Ray) -> Vec<Hit<Id>> {
        let mut hits = Vec::new();
        for collider in self.colliders(query) {
            collider.each_hit(ray, |hit| {
                hits.push(hit);
                ControlFlow::Continue(())
            });
        }
        // The sort is stable, so ties stay in the order of key and part.
        hits.sort_by(|one, other| one.fraction.partial_cmp(&other.fraction).unwrap());
        hits
    }
}
