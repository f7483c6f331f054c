//! The built-in noise planet.

mod batch;
mod combine;
mod few;
mod grid;
mod nodes;
mod points;
mod recipe;
mod shader;

use std::time::Instant;

use fearless_simd::{Level, Simd, dispatch};

use batch::Parts;
pub use grid::Grid;
use grid::GridJob;
use nodes::Nodes;
use recipe::Recipe;

pub use shader::tile_shader;

use crate::Error;
use crate::math::natural_relief;
use crate::planet::geometry::{Lattice, Patch, Points, possible_heights, thin_out};
use crate::planet::source::{Surface, bake_on_cpu};
use crate::planet::tile::{Paint, Palette, Samples, Texels, Tile};
use crate::simd::{self, Double, Single};

/// Metres by which a tile's shortcuts may move the finest ground, as the error model reckons it.
const FINEST_TOLERANCE: f64 = 3e-3;
/// The same for coarser ground, as a share of the distance between samples.
const COARSE_TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoiseSettings {
    pub seed: i64,
    /// Metres from sea level to the peaks; 0 suits it to the radius.
    pub relief: f64,
    /// Cells of the first octave to a radius.
    pub frequency: f64,
    /// 0 goes down to the cell size.
    pub octaves: u32,
    pub gain: f64,
    pub lacunarity: f64,
    pub ridges: f64,
    pub erosion: f64,
    pub warp: f64,
    /// About how much of the planet is above sea level, 0 to 1.
    pub land_share: f64,
    pub palette: Palette,
}

impl Default for NoiseSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            relief: 0.0,
            frequency: 1.3,
            octaves: 0,
            gain: 0.5,
            lacunarity: 2.0,
            ridges: 0.8,
            erosion: 0.7,
            warp: 0.5,
            land_share: 0.5,
            palette: Palette::default(),
        }
    }
}

pub struct NoiseSurface {
    recipe: Recipe,
    paint: Paint,
    tables: few::Tables,
    radius: f64,
    /// Whether 32-bit directions would move the ground by a good part of a millimetre.
    needs_doubles: bool,
    is_on_gpu: bool,
    level: Level,
}

impl NoiseSurface {
    pub fn new(settings: &NoiseSettings, radius: f64, cell_size: f64) -> Self {
        let relief =
            if settings.relief > 0.0 { settings.relief.clamp(1e-6, radius / 2.0) } else { natural_relief(radius) };
        let recipe = Recipe::new(settings, radius, relief, cell_size);
        let rounding = f64::from(f32::EPSILON) / 2.0;
        let needs_doubles = recipe.swing(rounding) + relief * rounding > 4e-3;
        let tables = few::Tables::new(&recipe, if needs_doubles { 2 } else { 1 });
        Self {
            recipe,
            tables,
            paint: settings.palette.for_relief(relief),
            radius,
            needs_doubles,
            is_on_gpu: false,
            level: simd::level(),
        }
    }

    /// Leaves the colours and normals of tiles to [`tile_shader`].
    pub fn on_gpu(self, is_on_gpu: bool) -> Self {
        Self { is_on_gpu, ..self }
    }

    /// Uses this instruction set in place of the best one.
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Heights and normals at every sample of a patch, with no colours.
    pub fn relief_of(&self, patch: &Patch) -> Grid {
        dispatch!(self.level, simd => self.grid(simd, patch, self.resolved(patch), None)).0
    }

    fn resolved(&self, patch: &Patch) -> usize {
        self.recipe.resolved(patch.angle() / patch.res() as f64)
    }

    /// Uses the first `resolved` details. Also says whether the heights are those of the finest ground.
    fn grid<S: Simd>(&self, simd: S, patch: &Patch, resolved: usize, paint: Option<&Paint>) -> (Grid, bool) {
        let recipe = &self.recipe;
        let coarse_tolerance = COARSE_TOLERANCE * patch.spacing();
        let tolerance = if patch.is_finest() { coarse_tolerance.min(FINEST_TOLERANCE) } else { coarse_tolerance };
        let smooth = recipe.smooth_over(patch.angle(), tolerance).map(|count| count.min(resolved));
        let parts = Parts { ridges: !recipe.plain, climate: paint.is_some() };
        let nodes = smooth.map(|count| match self.needs_doubles {
            true => Nodes::new::<Double<S>>(simd, recipe, [recipe.tall().min(count), count], patch, parts),
            false => Nodes::new::<Single<S>>(simd, recipe, [count; 2], patch, parts),
        });
        let job =
            GridJob { recipe, patch, nodes: nodes.as_ref(), details: smooth.unwrap_or(0)..resolved, paint, parts };
        let precise = !self.needs_doubles || (nodes.is_some() && patch.angle() * self.radius < 1000.0);
        (job.run(simd), precise && resolved == recipe.details.len())
    }

    fn samples(&self, patch: &Patch, resolved: usize, paint: Option<&Paint>) -> Result<Samples, Error> {
        let (grid, exact) = dispatch!(self.level, simd => self.grid(simd, patch, resolved, paint));
        let (chunk_res, lowest) = (patch.lattice.chunk_res, *possible_heights(self.radius).start());
        let heights = if exact || !patch.is_finest() {
            thin_out(&grid.heights, patch.res(), chunk_res, |height| (grid.base + f64::from(height)).max(lowest))
        } else {
            self.heights_of(&patch.vertices())?
        };
        Ok(Samples { heights, colors: grid.colors, normals: grid.normals, paint: paint.copied() })
    }

    fn scattered<S: Simd>(&self, simd: S, directions: Points, heights: &mut [f64]) {
        match self.needs_doubles {
            true => points::heights::<Double<S>>(simd, &self.recipe, &self.tables, directions, heights),
            false => points::heights::<Single<S>>(simd, &self.recipe, &self.tables, directions, heights),
        }
        let lowest = *possible_heights(self.radius).start();
        heights.iter_mut().for_each(|height| *height = height.max(lowest));
    }
}

impl Surface for NoiseSurface {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        dispatch!(self.level, simd => self.scattered(simd, directions, heights));
        Ok(())
    }

    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        self.samples(patch, self.resolved(patch), Some(&self.paint))
    }

    fn bake(&self, patch: &Patch) -> Result<Tile, Error> {
        if !self.is_on_gpu {
            return bake_on_cpu(self, patch);
        }
        let (start, resolved) = (Instant::now(), self.resolved(patch));
        let vertices = Patch { lattice: Lattice { tile_res: patch.lattice.chunk_res, ..patch.lattice }, ..*patch };
        let recipe = shader::recipe_for(&self.recipe, &self.paint, patch, resolved);
        Ok(Tile::new(patch, &self.samples(&vertices, resolved, None)?.heights, Texels::Recipe(recipe), start))
    }

    fn swing(&self, distance: f64) -> f64 {
        self.recipe.swing(distance / self.radius)
    }
}
