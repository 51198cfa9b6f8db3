//! Piercing stacks of slabs that touch, overlap, nest or stand microns apart, against the rules.

mod flight;
mod layout;
mod rare;
mod rules;

use super::kit::{GRAVITY, Thing, near_or_far, quads};
use flight::{Firing, Flight, Frame, Target};
use hitsense::bullet::Material;
use hitsense::{Face, Pose, Vec3};
use layout::{Build, Slab};
use oracle::DVec3;
use rules::{Part, Problem};
use support::near::{MILLIMETRE, assert_near};
use support::scale::scaled;
use support::{any, arbitrary, for_all};

const RATES: [u16; 6] = [20, 30, 50, 60, 64, 144];
const SEPARATE: [Build; 2] = [Build::Boxes, Build::Hulls];
const MESHES: [Build; 2] = [Build::PlainMesh, Build::SolidMesh];
const JOINED: [Build; 4] = [Build::Compound, Build::PlainMesh, Build::SolidMesh, Build::WideVoxels];
/// How the three materials compare, in loss for each metre and in the thickest wall.
const KINDS: [(f64, f32); 3] = [(1.0, 1.0), (3.0, 0.7), (10.0, 1.3)];

arbitrary! {
    struct Stack {
        slabs: Vec<Slab> = any::many(1..=5, any::of::<Slab>()),
        flare: f64 = any::one_of([0.0, 0.25]),
        voxel: f32 = any::range(0.04, 0.1),
        /// Crossing each slab head on would cost this share of the speed in all.
        hardness: f32 = any::scale(0.15, 2.5),
        max_thickness: f32 = any::sometimes(0.65, 10.0, any::scale(0.05, 0.6)),
        /// No slab is a sheet, so this must change nothing.
        sheet_loss: Option<f32> = any::one_of([None, Some(1.0)]),
        pose: Pose = near_or_far(0.4, 2.0),
        /// The stack's velocity, as a multiple of the round's speed relative to it.
        drift: Vec3 = any::offset(0.05, 4.0),
        /// The stack's turn in radians, in the time that the round would take to cross it unslowed.
        turn: Vec3 = any::offset(0.001, 0.015),
        pivot: Vec3 = any::point(3.0),
    }
}

arbitrary! {
    struct Attack {
        speed: f32 = any::scale(15.0, 900.0),
        /// The Y and Z at which the shot enters, and how they change with X.
        aim: Vec3 = any::sometimes(0.15, Vec3::ZERO, any::point(0.5)),
        on_diagonal: bool = any::chance(0.3),
        slant: Vec3 = any::sometimes(0.35, Vec3::ZERO, any::point(1.2)),
        /// Metres of X from the round's rim to the first face.
        lead: f32 = any::range(0.05, 1.0),
        radius: f32 = any::scale(0.002, 0.06),
        rate: u16 = any::one_of(RATES),
        is_hitscan: bool = any::chance(0.2),
        /// A step would end this share of the way through the stack, if the round did not slow.
        pause: f32 = any::range(-0.2, 1.0),
        on_scene: bool = any::chance(0.5),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Moving {
    Still,
    Sliding,
    Turning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Round {
    Thin,
    Thick,
    /// It is thin, and the times at which it leaves and lodges are judged too.
    Timed,
}

impl Attack {
    fn firing(&self, stack: &Stack, moving: Moving, round: Round, depth: f64) -> Firing {
        let speed = f64::from(self.speed);
        let radius = if round == Round::Thick { self.radius } else { 0.0 };
        let sideways = |at: Vec3| Vec3::new(0.0, at.y, if self.on_diagonal { at.y } else { at.z });
        let way = sideways(self.slant).with_x(1.0).as_dvec3();
        let lead = f64::from(self.lead + radius);

        let mut firing = Firing::along_x(speed, depth + 0.01);
        firing.origin = sideways(self.aim).as_dvec3() - way * lead;
        firing.velocity = way.normalize() * speed;
        firing.settings = firing.settings.radius(radius);
        firing.on_scene = self.on_scene;
        firing.frame.pose = stack.pose;
        if moving != Moving::Still {
            firing.frame.velocity = (stack.drift.as_dvec3() * speed).clamp_length_max(400.0);
        }
        if moving == Moving::Turning {
            let spin = stack.turn.as_dvec3() * speed / depth.max(0.3);
            (firing.frame.spin, firing.frame.pivot) =
                (spin.clamp_length_max(10.0), stack.pivot.into());
        }
        if moving == Moving::Still && round != Round::Timed && self.is_hitscan {
            firing.rate = None;
        } else {
            let seconds = (lead + depth * f64::from(self.pause)) / firing.velocity.x;
            firing.fraction = (-seconds * f64::from(self.rate)).rem_euclid(1.0) as f32;
            firing.rate = Some(self.rate);
        }
        firing
    }
}

impl Stack {
    /// Flies the shot and judges it, unless the oracle finds that it cannot be decided.
    fn run(&self, attack: &Attack, build: Build, moving: Moving, round: Round) -> Option<Flight> {
        let spans = if build.is_voxels() {
            layout::layers(&self.slabs, self.voxel.into())
        } else {
            layout::spans(&self.slabs)
        };
        let cost: f64 = spans.iter().map(|&(from, to, kind)| (to - from) * KINDS[kind].0).sum();
        let softest = f64::from(self.hardness * attack.speed) / cost;
        // A round meets the side of a cube at any angle, so no accuracy is promised for that place.
        let thickest = if build == Build::CubicVoxels { 10.0 } else { self.max_thickness };
        let slabs = Vec::from_iter(spans.iter().map(|&(from, to, kind)| {
            let material = Material::default()
                .loss_per_metre((softest * KINDS[kind].0) as f32)
                .max_thickness(thickest * KINDS[kind].1)
                .sheet_loss(self.sheet_loss);
            (from, to, material)
        }));

        let depth = spans.iter().map(|span| span.1).fold(0.0, f64::max);
        let firing = attack.firing(self, moving, round, depth);
        let Firing { origin, velocity, frame: Frame { spin, pivot, .. }, .. } = firing;
        let (things, parts) = if build.is_voxels() {
            build.voxels(&slabs, origin, velocity)?
        } else {
            build.slabs(&slabs, self.flare)
        };
        let radius = firing.settings.radius.into();
        let farthest = self.pose.translation.abs().max_element();
        let rate = firing.rate.filter(|_| moving != Moving::Still).unwrap_or(0);
        let drift_error = f64::from(farthest.next_up() - farthest) * f64::from(rate);
        let problem = Problem { parts, origin, velocity, radius, spin, pivot, drift_error };
        let answer = problem.solve()?;
        let flight = fly(&firing, build, &things, &problem.parts);
        if let Err(fault) = answer.judge(&flight, round == Round::Timed) {
            panic!("{fault}\n{problem:?}\n{firing:?}\n{flight:?}");
        }
        Some(flight)
    }
}

fn fly(firing: &Firing, build: Build, things: &[Thing], parts: &[Part]) -> Flight {
    let material = |collider, id| {
        let part = parts.iter().find(|part| (part.collider, part.id) == (collider, id));
        part.expect("the game is asked only about parts on the round's path").material
    };
    firing.fly(&Target { things, name: &|part| build.name(part), material: &material })
}

fn obeys_the_rules(builds: &[Build], moving: Moving, round: Round) {
    let cases = builds.len() * if moving == Moving::Turning { 150 } else { 400 };
    let (mut lodged, mut passed) = (0, 0);
    for_all!(
        cases,
        [build = any::one_of(builds), stack = any::of::<Stack>(), attack = any::of::<Attack>()],
        {
            if let Some(flight) = stack.run(&attack, build, moving, round) {
                *if flight.lodged.is_some() { &mut lodged } else { &mut passed } += 1;
            }
        }
    );
    let (cases, tally) = (scaled(cases), format!("{lodged} lodged and {passed} passed"));
    assert!((lodged + passed) * 10 >= cases * 8, "of {cases}, only {tally}");
    assert!(lodged.min(passed) * 4 >= cases, "of {cases}, {tally}");
}

macro_rules! properties {
    ($($name:ident: $builds:expr, $moving:ident, $round:ident;)+) => {$(
        #[test]
        fn $name() {
            obeys_the_rules(&$builds, Moving::$moving, Round::$round);
        }
    )+};
}

properties! {
    separate_slabs_each_take_their_toll: SEPARATE, Still, Thin;
    a_compound_is_pierced_child_by_child: [Build::Compound], Still, Thin;
    a_mesh_is_pierced_shell_by_shell: MESHES, Still, Thin;
    voxels_are_pierced_one_by_one: [Build::WideVoxels, Build::CubicVoxels], Still, Thin;

    sliding_slabs_cost_what_still_ones_do: SEPARATE, Sliding, Thin;
    sliding_parts_cost_what_still_ones_do: JOINED, Sliding, Thin;
    sliding_cubes_cost_what_still_ones_do: [Build::CubicVoxels], Sliding, Thin;
    turning_slabs_are_pierced_in_their_own_frame: SEPARATE, Turning, Thin;
    turning_parts_are_pierced_in_their_own_frame: JOINED, Turning, Thin;

    a_thick_round_pays_for_slabs_along_its_centre: SEPARATE, Still, Thick;
    a_thick_round_pays_for_parts_along_its_centre: JOINED, Still, Thick;
    a_thick_round_pays_the_same_for_sliding_slabs: SEPARATE, Sliding, Thick;
    a_thick_round_pays_the_same_for_sliding_parts: JOINED, Sliding, Thick;
    a_thick_round_pierces_turning_slabs_in_their_own_frame: SEPARATE, Turning, Thick;
    a_thick_round_pierces_turning_parts_in_their_own_frame: JOINED, Turning, Thick;

    a_round_slows_steadily_between_the_faces_of_slabs: SEPARATE, Sliding, Timed;
    a_round_slows_steadily_between_the_faces_of_parts: JOINED, Sliding, Timed;
}

/// A thin round along X, on a scene and on a slice, at each rate and as a hitscan shot.
fn every_way(speed: f64, until: f64) -> impl Iterator<Item = Firing> {
    let rates = RATES.map(Some).into_iter().chain([None]);
    rates.flat_map(move |rate| {
        [true, false].map(|on_scene| Firing { rate, on_scene, ..Firing::along_x(speed, until) })
    })
}

fn losing(loss_per_metre: f32) -> Material {
    Material::default().loss_per_metre(loss_per_metre)
}

#[test]
fn glass_that_is_flush_on_concrete_in_one_compound_does_not_hide_the_concrete() {
    let slabs = [(5.0, 5.01, losing(100.0)), (5.01, 5.31, losing(5000.0))];
    let (things, parts) = Build::Compound.slabs(&slabs, 0.0);
    for firing in every_way(800.0, 6.0) {
        let flight = fly(&firing, Build::Compound, &things, &parts);
        assert_eq!(flight.asked, [(0, 0), (0, 1)], "{flight:?}");
        assert_near(flight.lodged.expect("it lodges").point.x, 5.01 + 799.0 / 5000.0, MILLIMETRE);
    }
}

#[test]
fn an_exit_has_its_own_speed_when_a_hard_wall_begins_a_hair_behind_it() {
    let slabs = [
        (0.0, 0.0042, losing(16.0)),
        (0.0019, 0.0039, losing(48.0)),
        (0.0043, 0.25, losing(160.0)),
    ];
    let (things, parts) = Build::Compound.slabs(&slabs, 0.0);
    for mut firing in every_way(40.0, 0.3) {
        // Far from the origin, faces this close together are dealt with at once.
        firing.frame.pose = Pose::translation(600.0, -520.0, 600.0);
        (firing.origin, firing.velocity) =
            (DVec3::new(-0.05, 0.0, -0.05), DVec3::new(1.0, 0.0, 1.0).normalize() * 40.0);
        let flight = fly(&firing, Build::Compound, &things, &parts);
        let expected = 40.0 - (0.0022 * 16.0 + 0.002 * 48.0) * std::f64::consts::SQRT_2;
        assert_near(flight.exits[1].velocity.length(), expected, 0.03);
    }
}

#[test]
fn a_bolt_that_overtakes_two_touching_mesh_slabs_pays_for_both_from_any_start() {
    let slabs = [(0.0, 0.1, losing(20.0)), (0.1, 0.2, losing(20.0))];
    let (one_mesh, _) = Build::PlainMesh.slabs(&slabs, 0.0);
    let two_meshes = slabs.map(|slab| Build::PlainMesh.slabs(&[slab], 0.0).0.remove(0));
    for things in [&one_mesh[..], &two_meshes] {
        let target = Target { things, name: &|part| part / 12, material: &|_, _| losing(20.0) };
        // The starts are spread over the third of a metre that the bolt gains in a step.
        let wrong = Vec::from_iter((0..100).filter(|&start| {
            let mut firing = Firing::along_x(20.0, 0.3);
            firing.frame.velocity = DVec3::X * 25.0;
            firing.origin = DVec3::new(-1.0 - f64::from(start) / 300.0, 0.1, 0.2);
            let flight = firing.fly(&target);
            // Two hundredths of a metre a second are the cost of a millimetre.
            (flight.speed - 16.0).abs() > 0.02
                || flight.lodged.is_some()
                || [flight.impacts.len(), flight.exits.len()] != [things.len(); 2]
        }));
        assert!(wrong.is_empty(), "wrong with {} meshes from the starts {wrong:?}", things.len());
    }
}

#[test]
fn a_thick_closed_mesh_lodges_a_round_that_passes_sheets() {
    let material = Material::default().sheet_loss(Some(50.0));
    let (things, parts) = Build::PlainMesh.slabs(&[(5.0, 55.0, material)], 0.0);
    for firing in every_way(900.0, 60.0) {
        let flight = fly(&firing, Build::PlainMesh, &things, &parts);
        assert!(flight.impacts.len() == 1 && flight.exits.is_empty(), "{flight:?}");
        assert_near(flight.lodged.expect("it lodges").point.x, 5.0, MILLIMETRE);
    }
}

#[test]
fn two_fences_of_one_mesh_that_face_away_from_each_other_are_two_sheets() {
    let things = [quads(&[(5.0, Face::Front), (10.0, Face::Back)])];
    let material = |_, _| Material::default().sheet_loss(Some(50.0));
    for firing in every_way(900.0, 11.0) {
        let flight =
            firing.fly(&Target { things: &things, name: &|at| at / 2, material: &material });
        assert!(flight.asked == [(0, 0), (0, 1)] && flight.lodged.is_none(), "{flight:?}");
        assert_near(flight.speed, 800.0, 0.01);
    }
}

#[test]
fn a_round_does_not_fall_inside_a_wall() {
    let slabs = [(0.01, 0.21, losing(5.0)), (0.21, 0.41, losing(2.0))];
    for build in [Build::Boxes, Build::Compound, Build::PlainMesh] {
        let (things, parts) = build.slabs(&slabs, 0.0);
        for mut firing in every_way(3.0, 0.5).filter(|firing| firing.rate.is_some()) {
            firing.settings = firing.settings.gravity(GRAVITY);
            let flight = fly(&firing, build, &things, &parts);
            let (entry, exit) = (flight.impacts[0], flight.exits[flight.exits.len() - 1]);
            // Under gravity it would drop 15 cm in the 0.18 s that it takes.
            let straight = entry.point + entry.velocity * 0.4 / entry.velocity.x;
            assert_near(exit.point.distance(straight), 0.0, MILLIMETRE);
        }
    }
}

#[test]
fn a_round_that_lodges_where_two_parts_begin_does_not_leave_the_wall_that_goes_on_in_one() {
    let (hard, soft) = (losing(50.0).max_thickness(0.26), losing(5.0).max_thickness(0.2));
    let slabs = [(1.0, 1.04, hard), (1.04, 1.29, soft), (1.04, 1.29, hard)];
    for build in [Build::Compound, Build::PlainMesh] {
        let (things, parts) = build.slabs(&slabs, 0.0);
        for firing in every_way(15.0, 2.0) {
            let flight = fly(&firing, build, &things, &parts);
            assert!(flight.lodged.is_some() && flight.exits.is_empty(), "{flight:?}");
        }
    }
}

#[test]
fn a_plate_inside_a_wall_is_reached_at_the_same_time_wherever_a_step_ends() {
    let (things, parts) =
        Build::Boxes.slabs(&[(1.0, 1.25, losing(60.0)), (1.125, 1.135, losing(60.0))], 0.0);
    // It slows from 20 to 12.5 m/s on its way to the plate.
    let expected = 1.0 / 20.0 + 0.125 / 16.25;
    for fraction in 0..10_u8 {
        let firing = Firing { fraction: f32::from(fraction) / 10.0, ..Firing::along_x(20.0, 2.0) };
        assert_near(fly(&firing, Build::Boxes, &things, &parts).impacts[1].seconds, expected, 1e-6);
    }
}

#[test]
fn a_round_does_not_creep_through_a_soft_wall_that_turns() {
    let (things, parts) = Build::Boxes.slabs(&[(0.1, 0.5, losing(44.0))], 0.0);
    for mut firing in every_way(4.4, 0.6).filter(|firing| firing.rate.is_some()) {
        (firing.frame.spin, firing.frame.pivot) = (DVec3::Y * 0.5, DVec3::X * -3.0);
        let lodged = fly(&firing, Build::Boxes, &things, &parts).lodged.expect("it lodges");
        assert!((lodged.point.x - 0.2).abs() < 0.005 && lodged.seconds < 0.1, "{lodged:?}");
    }
}

#[test]
fn a_thick_round_that_ends_a_step_just_short_of_the_next_wall_of_a_mesh_meets_it_by_its_rim() {
    let (things, parts) =
        Build::PlainMesh.slabs(&[(0.1, 0.15, losing(0.0)), (0.3, 0.35, losing(0.0))], 0.0);
    // The step ends with the rim 0.1 mm from the second wall.
    let mut firing = Firing { fraction: 1.0 - 0.2699 * 3.0, ..Firing::along_x(20.0, 1.0) };
    firing.settings = firing.settings.radius(0.03);
    let flight = fly(&firing, Build::PlainMesh, &things, &parts);
    assert_eq!(flight.impacts.len(), 2);
    assert_near(flight.impacts[1].seconds * 20.0, 0.27, MILLIMETRE);
}

/// The last four faces are each within rounding of the next, so the round takes them all at once.
#[test]
fn a_wall_is_measured_to_its_exit_when_that_ends_a_chain_of_close_faces() {
    let soft = Material::default().max_thickness(10.0).loss_per_metre(30.0);
    let slabs =
        [0.0, 0.0004, 0.0008, 0.0012, 0.0016].map(|shift| (shift * 10.0, 0.09 + shift, soft));
    let (things, parts) = Build::PlainMesh.slabs(&slabs, 0.0);
    let mut firing = Firing::along_x(15.0, 0.11);
    firing.frame.pose = Pose::translation(600.0, -520.0, 600.0);
    let flight = fly(&firing, Build::PlainMesh, &things, &parts);
    assert_eq!(flight.exits.len(), 1, "{flight:?}");
    assert_near(flight.exits[0].thickness, 0.0916, 0.2 * MILLIMETRE);
    assert_near(flight.speed, 15.0 - 30.0 * 0.0916, 0.01);
}
