//! Samples in the type that their file has, and their mipmaps: a third more memory than the samples alone.

use bytemuck::{Pod, Zeroable};
use exr::prelude::f16;

use super::load::Cancel;
use crate::Error;

/// Floats beyond this are the no-data markers of some tool, declared or not.
const LARGEST_VALUE: f32 = 1e9;

/// A stored sample. Every value of one is exact in an `f32`.
pub(super) trait Texel: Pod + Send + Sync {
    fn value(self) -> f32;
    fn nearest(value: f32) -> Self;
}

macro_rules! whole_texels {
    ($($whole:ty),*) => {$(
        impl Texel for $whole {
            #[inline(always)]
            fn value(self) -> f32 {
                self.into()
            }
            #[inline(always)]
            fn nearest(value: f32) -> Self {
                (value + 0.5f32.copysign(value)) as $whole
            }
        }
    )*};
}
whole_texels!(u8, u16, i16);

/// Red, green and blue as one number, red being its high byte.
impl Texel for [u8; 3] {
    #[inline(always)]
    fn value(self) -> f32 {
        i32::from_be_bytes([0, self[0], self[1], self[2]]) as f32
    }
    #[inline(always)]
    fn nearest(value: f32) -> Self {
        let [_, red, green, blue] = ((f64::from(value) + 0.5) as u32).min(0xff_ffff).to_be_bytes();
        [red, green, blue]
    }
}

impl Texel for f32 {
    #[inline(always)]
    fn value(self) -> f32 {
        self
    }
    #[inline(always)]
    fn nearest(value: f32) -> Self {
        value
    }
}

/// The bits of a 16-bit float.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Half(pub u16);

impl Texel for Half {
    fn value(self) -> f32 {
        f16::from_bits(self.0).to_f32()
    }
    fn nearest(value: f32) -> Self {
        Half(f16::from_f32(value).to_bits())
    }
}

/// Pages are not touched until they are written, so a header that lies costs no memory.
pub(super) fn allocate<T: Pod>(count: usize) -> Result<Vec<T>, Error> {
    let mebibytes = count.saturating_mul(size_of::<T>()) >> 20;
    bytemuck::try_zeroed_vec(count)
        .map_err(|()| Error::decode(format!("the {mebibytes} MiB of memory that it needs are not free")))
}

trait Texels: Send + Sync {
    fn read(&self, start: usize, void: f32, values: &mut [f32]);
    fn bytes(&self) -> usize;
}

impl<T: Texel> Texels for Vec<T> {
    fn read(&self, start: usize, void: f32, values: &mut [f32]) {
        for (texel, value) in self[start..][..values.len()].iter().zip(values) {
            let stored = texel.value();
            *value = if stored != void && stored.abs() < LARGEST_VALUE { stored } else { f32::NAN };
        }
    }

    fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

/// One mipmap, north row first. Every level covers the same ground.
pub(super) struct Level {
    pub width: usize,
    pub height: usize,
    /// Of the first and the last row: what a pole is given.
    pub edge_means: [f32; 2],
    texels: Box<dyn Texels>,
    /// The value that stands for no data, or NaN.
    void: f32,
}

impl Level {
    fn new<T: Texel>(texels: Vec<T>, width: usize, void: f32) -> Level {
        let height = texels.len() / width;
        let mut level = Level { width, height, edge_means: [0.0; 2], texels: Box::new(texels), void };
        let mut row = vec![0.0; width];
        level.edge_means = [0, height - 1].map(|y| {
            level.read(0, y, &mut row);
            let known = row.iter().filter(|value| !value.is_nan());
            (known.clone().map(|&value| f64::from(value)).sum::<f64>() / known.count() as f64) as f32
        });
        level
    }

    /// Part of a row, with NaN where there is no data.
    #[inline]
    pub(super) fn read(&self, x: usize, y: usize, values: &mut [f32]) {
        self.texels.read(y * self.width + x, self.void, values);
    }

    /// Averages by area, so that odd sizes shift nothing. A texel that is mostly void is void.
    fn halve<T: Texel>(&self, cancel: &Cancel) -> Result<Level, Error> {
        let (columns, rows) = (footprints(self.width), footprints(self.height));
        let mut texels = allocate::<T>(columns.len() * rows.len())?;
        let mut row = vec![0.0; self.width];
        let (mut sums, mut covers) = (vec![0.0; self.width + 2], vec![0.0; self.width + 2]);
        for (texels, (top, shares)) in texels.chunks_mut(columns.len()).zip(rows) {
            cancel.check()?;
            sums.fill(0.0);
            covers.fill(0.0);
            for (y, share) in (top..self.height).zip(shares).filter(|&(_, share)| share > 0.0) {
                self.read(0, y, &mut row);
                for ((sum, cover), &value) in sums.iter_mut().zip(&mut covers).zip(&row) {
                    *sum += if value.is_nan() { 0.0 } else { f64::from(value) * share };
                    *cover += if value.is_nan() { 0.0 } else { share };
                }
            }
            for (texel, &(left, [a, b, c])) in texels.iter_mut().zip(&columns) {
                let total = |values: &[f64]| values[left] * a + values[left + 1] * b + values[left + 2] * c;
                let cover = total(&covers);
                *texel = T::nearest(if cover < 0.499 { self.void } else { (total(&sums) / cover) as f32 });
                if cover >= 0.499 && texel.value() == self.void {
                    *texel = T::nearest(self.void + 1.0);
                }
            }
        }
        Ok(Level::new(texels, columns.len(), self.void))
    }
}

/// For each texel of a line half as long: the first of the three texels under it, and their shares.
fn footprints(count: usize) -> Vec<(usize, [f64; 3])> {
    let span = count as f64 / count.div_ceil(2) as f64;
    let footprint = |index: usize| {
        let (from, to) = (index as f64 * span, (index + 1) as f64 * span);
        let share = |texel: f64| (to.min(texel + 1.0) - from.max(texel)).max(0.0) / span;
        (from as usize, [0.0, 1.0, 2.0].map(|step| share(from.floor() + step)))
    };
    (0..count.div_ceil(2)).map(footprint).collect()
}

pub(super) struct Pyramid {
    /// From the samples themselves down to one texel.
    pub levels: Vec<Level>,
}

impl Pyramid {
    /// `void` is the value that stands for no data, or NaN.
    pub(super) fn new<T: Texel>(texels: Vec<T>, width: usize, void: f32, cancel: &Cancel) -> Result<Pyramid, Error> {
        let mut levels = vec![Level::new(texels, width, void)];
        while let Some(last) = levels.last().filter(|last| last.width.max(last.height) > 1) {
            levels.push(last.halve::<T>(cancel)?);
        }
        Ok(Pyramid { levels })
    }

    pub(super) fn bytes(&self) -> usize {
        self.levels.iter().map(|level| level.texels.bytes()).sum()
    }
}

/// What bounds a map's values, in the units that it stores.
pub(super) struct Survey {
    /// Above `highest` if there is no data at all.
    pub lowest: f32,
    pub highest: f32,
    pub has_voids: bool,
    /// The largest difference between neighbours in each row.
    pub steps_across: Vec<f32>,
    /// The largest difference between neighbours in any column.
    pub step_down: f32,
}

impl Survey {
    pub(super) fn of(level: &Level, cancel: &Cancel) -> Result<Survey, Error> {
        let (mut lowest, mut highest) = (vec![f32::INFINITY; level.width], vec![f32::NEG_INFINITY; level.width]);
        let (mut row, mut above) = (vec![0.0; level.width], vec![f32::NAN; level.width]);
        let (mut steps_across, mut step_down, mut has_voids) = (Vec::with_capacity(level.height), 0.0, false);
        for y in 0..level.height {
            cancel.check()?;
            level.read(0, y, &mut row);
            for ((lowest, highest), &value) in lowest.iter_mut().zip(&mut highest).zip(&row) {
                *lowest = if value < *lowest { value } else { *lowest };
                *highest = if value > *highest { value } else { *highest };
                has_voids |= value.is_nan();
            }
            steps_across.push(largest_step(&row, &row[1..]));
            step_down = largest_step(&row, &above).max(step_down);
            std::mem::swap(&mut row, &mut above);
        }
        let lowest = lowest.into_iter().fold(f32::INFINITY, f32::min);
        let highest = highest.into_iter().fold(f32::NEG_INFINITY, f32::max);
        Ok(Survey { lowest, highest, has_voids, steps_across, step_down })
    }
}

/// Leaves voids out. Positive floats sort as their bits do, and a maximum of integers vectorises.
pub(super) fn largest_step(from: &[f32], to: &[f32]) -> f32 {
    let steps = from.iter().zip(to).map(|(from, to)| (to - from).abs().max(0.0).to_bits() as i32);
    f32::from_bits(steps.fold(0, i32::max) as u32)
}
