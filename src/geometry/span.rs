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

    #[inline]
    pub fn instant(fraction: f32) -> Self {
        Self { start: fraction, end: fraction }
    }

    #[inline]
    pub fn length(self) -> f64 {
        f64::from(self.end) - f64::from(self.start)
    }

    /// What the two have in common. Two that only meet have nothing, unless `other` is that instant.
    #[inline]
    pub fn common(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        (start < end || (start == end && other.start == other.end)).then_some(Self { start, end })
    }

    /// How far through the span a `fraction` of the step is: the inverse of [`at`](Self::at).
    #[inline]
    pub fn share(self, fraction: f32) -> f64 {
        if fraction >= self.end {
            return 1.0;
        }
        ((f64::from(fraction) - f64::from(self.start)) / self.length()).max(0.0)
    }

    /// A part of the span, in fractions of the span.
    #[inline]
    pub fn local(self, part: Self) -> Self {
        Self { start: self.share(part.start) as f32, end: self.share(part.end) as f32 }
    }

    /// The inverse of [`local`](Self::local).
    #[inline]
    pub fn part(self, local: Self) -> Self {
        Self { start: self.at(local.start.into()), end: self.at(local.end.into()) }
    }

    /// The fraction of the step that lies `fraction` of the way through the span.
    #[inline]
    pub fn at(self, fraction: f64) -> f32 {
        let (start, end) = (f64::from(self.start), f64::from(self.end));
        ((start + (end - start) * fraction) as f32).min(self.end)
    }
}

impl From<core::ops::Range<f32>> for Span {
    #[inline]
    fn from(range: core::ops::Range<f32>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::END
    }
}
