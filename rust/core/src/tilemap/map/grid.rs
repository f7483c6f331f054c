//! A sparse grid of numbers, which is cheap to copy and to compare.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::tilemap::area::Area;

/// Cells along a block, and along a chunk of mesh.
pub(crate) const SPAN: i32 = 16;

pub(crate) type Block = [u32; (SPAN * SPAN) as usize];
pub(super) static BLANK: Block = [0; _];

#[inline]
pub(crate) fn key_of(cell: IVec2) -> IVec2 {
    cell >> SPAN.ilog2()
}

#[inline]
pub(crate) fn index_of(cell: IVec2) -> usize {
    ((cell.y & (SPAN - 1)) * SPAN + (cell.x & (SPAN - 1))) as usize
}

#[inline]
pub(super) fn cell_of(key: IVec2, index: usize) -> IVec2 {
    key * SPAN + IVec2::new(index as i32 % SPAN, index as i32 / SPAN)
}

pub(crate) fn area_of(key: IVec2) -> Area {
    Area::new(key * SPAN, IVec2::splat(SPAN))
}

/// Zero is an empty cell.
#[derive(Clone, Default)]
pub(crate) struct Grid {
    pub blocks: FxHashMap<IVec2, Arc<Block>>,
}

impl Grid {
    pub(crate) fn block(&self, key: IVec2) -> &Block {
        self.blocks.get(&key).map_or(&BLANK, |block| block)
    }

    pub(crate) fn block_mut(&mut self, key: IVec2) -> &mut Block {
        Arc::make_mut(self.blocks.entry(key).or_insert_with(|| Arc::new(BLANK)))
    }

    pub(crate) fn get(&self, cell: IVec2) -> u32 {
        self.block(key_of(cell))[index_of(cell)]
    }

    pub(crate) fn drop_if_blank(&mut self, key: IVec2) {
        if *self.block(key) == BLANK {
            self.blocks.remove(&key);
        }
    }

    /// The cells whose value `counts`. Only blocks that could widen the answer are looked into.
    pub(crate) fn bounds(&self, counts: impl Fn(u32) -> bool) -> Area {
        let rim = Area::around(self.blocks.keys().copied()).grown(-1);
        let mut bounds = Area::EMPTY;
        for is_inner in [false, true] {
            for (&key, block) in self.blocks.iter().filter(|(key, _)| rim.contains(**key) == is_inner) {
                if bounds.union(area_of(key)) != bounds {
                    let used = (0..block.len()).filter(|&index| counts(block[index]));
                    bounds = bounds.union(Area::around(used.map(|index| cell_of(key, index))));
                }
            }
        }
        bounds
    }

    pub(crate) fn bytes(&self) -> usize {
        self.blocks.len() * size_of::<Block>()
    }
}
