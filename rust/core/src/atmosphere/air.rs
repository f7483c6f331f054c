//! From a user's settings to air that looks like Earth's, whatever the planet's size.
//!
//! The column overhead always holds as much gas as Earth's, so the sky is as blue at 1 km as at 6,371.

use glam::DVec3;

use crate::math::natural_relief;

/// The air ends at this many scale heights.
const SCALE_HEIGHTS: f64 = 7.0;
/// Optical depths straight up from Earth's sea level: the gas's in blue, the dust's, and the ozone's.
const GAS_COLUMN: f64 = 0.265;
const DUST_COLUMN: f64 = 0.024;
const OZONE_COLUMN: DVec3 = DVec3::new(0.012, 0.028, 0.0013);
/// Columns along a horizon that make a red sunset. Earth's has 35.
const SUNSET_AIR_MASS: f64 = 27.0;

/// Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AirSettings {
    /// Metres; 0 suits it to the radius.
    pub height: f64,
    pub density: f64,
    pub gas_color: DVec3,
    pub dust: f64,
    pub dust_color: DVec3,
}

/// Lengths are in radii, and coefficients are for each radius of path at sea level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Air {
    pub height: f64,
    pub gas_height: f64,
    pub dust_height: f64,
    pub gas: DVec3,
    pub dust: DVec3,
    pub dust_extinction: f64,
    pub ozone: DVec3,
}

impl Air {
    pub fn new(settings: &AirSettings, radius: f64) -> Air {
        let natural = SCALE_HEIGHTS * natural_relief(radius) * (0.8 + 0.2 * largeness(radius));
        let height = (if settings.height > 0.0 { settings.height } else { natural } / radius).clamp(1e-4, 4.0);
        let gas_height = height / SCALE_HEIGHTS;
        let dust_height = gas_height * (0.6 - 0.35 * largeness(radius));
        let dust_extinction = DUST_COLUMN * (2.0 - largeness(radius)) * settings.dust * settings.density / dust_height;
        Air {
            height,
            gas_height,
            dust_height,
            gas: settings.gas_color * GAS_COLUMN * settings.density / gas_height,
            dust: settings.dust_color * 0.9 * dust_extinction,
            dust_extinction,
            ozone: OZONE_COLUMN * settings.density / (2.0 * gas_height),
        }
    }

    /// The gas and the dust at a height, as shares of what sea level has. Both reach 0 at the top.
    pub fn amounts(&self, height: f64) -> [f64; 2] {
        [self.gas_height, self.dust_height]
            .map(|scale| ((-height.max(0.0) / scale).exp() - (-self.height / scale).exp()).max(0.0))
    }

    /// The ozone at a height, as a share of that in the middle of its layer.
    pub fn ozone_amount(&self, height: f64) -> f64 {
        (1.0 - (height / self.gas_height - 3.0).abs() / 2.0).max(0.0)
    }

    /// A small planet's horizon is too near for a red sunset. Sunlight that crosses more than one
    /// column of air is taken to cross that number to this power, which gives it one.
    pub fn reddening(&self) -> f64 {
        let horizon = (std::f64::consts::FRAC_PI_2 / self.gas_height).sqrt();
        (SUNSET_AIR_MASS.ln() / horizon.max(2.0).ln()).max(1.0)
    }

    /// The share of the air that is drawn before near ground.
    pub fn natural_haze(&self) -> f64 {
        (0.3 * (0.00125 / self.gas_height).powf(0.33)).min(1.0)
    }
}

/// A layer of cloud that suits a planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CloudLayer {
    /// Metres above the sea.
    pub height: f64,
    /// Metres across a single cloud.
    pub size: f64,
}

impl CloudLayer {
    /// Over the peaks of a small planet, and among those of an Earth.
    pub fn natural(radius: f64) -> CloudLayer {
        let height = natural_relief(radius) * (1.3 - 0.55 * largeness(radius));
        CloudLayer { height, size: height * (0.55 + 0.45 * largeness(radius)) }
    }
}

/// Metres of water through which the sea floor still lightens the sea, as seen from orbit.
pub fn shelf_depth(radius: f64) -> f64 {
    0.025 * natural_relief(radius)
}

/// 0 for a planet of 1 km or less, and 1 for an Earth or more.
fn largeness(radius: f64) -> f64 {
    ((radius / 1000.0).ln() / 6371f64.ln()).clamp(0.0, 1.0)
}
