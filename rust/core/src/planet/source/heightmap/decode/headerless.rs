//! Squares of 16-bit samples with no header: SRTM tiles and `.r16`.

use std::io::Read;

use super::byte_order::{ByteOrder, Detection, detect_hgt_order, detect_r16_order};
use super::metadata::Metadata;
use super::raster::Raster;
use super::{Extent, Position, Units, checked_count, damaged};
use crate::Error;
use crate::planet::source::heightmap::pyramid::{Pyramid, Texel, allocate};

const SRTM_VOID: f64 = -32768.0;

pub(super) fn srtm(
    file: impl Read,
    length: u64,
    order: ByteOrder,
    raster: &mut Raster,
) -> Result<(Pyramid, Units), Error> {
    let (mut texels, side) = square::<i16>(file, length)?;
    texels.iter_mut().for_each(|texel| *texel = i16::from_be(*texel));
    if order == ByteOrder::LittleEndian
        || (order == ByteOrder::Auto && detect_hgt_order(&texels, side) == Detection::Swapped)
    {
        texels.iter_mut().for_each(|texel| *texel = texel.swap_bytes());
    }
    raster.add_embedded_metadata(Metadata { is_pixel_point: true, no_data: Some(SRTM_VOID), ..Metadata::default() });
    Ok((raster.build_pyramid(texels, side, raster.get_no_data())?, Units::Physical))
}

/// The position that the lowercase file name of an SRTM tile gives.
pub(super) fn parse_srtm_position(name: &str) -> Position {
    let unnamed = || Position::Unusable("its name does not give its place, as N44W072.hgt would".into());
    (0..name.len()).find_map(|at| tile_named(name.get(at..at + 7)?)).map_or_else(unnamed, Position::At)
}

pub(super) fn r16(
    file: impl Read,
    length: u64,
    order: ByteOrder,
    raster: &mut Raster,
) -> Result<(Pyramid, Units), Error> {
    let (mut texels, side) = square::<u16>(file, length)?;
    texels.iter_mut().for_each(|texel| *texel = u16::from_le(*texel));
    let detection = (order == ByteOrder::Auto).then(|| detect_r16_order(&texels, side));
    if order == ByteOrder::BigEndian || detection == Some(Detection::Swapped) {
        texels.iter_mut().for_each(|texel| *texel = texel.swap_bytes());
    } else if detection == Some(Detection::Ambiguous) {
        let warning = "it is read as little-endian, but every sample is then under 256, so it may be big-endian";
        raster.metadata.warnings.push(format!("{warning}. Set `byte_order`"));
    }
    Ok((raster.build_pyramid(texels, side, raster.get_no_data())?, Units::Shades { white: 65535.0 }))
}

fn square<T: Texel>(mut file: impl Read, length: u64) -> Result<(Vec<T>, usize), Error> {
    let side = (length / 2).isqrt();
    if 2 * side * side != length {
        return Err(Error::decode(format!(
            "it is truncated or not square: {length} bytes are no square of 16-bit samples"
        )));
    }
    let mut texels = allocate(checked_count(side as usize, side as usize)?)?;
    file.read_exact(bytemuck::cast_slice_mut(&mut texels)).map_err(damaged)?;
    Ok((texels, side as usize))
}

/// A tile is named after its south-west corner, as in "n44w072".
fn tile_named(name: &str) -> Option<Extent> {
    let degrees = |part: &str, positive: char, negative: char| {
        let number = f64::from(part.get(1..)?.parse::<u8>().ok()?);
        part.starts_with(positive).then_some(number).or(part.starts_with(negative).then_some(-number))
    };
    let (south, west) = (degrees(name.get(..3)?, 'n', 's')?, degrees(name.get(3..)?, 'e', 'w')?);
    (-90.0..90.0).contains(&south).then_some(Extent { west, south, width: 1.0, height: 1.0 })
}
