//! The colour of the ground, by height, slope, latitude and moisture.

use crate::simd::{Lanes, knobs};

/// Red, green and blue in sRGB, each from 0 to 1.
pub type Rgb = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Palette {
    pub deep_sea: Rgb,
    pub shallows: Rgb,
    pub beach: Rgb,
    pub desert: Rgb,
    pub grass: Rgb,
    pub forest: Rgb,
    pub tundra: Rgb,
    pub rock: Rgb,
    pub snow: Rgb,
    /// Where snow begins at the equator, as a share of the relief.
    pub snow_line: f64,
    /// Degrees from which a slope is bare rock.
    pub rock_slope: f64,
    /// Degrees of latitude from which snow lies at sea level.
    pub ice_latitude: f64,
    /// From 0, all desert, to 1, all forest.
    pub moisture: f64,
}

impl Default for Palette {
    fn default() -> Self {
        Self {
            deep_sea: [0.05, 0.15, 0.33],
            shallows: [0.14, 0.46, 0.56],
            beach: [0.80, 0.74, 0.56],
            desert: [0.71, 0.58, 0.38],
            grass: [0.38, 0.49, 0.22],
            forest: [0.17, 0.32, 0.15],
            tundra: [0.47, 0.45, 0.32],
            rock: [0.43, 0.39, 0.36],
            snow: [0.93, 0.94, 0.96],
            snow_line: 0.68,
            rock_slope: 36.0,
            ice_latitude: 68.0,
            moisture: 0.55,
        }
    }
}

knobs! {
    /// Where a [`Palette`]'s colours change, on one planet.
    Limits { per_depth, per_beach, per_snow_line, per_ice, rock_flatness, moisture }
}

/// A [`Palette`] made ready for one planet.
#[derive(Clone, Copy, Debug)]
pub struct Paint<T = f64> {
    pub colors: [[T; 3]; 9],
    pub(crate) limits: Limits<T>,
}

#[derive(Clone, Copy)]
pub struct Spot<L> {
    /// Metres above the radius.
    pub height: L,
    /// The cosine of the slope.
    pub flatness: L,
    /// The sine of the latitude.
    pub north: L,
}

/// Noise that varies the colours. Both are zero on average, and mostly within a half of it.
#[derive(Clone, Copy)]
pub struct Climate<L> {
    /// Varies over continents.
    pub moisture: L,
    /// Varies at every scale.
    pub grain: L,
}

impl Palette {
    pub fn for_relief(&self, relief: f64) -> Paint {
        let Self { deep_sea, shallows, beach, desert, grass, forest, tundra, rock, snow, .. } = *self;
        let limits = Limits {
            per_depth: -1.0 / (0.22 * relief),
            per_beach: 1.0 / (0.012 * relief).min(5.0),
            per_snow_line: 1.0 / (self.snow_line.max(1e-3) * relief),
            // At 90 degrees the poles are as warm as the equator.
            per_ice: if self.ice_latitude < 90.0 { self.ice_latitude.max(1.0).to_radians().sin().recip() } else { 0.0 },
            rock_flatness: self.rock_slope.to_radians().cos(),
            moisture: (self.moisture - 0.5) * 2.4,
        };
        Paint { colors: [deep_sea, shallows, beach, desert, grass, forest, tundra, rock, snow], limits }
    }
}

impl Paint {
    /// Visits the numbers in a fixed order.
    pub fn map<T>(&self, mut visit: impl FnMut(f64) -> T) -> Paint<T> {
        Paint { colors: self.colors.map(|color| color.map(&mut visit)), limits: self.limits.map(visit) }
    }

    #[inline(always)]
    pub fn spread<L: Lanes>(&self, like: L) -> Paint<L> {
        let mut colors = [[like; 3]; 9];
        for color in 0..9 {
            for channel in 0..3 {
                colors[color][channel] = like.constant(self.colors[color][channel]);
            }
        }
        Paint { colors, limits: self.limits.spread(like) }
    }
}

#[inline(always)]
fn mix<L: Lanes>(from: [L; 3], to: [L; 3], share: L) -> [L; 3] {
    [from[0].lerp(to[0], share), from[1].lerp(to[1], share), from[2].lerp(to[2], share)]
}

impl<L: Lanes> Paint<L> {
    /// Red, green, blue and moisture.
    #[inline(always)]
    pub fn color(&self, spot: Spot<L>, Climate { moisture, grain }: Climate<L>) -> [L; 4] {
        let [deep_sea, shallows, beach, desert, grass, forest, tundra, rock, snow] = self.colors;
        let limits = &self.limits;

        // Deserts gather in two belts, to either side of a wet equator.
        let north_squared = spot.north * spot.north;
        let dry_belt = north_squared.ramp(0.01, 0.14) * north_squared.ramp(0.5, 0.18);
        let wet = moisture + limits.moisture + dry_belt * -0.26 + grain * 0.22;
        let mut color = mix(desert, grass, wet.ramp(-0.36, -0.08));
        color = mix(color, forest, (wet + grain * 0.25).ramp(0.02, 0.34));

        let polar = north_squared * limits.per_ice * limits.per_ice;
        let cold = spot.height.mul_add(limits.per_snow_line, polar * polar * polar) + grain * 0.16 + moisture * 0.1;
        color = mix(color, tundra, cold.ramp(0.42, 0.85));
        color = mix(beach, color, (spot.height * limits.per_beach + grain * 0.7).ramp(0.55, 1.1));

        let steep = (spot.flatness - limits.rock_flatness + grain * 0.05).ramp(0.05, -0.05);
        color = mix(color, rock, steep.max(cold.ramp(0.7, 1.0)));
        let shade = grain * 0.2 + 1.0;
        color = [color[0] * shade, color[1] * shade, color[2] * shade];
        color = mix(color, snow, (cold + steep * -0.3).ramp(0.95, 1.03));

        let depth = (spot.height * limits.per_depth).saturate().sqrt();
        let sea = mix(shallows, deep_sea, depth * (depth * -1.0 + 2.0));
        color = mix(color, sea, (spot.height * limits.per_beach).ramp(0.05, -0.3));
        [color[0], color[1], color[2], wet + 0.5]
    }
}
