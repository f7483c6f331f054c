//! Merges the faces of cubes into rectangles, after Lysenko, "Meshing in a Minecraft Game" (2012).
//!
//! One pass over the voxels makes planes of bits. Culling and merging then read those alone.

use fearless_simd::{Simd, dispatch, prelude::*, u16x32, u32x16};

use super::{ones, run_of_ones};
use crate::simd::level;

const SIDE: usize = 32;
const PADDED: usize = SIDE + 2;
const STRIDES: [usize; 3] = [1, PADDED, PADDED * PADDED];

/// Up to 32³ voxels and a layer around them, x fastest and then y. 0 is air; other kinds do not merge with each other.
pub struct Voxels {
    pub kinds: Box<[u16; PADDED * PADDED * PADDED]>,
    /// The voxels whose faces are wanted, from (1, 1, 1) on.
    pub size: [usize; 3],
}

impl Default for Voxels {
    fn default() -> Self {
        Self { kinds: vec![0; PADDED.pow(3)].try_into().expect("the length is right"), size: [SIDE; 3] }
    }
}

impl Voxels {
    /// The layer around counts.
    #[inline(always)]
    pub fn offset([x, y, z]: [usize; 3]) -> usize {
        x + y * STRIDES[1] + z * STRIDES[2]
    }

    /// How open each corner of a voxel's face is, from 0 to 3, in the order of [`Quad::CORNERS`].
    pub(super) fn openness(&self, voxel: [usize; 3], axis: usize, is_high: bool) -> [u8; 4] {
        let own = Self::offset(voxel.map(|at| at + 1));
        let front = if is_high { own + STRIDES[axis] } else { own - STRIDES[axis] };
        let [u, v] = Quad::ACROSS[axis].map(|axis| STRIDES[axis]);
        Quad::CORNERS.map(|[i, j]| {
            let (beside, above) = (front + 2 * i * u - u, front + 2 * j * v - v);
            let [a, b, corner] = [beside, above, beside + above - front].map(|at| u8::from(self.kinds[at] != 0));
            3 - a - b - (corner | a & b)
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quad {
    /// Its lowest voxel, not counting the layer around.
    pub voxel: [u8; 3],
    /// Twice the axis that it faces along, plus one if it faces up that axis.
    pub face: u8,
    /// Along the two axes of [`Quad::ACROSS`].
    pub size: [u8; 2],
    pub kind: u16,
}

impl Quad {
    pub const ACROSS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
    pub const CORNERS: [[usize; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];
}

/// A bit for each voxel. Word `32 * y + z` has a bit for each x; transposed, word `32 * x + z` has one for each y.
type Bits = [u32; SIDE * SIDE];

pub struct Greedy {
    /// Exposed faces, in the order of [`Quad::face`].
    faces: Box<[Bits; 6]>,
    /// Whether a voxel is like the next one along each axis.
    alike: Box<[Bits; 3]>,
}

impl Default for Greedy {
    fn default() -> Self {
        Self { faces: Box::new([[0; _]; _]), alike: Box::new([[0; _]; _]) }
    }
}

impl Greedy {
    /// With `occlusion`, faces merge only where their corners are equally open.
    pub fn merge(&mut self, voxels: &Voxels, occlusion: bool, quads: &mut Vec<Quad>) {
        assert!(voxels.size.iter().all(|&size| size <= SIDE), "at most 32 voxels a side");
        quads.clear();
        dispatch!(level(), simd => {
            self.read(simd, voxels);
            self.merge_along::<_, 1>(simd, voxels, occlusion, quads);
            self.merge_along::<_, 2>(simd, voxels, occlusion, quads);
            for bits in self.faces[..2].iter_mut().chain(&mut self.alike[1..]) {
                transpose(simd, bits);
            }
            self.merge_along::<_, 0>(simd, voxels, occlusion, quads);
        });
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, voxels: &Voxels) {
        let [width, height, depth] = voxels.size;
        let (own, faces, alike) = (run_of_ones(0, width) as u32, &mut *self.faces, &mut *self.alike);
        let mut air = [[0; PADDED]; PADDED];
        for z in 0..PADDED {
            for y in 0..PADDED {
                air[y][z] = row(simd, voxels, Voxels::offset([1, y, z])).simd_eq(0).to_bitmask() as u32;
            }
        }
        for y in 0..SIDE {
            for z in 0..SIDE {
                let (at, word) = (Voxels::offset([1, y + 1, z + 1]), SIDE * y + z);
                let kinds = row(simd, voxels, at);
                for axis in 0..3 {
                    alike[axis][word] = kinds.simd_eq(row(simd, voxels, at + STRIDES[axis])).to_bitmask() as u32;
                }
                faces[0][word] = u32::from(voxels.kinds[at - 1] == 0);
                faces[1][word] = u32::from(voxels.kinds[at + SIDE] == 0) << (SIDE - 1);
            }
            for z in 0..SIDE {
                let (word, here) = (SIDE * y + z, air[y + 1][z + 1]);
                let solid = !here & if y < height && z < depth { own } else { 0 };
                let (low, high) = (here << 1 | faces[0][word], here >> 1 | faces[1][word]);
                let beside = [low, high, air[y][z + 1], air[y + 2][z + 1], air[y + 1][z], air[y + 1][z + 2]];
                for face in 0..6 {
                    faces[face][word] = solid & beside[face];
                }
            }
        }
    }

    #[inline(always)]
    fn merge_along<S: Simd, const AXIS: usize>(
        &mut self,
        simd: S,
        voxels: &Voxels,
        occlusion: bool,
        quads: &mut Vec<Quad>,
    ) {
        let [u, v] = Quad::ACROSS[AXIS];
        for face in [2 * AXIS, 2 * AXIS + 1] {
            let shaded;
            let mut links = [&self.alike[u], &self.alike[v]];
            if occlusion {
                shaded = equally_open::<AXIS>(voxels, &self.faces[face], links, face % 2 == 1);
                links = [&shaded[0], &shaded[1]];
            }
            merge_faces::<S, AXIS>(simd, voxels, &mut self.faces[face], links, face as u8, quads);
        }
    }
}

#[inline(always)]
fn row<S: Simd>(simd: S, voxels: &Voxels, at: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &voxels.kinds[at..at + SIDE])
}

#[inline(always)]
fn voxel_at<const AXIS: usize>(word: usize, bit: usize) -> [usize; 3] {
    if AXIS == 0 { [word / SIDE, bit, word % SIDE] } else { [bit, word / SIDE, word % SIDE] }
}

/// `links`, less those between faces that are shaded differently.
fn equally_open<const AXIS: usize>(voxels: &Voxels, faces: &Bits, links: [&Bits; 2], is_high: bool) -> [Bits; 2] {
    let mut links = links.map(|bits| *bits);
    for (word, &exposed) in faces.iter().enumerate() {
        for bit in ones((exposed & (links[0][word] | links[1][word])).into()) {
            let voxel = voxel_at::<AXIS>(word, bit);
            let own = voxels.openness(voxel, AXIS, is_high);
            for (links, along) in links.iter_mut().zip(Quad::ACROSS[AXIS]) {
                let mut next = voxel;
                next[along] += 1;
                if next[along] == SIDE || voxels.openness(next, AXIS, is_high) != own {
                    links[word] &= !(1 << bit);
                }
            }
        }
    }
    links
}

#[inline(always)]
fn merge_faces<S: Simd, const AXIS: usize>(
    simd: S,
    voxels: &Voxels,
    faces: &mut Bits,
    [along, onward]: [&Bits; 2],
    face: u8,
    quads: &mut Vec<Quad>,
) {
    let step = if AXIS == 2 { SIDE } else { 1 };
    for first in (0..SIDE * SIDE).step_by(64) {
        let mut busy = 0;
        for part in (0..64).step_by(16) {
            busy |= u32x16::from_slice(simd, &faces[first + part..][..16]).simd_gt(0).to_bitmask() << part;
        }
        for word in ones(busy).map(|place| (first + place) % (SIDE * SIDE)) {
            let (mut left, rows_left) = (faces[word], SIDE - word / step % SIDE);
            let joined = left >> 1 & along[word];
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                let width = (joined >> bit).trailing_ones() as usize + 1;
                let run = (u32::MAX >> (SIDE - width)) << bit;
                left &= !run;
                let (mut last, mut height) = (word, 1);
                loop {
                    let next = (last + step) % (SIDE * SIDE);
                    if height == rows_left || faces[next] & onward[last] & run != run {
                        break;
                    }
                    faces[next] &= !run;
                    (last, height) = (next, height + 1);
                }
                let [x, y, z] = voxel_at::<AXIS>(word, bit);
                let kind = voxels.kinds[Voxels::offset([x + 1, y + 1, z + 1])];
                quads.push(Quad { voxel: [x as u8, y as u8, z as u8], face, size: [width as u8, height as u8], kind });
            }
        }
    }
}

/// Swaps a bit's place with the high half of its word's number, for every z at once.
#[inline(always)]
fn transpose<S: Simd>(simd: S, bits: &mut Bits) {
    for (gap, mask) in [(16, 0xffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555u32)] {
        for low in (0..SIDE * SIDE).step_by(16) {
            if (low / SIDE) & gap == 0 {
                let high = low + gap * SIDE;
                let a = u32x16::from_slice(simd, &bits[low..low + 16]);
                let b = u32x16::from_slice(simd, &bits[high..high + 16]);
                let swapped = ((a >> gap as u32) ^ b) & mask;
                (a ^ (swapped << gap as u32)).store_slice(&mut bits[low..low + 16]);
                (b ^ swapped).store_slice(&mut bits[high..high + 16]);
            }
        }
    }
}
