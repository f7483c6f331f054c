//! Reads the pixels and masks of a TIFF, one strip or tile at a time.

use std::io::{Read, Seek};

use bytemuck::Pod;
use tiff::TiffResult;
use tiff::decoder::{Decoder, DecodingSampleType, Limits};
use tiff::tags::{ExtraSamples, IfdPointer, PhotometricInterpretation, PlanarConfiguration, Tag};

use super::describe_error;
use super::photometric::{PatchedReader, force_black_is_zero};
use crate::Error;
use crate::planet::source::heightmap::decode::mask::Mask;
use crate::planet::source::heightmap::decode::raster::Raster;
use crate::planet::source::heightmap::decode::{Cancel, checked_count, unsupported};
use crate::planet::source::heightmap::pyramid::{Half, Texel, allocate};

/// The decoder allocates a row of a tile, padding included, and aborts if that fails.
const MAX_ROW_BYTES: u64 = 1 << 28;
/// Four 64-bit channels.
const MAX_PIXEL_BYTES: usize = 32;
/// More than an image, its mask and 16 overviews of each. It also ends a cyclic list.
const MAX_DIRECTORY_COUNT: usize = 64;
/// The `NewSubfileType` of a transparency mask at full resolution.
const SUBFILE_TYPE_MASK: u32 = 4;

/// A strip or tile, clipped to the image.
struct Chunk {
    index: u32,
    left: usize,
    top: usize,
    width: usize,
    height: usize,
    /// A sparse file omits the chunks that have no data.
    is_omitted: bool,
}

/// An image file directory (IFD), and its index in the file's list.
pub(super) struct DirectoryLocation {
    index: usize,
    pointer: IfdPointer,
}

pub(super) struct ChunkReader<'a, R: Read + Seek> {
    pub decoder: Decoder<PatchedReader<R>>,
    /// The width and height of the first image.
    pub size: [usize; 2],
    max_chunk_bytes: usize,
    cancel: &'a Cancel,
}

impl<'a, R: Read + Seek> ChunkReader<'a, R> {
    pub(super) fn open(file: R, cancel: &'a Cancel) -> Result<Self, Error> {
        let mut decoder = Decoder::new(PatchedReader::new(file)).map_err(describe_error)?;
        let (width, height) = decoder.dimensions().map_err(describe_error)?;
        let size = [width as usize, height as usize];
        // A file may be one strip, or one tile larger than the image. The product may exceed a 32-bit `usize`.
        let image_bytes = checked_count(size[0], size[1])?.saturating_mul(MAX_PIXEL_BYTES);
        let mut limits = Limits::default();
        limits.decoding_buffer_size = limits.decoding_buffer_size.max(image_bytes);
        limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(image_bytes);
        let max_chunk_bytes = limits.decoding_buffer_size;
        Ok(Self { decoder: decoder.with_limits(limits), size, max_chunk_bytes, cancel })
    }

    pub(super) fn get_sample_type(&mut self) -> Result<Option<DecodingSampleType>, Error> {
        Ok(self.decoder.image_chunk_buffer_layout(0).map_err(describe_error)?.sample_type)
    }

    /// Reads the first image's samples as they are stored, even if it is WhiteIsZero.
    pub(super) fn disable_inversion(&mut self) -> Result<(), Error> {
        let photometric = self.decoder.get_tag_unsigned(Tag::PhotometricInterpretation).ok();
        if photometric == Some(PhotometricInterpretation::WhiteIsZero.to_u16())
            && let Some(pointer) = self.decoder.ifd_pointer()
        {
            self.select_stored_samples(DirectoryLocation { index: 0, pointer })?;
        }
        Ok(())
    }

    pub(super) fn find_internal_mask(&mut self) -> TiffResult<Option<DirectoryLocation>> {
        let mut next = self.decoder.ifd_pointer();
        for index in 0..MAX_DIRECTORY_COUNT {
            let Some(pointer) = next else { break };
            let directory = self.decoder.read_directory(pointer)?;
            let subfile_type = self.decoder.read_directory_tags(&directory).get_tag_u32(Tag::NewSubfileType);
            if subfile_type.ok() == Some(SUBFILE_TYPE_MASK) {
                return Ok(Some(DirectoryLocation { index, pointer }));
            }
            next = directory.next();
        }
        Ok(None)
    }

    /// Leaves the decoder at the first image.
    pub(super) fn read_internal_mask(&mut self, location: DirectoryLocation) -> Result<Mask, Error> {
        self.select_stored_samples(location)?;
        let mask = self.read_mask(0)?;
        self.decoder.seek_to_image(0).map_err(describe_error)?;
        Ok(mask)
    }

    fn select_stored_samples(&mut self, location: DirectoryLocation) -> Result<(), Error> {
        force_black_is_zero(&mut self.decoder, location.pointer).map_err(describe_error)?;
        self.decoder.seek_to_image(location.index).map_err(describe_error)
    }

    /// Marks as void each pixel of the current image whose first sample in `plane` is 0.
    pub(super) fn read_mask(&mut self, plane: usize) -> Result<Mask, Error> {
        let (width, height) = self.decoder.dimensions().map_err(describe_error)?;
        let mut mask = Mask::new([width as usize, height as usize])?;
        let bit_depth = self.decoder.colortype().map_err(describe_error)?.bit_depth();
        if !matches!(bit_depth, 1 | 8 | 16 | 32 | 64) {
            return Err(unsupported(format!("its mask has {bit_depth} bits per sample")));
        }
        for chunk in self.list_chunks(plane)? {
            let rows = chunk.top..chunk.top + chunk.height;
            if chunk.is_omitted {
                rows.for_each(|y| mask.mark_row(chunk.left, y, std::iter::repeat_n(true, chunk.width)));
                continue;
            }
            let (samples, row_length) = self.read_chunk::<u8>(&chunk)?;
            for (y, row) in rows.zip(samples.chunks(row_length)) {
                if bit_depth == 1 {
                    mask.mark_row(chunk.left, y, (0..chunk.width).map(|x| row[x / 8] & (0x80 >> (x % 8)) == 0));
                } else {
                    mask.mark_row(chunk.left, y, row.iter().step_by(row_length / chunk.width).map(|&value| value == 0));
                }
            }
        }
        Ok(mask)
    }

    /// Returns the first `channel_count` samples of each pixel. An alpha band after those becomes a mask of `raster`.
    pub(super) fn read_pixels<T: Texel>(&mut self, channel_count: usize, raster: &mut Raster) -> Result<Vec<T>, Error> {
        let (chunks, [width, height]) = (self.list_chunks(0)?, self.size);
        let mut pixels = allocate::<T>((width * height).saturating_mul(channel_count))?;
        let mut interleaved_alpha = None;
        if let Some(band) = self.find_alpha_band().filter(|&band| band >= channel_count) {
            let planar_configuration = self.decoder.get_tag_unsigned(Tag::PlanarConfiguration).ok();
            if planar_configuration == Some(PlanarConfiguration::Planar.to_u16()) {
                raster.add_mask(self.read_mask(band)?);
            } else {
                interleaved_alpha = Some((band, Mask::new(self.size)?));
            }
        }
        for chunk in chunks {
            let rows = chunk.top..chunk.top + chunk.height;
            let get_range = |y: usize| {
                let start = (y * width + chunk.left) * channel_count;
                start..start + chunk.width * channel_count
            };
            if chunk.is_omitted {
                for y in rows {
                    pixels[get_range(y)].fill(T::nearest(raster.get_no_data()));
                    if let Some((_, mask)) = &mut interleaved_alpha {
                        mask.mark_row(chunk.left, y, std::iter::repeat_n(true, chunk.width));
                    }
                }
                continue;
            }
            let (samples, row_length) = self.read_chunk::<T>(&chunk)?;
            let stride = row_length / chunk.width;
            if stride < channel_count {
                return Err(unsupported("its colours are in separate planes"));
            }
            for (y, source) in rows.zip(samples.chunks(row_length)) {
                let target = &mut pixels[get_range(y)];
                if stride == channel_count {
                    target.copy_from_slice(source);
                } else {
                    let pairs = target.chunks_mut(channel_count).zip(source.chunks(stride));
                    pairs.for_each(|(target, source)| target.copy_from_slice(&source[..channel_count]));
                }
                if let Some((band, mask)) = &mut interleaved_alpha {
                    let is_void = |pixel: &[T]| pixel.get(*band).is_some_and(|alpha| alpha.value() == 0.0);
                    mask.mark_row(chunk.left, y, source.chunks(stride).map(is_void));
                }
            }
        }
        if let Some((_, mask)) = interleaved_alpha {
            raster.add_mask(mask);
        }
        Ok(pixels)
    }

    fn find_alpha_band(&mut self) -> Option<usize> {
        let extra_samples = self.decoder.get_tag_u16_vec(Tag::ExtraSamples).ok()?;
        let alpha_types = [ExtraSamples::AssociatedAlpha, ExtraSamples::UnassociatedAlpha].map(|kind| kind.to_u16());
        let index = extra_samples.iter().position(|kind| alpha_types.contains(kind))?;
        (self.get_band_count() as usize + index).checked_sub(extra_samples.len())
    }

    fn get_band_count(&mut self) -> u32 {
        self.decoder.get_tag_u32(Tag::SamplesPerPixel).unwrap_or(1)
    }

    /// The chunks of one plane of the current image. Fails if a chunk is too large to decode.
    fn list_chunks(&mut self, plane: usize) -> Result<Vec<Chunk>, Error> {
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let row_sample_count = u64::from(chunk_width) * u64::from(self.get_band_count());
        let layout = self.decoder.image_chunk_buffer_layout(0).map_err(describe_error)?;
        // Tiles of later planes are not clipped to the image's height.
        let padded_sample_count = u64::from(chunk_width) * u64::from(chunk_height);
        let is_padding_too_large =
            plane > 0 && self.decoder.tile_count().is_ok() && padded_sample_count > self.max_chunk_bytes as u64 / 8;
        if layout.len > self.max_chunk_bytes || row_sample_count > MAX_ROW_BYTES / 8 || is_padding_too_large {
            return Err(unsupported("its tiles or strips are too large"));
        }
        let (width, height) = self.decoder.dimensions().map_err(describe_error)?;
        let [width, height, chunk_width, chunk_height] =
            [width, height, chunk_width.max(1), chunk_height.max(1)].map(|length| length as usize);
        let column_count = width.div_ceil(chunk_width);
        let chunk_count = column_count * height.div_ceil(chunk_height);
        let byte_counts = self.decoder.get_tag_u64_vec(Tag::TileByteCounts);
        let byte_counts = byte_counts.or_else(|_| self.decoder.get_tag_u64_vec(Tag::StripByteCounts));
        let entries = (0..).zip(byte_counts.map_err(describe_error)?).skip(plane * chunk_count).take(chunk_count);
        let create_chunk = |(index_in_plane, (index, byte_count)): (usize, (u32, u64))| {
            let left = index_in_plane % column_count * chunk_width;
            let top = index_in_plane / column_count * chunk_height;
            let (width, height) = (chunk_width.min(width - left), chunk_height.min(height - top));
            Chunk { index, left, top, width, height, is_omitted: byte_count == 0 }
        };
        Ok(entries.enumerate().map(create_chunk).collect())
    }

    /// Returns a chunk's samples and the number of them per row. Samples of 1 bit stay packed in bytes.
    fn read_chunk<T: Texel>(&mut self, chunk: &Chunk) -> Result<(Vec<T>, usize), Error> {
        self.cancel.check()?;
        let index = chunk.index;
        let layout = self.decoder.image_chunk_buffer_layout(index).map_err(describe_error)?;
        macro_rules! convert {
            ($($kind:ident: $stored:ty),*) => {
                match layout.sample_type {
                    Some(DecodingSampleType::F16) => self.convert_chunk(index, layout.len, Half::value),
                    $(Some(DecodingSampleType::$kind) => {
                        self.convert_chunk(index, layout.len, |value: $stored| value as f32)
                    })*
                    _ => Err(unsupported("its samples are of an unknown type")),
                }
            };
        }
        let samples: Vec<T> =
            convert!(U8: u8, U16: u16, U32: u32, U64: u64, I8: i8, I16: i16, I32: i32, I64: i64, F32: f32, F64: f64)?;
        let row_length = samples.len() / self.decoder.chunk_data_dimensions(index).1 as usize;
        Ok((samples, row_length))
    }

    /// Allocates the buffer here, because the decoder aborts if a header claims more memory than is available.
    fn convert_chunk<S: Pod, T: Texel>(
        &mut self,
        index: u32,
        byte_count: usize,
        to_f32: impl Fn(S) -> f32,
    ) -> Result<Vec<T>, Error> {
        let mut stored = allocate::<S>(byte_count.div_ceil(size_of::<S>()))?;
        self.decoder.read_chunk_bytes(index, bytemuck::cast_slice_mut(&mut stored)).map_err(describe_error)?;
        Ok(stored.into_iter().map(|sample| T::nearest(to_f32(sample))).collect())
    }
}
