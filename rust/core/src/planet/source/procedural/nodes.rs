//! Octaves much wider than a tile, evaluated at 8 by 8 Chebyshev-Lobatto nodes and interpolated.
//!
//! Neighbouring tiles share the nodes on their common edge, so they agree along it.

use std::sync::OnceLock;

use fearless_simd::Simd;

use super::batch::{Batch, Parts};
use super::combine::{Detail, Shape};
use super::recipe::Recipe;
use crate::noise::Octave;
use crate::planet::geometry::Patch;
use crate::planet::tile::Climate;
use crate::simd::{Lanes, Single, Vector, WIDEST};

const NODES: usize = 8;
const COUNT: usize = NODES * NODES;
/// The numbers that describe unfinished land at one point: see [`channels`].
pub(super) const CHANNELS: usize = 14;

impl Parts {
    #[inline(always)]
    pub(super) fn has(self, channel: usize) -> bool {
        match channel {
            0..4 => true,
            4..6 => self.climate,
            _ => self.ridges,
        }
    }
}

/// The height, the climate, and what only ridges need.
#[inline(always)]
pub(super) fn channels<'a, L>(shape: &'a mut Shape<L, 3>, climate: &'a mut Climate<L>) -> [&'a mut L; CHANNELS] {
    let Shape { height, mountains, roughness } = shape;
    let ([a, b, c], [d, e, f], [g, h, i]) = (&mut height.gradient, &mut mountains.gradient, &mut roughness.gradient);
    let Climate { moisture, grain } = climate;
    [&mut height.value, a, b, c, moisture, grain, &mut mountains.value, d, e, f, &mut roughness.value, g, h, i]
}

/// How far across the tile each node lies, 0 to 1.
fn node_shares() -> &'static [f64; NODES] {
    static SHARES: OnceLock<[f64; NODES]> = OnceLock::new();
    let angle = |node: usize| std::f64::consts::PI * node as f64 / (NODES - 1) as f64;
    SHARES.get_or_init(|| std::array::from_fn(|node| 0.5 - 0.5 * angle(node).cos()))
}

/// Each node's Lagrange weight at each of `res + 1` even steps, padded for whole vectors.
fn weights(res: usize) -> &'static [Vec<f32>; NODES] {
    static BY_POWER: [OnceLock<[Vec<f32>; NODES]>; 16] = [const { OnceLock::new() }; 16];
    BY_POWER[res.ilog2() as usize].get_or_init(|| {
        let shares = node_shares();
        shares.map(|own| {
            let others = shares.iter().filter(|&&other| other != own);
            let weight = |at: f64| others.clone().map(|other| (at - other) / (own - other)).product::<f64>();
            (0..=res).map(|step| weight(step as f64 / res as f64) as f32).chain([0.0; WIDEST]).collect()
        })
    })
}

/// Unfinished land at a tile's nodes.
pub(super) struct Nodes {
    /// Metres, taken out of the heights so that what is left is precise in 32 bits.
    pub base: f64,
    values: [[f32; COUNT]; CHANNELS],
}

impl Nodes {
    /// Evaluates the broad layers and the first `details` octaves after them, of which the first
    /// `precise` need `V`'s precision.
    #[inline(never)]
    pub(super) fn new<V: Vector>(
        simd: V::Simd,
        recipe: &Recipe,
        [precise, details]: [usize; 2],
        patch: &Patch,
        parts: Parts,
    ) -> Nodes {
        let lines = node_shares().map(|share| patch.planar(share));
        let mut points = [[0.0; COUNT]; 3];
        let [x, y, out] = patch.key.face().axes();
        simd.vectorize(
            #[inline(always)]
            || {
                for row in 0..NODES {
                    for column in 0..NODES {
                        let (node, direction) =
                            (row * NODES + column, (out + x * lines[column].x + y * lines[row].y).normalize());
                        [points[0][node], points[1][node], points[2][node]] = direction.to_array();
                    }
                }
            },
        );
        let mut state = [[0.0; COUNT]; CHANNELS];
        advance::<V>(simd, Some(recipe), &recipe.details[..precise], &points, parts, &mut state);
        let base = state[0][COUNT / 2 + NODES / 2];
        state[0].iter_mut().for_each(|height| *height -= base);
        if precise < details {
            let centre = patch.key.centre();
            (0..3).for_each(|axis| points[axis].iter_mut().for_each(|value| *value -= centre[axis]));
            advance::<Single<V::Simd>>(
                simd,
                None,
                &recipe.details_about(centre, precise..details),
                &points,
                parts,
                &mut state,
            );
        }
        let mut values = [[0.0; COUNT]; CHANNELS];
        for channel in (0..CHANNELS).filter(|&channel| parts.has(channel)) {
            values[channel] = state[channel].map(|value| value as f32);
        }
        Nodes { base, values }
    }

    /// Writes one channel at `rows` of a grid of `res` intervals into `plane`, which is padded by a vector.
    #[inline(always)]
    pub(super) fn interpolate<S: Simd>(
        &self,
        simd: S,
        channel: usize,
        res: usize,
        rows: std::ops::Range<usize>,
        plane: &mut [f32],
    ) {
        let (weights, values) = (weights(res), &self.values[channel]);
        // Right to left, because a row's last vector spills into the start of the next row.
        for column in (0..res + 1).step_by(Single::<S>::LEN).rev() {
            let mut across = [Single::zero(simd); NODES];
            for x in 0..NODES {
                let weight = Single::read(simd, &weights[x][column..]);
                for y in 0..NODES {
                    across[y] = weight.mul_add(Single::splat(simd, values[y * NODES + x]), across[y]);
                }
            }
            let down = weights.each_ref().map(|weights| &weights[rows.clone()]);
            for row in 0..rows.len() {
                let mut value = across[0] * Single::splat(simd, down[0][row]);
                for y in 1..NODES {
                    value = across[y].mul_add(Single::splat(simd, down[y][row]), value);
                }
                value.write(&mut plane[row * (res + 1) + column..]);
            }
        }
    }
}

/// Adds `details` to `state`, having first begun it anew from `start`, if given.
#[inline(never)]
fn advance<V: Vector>(
    simd: V::Simd,
    start: Option<&Recipe>,
    details: &[(Octave, Detail)],
    points: &[[f64; COUNT]; 3],
    parts: Parts,
    state: &mut [[f64; COUNT]; CHANNELS],
) {
    const VECTORS: usize = 8;
    simd.vectorize(
        #[inline(always)]
        || {
            let mut batch = Batch::<V, 3, VECTORS>::new(V::zero(simd), parts);
            batch.len = VECTORS.min(COUNT / V::LEN);
            for first in (0..COUNT).step_by(batch.len * V::LEN) {
                for index in 0..batch.len {
                    let at = first + index * V::LEN;
                    for axis in 0..3 {
                        batch.points[index][axis] = V::load(simd, &points[axis][at..]);
                    }
                    let values = channels(&mut batch.shapes[index], &mut batch.climates[index]);
                    for channel in 0..CHANNELS {
                        if start.is_none() && parts.has(channel) {
                            *values[channel] = V::load(simd, &state[channel][at..]);
                        }
                    }
                }
                if let Some(recipe) = start {
                    batch.begin(recipe);
                }
                batch.refine(details);
                for index in 0..batch.len {
                    let values = channels(&mut batch.shapes[index], &mut batch.climates[index]);
                    for channel in 0..CHANNELS {
                        if parts.has(channel) {
                            values[channel].store(&mut state[channel][first + index * V::LEN..]);
                        }
                    }
                }
            }
        },
    )
}
