//! Writes TIFFs tag by tag, and loads files with sidecars while recording their diagnostics.

use std::io::Cursor;
use std::sync::Arc;

use celestial_core::planet::source::heightmap::{
    ByteOrder, Cancel, Elevation, Extent, Heightmap, HeightmapSettings, HeightmapSurface, ReadOptions, Sidecar,
    find_sidecars,
};
use fastrand::Rng;
use parking_lot::Mutex;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use crate::heightmap_maps::{BASE, Plain, height_at};
use crate::random::EARTH;

/// Not a multiple of 8 or of the tile size, so that rows of bits and tiles have padding.
pub const SIDE: usize = 21;
pub const SIZE: [usize; 2] = [SIDE, SIDE];
const TILE_SIDE: usize = 16;
/// In degrees.
pub const STEP: f64 = 0.25;
pub const REGION: Extent = Extent { west: 10.0, south: 40.0, width: 5.25, height: 5.25 };

/// Random integers from 100 to 3,000, north row first.
pub fn generate_samples() -> Vec<i16> {
    let mut rng = Rng::with_seed(7);
    (0..SIDE * SIDE).map(|_| rng.i16(100..3000)).collect()
}

/// One image of a TIFF, with uncompressed samples in native byte order.
#[derive(Clone, Default)]
pub struct TiffImage {
    /// One for interleaved bands, or else one per band.
    pub planes: Vec<Vec<u8>>,
    /// Of one pixel in one plane.
    pub pixel_bits: usize,
    pub is_tiled: bool,
    pub shorts: Vec<(Tag, Vec<u16>)>,
    pub doubles: Vec<(Tag, Vec<f64>)>,
    pub texts: Vec<(Tag, String)>,
}

impl TiffImage {
    /// `sample_format` is 1 for unsigned integers, 2 for signed integers and 3 for floats.
    pub fn new<T: bytemuck::Pod>(samples: &[T], sample_format: u16) -> Self {
        let (band_count, bit_depth) = (samples.len() / (SIDE * SIDE), 8 * size_of::<T>());
        let planes = vec![bytemuck::cast_slice(samples).to_vec()];
        Self { planes, pixel_bits: band_count * bit_depth, ..Self::default() }
            .with_short(Tag::SamplesPerPixel, band_count as u16)
            .with_short(Tag::BitsPerSample, bit_depth as u16)
            .with_short(Tag::SampleFormat, sample_format)
            .with_short(Tag::PhotometricInterpretation, 1)
    }

    /// Replaces any earlier value of `tag`.
    pub fn with_short(mut self, tag: Tag, value: u16) -> Self {
        self.shorts.push((tag, vec![value]));
        self
    }

    pub fn with_text(mut self, tag: Tag, text: &str) -> Self {
        self.texts.push((tag, text.into()));
        self
    }

    /// Writes `GDAL_METADATA`, from roles and values of the first band.
    pub fn with_band_items(self, items: &[(&str, &str)]) -> Self {
        let format_item = |(role, value): &(&str, &str)| format!(r#"<Item sample="0" role="{role}">{value}</Item>"#);
        let items: String = items.iter().map(format_item).collect();
        self.with_text(Tag::Unknown(42112), &format!("<GDALMetadata>{items}</GDALMetadata>"))
    }

    /// Locates the image at [`REGION`]. `keys` are the IDs and values of further GeoKeys.
    pub fn with_geokeys(mut self, keys: &[[u16; 2]]) -> Self {
        let header = [1, 1, 1, keys.len() as u16 + 1, 1024, 0, 1, 2];
        let entries = keys.iter().flat_map(|&[id, value]| [id, 0, 1, value]);
        self.shorts.push((Tag::GeoKeyDirectoryTag, header.into_iter().chain(entries).collect()));
        self.with_z_scaling(0.0, 0.0, 0.0)
    }

    pub fn with_z_scaling(mut self, scale: f64, raster_z: f64, model_z: f64) -> Self {
        let tiepoint = vec![0.0, 0.0, raster_z, REGION.west, REGION.south + REGION.height, model_z];
        self.doubles.extend([(Tag::ModelPixelScaleTag, vec![STEP, STEP, scale]), (Tag::ModelTiepointTag, tiepoint)]);
        self
    }

    /// Locates the image at [`REGION`], on a sphere of `radius` meters.
    pub fn with_body_radius(self, radius: f64) -> Self {
        let mut image = self.with_geokeys(&[]);
        image.shorts.push((Tag::GeoKeyDirectoryTag, vec![1, 1, 0, 2, 1024, 0, 1, 2, 2057, 34736, 1, 1]));
        image.doubles.push((Tag::GeoDoubleParamsTag, vec![0.0, radius]));
        image
    }

    pub fn encode(self) -> Vec<u8> {
        encode_tiff(&[self], false)
    }

    /// One strip per plane, or tiles that are padded with zeros.
    fn split_chunks(&self) -> Vec<Vec<u8>> {
        if !self.is_tiled {
            return self.planes.clone();
        }
        let (row_bytes, tile_row_bytes) = ((SIDE * self.pixel_bits).div_ceil(8), TILE_SIDE * self.pixel_bits / 8);
        let mut tiles = Vec::new();
        for band in self.planes.iter().flat_map(|plane| plane.chunks(TILE_SIDE * row_bytes)) {
            for column in 0..SIDE.div_ceil(TILE_SIDE) {
                let mut tile = vec![0; TILE_SIDE * tile_row_bytes];
                for (target, row) in tile.chunks_mut(tile_row_bytes).zip(band.chunks(row_bytes)) {
                    let source = row.chunks(tile_row_bytes).nth(column).unwrap();
                    target[..source.len()].copy_from_slice(source);
                }
                tiles.push(tile);
            }
        }
        tiles
    }

    fn write<K: TiffKind>(&self, mut directory: DirectoryEncoder<&mut Cursor<Vec<u8>>, K>) {
        let chunks = self.split_chunks();
        let offsets: Vec<u32> = chunks.iter().map(|chunk| directory.write_data(&chunk[..]).unwrap() as u32).collect();
        let byte_counts: Vec<u32> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
        let mut lengths = vec![(Tag::ImageWidth, SIDE), (Tag::ImageLength, SIDE)];
        let mut chunk_tags = [Tag::StripOffsets, Tag::StripByteCounts];
        if self.is_tiled {
            lengths.extend([(Tag::TileWidth, TILE_SIDE), (Tag::TileLength, TILE_SIDE)]);
            chunk_tags = [Tag::TileOffsets, Tag::TileByteCounts];
        }
        directory.write_tag(chunk_tags[0], &offsets[..]).unwrap();
        directory.write_tag(chunk_tags[1], &byte_counts[..]).unwrap();
        lengths.iter().for_each(|&(tag, length)| directory.write_tag(tag, length as u16).unwrap());
        self.shorts.iter().for_each(|(tag, values)| directory.write_tag(*tag, &values[..]).unwrap());
        self.doubles.iter().for_each(|(tag, values)| directory.write_tag(*tag, &values[..]).unwrap());
        self.texts.iter().for_each(|(tag, text)| directory.write_tag(*tag, text.as_str()).unwrap());
        directory.finish().unwrap();
    }
}

pub fn encode_tiff(images: &[TiffImage], is_bigtiff: bool) -> Vec<u8> {
    fn encode<K: TiffKind>(images: &[TiffImage]) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::<_, K>::new_generic(&mut file).unwrap();
        images.iter().for_each(|image| image.write(encoder.image_directory().unwrap()));
        file.into_inner()
    }
    if is_bigtiff { encode::<TiffKindBig>(images) } else { encode::<TiffKindStandard>(images) }
}

/// A file, the other files in its directory, and the settings to load it with.
#[derive(Clone)]
pub struct MapFixture {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub other_files: Vec<(&'static str, Vec<u8>)>,
    pub byte_order: ByteOrder,
    pub settings: HeightmapSettings,
    pub planet_radius: f64,
}

impl MapFixture {
    pub fn new(name: &'static str, bytes: Vec<u8>) -> Self {
        let (byte_order, settings) = Default::default();
        Self { name, bytes, other_files: Vec::new(), byte_order, settings, planet_radius: EARTH }
    }

    pub fn from_tiff(image: TiffImage) -> Self {
        Self::new("map.tif", image.encode())
    }

    pub fn with_file(mut self, name: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        self.other_files.push((name, bytes.into()));
        self
    }

    pub fn with_settings(mut self, edit: impl FnOnce(&mut HeightmapSettings)) -> Self {
        edit(&mut self.settings);
        self
    }

    pub fn with_region(self) -> Self {
        self.with_settings(|settings| settings.region = Some(REGION))
    }

    pub fn load(&self) -> LoadedMap {
        let find_file = |path: &str| self.other_files.iter().find(|(name, _)| *name == path);
        let read_sidecar =
            |(kind, path): (_, String)| Sidecar { kind, bytes: find_file(&path).unwrap().1.clone(), path };
        let sidecars = find_sidecars(self.name, |path| find_file(path).is_some()).into_iter().map(read_sidecar);
        let options = ReadOptions { byte_order: self.byte_order, sidecars: sidecars.collect() };
        let elevation = Elevation::read_with_options(self.name, Cursor::new(&self.bytes), &options, &Cancel::default());
        let diagnostics = Arc::new(Mutex::new(Vec::new()));
        let create_callback = |severity: &'static str| {
            let diagnostics = diagnostics.clone();
            Box::new(move |cause: &str| diagnostics.lock().push(format!("{severity}: {cause}")))
        };
        let record_error = create_callback("error");
        let map = Heightmap {
            elevation: Arc::new(elevation.map(Arc::new).into()),
            colors: None,
            settings: self.settings,
            base: Arc::new(Plain),
            on_failure: Box::new(move |error| record_error(error.message())),
        };
        let surface =
            HeightmapSurface::new(map, self.planet_radius, 0.5).with_warning_callback(create_callback("warning"));
        height_at(&surface, 0.0, 0.0);
        let diagnostics = diagnostics.lock().clone();
        LoadedMap { surface, diagnostics }
    }
}

pub struct LoadedMap {
    pub surface: HeightmapSurface,
    pub diagnostics: Vec<String>,
}

impl LoadedMap {
    /// Checks the center of each pixel of [`REGION`], and the base outside it.
    /// `expected` takes the pixel's index and its value in [`generate_samples`].
    #[track_caller]
    pub fn assert_heights(&self, expected: impl Fn(usize, f64) -> f64) -> &Self {
        for (index, sample) in generate_samples().into_iter().enumerate() {
            let [x, y] = [index % SIDE, index / SIDE].map(|pixel| (pixel as f64 + 0.5) * STEP);
            let actual = height_at(&self.surface, REGION.south + REGION.height - y, REGION.west + x);
            let (expected, diagnostics) = (expected(index, sample.into()), &self.diagnostics);
            assert!((actual - expected).abs() < 1e-3, "pixel {index} is {actual}, not {expected}: {diagnostics:?}");
        }
        assert_eq!(height_at(&self.surface, -30.0, -100.0), BASE, "outside the region");
        self
    }

    #[track_caller]
    pub fn assert_no_diagnostic(&self) -> &Self {
        assert!(self.diagnostics.is_empty(), "{:?}", self.diagnostics);
        self
    }

    /// Checks that there is exactly one diagnostic, and that it contains all of `parts`.
    #[track_caller]
    pub fn assert_diagnostic(&self, parts: &[&str]) -> &Self {
        let is_match = matches!(&self.diagnostics[..], [text] if parts.iter().all(|part| text.contains(part)));
        assert!(is_match, "expected {parts:?} in {:?}", self.diagnostics);
        self
    }
}
