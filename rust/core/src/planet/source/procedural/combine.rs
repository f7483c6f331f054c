//! How octaves become land: continents, belts of ridges, and valleys that are smoother than peaks.
//!
//! The ridges follow F. Kenton Musgrave's ridged multifractal, in "Texturing and Modeling" (1994).
//! Every step is smooth, so that a tile can interpolate the coarse ones.

use crate::planet::tile::Climate;
use crate::simd::{Dual, Lanes, knobs};

/// How far a ridge's crest is rounded, in units of noise.
pub(super) const CREST_WIDTH: f64 = 0.07;
/// Taken off each ridge, so that leaving fine octaves out does not move distant ground.
const MEAN_CREST: f64 = 0.46;

knobs! {
    Broad {
        /// Added to the continents, which are about -1 to 1.
        bias,
        /// Metres for each unit of continent.
        relief,
        /// The share of that which dry land loses, leaving plains.
        levelling,
        /// Metres that a mountain belt stands above its plain.
        uplift,
    }
}

knobs! {
    /// What one octave adds.
    Detail {
        /// Metres of rolling noise.
        hills,
        /// Metres of ridge, in a mountain belt.
        ridges,
        /// How much its valleys calm the octaves that follow, 0 to 1.
        erosion,
        moisture,
        grain,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shape<L, const D: usize> {
    /// Metres.
    pub height: Dual<L, D>,
    /// From 0 on plains to 1 in a belt.
    pub mountains: Dual<L, D>,
    /// The share of the next octave that survives erosion.
    pub roughness: Dual<L, D>,
}

impl<L: Lanes, const D: usize> Shape<L, D> {
    #[inline(always)]
    pub(super) fn begin(continents: Dual<L, D>, belts: Dual<L, D>, broad: &Broad<L>) -> Self {
        let land = continents.shift(broad.bias);
        let dry = (land + land.soft_abs(0.06) + -0.06) * -0.5;
        let mountains = (land + -0.13).soft_step(0.07) * belts.bell(0.3).square();
        let height = mountains.scale_add(broad.uplift, dry.scale_add(broad.levelling, land).scale(broad.relief));
        Self { height, mountains, roughness: Dual::flat(land.value.constant(1.0)) }
    }

    #[inline(always)]
    pub(super) fn add_octave(self, noise: Dual<L, D>, detail: &Detail<L>) -> Self {
        // 1 on a crest, falling to 0 in a valley; the bell keeps it there however far the noise goes.
        let crest = (noise.soft_abs(CREST_WIDTH) + (0.55 - CREST_WIDTH)).bell(0.55).square() * 4.0;
        let rise = noise.scale_add(detail.hills, self.mountains * (crest + -MEAN_CREST).scale(detail.ridges));
        let kept = self.roughness * ((crest + -1.0).scale(detail.erosion) + 1.0);
        // Doubles a small roughness, and never passes 1.
        let roughness = (kept + -1.0).square() * -1.0 + 1.0;
        Self { height: self.height + self.roughness * rise, roughness, ..self }
    }
}

#[inline(always)]
pub(super) fn weather<L: Lanes>(climate: Climate<L>, noise: L, detail: &Detail<L>) -> Climate<L> {
    Climate {
        moisture: noise.mul_add(detail.moisture, climate.moisture),
        grain: noise.mul_add(detail.grain, climate.grain),
    }
}
