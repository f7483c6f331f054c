//! Heights that are encoded in the 24 bits of an RGB pixel: Terrarium, Terrain-RGB and GSI.
//!
//! GSI is specified at <https://maps.gsi.go.jp/development/demtile.html>: signed centimeters, with 2²³ for no data.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::Encoding;
use super::conversion::Conversion;
use super::decode::{Elevation, Scaling, Units, compute_survey};
use super::load::Cancel;
use super::place::Extent;
use super::pyramid::{Pyramid, Texel, allocate};
use crate::Error;

const TERRARIUM: Scaling = Scaling { scale: 1.0 / 256.0, offset: -32768.0 };
const TERRAIN_RGB: Scaling = Scaling { scale: 0.1, offset: -10000.0 };
const GSI_SIGN_BIT: u32 = 1 << 23;
/// For GSI values that are all non-negative.
const GSI: Scaling = Scaling { scale: 0.01, offset: 0.0 };
/// For GSI values whose sign bit has been flipped, so that they can be interpolated and no data is 0.
const BIASED_GSI: Scaling = Scaling { scale: 0.01, offset: -0.01 * GSI_SIGN_BIT as f64 };

/// In meters.
const EARTH_HEIGHTS: RangeInclusive<f64> = -11500.0..=9500.0;
const MIN_LAND_HEIGHT: f64 = -500.0;
const JAPAN_HEIGHTS: RangeInclusive<f64> = -200.0..=3800.0;
const JAPAN: Extent = Extent { west: 122.0, south: 20.0, width: 32.0, height: 26.0 };

/// `elevation` must be [`Units::Rgb`] or [`Units::GreyRgb`]. Appends to `warnings` if `encoding` is ambiguous.
pub(super) fn resolve_conversion(
    elevation: Arc<Elevation>,
    encoding: Encoding,
    extent: Extent,
    warnings: &mut Vec<String>,
) -> Result<Conversion, Error> {
    let (elevation, Scaling { scale, offset }) = match encoding {
        Encoding::Terrarium => (elevation, TERRARIUM),
        Encoding::TerrainRgb => (elevation, TERRAIN_RGB),
        Encoding::Gsi => select_gsi(elevation)?,
        // No color is a height on Earth in both Terrarium and Terrain-RGB.
        Encoding::Auto if is_within(&elevation, TERRARIUM, EARTH_HEIGHTS) => (elevation, TERRARIUM),
        Encoding::Auto if is_within(&elevation, TERRAIN_RGB, EARTH_HEIGHTS) => {
            // The same colors are 0 to 1,950 m in GSI.
            let ([min, max], [gsi_min, gsi_max]) = (get_range(&elevation, TERRAIN_RGB), get_range(&elevation, GSI));
            if min < MIN_LAND_HEIGHT || is_in_japan(extent) {
                warnings.push(format!(
                    "it is read as Terrain-RGB ({min:.0} to {max:.0} m), but may be a GSI tile ({gsi_min:.0} to \
                     {gsi_max:.0} m). Set `encoding`"
                ));
            }
            (elevation, TERRAIN_RGB)
        }
        Encoding::Auto if is_plausible_gsi(&elevation) => select_gsi(elevation)?,
        Encoding::Auto => {
            let cause = "it is in colour, and holds no heights on Earth as Terrarium, Terrain-RGB or GSI";
            return Err(Error::decode(format!("{cause}. Set `encoding`, or save it as grey")));
        }
    };
    Ok(Conversion { scale: scale * get_sample_multiplier(&elevation), elevation, offset })
}

/// Does the work that [`Encoding::Auto`] would need, so that it runs on the loading thread.
pub(super) fn prepare_gsi_variant(elevation: &Elevation, cancel: &Cancel) {
    if matches!(elevation.units, Units::Rgb)
        && has_gsi_sign_bits(elevation)
        && !is_within(elevation, TERRARIUM, EARTH_HEIGHTS)
        && is_plausible_gsi(elevation)
    {
        elevation.gsi_variant.get_or_init(|| create_gsi_variant(elevation, cancel));
    }
}

/// From a stored sample to the 24-bit value of its color.
fn get_sample_multiplier(elevation: &Elevation) -> f64 {
    if matches!(elevation.units, Units::GreyRgb) { f64::from(0x01_01_01) } else { 1.0 }
}

fn get_range(elevation: &Elevation, Scaling { scale, offset }: Scaling) -> [f64; 2] {
    [elevation.survey.lowest, elevation.survey.highest].map(|value| f64::from(value) * scale + offset)
}

fn is_within(elevation: &Elevation, scaling: Scaling, heights: RangeInclusive<f64>) -> bool {
    get_range(elevation, scaling).iter().all(|height| heights.contains(height))
}

fn is_in_japan(extent: Extent) -> bool {
    let (west, south) = ((extent.west - JAPAN.west).rem_euclid(360.0), extent.south - JAPAN.south);
    west + extent.width <= JAPAN.width && south >= 0.0 && south + extent.height <= JAPAN.height
}

fn has_gsi_sign_bits(elevation: &Elevation) -> bool {
    f64::from(elevation.survey.highest) * get_sample_multiplier(elevation) >= f64::from(GSI_SIGN_BIT)
}

/// Whether every pixel is no data or a height in Japan. An image that is all below sea level is likelier a picture.
fn is_plausible_gsi(elevation: &Elevation) -> bool {
    let is_valid = |&sample: &f32| {
        let biased = sample as u32 ^ GSI_SIGN_BIT;
        biased == 0 || JAPAN_HEIGHTS.contains(&(f64::from(biased) * BIASED_GSI.scale + BIASED_GSI.offset))
    };
    let level = &elevation.pyramid.levels[0];
    let mut row = vec![0.0; level.width];
    // A void is NaN, which converts to 0 and is valid.
    elevation.survey.lowest <= GSI_SIGN_BIT as f32
        && (0..level.height).all(|y| {
            level.read(0, y, &mut row);
            row.iter().all(is_valid)
        })
}

fn select_gsi(elevation: Arc<Elevation>) -> Result<(Arc<Elevation>, Scaling), Error> {
    if !has_gsi_sign_bits(&elevation) {
        return Ok((elevation, GSI));
    }
    let variant = elevation.gsi_variant.get_or_init(|| create_gsi_variant(&elevation, &Cancel::default()));
    Ok((variant.clone()?, BIASED_GSI))
}

/// The mipmaps of `elevation` average across the sign bit and the no-data value, so they are built again.
fn create_gsi_variant(elevation: &Elevation, cancel: &Cancel) -> Result<Arc<Elevation>, Error> {
    let (level, multiplier) = (&elevation.pyramid.levels[0], get_sample_multiplier(elevation) as u32);
    let (mut texels, mut row) = (allocate::<[u8; 3]>(level.width * level.height)?, vec![0.0; level.width]);
    for (y, texels) in texels.chunks_mut(level.width).enumerate() {
        cancel.check()?;
        level.read(0, y, &mut row);
        for (texel, &sample) in texels.iter_mut().zip(&row).filter(|(_, sample)| !sample.is_nan()) {
            *texel = Texel::nearest(((sample as u32 * multiplier) ^ GSI_SIGN_BIT) as f32);
        }
    }
    let pyramid = Pyramid::new(texels, level.width, 0.0, cancel)?;
    Ok(Arc::new(Elevation {
        survey: compute_survey(&pyramid, cancel)?,
        pyramid,
        units: Units::Rgb,
        position: elevation.position.clone(),
        has_samples_on_edges: elevation.has_samples_on_edges,
        calibration: elevation.calibration.clone(),
        warnings: Vec::new(),
        gsi_variant: OnceLock::new(),
    }))
}
