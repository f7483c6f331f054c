//! The air's tables, against closed forms and against what a sky must look like.

use celestial_core::atmosphere::{Air, AirSettings, Tables};
use glam::DVec3;

const CLEAR: AirSettings = AirSettings {
    height: 0.0,
    density: 1.0,
    gas_color: DVec3::new(0.15, 0.39, 1.0),
    dust: 1.0,
    dust_color: DVec3::ONE,
};
const RADII: [f64; 5] = [1.0, 1e3, 1e5, 6.371e6, 1e8];

#[test]
fn the_noon_sun_loses_what_the_closed_form_says() {
    for radius in RADII {
        let air = Air::new(&CLEAR, radius);
        let depth = air.gas * air.gas_height + air.dust_extinction * air.dust_height + air.ozone * 2.0 * air.gas_height;
        let found = Tables::new(&air).sunlight.at(&air, 0.0, 1.0).as_dvec3();
        assert!(found.abs_diff_eq((-depth).exp(), 0.03), "{found} at {radius} m");
    }
}

#[test]
fn at_every_radius_the_sky_is_blue_the_sunset_red_and_the_night_dark() {
    for radius in RADII {
        let air = Air::new(&CLEAR, radius);
        let tables = Tables::new(&air);
        let (noon, sunset) = (tables.skylight.at(&air, 0.0, 1.0), tables.sunlight.at(&air, 0.0, 0.01));
        assert!(noon.z > 2.0 * noon.x && (0.05..0.3).contains(&noon.z), "skylight {noon} at {radius} m");
        assert!(sunset.x > 0.02 && sunset.x > 10.0 * sunset.z, "sunset {sunset} at {radius} m");
        assert!(tables.skylight.at(&air, 0.0, -0.95).max_element() < 1e-3, "night at {radius} m");
    }
}

#[test]
fn any_settings_give_light_that_is_finite_and_bounded() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let mut any = |most: f64| [0.0, most, most * random.f64().powi(8)][random.usize(..3)];
        let settings = AirSettings {
            height: any(1e9),
            density: any(100.0),
            gas_color: DVec3::new(any(1.0), any(1.0), any(1.0)),
            dust: any(1000.0),
            dust_color: DVec3::splat(any(1.0)),
        };
        let texels = Tables::new(&Air::new(&settings, 1.0 + any(1e8))).stacked();
        assert!(texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0), "{settings:?}");
        assert!(texels.iter().all(|texel| texel.max_element() < 4.0), "{settings:?}");
    }
}
