//! What surface nets and dual contouring share: a vertex in each crossed cell, and a quad round each crossed edge.

use glam::Vec3;

use super::block::{Spot, crossed_cells};
use super::{Block, make_room, ones, run_of_ones};

#[derive(Default)]
pub(super) struct Cells {
    spots: Vec<Spot>,
    count: usize,
    /// For each sample, the place in the list of the cell above it. Junk where that is not crossed.
    pub vertex_of: Vec<u32>,
}

impl Cells {
    /// Lists the crossed cells, the lower rim's included.
    #[inline(always)]
    pub(super) fn find(&mut self, block: &Block) {
        assert!(block.rim.below >= 1, "the block's rim is too thin");
        let (spots, vertex_of) =
            (make_room(&mut self.spots, block.count()), make_room(&mut self.vertex_of, block.count()));
        let [width, height, depth] = block.cells.map(|cells| cells + block.rim.below);
        let (all, mut count) = (run_of_ones(0, width), 0);
        for z in 0..depth {
            for y in 0..height {
                for x in ones(crossed_cells(block.rows(y, z)) & all) {
                    vertex_of[block.offset([x, y, z])] = count as u32;
                    spots[count] = Spot::new([x, y, z]);
                    count += 1;
                }
            }
        }
        self.count = count;
    }

    pub(super) fn spots(&self) -> &[Spot] {
        &self.spots[..self.count]
    }

    /// The vertices of the four cells round the edge from the sample at `offset`, clockwise from the air.
    /// `u` and `v` are the strides of the next two axes.
    #[inline(always)]
    pub(super) fn quad(&self, offset: usize, [u, v]: [usize; 2], starts_solid: bool) -> [u32; 4] {
        let second = std::hint::select_unpredictable(starts_solid, v, u);
        let near = &self.vertex_of[offset - u - v..=offset];
        [near[u + v], near[u + v - second], near[0], near[second]]
    }
}

/// Cuts a quad along its shorter diagonal.
#[inline(always)]
pub(super) fn halve([a, b, c, d]: [u32; 4], positions: &[Vec3]) -> [u32; 6] {
    let first = positions[a as usize].distance_squared(positions[c as usize]);
    let is_first = first < positions[b as usize].distance_squared(positions[d as usize]);
    let pick = std::hint::select_unpredictable::<u32>;
    [a, b, pick(is_first, c, d), c, d, pick(is_first, a, b)]
}
