//! PNG and WebP, and the pixels of any image that has more than one channel.

use std::io::{BufRead, Seek};

use image::{ImageDecoder, ImageError, ImageReader};

use super::mask::Mask;
use super::raster::Raster;
use super::{Units, checked_count, damaged, unsupported};
use crate::Error;
use crate::planet::source::heightmap::pyramid::{Pyramid, Texel, allocate};

/// The share of white by which dithering or a colour profile may set a grey's channels apart.
const GREY_TOLERANCE: f32 = 2.5 / 255.0;

pub(super) fn read(file: impl BufRead + Seek, raster: &mut Raster) -> Result<(Pyramid, Units), Error> {
    let decoder = ImageReader::new(file).with_guessed_format().map_err(damaged)?.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let (width, color) = (width as usize, decoder.color_type());
    let channels = usize::from(color.channel_count());
    let count = checked_count(width, height as usize)?.saturating_mul(channels);
    if color.bytes_per_pixel() == color.channel_count() {
        from_pixels::<u8>(pixels(decoder, count)?, width, channels, 255.0, raster)
    } else {
        from_pixels::<u16>(pixels(decoder, count)?, width, channels, 65535.0, raster)
    }
}

fn pixels<T: Texel>(decoder: impl ImageDecoder, count: usize) -> Result<Vec<T>, Error> {
    let mut pixels = allocate(count)?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).map_err(explain)?;
    Ok(pixels)
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(_) => unsupported(error),
        // The decoder refuses a header whose rows alone would exhaust memory, before it tells the size.
        ImageError::Limits(_) => {
            Error::decode(format!("it is too large. The limit is {} on a side", super::LONGEST_SIDE))
        }
        _ => damaged(error),
    }
}

/// Takes grey or RGB, each with or without alpha. A wholly transparent pixel has no data.
pub(super) fn from_pixels<T: Texel>(
    pixels: Vec<T>,
    width: usize,
    channels: usize,
    white: f32,
    raster: &mut Raster,
) -> Result<(Pyramid, Units), Error> {
    let shades = Units::Shades { white: white.into() };
    if channels == 1 {
        return Ok((raster.build_pyramid(pixels, width, raster.get_no_data())?, shades));
    }
    let (pixels, channels) = move_voids_to_alpha(pixels, width, channels, raster)?;
    let (is_rgb, is_bytes) = (channels >= 3, size_of::<T>() == 1);
    let is_void = |pixel: &[T]| channels.is_multiple_of(2) && pixel[channels - 1].value() == 0.0;
    let is_tinted = |pixel: &[T]| {
        [0, 2].iter().any(|&channel| (pixel[channel].value() - pixel[1].value()).abs() > GREY_TOLERANCE * white)
    };
    let grey = |pixel: &[T]| pixel[usize::from(is_rgb)].value();
    let image = Pixels { pixels, width, channels, raster };
    if is_rgb && image.any(|pixel| is_tinted(pixel) && !is_void(pixel)) {
        if !is_bytes {
            return Err(Error::decode("it is in colour, with more than 8 bits to a channel. Save it as grey"));
        }
        let void = [u8::MAX; 3].value();
        let joined = |pixel: &[T]| pixel[0].value() * 65536.0 + pixel[1].value() * 256.0 + pixel[2].value();
        let void = if image.any(is_void) { void } else { f32::NAN };
        // Opaque white is a height in a GSI tile, so it moves by one step if white marks the voids.
        let max_value = if void.is_nan() { f32::MAX } else { void - 1.0 };
        let value = |pixel: &[T]| if is_void(pixel) { void } else { joined(pixel).min(max_value) };
        let pyramid = image.store::<[u8; 3]>(void, value)?;
        return Ok((pyramid, Units::Rgb));
    }
    // Every shade may be in use, so marking voids takes a wider type.
    let marked = |pixel: &[T]| if is_void(pixel) { white + 1.0 } else { grey(pixel) };
    let pyramid = match (image.any(is_void), is_bytes) {
        (false, _) => image.store::<T>(f32::NAN, grey),
        (true, true) => image.store::<u16>(white + 1.0, marked),
        (true, false) => image.store::<[u8; 3]>(white + 1.0, marked),
    }?;
    Ok((pyramid, if is_rgb && is_bytes { Units::GreyRgb } else { shades }))
}

/// Clears the alpha of each pixel that is masked, or whose color channels all have the no-data value.
/// Returns the pixels and their channel count, which grows if an alpha channel has to be added.
fn move_voids_to_alpha<T: Texel>(
    mut pixels: Vec<T>,
    width: usize,
    channel_count: usize,
    raster: &mut Raster,
) -> Result<(Vec<T>, usize), Error> {
    let (size, no_data) = ([width, pixels.len() / channel_count / width], raster.get_no_data());
    let color_count = if channel_count >= 3 { 3 } else { 1 };
    if !no_data.is_nan() {
        let mut mask = Mask::new(size)?;
        let is_void = |pixel: &[T]| pixel[..color_count].iter().all(|sample| sample.value() == no_data);
        for (y, row) in pixels.chunks(width * channel_count).enumerate() {
            mask.mark_row(0, y, row.chunks(channel_count).map(is_void));
        }
        raster.add_mask(mask);
    }
    let masks = raster.take_masks(size)?;
    if masks.is_empty() {
        return Ok((pixels, channel_count));
    }
    if channel_count == 3 {
        let mut rgba = allocate::<T>((size[0] * size[1]).saturating_mul(4))?;
        for (target, &[red, green, blue]) in rgba.as_chunks_mut().0.iter_mut().zip(pixels.as_chunks().0) {
            *target = [red, green, blue, T::nearest(1.0)];
        }
        pixels = rgba;
    }
    let stride = color_count + 1;
    masks.iter().flat_map(Mask::iter_voids).for_each(|index| pixels[index * stride + color_count] = T::zeroed());
    Ok((pixels, stride))
}

struct Pixels<'a, 'b, T> {
    pixels: Vec<T>,
    width: usize,
    channels: usize,
    raster: &'a mut Raster<'b>,
}

impl<T: Texel> Pixels<'_, '_, T> {
    fn any(&self, test: impl Fn(&[T]) -> bool) -> bool {
        self.pixels.chunks_exact(self.channels).any(test)
    }

    fn store<U: Texel>(self, void: f32, value: impl Fn(&[T]) -> f32) -> Result<Pyramid, Error> {
        let mut texels = allocate::<U>(self.pixels.len() / self.channels)?;
        for (texels, row) in texels.chunks_mut(self.width).zip(self.pixels.chunks(self.width * self.channels)) {
            self.raster.cancel.check()?;
            for (texel, pixel) in texels.iter_mut().zip(row.chunks_exact(self.channels)) {
                *texel = U::nearest(value(pixel));
            }
        }
        drop(self.pixels);
        self.raster.build_pyramid(texels, self.width, void)
    }
}
