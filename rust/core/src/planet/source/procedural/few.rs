//! Heights at up to four directions, as a single query needs. The lanes that those would leave
//! empty work on other octaves, so a few passes of the kernel do them all.

use fearless_simd::Simd;

use super::combine::Shape;
use super::recipe::{Layer, Recipe};
use crate::noise::{Octave, Placement, gradient_noise};
use crate::planet::geometry::Points;
use crate::simd::{Dual, Vector, WIDEST};

pub(super) const FEW: usize = 4;
/// More lanes than any run of a recipe's octaves fills, with a vector to spare.
const MOST_LANES: usize = 56 * FEW + WIDEST;

/// A run of octaves, each repeated in [`FEW`] lanes.
#[derive(Default)]
struct Table {
    lanes: usize,
    scale: Vec<f64>,
    shift: [Vec<f64>; 3],
    cell: [Vec<u32>; 3],
}

impl Table {
    fn new<'a>(octaves: impl Iterator<Item = &'a Octave>, words: usize) -> Table {
        let mut table = Table::default();
        for octave in octaves {
            table.lanes += FEW;
            table.scale.extend([octave.scale; FEW]);
            for axis in 0..3 {
                table.shift[axis].extend([octave.shift[axis]; FEW]);
                table.cell[axis].extend(std::iter::repeat_n(octave.cell[axis], FEW * words));
            }
        }
        table.shift.iter_mut().chain([&mut table.scale]).for_each(|values| values.extend([0.0; WIDEST]));
        table.cell.iter_mut().for_each(|words| words.extend([0; WIDEST]));
        table
    }

    /// `points` repeat every [`FEW`] lanes.
    #[inline(always)]
    fn sample<V: Vector>(&self, points: [V; 3], noise: &mut [f64; MOST_LANES]) {
        let simd = points[0].simd();
        for lane in (0..self.lanes).step_by(V::LEN) {
            let mut placement =
                Placement { scale: V::load(simd, &self.scale[lane..]), shift: points, cell: [points[0].word(0); 3] };
            for axis in 0..3 {
                placement.shift[axis] = V::load(simd, &self.shift[axis][lane..]);
                placement.cell[axis] = V::load_words(simd, &self.cell[axis][lane * V::WORDS..]);
            }
            gradient_noise::<V, 0>(points, &placement).value.store(&mut noise[lane..]);
        }
    }
}

/// A recipe's octaves, laid out for one width of lane.
pub(super) struct Tables {
    /// The warp and the details, and also the continents if there is no warp.
    unwarped: Table,
    warped: Table,
}

impl Tables {
    /// `words` is [`Vector::WORDS`].
    pub(super) fn new(recipe: &Recipe, words: usize) -> Tables {
        let octaves = |layers: &[&'_ Layer]| {
            layers.iter().flat_map(|layer| layer.iter().map(|(octave, _)| *octave)).collect::<Vec<_>>()
        };
        let (mut first, mut second) = (octaves(&recipe.warp.each_ref()), octaves(&[&recipe.continents, &recipe.belts]));
        if first.is_empty() {
            std::mem::swap(&mut first, &mut second);
        }
        let details = recipe.details.iter().map(|(octave, _)| octave);
        Tables { unwarped: Table::new(first.iter().chain(details), words), warped: Table::new(second.iter(), words) }
    }
}

/// Noise in the order of a [`Table`]. Only the first [`FEW`] lanes of what it gives mean anything.
struct Reader<'a>(&'a [f64]);

impl Reader<'_> {
    #[inline(always)]
    fn next<V: Vector>(&mut self, simd: V::Simd) -> Dual<V, 0> {
        let value = V::load(simd, self.0);
        self.0 = &self.0[FEW..];
        Dual::flat(value)
    }

    #[inline(always)]
    fn sum<V: Vector>(&mut self, zero: V, layer: &Layer) -> Dual<V, 0> {
        let mut sum = Dual::flat(zero);
        for (_, weight) in layer {
            sum = self.next(zero.simd()).scale_add(zero.constant(*weight), sum);
        }
        sum
    }
}

#[inline(always)]
fn repeated<V: Vector>(simd: V::Simd, values: &[f64]) -> V {
    let last = values.len() - 1;
    let few = [values[0], values[last.min(1)], values[last.min(2)], values[last.min(3)]];
    V::load(simd, [few; WIDEST / FEW].as_flattened())
}

/// `V` has at least [`FEW`] lanes, and there are from 1 to that many directions.
#[inline(never)]
pub(super) fn heights<V: Vector>(
    simd: V::Simd,
    recipe: &Recipe,
    tables: &Tables,
    Points([x, y, z]): Points,
    heights: &mut [f64],
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let (zero, mut points) = (V::zero(simd), [repeated::<V>(simd, x), repeated(simd, y), repeated(simd, z)]);
            let (mut noise, mut lanes) = ([0.0; MOST_LANES], [0.0; WIDEST]);
            tables.unwarped.sample(points, &mut noise);
            let mut reader = Reader(&noise);
            let (continents, belts);
            if tables.warped.lanes == 0 {
                (continents, belts) = (reader.sum(zero, &recipe.continents), reader.sum(zero, &recipe.belts));
            } else {
                for axis in 0..3 {
                    (points[axis] + reader.sum(zero, &recipe.warp[axis]).value).store(&mut lanes);
                    points[axis] = repeated(simd, &lanes[..FEW]);
                }
                let mut noise = [0.0; MOST_LANES];
                tables.warped.sample(points, &mut noise);
                let mut reader = Reader(&noise);
                (continents, belts) = (reader.sum(zero, &recipe.continents), reader.sum(zero, &recipe.belts));
            }
            let broad = recipe.broad.spread(zero);
            let mut height = continents.shift(broad.bias).scale(broad.relief);
            if recipe.plain {
                for (_, detail) in &recipe.details {
                    height = reader.next(simd).scale_add(zero.constant(detail.hills), height);
                }
            } else {
                let mut shape = Shape::begin(continents, belts, &broad);
                for (_, detail) in &recipe.details {
                    shape = shape.add_octave(reader.next(simd), &detail.spread(zero));
                }
                height = shape.height;
            }
            height.value.store(&mut lanes);
            heights.iter_mut().zip(lanes).for_each(|(height, lane)| *height = lane);
        },
    );
}
