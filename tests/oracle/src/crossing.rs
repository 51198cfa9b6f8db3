//! Where a segment passes through a model's surface.

use crate::convex::Convex;
use crate::hull::Triangle;
use crate::model::Model;
use crate::part::Part;
use glam::DVec3;

/// A point this near a part, in metres, is on it. This closes seams against rounding.
const SKIN: f64 = 1e-9;
/// Crossings this near each other, in metres, are at one place. Shape data is only `f32`.
const WELD: f64 = 1e-6;

/// The way in which a segment passes through a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// Into the union of the solid parts.
    Entry,
    /// Out of the union of the solid parts.
    Exit,
    /// Through a sheet, from the side on which its corners run counter-clockwise.
    Front,
    /// Through a sheet, from the other side.
    Back,
}

/// One place where a segment passes through a surface.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// How far along the segment.
    pub fraction: f64,
    /// Where.
    pub point: DVec3,
    /// Out of the solid, or toward the sheet's front, whichever way the segment runs.
    pub normal: DVec3,
    /// Which way.
    pub passage: Passage,
    /// The triangle, polyline segment or compound child as parry numbers them, or the place among
    /// the filled voxels; 0 for a simple shape. On a seam it is any of the parts that meet there.
    pub part: u32,
}

/// A stretch of a segment inside a solid. An end has no crossing where the segment ends inside.
struct Span {
    entry: Option<Crossing>,
    exit: Option<Crossing>,
}

impl Span {
    fn start(&self) -> f64 {
        self.entry.map_or(f64::NEG_INFINITY, |entry| entry.fraction)
    }

    fn end(&self) -> f64 {
        self.exit.map_or(f64::INFINITY, |exit| exit.fraction)
    }
}

impl Model {
    /// Whether a point is in or on a solid part.
    pub fn contains(&self, point: DVec3) -> bool {
        self.parts.iter().any(|part| sheet(part).is_none() && part.distance(point) <= SKIN)
    }

    /// Every crossing of a segment, in order.
    ///
    /// A segment that starts in a solid has no entry to it, one that lies in a sheet's plane does
    /// not cross it, and a seam is crossed once.
    pub fn crossings(&self, from: DVec3, to: DVec3) -> Vec<Crossing> {
        let weld = WELD / from.distance(to);
        let (mut crossings, mut spans) = (Vec::<Crossing>::new(), Vec::new());
        for part in self.parts.iter().filter(|part| part.segment_bound(from, to) <= SKIN) {
            let Some(triangle) = sheet(part) else {
                spans.extend(cross_solid(part, from, to));
                continue;
            };
            let crossing = cross_sheet(part, triangle, from, to).filter(|new| {
                !crossings.iter().any(|old| {
                    old.passage == new.passage && (old.fraction - new.fraction).abs() <= weld
                })
            });
            crossings.extend(crossing);
        }
        spans.sort_by(|one, other| one.start().total_cmp(&other.start()));
        let mut union = Vec::<Span>::new();
        for span in spans {
            match union.last_mut() {
                Some(last) if span.start() <= last.end() + weld => {
                    if span.end() > last.end() {
                        last.exit = span.exit;
                    }
                }
                _ => union.push(span),
            }
        }
        crossings.extend(union.iter().flat_map(|span| [span.entry, span.exit]).flatten());
        crossings.sort_by(|one, other| one.fraction.total_cmp(&other.fraction));
        crossings
    }
}

fn sheet(part: &Part) -> Option<&Triangle> {
    match &part.convex {
        Convex::Triangle(triangle) if part.border == 0.0 => Some(triangle),
        _ => None,
    }
}

fn cross_sheet(part: &Part, triangle: &Triangle, from: DVec3, to: DVec3) -> Option<Crossing> {
    let [before, after] = [from, to].map(|end| triangle.height(part.pose.to_local(end)));
    if (before - after).abs() <= SKIN || before.min(after) > SKIN || before.max(after) < -SKIN {
        return None;
    }
    let fraction = (before / (before - after)).clamp(0.0, 1.0);
    let point = from.lerp(to, fraction);
    (part.distance(point) <= SKIN).then_some(Crossing {
        fraction,
        point,
        normal: part.pose.rotation * triangle.normal,
        passage: if before > after { Passage::Front } else { Passage::Back },
        part: part.index,
    })
}

/// Bisects from the segment's deepest point toward each end.
fn cross_solid(part: &Part, from: DVec3, to: DVec3) -> Option<Span> {
    let (deepest, distance) = part.lowest(from, to);
    let is_outside = |fraction| part.distance(from.lerp(to, fraction)) > SKIN;
    let toward = |end: f64, passage| {
        is_outside(end).then(|| {
            let (mut inside, mut outside) = (deepest, end);
            for _ in 0..56 {
                let middle = inside.midpoint(outside);
                if is_outside(middle) {
                    outside = middle;
                } else {
                    inside = middle;
                }
            }
            let point = from.lerp(to, outside);
            Crossing {
                fraction: outside,
                point,
                normal: part.normal(point),
                passage,
                part: part.index,
            }
        })
    };
    (distance <= SKIN)
        .then(|| Span { entry: toward(0.0, Passage::Entry), exit: toward(1.0, Passage::Exit) })
}
