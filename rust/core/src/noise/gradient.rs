//! Gradient noise with a quintic fade, after Ken Perlin, "Improving Noise" (2002).
//!
//! A corner's gradient is three overlapping fields of one integer product, so there is no table
//! to gather from and nothing to select.

use fearless_simd::Simd;
use glam::DVec3;

use crate::simd::{Dual, Lanes, Real, Vector, dot, record};

/// What the noise stays within. Its standard deviation is about 0.37.
pub const NOISE_PEAK: f64 = 2.0;
/// The most that it changes over one cell's length.
pub const NOISE_SLOPE: f64 = 5.0;

pub(super) const AXIS_FACTORS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
const CORNER_FACTOR: u32 = 0x9e37_79b1;
/// Brings a signed word to a gradient component from -2 to 2.
pub(super) const WORD_SCALE: f64 = 1.0 / (1u32 << 30) as f64;

/// Where one octave's lattice lies: a point `p` is at `p * scale + shift + cell`.
#[derive(Clone, Copy, Debug)]
pub struct Octave {
    pub scale: f64,
    pub shift: DVec3,
    pub cell: [u32; 3],
}

/// An [`Octave`] in lanes.
#[derive(Clone, Copy)]
pub struct Placement<L: Lanes> {
    pub scale: L,
    pub shift: [L; 3],
    pub cell: [L::Word; 3],
}

impl Octave {
    /// Each `(seed, index)` gives an unrelated lattice.
    pub fn new(scale: f64, seed: u64, index: u64) -> Self {
        let random = [0, 1, 2].map(|axis| scramble(scramble(seed).wrapping_add(index * 3 + axis)));
        let shift = DVec3::from(random.map(|bits| (bits >> 48) as f64 / 65536.0));
        Self { scale, shift, cell: random.map(|bits| bits as u32) }
    }

    /// The same noise, for points given relative to `origin`. Whole cells go into the integer part,
    /// so what is left keeps its precision in 32 bits.
    pub fn about(&self, origin: DVec3) -> Self {
        let moved = origin * self.scale + self.shift;
        let whole = moved.floor();
        let cell = [0, 1, 2].map(|axis| self.cell[axis].wrapping_add(whole[axis] as i64 as u32));
        Self { scale: self.scale, shift: moved - whole, cell }
    }

    #[inline(always)]
    pub fn spread<L: Lanes>(&self, like: L) -> Placement<L> {
        Placement {
            scale: like.constant(self.scale),
            shift: [like.constant(self.shift.x), like.constant(self.shift.y), like.constant(self.shift.z)],
            cell: [like.word(self.cell[0]), like.word(self.cell[1]), like.word(self.cell[2])],
        }
    }
}

/// The finaliser of SplitMix64.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

fn scramble(value: u64) -> u64 {
    mix(value.wrapping_add(0x9e37_79b9_7f4a_7c15))
}

/// A point's place between two lattice planes.
#[derive(Clone, Copy)]
struct Between<L: Lanes> {
    hash: L::Word,
    offset: L,
    fade: L,
}

#[inline(always)]
pub(super) fn fade<L: Lanes>(t: L) -> L {
    t * t * t * t.mul_add(t.mul_add(t.constant(6.0), t.constant(-15.0)), t.constant(10.0))
}

/// The gradient at a corner, in units of [`WORD_SCALE`], from the XOR of its three axes' hashes.
#[inline(always)]
pub(super) fn corner_slope<L: Lanes>(hashes: L::Word) -> [L; 3] {
    let hash = hashes * CORNER_FACTOR;
    [L::from_word(hash), L::from_word(hash << 7), L::from_word(hash << 14)]
}

#[inline(always)]
fn locate<L: Lanes>(point: [L; 3], placement: &Placement<L>, axis: usize) -> Between<L> {
    let at = point[axis].mul_add(placement.scale, placement.shift[axis]);
    let plane = at.floor();
    let t = at - plane;
    Between { hash: (plane.to_word() + placement.cell[axis]) * AXIS_FACTORS[axis], offset: t, fade: fade(t) }
}

#[inline(always)]
fn locate_all<L: Lanes>(point: [L; 3], placement: &Placement<L>) -> [Between<L>; 3] {
    [locate(point, placement, 0), locate(point, placement, 1), locate(point, placement, 2)]
}

#[inline(always)]
fn corner<L: Lanes, const D: usize>(place: &[Between<L>; 3], far: [bool; 3]) -> Dual<L, D> {
    let mut hashes = [place[0].hash, place[1].hash, place[2].hash];
    let mut offsets = [place[0].offset, place[1].offset, place[2].offset];
    for axis in 0..3 {
        if far[axis] {
            hashes[axis] = hashes[axis] + AXIS_FACTORS[axis];
            offsets[axis] = offsets[axis] + -1.0;
        }
    }
    let slope = corner_slope::<L>(hashes[0] ^ hashes[1] ^ hashes[2]);
    let mut result = Dual { value: dot(slope, offsets), gradient: [slope[0]; D] };
    result.gradient.copy_from_slice(&slope[..D]);
    result
}

#[inline(always)]
fn blend<L: Lanes, const D: usize>(
    near: Dual<L, D>,
    far: Dual<L, D>,
    place: &[Between<L>; 3],
    along: usize,
) -> Dual<L, D> {
    let Between { offset, fade, .. } = place[along];
    let rise = far.value - near.value;
    let mut result = Dual { value: rise.mul_add(fade, near.value), ..near };
    for axis in 0..D {
        result.gradient[axis] = near.gradient[axis].lerp(far.gradient[axis], fade);
        if axis == along {
            let hump = offset * (offset + -1.0);
            result.gradient[axis] = rise.mul_add(hump * hump * 30.0, result.gradient[axis]);
        }
    }
    result
}

#[inline(always)]
fn edge<L: Lanes, const D: usize>(place: &[Between<L>; 3], y: bool, z: bool) -> Dual<L, D> {
    blend(corner(place, [false, y, z]), corner(place, [true, y, z]), place, 0)
}

#[inline(always)]
fn within_cell<L: Lanes, const D: usize>(place: &[Between<L>; 3], scale: L) -> Dual<L, D> {
    let near = blend(edge(place, false, false), edge(place, true, false), place, 1);
    let far = blend(edge(place, false, true), edge(place, true, true), place, 1);
    let mut noise: Dual<L, D> = blend(near, far, place, 2);
    noise.value = noise.value * WORD_SCALE;
    for axis in 0..D {
        noise.gradient[axis] = noise.gradient[axis] * (scale * WORD_SCALE);
    }
    noise
}

/// One octave at one point, with its gradient in the point's units.
#[inline(always)]
pub fn gradient_noise<L: Lanes, const D: usize>(point: [L; 3], placement: &Placement<L>) -> Dual<L, D> {
    within_cell(&locate_all(point, placement), placement.scale)
}

/// [`gradient_noise`] as a GLSL function, which returns the gradient in `xyz` and the value in `w`.
pub fn noise_glsl() -> String {
    let body = record(|tape| {
        let placement = Placement::<Real> {
            scale: tape.read("scale"),
            shift: tape.read_vector("shift"),
            cell: tape.read_vector("cell"),
        };
        tape.write_dual("result", gradient_noise(tape.read_vector("point"), &placement));
    });
    format!(
        "vec4 celestial_octave(vec3 point, float scale, vec3 shift, uvec3 cell) {{\nvec4 result;\n{body}\nreturn result;\n}}"
    )
}

/// One octave at many points. It stays a call, so that each instruction set compiles the kernel once.
#[inline(never)]
pub fn sample_octave<V: Vector, const D: usize>(octave: &Octave, points: &[[V; 3]], noise: &mut [Dual<V, D>]) {
    let Some(&[like, ..]) = points.first() else { return };
    like.simd().vectorize(
        #[inline(always)]
        || {
            let placement = octave.spread(like);
            // Locating one point ahead gives the processor two independent chains to overlap.
            let mut place = locate_all(points[0], &placement);
            for (index, noise) in noise[..points.len()].iter_mut().enumerate() {
                let next = locate_all(points[(index + 1).min(points.len() - 1)], &placement);
                *noise = within_cell(&place, placement.scale);
                place = next;
            }
        },
    );
}
