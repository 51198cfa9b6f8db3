//! Near misses in random scenes, judged by the oracle.

use hitsense::aim::{NearMiss, NearMissSettings, Standoff, near_miss};
use hitsense::{Collider, ColliderId, Eye, Pose, Quat, RaysOnly, Scene, SharedShape, Vec3};
use oracle::{DVec3, Kind, Mesh, Model, Random, TOLERANCE};
use proptest::strategy::BoxedStrategy;
use support::any::ShapeDesc;
use support::scale::scaled;
use support::{any, arbitrary, for_all};

#[derive(Clone, Copy, Debug)]
enum Ground {
    Room,
    Plain,
}

arbitrary! {
    /// Poses are relative to the player.
    struct Layout {
        props: Vec<(Pose, ShapeDesc)> = any::many(0..=19, (any::pose(3.5), bounded_shape())),
        /// Those who are spared, besides the player.
        others: Vec<(Pose, ShapeDesc)> = any::many(0..=2, (any::pose(4.0), any::shape())),
        ground: Option<Ground> =
            any::sometimes(0.5, None, any::one_of([Some(Ground::Plain), Some(Ground::Room)])),
        /// The bodies are in some worlds, and not in others.
        holds_the_bodies: bool = any::chance(0.5),
        /// The colliders take these in turn.
        weights: Vec<Option<f32>> = any::many(
            23..=23,
            any::one_of([Some(1.0), Some(1.0), None, Some(0.0), Some(0.1), Some(9.0)]),
        ),
        player: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::point(800.0)),
        posture: Quat = any::rotation(),
    }
}

fn bounded_shape() -> BoxedStrategy<ShapeDesc> {
    any::shape_among(&Vec::from_iter(Kind::ALL.into_iter().filter(|&kind| kind != Kind::HalfSpace)))
}

arbitrary! {
    struct Warning {
        by_rays: bool = any::chance(0.5),
        /// From the player to the muzzle, which is then put above the player if it is below.
        way: Vec3 = any::offset(1.0, 100.0),
        radius: f32 = any::range(1.0, 5.0),
        clearance: f32 = any::sometimes(1.0 / 11.0, 0.0, any::unit()),
        beyond: f32 = any::sometimes(1.0 / 3.0, 0.0, any::range(0.0, 20.0)),
        fly_by_range: Option<f32> =
            any::sometimes(0.2, None, any::scale(1.0, 1000.0).prop_map(Some)),
        gaze: Option<Vec3> = any::sometimes(0.7, None, any::direction().prop_map(Some)),
        seed: u64 = any::seed(),
    }
}

/// Props around a player, each with its weight and its model.
struct Arena {
    scene: Scene<(Option<f32>, Model)>,
    player: Vec3,
    spared: Vec<(SharedShape, Pose)>,
}

impl Arena {
    fn new(layout: &Layout) -> Self {
        let (player, mut scene) = (layout.player, Scene::new());
        let near = |(pose, shape): &(Pose, ShapeDesc)| {
            (shape.build(), Pose::from_translation(player) * *pose)
        };
        let mut spared =
            vec![(SharedShape::capsule_y(0.5, 0.4), Pose::from_parts(player, layout.posture))];
        spared.extend(layout.others.iter().map(near));
        let mut props = if layout.holds_the_bodies { spared.clone() } else { Vec::new() };
        props.extend(layout.props.iter().map(near));
        let level = layout.ground.map(|ground| match ground {
            Ground::Room => (Mesh::cuboid(Vec3::new(70.0, 30.0, 70.0)).shape(), 29.0),
            Ground::Plain => (SharedShape::halfspace(Vec3::Y), -1.0),
        });
        props.extend(
            level.map(|(shape, up)| (shape, Pose::from_translation(player + Vec3::Y * up))),
        );
        for ((shape, pose), &weight) in props.into_iter().zip(layout.weights.iter().cycle()) {
            let model = Model::new(&*shape).placed(pose);
            scene.insert(shape, pose, (weight, model)).unwrap();
        }
        Self { scene, player, spared }
    }

    /// Follows the line that a game would aim along, in `f32`, and says what is wrong with it.
    fn fault(
        &self,
        muzzle: Vec3,
        settings: &NearMissSettings,
        miss: &NearMiss<ColliderId>,
    ) -> Option<String> {
        let (from, point) = (muzzle.as_dvec3(), miss.point.as_dvec3());
        let (aim, length) = ((miss.point - muzzle).normalize().as_dvec3(), from.distance(point));
        let past =
            if miss.cover.is_some() { settings.beyond } else { settings.fly_by_range.unwrap() };
        let end = from + aim * (length + f64::from(past));
        for (shape, pose) in &self.spared {
            let gap = Model::new(&**shape).placed(*pose).segment_distance(from, end);
            if gap < f64::from(settings.clearance) {
                return Some(format!("passes {gap} from a body"));
            }
        }
        if aim.dot(self.player.as_dvec3() - from) <= 0.0 {
            return Some("points away".into());
        }
        if point.distance(self.player.as_dvec3()) > f64::from(settings.radius) + TOLERANCE {
            return Some("is not near".into());
        }
        if let Some(hit) = miss.cover {
            let (weight, model) = self.scene.data(hit.id).unwrap();
            if *weight <= Some(0.0) || model.distance(point).abs() > TOLERANCE {
                return Some("is on nothing that may be shot".into());
            }
        }
        // A blocker counts if it also blocks the lines that run a tolerance to each side.
        let (across, up) = aim.any_orthonormal_pair();
        let blocks = |model: &Model| {
            [DVec3::ZERO, across, -across, up, -up].iter().all(|&side| {
                let start = from + side * TOLERANCE;
                !model.crossings(start, start + aim * (length - TOLERANCE)).is_empty()
            })
        };
        let mut solid = self.scene.iter().filter(|(_, (weight, _))| weight.is_some());
        solid.find(|(_, (_, model))| blocks(model)).map(|(id, _)| format!("reaches {id:?} first"))
    }
}

#[test]
fn no_near_miss_in_a_random_scene_breaks_its_clearance() {
    let (mut judged, mut fly_bys, mut refused) = (0, 0, 0);
    let warnings = any::many(10..=10, any::of::<Warning>());
    for_all!(800, [warnings = warnings, layout = any::of::<Layout>()], {
        let arena = Arena::new(&layout);
        let spared: Vec<_> =
            arena.spared.iter().map(|(shape, pose)| Collider::new(&**shape, *pose)).collect();
        for warning in warnings {
            let muzzle = arena.player + warning.way.with_y(warning.way.y.abs());
            let settings = NearMissSettings::default()
                .radius(warning.radius)
                .clearance(warning.clearance)
                .beyond(warning.beyond)
                .fly_by_range(warning.fly_by_range);
            let mut standoff = Standoff::new(muzzle, arena.player, &spared);
            if let Some(gaze) = warning.gaze {
                standoff = standoff.seen_from(Eye::new(arena.player, gaze, Vec3::Y));
            }
            let mut random = Random::new(warning.seed);
            let (scene, weight) = (&arena.scene, |id| arena.scene.data(id).unwrap().0);
            let miss = if warning.by_rays {
                near_miss(&RaysOnly(scene), &standoff, &settings, weight, || random.unit())
            } else {
                near_miss(scene, &standoff, &settings, weight, || random.unit())
            };
            let Some(miss) = miss.unwrap() else {
                refused += 1;
                continue;
            };
            assert_eq!(arena.fault(muzzle, &settings, &miss), None, "{miss:?}");
            (judged, fly_bys) = (judged + 1, fly_bys + usize::from(miss.cover.is_none()));
        }
        assert!(refused < judged + 100, "{refused} refusals for {judged} shots");
    });
    assert!(judged >= scaled(5000), "only {judged} shots");
    println!("{judged} near misses, {fly_bys} of them fly-bys, and {refused} refusals");
    assert!((judged / 10..judged / 2).contains(&fly_bys));
}
