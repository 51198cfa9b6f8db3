//! Short ways to set up a swing and read its events.
//!
//! Turns are about +Y through the origin, which takes +X toward -Z.

use hitsense::melee::{Grip, MeleeEvent, Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{Motion, Pose, SharedShape, Vec3};

/// Metres. The promised accuracy.
pub const MILLIMETRE: f32 = 1e-3;
/// Seconds in a step, unless a test says otherwise.
pub const STEP: f32 = 0.1;
/// Metres from the sword's hilt to its tip.
pub const LENGTH: f32 = 1.2;

pub type Body = (Motion, SharedShape);
pub type Event = MeleeEvent<usize, usize>;

pub fn turn(degrees: f32) -> Pose {
    Pose::rotation(Vec3::Y * degrees.to_radians())
}

/// The point that +X reaches after a turn of `degrees`, `distance` out.
pub fn polar(degrees: f32, distance: f32) -> Vec3 {
    turn(degrees) * (Vec3::X * distance)
}

pub fn still(center: Vec3, shape: SharedShape) -> Body {
    (Pose::from_translation(center).into(), shape)
}

pub fn ball(center: Vec3, radius: f32) -> Body {
    still(center, SharedShape::ball(radius))
}

pub fn moving_ball(from: Vec3, to: Vec3, radius: f32) -> Body {
    let [start, end] = [from, to].map(Pose::from_translation);
    (Motion::about(start, end, Vec3::ZERO), SharedShape::ball(radius))
}

/// A blade along X.
pub fn blade(hilt: f32, tip: f32, radius: f32) -> Weapon {
    Weapon::blade(Vec3::X * hilt, Vec3::X * tip, radius).unwrap()
}

pub fn sword() -> Weapon {
    blade(0.0, LENGTH, 0.0)
}

/// A swing that is ready for its first step.
pub fn swing_with(
    settings: SwingSettings,
    weapon: Weapon,
    start: impl Into<Grip>,
    end: impl Into<Grip>,
) -> Swing<usize> {
    let mut swing = Swing::new(weapon, settings).unwrap();
    swing.begin(start).unwrap();
    swing.move_to(end).unwrap();
    swing
}

pub fn swing(weapon: Weapon, start: impl Into<Grip>, end: impl Into<Grip>) -> Swing<usize> {
    swing_with(SwingSettings::default(), weapon, start, end)
}

/// The sword, about to turn from +X.
pub fn cut(degrees: f32) -> Swing<usize> {
    swing(sword(), Pose::IDENTITY, turn(degrees))
}

/// The first collider is a blocker, and each of the others its own owner.
pub fn first_blocks(id: usize) -> Role<usize> {
    if id == 0 { Role::Blocker } else { Role::Target(id) }
}

pub fn step_as(
    swing: &mut Swing<usize>,
    world: &[Body],
    role: impl Fn(usize) -> Role<usize>,
) -> Vec<Event> {
    let mut events = Vec::new();
    swing.step(world, STEP, role, &mut events).unwrap();
    events
}

/// One step in which each collider is its own owner.
pub fn step(swing: &mut Swing<usize>, world: &[Body]) -> Vec<Event> {
    step_as(swing, world, Role::Target)
}

pub fn struck(id: usize) -> Outcome<usize, usize> {
    Outcome::Struck { collider: id, owner: id }
}

pub fn blocked(collider: usize) -> Outcome<usize, usize> {
    Outcome::Blocked { collider }
}

pub fn outcomes(events: &[Event]) -> Vec<Outcome<usize, usize>> {
    events.iter().map(|event| event.kind).collect()
}

#[track_caller]
pub fn only(events: Vec<Event>) -> Event {
    assert_eq!(events.len(), 1, "{events:?}");
    events[0]
}

/// Asserts a fraction to within a millimetre of a path `travel` metres long.
#[track_caller]
pub fn assert_at(event: &Event, fraction: f32, travel: f32) {
    assert!((event.fraction - fraction).abs() * travel <= MILLIMETRE, "not {fraction}: {event:?}");
}

#[track_caller]
pub fn assert_near(got: Vec3, expected: Vec3) {
    assert!(got.distance(expected) <= MILLIMETRE, "{got} is not {expected}");
}

/// The turn, in degrees, at which a blade with no radius meets a ball at [`polar`] coordinates.
pub fn meeting(degrees: f32, distance: f32, radius: f32) -> f32 {
    degrees - (radius / distance).asin().to_degrees()
}
