//! MagicaVoxel scenes.

use celestial_core::sdf::Vox;

use crate::field::probe;

/// The input is the children of a file's main chunk.
pub fn vox(bytes: &[u8]) -> bool {
    let file = [b"VOX \x96\0\0\0MAIN\0\0\0\0", &(bytes.len() as u32).to_le_bytes()[..], bytes].concat();
    let Ok(vox) = Vox::from_bytes(&file) else { return false };
    let bounds = vox.bounds();
    assert!(!bounds.is_empty(), "{bounds:?}");
    for centre in [bounds.low, bounds.centre(), bounds.high] {
        probe(&vox, centre, 0.7);
        probe(&vox, centre, bounds.half_size().max_element());
    }
    true
}
