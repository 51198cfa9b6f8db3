//! The scripted mode: checks the adapter, presses the keys, and judges what came of it.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use avian3d::prelude::{Collider, PhysicsPlugins, RigidBody, Sensor};
use bevy::diagnostic::FrameCount;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use hitsense::conformance;
use hitsense::frustum::{Containment, Depth, Frustum};

use crate::adapter::{AvianWorld, from_bevy, to_bevy};
use crate::game::{Deed, Game};

/// Game time in each frame, however long it takes to draw.
const FRAME: Duration = Duration::from_millis(50);

/// The frames in which each key is held: walk up to a guard, swing, shoot, and turn still shooting.
const KEYS: [(KeyCode, Range<u32>); 4] = [
    (KeyCode::KeyW, 4..24),
    (KeyCode::Space, 26..27),
    (KeyCode::KeyF, 33..44),
    (KeyCode::KeyA, 38..44),
];
const LAST_FRAME: u32 = 48;

/// All that should happen. The player is not wounded, and the guard behind the wall sees nothing.
const EXPECTED: [Deed; 7] = [
    Deed::SteppedOnPlate,
    Deed::LeftPlate,
    Deed::Struck(0),
    Deed::Shot(0),
    Deed::ShotWall,
    Deed::SeenBy(1),
    Deed::WarningShotLanded,
];

/// Runs the conformance check on the adapter, in an app of its own with no window.
pub fn check_adapter() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .finish();
    let ids = conformance::SOLIDS.map(|solid| {
        let size = solid.half_extents * 2.0;
        let place = Transform::from_translation(to_bevy(solid.center));
        let collider = Collider::cuboid(size.x, size.y, size.z);
        app.world_mut().spawn((RigidBody::Static, collider, place)).id()
    });
    // A sensor around it all, which the check would notice if the adapter showed it.
    app.world_mut().spawn((RigidBody::Static, Collider::sphere(20.0), Sensor));
    // No time passes in the first update, so physics runs in the second.
    app.update();
    app.update();

    let mut state = SystemState::<AvianWorld>::new(app.world_mut());
    conformance::check_rays(&state.get(app.world())?, ids)?;
    println!("the avian adapter conforms");
    Ok(())
}

#[derive(Resource)]
struct Picture(PathBuf);

pub fn install(app: &mut App, picture: PathBuf) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(Picture(picture))
        .add_systems(Update, act.before(crate::play));
}

fn act(frame: Res<FrameCount>, mut keys: ResMut<ButtonInput<KeyCode>>, mut commands: Commands) {
    keys.release_all();
    for (key, _) in KEYS.iter().filter(|(_, frames)| frames.contains(&frame.0)) {
        keys.press(*key);
    }
    if frame.0 == LAST_FRAME {
        commands.spawn(Screenshot::primary_window()).observe(judge);
    }
}

/// An error here makes Bevy panic, which fails the run.
fn judge(
    screenshot: On<ScreenshotCaptured>,
    picture: Res<Picture>,
    game: Res<Game>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let pixels = screenshot.image.clone().try_into_dynamic()?.to_rgb8();
    pixels.save(&picture.0)?;
    assert_eq!(Vec::from_iter(game.deeds.iter().copied()), EXPECTED);

    let ribbon = hitsense::draw::Color::BLADE;
    let drawn = pixels.pixels().any(|pixel| {
        let mut channels = pixel.0.into_iter().zip([ribbon.red, ribbon.green, ribbon.blue]);
        channels.all(|(got, expected)| got.abs_diff(expected) <= 2)
    });
    assert!(drawn, "the sword's ribbon should be in the picture");

    // Bevy's projection is infinite, with reversed depth.
    let (camera, place) = *camera;
    let matrix = (camera.clip_from_view() * place.to_matrix().inverse()).to_cols_array();
    let matrix = hitsense::glam::Mat4::from_cols_array(&matrix);
    let frustum = Frustum::from_matrix(matrix, Depth::OneToZero)?;
    let mut visible = Vec::new();
    game.hitboxes.cull(&frustum, &mut visible);
    assert_eq!(visible.len(), game.hitboxes.len(), "the camera should see every hitbox");
    let ahead =
        |metres: f32| frustum.test(from_bevy(place.translation() + place.forward() * metres));
    assert_eq!([0.09, 0.11].map(ahead), [Containment::Outside, Containment::Inside], "near plane");

    println!("every system did its job: {:?}", game.deeds);
    exit.write(AppExit::Success);
    Ok(())
}
