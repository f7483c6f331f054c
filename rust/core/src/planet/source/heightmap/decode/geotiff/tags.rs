//! Metadata from the tags of OGC GeoTIFF 1.1 and of GDAL.

use std::io::{Read, Seek};

use tiff::decoder::Decoder;
use tiff::tags::{Tag, ValueBuffer};

use crate::planet::source::heightmap::decode::metadata::{Crs, Grid, Metadata, Projection, Scaling, epsg, gdal};

const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const ANGULAR_UNITS_KEY: u16 = 2054;
const SEMI_MAJOR_AXIS_KEY: u16 = 2057;
const PROJECTED_CRS_KEY: u16 = 3072;
const VERTICAL_CRS_KEY: u16 = 4096;
const VERTICAL_CITATION_KEY: u16 = 4097;
const VERTICAL_UNITS_KEY: u16 = 4099;

const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const UNDEFINED: u16 = 0;
const USER_DEFINED: u16 = 32767;

pub(super) fn read_metadata(decoder: &mut Decoder<impl Read + Seek>) -> Metadata {
    let [matrix, tiepoint, pixel_scale] = [Tag::ModelTransformationTag, Tag::ModelTiepointTag, Tag::ModelPixelScaleTag]
        .map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
    let keys = GeoKeys {
        directory: decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        doubles: decoder.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
        text: read_text(decoder, Tag::GeoAsciiParamsTag),
    };
    let mut metadata = Metadata {
        grid: parse_grid(&matrix, &tiepoint, &pixel_scale),
        is_pixel_point: keys.find_short(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT),
        crs: keys.parse_crs(),
        no_data: read_text(decoder, Tag::GdalNodata).trim().parse().ok(),
        ..Metadata::default()
    };
    // With a vertical CRS, GDAL stores the scale and offset as the Z of these tags, and not in GDAL_METADATA.
    if let (&[_, _, raster_z, _, _, model_z, ..], &[_, _, scale, ..]) = (&tiepoint[..], &pixel_scale[..])
        && keys.find_short(VERTICAL_CRS_KEY).is_some()
        && scale != 0.0
    {
        let scaling = Scaling { scale, offset: model_z - raster_z * scale };
        metadata.scaling = (scaling != Scaling::IDENTITY).then_some(scaling);
    }
    gdal::parse_tiff_metadata(&read_text(decoder, GDAL_METADATA)).or(metadata)
}

/// Empty if the tag is absent. Bytes that are not UTF-8, as in a Latin-1 description, are replaced.
fn read_text(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> String {
    let mut buffer = ValueBuffer::empty(tiff::tags::Type::ASCII);
    match decoder.image_ifd().find_tag_buf(tag, &mut buffer) {
        Ok(_) => String::from_utf8_lossy(buffer.as_bytes()).split('\0').next().unwrap_or_default().into(),
        Err(_) => String::new(),
    }
}

fn parse_grid(matrix: &[f64], tiepoint: &[f64], pixel_scale: &[f64]) -> Option<Grid> {
    match (matrix, tiepoint, pixel_scale) {
        (&[step_x, skew_x, _, x, skew_y, step_y, _, y, ..], ..) => {
            Some(Grid::from_geotransform([x, step_x, skew_x, y, skew_y, step_y]))
        }
        (_, &[column, row, _, x, y, ..], &[width, height, ..]) => {
            Some(Grid::from_geotransform([x - column * width, width, 0.0, y + row * height, 0.0, -height]))
        }
        (_, &[_, _, _, x, y, ..], _) => Some(Grid { origin: [x, y], step: [0.0; 2], is_rotated: true }),
        _ => None,
    }
}

struct GeoKeys {
    directory: Vec<u16>,
    doubles: Vec<f64>,
    text: String,
}

impl GeoKeys {
    /// Returns the count and the value or offset of a key that is stored in the tag `location`, or inline for 0.
    fn find_entry(&self, id: u16, location: u16) -> Option<(usize, u16)> {
        let mut entries = self.directory.as_chunks().0.iter().skip(1);
        entries.find_map(|&[key, tag, count, value]| (key == id && tag == location).then_some((count.into(), value)))
    }

    fn find_short(&self, id: u16) -> Option<u16> {
        Some(self.find_entry(id, 0)?.1)
    }

    fn find_epsg_code(&self, id: u16) -> Option<u16> {
        self.find_short(id).filter(|&code| code != UNDEFINED && code != USER_DEFINED)
    }

    fn find_double(&self, id: u16) -> Option<f64> {
        let (_, index) = self.find_entry(id, Tag::GeoDoubleParamsTag.to_u16())?;
        self.doubles.get(usize::from(index)).copied()
    }

    fn find_text(&self, id: u16) -> Option<&str> {
        let (length, start) = self.find_entry(id, Tag::GeoAsciiParamsTag.to_u16())?;
        self.text.get(start.into()..)?.get(..length)
    }

    fn parse_crs(&self) -> Crs {
        let is_projected = match self.find_short(MODEL_TYPE_KEY) {
            Some(model) => Some(model != MODEL_GEOGRAPHIC),
            None => self.find_short(PROJECTED_CRS_KEY).map(|_| true),
        };
        let projection = is_projected.map(|is_projected| match self.find_short(ANGULAR_UNITS_KEY) {
            _ if is_projected => {
                Projection::Projected(self.find_epsg_code(PROJECTED_CRS_KEY).map(|code| format!("EPSG:{code}")))
            }
            // Radians, arc-minutes, arc-seconds, grads and gons.
            Some(9101 | 9103..=9106) => Projection::OtherAngularUnit,
            _ => Projection::Degrees,
        });
        let vertical_code = self.find_epsg_code(VERTICAL_CRS_KEY);
        let axis = vertical_code.and_then(epsg::find_vertical_axis);
        let is_cited_as_depth =
            self.find_text(VERTICAL_CITATION_KEY).is_some_and(|name| name.to_lowercase().contains("depth"));
        Crs {
            projection,
            body_radius: self.find_double(SEMI_MAJOR_AXIS_KEY),
            vertical_unit_code: self.find_epsg_code(VERTICAL_UNITS_KEY),
            vertical_unit: axis.map(|axis| axis.meters_per_unit),
            is_depth: axis.map(|axis| axis.is_depth).or(is_cited_as_depth.then_some(true)),
            unknown_vertical_code: vertical_code.filter(|_| axis.is_none()),
        }
    }
}
