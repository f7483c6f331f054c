//! Elevation files made in memory, and the surfaces that they give.

use std::io::Cursor;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::planet::geometry::Points;
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::heightmap::{
    Cancel, Elevation, Extent, Heightmap, HeightmapSettings, HeightmapSurface,
};
use glam::DVec3;
use tiff::encoder::colortype::ColorType;
use tiff::encoder::{Compression, TiffEncoder, TiffKind, TiffValue};
use tiff::tags::Tag;

use crate::random::EARTH;

/// The height of [`Plain`], which no map in these tests has.
pub const BASE: f64 = -777.0;

pub struct Plain;

impl Surface for Plain {
    fn heights(&self, _: Points, heights: &mut [f64]) -> Result<(), Error> {
        heights.fill(BASE);
        Ok(())
    }

    fn swing(&self, _: f64) -> f64 {
        0.0
    }
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Elevation, Error> {
    Elevation::read(name, Cursor::new(bytes), &Cancel::default())
}

/// Over [`Plain`], on an Earth. Using it panics if the map cannot be shown.
pub fn surface(name: &str, bytes: &[u8], settings: HeightmapSettings) -> HeightmapSurface {
    let (elevation, name) = (Arc::new(read(name, bytes).map(Arc::new).into()), name.to_owned());
    let on_failure = Box::new(move |cause: &celestial_core::Error| panic!("{name}: {cause}"));
    HeightmapSurface::new(
        Heightmap { elevation, colors: None, settings, base: Arc::new(Plain), on_failure },
        EARTH,
        0.5,
    )
}

/// A 16-bit shade is then so many metres.
pub fn metre_shades(region: Option<Extent>) -> HeightmapSettings {
    HeightmapSettings { max_height: 65535.0, region, ..Default::default() }
}

pub fn direction_at(latitude: f64, longitude: f64) -> DVec3 {
    let (latitude, longitude) = (latitude.to_radians(), longitude.to_radians());
    DVec3::new(longitude.sin() * latitude.cos(), latitude.sin(), longitude.cos() * latitude.cos())
}

pub fn height_toward(surface: &dyn Surface, direction: DVec3) -> f64 {
    surface.heights_of(&[direction.normalize()].into_iter().collect()).unwrap()[0]
}

pub fn height_at(surface: &dyn Surface, latitude: f64, longitude: f64) -> f64 {
    height_toward(surface, direction_at(latitude, longitude))
}

pub fn png_file(size: [usize; 2], bytes: &[u8], set_up: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0] as u32, size[1] as u32);
    set_up(&mut encoder);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

pub fn png16_file(size: [usize; 2], color: png::ColorType, samples: &[u16]) -> Vec<u8> {
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    png_file(size, &bytes, |encoder| {
        encoder.set_color(color);
        encoder.set_depth(png::BitDepth::Sixteen);
    })
}

#[derive(Clone, Copy, Default)]
pub struct GeoTags {
    /// The longitude and latitude of the first pixel, then the degrees east and south to the next.
    pub grid: Option<[f64; 4]>,
    pub is_point: bool,
    pub void: Option<&'static str>,
    pub metadata: Option<&'static str>,
}

pub fn tiff_file<C: ColorType, K: TiffKind>(size: [usize; 2], samples: &[C::Inner], tags: GeoTags) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut file).unwrap().with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<C>(size[0] as u32, size[1] as u32).unwrap();
    image.rows_per_strip(2).unwrap();
    let directory = image.encoder();
    if let Some([x, y, across, down]) = tags.grid {
        let keys = [1u16, 1, 0, 2, 1024, 0, 1, 2, 1025, 0, 1, 1 + u16::from(tags.is_point)];
        directory.write_tag::<&[f64]>(Tag::ModelPixelScaleTag, &[across, down, 0.0]).unwrap();
        directory.write_tag::<&[f64]>(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0]).unwrap();
        directory.write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &keys).unwrap();
    }
    for (tag, text) in [(Tag::GdalNodata, tags.void), (Tag::Unknown(42112), tags.metadata)] {
        text.inspect(|text| directory.write_tag::<&str>(tag, text).unwrap());
    }
    image.write_data(samples).unwrap();
    file.into_inner()
}
