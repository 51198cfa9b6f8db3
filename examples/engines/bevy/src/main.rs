//! A playground: walk, swing, shoot, throw grenades, and be seen and heard by guards.
//!
//! `cargo run` plays it. `cargo run -- --script picture.png` plays it without a keyboard, checks that
//! each system did its job, and saves a screenshot.

mod deeds;
mod grenades;
mod guards;
mod level;
mod people;
mod player;
mod script;
mod view;

use avian3d::PhysicsPlugins;
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use bevy_hitsense::prelude::*;

const HELP: &str = "W/S: walk    A/D: turn    Space: swing    F: shoot    G: grenade";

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
        HitsensePlugin::default(),
        HitsenseGizmos,
    ))
    .init_resource::<deeds::Deeds>()
    .add_systems(
        Startup,
        (level::spawn, view::spawn, grenades::spawn, player::spawn, guards::spawn),
    )
    .add_systems(
        FixedUpdate,
        (level::run_cart, player::control, guards::react, guards::warn, people::animate).chain(),
    )
    .add_systems(FixedLast, (player::make_noise, grenades::explode, deeds::record).chain())
    .add_systems(Update, (view::show, grenades::show));

    if let Some(picture) = picture {
        script::install(&mut app, picture);
    }
    Ok(app.run())
}
