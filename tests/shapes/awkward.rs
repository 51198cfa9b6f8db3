//! One table of awkward rays, against a specimen of every kind of shape.

use super::trial::{MILLIMETRE, Outcome, UNIT_ROUNDING, all_hits, ends, ensure, ray};
use hitsense::parry3d::utils::Array2;
use hitsense::{Collider, Face, Hit, Pose, Quat, Ray, SharedShape, Sweep, Vec3, glam::IVec3};
use oracle::{Kind, Mesh, Model, TOLERANCE, Verdict};

/// A shape whose highest point is exactly (0, 1, 0). A solid one holds the origin.
pub fn specimen(kind: Kind) -> (SharedShape, Pose) {
    let (left, right) = (Vec3::new(-1.0, 1.0, 0.0), Vec3::new(1.0, 1.0, 0.0));
    let flat = [Vec3::new(-1.0, 0.0, 1.0), Vec3::new(1.0, 0.0, 1.0), Vec3::NEG_Z];
    let corners = |half| Mesh::cuboid(Vec3::splat(half)).vertices;
    let shape = match kind {
        Kind::Ball => SharedShape::ball(1.0),
        Kind::Cuboid => SharedShape::cuboid(1.0, 1.0, 1.0),
        Kind::Capsule => SharedShape::capsule_y(0.5, 0.5),
        Kind::Cylinder => SharedShape::cylinder(1.0, 1.0),
        Kind::Cone => SharedShape::cone(1.0, 1.0),
        Kind::ConvexHull => SharedShape::convex_hull(&corners(1.0)).unwrap(),
        Kind::RoundCuboid => SharedShape::round_cuboid(0.75, 0.75, 0.75, 0.25),
        Kind::RoundCylinder => SharedShape::round_cylinder(0.75, 0.75, 0.25),
        Kind::RoundCone => SharedShape::round_cone(0.75, 0.75, 0.25),
        Kind::RoundConvexHull => SharedShape::round_convex_hull(&corners(0.75), 0.25).unwrap(),
        Kind::RoundTriangle => SharedShape::round_triangle(flat[0], flat[1], flat[2], 1.0),
        Kind::Segment => SharedShape::segment(left, right),
        Kind::Triangle => {
            SharedShape::triangle(flat[0] + Vec3::Y, flat[1] + Vec3::Y, flat[2] + Vec3::Y)
        }
        Kind::HalfSpace => return (SharedShape::halfspace(Vec3::Y), Pose::translation(0., 1., 0.)),
        Kind::TriangleMesh => Mesh::cuboid(Vec3::ONE).shape(),
        Kind::Polyline => SharedShape::polyline(vec![left, Vec3::Y, right], None),
        Kind::HeightField => {
            SharedShape::heightfield(Array2::new(3, 3, vec![1.0; 9]), Vec3::new(2.0, 1.0, 2.0))
        }
        Kind::Compound => {
            let half = |x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.5, 1.0, 1.0));
            SharedShape::compound(vec![half(-0.5), half(0.5)])
        }
        Kind::Voxels => {
            let cell = |corner: &Vec3| corner.as_ivec3().min(IVec3::ZERO);
            SharedShape::voxels(Vec3::ONE, &corners(1.0).iter().map(cell).collect::<Vec<_>>())
        }
    };
    (shape, Pose::IDENTITY)
}

#[derive(Clone, Copy, Debug)]
enum Expect {
    Miss,
    /// A hit at this height on the y axis, on this face.
    On(f32, Face),
    /// A hit at (0, 1, 0), where the ray is on the boundary and either face is fair.
    Touch,
    /// Whatever the oracle allows: the answer depends on the kind, or the ray only grazes.
    Sound,
}
use Expect::{Miss, On, Sound, Touch};
use Face::{Back, Front, Inside};

/// A name, a ray, and what it should give on a solid and on a sheet.
fn table() -> Vec<(&'static str, Ray, Expect, Expect)> {
    let upright = |from, to| ray([0.0, from, 0.0], [0.0, to, 0.0]);
    let level = |height| ray([-3.0, height, 0.0], [3.0, height, 0.0]);
    let top = On(1.0, Front);
    vec![
        ("straight down", upright(3.0, -5.0), top, top),
        ("from 1000 km up", upright(1e6, -1e6), top, top),
        ("2 mm long", upright(1.001, 0.999), top, top),
        ("leaning by a subnormal", ray([-1e-42, 3.0, 0.0], [1e-42, -1.0, 0.0]), top, top),
        ("with negative zeros", ray([0.0, 3.0, 0.0], [-0.0, -1.0, -0.0]), top, top),
        ("ending on the surface", upright(3.0, 1.0), top, top),
        ("ending 2 mm short", upright(3.0, 1.002), Miss, Miss),
        ("pointing away", upright(1.002, 3.0), Miss, Miss),
        ("leaving the surface", upright(1.0, 3.0), Touch, Touch),
        ("entering from the surface", upright(1.0, 0.0), Touch, Touch),
        ("reversed", upright(0.0, 2.0), On(0.0, Inside), On(1.0, Back)),
        ("reversed, ending on the surface", upright(0.0, 1.0), On(0.0, Inside), On(1.0, Back)),
        ("wholly inside", upright(0.25, 0.5), On(0.25, Inside), Miss),
        ("of no length, inside", upright(0.0, 0.0), On(0.0, Inside), Miss),
        ("of subnormal length, inside", upright(0.0, 1e-42), On(0.0, Inside), Miss),
        ("of no length, outside", upright(1.002, 1.002), Miss, Miss),
        ("of no length, on the surface", upright(1.0, 1.0), Touch, Sound),
        ("2 mm above a face", level(1.002), Miss, Miss),
        ("along a face", level(1.0), Sound, Sound),
        ("2 mm below a face", level(0.998), Sound, Sound),
        ("through the middle", level(0.0), Sound, Sound),
        ("along an edge", ray([-3.0, 1.0, 1.0], [3.0, 1.0, 1.0]), Sound, Sound),
        ("through two corners", ray([3.0; 3], [-3.0; 3]), Sound, Sound),
        ("along a cone's slope", ray([-1.0, 3.0, 0.0], [2.0, -3.0, 0.0]), Sound, Sound),
    ]
}

/// Poses that round nothing, so that a ray on the surface stays on it.
fn exact_poses() -> [Pose; 3] {
    let third_turn = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
    [Quat::IDENTITY, third_turn, -third_turn.inverse()]
        .map(|rotation| Pose::from_parts(Vec3::ZERO, rotation))
}

/// Runs `check` for each row on each specimen in each pose. The ray is already posed.
fn for_each_row(check: fn(&Collider, &Ray, Expect, &Pose) -> Outcome) {
    let mut report = String::new();
    for kind in Kind::ALL {
        let (shape, offset) = specimen(kind);
        for (name, local, solid, sheet) in table() {
            let expect = match (kind, sheet) {
                (Kind::Triangle | Kind::TriangleMesh | Kind::HeightField, _) => sheet,
                // A wire has no sides.
                (Kind::Segment | Kind::Polyline, On(..)) => Touch,
                (Kind::Segment | Kind::Polyline, _) => sheet,
                _ => solid,
            };
            let fault = exact_poses().iter().find_map(|pose| {
                let ray = Ray::new(*pose * local.from, *pose * local.to);
                check(&Collider::new(&*shape, *pose * offset), &ray, expect, pose).err()
            });
            report.extend(fault.map(|fault| format!("{kind:?}, {name}: {fault}\n")));
        }
    }
    assert!(report.is_empty(), "{report}");
}

fn judge(collider: &Collider, ray: &Ray, hit: Option<Hit>) -> Outcome {
    let (model, [from, to]) = (Model::new(collider.shape), ends(ray));
    let path =
        oracle::Sweep::ray(from, to, 0.0, &model, oracle::Motion::still(collider.motion.end()));
    let verdict = path.judge(hit.map(|hit| hit.fraction.into()), TOLERANCE);
    ensure!(verdict == Verdict::Sound, "{verdict:?}: {hit:?}");
    Ok(true)
}

fn check_cast(collider: &Collider, ray: &Ray, expect: Expect, pose: &Pose) -> Outcome {
    let hit = collider.cast(ray);
    ensure!(all_hits(collider, ray).first() == hit.as_ref(), "each_hit does not begin at {hit:?}");
    if let Some(Hit { normal, .. }) = hit {
        let facing = normal.dot((ray.to - ray.from).normalize_or_zero());
        let fits = (normal.length() - 1.0).abs() <= UNIT_ROUNDING && facing <= UNIT_ROUNDING;
        ensure!(fits, "a bad normal: {hit:?}");
    }
    let is_at = |hit: Hit, height| hit.point.distance(*pose * (Vec3::Y * height)) <= MILLIMETRE;
    let right = match expect {
        Miss => hit.is_none(),
        On(height, face) => hit.is_some_and(|hit| is_at(hit, height) && hit.face == face),
        Touch => hit.is_some_and(|hit| is_at(hit, 1.0)),
        Sound => return judge(collider, ray, hit),
    };
    ensure!(right, "expected {expect:?}, got {hit:?}");
    Ok(true)
}

#[test]
fn awkward_rays_hit_as_the_table_says() {
    for_each_row(check_cast);
}

#[test]
fn awkward_rays_cross_the_top_at_most_once() {
    for_each_row(|collider, ray, expect, pose| {
        let hits = all_hits(collider, ray);
        let on_top = hits.iter().filter(|hit| hit.point.distance(*pose * Vec3::Y) <= MILLIMETRE);
        ensure!(matches!(expect, Sound) || on_top.count() <= 1, "{hits:?}");
        Ok(true)
    });
}

#[test]
fn awkward_rays_exit_only_where_they_leave() {
    for_each_row(|collider, ray, expect, pose| {
        let (exit, top) = (collider.exit(ray), *pose * Vec3::Y);
        let end_height = ray.to.dot(top);
        let right = match expect {
            On(_, Inside | Back) if end_height > 1.0 => {
                exit.is_some_and(|exit| exit.face == Back && exit.point.distance(top) <= MILLIMETRE)
            }
            On(_, Inside) if end_height < 1.0 => exit.is_none(),
            Miss => exit.is_none(),
            _ => exit.is_none_or(|exit| exit.point.is_finite() && exit.normal.is_normalized()),
        };
        ensure!(right, "{exit:?}");
        Ok(true)
    });
}

#[test]
fn a_ball_of_no_radius_on_awkward_paths_touches_what_the_ray_does() {
    for_each_row(|collider, ray, expect, pose| {
        let hit = collider.sweep(&Sweep::ball(ray.from, ray.to, 0.0));
        ensure!(hit.is_none_or(|hit| hit.normal.is_normalized()), "a bad normal: {hit:?}");
        match expect {
            On(1.0, _) | Touch => check_touch(hit, *pose * Vec3::Y),
            _ => judge(collider, ray, hit),
        }
    });
}

fn check_touch(hit: Option<Hit>, point: Vec3) -> Outcome {
    ensure!(hit.is_some_and(|hit| hit.point.distance(point) <= MILLIMETRE), "{hit:?}");
    Ok(true)
}
