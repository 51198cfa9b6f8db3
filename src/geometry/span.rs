//! The part of a step during which a query travels.

/// Two fractions of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub start: f32,
    pub end: f32,
}

impl Span {
    pub const WHOLE: Self = Self { start: 0.0, end: 1.0 };
    pub const END: Self = Self { start: 1.0, end: 1.0 };

    #[inline]
    pub fn is_valid(self) -> bool {
        (0.0 <= self.start) & (self.start <= self.end) & (self.end <= 1.0)
    }

    #[inline]
    pub fn is_end(self) -> bool {
        self.start == 1.0
    }

    /// The fraction of the step that lies `fraction` of the way through the span.
    #[inline]
    pub fn at(self, fraction: f64) -> f32 {
        let (start, end) = (f64::from(self.start), f64::from(self.end));
        ((start + (end - start) * fraction) as f32).min(self.end)
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::END
    }
}
