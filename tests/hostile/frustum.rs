//! Building frustums, and testing against them.

use super::kit::{THERE, drawn, scene};
use super::table::{Answer, Input, answer, feed, unless_empty};
use hitsense::frustum::{BoxSet, Containment, Depth, Fov, Frustum, Plane, Volume};
use hitsense::glam::{Mat4, Vec4};
use hitsense::{Aabb, Angle, Eye, Vec2, Vec3};

/// Asks a new frustum everything.
fn describe(frustum: hitsense::Result<Frustum>) -> Answer {
    let (frustum, mut visible) = (frustum.ok()?, Vec::new());
    scene().cull(&frustum, &mut visible);
    let bounds = frustum.to_shape().map(|shape| shape.compute_local_aabb());
    let exact = frustum.test_exact(Volume::sphere(THERE, 9.0));
    answer(Some((frustum.planes(), frustum.corners(), drawn(|to| frustum.draw(to)), bounds, exact)))
}

fn camera() -> Frustum {
    let eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);
    Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(60.0)), 1.0, 0.1..5.0).unwrap()
}

#[test]
fn from_cameras() {
    let depth = |input: &Input, near: f32| near..input.within(20.0, near.next_up()..=f32::INFINITY);
    for fov in [Fov::Vertical, Fov::Horizontal] {
        feed(|input| {
            let (fov, aspect) = (fov(input.half_angle(60.0)), input.positive(1.5));
            describe(Frustum::perspective(
                &input.eye(),
                fov,
                aspect,
                depth(input, input.amount(0.1)),
            ))
        });
    }
    feed(|input| {
        let size = Vec2::new(input.positive(4.0), input.positive(3.0));
        describe(Frustum::orthographic(&input.eye(), size, depth(input, input.coordinate(0.1))))
    });
}

#[test]
fn from_matrices_and_planes() {
    let finite = |input: &Input, good| input.within(good, f32::MIN..=f32::MAX);
    for (depth, scale, offset) in [(Depth::OneToZero, 0.0, 0.1), (Depth::MinusOneToOne, -1.1, -0.2)]
    {
        let matrix = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * scale - Vec4::W, Vec4::Z * offset);
        feed(|input| {
            let entries = matrix.to_cols_array().map(|entry| finite(input, entry));
            describe(Frustum::from_matrix(Mat4::from_cols_array(&entries), depth))
        });
    }
    feed(|input| {
        describe(Frustum::from_planes(camera().planes().map(|plane| Plane {
            normal: plane.normal.to_array().map(|each| finite(input, each)).into(),
            offset: input.within(plane.offset, f32::MIN..=f32::INFINITY),
        })))
    });
}

fn bounds(input: &Input) -> Aabb {
    let bounds = Aabb::new(input.point(THERE - 1.0), input.point(THERE + 1.0));
    input.must(bounds.mins.cmple(bounds.maxs).all());
    bounds
}

#[test]
fn volumes() {
    let volumes: [fn(&Input) -> Volume; 4] = [
        |input| input.point(Vec3::X).into(),
        |input| bounds(input).into(),
        |input| Volume::sphere(input.point(THERE), input.amount(1.0)),
        |input| Volume::oriented_box(input.pose(THERE), [1.0; 3].map(|it| input.amount(it)).into()),
    ];
    let frustum = camera();
    for volume in volumes {
        feed(|input| {
            let volume = volume(input);
            let answers = [frustum.test(volume), frustum.test_exact(volume)];
            answer(Some(answers).filter(|answers| *answers != [Containment::Outside; 2]))
        });
    }
}

#[test]
fn culling() {
    feed(|input| {
        let (bounds, mut visible) = (bounds(input), Vec::new());
        let mut boxes = BoxSet::from_iter([bounds, Aabb::new(Vec3::X, Vec3::X)]);
        boxes.set(1, bounds).unwrap();
        camera().cull(&boxes, &mut visible);
        unless_empty(visible)
    });
}
