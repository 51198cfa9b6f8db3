//! Proves a shaft blocked by one patch of triangles that share their edges, however it is curved.
//!
//! If the patch's rim misses the shaft, and the patch misses both ends, then a line that moves about in the shaft can
//! gain or lose crossings only two at a time. So if the middle line crosses an odd number of times, every line does.
//! This is the intersection number modulo 2. The patch is flooded from a triangle on the middle line.

use glam::DVec3;
use smallvec::SmallVec;

use super::piece::Triangle;
use super::polytope::Polytope;
use super::shaft::Shaft;
use super::sheet::{Edge, Sheet};
use super::tolerance::{EDGE_ON, SURE_SIDE};
use super::walls::Walls;

/// The most triangles in a patch, and the most edges of its rim that are in the shaft at once.
const MAX_TRIANGLES: usize = 1024;
const MAX_RIM: usize = 96;

/// One end of a shaft.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    /// All the points that a line may end at.
    pub tight: &'a Polytope,
    /// A polytope around those. A proof that holds for all of it lasts longer.
    pub loose: &'a Polytope,
    /// A point of it, at which the middle line ends.
    pub anchor: DVec3,
    /// Whether only points count that can be got to from the anchor, within the polytope and not through a wall.
    /// They are all on the anchor's side of a solid patch, so that patch need not miss this end.
    pub is_walled_in: bool,
}

/// What a proof takes for granted about one end, besides that it stays in its loose polytope.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Premises {
    pub is_tight: bool,
    pub is_walled_in: bool,
}

/// Part of a hash of each triangle. A false match only makes the patch fail.
struct TriangleSet {
    hashes: SmallVec<[u32; MAX_TRIANGLES]>,
    /// A Bloom filter, which spares most searches of the list.
    filter: [u64; 16],
}

impl TriangleSet {
    fn insert(&mut self, hash: u32) {
        self.hashes.push(hash);
        self.filter[hash as usize / 64 % 16] |= 1 << (hash % 64);
    }

    fn contains(&self, hash: u32) -> bool {
        self.filter[hash as usize / 64 % 16] & 1 << (hash % 64) != 0 && self.hashes.contains(&hash)
    }
}

struct Patch<'a> {
    shaft: &'a Shaft,
    ends: &'a [End<'a>; 2],
    premises: [Premises; 2],
    triangles: TriangleSet,
    /// The edges in the shaft that an odd number of the triangles have, and for each a hash of its two ends.
    rim: SmallVec<[Edge; MAX_RIM]>,
    rim_hashes: SmallVec<[u64; MAX_RIM]>,
    is_odd: bool,
    crossed: &'a mut Crossed,
}

/// The hashes of triangles on the middle line that floods have come to. A flood from one would fail as theirs did.
pub(super) type Crossed = SmallVec<[u64; 32]>;

/// Grows a patch from `seed` until it blocks the shaft between two ends. `None` if the mesh ends in the shaft, or the
/// patch leaves a way past, touches an end or is too large.
pub(super) fn flood(
    walls: &mut dyn Walls,
    shaft: &Shaft,
    ends: &[End; 2],
    seed: &Sheet,
    crossed: &mut Crossed,
) -> Option<[Premises; 2]> {
    let mut patch = Patch {
        shaft,
        ends,
        premises: Default::default(),
        triangles: TriangleSet { hashes: SmallVec::new(), filter: [0; 16] },
        rim: SmallVec::new(),
        rim_hashes: SmallVec::new(),
        is_odd: false,
        crossed,
    };
    patch.add(seed)?;
    while let Some(edge) = patch.rim.last() {
        if patch.triangles.hashes.len() == MAX_TRIANGLES || walls.budget().is_spent() {
            return None;
        }
        // Where three triangles share an edge, the flood can come round to one that it has.
        let next = walls.beyond(edge).filter(|next| !patch.triangles.contains(next.hash() as u32));
        patch.add(&next?)?;
    }
    patch.is_odd.then_some(patch.premises)
}

impl Patch<'_> {
    fn add(&mut self, sheet: &Sheet) -> Option<()> {
        let (corners, hashes, shaft) = (&sheet.corners, &sheet.corner_hashes, self.shaft);
        self.triangles.insert(sheet.hash() as u32);
        let local = [shaft.local(corners[0]), shaft.local(corners[1]), shaft.local(corners[2])];
        let depths = DVec3::new(local[0].z, local[1].z, local[2].z);
        if depths.min_element() <= shaft.gap[0] {
            self.pass_end(0, sheet)?;
        }
        if depths.max_element() >= shaft.gap[1] {
            self.pass_end(1, sheet)?;
        }
        if crosses(shaft.length, local)? {
            self.is_odd = !self.is_odd;
            if self.crossed.len() < self.crossed.inline_size() {
                self.crossed.push(sheet.hash());
            }
        }

        let outcodes = [shaft.outcode(local[0]), shaft.outcode(local[1]), shaft.outcode(local[2])];
        for [first, second] in [[0, 1], [1, 2], [2, 0]] {
            // No edge on the rim is wholly outside one side.
            if outcodes[first] & outcodes[second] != 0 {
                continue;
            }
            let both = hashes[first].wrapping_add(hashes[second]);
            if let Some(index) = self.rim_hashes.iter().rposition(|&other| other == both) {
                let [one, other, _] = self.rim.swap_remove(index).corners;
                self.rim_hashes.swap_remove(index);
                let (start, end) = (corners[first], corners[second]);
                ([one, other] == [end, start] || [one, other] == [start, end]).then_some(())?;
            } else if shaft
                .meets([local[first], local[second]], [outcodes[first], outcodes[second]])
            {
                (self.rim.len() < MAX_RIM).then_some(())?;
                self.rim.push(sheet.edge(first));
                self.rim_hashes.push(both);
            }
        }
        Some(())
    }

    /// For a triangle that is level with one end. `None` if it may part that end's points from its anchor.
    fn pass_end(&mut self, index: usize, sheet: &Sheet) -> Option<()> {
        let (end, premises) = (&self.ends[index], &mut self.premises[index]);
        if end.is_walled_in && sheet.is_solid {
            premises.is_walled_in = true;
            return Some(());
        }
        premises.is_tight = true;
        end.tight.misses(&sheet.corners).then_some(())
    }
}

/// Whether the middle line, of some `length`, crosses a triangle that is given in the shaft's frame. A line through
/// an edge crosses just one of its two triangles. `None` if rounding could change the answer.
#[inline]
fn crosses(length: f64, [a, b, c]: Triangle) -> Option<bool> {
    let area = |start: DVec3, end: DVec3| start.truncate().perp_dot(end.truncate());
    let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
    // The even-odd rule, for a ray along x. Swapping an edge's ends negates its area exactly.
    let counts = |start: DVec3, end: DVec3, area: f64| {
        ((start.y <= 0.0) & (end.y > 0.0) & (area > 0.0))
            | ((start.y > 0.0) & (end.y <= 0.0) & (area < 0.0))
    };
    if !(counts(b, c, weights.x) ^ counts(c, a, weights.y) ^ counts(a, b, weights.z)) {
        return Some(false);
    }
    let (whole, size) =
        (weights.element_sum(), a.abs().max(b.abs()).max(c.abs()).truncate().max_element());
    let depth = weights.dot(DVec3::new(a.z, b.z, c.z)) / whole;
    let is_sure =
        whole.abs() > EDGE_ON * size * size && depth.abs().min((depth - length).abs()) > SURE_SIDE;
    is_sure.then_some(0.0 < depth && depth < length)
}
