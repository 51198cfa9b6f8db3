//! Known answers for a server.

use super::stages::{Shapes, block, pane, quads, scene_of};
use hitsense::vision::{Occluder, Player, Relevance};
use hitsense::{Aabb, ByPart, Pose, RaysOnly, ShapeWorld, SharedShape, Vec3};

const WIDE: [f32; 2] = [-20.0, 20.0];

/// One who can get 0.6 m before the next update.
fn player(who: u32, x: f32, z: f32) -> Player<u32> {
    let body = Aabb::from_half_extents(Vec3::new(x, 0.9, z), Vec3::new(0.25, 0.9, 0.25));
    Player::new(who, Vec3::new(x, 1.6, z), body, 6.0, 0.1)
}

/// Whether the first player is told about the second, after one more step.
fn sees<W: ShapeWorld>(
    relevance: &mut Relevance<W::Id, u32>,
    world: &W,
    players: &[Player<u32>],
    occluder: Occluder<u32>,
) -> bool {
    relevance.step(world, players, |_| occluder).unwrap();
    relevance.may_see(players[0].who, players[1].who)
}

fn sees_at_once(world: &impl ShapeWorld, players: [Player<u32>; 2]) -> bool {
    sees(&mut Relevance::new(), world, &players, Occluder::Opaque)
}

/// Steps until the pair is hidden by a proof that has had time to widen.
#[track_caller]
fn settle<W: ShapeWorld>(
    relevance: &mut Relevance<W::Id, u32>,
    world: &W,
    players: &[Player<u32>],
) {
    let answers = [(); 12].map(|()| sees(relevance, world, players, Occluder::Opaque));
    assert_eq!(answers[8..], [false; 4]);
}

/// A wall at x = 0 that ends at z = `end`, standing on a floor: as sheets, and as solids.
fn thin_walls(end: f32) -> [Shapes; 2] {
    let floor = [(-20.0, -20.0), (-20.0, 20.0), (20.0, 20.0), (20.0, -20.0)]
        .map(|(x, z)| Vec3::new(x, 0.0, z));
    let solids = vec![
        block(Vec3::new(-20.0, -0.1, -20.0), Vec3::new(20.0, 0.0, 20.0)),
        block(Vec3::new(-0.01, 0.0, -20.0), Vec3::new(0.01, 9.0, end)),
    ];
    [vec![quads(&[floor, pane(0.0, [0.0, 9.0], [-20.0, end])])], solids]
}

#[test]
fn a_region_does_not_grow_through_a_wall_or_a_floor() {
    for level in thin_walls(20.0) {
        assert!(!sees_at_once(&level, [player(1, -0.3, 0.0), player(2, 0.3, 0.0)]));
    }
}

#[test]
fn a_region_grows_round_a_corner_by_speed_times_the_viewers_latency() {
    for level in thin_walls(0.0) {
        let [viewer, target] = [player(1, -3.0, -1.0), player(2, 3.0, -1.0)];
        let lagging = |mut player: Player<u32>| {
            player.latency = 0.2;
            player
        };
        assert!(!sees_at_once(&level, [viewer, target]));
        assert!(sees_at_once(&level, [lagging(viewer), target]));
        assert!(!sees_at_once(&level, [viewer, lagging(target)]));
        let mut sprinter = target;
        sprinter.top_speed = 13.0;
        assert!(sees_at_once(&level, [viewer, sprinter]));
    }
}

#[test]
fn a_body_that_pokes_through_a_wall_is_seen() {
    for level in thin_walls(20.0) {
        let (mut relevance, viewer) = (Relevance::new(), player(1, -3.0, 0.0));
        settle(&mut relevance, &level, &[viewer, player(2, 0.27, 0.0)]);
        assert!(sees(&mut relevance, &level, &[viewer, player(2, 0.23, 0.0)], Occluder::Opaque));
    }
}

#[test]
fn a_proof_does_not_follow_a_player_through_a_wall() {
    let wall = [quads(&[pane(0.0, WIDE, WIDE)])];
    let speck = |who, x| Player::new(who, Vec3::X * x, Vec3::X * x, 6.0, 0.1);
    for order in [[0, 1], [1, 0]] {
        let players = |x| order.map(|index| [speck(1, x), speck(2, 3.0)][index]);
        let mut relevance = Relevance::new();
        // Coming up to the wall makes a proof whose envelope reaches through it.
        for step in (0..40_u8).rev() {
            assert!(!sees(
                &mut relevance,
                &wall,
                &players(-0.01 - 0.05 * f32::from(step)),
                Occluder::Opaque
            ));
        }
        assert!(sees(&mut relevance, &wall, &players(0.01), Occluder::Opaque));
    }
}

#[test]
fn a_curtain_hides_but_stops_nobody() {
    for curtain in [
        quads(&[pane(0.0, WIDE, WIDE)]),
        block(Vec3::new(-0.01, -20.0, -20.0), Vec3::new(0.01, 20.0, 20.0)),
    ] {
        for occluder in [Occluder::Passes(0.0), Occluder::Prop(9)] {
            let (world, mut relevance) = ([curtain.clone()], Relevance::new());
            let mut at = |x, other| {
                (0..4).any(|_| {
                    sees(
                        &mut relevance,
                        &world,
                        &[player(1, x, 0.0), player(2, other, 0.0)],
                        occluder,
                    )
                })
            };
            assert!(!at(-1.0, 1.0) && at(-0.5, 1.0) && at(-1.0, 0.5));
        }
        let players = [player(1, -1.0, 0.0), player(2, 1.0, 0.0)];
        for occluder in
            [Occluder::Prop(2), Occluder::Body(9), Occluder::Absorbs(9.0), Occluder::Passes(0.5)]
        {
            assert!(
                sees(&mut Relevance::new(), &std::slice::from_ref(&curtain), &players, occluder),
                "{occluder:?}"
            );
        }
    }
}

#[test]
fn any_change_to_a_door_is_seen_in_the_same_step() {
    let frame = [[-20.0, -0.5], [0.5, 20.0]].map(|side| quads(&[pane(0.0, WIDE, side)]));
    let doors = [quads(&[pane(0.0, WIDE, [-0.5, 0.5])]).1, SharedShape::cuboid(0.05, 20.0, 0.5)];
    let (players, ajar) =
        ([player(1, -3.0, 0.0), player(2, 3.0, 0.0)], Pose::translation(0.0, 0.0, 0.02));
    for (shape, change) in doors.iter().flat_map(|shape| (0..5).map(move |change| (shape, change)))
    {
        let (mut scene, mut relevance) = (scene_of(&frame), Relevance::new());
        let door = scene.insert(shape.clone(), Pose::IDENTITY, 2).unwrap();
        settle(&mut relevance, &scene, &players);
        scene.begin_step();
        match change {
            0 => scene.move_to(door, Pose::translation(0.0, 1e-4, 0.0)).unwrap(),
            1 => scene.teleport(door, ajar).unwrap(),
            2 => scene.set_shape(door, SharedShape::cuboid(0.05, 20.0, 0.48)).unwrap(),
            3 => _ = scene.remove(door),
            _ => {}
        }
        let occluder = |id| {
            if *scene.data(id).unwrap() == 2 && change == 4 {
                Occluder::Passes(0.5)
            } else {
                Occluder::Opaque
            }
        };
        relevance.step(&scene, &players, occluder).unwrap();
        assert!(relevance.may_see(1, 2) && relevance.may_see(2, 1), "change {change}");
        if change == 0 {
            scene.begin_step();
            settle(&mut relevance, &scene, &players);
        }
    }
}

#[test]
fn a_mesh_that_is_edited_in_place_or_loses_a_pane_is_noticed() {
    let wall = |right| {
        [quads(&[[-20.0, -0.1], [-0.1, right], [0.1, 20.0]].map(|side| pane(0.0, WIDE, side)))]
    };
    let players = [player(1, -3.0, 0.0), player(2, 3.0, 0.0)];
    let (mut level, mut relevance) = (wall(0.1), Relevance::new());
    settle(&mut relevance, &ByPart(&level), &players);

    let mut broken = relevance.clone();
    broken
        .step(&ByPart(&level), &players, |(_, part)| {
            if part == Some(2) { Occluder::Passes(1.0) } else { Occluder::Opaque }
        })
        .unwrap();
    assert!(broken.may_see(1, 2));

    *level[0].1.make_mut().as_trimesh_mut().unwrap() =
        wall(0.05)[0].1.as_trimesh().unwrap().clone();
    assert!(sees(&mut relevance, &ByPart(&level), &players, Occluder::Opaque));
}

#[test]
fn friends_strangers_and_worlds_without_shapes_hide_nobody() {
    let [level, _] = thin_walls(20.0);
    let players =
        [player(1, -3.0, 0.0).team(7), player(2, 3.0, 0.0).team(8), player(3, 3.0, 2.0).team(7)];
    let mut relevance = Relevance::new();
    relevance.step(&level, &players, |_| Occluder::Opaque).unwrap();
    assert!(
        relevance.told(1).eq([3]) && relevance.told(2).eq([3]) && relevance.told(9).eq([1, 2, 3])
    );
    assert!(relevance.may_see(1, 1) && relevance.may_see(1, 9) && relevance.may_see(9, 1));
    assert!(sees(&mut relevance, &RaysOnly(&level), &players, Occluder::Opaque));
}

#[test]
fn players_keep_their_proofs_as_others_come_and_go() {
    let [level, _] = thin_walls(20.0);
    let [ada, bo, cy, di] =
        [player(1, -3.0, 0.0), player(2, 3.0, 0.0), player(3, 3.0, 2.0), player(4, -3.0, 2.0)];
    let mut relevance = Relevance::new();
    relevance.step(&level, &[bo, ada, cy], |_| Occluder::Opaque).unwrap();
    // With no budget, only a proof that was kept can hide anyone.
    relevance = relevance.rays_per_pair(0);
    relevance.step(&level, &[cy, di, ada], |_| Occluder::Opaque).unwrap();
    assert!(relevance.told(1).eq([4]) && !relevance.may_see(3, 1));
}

#[test]
fn a_small_budget_puts_pairs_off_and_starves_none() {
    let [_, level] = thin_walls(20.0);
    let players = Vec::from_iter(
        (0..24_u8)
            .map(|who| player(who.into(), if who < 12 { -3.0 } else { 3.0 }, f32::from(who % 12))),
    );
    let mut relevance = Relevance::new().rays_per_pair(1);
    let told = [(); 10].map(|()| {
        relevance.step(&level, &players, |_| Occluder::Opaque).unwrap();
        (0..24).map(|who| relevance.told(who).count()).sum::<usize>()
    });
    assert!(told[0] > told[1] && told[9] == 24 * 11, "{told:?}");
}

#[test]
fn a_repeated_player_or_too_many_is_an_error() {
    let ([level, _], mut relevance) = (thin_walls(20.0), Relevance::new());
    let mut refusal = |players: &[_]| {
        relevance.step(&level, players, |_| Occluder::Opaque).unwrap_err().to_string()
    };
    assert!(refusal(&[player(1, 1.0, 0.0), player(1, 2.0, 0.0)]).contains("repeated player is 1"));
    assert!(
        refusal(&Vec::from_iter((0..2049).map(|who| player(who, 1.0, 0.0)))).contains("MAX_PAIRS")
    );
}
