//! The nearest wall in every direction, as the upper envelope of line segments.
//!
//! A direction is named by its *turn*, from 0 to 4: the quadrant, plus `y / (x + y)` within it. That
//! needs no trigonometry, and equal directions get equal turns, so walls that touch leave no crack.
//! Within a quadrant a wall's *nearness*, one over its distance in the taxicab metric, is linear in
//! the turn. The nearest wall is then the highest of some line segments, and divide and conquer finds
//! that in `O(n log n)` whether or not they cross (up to the inverse Ackermann factor, under five).

use alloc::vec::Vec;

use glam::DVec2;

use crate::base::tolerance::COLLINEAR;

/// The part of a wall that is in one quadrant.
#[derive(Clone, Copy, Debug)]
struct PolarSegment {
    turns: [f64; 2],
    nearness: [f64; 2],
}

impl PolarSegment {
    #[inline]
    fn at(&self, turn: f64) -> f64 {
        let along = (turn - self.turns[0]) / (self.turns[1] - self.turns[0]);
        self.nearness[0] * (1.0 - along) + self.nearness[1] * along
    }
}

/// The turns over which one line is the nearest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub start: f64,
    pub end: f64,
    line: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Envelope {
    lines: Vec<PolarSegment>,
    /// In order, with gaps where there is no wall.
    pub intervals: Vec<Interval>,
    merged: Vec<Interval>,
}

/// The quadrant of a direction, and the direction turned back into the first. A quadrant includes
/// the axis that it starts on.
#[inline]
fn into_first_quadrant(point: DVec2) -> (usize, DVec2) {
    let lower = (point.y < 0.0) | ((point.y == 0.0) & (point.x < 0.0));
    let point = if lower { -point } else { point };
    let left = point.x <= 0.0;
    (2 * usize::from(lower) + usize::from(left), if left { -point.perp() } else { point })
}

/// The turn and the nearness of a point other than the origin.
#[inline]
pub(super) fn polar(point: DVec2) -> (f64, f64) {
    let (quadrant, point) = into_first_quadrant(point);
    let distance = point.x + point.y;
    (quadrant as f64 + point.y / distance, 1.0 / distance)
}

/// The point at a turn, from 0 to 8, whose nearness is 1.
pub(super) fn direction(turn: f64) -> DVec2 {
    let quadrant = turn as usize;
    let along = turn - quadrant as f64;
    (0..quadrant % 4).fold(DVec2::new(1.0 - along, along), |point, _| point.perp())
}

impl Envelope {
    /// Finds the envelope of walls given relative to the eye.
    pub fn build(&mut self, walls: impl Iterator<Item = [DVec2; 2]>) {
        self.lines.clear();
        self.intervals.clear();
        for wall in walls {
            self.add(wall);
        }
        if !self.lines.is_empty() {
            self.conquer(0, self.lines.len());
        }
    }

    /// Cuts a wall at the axes. One that is seen edge on, or passes through the eye, hides nothing.
    #[inline]
    fn add(&mut self, [one, other]: [DVec2; 2]) {
        let area = one.perp_dot(other);
        if area == 0.0 {
            return;
        }
        let (from, to) = if area > 0.0 { (one, other) } else { (other, one) };
        let (mut start, end) = (polar(from), polar(to));
        let last = into_first_quadrant(to).0;
        let mut quadrant = into_first_quadrant(from).0;
        let mut push = |start: (f64, f64), end: (f64, f64)| {
            if end.0 > start.0 {
                self.lines
                    .push(PolarSegment { turns: [start.0, end.0], nearness: [start.1, end.1] });
            }
        };
        while quadrant != last {
            let axis = (quadrant + 1) as f64;
            let nearness = direction(axis).perp_dot(to - from) / area.abs();
            push(start, (axis, nearness));
            quadrant = (quadrant + 1) % 4;
            start = (quadrant as f64, nearness);
        }
        push(start, end);
    }

    /// Appends the envelope of these lines to `spans`.
    fn conquer(&mut self, first: usize, end: usize) {
        if end - first == 1 {
            let [start, end] = self.lines[first].turns;
            return self.intervals.push(Interval { start, end, line: first });
        }
        let (middle, left) = (first.midpoint(end), self.intervals.len());
        self.conquer(first, middle);
        let right = self.intervals.len();
        self.conquer(middle, end);

        self.merged.clear();
        merge(
            &self.lines,
            &self.intervals[left..right],
            &self.intervals[right..],
            &mut self.merged,
        );
        self.intervals.truncate(left);
        self.intervals.extend_from_slice(&self.merged);
    }

    /// The nearness of the wall in `span` at `turn`.
    pub fn nearness(&self, interval: &Interval, turn: f64) -> f64 {
        self.lines[interval.line].at(turn)
    }

    /// The nearness of the nearest wall at `turn`, or zero. Where two spans meet, both count.
    pub fn nearest(&self, turn: f64) -> f64 {
        let at = |turn: f64| {
            let from =
                &self.intervals[self.intervals.partition_point(|interval| interval.end < turn)..];
            from.iter()
                .take_while(|interval| interval.start <= turn)
                .map(|interval| self.nearness(interval, turn))
                .fold(0.0, f64::max)
        };
        if turn == 0.0 { at(0.0).max(at(4.0)) } else { at(turn) }
    }
}

/// Appends the envelope of two envelopes.
fn merge(
    lines: &[PolarSegment],
    mut ones: &[Interval],
    mut others: &[Interval],
    merged: &mut Vec<Interval>,
) {
    let mut push = |start: f64, end: f64, line: usize| match merged.last_mut() {
        _ if end <= start => {}
        Some(last) if last.line == line && last.end == start => last.end = end,
        _ => merged.push(Interval { start, end, line }),
    };
    // Everything before this turn is done.
    let mut done = 0.0;
    while let ([one, later_ones @ ..], [other, later_others @ ..]) = (ones, others) {
        let (one_start, other_start) = (one.start.max(done), other.start.max(done));
        if one_start < other_start {
            done = one.end.min(other_start);
            push(one_start, done, one.line);
        } else if other_start < one_start {
            done = other.end.min(one_start);
            push(other_start, done, other.line);
        } else {
            done = one.end.min(other.end);
            let lead = |turn: f64| {
                lines[one.line].at(turn) * (1.0 + COLLINEAR) - lines[other.line].at(turn)
            };
            let (early, late) = (lead(one_start), lead(done));
            let winner = |lead: f64| if lead >= 0.0 { one.line } else { other.line };
            let crossing = if (early >= 0.0) == (late >= 0.0) {
                done
            } else {
                done.min(one_start + (done - one_start) * (early / (early - late)))
            };
            push(one_start, crossing, winner(early));
            push(crossing, done, winner(late));
        }
        ones = if one.end <= done { later_ones } else { ones };
        others = if other.end <= done { later_others } else { others };
    }
    for interval in ones.iter().chain(others) {
        push(interval.start.max(done), interval.end, interval.line);
    }
}
