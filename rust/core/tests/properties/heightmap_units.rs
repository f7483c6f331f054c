//! Units, scales, depths and radii in GeoTIFFs.

use tiff::tags::Tag;

use crate::heightmap_fixtures::{MapFixture, TiffImage, generate_samples};

const FOOT: f64 = 0.3048;
const US_FOOT: f64 = 1200.0 / 3937.0;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const MOON_RADIUS: f64 = 1_737_400.0;

fn create_image() -> TiffImage {
    TiffImage::new(&generate_samples(), 2)
}

fn create_float_image(convert: impl Fn(f32) -> f32) -> TiffImage {
    TiffImage::new(&generate_samples().into_iter().map(|sample| convert(sample.into())).collect::<Vec<f32>>(), 3)
}

#[track_caller]
fn assert_converted(image: TiffImage, scale: f64, offset: f64) {
    MapFixture::from_tiff(image).load().assert_no_diagnostic().assert_heights(|_, sample| sample * scale + offset);
}

#[test]
fn band_unit_is_recognized_in_common_spellings() {
    for (names, unit) in [
        (&["m", "Metre", "meters", " METERS ", "m a.s.l.", "metres above sea level", "unknown"][..], 1.0),
        (&["ft", "Feet", "FOOT", "international feet", "feet (NAVD88)"], FOOT),
        (&["ftUS", "us-ft", "US survey foot", "Foot_US", "US_survey_feet"], US_FOOT),
        (&["km", "Kilometres"], 1000.0),
        (&["dm"], 0.1),
        (&["cm", "centimeter"], 0.01),
        (&["mm", "Millimetres"], 0.001),
        (&["fathoms"], 1.8288),
    ] {
        for name in names {
            let image = create_image().with_geokeys(&[]).with_band_items(&[("unittype", name), ("scale", "0.001")]);
            assert_converted(image, 0.001 * unit, 0.0);
        }
    }
}

#[test]
fn vertical_crs_gives_unit_and_direction() {
    for (code, unit) in [
        (3855, 1.0),
        (4979, 1.0),
        (5103, 1.0),
        (32767, 1.0),
        (8228, FOOT),
        (6360, US_FOOT),
        (5702, US_FOOT),
        (5715, -1.0),
        (8051, -FOOT),
        (6358, -US_FOOT),
    ] {
        assert_converted(create_image().with_geokeys(&[[VERTICAL_CRS, code]]), unit, 0.0);
    }
}

#[test]
fn explicit_unit_overrides_metric_vertical_crs() {
    assert_converted(create_image().with_geokeys(&[[VERTICAL_CRS, 5703], [VERTICAL_UNITS, 9002]]), FOOT, 0.0);
    let depths = create_image().with_geokeys(&[[VERTICAL_CRS, 5715]]);
    assert_converted(depths.with_band_items(&[("unittype", "cm")]), -0.01, 0.0);
}

#[test]
fn z_scale_and_tiepoint_apply_only_with_vertical_crs() {
    let create = |keys: &[[u16; 2]]| create_image().with_geokeys(keys).with_z_scaling(0.1, 20.0, -48.0);
    assert_converted(create(&[[VERTICAL_CRS, 3855]]), 0.1, -50.0);
    assert_converted(create(&[[VERTICAL_CRS, 8228]]), 0.1 * FOOT, -50.0 * FOOT);
    assert_converted(create(&[[VERTICAL_CRS, 3855]]).with_band_items(&[("scale", "2")]), 2.0, 0.0);
    assert_converted(create(&[]), 1.0, 0.0);
}

#[test]
fn metadata_of_other_bands_is_ignored() {
    let xml =
        r#"<GDALMetadata><Item sample="1" role="scale">9</Item><Item sample="0" role="offset">5</Item></GDALMetadata>"#;
    assert_converted(create_image().with_geokeys(&[]).with_text(Tag::Unknown(42112), xml), 1.0, 5.0);
}

#[test]
fn ambiguous_unit_warns_until_meters_per_unit_is_set() {
    let create = |keys: &[[u16; 2]]| create_image().with_geokeys(keys);
    let negative_depths = create_float_image(|sample| -sample).with_geokeys(&[[VERTICAL_CRS, 5715]]);
    for (image, cause, sign) in [
        (create(&[]).with_band_items(&[("unittype", "cubits")]), "\"cubits\" is unknown", 1.0),
        (create(&[]).with_band_items(&[("unittype", "m below sea level")]), "is unknown", 1.0),
        (create(&[[VERTICAL_CRS, 12345]]), "CRS EPSG:12345", 1.0),
        (create(&[[VERTICAL_UNITS, 9098]]), "unit EPSG:9098", 1.0),
        (create(&[[VERTICAL_CRS, 6360]]).with_band_items(&[("unittype", "m")]), "both meters", 1.0),
        (negative_depths, "declares depths", -1.0),
    ] {
        let fixture = MapFixture::from_tiff(image);
        fixture.load().assert_diagnostic(&["warning", cause, "`meters_per_unit`"]).assert_heights(|_, sample| sample);
        let fixture = fixture.with_settings(|settings| settings.meters_per_unit = Some(0.5));
        fixture.load().assert_no_diagnostic().assert_heights(|_, sample| 0.5 * sign * sample);
    }
}

#[test]
fn radii_become_heights_above_reference_radius() {
    let meters = [("scale", "0.5"), ("offset", "1737400")];
    let kilometers = [("scale", "0.0005"), ("offset", "1737.4")];
    assert_converted(create_image().with_body_radius(MOON_RADIUS).with_band_items(&meters), 0.5, 0.0);
    assert_converted(create_image().with_body_radius(MOON_RADIUS).with_band_items(&kilometers), 0.5, 0.0);
    assert_converted(create_image().with_body_radius(6_378_137.0).with_band_items(&meters), 0.5, 0.0);
    for radius in [11_000.0, MOON_RADIUS] {
        assert_converted(create_float_image(|sample| sample + radius as f32).with_body_radius(radius), 1.0, 0.0);
    }
}

#[test]
fn radii_without_reference_need_matching_planet_radius() {
    let fixture = MapFixture::from_tiff(create_float_image(|sample| sample + MOON_RADIUS as f32).with_geokeys(&[]));
    fixture.load().assert_diagnostic(&["warning", "radii", "`radius`"]);
    MapFixture { planet_radius: MOON_RADIUS, ..fixture }
        .load()
        .assert_no_diagnostic()
        .assert_heights(|_, sample| sample);
}

#[test]
fn heights_near_small_planet_radius_are_not_radii() {
    let fixture = MapFixture::from_tiff(create_float_image(|sample| sample / 128.0 + 990.0).with_geokeys(&[]));
    let map = MapFixture { planet_radius: 1000.0, ..fixture }.load();
    map.assert_no_diagnostic().assert_heights(|_, sample| sample / 128.0 + 990.0);
}

#[test]
fn white_is_zero_inverts_shades_but_not_measurements() {
    let invert = |image: TiffImage| image.with_short(Tag::PhotometricInterpretation, 0);
    assert_converted(invert(create_float_image(|sample| sample)).with_geokeys(&[]), 1.0, 0.0);
    let shades = MapFixture::from_tiff(invert(TiffImage::new(&generate_samples(), 1))).with_region();
    shades.load().assert_no_diagnostic().assert_heights(|_, sample| 100.0 - sample / 655.35);
}

#[test]
fn byte_samples_with_metric_vertical_crs_stay_shades() {
    let samples: Vec<u8> = generate_samples().into_iter().map(|sample| sample as u8).collect();
    let image = TiffImage::new(&samples, 1).with_geokeys(&[[VERTICAL_CRS, 3855]]).with_z_scaling(1.0, 0.0, 0.0);
    MapFixture::from_tiff(image).load().assert_no_diagnostic().assert_heights(|_, sample| sample % 256.0 / 2.55);
}
