//! Heights at scattered directions, with every octave.

use fearless_simd::Simd;

use super::batch::{BATCH, Batch, Parts};
use super::few::{self, FEW, Tables};
use super::recipe::Recipe;
use crate::planet::geometry::Points;
use crate::simd::{Vector, WIDEST};

pub(super) fn heights<V: Vector>(
    simd: V::Simd,
    recipe: &Recipe,
    tables: &Tables,
    directions: Points,
    heights: &mut [f64],
) {
    if V::LEN >= FEW && (1..=FEW).contains(&heights.len()) {
        few::heights::<V>(simd, recipe, tables, directions, heights);
    } else if heights.len() <= 2 * V::LEN {
        // A few points should not pay for clearing a whole batch.
        in_batches::<V, 1>(simd, recipe, directions, heights);
    } else {
        in_batches::<V, BATCH>(simd, recipe, directions, heights);
    }
}

#[inline(never)]
fn in_batches<V: Vector, const N: usize>(simd: V::Simd, recipe: &Recipe, directions: Points, heights: &mut [f64]) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut batch = Batch::<V, 0, N>::new(V::zero(simd), Parts { ridges: !recipe.plain, climate: false });
            let mut tail = [0.0; WIDEST];
            for (group, heights) in heights.chunks_mut(N * V::LEN).enumerate() {
                batch.len = heights.len().div_ceil(V::LEN);
                for index in 0..batch.len {
                    for axis in 0..3 {
                        batch.points[index][axis] = V::load(simd, &directions.0[axis][(group * N + index) * V::LEN..]);
                    }
                }
                batch.begin(recipe);
                batch.refine(&recipe.details);
                for (shape, heights) in batch.shapes.iter().zip(heights.chunks_mut(V::LEN)) {
                    if heights.len() == V::LEN {
                        shape.height.value.store(heights);
                    } else {
                        shape.height.value.store(&mut tail);
                        heights.copy_from_slice(&tail[..heights.len()]);
                    }
                }
            }
        },
    );
}
