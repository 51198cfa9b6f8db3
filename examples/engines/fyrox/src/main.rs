//! Checks the adapter against a real Fyrox graph, with no window, and fires a bullet through it.

mod adapter;

use adapter::FyroxWorld;
use fyrox_impl::core::algebra::Vector2;
use fyrox_impl::core::pool::Handle;
use fyrox_impl::scene::base::BaseBuilder;
use fyrox_impl::scene::collider::{Collider, ColliderBuilder, ColliderShape};
use fyrox_impl::scene::graph::Graph;
use fyrox_impl::scene::rigidbody::{RigidBodyBuilder, RigidBodyType};
use fyrox_impl::scene::transform::TransformBuilder;
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Material, Response, Shot};
use hitsense::{RaysOnly, Vec3, conformance};

const STEP: f32 = 1.0 / 60.0;

fn add_box(graph: &mut Graph, center: Vec3, half: Vec3, sensor: bool) -> Handle<Collider> {
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(ColliderShape::cuboid(half.x, half.y, half.z))
        .with_sensor(sensor)
        .build(graph);
    let place = TransformBuilder::new().with_local_position(center.to_array().into()).build();
    RigidBodyBuilder::new(BaseBuilder::new().with_local_transform(place).with_child(collider))
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    collider
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = Graph::new();
    let ids = conformance::SOLIDS
        .map(|solid| add_box(&mut graph, solid.center, solid.half_extents, false));
    // A sensor around it all, which the check would notice if the adapter showed it.
    add_box(&mut graph, Vec3::ZERO, Vec3::splat(20.0), true);
    // Rays see a new collider only after the second update.
    for _ in 0..2 {
        graph.update(Vector2::new(1.0, 1.0), STEP, Default::default());
    }

    let world = FyroxWorld { graph: &graph, groups: Default::default() };
    conformance::check_rays(&world, ids)?;
    conformance::check_leaving(&world, ids)?;
    println!("the Fyrox adapter conforms");

    let (mut bullets, mut events) = (BulletPool::new(BulletSettings::default())?, Vec::new());
    let straw = Response::Pierce(Material::default().max_thickness(2.5).loss_per_metre(10.0));
    bullets.fire(Shot::new(Vec3::ZERO, Vec3::X * 900.0, ()))?;
    bullets.step(&RaysOnly(&world), STEP, |_, _| true, |_| straw, &mut events)?;
    let pierced: Vec<f32> = events
        .iter()
        .filter_map(|event| match event.kind {
            Happening::Exit { thickness, .. } => Some((thickness * 1000.0).round()),
            _ => None,
        })
        .collect();
    assert_eq!(pierced, [2000.0, 1000.0, 500.0]);
    println!("a bullet pierced boxes of {pierced:?} mm");
    Ok(())
}
