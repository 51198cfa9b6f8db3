//! A collider whose step holds several motions, as one from a past of several frames does.
//!
//! The collider carries its keyframes itself, so a world that wraps another passes them on unawares.

use super::collider::Collider;
use super::span::Span;

/// A world that knows each of its colliders' motions.
pub(crate) trait Keyframes: Sync {
    /// The collider with one motion, from its first pose to its last.
    fn whole(&self, id: u64) -> Option<Collider<'_>>;

    /// The span between the keyframes around `fraction`, and the collider in it if it is there.
    fn piece(&self, id: u64, fraction: f32) -> (Span, Option<Collider<'_>>);
}

/// One collider's keyframes.
#[derive(Clone, Copy)]
pub(crate) struct Track<'a> {
    pub keyframes: &'a dyn Keyframes,
    pub id: u64,
}

/// A part of a query's time in which a collider keeps to one valid motion.
pub(crate) struct Piece<'a> {
    /// In fractions of the step.
    pub span: Span,
    /// The same, in fractions of the collider's motion.
    pub local: Span,
    /// The part of the step that the collider's motion takes.
    pub motion_span: Span,
    pub collider: Collider<'a>,
}

impl<'a> Track<'a> {
    pub fn at(&self, fraction: f32) -> (Span, Option<Collider<'a>>) {
        self.keyframes.piece(self.id, fraction)
    }
}

impl<'a, Id: Copy> Collider<'a, Id> {
    /// Its keyframes, unless it has none or the game has given it another shape or motion.
    #[inline]
    pub(crate) fn track(&self) -> Option<Track<'a>> {
        self.track.filter(|track| {
            track.keyframes.whole(track.id).is_some_and(|whole| {
                whole.motion == self.motion && core::ptr::addr_eq(whole.shape, self.shape)
            })
        })
    }

    /// The pieces of a valid `span`, in order. Where it is absent or not valid there is none.
    #[inline]
    pub(crate) fn pieces(&self, span: Span) -> impl Iterator<Item = Piece<'a>> + use<'a, Id> {
        let (track, own, mut next) = (self.track(), self.with_id(()), Some(span.start));
        core::iter::from_fn(move || {
            let Some(track) = track else {
                next.take().filter(|_| own.motion.is_valid())?;
                return Some(Piece { span, local: span, motion_span: Span::WHOLE, collider: own });
            };
            loop {
                let start = next?;
                let (motion_span, collider) = track.at(start);
                let end =
                    if motion_span.end > start { motion_span.end.min(span.end) } else { span.end };
                next = (end < span.end).then_some(end);
                if let Some(collider) = collider {
                    let span = Span { start, end };
                    return Some(Piece {
                        span,
                        local: motion_span.local(span),
                        motion_span,
                        collider,
                    });
                }
            }
        })
    }
}
