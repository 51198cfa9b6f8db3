//! The distance between two shapes at rest, part by part.

use glam::DVec3;
use parry3d::shape::Shape;

use super::frame::{Bounds, Frame};
use super::parts::{self, Part};
use super::piece::{Core, Piece};
use super::region::Near;
use super::separation::{self, Accuracy};
use super::simplex::Simplex;
use crate::ground::error::{Error, Result};
use crate::ground::tolerance::{ROUNDING, TOUCH};

/// The gap between two shapes, with `second` placed by `frame` in the space of `first`. It is
/// zero if they touch, and infinite if it is more than `reach` or either has no valid part.
pub(crate) fn between(
    first: &dyn Shape,
    second: &dyn Shape,
    frame: &Frame,
    reach: f64,
) -> Result<f64> {
    let mut best = Ok(f64::INFINITY);
    let limit = |best: &Result<f64>| match *best {
        Ok(gap) if gap > 0.0 => gap.min(reach),
        _ => parts::STOP,
    };
    let inverse = frame.inverse();
    let Some(bounds) = parts::bounds_at(second, frame) else { return best };
    let near_second = Near { bounds, reach };
    parts::search(first, &near_second, &mut |one: &Part| {
        let placed = inverse.then(&one.frame());
        let near_one = Near { bounds: one.piece.bounds(&placed), reach: limit(&best) };
        parts::search(second, &near_one, &mut |other: &Part| {
            let relative = other.frame().inverse().then(&placed);
            best = best.and_then(|best| Ok(best.min(pieces(&other.piece, &one.piece, &relative)?)));
            limit(&best)
        });
        limit(&best)
    });
    best.map(|gap| if gap <= reach { gap } else { f64::INFINITY })
}

/// The gap between two pieces, with `other` placed by `frame` in the space of `piece`.
fn pieces(piece: &Piece, other: &Piece, frame: &Frame) -> Result<f64> {
    let simplex = &mut Simplex::default();
    let cores = match (piece.core, other.core) {
        (_, Core::Segment(a, b)) => {
            let ends = [frame.point(a), frame.point(b)];
            separation::from_segment(&piece.core, ends, Accuracy::FULL, simplex)
                .map_or(0.0, |found| found.distance)
        }
        (Core::Segment(..), _) => return pieces(other, piece, &frame.inverse()),
        (Core::Opaque(_), _) | (_, Core::Opaque(_)) => return Err(Error::UnsupportedPair),
        (Core::HalfSpace(normal), Core::HalfSpace(other)) => {
            // Unless they face each other squarely, they meet somewhere.
            let facing = (normal + frame.basis * other).length() <= f64::from(ROUNDING);
            if facing { frame.origin.dot(normal) } else { 0.0 }
        }
        (Core::HalfSpace(normal), _) => {
            frame.point(other.core.support(frame.local_vector(-normal))).dot(normal)
        }
        (_, Core::HalfSpace(_)) => return pieces(other, piece, &frame.inverse()),
        _ => {
            let support = |direction| other.core.support(frame.local_vector(direction));
            separation::gjk(&piece.core, support, |tag| frame.point(tag), Accuracy::FULL, simplex)
                .map_or(0.0, |found| found.distance)
        }
    };
    let gap = cores - piece.radius - other.radius;
    Ok(if gap > TOUCH { gap } else { 0.0 })
}

/// The point of `shape` nearest to `point`, which is that point itself inside a solid.
pub(crate) fn nearest_point(shape: &dyn Shape, point: DVec3) -> Option<DVec3> {
    let mut best: Option<((f64, Option<u32>), DVec3)> = None;
    let region = Near { bounds: Bounds::between(point, point), reach: Bounds::FAR };
    parts::search(shape, &region, &mut |part| {
        let frame = part.frame();
        let ends = [frame.local_point(point); 2];
        let found = separation::from_segment(
            &part.piece.core,
            ends,
            Accuracy::FULL,
            &mut Simplex::default(),
        );
        let (gap, nearest) = match found {
            Some(found) if found.distance > part.piece.radius => {
                let surface = found.point + found.normal * part.piece.radius;
                (found.distance - part.piece.radius, frame.point(surface))
            }
            _ => (0.0, point),
        };
        if best.is_none_or(|(order, _)| (gap, part.index) < order) {
            best = Some(((gap, part.index), nearest));
        }
        best.map_or(parts::GO_ON, |((gap, _), _)| if gap > 0.0 { gap + TOUCH } else { parts::STOP })
    });
    best.map(|(_, nearest)| nearest)
}
