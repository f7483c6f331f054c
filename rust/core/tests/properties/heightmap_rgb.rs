//! GSI tiles, and how they are told from Terrarium and Terrain-RGB.

use celestial_core::planet::geometry::{Key, Lattice, Patch};
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::heightmap::{Encoding, Extent};
use glam::DVec3;
use tiff::tags::Tag;

use crate::heightmap_fixtures::{MapFixture, SIZE, TiffImage, generate_samples};
use crate::heightmap_maps::{BASE, png_file};
use crate::random::EARTH;

const GSI_NO_DATA: i32 = 1 << 23;

/// `encode` takes a pixel's index and sample, and returns a value of which the low 24 bits are stored.
fn create_pixels(encode: impl Fn(usize, i32) -> i32) -> Vec<u8> {
    let values = generate_samples().into_iter().enumerate().map(|(index, sample)| encode(index, sample.into()));
    values.flat_map(|value| value.to_be_bytes().into_iter().skip(1)).collect()
}

fn create_png(encode: impl Fn(usize, i32) -> i32) -> MapFixture {
    let file = png_file(SIZE, &create_pixels(encode), |encoder| encoder.set_color(png::ColorType::Rgb));
    MapFixture::new("tile.png", file).with_region()
}

fn set_encoding(fixture: &MapFixture, encoding: Encoding) -> MapFixture {
    fixture.clone().with_settings(|settings| settings.encoding = encoding)
}

#[test]
fn gsi_is_detected_from_no_data_negative_or_high_values() {
    let coast = create_png(|index, sample| if index % 9 == 0 { GSI_NO_DATA } else { sample });
    let (polder, mountain) = (create_png(|_, sample| sample - 500), create_png(|_, sample| sample * 100));
    for encoding in [Encoding::Auto, Encoding::Gsi] {
        let load = |fixture| set_encoding(fixture, encoding).load();
        load(&coast)
            .assert_no_diagnostic()
            .assert_heights(|index, sample| if index % 9 == 0 { BASE } else { sample / 100.0 });
        load(&polder).assert_no_diagnostic().assert_heights(|_, sample| sample / 100.0 - 5.0);
        load(&mountain).assert_no_diagnostic().assert_heights(|_, sample| sample);
    }
}

#[test]
fn gsi_mipmaps_do_not_average_across_sign_bit() {
    let map = create_png(|_, sample| sample - 1500).with_settings(|settings| settings.region = None).load();
    let patch = Patch { lattice: Lattice::new(EARTH, 2, 2, 0.5, 28), key: Key::toward(DVec3::Z, 0) };
    let heights = map.surface.sample(&patch).unwrap().heights;
    assert!(!heights.is_empty() && heights.iter().all(|height| height.abs() <= 15.0), "{heights:?}");
}

#[test]
fn gsi_keeps_opaque_white_beside_transparent_pixels() {
    let pixels = create_pixels(|index, sample| [GSI_NO_DATA, -1, sample][index.min(2)]);
    let file = png_file(SIZE, &pixels, |encoder| {
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_trns(vec![0, 128, 0, 0, 0, 0]);
    });
    let map = MapFixture::new("tile.png", file).with_region().load();
    map.assert_no_diagnostic().assert_heights(|index, sample| [BASE, -0.02, sample / 100.0][index.min(2)]);
}

#[test]
fn image_that_fits_gsi_and_terrain_rgb_warns_until_encoding_is_set() {
    let fixture = create_png(|_, sample| sample * 30);
    let get_terrain_rgb_height = |_, sample: f64| 3.0 * sample - 10000.0;
    fixture.load().assert_diagnostic(&["warning", "GSI", "`encoding`"]).assert_heights(get_terrain_rgb_height);
    set_encoding(&fixture, Encoding::TerrainRgb).load().assert_no_diagnostic().assert_heights(get_terrain_rgb_height);
    set_encoding(&fixture, Encoding::Gsi).load().assert_no_diagnostic().assert_heights(|_, sample| 0.3 * sample);
}

#[test]
fn terrain_rgb_land_warns_only_in_japan() {
    let fixture = create_png(|_, sample| (sample + 10000) * 10);
    fixture.load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    let region = Some(Extent { west: 138.5, south: 35.0, width: 0.5, height: 0.5 });
    fixture.with_settings(|settings| settings.region = region).load().assert_diagnostic(&["warning", "GSI"]);
}

#[test]
fn terrarium_sea_level_is_not_gsi_no_data() {
    let map = create_png(|index, sample| GSI_NO_DATA + (index % 2) as i32 * sample * 256).load();
    map.assert_no_diagnostic().assert_heights(|index, sample| (index % 2) as f64 * sample);
}

#[test]
fn rgb_tiff_honors_no_data_value() {
    let pixels = create_pixels(|index, sample| if index == 40 { 0 } else { (sample + 10000) * 10 });
    let image =
        TiffImage::new(&pixels, 1).with_short(Tag::PhotometricInterpretation, 2).with_text(Tag::GdalNodata, "0");
    let map = MapFixture::from_tiff(image.with_geokeys(&[])).load();
    map.assert_no_diagnostic().assert_heights(|index, sample| if index == 40 { BASE } else { sample });
}

#[test]
fn color_picture_is_an_error() {
    create_png(|_, sample| sample * 5000).load().assert_diagnostic(&["error", "`encoding`"]);
}
