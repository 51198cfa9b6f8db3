//! Near misses in random scenes, judged by the oracle.

use hitsense::aim::{NearMiss, NearMissSettings, Standoff, near_miss, near_miss_traced};
use hitsense::{Collider, ColliderId, Eye, Pose, Scene, SharedShape, Vec3};
use oracle::{DVec3, Kind, Mesh, Model, Random, TOLERANCE};
use support::scale::scaled;

/// Props around a player, each with its weight and its model.
struct Arena {
    scene: Scene<(Option<f32>, Model)>,
    player: Vec3,
    spared: Vec<(SharedShape, Pose)>,
}

impl Arena {
    fn new(random: &mut Random) -> Self {
        let reach = [0.0, 800.0][random.below(2)];
        let (player, mut scene) = (random.point(reach), Scene::new());
        let near = |random: &mut Random, reach| Pose::from_translation(player) * random.pose(reach);
        let mut spared = vec![(SharedShape::capsule_y(0.5, 0.4), near(random, 0.0))];
        for _ in 0..random.below(3) {
            let kind = Kind::ALL[random.below(Kind::ALL.len())];
            spared.push((random.shape(kind), near(random, 4.0)));
        }
        // The bodies are in some worlds, and not in others.
        let mut props = if random.chance(0.5) { spared.clone() } else { Vec::new() };
        for _ in 0..random.below(20) {
            let kind = Kind::ALL[random.below(Kind::ALL.len())];
            props
                .extend((kind != Kind::HalfSpace).then(|| (random.shape(kind), near(random, 3.5))));
        }
        let level = match random.below(4) {
            0 => Some((Mesh::cuboid(Vec3::new(70.0, 30.0, 70.0)).shape(), 29.0)),
            1 => Some((SharedShape::halfspace(Vec3::Y), -1.0)),
            _ => None,
        };
        props.extend(
            level.map(|(shape, up)| (shape, Pose::from_translation(player + Vec3::Y * up))),
        );
        for (shape, pose) in props {
            let weight =
                [None, Some(0.0), Some(0.1), Some(1.0), Some(1.0), Some(9.0)][random.below(6)];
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
    let mut random = Random::new(1);
    let (mut judged, mut fly_bys, mut refused) = (0, 0, 0);
    while judged < scaled(5000) {
        let arena = Arena::new(&mut random);
        let spared: Vec<_> =
            arena.spared.iter().map(|(shape, pose)| Collider::new(&**shape, *pose)).collect();
        for shot in 0..10 {
            let heading = random.unit_vector();
            let muzzle = arena.player + heading.with_y(heading.y.abs()) * random.scale(1.0, 100.0);
            let settings = NearMissSettings::default()
                .radius(random.range(1.0, 5.0))
                .clearance(random.range(-0.1, 1.0).max(0.0))
                .beyond(random.range(-10.0, 20.0).max(0.0))
                .fly_by_range(random.chance(0.8).then(|| random.scale(1.0, 1000.0)));
            let mut standoff = Standoff::new(muzzle, arena.player, &spared);
            if random.chance(0.3) {
                standoff =
                    standoff.seen_from(Eye::new(arena.player, random.unit_vector(), Vec3::Y));
            }
            let (scene, weight) = (&arena.scene, |id| arena.scene.data(id).unwrap().0);
            let miss = if shot % 2 == 0 {
                near_miss(scene, &standoff, &settings, weight, || random.unit())
            } else {
                near_miss_traced(scene, &standoff, &settings, weight, || random.unit())
            };
            let Some(miss) = miss.unwrap() else {
                refused += 1;
                continue;
            };
            assert_eq!(arena.fault(muzzle, &settings, &miss), None, "{judged}: {miss:?}");
            (judged, fly_bys) = (judged + 1, fly_bys + usize::from(miss.cover.is_none()));
        }
        assert!(refused < judged + 100, "{refused} refusals for {judged} shots");
    }
    println!("{judged} near misses, {fly_bys} of them fly-bys, and {refused} refusals");
    assert!((judged / 10..judged / 2).contains(&fly_bys));
}
