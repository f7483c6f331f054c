//! The per-tile record that the vertex shader reads.

pub(super) const RECORD_TEXELS: usize = 11;

/// Where a chunk gets the vertices of one part of itself: the inside, an edge or a corner.
///
/// The vertex `k` along an edge is the owner's vertex `first + stride * (k >> shift)`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Link {
    pub owner: f32,
    pub first: f32,
    pub stride: f32,
    /// 1 if the owner is a level coarser, else 0.
    pub shift: f32,
}

/// What the vertex shader knows of a slot. Floats all, since every renderer can fetch those.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Record {
    pub origin: [f32; 3],
    /// Sets the distance at which the chunk has morphed into its parent. 0 for a face, which has none.
    pub parent_edge: f32,
    pub parent: f32,
    /// Which half of the parent, on each axis.
    pub quarter: [f32; 2],
    pub depth: f32,
    /// Row by row, with the inside in the middle. They matter only while the chunk is drawn.
    pub links: [Link; 9],
}

const _: () = assert!(size_of::<Record>() == 16 * RECORD_TEXELS);
