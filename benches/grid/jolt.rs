//! Jolt, as a peer for sweeps. It takes minutes to build, so it is only there with `--cfg jolt`.

use hitsense::Ray;
use hitsense::parry3d::shape::{Shape as ParryShape, TypedShape};
use oxijolt::prelude::math::{Quat, Vec3};
use oxijolt::prelude::{BodySettings, PhysicsWorld, QueryFilter, Shape, WorldSettings};
use oxijolt::{CompoundChild, ShapeCast};

use crate::common::levels::Shapes;

pub struct World(PhysicsWorld);

/// `None` for a kind of shape that it has not, or that it refuses. Solids have no rounding, as ours have none.
fn convert(shape: &dyn ParryShape) -> Option<Shape> {
    let points =
        |all: &[hitsense::Vec3]| Vec::from_iter(all.iter().map(|it| Vec3::from(it.to_array())));
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Shape::new_sphere(ball.radius),
        TypedShape::Capsule(capsule) => Shape::new_capsule(capsule.half_height(), capsule.radius),
        TypedShape::Cuboid(it) => {
            Shape::new_box_with_convex_radius(it.half_extents.to_array().into(), 0.0)
        }
        TypedShape::Cylinder(it) => {
            Shape::new_cylinder_with_convex_radius(it.half_height, it.radius, 0.0)
        }
        TypedShape::ConvexPolyhedron(hull) => {
            Shape::new_convex_hull_with_convex_radius(&points(hull.points()), 0.0)
        }
        TypedShape::TriMesh(mesh) => {
            Shape::new_mesh(&points(mesh.vertices()), mesh.indices()).map(|it| it.0)
        }
        TypedShape::Compound(compound) => {
            let shapes: Vec<_> =
                compound.shapes().iter().map(|it| convert(&*it.1)).collect::<Option<_>>()?;
            let children =
                compound.shapes().iter().zip(&shapes).map(|((pose, _), shape)| CompoundChild {
                    shape,
                    position: pose.translation.to_array().into(),
                    rotation: pose.rotation.to_array().into(),
                    user_data: 0,
                });
            Shape::new_compound(&Vec::from_iter(children))
        }
        _ => return None,
    }
    .ok()
}

impl World {
    /// `None` if Jolt has none of the shapes. It may refuse a few of a level's thinnest brushes.
    pub fn new(shapes: &Shapes) -> Option<Self> {
        let mut world =
            PhysicsWorld::new(WorldSettings::default().max_bodies(shapes.len() as u32 + 1)).ok()?;
        let mut converted = std::collections::HashMap::new();
        for (pose, shape) in shapes {
            let address = std::sync::Arc::as_ptr(&shape.0).addr();
            if let Some(shape) = converted.entry(address).or_insert_with(|| convert(&**shape)) {
                let place = BodySettings::new_static().position(pose.translation.to_array().into());
                world.create_body(shape, &place.rotation(pose.rotation.to_array().into())).ok()?;
            }
        }
        world.optimize_broad_phase();
        converted.values().any(Option::is_some).then_some(Self(world))
    }

    /// Gives the fraction at which a ball or an upright capsule, whose origin follows a ray, first touches something.
    pub fn sweeper(&self, shape: &dyn ParryShape) -> impl Fn(&Ray) -> Option<f32> + use<'_> {
        let center = shape.as_capsule().map_or(hitsense::Vec3::ZERO, |capsule| capsule.center());
        let (shape, filter) = (convert(shape).unwrap(), QueryFilter::new());
        move |ray| {
            let (from, delta) = ((ray.from + center).to_array(), (ray.to - ray.from).to_array());
            let cast = ShapeCast::new(&shape, from.into(), Quat::IDENTITY, delta.into());
            Some(self.0.cast_shape(&cast.collide_with_back_faces(true), &filter).unwrap()?.fraction)
        }
    }
}
