//! Motions of every kind with their oracle twins, and parts of a step.

use super::{below, chance, direction, offset, point, pose, scale, sometimes, turn, unit};
use hitsense::{Motion, Pose, Quat, Vec3};
use oracle::Rigid;
use proptest::prop_oneof;
use proptest::strategy::{BoxedStrategy, Just, Strategy};
use std::ops::Range;

/// Radians. At half a turn the short way round is not defined.
const GREATEST_TURN: f32 = 3.1;

#[derive(Clone, Copy, Debug)]
enum Style {
    Still,
    About(Vec3),
    AboutMoving(Vec3, Vec3),
    Screw,
}

/// A motion, for the crate and for the oracle.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    pub start: Pose,
    pub end: Pose,
    style: Style,
}

impl Travel {
    pub fn still(pose: Pose) -> Self {
        Self { start: pose, end: pose, style: Style::Still }
    }

    pub fn straight(from: Vec3, to: Vec3) -> Self {
        let [start, end] = [from, to].map(Pose::from_translation);
        Self { start, end, style: Style::About(Vec3::ZERO) }
    }

    pub fn motion(&self) -> Motion {
        match self.style {
            Style::Still => Motion::still(self.end),
            Style::About(pivot) => Motion::about(self.start, self.end, pivot),
            Style::AboutMoving(first, last) => {
                Motion::about_moving(self.start, self.end, first, last)
            }
            Style::Screw => Motion::screw(self.start, self.end),
        }
    }

    pub fn exact(&self) -> oracle::Motion {
        self.twin(self.start.into(), self.end.into(), [0.0, 1.0])
    }

    /// The part of the motion within `span`, stretched over fractions 0 to 1.
    pub fn exact_during(&self, span: &Range<f32>) -> oracle::Motion {
        let times = [span.start, span.end].map(f64::from);
        let [start, end] = times.map(|time| self.exact().at(time));
        self.twin(start, end, times)
    }

    fn twin(&self, start: Rigid, end: Rigid, times: [f64; 2]) -> oracle::Motion {
        match self.style {
            Style::Still => oracle::Motion::still(end),
            Style::About(pivot) => oracle::Motion::about_local_pivot(start, end, pivot.as_dvec3()),
            Style::AboutMoving(first, last) => {
                let [first, last] = times.map(|time| first.as_dvec3().lerp(last.as_dvec3(), time));
                oracle::Motion::about_world_pivot(start, end, first, last)
            }
            Style::Screw => oracle::Motion::screw(start, end),
        }
    }
}

crate::arbitrary! {
    /// A motion of any kind, yet to be put somewhere. Some barely turn, or barely move.
    pub struct Course {
        /// Its pivots are in the body's space.
        style: Style = style(),
        half_turn: Quat = half_turn(),
        half_shift: Vec3 = sometimes(0.1, Vec3::ZERO, offset(0.01, 3.0)),
        /// The negated quaternion is the same rotation, and must not send the body the long way.
        negated: bool = chance(0.5),
    }
}

impl Course {
    /// The motion that passes near `middle`.
    pub fn around(&self, middle: Pose) -> Travel {
        let (turn, shift) = (self.half_turn, self.half_shift);
        let start = Pose::from_parts(middle.translation - shift, turn.inverse() * middle.rotation);
        let mut end = Pose::from_parts(middle.translation + shift, turn * middle.rotation);
        if self.negated {
            end.rotation = -end.rotation;
        }
        let style = match self.style {
            Style::Still => return Travel::still(middle),
            Style::AboutMoving(first, last) => Style::AboutMoving(start * first, end * last),
            style => style,
        };
        Travel { start, end, style }
    }
}

fn style() -> impl Strategy<Value = Style> {
    (below(7), point(0.5), point(0.5)).prop_map(|(kind, first, last)| match kind {
        0 => Style::Still,
        1 | 2 => Style::About(first),
        3 | 4 => Style::Screw,
        _ => Style::AboutMoving(first, last),
    })
}

fn half_turn() -> impl Strategy<Value = Quat> {
    let slight = (direction(), scale(1e-7, 1e-2), unit())
        .prop_map(|(axis, most, share)| Quat::from_axis_angle(axis, most * share));
    prop_oneof![1 => Just(Quat::IDENTITY), 4 => turn(GREATEST_TURN / 2.0), 1 => slight]
}

/// A motion within `reach` of `centre`. Many are still, and a third of the poses are on a grid,
/// where ties and exact touches are common.
pub fn motion(centre: Vec3, reach: f32) -> BoxedStrategy<Travel> {
    let course = sometimes(0.3, None, super::of::<Course>().prop_map(Some));
    (course, chance(2.0 / 3.0), pose(reach))
        .prop_map(move |(course, is_free, mut pose)| {
            pose.translation += centre;
            let pose =
                if is_free { pose } else { Pose::from_translation(pose.translation.round()) };
            let Some(course) = course else { return Travel::still(pose) };
            course.around(pose)
        })
        .boxed()
}

/// The end of the step as a plain query sees it, the whole step, a part of it, or an instant.
pub fn span() -> BoxedStrategy<Range<f32>> {
    (below(8), unit(), unit())
        .prop_map(|(kind, one, other)| match kind {
            0 => 1.0..1.0,
            1..4 => 0.0..1.0,
            4 => one..one,
            _ => one.min(other)..one.max(other),
        })
        .boxed()
}
