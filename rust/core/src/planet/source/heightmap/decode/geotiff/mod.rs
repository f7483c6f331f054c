//! TIFF and BigTIFF: chooses the sample type and the units of the first image.

mod chunks;
mod photometric;
mod tags;

use std::io::{Read, Seek};

use tiff::decoder::DecodingSampleType;
use tiff::{ColorType, TiffError, TiffUnsupportedError};

use super::mask::Mask;
use super::picture::from_pixels;
use super::raster::Raster;
use super::{Cancel, Units, damaged, unsupported};
use crate::Error;
use crate::planet::source::heightmap::pyramid::{Half, Pyramid, Texel};
use chunks::ChunkReader;

pub(super) fn read(file: impl Read + Seek, raster: &mut Raster) -> Result<(Pyramid, Units), Error> {
    let mut reader = ChunkReader::open(file, raster.cancel)?;
    let metadata = tags::read_metadata(&mut reader.decoder);
    let (is_georeferenced, is_calibrated) = (metadata.grid.is_some(), metadata.is_calibrated());
    raster.add_embedded_metadata(metadata);

    let (channel_count, bit_depth) = match reader.decoder.colortype().map_err(describe_error)? {
        ColorType::Gray(bit_depth @ (8 | 16 | 32 | 64))
        | ColorType::Multiband { bit_depth: bit_depth @ (8 | 16 | 32 | 64), .. } => (1, bit_depth),
        ColorType::RGB(bit_depth @ (8 | 16 | 32 | 64)) => (3, bit_depth),
        ColorType::RGBA(bit_depth @ (8 | 16 | 32 | 64)) => (4, bit_depth),
        other => return Err(unsupported(format!("its pixels are {other:?}"))),
    };
    match reader.find_internal_mask() {
        Ok(Some(index)) => raster.add_mask(reader.read_internal_mask(index)?),
        Ok(None) => {}
        Err(error) => raster.metadata.warnings.push(format!(
            "a TIFF directory after the first is damaged ({error}), so a mask may be missing. Download or save it again"
        )),
    }
    // WhiteIsZero says how to display measurements, and does not change them.
    if is_calibrated || (is_georeferenced && bit_depth > 8) {
        reader.disable_inversion()?;
    }

    let (pyramid, units) = match reader.get_sample_type()? {
        Some(DecodingSampleType::U8) if channel_count > 1 => {
            return read_image::<u8>(&mut reader, channel_count, 255.0, raster);
        }
        Some(DecodingSampleType::U16) if channel_count > 1 => {
            return read_image::<u16>(&mut reader, channel_count, 65535.0, raster);
        }
        Some(DecodingSampleType::U8) => (read_band::<u8>(&mut reader, raster)?, Units::Shades { white: 255.0 }),
        Some(DecodingSampleType::U16) => (read_band::<u16>(&mut reader, raster)?, Units::Shades { white: 65535.0 }),
        Some(DecodingSampleType::I8 | DecodingSampleType::I16) => {
            (read_band::<i16>(&mut reader, raster)?, Units::Physical)
        }
        Some(DecodingSampleType::F16) => (read_band::<Half>(&mut reader, raster)?, Units::Unstated),
        _ => (read_band::<f32>(&mut reader, raster)?, Units::Unstated),
    };
    let is_byte = matches!(units, Units::Shades { white: 255.0 });
    let is_physical = is_calibrated || (is_georeferenced && !is_byte);
    Ok((pyramid, if is_physical { Units::Physical } else { units }))
}

/// Reads a `.msk` sidecar: a TIFF whose first band is 0 where there is no data.
pub(super) fn read_external_mask(file: impl Read + Seek, cancel: &Cancel) -> Result<Mask, Error> {
    ChunkReader::open(file, cancel)?.read_mask(0)
}

fn read_band<T: Texel>(reader: &mut ChunkReader<impl Read + Seek>, raster: &mut Raster) -> Result<Pyramid, Error> {
    let samples = reader.read_pixels::<T>(1, raster)?;
    raster.build_pyramid(samples, reader.size[0], raster.get_no_data())
}

fn read_image<T: Texel>(
    reader: &mut ChunkReader<impl Read + Seek>,
    channel_count: usize,
    white: f32,
    raster: &mut Raster,
) -> Result<(Pyramid, Units), Error> {
    let pixels = reader.read_pixels::<T>(channel_count, raster)?;
    from_pixels(pixels, reader.size[0], channel_count, white, raster)
}

fn describe_error(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            Error::decode(format!("its compression, {method:?}, is not supported. Save it with Deflate or LZW"))
        }
        TiffError::UnsupportedError(cause) => unsupported(cause),
        _ => damaged(error),
    }
}
