//! A playground: walk, swing, shoot, and be seen by guards.
//!
//! `cargo run` plays it. `cargo run -- --script picture.png` plays it without a keyboard, checks that
//! each system did its job, and saves a screenshot.

mod adapter;
mod game;
mod level;
mod script;
mod view;

use avian3d::PhysicsPlugins;
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use adapter::AvianWorld;
use game::{Controls, Game};

const HELP: &str = "W/S: walk    A/D: turn    Space: swing    F: shoot";

fn main() -> Result<AppExit> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let picture = match arguments.as_slice() {
        [] => None,
        [flag, path] if flag == "--script" => Some(path.into()),
        _ => return Err("usage: hitsense-bevy [--script PICTURE.png]".into()),
    };

    let window = Window { title: "hitsense".into(), resolution: (960, 600).into(), ..default() };
    // A screenshot must not be taken while shaders are still compiling.
    let render = RenderPlugin { synchronous_pipeline_compilation: picture.is_some(), ..default() };
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(render),
        PhysicsPlugins::default(),
    ))
    .insert_resource(Game::new()?)
    .add_systems(Startup, (level::spawn, view::spawn))
    .add_systems(Update, (play, view::show).chain());

    if let Some(picture) = picture {
        script::check_adapter()?;
        script::install(&mut app, picture);
    }
    Ok(app.run())
}

/// Steps the game by the frame's own time: no system needs a fixed step.
fn play(
    mut game: ResMut<Game>,
    walls: AvianWorld,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) -> Result {
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let controls = Controls {
        walk: axis(KeyCode::KeyW, KeyCode::KeyS),
        turn: axis(KeyCode::KeyA, KeyCode::KeyD),
        swing: keys.pressed(KeyCode::Space),
        shoot: keys.pressed(KeyCode::KeyF),
    };
    Ok(game.step(&walls, &controls, time.delta_secs())?)
}
