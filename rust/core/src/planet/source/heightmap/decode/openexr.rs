//! OpenEXR, a block at a time, keeping one channel.

use std::io::{Read, Seek};

use exr::block::reader::{ChunksReader, Reader};
use exr::meta::attribute::{ChannelList, SampleType};

use super::mask::Mask;
use super::raster::Raster;
use super::{Units, checked_count, damaged, unsupported};
use crate::Error;
use crate::planet::source::heightmap::pyramid::{Half, Pyramid, Texel, allocate};

pub(super) fn read(file: impl Read + Seek, raster: &mut Raster) -> Result<(Pyramid, Units), Error> {
    let reader = exr::block::read(file, false).map_err(explain)?;
    let channels = &reader.headers().first().ok_or(Error::decode("it has no layer"))?.channels;
    let channel = height_channel(channels)?;
    let pyramid = match channels.list[channel].sample_type {
        SampleType::F16 => samples(reader, channel, raster, |bytes| Half(u16::from_ne_bytes(bytes))),
        SampleType::F32 => samples(reader, channel, raster, f32::from_ne_bytes),
        SampleType::U32 => samples(reader, channel, raster, |bytes| u32::from_ne_bytes(bytes) as f32),
    }?;
    Ok((pyramid, Units::Unstated))
}

fn height_channel(channels: &ChannelList) -> Result<usize, Error> {
    let names: Vec<String> = channels.list.iter().map(|channel| channel.name.to_string()).collect();
    // A layer's channels are named as in "terrain.R".
    let is =
        |index: &usize, name: &str| names[*index].rsplit('.').next().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let opaque: Vec<usize> = (0..names.len()).filter(|index| !is(index, "A")).collect();
    let usual = ["Y", "R", "height", "Z"].into_iter().find_map(|name| opaque.iter().find(|index| is(index, name)));
    let chosen = usual.or(opaque.first().filter(|_| opaque.len() == 1));
    chosen
        .copied()
        .ok_or_else(|| Error::decode(format!("none of its channels ({}) is named Y, R, height or Z", names.join(", "))))
}

fn samples<T: Texel, const BYTES: usize>(
    reader: Reader<impl Read + Seek>,
    channel: usize,
    raster: &mut Raster,
    texel_of: impl Fn([u8; BYTES]) -> T,
) -> Result<Pyramid, Error> {
    let size = reader.headers()[0].layer_size;
    let mut texels = allocate::<T>(checked_count(size.width(), size.height())?)?;
    let alpha_channel = find_alpha_channel(&reader.headers()[0].channels, channel);
    let mut mask = Mask::new([size.width(), size.height()])?;
    let blocks = reader.filter_chunks(false, |_, tile, block| block.layer == 0 && tile.is_largest_resolution_level());
    let decoded = blocks.map_err(explain)?.decompress_sequential(false, |meta, block| {
        let channels = &meta.headers[0].channels;
        for line in block.lines(channels) {
            let at = line.location.position;
            if line.location.channel == channel {
                let row = texels.get_mut(at.y() * size.width() + at.x()..).unwrap_or_default();
                row.iter_mut().zip(line.value.as_chunks().0).for_each(|(texel, &bytes)| *texel = texel_of(bytes));
            } else if Some(line.location.channel) == alpha_channel && at.y() < size.height() {
                // Zero has the same bits in every sample type.
                if channels.list[line.location.channel].sample_type == SampleType::F16 {
                    mask.mark_row(at.x(), at.y(), line.value.as_chunks().0.iter().map(|bytes| *bytes == [0; 2]));
                } else {
                    mask.mark_row(at.x(), at.y(), line.value.as_chunks().0.iter().map(|bytes| *bytes == [0; 4]));
                }
            }
        }
        Ok(())
    });
    decoded.map_err(explain)?;
    // A renderer leaves an unused alpha channel at 0.
    if mask.count_voids() < texels.len() {
        raster.add_mask(mask);
    }
    raster.build_pyramid(texels, size.width(), raster.get_no_data())
}

/// The channel `A` in the same layer as `height_channel`.
fn find_alpha_channel(channels: &ChannelList, height_channel: usize) -> Option<usize> {
    let height_name = channels.list[height_channel].name.to_string();
    let alpha_name = format!("{}A", height_name.trim_end_matches(|character| character != '.'));
    channels.list.iter().position(|channel| channel.name.eq_case_insensitive(&alpha_name))
}

fn explain(error: exr::error::Error) -> Error {
    if matches!(error, exr::error::Error::NotSupported(_)) { unsupported(error) } else { damaged(error) }
}
