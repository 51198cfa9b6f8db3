//! A weapon's way through one step, as poses at fractions of it.
//!
//! The way is the product of three motions. The wielder moves straight while turning. Within that, the animation is
//! sampled. Whatever is left, such as a turn that the game gave the weapon itself, follows the screw between its ends.

use bevy::math::Affine3A;
use hitsense::{Motion, Pose, Vec3};
use smallvec::SmallVec;

use crate::place::Place;
use crate::placement::split;

/// Radians. A running wielder's swing is cut into pieces that turn no more than this. At a sprint and 20
/// steps a second, each then keeps within 5 mm of the true path.
const PIECE: f32 = 0.3;

/// How often in a second an animated weapon is posed. A sword in a game's attack then keeps to a millimetre or two.
const SAMPLE_RATE: f32 = 240.0;

/// The most pieces of one step, which bounds the work if the step is very long.
const MAX_PIECES: f32 = 256.0;

/// What an animation does to an entity within the step.
pub(crate) struct Animated<'a> {
    /// Where it is at a fraction of the step, in the space in which it ends the step.
    pub offset: &'a dyn Fn(f32) -> Affine3A,
    /// Whether the animation cut to another pose as the step began. The weapon passes nothing on the way to that.
    pub is_cut: bool,
    pub seconds: f32,
}

pub(crate) type Path = SmallVec<[(f32, Pose); 8]>;

/// `None` if the entity has no valid place.
pub(crate) fn path(
    place: &Place,
    wielder: Option<&Place>,
    animated: Option<Animated>,
) -> Option<Path> {
    let ([start, end], now) = (place.poses()?, place.now?);
    let has_jumped = place.before.is_none();
    let carrier = wielder.filter(|_| !has_jumped).and_then(Place::poses);
    let carrier = carrier.filter(|[from, to]| from != to);
    let pieces = match (&animated, carrier) {
        (Some(animated), _) => animated.seconds * SAMPLE_RATE,
        (None, Some(_)) => 1.0,
        (None, None) => return Some(Path::from_iter([(0.0, start), (1.0, end)])),
    };
    let turn = start.rotation.angle_between(end.rotation);
    let pieces = pieces.max(turn / PIECE).ceil().clamp(1.0, MAX_PIECES);

    // A wielder who stands is taken to be at the weapon, which keeps the numbers small.
    let [from, to] = carrier.unwrap_or([end; 2]);
    let sampled = |fraction| {
        let pose = animated.as_ref().and_then(|it| split(&(now * (it.offset)(fraction))));
        to.inverse() * pose.map_or(end, |(pose, _)| pose)
    };
    let (first, last) = (sampled(0.0), sampled(1.0));
    let rest = last.inverse() * (to.inverse() * end);
    let rest = match has_jumped || animated.as_ref().is_some_and(|it| it.is_cut) {
        true => Motion::still(rest),
        false => Motion::screw(first.inverse() * (from.inverse() * start), rest),
    };
    let body = Motion::about(from, to, Vec3::ZERO);
    let before_the_end = (0..pieces as usize).filter_map(|piece| {
        let fraction = piece as f32 / pieces;
        let arm = if piece == 0 { first } else { sampled(fraction) };
        Some((fraction, body.pose_at(fraction)? * arm * rest.pose_at(fraction)?))
    });
    Some(before_the_end.chain([(1.0, end)]).collect())
}
