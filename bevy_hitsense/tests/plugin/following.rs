//! Colliders follow transforms, bones, teleports and despawns.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::character::{BoneHitbox, Rig};

use crate::kit::{Game, Physics, assert_at, ball, down};

pub fn rig(radius: f32) -> Rig {
    Rig::new(2, [0, 1].map(|bone| BoneHitbox::new(bone, SharedShape::ball(radius)))).unwrap()
}

/// A root of scale 2, with an arm 1 along its X, and a hand 1 along that.
pub fn skeleton(game: &mut Game) -> [Entity; 3] {
    let root = game.spawn(Transform::from_scale(Vec3::splat(2.0)));
    let arm = game.spawn((Name::new("arm"), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(root)));
    [root, arm, game.spawn((Name::new("hand"), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(arm)))]
}

#[test]
fn a_rig_follows_its_bones_in_the_same_step() {
    let mut game = Game::new(Physics::None);
    let [root, arm, hand] = skeleton(&mut game);
    game.entity(root).insert(HitboxRig::new(rig(0.1), [arm, hand]));
    game.step();
    game.get::<Transform>(arm).rotate_y(std::f32::consts::FRAC_PI_2);
    game.step();

    let hit = game.cast(down(Vec3::new(2.0, 0.0, -2.0))).unwrap();
    assert_eq!((hit.id.entity, hit.id.owner), (hand, Some(root)));
    assert_at(hit.point, Vec3::new(2.0, 0.2, -2.0));
    assert_eq!(game.ask(move |world| world.hitbox(hit.id)).unwrap().index, 1);
    assert!(game.cast(down(Vec3::X * 4.0).during(0.0..0.0)).is_some(), "where it started the step");

    game.get::<HitboxRig>(root).rig = rig(0.3);
    game.step();
    let crouched = game.cast(down(hit.point)).unwrap();
    assert_eq!((crouched.id, (crouched.point.y * 1e3).round()), (hit.id, 600.0));
}

#[test]
fn a_rig_waits_for_its_named_bones_and_loses_one_that_is_despawned() {
    let mut game = Game::new(Physics::None);
    let orc = game.spawn(HitboxRig::named(rig(0.1), ["arm", "hand"]));
    assert_eq!(game.warnings(3), [""; 0]);
    let [model, arm, hand] = skeleton(&mut game);
    game.entity(model).insert(ChildOf(orc));
    game.step();
    assert_eq!(game.cast(down(Vec3::X * 4.0)).map(|hit| hit.id.entity), Some(hand));

    game.entity(hand).despawn();
    assert_eq!(game.warnings(3), [""; 0]);
    let found = [0.0, 2.0, 4.0].map(|x| game.cast(down(Vec3::X * x)).map(|hit| hit.id.entity));
    assert_eq!(found, [None, Some(arm), None]);
    game.entity(orc).despawn();
    assert!(game.cast(down(Vec3::X * 2.0)).is_none());
}

#[test]
fn what_is_scaled_to_zero_has_no_hitboxes_until_it_returns() {
    let mut game = Game::new(Physics::None);
    let [root, arm, hand] = skeleton(&mut game);
    game.entity(root).insert(HitboxRig::new(rig(0.1), [arm, hand]));
    let found =
        |game: &mut Game| [2.0, 4.0].map(|x| game.cast(down(Vec3::X * x)).map(|hit| hit.id.entity));
    game.step();
    for (shrunk, left) in [(hand, [Some(arm), None]), (root, [None, None])] {
        let scale = std::mem::take(&mut game.get::<Transform>(shrunk).scale);
        game.step();
        assert_eq!(found(&mut game), left);
        assert!(game.cast(down(Vec3::ZERO)).is_none());

        game.get::<Transform>(shrunk).scale = scale;
        game.step();
        assert_eq!(found(&mut game), [Some(arm), Some(hand)]);
    }
}

#[test]
fn a_teleport_passes_nothing_and_lasts_one_step() {
    let mut game = Game::new(Physics::None);
    let orc = game.spawn((Owner, children![ball(0.2, Vec3::ZERO)]));
    game.step();
    for (x, is_teleported) in [(10.0, true), (20.0, false)] {
        game.get::<Transform>(orc).translation.x = x;
        if is_teleported {
            game.entity(orc).insert(Teleported);
        }
        game.step();
        assert_eq!(game.cast(down(Vec3::X * (x - 5.0)).during(0.5..0.5)).is_none(), is_teleported);
    }
}

#[test]
fn a_wall_moves_with_its_parent_and_is_gone_while_disabled() {
    let mut game = Game::new(Physics::None);
    let (lift, wall) = (game.spawn(Transform::IDENTITY), game.wall(Vec3::ONE, Vec3::ZERO));
    game.entity(wall).insert(ChildOf(lift));
    (0..3).for_each(|_| game.step());
    game.get::<Transform>(lift).translation.y = 2.0;
    game.step();
    assert_at(game.cast(down(Vec3::ZERO).during(0.5..0.5)).unwrap().point, Vec3::Y * 2.0);
    game.step();
    assert_at(game.cast(down(Vec3::ZERO).during(0.5..0.5)).unwrap().point, Vec3::Y * 3.0);

    game.entity(wall).insert(Disabled);
    game.step();
    assert!(game.cast(down(Vec3::ZERO)).is_none());
    game.entity(wall).remove::<Disabled>();
    game.step();
    assert!(game.cast(down(Vec3::ZERO)).is_some());
}

#[test]
fn a_hitbox_changes_hands() {
    let mut game = Game::new(Physics::None);
    let (shield, knight) = (game.spawn(ball(0.3, Vec3::ZERO)), game.spawn(Owner));
    game.step();
    assert_eq!(game.cast(down(Vec3::ZERO)).unwrap().id.owner, Some(shield));
    game.entity(shield).insert(ChildOf(knight));
    game.step();
    assert_eq!(game.cast(down(Vec3::ZERO)).unwrap().id.owner, Some(knight));
}

#[cfg(feature = "mesh")]
#[test]
fn meshes_below_a_level_become_obstacles_once_they_have_loaded() {
    use bevy::asset::RenderAssetUsages;
    use bevy::mesh::PrimitiveTopology;

    let mut game = Game::new(Physics::None);
    let mut meshes = Assets::<Mesh>::default();
    let (cube, late) = (meshes.add(Cuboid::new(2.0, 2.0, 2.0)), meshes.reserve_handle());
    let lines = meshes.add(
        Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::all())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![[0f32; 3]; 2]),
    );
    game.app.insert_resource(meshes);
    let mesh = |mesh: &Handle<Mesh>, x| (Mesh3d(mesh.clone()), Transform::from_xyz(x, 0.0, 0.0));
    game.spawn((
        MeshObstacles,
        Transform::IDENTITY,
        children![mesh(&cube, 0.0), mesh(&late, 5.0), mesh(&lines, 0.0)],
    ));
    game.spawn(mesh(&cube, 10.0));
    let warnings = game.warnings(3);
    assert!(warnings.len() == 1 && warnings[0].contains("is no obstacle"), "{warnings:?}");
    let tops = |game: &mut Game| {
        [0.0, 5.0, 10.0].map(|x| game.cast(down(Vec3::X * x)).map(|hit| hit.point.y))
    };
    assert_eq!(tops(&mut game), [Some(1.0), None, None]);

    let unindexed = Mesh::from(Cuboid::new(2.0, 4.0, 2.0)).with_duplicated_vertices();
    game.app.world_mut().resource_mut::<Assets<Mesh>>().insert(&late, unindexed).unwrap();
    game.step();
    assert_eq!(tops(&mut game), [Some(1.0), Some(2.0), None]);
}

#[cfg(feature = "mesh")]
#[test]
fn a_compressed_mesh_is_a_wall_and_a_skinned_or_hidden_one_is_not() {
    use bevy::mesh::{MeshCompressionArgs, skinning::SkinnedMesh};

    let mut game = Game::new(Physics::None);
    let (mut meshes, mut cube) =
        (Assets::<Mesh>::default(), Mesh::from(Cuboid::new(2.0, 2.0, 2.0)).translated_by(Vec3::Y));
    cube.compress_mesh(&MeshCompressionArgs::regular()).unwrap();
    let cube = meshes.add(cube);
    game.app.insert_resource(meshes);
    let mesh = |x| (Mesh3d(cube.clone()), Transform::from_xyz(x, 0.0, 0.0));
    let level =
        game.spawn((MeshObstacles, children![mesh(0.0), (mesh(5.0), SkinnedMesh::default())]));
    let secret = game.spawn((Visibility::Hidden, ChildOf(level), children![mesh(10.0)]));
    game.spawn((mesh(15.0), MeshObstacles, Visibility::Hidden));
    for (visibility, top) in
        [(Visibility::Hidden, None), (Visibility::Inherited, Some(2.0)), (Visibility::Hidden, None)]
    {
        game.entity(secret).insert(visibility);
        assert_eq!(game.warnings(1), [""; 0]);
        let tops =
            [0.0, 5.0, 10.0, 15.0].map(|x| game.cast(down(Vec3::X * x)).map(|hit| hit.point.y));
        assert_eq!(tops, [Some(2.0), None, top, Some(2.0)]);
    }
}

#[test]
fn rigs_keep_their_own_bones_as_others_come_and_go() {
    let mut game = Game::new(Physics::None);
    let rigs = [0.0, 1.0, 2.0, 3.0, 4.0].map(|z| {
        let all @ [root, arm, hand] = skeleton(&mut game);
        game.entity(root).insert(HitboxRig::new(rig(0.1), [arm, hand]));
        game.get::<Transform>(root).translation.z = z;
        all
    });
    game.step();
    game.entity(rigs[0][0]).despawn();
    game.entity(rigs[1][0]).insert(Disabled);
    game.entity(rigs[2][0]).insert(Name::new("in another table"));
    game.get::<HitboxRig>(rigs[3][0]).bones.reverse();
    for is_back in [false, true] {
        game.step();
        for (index, [root, _, hand]) in rigs.into_iter().enumerate() {
            let hit = game.cast(down(Vec3::new(4.0, 0.0, index as f32)));
            let is_there = index > 1 || (index == 1 && is_back);
            assert_eq!(
                hit.map(|hit| (hit.id.entity, hit.id.owner)),
                is_there.then_some((hand, Some(root)))
            );
        }
        game.entity(rigs[1][0]).remove::<Disabled>();
    }
}

#[test]
fn a_bone_is_where_bevy_draws_it_under_any_scales() {
    let scales = [
        Vec3::ONE,
        Vec3::splat(0.5),
        Vec3::new(1.0, 1.0000001, 1.0),
        Vec3::new(1.0, 1.5, 0.8),
        Vec3::NEG_ONE,
    ];
    let turn = Quat::from_euler(EulerRot::XYZ, 0.4, 1.1, -2.0);
    let mut game = Game::new(Physics::None);
    let [root, arm, hand] = skeleton(&mut game);
    game.entity(root).insert(HitboxRig::new(rig(0.1), [arm, hand]));
    for (above, below) in scales.into_iter().flat_map(|above| scales.map(|below| (above, below))) {
        for drift in [1.0, 1.00005] {
            game.entity(root).insert(Transform::from_rotation(turn * drift).with_scale(above));
            let own = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(turn).with_scale(below);
            game.entity(arm).insert(own);
            game.step();
            let (id, drawn) = (game.id(hand), game.get::<GlobalTransform>(hand).translation());
            let center = game.ask(move |world| {
                let collider = world.collider(id).unwrap();
                hitsense::Collider::new(collider.shape, collider.motion.end())
                    .bounds()
                    .unwrap()
                    .center()
            });
            assert_at(center, drawn);
        }
    }
}

#[test]
fn an_owner_who_stands_still_is_left_unchanged() {
    let mut game = Game::new(Physics::None);
    let owner = game.spawn(ball(0.1, Vec3::ZERO));
    (0..4).for_each(|_| game.step());
    let then = game.get::<Place>(owner).last_changed();
    game.step();
    assert_eq!(game.get::<Place>(owner).last_changed(), then);
}

#[test]
fn a_wall_that_has_stood_still_follows_any_change() {
    let mut game = Game::new(Physics::None);
    let wall = game.wall(Vec3::splat(0.5), Vec3::ZERO);
    let parent = game.spawn(Transform::from_xyz(0.0, 2.0, 0.0));
    let settles_at = |game: &mut Game, height: f32| {
        for _ in 0..4 {
            game.step();
            assert_at(game.cast(down(Vec3::ZERO)).unwrap().point, Vec3::Y * (height + 0.5));
        }
    };
    settles_at(&mut game, 0.0);
    let old = game.get::<Place>(wall).clone();
    game.get::<Transform>(wall).bypass_change_detection().translation.y = 1.0;
    settles_at(&mut game, 1.0);
    *game.get::<Place>(wall) = old;
    settles_at(&mut game, 1.0);
    game.entity(wall).insert(ChildOf(parent));
    settles_at(&mut game, 3.0);
    game.entity(wall).remove::<ChildOf>();
    settles_at(&mut game, 1.0);
}
