//! The level that is built in: six houses in a walled town.

use crate::level::{Level, box_triangles};
use crate::options::Up;
use hitsense::glam::DVec3;
use hitsense::{Pose, Vec3};

pub fn level() -> Level {
    // A wall from one point of the floor to another.
    let wall = |from: [f32; 2], to: [f32; 2]| {
        let [from, to] = [from, to].map(|[x, z]| Vec3::new(x, 1.9, z));
        box_triangles(
            Pose::from_translation(from.midpoint(to)),
            (to - from).abs() / 2.0 + Vec3::new(0.15, 2.1, 0.15),
        )
    };
    let floor = box_triangles(Pose::translation(0.0, -0.1, 0.0), Vec3::new(27.0, 0.1, 16.0));
    let corners = [[-27.0, -16.0], [27.0, -16.0], [27.0, 16.0], [-27.0, 16.0], [-27.0, -16.0]];
    let mut meshes =
        Vec::from_iter(corners.windows(2).map(|ends| wall(ends[0], ends[1])).chain([floor]));

    // Each house has a doorway at two opposite corners, and a wall across half of it.
    let house = [
        [[-6.0, -5.0], [3.5, -5.0]],
        [[6.0, -5.0], [6.0, 5.0]],
        [[6.0, 5.0], [-3.5, 5.0]],
        [[-6.0, 5.0], [-6.0, -5.0]],
        [[0.0, -5.0], [0.0, 1.0]],
    ];
    for (x, z) in [(-17.0, -8.0), (-1.0, -7.0), (16.5, -8.5), (-18.5, 7.0), (0.5, 8.0), (17.5, 6.5)]
    {
        meshes.extend(
            house
                .map(|ends| ends.map(|[along, across]| [x + along, z + across]))
                .map(|[from, to]| wall(from, to)),
        );
    }
    Level { name: "town".into(), meshes, up: Up::Y, origin: DVec3::ZERO }
}
