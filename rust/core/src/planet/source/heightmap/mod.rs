//! Ground from an elevation file, over another surface that shows wherever the file has nothing.

mod chart;
mod colors;
mod conversion;
mod decode;
mod footprint;
mod load;
mod place;
mod pyramid;
mod relief;
mod rgb;
mod sheet;
mod window;

use std::sync::{Arc, OnceLock};

use fearless_simd::dispatch;

pub use colors::ColorMap;
pub use decode::{ByteOrder, EXTENSIONS, Elevation, ReadOptions, Sidecar, SidecarKind, find_sidecars};
pub use load::{Cancel, Load, Pending, stop_loading};
pub use place::Extent;
use relief::{Relief, Steepness};
use sheet::Sheet;

use crate::planet::geometry::{Patch, Points};
use crate::planet::source::{Surface, Workplace};
use crate::planet::tile::Samples;
use crate::{Error, simd};

/// How the colours of an 8-bit RGB image are heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Shades if it is grey; otherwise whichever of the others gives heights that are found on Earth.
    #[default]
    Auto,
    Terrarium,
    TerrainRgb,
    /// The tiles of the Geospatial Information Authority of Japan.
    Gsi,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightmapSettings {
    /// Metres that black means, in a file that has no units.
    pub min_height: f64,
    /// Likewise for white.
    pub max_height: f64,
    pub encoding: Encoding,
    /// Overrides the unit and the direction of the file's values. It is negative for depths.
    pub meters_per_unit: Option<f64>,
    pub exaggeration: f64,
    /// Metres of noise finer than a pixel.
    pub detail: f64,
    /// Without it the file says where it lies, or else covers the globe.
    pub region: Option<Extent>,
    /// How far outside the region the map fades into the base, as a share of its shorter side.
    pub rim_width: f64,
}

impl Default for HeightmapSettings {
    fn default() -> Self {
        Self {
            min_height: 0.0,
            max_height: 100.0,
            encoding: Encoding::Auto,
            meters_per_unit: None,
            exaggeration: 1.0,
            detail: 0.0,
            region: None,
            rim_width: 0.05,
        }
    }
}

/// What a [`HeightmapSurface`] is made from.
pub struct Heightmap {
    pub elevation: Pending<Elevation>,
    pub colors: Option<Pending<ColorMap>>,
    pub settings: HeightmapSettings,
    pub base: Arc<dyn Surface>,
    /// Told why the file cannot be shown, when the surface is first used. The base then shows everywhere.
    pub on_failure: Box<dyn Fn(&Error) + Send + Sync>,
}

pub type WarningCallback = Box<dyn Fn(&str) + Send + Sync>;

pub struct HeightmapSurface {
    map: Heightmap,
    on_warning: Option<WarningCallback>,
    radius: f64,
    cell_size: f64,
    relief: OnceLock<Option<Relief>>,
    /// With the most metres between the map and the base.
    bounds: OnceLock<(Steepness, f64)>,
}

impl HeightmapSurface {
    pub fn new(map: Heightmap, radius: f64, cell_size: f64) -> Self {
        Self { map, on_warning: None, radius, cell_size, relief: OnceLock::new(), bounds: OnceLock::new() }
    }

    /// `on_warning` is called once, when the surface is first used, if the map shows but may be misread.
    pub fn with_warning_callback(self, on_warning: WarningCallback) -> Self {
        Self { on_warning: Some(on_warning), ..self }
    }

    /// Waits for the file. `None` if it cannot be shown.
    fn relief(&self) -> Option<&Relief> {
        let (mut failure, mut warnings) = (None, Vec::new());
        let relief = self.relief.get_or_init(|| {
            let elevation = self.map.elevation.wait().clone();
            let relief = elevation
                .and_then(|loaded| Relief::new(loaded, &self.map.settings, self.radius, self.cell_size, &mut warnings));
            relief.map_err(|cause| failure = Some(cause)).ok()
        });
        // Outside the lock, in case whoever hears of it asks for a height.
        failure.inspect(|cause| (self.map.on_failure)(cause));
        if let Some(on_warning) = self.on_warning.as_ref().filter(|_| relief.is_some() && !warnings.is_empty()) {
            on_warning(&warnings.join(". Also, "));
        }
        relief.as_ref()
    }

    fn largest_gap(&self, relief: &Relief) -> f64 {
        if relief.covers_all() {
            return 0.0;
        }
        let base = &self.map.base;
        let Ok(middle) = base.heights_of(&[relief.place.centre()].into_iter().collect()) else {
            return 10.0 * self.radius;
        };
        let (swing, [lowest, highest]) = (base.swing(relief.place.reach() * self.radius), relief.span());
        (highest - relief.possible(middle[0] - swing)).max(relief.possible(middle[0] + swing) - lowest)
    }
}

impl Surface for HeightmapSurface {
    fn may_have_cliffs(&self) -> bool {
        self.map.base.may_have_cliffs()
    }

    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        let Some(relief) = self.relief() else { return self.map.base.heights(directions, heights) };
        let shares = relief.heights(directions, heights)?;
        let open: Vec<usize> = (0..shares.len()).filter(|&index| shares[index] < 1.0).collect();
        if !open.is_empty() {
            let under = self.map.base.heights_of(&open.iter().map(|&index| directions.get(index)).collect())?;
            for (index, under) in open.into_iter().zip(under) {
                heights[index] = under + (heights[index] - under) * shares[index];
            }
        }
        Ok(())
    }

    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        let (base, level) = (&self.map.base, simd::level());
        let sheet = self.relief().and_then(|relief| dispatch!(level, simd => Sheet::new(simd, relief, patch)));
        let Some(sheet) = sheet else { return base.sample(patch) };
        let under = sheet.needs_base().then(|| base.sample(patch)).transpose()?;
        let colors = self.map.colors.as_ref().and_then(|colors| colors.wait().as_deref().ok());
        let mut samples = dispatch!(level, simd => sheet.finish(simd, colors, under.as_ref()));
        if patch.is_finest() {
            self.heights(patch.vertices().view(), &mut samples.heights)?;
        }
        Ok(samples)
    }

    fn swing(&self, distance: f64) -> f64 {
        let Some(relief) = self.relief() else { return self.map.base.swing(distance) };
        // The base may be a script, which must not run while a lock is held.
        let found = self.bounds.get().is_none().then(|| (relief.steepness(), self.largest_gap(relief)));
        let (steepness, gap) = self.bounds.get_or_init(|| found.expect("bounds that are missing were just found"));
        let [lowest, highest] = relief.span();
        let detail = relief.detail.as_ref().map_or(0.0, |detail| detail.swing(distance));
        let own = (steepness.slope * distance + detail).min(highest - lowest);
        if relief.covers_all() {
            return own;
        }
        // Beside a void, a pixel's height gives way to its neighbours' as well as to the base's.
        let climb = if relief.elevation.survey.has_voids { gap.max(highest - lowest) } else { *gap };
        own.max(self.map.base.swing(distance)) + climb * (steepness.fade * distance).min(1.0)
    }

    fn is_ready(&self) -> bool {
        if self.map.elevation.get().is_none() {
            return false;
        }
        self.relief();
        self.map.colors.as_ref().is_none_or(|colors| colors.get().is_some()) && self.map.base.is_ready()
    }

    fn workplace(&self) -> Workplace {
        self.map.base.workplace()
    }
}

/// Level ground at the radius, in natural colours: the base of a map that has none.
pub struct SeaLevel;

impl Surface for SeaLevel {
    fn heights(&self, _: Points, heights: &mut [f64]) -> Result<(), Error> {
        heights.fill(0.0);
        Ok(())
    }

    fn swing(&self, _: f64) -> f64 {
        0.0
    }
}
