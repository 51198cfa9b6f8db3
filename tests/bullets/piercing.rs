//! Piercing walls whose faces are at known places along X.

use super::kit::{Level, Route, Tally, Thing, Trial, hollow_slab, quads, slab};
use hitsense::Face::{Back, Front};
use hitsense::bullet::{BulletPool, BulletSettings, BulletState, Expiry, Material, Response, Shot};
use hitsense::{Pose, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at, assert_near};

/// Up to half a metre is pierced, for 100 m/s a metre.
fn wood() -> Material {
    Material::default().max_thickness(0.5).loss_per_metre(100.0)
}

/// A shot at 500 m/s along X, and what must come of it.
struct Case {
    things: Vec<Thing>,
    material: Material,
    impacts: &'static [f32],
    exits: &'static [f32],
    lodges: bool,
}

impl Case {
    fn new(things: impl Into<Vec<Thing>>, impacts: &'static [f32], exits: &'static [f32]) -> Self {
        Self { things: things.into(), material: wood(), impacts, exits, lodges: false }
    }

    fn of(self, material: Material) -> Self {
        Self { material, ..self }
    }

    fn lodging(self) -> Self {
        Self { lodges: true, ..self }
    }

    #[track_caller]
    fn holds(&self, routes: &[Route], radius: f32) {
        let (level, mut tally) = (Level::new(self.things.clone()), Tally::default());
        let end = Some(if self.lodges { Expiry::Lodged } else { Expiry::Range });
        for trial in
            Trial::along_x(500.0).with(|all| all.radius(radius).range(10.0)).variants(routes)
        {
            let log = trial.fly(&level, |_| Response::Pierce(self.material));
            tally.check(
                log.crossed_at(self.impacts, self.exits) && log.reason() == end,
                (),
                &trial,
                &log,
            );
        }
        tally.finish();
    }

    #[track_caller]
    fn holds_on_shapes(&self) {
        self.holds(&Route::EXACT, 0.0);
        self.holds(&Route::EXACT, 0.02);
    }

    #[track_caller]
    fn holds_everywhere(&self) {
        self.holds_on_shapes();
        self.holds(&Route::TRACED, 0.0);
        self.holds(&Route::TRACED, 0.02);
    }
}

fn compound(parts: impl Into<Vec<Thing>>) -> Thing {
    (Pose::IDENTITY, SharedShape::compound(parts.into()))
}

#[test]
fn a_wall_of_one_quad_is_a_sheet_and_the_next_wall_of_its_mesh_is_hit() {
    let sheet = wood().sheet_loss(Some(30.0));
    for faces in [[Front, Front], [Front, Back], [Back, Back]] {
        let mesh = quads(&[(2.0, faces[0]), (5.0, faces[1])]);
        Case::new([mesh.clone()], &[2.0, 5.0], &[2.0, 5.0]).of(sheet).holds_everywhere();
        let log = Trial::along_x(500.0).fly(&Level::new([mesh]), |_| Response::Pierce(sheet));
        assert_eq!((log.exits[0].thickness, log.impacts[1].velocity.x), (0.0, 470.0));
    }
}

#[test]
fn a_sheet_stops_a_bullet_unless_the_material_says_otherwise() {
    let sheet = || [quads(&[(2.0, Front)])];
    Case::new(sheet(), &[2.0], &[]).lodging().holds_everywhere();
    Case::new(sheet(), &[2.0], &[]).of(wood().sheet_loss(Some(501.0))).lodging().holds_everywhere();
}

#[test]
fn a_wall_is_left_by_its_far_face() {
    Case::new([slab(2.0, 2.3)], &[2.0], &[2.3]).holds_everywhere();
    Case::new([slab(2.0, 2.001)], &[2.0], &[2.001]).holds_everywhere();
    Case::new([hollow_slab(2.0, 2.3)], &[2.0], &[2.3]).holds_everywhere();
    Case::new([hollow_slab(2.0, 2.001)], &[2.0], &[2.001]).holds_everywhere();
}

#[test]
fn an_exit_has_the_thickness_along_the_path_and_the_speed_that_is_left() {
    let (level, heading) = (Level::new([slab(2.0, 2.24)]), Vec3::new(0.6, 0.8, 0.0));
    for trial in Trial::new(Vec3::ZERO, heading * 500.0).variants(&Route::ALL) {
        let log = trial.fly(&level, |_| Response::Pierce(wood()));
        assert_near(log.exits[0].thickness, 0.4, MILLIMETRE);
        assert_at(log.exits[0].velocity, heading * 460.0, 100.0 * MILLIMETRE);
        assert_at(log.exits[0].hit.normal, Vec3::X, 1e-4);
        assert_at(log.expiry.unwrap().1, heading * 100.0, MILLIMETRE);
    }
}

#[test]
fn a_solid_that_is_too_thick_lodges_a_bullet_even_if_sheets_do_not() {
    let material = wood().sheet_loss(Some(0.0));
    Case::new([slab(2.0, 2.51)], &[2.0], &[]).of(material).lodging().holds_everywhere();
    Case::new([hollow_slab(2.0, 2.51)], &[2.0], &[]).lodging().holds_everywhere();
}

#[test]
fn a_bullet_lodges_in_the_wall_that_takes_the_last_of_its_speed() {
    let walls = [slab(2.0, 2.2), slab(3.0, 3.2), slab(4.0, 4.2)];
    let material = wood().loss_per_metre(1000.0);
    Case::new(walls, &[2.0, 3.0, 4.0], &[2.2, 3.2]).of(material).lodging().holds_everywhere();
}

#[test]
fn overlapping_parts_of_a_compound_are_one_wall() {
    let parts = [slab(2.0, 2.2), slab(2.1, 2.3), slab(2.3, 2.4)];
    Case::new([compound(parts)], &[2.0], &[2.4]).holds_everywhere();
}

#[test]
fn separate_walls_of_one_collider_are_pierced_one_by_one() {
    let near = [
        compound([slab(2.0, 2.1), slab(2.3, 2.4)]),
        quads(&[(2.0, Front), (2.1, Back), (2.3, Front), (2.4, Back)]),
    ];
    for thing in near {
        Case::new([thing], &[2.0, 2.3], &[2.1, 2.4]).holds_everywhere();
    }
    let apart = [
        compound([slab(2.0, 2.1), slab(3.0, 3.1)]),
        quads(&[(2.0, Front), (2.1, Back), (3.0, Front), (3.1, Back)]),
    ];
    for thing in apart {
        Case::new([thing], &[2.0, 3.0], &[2.1, 3.1]).holds_everywhere();
    }
}

#[test]
fn walls_back_to_back_are_each_pierced() {
    for first in [slab, hollow_slab] {
        for second in [slab, hollow_slab] {
            let walls = [first(2.0, 2.25), second(2.25, 2.5)];
            Case::new(walls.clone(), &[2.0, 2.25], &[2.25, 2.5]).holds_everywhere();
            let [near, far] = walls;
            Case::new([far, near], &[2.0, 2.25], &[2.25, 2.5]).holds_everywhere();
        }
    }
}

#[test]
fn walls_back_to_back_in_one_mesh_are_left_by_the_last_face() {
    for middle in [[Back, Front], [Front, Back]] {
        let mesh = quads(&[(2.0, Front), (2.25, middle[0]), (2.25, middle[1]), (2.5, Back)]);
        let (level, mut tally) = (Level::new([mesh]), Tally::default());
        for trial in Trial::along_x(500.0).variants(&Route::EXACT) {
            // They may count as one wall or as two, but all of the wood must be paid for.
            let log = trial.fly(&level, |_| Response::Pierce(wood().max_thickness(0.6)));
            let holds =
                log.crossed_at(&[2.0], &[2.5]) || log.crossed_at(&[2.0, 2.25], &[2.25, 2.5]);
            tally.check(holds, middle, &trial, &log);
        }
        tally.finish();
    }
}

#[test]
fn a_plate_inside_a_wall_stops_a_bullet_that_pierces_the_wall() {
    let mut tally = Tally::default();
    for wall in [slab(2.0, 2.4), hollow_slab(2.0, 2.4)] {
        for plate in [slab(2.2, 2.21), quads(&[(2.2, Front)]), slab(2.2, 3.0)] {
            let level = Level::new([wall.clone(), plate]);
            let thick = Trial::along_x(500.0).with(|all| all.radius(0.02)).variants(&Route::EXACT);
            for trial in Trial::along_x(500.0).variants(&Route::ALL).into_iter().chain(thick) {
                let log =
                    trial.fly(&level, |thing| [Response::Pierce(wood()), Response::Stop][thing]);
                tally.check(log.crossed_at(&[2.0, 2.2], &[]), (), &trial, &log);
            }
        }
    }
    tally.finish();
}

#[test]
fn a_pipe_inside_a_wall_is_entered_and_left_before_the_wall_is() {
    Case::new([slab(2.0, 2.4), slab(2.1, 2.2)], &[2.0, 2.1], &[2.2, 2.4]).holds_everywhere();
}

#[test]
fn a_body_that_sticks_out_of_a_wall_is_hit_inside_it() {
    Case::new([slab(2.0, 2.3), slab(2.2, 2.6)], &[2.0, 2.2], &[2.3, 2.6]).holds_everywhere();
}

#[test]
fn a_bullet_fired_inside_a_wall_pierces_the_rest_of_it() {
    Case::new([slab(-1.0, 0.3)], &[0.0], &[0.3]).holds(&Route::ALL, 0.0);
}

#[test]
fn a_thick_bullet_that_only_grazes_a_wall_flies_on_after_one_impact() {
    let level = Level::new([(Pose::translation(2.1, 0.0, 20.03), slab(2.0, 2.2).1)]);
    let mut tally = Tally::default();
    for trial in Trial::along_x(500.0).with(|all| all.radius(0.05)).variants(&Route::EXACT) {
        let log = trial.fly(&level, |_| Response::Pierce(wood()));
        tally.check(log.struck() == [0] && log.reason() == Some(Expiry::Range), (), &trial, &log);
    }
    tally.finish();
}

#[test]
fn a_shot_through_walls_arrives_at_one_time_at_any_rate() {
    let level = Level::new([slab(2.0, 2.4), slab(3.0, 3.4), slab(50.0, 51.0)]);
    let arrive = |rate| {
        let answer = |thing| {
            if thing < 2 { Response::Pierce(wood()) } else { Response::Stop }
        };
        Trial::along_x(100.0).at_rate(rate).fly(&level, answer).impacts[2].seconds
    };
    // Each wall takes 40 m/s, and is crossed at the mean of the two speeds.
    let expected = 2.0 / 100.0 + 0.4 / 80.0 + 0.6 / 60.0 + 0.4 / 40.0 + 46.6 / 20.0;
    for rate in [10.0, 60.0, 240.0, 1000.0] {
        // It ends at 20 m/s, so this is 1 cm.
        assert_near(arrive(rate), expected, 5e-4);
    }
}

#[test]
fn a_thick_bullet_that_meets_a_corner_first_still_pierces_along_its_centre() {
    // It touches the corner of the box at x = 2, and its centre is inside from 2.2 to 2.4.
    let plank = SharedShape::cuboid(0.2, 0.5, 1.0);
    let pose = Pose::new(Vec3::new(2.0, -0.02, 0.0), Vec3::Z * 0.1_f32.atan())
        * Pose::translation(0.2, -0.5, 0.0);
    let trial = Trial::along_x(500.0).with(|all| all.radius(0.05));
    let log = trial.fly(&Level::new([(pose, plank)]), |_| Response::Pierce(wood()));
    assert!(log.crossed_at(&[2.0], &[2.4]), "{}", log.summary());
}

#[test]
fn a_round_that_falls_back_into_a_floor_that_it_has_just_left_pierces_it_again() {
    let floor = [(Pose::translation(0.0, -1.0, 0.0), SharedShape::cuboid(9.0, 1.0, 9.0))];
    let soft = Response::Pierce(Material::default().max_thickness(1e3).loss_per_metre(0.0));
    for rise in [0.01, 0.03, 0.07, 0.2] {
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81);
        let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
        let round = pool.fire(Shot::new(Vec3::Y * -2e-4, Vec3::new(10.0, rise, 0.0), ())).unwrap();
        for _ in 0..30 {
            pool.step(&floor, 1.0 / 60.0, |_, _| true, |_| soft, &mut events).unwrap();
        }
        let round = pool.get(round.id).unwrap();
        assert!(round.position.y < 0.0, "{rise}: {round:?}");
        assert_eq!(round.state, BulletState::Piercing, "{rise}: {round:?}");
    }
}
