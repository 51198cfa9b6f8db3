//! An engine's tree as an exact world, and the checks for what a world may do without.

use super::slice::{Bodies, any_bodies, build, plain, queries};
use hitsense::broad_phase::{BroadPhase, ExactWorld, RaySearch};
use hitsense::conformance::{Rule, SOLIDS, check_leaving, check_motion, check_shapes};
use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use hitsense::{Aabb, Collider, Hit, Key, Motion, Pose, Ray, RayWorld, SharedShape, Vec3};
use std::cell::Cell;
use std::ops::ControlFlow;
use support::for_all;

/// An adapter over one of parry's trees. Unless it `WALKS` that for a ray, it has only `visit`.
pub struct Engine<const WALKS: bool> {
    bodies: Bodies,
    tree: Bvh,
    offers: Cell<usize>,
}

impl<const WALKS: bool> Engine<WALKS> {
    /// `known` gives the part of a body's motion that the tree's box holds.
    pub fn world(bodies: Bodies, known: fn(Motion) -> Motion) -> ExactWorld<Self> {
        let boxes = bodies
            .iter()
            .map(|(motion, shape)| Collider::new(&**shape, known(*motion)).bounds().unwrap());
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        ExactWorld(Self { bodies, tree, offers: Cell::new(0) })
    }
}

macro_rules! required_methods {
    () => {
        type Id = usize;

        fn key(&self, id: usize) -> Key {
            id.into()
        }

        fn collider(&self, id: usize) -> Option<Collider<'_, usize>> {
            let (motion, shape) = self.bodies.get(id)?;
            Some(Collider::new(&**shape, *motion).with_id(id))
        }

        fn visit(
            &self,
            bounds: Aabb,
            found: &mut dyn FnMut(Collider<'_, usize>) -> ControlFlow<()>,
        ) {
            let leaves = self.tree.intersect_aabb(&bounds);
            _ = leaves.filter_map(|leaf| self.collider(leaf as usize)).try_for_each(found);
        }

        fn knows_motion(&self) -> bool {
            true
        }
    };
}

impl BroadPhase for Engine<false> {
    required_methods!();
}

impl BroadPhase for Engine<true> {
    required_methods!();

    fn search(&self, ray: &RaySearch<'_, usize>) {
        self.tree.find_best(
            f32::MAX,
            |node, _| ray.entry(&node.aabb()).unwrap_or(f32::MAX),
            |leaf, _| {
                self.offers.set(self.offers.get() + 1);
                ray.offer(self.collider(leaf as usize)?);
                None::<f32>
            },
        );
    }
}

fn solids() -> Bodies {
    Vec::from(SOLIDS.map(|solid| {
        let half = solid.half_extents;
        (Pose::from_translation(solid.center).into(), SharedShape::cuboid(half.x, half.y, half.z))
    }))
}

#[test]
fn an_exact_world_agrees_with_a_plain_loop() {
    let mut hits = 0;
    for_all!(30, [queries = queries(40), bodies = any_bodies(0..=39)], {
        let bodies = build(&bodies);
        let plain = plain(&bodies, |index| index);
        hits += plain.check_all(&Engine::<true>::world(bodies.clone(), |all| all), &queries);
        plain.check_rays(&Engine::<false>::world(bodies, |all| all), &queries.rays);
    });
    assert!(hits > 200, "only {hits} rays hit");
}

#[test]
fn a_search_stops_at_the_first_hit_and_keeps_a_ray_along_a_face() {
    let cube = SharedShape::cuboid(0.5, 0.5, 0.5);
    let row = (0..256).map(|x| (Pose::translation(2.0 * x as f32, 0.0, 0.0).into(), cube.clone()));
    let world = Engine::<true>::world(row.collect(), |all| all);
    let along_the_tops = Ray::new(Vec3::new(-5.0, 0.5, 0.0), Vec3::new(600.0, 0.5, 0.0));
    assert_eq!(world.cast(&along_the_tops, &|_| true).map(|hit| hit.id), Some(0));
    assert!(world.0.offers.get() < 10, "{} colliders were tested", world.0.offers.get());
}

#[test]
fn an_exact_world_passes_every_check() {
    let world = Engine::<true>::world(solids(), |all| all);
    assert_eq!(check_shapes(&world, [0, 1, 2]).and(check_leaving(&world, [0, 1, 2])), Ok(()));
    assert_eq!(check_motion(&world, 0).unwrap_err().rule, Rule::Motions, "nothing moves");
}

#[test]
fn a_tree_that_knows_only_the_last_pose_is_named() {
    let dash = Motion::screw(Pose::IDENTITY, Pose::translation(9.0, 0.0, 0.0));
    let bodies = vec![(dash, SharedShape::ball(0.5))];
    assert_eq!(check_motion(&Engine::<true>::world(bodies.clone(), |all| all), 0), Ok(()));
    let faulty = Engine::<true>::world(bodies, |motion| motion.end().into());
    assert_eq!(check_motion(&faulty, 0).unwrap_err().rule, Rule::Motions);
}

#[test]
fn an_adapter_that_takes_leaving_rays_as_plain_fails_only_that_check() {
    struct Plain(Bodies);

    impl RayWorld for Plain {
        type Id = usize;

        fn key(&self, id: usize) -> Key {
            id.into()
        }

        fn cast(&self, ray: &Ray, keep: &dyn Fn(usize) -> bool) -> Option<Hit<usize>> {
            self.0.cast(&Ray::new(ray.from, ray.to), keep)
        }
    }

    let world = Plain(solids());
    assert_eq!(hitsense::conformance::check_rays(&world, [0, 1, 2]), Ok(()));
    assert_eq!(check_leaving(&world, [0, 1, 2]).unwrap_err().rule, Rule::LeavingRays);
}
