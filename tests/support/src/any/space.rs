//! Points, directions, rotations and poses, which shrink toward the origin and the axes.

use super::drawn::{Drawn, before};
use super::numbers::{range, rounder};
use hitsense::{Pose, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_8};

/// Three independent components.
pub fn vector(component: Drawn<f32>) -> Drawn<Vec3> {
    let Drawn { draw, simpler } = component;
    Drawn::new(
        move |random| Vec3::from([(); 3].map(|()| draw(random))),
        move |&vector| by_component(vector, |value| simpler(&value)),
    )
}

fn by_component(vector: Vec3, simpler: impl Fn(f32) -> Vec<f32>) -> Vec<Vec3> {
    let mut vectors = Vec::new();
    for axis in 0..3 {
        for value in simpler(vector[axis]) {
            let mut changed = vector;
            changed[axis] = value;
            vectors.push(changed);
        }
    }
    vectors
}

/// Uniform in the cube that reaches `reach` from the origin along each axis.
pub fn point(reach: f32) -> Drawn<Vec3> {
    vector(range(-reach, reach))
}

/// Uniform on the unit sphere. Shrinks to an axis, or else to a diagonal.
pub fn direction() -> Drawn<Vec3> {
    let simpler = |direction: &Vec3| {
        let mut steps = Vec::new();
        for z in [0.0, 1.0, -1.0] {
            for y in [0.0, 1.0, -1.0] {
                steps.extend([0.0, 1.0, -1.0].map(|x| Vec3::new(x, y, z)));
            }
        }
        steps.sort_by_key(|step| step.length_squared() as u8);
        before(direction, steps.into_iter().filter_map(Vec3::try_normalize))
    };
    Drawn::new(|random| random.unit_vector(), simpler)
}

/// In any direction, with every order of magnitude from `low` to `high` equally likely as a length.
pub fn offset(low: f32, high: f32) -> Drawn<Vec3> {
    let simpler = move |&offset: &Vec3| {
        let mut offsets = by_component(offset, |value| rounder(value, 0.0, -high, high));
        offsets.retain(|each| (low..=high).contains(&each.length()));
        offsets
    };
    Drawn::new(move |random| random.unit_vector() * random.scale(low, high), simpler)
}

/// Uniform over all rotations.
pub fn rotation() -> Drawn<Quat> {
    Drawn::new(|random| random.rotation(), |rotation| plainer(rotation, FRAC_PI_2))
}

/// A turn of up to `most` radians about any axis.
pub fn turn(most: f32) -> Drawn<Quat> {
    Drawn::new(move |random| random.turn(most), move |rotation| plainer(rotation, most))
}

/// No turn, and then turns of up to `most` radians about one axis.
fn plainer(rotation: &Quat, most: f32) -> Vec<Quat> {
    let angles = [FRAC_PI_2, FRAC_PI_4, FRAC_PI_8].into_iter().filter(|&angle| angle <= most);
    let turns = angles
        .flat_map(|angle| [angle, -angle])
        .flat_map(|angle| Vec3::AXES.map(|axis| Quat::from_axis_angle(axis, angle)));
    before(rotation, [Quat::IDENTITY].into_iter().chain(turns))
}

/// Any rotation, at a [`point`] within `reach`.
pub fn pose(reach: f32) -> Drawn<Pose> {
    let (places, rotations) = (point(reach).simpler, rotation().simpler);
    let simpler = move |pose: &Pose| {
        let Pose { translation, rotation, .. } = *pose;
        let turned = rotations(&rotation).into_iter().map(|to| Pose::from_parts(translation, to));
        let moved = places(&translation).into_iter().map(|to| Pose::from_parts(to, rotation));
        turned.chain(moved).collect()
    };
    Drawn::new(move |random| random.pose(reach), simpler)
}
