//! What is on screen: the people, the game's debug lines as gizmos, and the help.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;

use crate::adapter::to_bevy;
use crate::game::{BODY_HEIGHT, BODY_RADIUS, Game, PLATE_CENTER, PLATE_SIZE};

/// The mesh that follows this hitbox.
#[derive(Component)]
pub struct Figure(hitsense::ColliderId);

/// The line of text that lists what has happened.
#[derive(Component)]
pub struct Diary;

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    game: Res<Game>,
) {
    // No tone mapping or multisampling, so that a software renderer keeps up.
    let camera = Transform::from_xyz(0.0, 13.5, 10.5).looking_at(Vec3::Z * 0.3, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, Msaa::Off, camera));
    let sun = Transform::from_xyz(3.0, 8.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, sun));

    let body = meshes.add(Capsule3d::new(BODY_RADIUS, BODY_HEIGHT - 2.0 * BODY_RADIUS));
    let guards = game.guards.iter().map(|guard| (guard, Color::srgb(0.3, 0.32, 0.36)));
    for (person, color) in guards.chain([(&game.player, Color::srgb(0.15, 0.45, 0.9))]) {
        let material = MeshMaterial3d(materials.add(color));
        commands.spawn((Figure(person.hitbox), Mesh3d(body.clone()), material));
    }
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::from_size(to_bevy(PLATE_SIZE)))),
        MeshMaterial3d(materials.add(Color::srgb(0.95, 0.8, 0.25))),
        Transform::from_translation(to_bevy(PLATE_CENTER)),
    ));

    let corner = Node { position_type: PositionType::Absolute, left: px(12), ..default() };
    commands.spawn((Text::new(crate::HELP), Node { top: px(8), ..corner.clone() }));
    let small = TextFont::from_font_size(14.0);
    commands.spawn((Diary, Text::default(), small, Node { top: px(36), ..corner }));
}

pub fn show(
    game: Res<Game>,
    mut gizmos: Gizmos,
    mut figures: Query<(&Figure, &mut Transform)>,
    mut diary: Single<&mut Text, With<Diary>>,
) {
    for (figure, mut transform) in &mut figures {
        if let Some(pose) = game.hitboxes.pose(figure.0) {
            transform.translation = to_bevy(pose.translation);
        }
    }
    for &(from, to, color, _) in &game.lines.0 {
        let color = Color::srgb_u8(color.red, color.green, color.blue);
        gizmos.line(to_bevy(from), to_bevy(to), color);
    }
    let (feet, forward) = (game.player.center.with_y(0.1), game.player.eye().forward);
    gizmos.arrow(to_bevy(feet), to_bevy(feet + forward), Color::BLACK);

    let deeds: Vec<_> = game.deeds.iter().map(|deed| format!("{deed:?}")).collect();
    diary.0 = deeds.join("  ");
}
