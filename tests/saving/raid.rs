//! A game that uses all that format 3 adds.

use super::formats::Format;
use super::forms::{Duel, FIXTURES, Form, Guards, Raid, world};
use hitsense::bullet::{
    BulletPool, BulletSettings, BulletState, Homing, Impact, Material, Response, Shot,
};
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::glam::IVec3;
use hitsense::melee::{self, Reaction, Role, Swing, SwingSettings, Weapon};
use hitsense::parry3d::utils::Array2;
use hitsense::vision::{Crowd, CrowdSettings, Noise, Observer, Occluder, Sight, Vision};
use hitsense::{
    Angle, Eye, History, Motion, OwnerId, Pose, Ray, RayWorld, Scene, SceneIds, SharedShape, Vec3,
};

fn rig() -> Rig {
    let head = BoneHitbox::new(1, SharedShape::ball(0.25)).offset(Pose::translation(0.0, 0.5, 0.0));
    let trunk = BoneHitbox::new(0, SharedShape::cuboid(0.5, 1.0, 0.5));
    Rig::new(2, [trunk, head.rank(1).rank_depth(0.125)]).unwrap()
}

fn rough_ground() -> SharedShape {
    let heights = Array2::from_fn(4, 4, |row, column| ((row + column) % 2) as f32 / 64.0);
    SharedShape::heightfield(heights, Vec3::new(0.75, 1.0, 0.75))
}

/// A sheared character, and each kind of shape that format 2 could not hold, in a row along x.
fn recorded() -> (SceneIds, History) {
    let (mut scene, mut history) = (Scene::new(), History::new(2).unwrap());
    let shapes = [
        rough_ground(),
        SharedShape::voxels(Vec3::splat(0.5), &[IVec3::ZERO, IVec3::NEG_ONE]),
        SharedShape::polyline(vec![Vec3::X, Vec3::ZERO, Vec3::Y], None),
        SharedShape::halfspace(-Vec3::X),
    ];
    for (shape, x) in shapes.into_iter().zip([4.0, 8.0, 12.0, 16.0]) {
        scene.insert(shape, Pose::translation(x, 0.0, 0.0), ()).unwrap();
    }
    let root = |z| BoneTransform::new(Pose::translation(0.0, 0.0, z), Vec3::new(1.5, 1.0, 1.0));
    let bones = [Pose::rotation(Vec3::Z * 0.5), Pose::IDENTITY];
    let mut orc = Character::spawn(&mut scene, &rig(), OwnerId(7), root(0.0), &bones, ()).unwrap();
    for tick in 1..=3_u8 {
        scene.begin_step();
        orc.pose(&mut scene, root(f32::from(tick) / 16.0), &bones).unwrap();
        history.record(tick.into(), &scene).unwrap();
    }
    (scene.save_ids(), history)
}

/// A crate is passing over a grenade, a round is inside a compound's child, and a missile leads a runner.
fn pool() -> BulletPool<u32> {
    let settings =
        BulletSettings::default().capacity(4).gravity(Vec3::Y * -8.0).hitbox_radius(0.25);
    let mut pool = BulletPool::new(settings).unwrap();
    let level = |from, velocity, kind| Shot::new(from, velocity, kind).gravity_scale(0.0);
    pool.fire(Shot::new(Vec3::Y * 0.125, Vec3::ZERO, 0).radius(0.0625)).unwrap();
    pool.fire(level(Vec3::new(3.0, 9.0, 0.0), Vec3::X * 2.0, 1)).unwrap();
    let missile = pool.fire(level(Vec3::Y * 20.0, Vec3::Z * 8.0, 0)).unwrap().id;
    let runner = Homing::new(Vec3::new(20.0, 20.0, 0.0), Angle::radians(4.0)).velocity(Vec3::Z);
    pool.set_homing(missile, Some(runner)).unwrap();

    let slab = |x| (Pose::translation(x, 9.0, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5));
    let respond = |impact: &Impact<usize, u32>| match (impact.pinned_against, impact.payload) {
        (Some(_), _) => Response::Pass,
        (None, 0) => Response::Bounce { restitution: 0.0, friction: 0.5 },
        (None, _) => Response::Pierce(Material::default().max_thickness(4.0).loss_per_metre(0.25)),
    };
    for step in 0..16_u8 {
        let at = |step: u8| Pose::translation(0.0, 1.5 - f32::from(step) / 32.0, 0.0);
        let world = [
            (Pose::IDENTITY.into(), SharedShape::halfspace(Vec3::Y)),
            (Motion::screw(at(step), at(step + 1)), SharedShape::cuboid(1.0, 1.0, 1.0)),
            (Pose::IDENTITY.into(), SharedShape::compound(vec![slab(4.0), slab(4.75)])),
        ];
        pool.step(&world, 0.0625, |_, _| true, respond, &mut Vec::new()).unwrap();
    }
    pool
}

/// It is being dragged over rough ground.
fn swing() -> Swing<usize> {
    let blade = Weapon::blade(Vec3::ZERO, Vec3::Y, 0.03125).unwrap();
    let mut swing = Swing::new(blade, SwingSettings::default()).unwrap();
    swing.begin(Pose::translation(-0.25, 0.125, 0.0)).unwrap();
    swing.move_to(Pose::translation(0.25, -0.03125, 0.0)).unwrap();
    let (ground, go_on) = ([(Pose::IDENTITY, rough_ground())], |_: &_| Reaction::GoOn);
    let swings = std::slice::from_mut(&mut swing);
    melee::step_all_with(swings, &ground, 0.5, |_, _| Role::Blocker, go_on, &mut Vec::new())
        .unwrap();
    swing
}

fn guards() -> Guards {
    let vision = Vision::new(Default::default()).unwrap();
    let mut crowd = Crowd::new(CrowdSettings::default().max_rays(Some(3))).unwrap();
    let guard = Observer::new(1, Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision);
    let noise = Noise::new(2, Vec3::Z * 2.0, 1.0);
    crowd.hear(&world(), &[guard], &[noise], |_| Occluder::Opaque, &mut Vec::new()).unwrap();
    // A shot from behind the crate teaches the crowd a corner.
    let shot = Noise::new(3, Vec3::new(6.0, 0.25, 0.0), 9.0);
    crowd.hear(&world(), &[guard], &[shot], |_| Occluder::Opaque, &mut Vec::new()).unwrap();
    Guards { sight: Sight::UNSEEN, awareness: crowd.awareness(1, 2).unwrap().clone(), crowd }
}

fn raid() -> Raid {
    let (ids, history) = recorded();
    let (bounce, pierce) = (
        Response::Bounce { restitution: 0.25, friction: 0.5 },
        Response::Pierce(Material::default()),
    );
    Raid {
        duel: Duel { ids, history, swing: swing(), pool: pool() },
        rig: rig(),
        responses: vec![Response::Stop, Response::Pass, pierce, bounce, Response::Stick],
        occluders: vec![
            Occluder::Opaque,
            Occluder::Passes(0.5),
            Occluder::Body(1),
            Occluder::Absorbs(2.0),
            Occluder::Prop(2),
        ],
        guards: guards(),
    }
}

#[test]
fn the_pinned_file_holds_what_the_game_had() {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == "raid").unwrap();
    for format in Format::ALL {
        let (mut loaded, original): (Raid, _) =
            (format.load(fixture.file(format)).unwrap(), raid());
        assert_eq!(
            (&loaded.responses, &loaded.occluders),
            (&original.responses, &original.occluders)
        );
        assert_eq!(
            (&loaded.duel.ids, loaded.guards.crowd.awareness(1, 2)),
            (&original.duel.ids, original.guards.crowd.awareness(1, 2))
        );
        let crowd = serde_json::to_value(&loaded.guards.crowd).unwrap();
        assert!(!crowd["roadmap"].as_array().unwrap().is_empty());
        assert_eq!(loaded.guards.awareness.last_known().unwrap().direction, Vec3::Z);
        assert_eq!(loaded.rig.hitboxes()[1].rank_depth, Some(0.125));

        let states = Vec::from_iter(loaded.duel.pool.iter().map(|bullet| bullet.state));
        assert_eq!(states, [BulletState::Resting, BulletState::Piercing, BulletState::Flying]);
        assert_eq!(loaded.duel.pool.settings(), original.duel.pool.settings());

        let pasts = [&loaded, &original].map(|raid| raid.duel.history.during(1.0..3.0).unwrap());
        for x in [0.0, 4.0, 8.25, 17.0] {
            let ray =
                Ray::new(Vec3::new(x, 5.0, 0.125), Vec3::new(x, -5.0, 0.125)).during(0.0..1.0);
            let [got, wanted] =
                pasts.each_ref().map(|past| past.cast_ranked(&ray, &|_| true).unwrap());
            assert!(got.id == wanted.id && got.point.distance(wanted.point) < 1e-3, "{got:?}");
        }
        loaded.play();
    }
}

/// A change to what is written needs a new format, and new files beside these.
#[test]
fn this_release_writes_the_pinned_file_back_unchanged() {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == "raid").unwrap();
    for format in Format::ALL {
        let file = fixture.file(format);
        assert!((fixture.convert)(format, file, format).unwrap() == file, "{format:?}");
    }
}
