//! Weapons of any convex shape.

use super::kit::*;
use hitsense::melee::{self, Outcome, Role, Weapon};
use hitsense::{Error, Pose, RaysOnly, SharedShape, Vec3};
use oracle::{Kind, Mesh};
use support::{any, for_all};

fn hammer() -> Weapon {
    let haft = (Pose::IDENTITY, SharedShape::capsule(Vec3::ZERO, Vec3::X, 0.01));
    Weapon::of_shapes([
        haft,
        (Pose::translation(1.0, 0.0, 0.0), SharedShape::cuboid(0.1, 0.1, 0.2)),
    ])
    .unwrap()
}

#[test]
fn a_hammers_face_strikes_before_its_haft() {
    let event = only(step(
        &mut swing(hammer(), Pose::IDENTITY, turn(90.0)),
        &[ball(polar(60.0, 1.0), 0.05)],
    ));
    assert_eq!(event.weapon_part, 1);
    assert_at(&event, meeting(60.0, 1.0, 0.25) / 90.0, 1.6);
}

#[test]
fn a_shield_parries_a_blade() {
    let shield =
        Weapon::of_shapes([(Pose::IDENTITY, SharedShape::cuboid(0.02, 0.4, 0.4))]).unwrap();
    let (up, there) = (Pose::translation(2.0, 0.0, 0.0), Pose::translation(2.0, 0.3, 0.3));
    let mut swings = [
        swing(sword(), Pose::IDENTITY, Pose::translation(1.0, 0.0, 0.0)),
        swing(shield, up, there),
    ];
    let (nothing, mut events): ([Body; 0], _) = ([], Vec::new());
    melee::step_all(&mut swings, &nothing, STEP, |_, _| Role::Blocker, |_, _| true, &mut events)
        .unwrap();
    let thrust = events.iter().find(|event| event.swing == 0).unwrap();
    assert_eq!((thrust.kind, events.len()), (Outcome::Parried { by: 1 }, 2));
    assert_at(thrust, 0.78, 1.0);
    assert_near(thrust.normal, -Vec3::X);
}

#[test]
fn a_hammer_draws_back_from_the_wall_that_stopped_it_and_cannot_go_on() {
    let wall = [still(Vec3::Z * -1.0, SharedShape::cuboid(3.0, 3.0, 0.1))];
    let mut blow = swing(hammer(), Pose::IDENTITY, turn(90.0));
    assert_eq!(only(step_as(&mut blow, &wall, first_blocks)).kind, blocked(0));
    for (degrees, blocks) in [(0.0, 0), (90.0, 1)] {
        assert_eq!(
            step_as(
                &mut swing(hammer(), blow.stopped_at().unwrap(), turn(degrees)),
                &wall,
                first_blocks
            )
            .len(),
            blocks
        );
    }
}

#[test]
fn rays_find_whatever_a_solid_sinks_a_gap_into() {
    let (kinds, mut found) = (
        [
            Kind::Cuboid,
            Kind::Cylinder,
            Kind::Cone,
            Kind::ConvexHull,
            Kind::RoundCuboid,
            Kind::Triangle,
        ],
        0,
    );
    for_all!(
        60,
        [shape = any::shape_among(&kinds), place = any::pose(0.3), target = any::point(0.6)],
        {
            let weapon = Weapon::of_shapes([(place, shape.build())]).unwrap();
            let settings = melee::SwingSettings::default().gap(0.15);
            let swing = swing_with(
                settings,
                weapon,
                Pose::translation(-1.0, 0.0, 0.0),
                Pose::new(Vec3::X * 0.5, Vec3::Y),
            );
            let (exact, mut traced) =
                (|radius| step(&mut swing.clone(), &[ball(target, radius)]).pop(), Vec::new());
            swing
                .clone()
                .step(&RaysOnly(&[ball(target, 0.3)]), STEP, Role::Target, &mut traced)
                .unwrap();
            // The rays are chords, which cut inside an arc by up to a fiftieth of the gap.
            let [early, late] = [0.304, 0.15]
                .map(|radius| exact(radius).map_or(f32::INFINITY, |event| event.fraction));
            let fraction = traced.first().map_or(f32::INFINITY, |event| event.fraction);
            assert!((early..=late).contains(&fraction), "{fraction} is not in {early} to {late}");
            found += traced.len();
        }
    );
    assert!(found > 15);
}

#[test]
fn a_mesh_is_no_weapon_and_capsules_are_the_same_either_way() {
    assert_eq!(
        Weapon::of_shapes([(Pose::IDENTITY, Mesh::cuboid(Vec3::ONE).shape())]),
        Err(Error::NotConvex)
    );
    assert_eq!(
        Weapon::of_shapes([(Pose::translation(1.0, 0.0, 0.0), SharedShape::capsule_x(1.0, 0.5))]),
        Ok(blade(0.0, 2.0, 0.5))
    );
}
