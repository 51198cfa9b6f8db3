//! Smoke and fog dim a line by how far it goes in them.

use super::kit::*;
use hitsense::vision::{
    BodyPoint, FieldOfView, Observer, Occluder, Target, Vision, VisionSettings, Zone,
};
use hitsense::{ByPart, Eye, FnWorld, Pose, RayWorld, SharedShape, SolidMesh, Vec3};
use oracle::{Kind, Model};
use support::near::assert_near;
use support::{any, for_all};

fn passed<W: RayWorld + ?Sized>(
    world: &W,
    from: Vec3,
    to: Vec3,
    occluder: impl Fn(W::Id) -> Occluder<u8>,
) -> f32 {
    let zones = vec![Zone::Gradual { field: FieldOfView::ring(99.0), rate: 1.0 }];
    let vision = Vision::new(VisionSettings::default().zones(zones)).unwrap();
    let guard = Observer::new(0, Eye::new(from, Vec3::X, Vec3::Y), &vision);
    guard.look(world, &Target::new(1, &[BodyPoint::new(to, 1.0)]), occluder).score
}

#[test]
fn the_edge_of_a_cloud_hides_less_than_its_middle() {
    let cloud = [(Pose::IDENTITY, SharedShape::ball(2.0))];
    let rays_only = FnWorld::new(|ray, keep| cloud.cast(ray, keep));
    let [far, off] = [Vec3::X * 9.0, Vec3::Y];
    for (from, to, share) in [
        (-far, far, 0.1353),
        (off - far, off + far, 0.1769),
        (Vec3::ZERO, far, 0.3679),
        (far, Vec3::ZERO, 0.3679),
        (-off, off, 0.3679),
    ] {
        assert_near(passed(&cloud, from, to, |_| Occluder::Absorbs(0.5)), share, 1e-4);
        assert_near(passed(&rays_only, from, to, |_| Occluder::Absorbs(0.5)), share, 1e-4);
    }
}

#[test]
fn a_closed_mesh_dims_as_the_solid_does() {
    let solid = block([2.0, -1.0, -1.0], [5.0, 1.0, 1.0]);
    let mesh = as_mesh(solid.clone());
    let declared = SolidMesh::new(mesh.1.as_trimesh().unwrap().clone()).unwrap();
    for cloud in [solid, (mesh.0, SharedShape::new(declared)), mesh] {
        for (from, to, metres) in [(0.0, 9.0, 3.0), (0.0, 4.0, 2.0), (4.0, 9.0, 1.0f32)] {
            let [from, to] = [from, to].map(|x| Vec3::new(x, 0.1, 0.3));
            let share = passed(std::slice::from_ref(&cloud), from, to, |_| Occluder::Absorbs(0.4));
            assert_near(share, (-0.4 * metres).exp(), 1e-4);
        }
    }
}

#[test]
fn a_wall_in_fog_still_blocks_and_glass_dims_once_more() {
    let world =
        [block([-1.0, -1.0, -1.0], [3.0, 1.0, 1.0]), block([1.0, -1.0, -1.0], [1.1, 1.0, 1.0])];
    let through =
        |pane| passed(&world, Vec3::ZERO, Vec3::X * 8.0, |id| [Occluder::Absorbs(0.1), pane][id]);
    assert_eq!(through(Occluder::Opaque), 0.0);
    assert_near(through(Occluder::Passes(0.5)), 0.5 * (-0.3f32).exp(), 1e-5);
}

#[test]
fn clouds_of_any_shape_dim_by_the_length_that_the_oracle_finds_inside() {
    const SAMPLES: u16 = 400;
    const DENSITY: f32 = 0.3;
    let kinds = [Kind::CONVEX_SOLIDS, &[Kind::Compound, Kind::Voxels]].concat();
    let mut dimmed = 0;
    for_all!(
        150,
        [
            clouds = any::many(1..=3, (any::pose(0.5), any::shape_among(&kinds))),
            from = any::point(0.9),
            to = any::point(0.9)
        ],
        {
            let world = Vec::from_iter(clouds.iter().map(|(pose, shape)| (*pose, shape.build())));
            let (step, mut bounds) = (from.distance(to) / f32::from(SAMPLES), [0.0; 2]);
            for (pose, shape) in &world {
                let model = Model::new(&**shape).placed(*pose);
                let inside = Vec::from_iter((0..=SAMPLES).map(|index| {
                    model.contains(from.lerp(to, f32::from(index) / f32::from(SAMPLES)).as_dvec3())
                }));
                bounds[0] +=
                    step * inside.windows(2).filter(|ends| ends[0] && ends[1]).count() as f32;
                bounds[1] +=
                    step * inside.windows(2).filter(|ends| ends[0] || ends[1]).count() as f32;
            }
            let metres =
                -passed(&world[..], from, to, |_| Occluder::Absorbs(DENSITY)).ln() / DENSITY;
            // A gap or a corner may fall between two samples.
            assert!(
                bounds[0] - step - 1e-4 <= metres && metres <= bounds[1] + step + 1e-4,
                "{metres} is not in {bounds:?}"
            );
            dimmed += usize::from(metres > 0.1);
        }
    );
    assert!(dimmed > 30, "{dimmed}");
}

#[test]
fn a_window_can_be_part_of_a_level() {
    let (glass, wall) =
        (block([2.0, -1.0, 0.0], [2.01, 1.0, 2.0]), block([2.01, -1.0, 1.0], [2.3, 1.0, 2.0]));
    let compound = [(Pose::IDENTITY, SharedShape::compound(vec![glass, wall]))];
    // The first quad is the window, and the second stands behind half of it.
    let corners =
        |x, z| [(-1.0, z), (1.0, z), (1.0, 2.0), (-1.0, 2.0)].map(|(y, z)| Vec3::new(x, y, z));
    let indices = vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];
    let mesh = [(
        Pose::IDENTITY,
        SharedShape::trimesh([corners(2.0, 0.0), corners(3.0, 1.0)].concat(), indices).unwrap(),
    )];
    for (level, panes) in [(compound, 1), (mesh, 2)] {
        let occluder = |(_, part): (usize, Option<u32>)| {
            if part < Some(panes) { Occluder::Passes(0.5) } else { Occluder::Opaque }
        };
        for (z, share) in [(0.5, 0.5), (1.5, 0.0), (2.5, 1.0)] {
            let [from, to] = [0.0, 9.0].map(|x| Vec3::new(x, 0.1, z));
            assert_eq!(
                passed(&ByPart(&level), from, to, occluder),
                share,
                "{panes} panes, z = {z}"
            );
        }
    }
}
