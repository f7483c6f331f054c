//! What stands on a plot.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DAffine3, DVec3, Quat};
use rustc_hash::FxHashSet;

use super::footing::{BLOCK, Candidate, Footings, admit, frame_of};
use super::mask::Mask;
use super::points::{Id, LARGEST_FACE_AREA, Plot, id_of, mix};
use super::shades::Shades;
use crate::planet::geometry::{Directions, Face};
use crate::planet::heightfield::Ground;
use crate::{Error, simd};

/// Whether nothing may stand at a point of the ground.
pub type Clearing = Arc<dyn Fn(DVec3) -> bool + Send + Sync>;

/// Which points of the lattice hold an instance. Only `seed` moves any.
#[derive(Clone)]
pub struct Rules {
    pub seed: u64,
    /// Instances to a square metre at sea level, before anything below takes some away.
    pub density: f64,
    /// Metres above the radius.
    pub heights: RangeInclusive<f64>,
    /// Degrees.
    pub max_slope: f64,
    /// 0 is upright, and 1 square to the slope.
    pub lean: f64,
    pub mask: Mask,
    /// Whether instances learn the colour of the ground.
    pub takes_color: bool,
    pub removed: Arc<FxHashSet<Id>>,
    pub clearing: Option<Clearing>,
}

impl Rules {
    /// Upright instances on all ground.
    pub fn new(seed: u64, density: f64) -> Rules {
        Rules {
            seed,
            density,
            heights: f64::MIN..=f64::MAX,
            max_slope: 90.0,
            lean: 0.0,
            mask: Mask::default(),
            takes_color: false,
            removed: Arc::default(),
            clearing: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizes {
    pub scale: f32,
    /// Sizes are within this share of `scale`.
    pub variation: f32,
}

impl Sizes {
    pub fn of(&self, size: u16) -> f32 {
        self.scale * (1.0 + self.variation * (f32::from(size) / 32767.5 - 1.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub id: Id,
    /// On the ground.
    pub position: DVec3,
    pub rotation: Quat,
    /// For [`Sizes::of`].
    pub size: u16,
    /// The share of the density at which it appears.
    pub share: f32,
    /// The ground's sRGB, or white; and a random number.
    pub color: [u8; 4],
}

impl Instance {
    pub fn transform(&self, sizes: Sizes) -> DAffine3 {
        let scale = DVec3::splat(sizes.of(self.size).into());
        DAffine3::from_scale_rotation_translation(scale, self.rotation.as_dquat().normalize(), self.position)
    }
}

/// One layer on one ground.
#[derive(Clone)]
pub struct Placer {
    pub ground: Ground,
    pub rules: Arc<Rules>,
}

impl Placer {
    /// Instances to a steradian.
    pub(super) fn density(&self) -> f64 {
        self.rules.density * self.ground.lattice.radius * self.ground.lattice.radius
    }

    /// No instance has this rank, or a higher one.
    pub(super) fn rank_bound(&self) -> f64 {
        self.density() * LARGEST_FACE_AREA
    }

    /// Hands over the instances of a plot whose direction `is_wanted`.
    pub(super) fn visit(
        &self,
        plot: Plot,
        is_wanted: impl Fn(DVec3) -> bool,
        mut visit: impl FnMut(Instance),
    ) -> Result<(), Error> {
        let (Placer { ground, rules }, face) = (self, plot.key.face());
        let (frame, face_index, level) = (frame_of(face), face.index(), simd::level());
        let id = |candidate: &Candidate| id_of(face_index, candidate.place[0], candidate.place[1]);
        let mut candidates = dispatch!(level, _ => admit(&plot.points(rules.seed, self.rank_bound()), self.density()));
        let salt = mix(!rules.seed);
        candidates.retain_mut(|candidate| {
            candidate.hash = mix(id(candidate) ^ salt);
            is_wanted(frame * candidate.up) && !rules.removed.contains(&id(candidate))
        });
        self.apply_mask(face, &mut candidates)?;
        if candidates.is_empty() {
            return Ok(());
        }

        let mut corners = Directions::with_capacity(3 * candidates.len());
        let mut footings = Vec::with_capacity(candidates.len().div_ceil(BLOCK));
        let cells = ground.cells() as f64;
        dispatch!(level, _ => for block in candidates.chunks(BLOCK) {
            let under = Footings::under(block, cells);
            under.list_corners(face, block.len(), &mut corners);
            footings.push(under);
        });
        let heights = ground.sample_heights(&corners)?;

        // Level ground passes a limit of 0 degrees, though its triangles are chords.
        let chord = ground.lattice.longest_edge(ground.lattice.finest) / ground.lattice.radius;
        let least_flatness = rules.max_slope.to_radians().max(chord + 1e-6).cos();
        let mut shades = rules.takes_color.then(|| Shades::new(ground, face, plot.key.depth()));
        for ((block, footings), heights) in candidates.chunks(BLOCK).zip(&footings).zip(heights.chunks(3 * BLOCK)) {
            let stances = dispatch!(level, _ => footings.stand(face, ground.lattice.radius, heights, rules.lean));
            for (index, candidate) in block.iter().enumerate().take(BLOCK) {
                let position = frame * candidate.up * stances.radii[index];
                let suits =
                    rules.heights.contains(&stances.heights[index]) && stances.flatness[index] >= least_flatness;
                if !suits
                    || ground.stamps.clears(position)
                    || rules.clearing.as_ref().is_some_and(|clears| clears(position))
                {
                    continue;
                }
                let mut color = match &mut shades {
                    Some(shades) => shades.at(candidate.place)?.as_u8vec4().to_array(),
                    None => [u8::MAX; 4],
                };
                color[3] = (candidate.hash >> 32) as u8;
                let rotation = Quat::from_array([0, 1, 2, 3].map(|part| stances.rotations[part][index]));
                let size = (candidate.hash >> 16) as u16;
                visit(Instance { id: id(candidate), position, rotation, size, share: candidate.share, color });
            }
        }
        Ok(())
    }

    /// The cheap parts come first, so that the dear ones are asked about fewer places.
    fn apply_mask(&self, face: Face, candidates: &mut Vec<Candidate>) -> Result<(), Error> {
        let (mask, frame) = (&self.rules.mask, frame_of(face));
        if mask.image.is_some() || mask.latitudes.is_some() {
            let weights = candidates.iter().map(|candidate| mask.by_place(frame * candidate.up)).collect();
            keep_by_chance(candidates, 1, weights);
        }
        if mask.moisture.is_some() {
            let mut shades = Shades::for_moisture(&self.ground, face);
            let weight = |candidate: &Candidate| Ok(mask.by_moisture(f64::from(shades.at(candidate.place)?.w) / 255.0));
            let weights = candidates.iter().map(weight).collect::<Result<_, Error>>()?;
            keep_by_chance(candidates, 2, weights);
        }
        if let Some(noise) = &mask.noise {
            let radius = self.ground.lattice.radius;
            let points: Vec<_> = candidates.iter().map(|candidate| frame * candidate.up * radius).collect();
            keep_by_chance(candidates, 3, noise(&points).into_iter().map(f64::from).collect());
        }
        Ok(())
    }
}

/// Each `draw` is a lottery of its own.
fn keep_by_chance(candidates: &mut Vec<Candidate>, draw: u64, weights: Vec<f64>) {
    let mut weights = weights.into_iter();
    candidates.retain(|candidate| {
        let lot = f64::from(mix(candidate.hash ^ draw) as u32) / (1u64 << 32) as f64;
        weights.next().is_some_and(|weight| lot < weight)
    });
}
