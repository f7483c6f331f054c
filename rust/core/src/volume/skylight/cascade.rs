//! One cube of skylight. Light enters by each face, spreads as it goes, and passes only from air to the
//! air beside it, so none gets through a wall that is a sample thick.

use fearless_simd::dispatch;
use glam::{DVec3, I64Vec3};

use crate::math::Region;
use crate::sdf::{Field, Grid};
use crate::{Error, simd};

/// Samples along a cascade's edge.
pub const SKY_SAMPLES: usize = 64;
/// How many times finer each cascade is than the last.
pub(super) const RATIO: i64 = 4;
const SIDE: usize = SKY_SAMPLES;
const SHEET: usize = SIDE * SIDE;
const SLAB: usize = 8;
/// What bounced light loses, of 255, in one of the finest cells.
const FADE: u8 = 12;

/// For each sample, x fastest and then y.
type Cube = Vec<u8>;

/// Makes y the fastest axis, z the next and x the slowest. Three turns are none.
fn turned(cube: &[u8]) -> Cube {
    let mut result = vec![0; cube.len()];
    for (z, sheet) in cube.as_chunks::<SHEET>().0.iter().enumerate() {
        for (x, y) in (0..SIDE).step_by(8).flat_map(|x| (0..SIDE).step_by(8).map(move |y| (x, y))) {
            let rows = std::array::from_fn(|row| {
                u64::from_le_bytes(*sheet[(y + row) * SIDE + x..].first_chunk().expect("it is inside"))
            });
            for (column, bytes) in transposed(rows).into_iter().enumerate() {
                result[(x + column) * SHEET + z * SIDE + y..][..8].copy_from_slice(&bytes.to_le_bytes());
            }
        }
    }
    result
}

/// Eight rows of eight bytes. It swaps the off-diagonal quarters of ever smaller squares.
#[inline(always)]
fn transposed(mut rows: [u64; 8]) -> [u64; 8] {
    for (half, mask) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for row in (0..8).filter(|row| row & half == 0) {
            let difference = (rows[row] >> (8 * half) ^ rows[row + half]) & mask;
            rows[row] ^= difference << (8 * half);
            rows[row + half] ^= difference;
        }
    }
    rows
}

#[inline(always)]
fn mean(a: u8, b: u8) -> u8 {
    (u16::from(a) + u16::from(b)).div_ceil(2) as u8
}

/// Takes a sheet of light one sample on, into `air`.
#[inline(always)]
fn advance(from: &[u8], air: &[u8], to: &mut [u8]) {
    let (mut a, mut b) = ([0; SHEET], [0; SHEET]);
    let (from, air, to) = (&from[..SHEET], &air[..SHEET], &mut to[..SHEET]);
    // Rounding down here offsets the means' rounding up, or dim light would never fade.
    for at in 0..SHEET {
        a[at] = (from[at] - u8::from(from[at] != 0 && from[at] != u8::MAX)) & air[at];
    }
    for at in 1..SHEET - 1 {
        b[at] = mean(a[at], mean(a[at - 1], a[at + 1])) & air[at];
    }
    (0..SHEET).step_by(SIDE).for_each(|at| (b[at], b[at + SIDE - 1]) = (a[at], a[at + SIDE - 1]));
    to.copy_from_slice(&b);
    for at in SIDE..SHEET - SIDE {
        to[at] = mean(b[at], mean(b[at - SIDE], b[at + SIDE])) & air[at];
    }
}

/// Sheets in the order that light from one end meets them.
fn order(is_from_high: bool) -> impl Iterator<Item = usize> {
    (0..SIDE).map(move |step| SHEET * if is_from_high { SIDE - 1 - step } else { step })
}

/// Spreads light along the slowest axis, both ways, less `fade` for each sample.
#[inline(always)]
fn bounce(light: &mut [u8], air: &[u8], fade: u8) {
    for is_from_high in [false, true] {
        let mut carried = [0u8; SHEET];
        for start in order(is_from_high) {
            let (light, air) = (&mut light[start..][..SHEET], &air[start..][..SHEET]);
            for at in 0..SHEET {
                light[at] = light[at].max(carried[at].saturating_sub(fade) & air[at]);
            }
            carried.copy_from_slice(light);
        }
    }
}

/// Gives rock the light of the air beside it along the slowest axis, so that a wall is as bright as its air.
#[inline(always)]
fn seep(light: &[u8], air: &[u8]) -> Cube {
    let (mut result, inner) = (light.to_vec(), light.len() - 2 * SHEET);
    let (below, above, air) = (&light[..inner], &light[2 * SHEET..][..inner], &air[SHEET..][..inner]);
    for (at, level) in result[SHEET..][..inner].iter_mut().enumerate() {
        *level = (*level).max(below[at].max(above[at]) & !air[at]);
    }
    result
}

/// A cascade that is being sampled.
pub(super) struct Draft {
    grid: Grid,
    /// 255 in air, and 0 in rock.
    air: Cube,
}

impl Draft {
    pub(super) fn new(eye: DVec3, spacing: f64) -> Draft {
        // Its faces lie on the next coarser cascade's samples.
        let middle = (eye / spacing / RATIO as f64).round();
        let first = middle.as_i64vec3() * RATIO - SIDE as i64 / 2;
        Draft { grid: Grid { first, shift: DVec3::ZERO, size: [SIDE; 3], spacing }, air: Vec::new() }
    }

    /// Returns whether that was the last.
    pub(super) fn sample_slab(&mut self, field: &dyn Field) -> Result<bool, Error> {
        let first = self.grid.first + I64Vec3::Z * (self.air.len() / SHEET) as i64;
        let slab = Grid { first, size: [SIDE, SIDE, SLAB], ..self.grid };
        let span = field.span(&slab.region());
        let mut distances = vec![span.low as f32; slab.count()];
        if span.may_be_zero() {
            field.sample(&slab, &mut distances)?;
        }
        self.air.extend(distances.iter().map(|&distance| if distance < 0.0 { 0 } else { u8::MAX }));
        Ok(self.air.len() == SIDE * SHEET)
    }

    /// With nothing `coarser`, all air at the cube's faces is open to the sky.
    pub(super) fn light(self, coarser: Option<&Cascade>) -> Cascade {
        dispatch!(simd::level(), _ => self.light_inline(coarser))
    }

    #[inline(always)]
    fn light_inline(self, coarser: Option<&Cascade>) -> Cascade {
        let Draft { grid, air } = self;
        let once = turned(&air);
        let (twice, mut light, mut beams) = (turned(&once), vec![0u8; air.len()], Vec::new());
        let airs = [air, once, twice];
        for (turns, air) in airs.iter().enumerate() {
            for is_from_high in [false, true] {
                let entering = coarser.map(|coarser| coarser.entering(&grid, turns, is_from_high));
                let (mut beam, mut last) = (vec![0; air.len()], entering.unwrap_or_else(|| vec![u8::MAX; SHEET]));
                for start in order(is_from_high) {
                    advance(&last, &air[start..], &mut beam[start..]);
                    last.copy_from_slice(&beam[start..][..SHEET]);
                }
                light.iter_mut().zip(&beam).for_each(|(sum, &level)| *sum = sum.saturating_add(level));
                beams.push(beam);
            }
            light = turned(&light);
        }
        let depth = coarser.map_or(0, |coarser| coarser.depth + 1);
        let fade = FADE.saturating_mul((RATIO as u8).pow((super::CASCADES - 1 - depth) as u32));
        for air in airs.iter().chain(&airs) {
            bounce(&mut light, air, fade);
            light = turned(&light);
        }
        for air in &airs {
            light = turned(&seep(&light, air));
        }
        Cascade { grid, light, beams, depth }
    }
}

pub struct Cascade {
    pub grid: Grid,
    /// For each sample, from 0 where no sky reaches to 255 in the open.
    pub light: Cube,
    /// The light from the low and the high face, for each number of turns, and turned that often.
    beams: Vec<Cube>,
    /// How many cascades are coarser.
    depth: usize,
}

impl Cascade {
    pub(super) fn is_off_centre(offset: DVec3, spacing: f64) -> bool {
        offset.abs().max_element() > spacing * SIDE as f64 / 8.0
    }

    pub(super) fn serves(&self, eye: DVec3) -> bool {
        !Self::is_off_centre(eye - self.region().centre(), self.grid.spacing)
    }

    pub(super) fn region(&self) -> Region {
        self.grid.region()
    }

    pub(super) fn bytes(&self) -> usize {
        self.light.len() * (1 + self.beams.len())
    }

    /// The light that comes in through one face of a `finer` cube.
    fn entering(&self, finer: &Grid, turns: usize, is_from_high: bool) -> Cube {
        let mut corner = (finer.first / RATIO - self.grid.first).to_array().map(|at| at as usize);
        corner.rotate_left(turns);
        let (beam, ratio) = (&self.beams[2 * turns + usize::from(is_from_high)], RATIO as usize);
        let sheet = &beam[SHEET * (corner[2] + usize::from(is_from_high) * SIDE / ratio)..];
        // The brightest of the samples around, since some are in rock.
        let around = |axis: usize, at: usize| [at / ratio, at.div_ceil(ratio)].map(|step| corner[axis] + step);
        let level = |at: usize| {
            let ([left, right], rows) = (around(0, at % SIDE), around(1, at / SIDE));
            let [near, far] = rows.map(|row| sheet[row * SIDE + left].max(sheet[row * SIDE + right]));
            near.max(far)
        };
        (0..SHEET).map(level).collect()
    }
}
