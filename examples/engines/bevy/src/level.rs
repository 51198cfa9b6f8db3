//! The walls, crates and a cart, which are avian's, and a pressure plate.

use avian3d::prelude::{Collider, LinearVelocity, RigidBody};
use bevy::prelude::*;
use bevy_hitsense::prelude::*;

const FLOOR: Color = Color::srgb(0.86, 0.86, 0.83);
const STONE: Color = Color::srgb(0.6, 0.62, 0.66);
const WOOD: Color = Color::srgb(0.72, 0.56, 0.36);

/// Each box's middle, its whole size, and its colour.
const BOXES: [([f32; 3], [f32; 3], Color); 10] = [
    ([0.0, -0.5, 0.0], [18.0, 1.0, 12.0], FLOOR),
    ([0.0, 1.25, -6.0], [18.0, 2.5, 0.3], STONE),
    ([0.0, 0.4, 6.0], [18.0, 0.8, 0.3], STONE),
    ([-9.0, 1.25, 0.0], [0.3, 2.5, 12.0], STONE),
    ([9.0, 1.25, 0.0], [0.3, 2.5, 12.0], STONE),
    ([-4.0, 1.25, 0.0], [0.3, 2.5, 5.0], STONE),
    ([3.2, 1.25, -3.6], [0.7, 2.5, 0.7], STONE),
    ([5.5, 1.25, 1.0], [0.7, 2.5, 0.7], STONE),
    ([-1.9, 0.5, 1.2], [1.0, 1.0, 1.0], WOOD),
    ([2.2, 0.4, 2.6], [0.8, 0.8, 0.8], WOOD),
];

#[derive(Component)]
pub struct Cart;

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let mut look = |center: [f32; 3], size: [f32; 3], color: Color| {
        let mesh = Mesh3d(meshes.add(Cuboid::from_size(size.into())));
        (Transform::from_translation(center.into()), mesh, MeshMaterial3d(materials.add(color)))
    };
    for (center, size @ [x, y, z], color) in BOXES {
        commands.spawn((RigidBody::Static, Collider::cuboid(x, y, z), look(center, size, color)));
    }
    let cart = look([-1.8, 0.1, -3.6], [2.4, 0.2, 3.0], WOOD);
    commands.spawn((Cart, RigidBody::Kinematic, Collider::cuboid(2.4, 0.2, 3.0), cart));
    let plate = look([0.0, 0.0, 2.8], [1.6, 0.1, 0.6], Color::srgb(0.95, 0.8, 0.25));
    commands.spawn((TriggerVolume::new(SharedShape::cuboid(0.8, 0.3, 0.3))?, plate));
    Ok(())
}

pub fn run_cart(mut cart: Single<&mut LinearVelocity, With<Cart>>, time: Res<Time>) {
    cart.x = 0.5 * time.elapsed_secs().cos();
}
