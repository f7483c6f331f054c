//! Voids that are marked by a mask or an alpha band.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use tiff::tags::Tag;

use crate::heightmap_fixtures::{MapFixture, SIDE, SIZE, TiffImage, encode_tiff, generate_samples};
use crate::heightmap_maps::{BASE, png16_file};

fn is_void(index: usize) -> bool {
    index % 5 == 2 || index.is_multiple_of(11)
}

fn get_masked_height(index: usize, sample: f64) -> f64 {
    if is_void(index) { BASE } else { sample }
}

fn create_alpha<T: From<u8>>() -> Vec<T> {
    (0..SIDE * SIDE).map(|index| if is_void(index) { 0 } else { 255 }.into()).collect()
}

fn create_internal_mask() -> TiffImage {
    let pack_byte = |alphas: &[u8]| alphas.iter().enumerate().map(|(bit, alpha)| alpha & (0x80 >> bit)).sum();
    let bits = create_alpha().chunks(SIDE).flat_map(|row| row.chunks(8).map(pack_byte)).collect();
    TiffImage { planes: vec![bits], pixel_bits: 1, ..TiffImage::default() }
        .with_short(Tag::NewSubfileType, 4)
        .with_short(Tag::PhotometricInterpretation, 4)
}

fn create_image() -> TiffImage {
    TiffImage::new(&generate_samples(), 2).with_geokeys(&[])
}

#[test]
fn internal_mask_marks_voids_in_every_layout() {
    let floats: Vec<f32> = generate_samples().into_iter().map(f32::from).collect();
    let overview = create_image().with_short(Tag::NewSubfileType, 1);
    for image in [create_image(), TiffImage::new(&floats, 3).with_geokeys(&[])] {
        for (is_tiled, is_bigtiff) in [(false, false), (true, false), (true, true)] {
            let images = [image.clone(), overview.clone(), create_internal_mask()];
            let file = encode_tiff(&images.map(|image| TiffImage { is_tiled, ..image }), is_bigtiff);
            MapFixture::new("map.tif", file).load().assert_no_diagnostic().assert_heights(get_masked_height);
        }
    }
}

#[test]
fn mask_combines_with_no_data_value() {
    let no_data = generate_samples()[1];
    let image = create_image().with_text(Tag::GdalNodata, &no_data.to_string());
    let map = MapFixture::new("map.tif", encode_tiff(&[image, create_internal_mask()], false)).load();
    map.assert_heights(|index, sample| if sample == no_data.into() { BASE } else { get_masked_height(index, sample) });
}

#[test]
fn mask_keeps_samples_at_both_limits_of_their_type() {
    let samples: Vec<u8> = (0..SIDE * SIDE).map(|index| (index % 2 * 255) as u8).collect();
    let file = encode_tiff(&[TiffImage::new(&samples, 1).with_geokeys(&[]), create_internal_mask()], false);
    let map = MapFixture::new("map.tif", file).load();
    map.assert_heights(|index, _| get_masked_height(index, (index % 2 * 100) as f64));
}

#[test]
fn truncated_mask_is_reported() {
    let file = encode_tiff(&[create_image(), create_internal_mask()], false);
    for length in create_image().encode().len()..file.len() {
        let map = MapFixture::new("map.tif", file[..length].to_vec()).load();
        map.assert_diagnostic(&["damaged"]);
    }
}

#[test]
fn external_mask_marks_voids_of_tiff_and_png() {
    let mask = TiffImage::new(&create_alpha::<u8>(), 1).encode();
    let tiff = MapFixture::from_tiff(create_image()).with_file("map.tif.msk", mask.clone());
    tiff.load().assert_no_diagnostic().assert_heights(get_masked_height);
    let rgb: Vec<u16> = generate_samples().into_iter().flat_map(|sample| [sample as u16; 3]).collect();
    let png = MapFixture::new("map.png", png16_file(SIZE, png::ColorType::Rgb, &rgb)).with_file("map.png.msk", mask);
    let png = png.with_region().with_settings(|settings| settings.max_height = 65535.0);
    png.load().assert_no_diagnostic().assert_heights(get_masked_height);
}

#[test]
fn unusable_external_mask_is_an_error() {
    let invalid = MapFixture::from_tiff(create_image()).with_file("map.tif.msk", "text");
    invalid.load().assert_diagnostic(&["error", "map.tif.msk"]);
    let mask = TiffImage::new(&create_alpha::<u8>(), 1).encode();
    let smaller = MapFixture::new("map.r16", vec![0; 8]).with_file("map.r16.msk", mask);
    smaller.load().assert_diagnostic(&["error", "mask is 21 by 21", "2 by 2"]);
}

#[test]
fn alpha_band_marks_voids_when_interleaved_or_planar() {
    let pixels: Vec<i16> = generate_samples().into_iter().zip(create_alpha()).flat_map(<[i16; 2]>::from).collect();
    let interleaved = TiffImage::new(&pixels, 2).with_geokeys(&[]);
    let planes = [generate_samples(), create_alpha()].map(|plane| bytemuck::cast_slice(&plane).to_vec()).to_vec();
    let planar = TiffImage { planes, pixel_bits: 16, ..interleaved.clone() }.with_short(Tag::PlanarConfiguration, 2);
    for image in [interleaved, planar] {
        for is_tiled in [false, true] {
            let load = |kind| {
                MapFixture::from_tiff(TiffImage { is_tiled, ..image.clone() }.with_short(Tag::ExtraSamples, kind))
                    .load()
            };
            load(2).assert_no_diagnostic().assert_heights(get_masked_height);
            load(0).assert_no_diagnostic().assert_heights(|_, sample| sample);
        }
    }
}

#[test]
fn exr_alpha_marks_voids_unless_it_is_all_zero() {
    let load = |alpha: Vec<f32>| {
        let heights = generate_samples().into_iter().map(f32::from).collect();
        let channels =
            [("Y", heights), ("A", alpha)].map(|(name, samples)| AnyChannel::new(name, FlatSamples::F32(samples)));
        let mut file = Cursor::new(Vec::new());
        let image = Image::from_channels((SIDE, SIDE), AnyChannels::sort(channels.into_iter().collect()));
        image.write().non_parallel().to_buffered(&mut file).unwrap();
        MapFixture::new("map.exr", file.into_inner()).with_region().load()
    };
    load(create_alpha()).assert_no_diagnostic().assert_heights(get_masked_height);
    load(vec![0.0; SIDE * SIDE]).assert_no_diagnostic().assert_heights(|_, sample| sample);
}
