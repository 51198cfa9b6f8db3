//! Work is counted and not timed, so that the answers are the same on every machine.

/// What each kind of work costs, roughly in the time of a sight ray. A cast for the nearest hit takes a few of
/// those, once the game has been asked about what is near it.
pub(super) const RAY: u32 = 3;
/// Following a link to a triangle, and adding it to a patch.
pub(super) const TRIANGLE: u32 = 1;
/// Searching the world for the triangles at a point.
pub(super) const SEARCH: u32 = 6;
/// Fitting planes round a shaft.
pub(super) const SHAFT: u32 = 12;
/// Cutting a shaft by a plane and gathering what is there.
pub(super) const SECTION: u32 = 40;
/// Subtracting one occluder from a section.
pub(super) const CUT: u32 = 4;
/// Trimming a shaft's ends to a hole.
pub(super) const HOLE: u32 = 12;

/// The work that has been done, and where it must stop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Budget {
    pub spent: u64,
    limit: u64,
}

impl Budget {
    /// Allows so much work from now on.
    pub fn allow(&mut self, work: u32) {
        self.limit = self.spent + u64::from(work);
    }

    #[inline]
    pub fn spend(&mut self, work: u32) {
        self.spent += u64::from(work);
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent >= self.limit
    }
}
