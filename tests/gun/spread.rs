//! Pellets within a cone.

use hitsense::gun::{Gun, GunSettings};
use hitsense::{Angle, Vec3};
use oracle::Random;
use std::f64::consts::TAU;
use support::near::assert_at;

fn shotgun(pellets: u32, degrees: f32) -> Gun {
    let settings = GunSettings::default().pellets(pellets);
    Gun::new(settings.spread_half_angle(Angle::degrees(degrees))).unwrap()
}

#[test]
fn pellets_fill_their_cone_evenly_by_solid_angle() {
    let mut random = Random::new(1);
    for degrees in [0.05, 4.0, 60.0, 180.0] {
        let aim = random.unit_vector() * 7.0;
        let axis = aim.as_dvec3().normalize();
        let (across, up) = axis.any_orthonormal_pair();
        let half_angle = f64::from(degrees).to_radians();
        // Four rings of equal solid angle, each in four sectors.
        let mut counts = [0.0_f64; 16];
        for pellet in shotgun(64_000, degrees).pellets(aim, || random.unit()) {
            assert!(pellet.is_normalized());
            let pellet = pellet.as_dvec3();
            let angle = pellet.cross(axis).length().atan2(pellet.dot(axis));
            assert!(angle <= half_angle + f64::from(f32::EPSILON));
            let ring = ((angle / 2.0).sin() / (half_angle / 2.0).sin()).powi(2) * 4.0;
            let sector = (pellet.dot(up).atan2(pellet.dot(across)) / TAU + 0.5) * 4.0;
            counts[(ring as usize).min(3) * 4 + (sector as usize).min(3)] += 1.0;
        }
        // Chi-squared with 15 degrees of freedom passes 45 less than once in 10,000 times.
        let misfit: f64 = counts.iter().map(|count| (count - 4000.0).powi(2) / 4000.0).sum();
        assert!(misfit < 45.0, "{degrees} degrees: {counts:?}");
    }
}

#[test]
fn with_no_spread_every_pellet_follows_the_aim() {
    let mut random = Random::new(2);
    let pellets: Vec<_> =
        shotgun(3, 0.0).pellets(Vec3::new(0.0, -3.0, 4.0), || random.unit()).collect();
    assert_eq!(pellets.len(), 3);
    pellets.into_iter().for_each(|pellet| assert_at(pellet, Vec3::new(0.0, -0.6, 0.8), 1e-7));
}

#[test]
fn an_aim_with_no_direction_gives_no_pellets() {
    for aim in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(shotgun(8, 5.0).pellets(aim, || 0.5).count(), 0);
    }
}

#[test]
fn a_generator_that_leaves_its_range_cannot_widen_the_cone() {
    for number in [f32::NAN, f32::INFINITY, -3.0, 1.0, 7.0] {
        let pellet = shotgun(1, 5.0).pellets(Vec3::X, || number).next().unwrap();
        assert!(pellet.is_normalized() && pellet.x >= 5.001_f32.to_radians().cos(), "{pellet}");
    }
}
