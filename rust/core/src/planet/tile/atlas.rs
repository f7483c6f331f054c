//! Where chunks live in GPU memory, and how many a budget allows.
//!
//! There are three texture arrays, called sheets. A slot has one cell in each, at the same place.

use crate::planet::geometry::Lattice;
use crate::planet::tile::record::RECORD_TEXELS;

/// A chunk's place in the sheets.
pub type Slot = u32;

/// The six faces, without which nothing can be drawn.
pub(super) const FEWEST_SLOTS: usize = 6;
/// An instance carries its slot as two numbers that stay exact in half precision.
const MOST_SLOTS: usize = 1 << 20;
/// A 3 by 4 transform and four custom floats.
pub(super) const INSTANCE_BYTES: usize = 64;

/// More than a noise recipe takes, beside what grows with the tile.
const RECIPE_BYTES: usize = 4096;

/// What a device's texture arrays allow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceLimits {
    pub layers: usize,
    pub texture_size: usize,
}

impl Default for DeviceLimits {
    /// What every device that runs Godot has.
    fn default() -> Self {
        Self { layers: 256, texture_size: 4096 }
    }
}

/// The size of one slot's cell in a sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub width: usize,
    pub height: usize,
    pub texel_bytes: usize,
}

impl Cell {
    pub fn bytes(&self) -> usize {
        self.width * self.height * self.texel_bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sheet {
    /// RGBA32F: see [`crate::planet::tile::record::Record`].
    Records,
    /// RGBA32F: the position from the chunk's origin, and the height.
    Vertices,
    /// RGBA8: colours above normals, each with its mipmaps in a column at its right.
    Texels,
}

impl Sheet {
    pub const ALL: [Sheet; 3] = [Sheet::Records, Sheet::Vertices, Sheet::Texels];

    pub fn cell(self, lattice: &Lattice) -> Cell {
        let (vertices, texels) = (lattice.chunk_res + 1, lattice.tile_res + 1);
        match self {
            Sheet::Records => Cell { width: RECORD_TEXELS, height: 1, texel_bytes: 16 },
            Sheet::Vertices => Cell { width: vertices, height: vertices, texel_bytes: 16 },
            Sheet::Texels => Cell { width: texels + lattice.tile_res / 2 + 1, height: 2 * texels, texel_bytes: 4 },
        }
    }
}

/// The column and row at which a mipmap begins in its tile. Level 0 is the tile itself.
pub fn mip_corner(tile_res: usize, level: usize) -> (usize, usize) {
    if level == 0 { (0, 0) } else { (tile_res + 1, tile_res - (tile_res >> (level - 1)) + level - 1) }
}

/// The coarsest mipmap that fits beside a tile.
pub fn last_mip(tile_res: usize) -> usize {
    let fits = |&level: &usize| mip_corner(tile_res, level).1 + (tile_res >> level) <= tile_res;
    (1..=tile_res.ilog2() as usize).take_while(fits).count()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub lattice: Lattice,
    /// Cells along each side of a layer.
    pub columns: usize,
    /// What the budget and the device allow.
    pub slots: usize,
    /// Of the buffer through which tiles reach the sheets.
    pub staging_bytes: usize,
}

impl Layout {
    pub fn new(lattice: Lattice, budget_bytes: u64, device: DeviceLimits) -> Layout {
        let budget = usize::try_from(budget_bytes).unwrap_or(usize::MAX);
        let mut layout = Layout { lattice, columns: 1, slots: 0, staging_bytes: 0 };
        layout.staging_bytes = (budget / 16).min(1 << 20).max(layout.slot_bytes() + RECIPE_BYTES);
        let affordable = (budget.saturating_sub(layout.bytes(0)) / layout.slot_bytes()).clamp(FEWEST_SLOTS, MOST_SLOTS);
        let longest = Sheet::ALL
            .map(|sheet| sheet.cell(&lattice))
            .iter()
            .fold(1, |side, cell| side.max(cell.width).max(cell.height));
        // Layers stay small, so that the budget is not rounded down by much, nor the first layer large.
        let suits = |&columns: &usize| {
            columns * longest <= device.texture_size.min(1100) && 16 * columns * columns <= affordable
        };
        layout.columns = [8, 4, 2].into_iter().find(suits).unwrap_or(1);
        layout.slots = (affordable / layout.per_layer()).min(device.layers) * layout.per_layer();
        layout
    }

    pub fn per_layer(&self) -> usize {
        self.columns * self.columns
    }

    pub fn slot_bytes(&self) -> usize {
        Sheet::ALL.iter().map(|sheet| sheet.cell(&self.lattice).bytes()).sum::<usize>() + 2 * INSTANCE_BYTES
    }

    /// All GPU memory, with `room` slots allocated.
    pub fn bytes(&self, room: usize) -> usize {
        let res = self.lattice.chunk_res;
        let mesh = (res + 1).pow(2) * 12 + res * res * 6 * 4;
        room * self.slot_bytes() + self.staging_bytes + mesh
    }

    /// The slots to allocate first: four whole layers. An array must have at least two.
    pub fn first_room(&self) -> usize {
        (FEWEST_SLOTS.next_multiple_of(self.per_layer())).max(4 * self.per_layer()).min(self.slots)
    }

    /// Half as much again. Doubling would leave up to half of the memory unused.
    pub fn next_room(&self, room: usize) -> usize {
        (room + room / 2).next_multiple_of(self.per_layer()).min(self.slots)
    }

    /// A slot's column, row and layer.
    pub fn place(&self, slot: Slot) -> [usize; 3] {
        let slot = slot as usize;
        [slot % self.columns, slot / self.columns % self.columns, slot / self.per_layer()]
    }
}
