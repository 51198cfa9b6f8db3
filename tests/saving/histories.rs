//! A history of any built-in shapes is saved, and answers as it did.

use super::formats::{self, Format, ODD_NUMBERS};
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::glam::IVec3;
use hitsense::parry3d::shape::{HeightField, HeightFieldCellStatus, Voxels};
use hitsense::parry3d::utils::Array2;
use hitsense::{
    ColliderId, History, Hit, OwnerId, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Sweep,
    Vec3,
};
use oracle::{Kind, Random};
use support::disguise::{Custom, Shows};

/// A field with a hole, voxels that have lost their first chunk, their mirror images, and a compound of them.
fn odd_shapes() -> Vec<SharedShape> {
    let heights = Array2::from_fn(3, 4, |row, column| (row * column) as f32 * 0.1);
    let mut field = HeightField::new(heights, Vec3::new(2.0, 1.0, 3.0));
    field.set_cell_status(1, 0, HeightFieldCellStatus::CELL_REMOVED);
    field.set_cell_status(0, 2, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    let mut voxels =
        Voxels::new(Vec3::splat(0.5), &[IVec3::splat(40), IVec3::ZERO, IVec3::NEG_ONE]);
    voxels.set_voxel(IVec3::splat(40), false);
    let mirror = Vec3::new(-1.0, 1.0, 1.0);
    let mut shapes = vec![
        SharedShape::new(field.clone()),
        SharedShape::new(voxels.clone()),
        SharedShape::halfspace(Vec3::Y),
    ];
    shapes.push(SharedShape::compound(
        shapes.iter().map(|shape| (Pose::translation(0.0, -0.5, 0.0), shape.clone())).collect(),
    ));
    shapes.push(SharedShape::polyline(vec![Vec3::X, Vec3::ZERO, Vec3::Y], None));
    shapes
        .extend([SharedShape::new(field.scaled(mirror)), SharedShape::new(voxels.scaled(mirror))]);
    shapes
}

/// Two frames of three, in which `shape` moves beside a sheared hitbox and one that has collapsed.
fn history_of(shape: SharedShape) -> History {
    let (mut scene, mut history) = (Scene::new(), History::new(2).unwrap());
    let id = scene.insert(shape, Pose::IDENTITY, ()).unwrap();
    let rig =
        Rig::new(2, [0, 1].map(|bone| BoneHitbox::new(bone, SharedShape::cuboid(0.2, 0.2, 0.2))))
            .unwrap();
    let bones = [1.0, 0.0]
        .map(|size| BoneTransform::new(Pose::new(Vec3::X, Vec3::Z * 0.5), Vec3::splat(size)));
    let root = BoneTransform::new(Pose::IDENTITY, Vec3::new(1.5, 1.0, 1.0));
    Character::spawn(&mut scene, &rig, OwnerId(1), root, &bones, ()).unwrap();
    for tick in 0..3_u8 {
        scene.begin_step();
        scene.move_to(id, Pose::translation(0.0, 0.1 * f32::from(tick), 0.0)).unwrap();
        history.record(tick.into(), &scene).unwrap();
    }
    history
}

fn answers(history: &History, count: usize) -> Option<Vec<Option<Hit<ColliderId>>>> {
    let (past, mut random) = (history.during(0.0..2.0).ok()?, Random::new(1));
    let ask = |_| {
        let (from, to) = (random.unit_vector() * 5.0, random.point(1.0) * random.unit().powi(2));
        let ball = Sweep::ball(from, to, 0.2).during(0.0..1.0);
        [past.cast(&Ray::new(from, to).during(0.0..1.0), &|_| true), past.sweep(&ball, &|_| true)]
    };
    Some((0..count).flat_map(ask).collect())
}

#[test]
fn a_history_is_saved_whatever_built_in_shapes_it_holds() {
    let mut random = Random::new(2);
    for (number, shape) in
        odd_shapes().into_iter().chain(Kind::ALL.map(|kind| random.shape(kind))).enumerate()
    {
        let history = history_of(shape);
        let expected = answers(&history, 400).unwrap();
        assert!(expected.iter().flatten().count() > 10, "shape {number}");
        for format in Format::ALL {
            let loaded = answers(&format.load(&format.save(&history)).unwrap(), 400).unwrap();
            for (got, expected) in loaded.iter().zip(&expected) {
                assert_eq!(got, expected, "shape {number} in {format:?}");
            }
        }
    }
}

#[test]
fn any_number_in_those_shapes_may_be_changed_to_anything() {
    for shape in odd_shapes().into_iter().skip(3).take(2) {
        let (file, mut loaded) = (ron::to_string(&history_of(shape)).unwrap().into_bytes(), 0);
        let shapes_end = file.windows(7).position(|word| word == b"frames:").unwrap();
        for number in formats::numbers(&file[..shapes_end]) {
            for odd in ODD_NUMBERS {
                let damaged = [&file[..number.start], odd.as_bytes(), &file[number.end..]].concat();
                let hits = Format::Ron.load(&damaged).ok().and_then(|history| answers(&history, 2));
                loaded += usize::from(hits.is_some());
                assert!(
                    hits.into_iter()
                        .flatten()
                        .flatten()
                        .all(|hit| hit.point.is_finite() && hit.normal.is_finite())
                );
            }
        }
        assert!(loaded > 50, "only {loaded} were played");
    }
}

#[test]
fn a_history_of_a_custom_shape_says_why_it_cannot_be_saved() {
    let history = history_of(SharedShape::new(Custom(SharedShape::ball(1.0), Shows::Nothing)));
    assert!(ron::to_string(&history).unwrap_err().to_string().contains("custom shape"));
}
