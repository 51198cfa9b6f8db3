//! Wireframes of colliders.

use hitsense::draw::Color;
use hitsense::{Aabb, Collider, Pose, Scene, SharedShape, Vec3};
use oracle::{Kind, Model, Random};

fn lines(draw: impl FnOnce(&mut dyn hitsense::draw::Draw)) -> Vec<[Vec3; 2]> {
    let mut lines = Vec::new();
    draw(&mut |from: Vec3, to: Vec3, _: Color| lines.push([from, to]));
    lines
}

#[test]
fn a_wireframe_lies_on_its_shape_and_spans_it() {
    let mut random = Random::new(1);
    for kind in Kind::ALL {
        let (shape, pose, mut scene) = (random.shape(kind), random.pose(5.0), Scene::new());
        scene.insert(shape.clone(), pose, ()).unwrap();
        let (points, model) =
            (lines(|draw| scene.draw(draw)).concat(), Model::new(&*shape).placed(pose));
        assert!(points.iter().all(|point| model.distance(point.as_dvec3()) < 1e-3), "{kind:?}");
        let drawn = Aabb::from_points(points.iter().map(|&point| pose.inverse() * point));
        let far = [Vec3::AXES, Vec3::AXES.map(|axis| -axis)]
            .concat()
            .into_iter()
            .map(|axis| axis * 100.0);
        let extremes =
            far.map(|point| Collider::new(&*shape, Pose::IDENTITY).nearest_point(point).unwrap());
        let whole = Aabb::from_points(extremes).extents().min(Vec3::splat(10.0));
        assert!(drawn.extents().length() > 0.7 * whole.length(), "{kind:?}");
    }
}

#[test]
fn a_view_draws_only_its_layers_and_a_box_is_its_twelve_edges() {
    let mut scene = Scene::new();
    scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, ()).unwrap();
    let hitbox = scene.insert(SharedShape::cuboid(1.0, 1.0, 1.0), Pose::IDENTITY, ()).unwrap();
    scene.set_layers(hitbox, 2).unwrap();
    let edges = lines(|draw| scene.view(2).draw(draw));
    assert!(edges.len() == 12 && edges.iter().all(|[from, to]| from.distance(*to) == 2.0));
}
