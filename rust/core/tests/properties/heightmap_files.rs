use std::io::Cursor;

use celestial_core::planet::source::Surface;
use celestial_core::planet::source::heightmap::{Extent, HeightmapSettings};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use fastrand::Rng;
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use tiff::encoder::colortype::{Gray16, Gray32Float, Gray64Float, GrayI16, GrayI32, RGBA16};
use tiff::encoder::{TiffEncoder, TiffKindBig as Big, TiffKindStandard as Standard};
use tiff::tags::Tag;

use crate::heightmap_maps::{BASE, GeoTags, height_at, metre_shades, png_file, png16_file, read, surface, tiff_file};

const SIDE: usize = 7;
const SIZE: [usize; 2] = [SIDE, SIDE];
/// A degree to a pixel, across the date line.
const REGION: Extent = Extent { west: 177.0, south: -20.0, width: 7.0, height: 7.0 };
const FIRST_CENTRE: [f64; 2] = [177.5, -13.5];
const PLACED: GeoTags = GeoTags { grid: Some([177.0, -13.0, 1.0, 1.0]), is_point: false, void: None, metadata: None };

fn heights() -> Vec<u16> {
    let mut rng = Rng::with_seed(1);
    (0..SIDE * SIDE).map(|_| rng.u16(..8000)).collect()
}

fn each<T, const N: usize>(pixel: impl Fn(u16) -> [T; N]) -> Vec<T> {
    heights().into_iter().flat_map(pixel).collect()
}

fn assert_pixels(name: &str, map: &dyn Surface, first: [f64; 2], step: f64, expected: impl Fn(usize, f64) -> f64) {
    for (index, height) in heights().into_iter().enumerate() {
        let found = height_at(map, first[1] - (index / SIDE) as f64 * step, first[0] + (index % SIDE) as f64 * step);
        let expected = expected(index, height.into());
        assert!((found - expected).abs() < 1e-2, "{name}: pixel {index} is {found}, not {expected}");
    }
}

fn exr_file(channels: &[&str], value: impl Fn(u16) -> f32) -> Vec<u8> {
    let channel = |&name: &&str| {
        AnyChannel::new(name, FlatSamples::F32(each(|height| [if name == "A" { 1.0 } else { value(height) }])))
    };
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_channels((SIDE, SIDE), AnyChannels::sort(channels.iter().map(channel).collect()));
    image.write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

/// The same [`heights`], in every form that needs a region.
fn unplaced_files() -> Vec<(&'static str, Vec<u8>)> {
    let rgb = |code: fn(u32) -> u32| each(|height| code(height.into()).to_be_bytes()).into_iter();
    let rgb = |code| rgb(code).enumerate().filter(|(at, _)| at % 4 > 0).map(|(_, byte)| byte).collect::<Vec<u8>>();
    let (terrarium, terrain_rgb) = (rgb(|height| (height + 32768) * 256), rgb(|height| (height + 10000) * 10));
    let indices: Vec<u8> = (0..(SIDE * SIDE) as u8).collect();
    let palette = png_file(SIZE, &indices, |encoder| {
        encoder.set_color(Indexed);
        encoder.set_palette(terrarium.clone());
    });
    let (none, opaque) = (GeoTags::default(), each(|height| [height, height, height, u16::MAX]));
    vec![
        ("grey.png", png16_file(SIZE, Grayscale, &heights())),
        ("Crête nord (1).PNG", png16_file(SIZE, GrayscaleAlpha, &each(|height| [height, u16::MAX]))),
        ("rgb.png", png16_file(SIZE, Rgb, &each(|height| [height; 3]))),
        ("rgba.png", png16_file(SIZE, Rgba, &opaque)),
        ("a png.tif", png16_file(SIZE, Grayscale, &heights())),
        ("terrarium.png", png_file(SIZE, &terrarium, |encoder| encoder.set_color(Rgb))),
        ("terrain-rgb.png", png_file(SIZE, &terrain_rgb, |encoder| encoder.set_color(Rgb))),
        ("palette.png", palette),
        ("C:\\Maps\\HILLS.R16", each(u16::to_le_bytes)),
        ("grey.tiff", tiff_file::<Gray16, Standard>(SIZE, &heights(), none)),
        ("rgba.TIF", tiff_file::<RGBA16, Standard>(SIZE, &opaque, none)),
        ("metres.exr", exr_file(&["R", "G", "B", "A"], f32::from)),
        ("shades.exr", exr_file(&["A", "Y"], |height| f32::from(height) / 65535.0)),
    ]
}

/// Likewise, in every form that says where it lies.
fn placed_files() -> Vec<(&'static str, Vec<u8>)> {
    let signed = each(|height| [height as i16]);
    let with_grid = |grid, is_point| GeoTags { grid: Some(grid), is_point, ..PLACED };
    let south_up: Vec<i16> = signed.chunks(SIDE).rev().flatten().copied().collect();
    let scale = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-100</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#;
    let scaled = GeoTags { metadata: Some(scale), ..PLACED };
    vec![
        ("i16.tif", tiff_file::<GrayI16, Standard>(SIZE, &signed, PLACED)),
        ("u16.tif", tiff_file::<Gray16, Standard>(SIZE, &heights(), PLACED)),
        ("big.tif", tiff_file::<Gray32Float, Big>(SIZE, &each(|height| [height.into()]), PLACED)),
        ("f64.tif", tiff_file::<Gray64Float, Standard>(SIZE, &each(|height| [height.into()]), PLACED)),
        ("west.tif", tiff_file::<GrayI16, Standard>(SIZE, &signed, with_grid([-183.0, -13.0, 1.0, 1.0], false))),
        ("points.tif", tiff_file::<GrayI16, Standard>(SIZE, &signed, with_grid([177.5, -13.5, 1.0, 1.0], true))),
        ("south up.tif", tiff_file::<GrayI16, Standard>(SIZE, &south_up, with_grid([177.0, -20.0, 1.0, -1.0], false))),
        ("scaled.tif", tiff_file::<GrayI32, Standard>(SIZE, &each(|height| [i32::from(height) * 2 + 200]), scaled)),
    ]
}

#[test]
fn every_way_to_save_a_map_gives_the_same_heights() {
    for (files, region) in [(unplaced_files(), Some(REGION)), (placed_files(), None)] {
        for (name, bytes) in files {
            assert_pixels(name, &surface(name, &bytes, metre_shades(region)), FIRST_CENTRE, 1.0, |_, height| height);
        }
    }
}

#[test]
fn an_srtm_tile_lies_where_its_name_says() {
    for (name, north_west) in [
        ("N44W072.hgt", [-72.0, 45.0]),
        ("n10/s09e179.SRTMGL1.HGT", [179.0, -8.0]),
        ("été N00E006 (1).hgt", [6.0, 1.0]),
    ] {
        let map = surface(name, &each(u16::to_be_bytes), HeightmapSettings::default());
        assert_pixels(name, &map, north_west, 1.0 / (SIDE - 1) as f64, |_, height| height);
    }
}

#[test]
fn a_globe_may_start_at_any_longitude() {
    let samples: Vec<i16> = (0..36 * 18).map(|index| index % 36 * 10).collect();
    let tags = GeoTags { grid: Some([0.0, 90.0, 10.0, 10.0]), ..PLACED };
    let map = surface("0-360.tif", &tiff_file::<GrayI16, Standard>([36, 18], &samples, tags), Default::default());
    for (longitude, expected) in [(5.0, 0.0), (180.0, 175.0), (-85.0, 270.0), (-5.0, 350.0), (0.0, 175.0)] {
        assert!((height_at(&map, 12.0, longitude) - expected).abs() < 1e-6, "at {longitude}");
    }
}

#[test]
fn the_base_shows_where_there_is_no_data() {
    let hole = heights()[17];
    let floats = |void: f32| each(|height| [if height == hole { void } else { height.into() }]);
    let marked = |void| GeoTags { void: Some(void), ..PLACED };
    let alpha = each(|height| [height, if height == hole { 0 } else { u16::MAX }]);
    for (name, bytes) in [
        ("declared.tif", tiff_file::<Gray32Float, Standard>(SIZE, &floats(-9999.0), marked("-9999"))),
        ("nan.tif", tiff_file::<Gray32Float, Standard>(SIZE, &floats(f32::NAN), marked("nan"))),
        ("undeclared.tif", tiff_file::<Gray32Float, Standard>(SIZE, &floats(f32::MIN), PLACED)),
        ("alpha.png", png16_file(SIZE, GrayscaleAlpha, &alpha)),
    ] {
        let map = surface(name, &bytes, metre_shades(Some(REGION)));
        assert_pixels(name, &map, FIRST_CENTRE, 1.0, |index, height| if index == 17 { BASE } else { height });
    }
}

#[test]
fn the_strips_that_a_sparse_tiff_leaves_out_have_no_data() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let offset = directory.write_data(&heights()[..4 * SIDE]).unwrap() as u32;
    for (tag, value) in [
        (Tag::ImageWidth, SIDE as u16),
        (Tag::ImageLength, SIDE as u16),
        (Tag::BitsPerSample, 16),
        (Tag::PhotometricInterpretation, 1),
        (Tag::RowsPerStrip, 4),
    ] {
        directory.write_tag(tag, value).unwrap();
    }
    directory.write_tag(Tag::StripOffsets, &[offset, 0][..]).unwrap();
    directory.write_tag(Tag::StripByteCounts, &[8 * SIDE as u32, 0][..]).unwrap();
    directory.write_tag(Tag::GdalNodata, "65535").unwrap();
    directory.finish().unwrap();
    let map = surface("sparse.tif", file.get_ref(), metre_shades(Some(REGION)));
    assert_pixels("sparse", &map, FIRST_CENTRE, 1.0, |index, height| if index < 4 * SIDE { height } else { BASE });
}

#[test]
#[should_panic(expected = "degrees apart. Set `region`")]
fn a_tiff_whose_pixels_have_no_size_needs_a_region() {
    let tags = GeoTags { grid: Some([177.0, -13.0, 1e-300, 1.0]), ..PLACED };
    let map = surface("thin.tif", &tiff_file::<Gray16, Standard>(SIZE, &heights(), tags), Default::default());
    height_at(&map, -14.0, 177.0);
}

#[test]
fn a_tiff_whose_scale_would_overflow_is_refused() {
    for metadata in [r#"<Item role="scale">1e300</Item>"#, r#"<Item role="offset">-1e39</Item>"#] {
        let file = tiff_file::<Gray16, Standard>(SIZE, &heights(), GeoTags { metadata: Some(metadata), ..PLACED });
        assert!(read("scaled.tif", &file).is_err_and(|cause| cause.message().contains("scale or offset")));
    }
}

#[test]
fn a_tiff_that_claims_tiles_larger_than_memory_fails_without_aborting() {
    for (side, tile, bands) in [(32_768, [32_768; 2], 4), (4, [u32::MAX, 16], 64)] {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        let mut directory = encoder.image_directory().unwrap();
        let sizes =
            [(Tag::ImageWidth, side), (Tag::ImageLength, side), (Tag::TileWidth, tile[0]), (Tag::TileLength, tile[1])];
        for (tag, value) in sizes.into_iter().chain([(Tag::TileOffsets, 8), (Tag::TileByteCounts, 8)]) {
            directory.write_tag::<u32>(tag, value).unwrap();
        }
        let floats = [(Tag::BitsPerSample, 64), (Tag::SampleFormat, 3), (Tag::Predictor, 3)];
        for (tag, value) in
            floats.into_iter().chain([(Tag::PhotometricInterpretation, 1), (Tag::SamplesPerPixel, bands)])
        {
            directory.write_tag::<u16>(tag, value).unwrap();
        }
        directory.finish().unwrap();
        let cause = read("boastful.tif", file.get_ref()).err().unwrap();
        assert!(["not free", "too large", "truncated"].iter().any(|part| cause.message().contains(part)), "{cause}");
    }
}

#[test]
fn a_file_cut_anywhere_fails_or_has_lost_no_height() {
    for (name, bytes) in unplaced_files().into_iter().chain(placed_files()) {
        // A headerless file that is cut to a square is another, valid, file.
        for length in (0..bytes.len()).filter(|length| !name.ends_with("R16") || length % 2 == 1) {
            if read(name, &bytes[..length]).is_ok() {
                let map = surface(name, &bytes[..length], metre_shades(Some(REGION)));
                assert_pixels(&format!("{name} cut at {length}"), &map, FIRST_CENTRE, 1.0, |_, height| height);
            }
        }
    }
}

#[test]
fn an_oversized_file_is_refused_from_its_header_with_the_limit() {
    let header_of = |width, height| {
        let mut file = Vec::new();
        let mut writer = png::Encoder::new(&mut file, width, height).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
        drop(writer);
        read("large.png", &file).err().unwrap()
    };
    for cause in [header_of(86_400, 43_200), header_of(40_000, 40_000), header_of(2_000_000_000, 1)] {
        assert!(cause.message().contains("too large") && cause.message().contains("65536"), "{cause}");
    }
    assert!(header_of(43_200, 21_600).message().contains("truncated"));
}
