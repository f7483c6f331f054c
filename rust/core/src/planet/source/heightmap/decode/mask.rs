//! One bit per pixel that marks the voids of a raster.

use super::checked_count;
use crate::Error;
use crate::planet::source::heightmap::pyramid::allocate;

pub(super) struct Mask {
    pub size: [usize; 2],
    /// In the row order of the file. A set bit is a void.
    words: Vec<u64>,
}

impl Mask {
    /// Starts with no voids.
    pub(super) fn new(size: [usize; 2]) -> Result<Mask, Error> {
        Ok(Mask { size, words: allocate(checked_count(size[0], size[1])?.div_ceil(64))? })
    }

    /// Adds voids to row `y`, starting at column `left`.
    pub(super) fn mark_row(&mut self, left: usize, y: usize, is_void: impl Iterator<Item = bool>) {
        let row_start = y * self.size[0];
        for (index, is_void) in (row_start + left..row_start + self.size[0]).zip(is_void) {
            if is_void {
                self.words[index / 64] |= 1 << (index % 64);
            }
        }
    }

    pub(super) fn count_voids(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The row-major index of each void.
    pub(super) fn iter_voids(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().filter(|&(_, &word)| word != 0).flat_map(|(word_index, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| word_index * 64 + bit)
        })
    }
}
