//! The saved forms of height fields and voxels. Each part keeps its number.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use glam::{IVec3, Vec3};
use parry3d::shape::{HeightField, HeightFieldCellStatus, Voxels};
use parry3d::utils::Array2;
use serde::{Deserialize, Serialize};

use super::prepared::voxels::{CHUNK, chunks};
use crate::base::check;
use crate::base::error::Result;

#[derive(Serialize, Deserialize)]
#[serde(rename = "HeightField", deny_unknown_fields)]
pub(crate) struct SavedHeightField {
    /// The number of heights along Z.
    rows: usize,
    /// Column by column.
    heights: Vec<f32>,
    /// For each cell, in the same order: 1 if it is cut the other way, plus 2 and 4 for the triangles that it lacks.
    cells: Vec<u8>,
    scale: Vec3,
}

impl SavedHeightField {
    pub fn save(field: &HeightField) -> Self {
        Self {
            rows: field.heights().nrows(),
            heights: field.heights().data().to_vec(),
            cells: field.cells_statuses().data().iter().map(|cell| cell.bits()).collect(),
            scale: field.scale(),
        }
    }

    pub fn load(self) -> Result<HeightField> {
        let Self { rows, heights, cells, scale } = self;
        let (count, columns) = (heights.len(), heights.len() / rows.max(1));
        let is_grid = rows.min(columns) > 1 && rows * columns == count;
        check::that(
            is_grid,
            "the number of heights",
            count as f64,
            "two or more whole rows and columns",
        )?;
        let fits = cells.len() == (rows - 1) * (columns - 1);
        check::that(fits, "the number of cells", cells.len() as f64, "one for each in the grid")?;
        heights.iter().try_for_each(|height| check::coordinate("height", height * scale.y))?;
        let mut field = HeightField::new(Array2::new(rows, columns, heights), scale);
        for (status, bits) in field.cells_statuses_mut().data_mut().iter_mut().zip(cells) {
            *status = HeightFieldCellStatus::from_bits_truncate(bits);
        }
        Ok(field)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Voxels", deny_unknown_fields)]
pub(crate) struct SavedVoxels {
    size: Vec3,
    /// In the order of their parts. One that is empty only holds its place in that order.
    chunks: Vec<SavedChunk>,
}

/// A cube of eight voxels a side.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Chunk", deny_unknown_fields)]
struct SavedChunk {
    /// Where it is, counted in chunks.
    place: [i32; 3],
    /// A word for each Z, in which a voxel's bit is X + 8 Y.
    filled: [u64; 8],
}

/// Chunks from the origin. A voxel's coordinates then fit an `i32` with room for its neighbours.
const MAX_PLACE: u32 = 1 << 27;

/// The voxels of the chunk at `place`, each with its word and its bit.
fn cells(place: [i32; 3]) -> impl Iterator<Item = (IVec3, usize, u64)> {
    (0..CHUNK.pow(3)).map(move |index| {
        let within = IVec3::new(index % CHUNK, index / CHUNK % CHUNK, index / CHUNK.pow(2));
        (IVec3::from(place) * CHUNK + within, within.z as usize, 1 << (index % CHUNK.pow(2)))
    })
}

impl SavedVoxels {
    pub fn save(voxels: &Voxels) -> Self {
        let mut saved = Vec::new();
        for (first, low) in chunks(voxels) {
            let mut chunk = SavedChunk { place: (low / CHUNK).to_array(), filled: [0; 8] };
            for (cell, word, bit) in cells(chunk.place) {
                if voxels.voxel_state(cell).is_some_and(|state| !state.is_empty()) {
                    chunk.filled[word] |= bit;
                }
            }
            saved.resize_with((first / CHUNK.pow(3) as u32) as usize, SavedChunk::default);
            saved.push(chunk);
        }
        Self { size: voxels.voxel_size(), chunks: saved }
    }

    pub fn load(self) -> Result<Voxels> {
        self.size
            .to_array()
            .into_iter()
            .try_for_each(|size| check::positive("voxel_size", size.abs()))?;
        let mut used = BTreeSet::new();
        for SavedChunk { place, .. } in self.chunks.iter().filter(|chunk| chunk.filled != [0; 8]) {
            let farthest = place.map(i32::unsigned_abs).into_iter().fold(0, u32::max);
            let holds = farthest <= MAX_PLACE && used.insert(*place);
            check::that(holds, "a chunk's place", farthest, "within 2^27, and its own")?;
        }
        // parry numbers chunks as it meets them, so an empty one is made with one voxel that is then removed.
        let mut unused = (0..).map(|x| [x, 0, 0]).filter(|place| !used.contains(place));
        let (mut filled, mut stand_ins) = (Vec::new(), Vec::new());
        // parry can mix up the leaves of a tree of exactly two, and then removes the wrong one or panics.
        let spare = (self.chunks.len() == 2 && used.len() < 2).then(SavedChunk::default);
        for chunk in self.chunks.iter().chain(&spare) {
            let own = cells(chunk.place).filter(|&(_, word, bit)| chunk.filled[word] & bit != 0);
            if chunk.filled != [0; 8] {
                filled.extend(own.map(|(cell, ..)| cell));
            } else if let Some(place) = unused.next() {
                stand_ins.push(IVec3::from(place) * CHUNK);
                filled.extend(stand_ins.last());
            }
        }
        let mut voxels = Voxels::new(Vec3::ONE, &filled);
        stand_ins.into_iter().for_each(|cell| _ = voxels.set_voxel(cell, false));
        Ok(voxels.scaled(self.size))
    }
}
