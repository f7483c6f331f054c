//! From a file to samples, with what the file says of their units and their place.
//!
//! Of a builder's settings only the byte order is used here, so no other edit makes a file load again.

mod byte_order;
mod geotiff;
mod headerless;
mod mask;
mod metadata;
mod openexr;
mod picture;
mod raster;
mod sidecars;

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use super::load::Cancel;
use super::place::Extent;
use super::pyramid::{Pyramid, Survey};
use super::rgb;
use crate::Error;
pub use byte_order::ByteOrder;
pub(super) use metadata::{Calibration, Scaling};
use raster::Raster;
pub use sidecars::{Sidecar, SidecarKind, find_sidecars};

const LONGEST_SIDE: usize = 1 << 16;
const MOST_SAMPLES: usize = 1 << 30;

/// The extensions of the files that can be read.
pub const EXTENSIONS: [&str; 7] = ["png", "webp", "exr", "tif", "tiff", "hgt", "r16"];

/// What a stored value means.
#[derive(Clone, Copy)]
pub(super) enum Units {
    /// Measurements, which [`Calibration`] converts to meters.
    Physical,
    /// From black at 0 to this.
    Shades { white: f64 },
    /// Floats that are shades if they stay near 0 to 1, and metres otherwise.
    Unstated,
    /// 8-bit red, green and blue that are all the same, stored once.
    GreyRgb,
    /// 8-bit red, green and blue, as one number.
    Rgb,
}

/// Where a file says that it lies.
#[derive(Clone)]
pub(super) enum Position {
    Unstated,
    At(Extent),
    /// The likeliest extent, and why it is uncertain.
    Assumed(Extent, String),
    /// Why what it says cannot be used.
    Unusable(String),
}

/// Inputs other than the file itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Applies to `.r16` and `.hgt` files.
    pub byte_order: ByteOrder,
    /// The contents of the files that [`find_sidecars`] returns.
    pub sidecars: Vec<Sidecar>,
}

/// A loaded elevation file.
pub struct Elevation {
    pub(super) pyramid: Pyramid,
    pub(super) survey: Survey,
    pub(super) units: Units,
    pub(super) position: Position,
    /// Whether the outermost samples lie on the edges of its extent, not half a pixel within them.
    pub(super) has_samples_on_edges: bool,
    pub(super) calibration: Calibration,
    /// What is wrong with the file whatever the settings are, each with its remedy.
    pub(super) warnings: Vec<String>,
    /// The same image with GSI's signed values and voids, once it has been needed.
    pub(super) gsi_variant: OnceLock<Result<Arc<Elevation>, Error>>,
}

impl Elevation {
    /// `name` is the file's name or path, which gives the format of headerless files and the place of SRTM tiles.
    pub fn read(name: &str, file: impl Read + Seek, cancel: &Cancel) -> Result<Elevation, Error> {
        Self::read_with_options(name, file, &ReadOptions::default(), cancel)
    }

    pub fn read_with_options(
        name: &str,
        mut file: impl Read + Seek,
        options: &ReadOptions,
        cancel: &Cancel,
    ) -> Result<Elevation, Error> {
        Self::decode(name, &mut file, options, cancel)
    }

    /// Not generic, so that the decoders are compiled once, and optimised as this crate is.
    fn decode(name: &str, file: &mut dyn File, options: &ReadOptions, cancel: &Cancel) -> Result<Elevation, Error> {
        let name = get_file_name(name).to_ascii_lowercase();
        let mut file = BufReader::with_capacity(1 << 16, Interruptible { file, cancel });
        let length = file.seek(SeekFrom::End(0)).map_err(damaged)?;
        let mut signature = Vec::new();
        file.rewind().and_then(|()| file.by_ref().take(4).read_to_end(&mut signature)).map_err(damaged)?;
        file.rewind().map_err(damaged)?;
        let (mut raster, is_srtm) = (Raster::new(&options.sidecars, cancel)?, name.ends_with(".hgt"));
        let (pyramid, units) = match &signature[..] {
            [] => Err(Error::decode("it is empty")),
            _ if is_srtm => headerless::srtm(file, length, options.byte_order, &mut raster),
            _ if name.ends_with(".r16") => headerless::r16(file, length, options.byte_order, &mut raster),
            b"\x89PNG" | b"RIFF" => picture::read(file, &mut raster),
            b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+" => geotiff::read(file, &mut raster),
            b"\x76\x2f\x31\x01" => openexr::read(file, &mut raster),
            b"PK\x03\x04" | [0x1f, 0x8b, ..] => Err(Error::decode("it is an archive. Unpack it first")),
            _ => Err(Error::decode("it is not a PNG, WebP, EXR or TIFF image, nor named .hgt or .r16")),
        }?;
        let (metadata, size) = (raster.metadata, [pyramid.levels[0].width, pyramid.levels[0].height]);
        let elevation = Elevation {
            survey: compute_survey(&pyramid, cancel)?,
            pyramid,
            units,
            position: match (is_srtm.then(|| headerless::parse_srtm_position(&name)), metadata.compute_position(size)) {
                (Some(named @ Position::At(_)), _) | (Some(named), Position::Unstated) => named,
                (_, position) => position,
            },
            has_samples_on_edges: is_srtm || metadata.has_samples_on_edges(size),
            calibration: metadata.compute_calibration()?,
            warnings: metadata.warnings,
            gsi_variant: OnceLock::new(),
        };
        rgb::prepare_gsi_variant(&elevation, cancel);
        Ok(elevation)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let variant_bytes = self.gsi_variant.get().and_then(|variant| variant.as_ref().ok()).map_or(0, |v| v.bytes());
        self.pyramid.bytes() + size_of_val(&self.survey.steps_across[..]) + variant_bytes
    }
}

/// Fails if every sample is void.
pub(super) fn compute_survey(pyramid: &Pyramid, cancel: &Cancel) -> Result<Survey, Error> {
    let survey = Survey::of(&pyramid.levels[0], cancel)?;
    if survey.lowest > survey.highest {
        return Err(Error::decode("every sample in it is marked as no data"));
    }
    Ok(survey)
}

fn get_file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The number of samples, if it is within the limits.
fn checked_count(width: usize, height: usize) -> Result<usize, Error> {
    match width.saturating_mul(height) {
        0 => Err(Error::decode("it has no samples")),
        count if count <= MOST_SAMPLES && width.max(height) <= LONGEST_SIDE => Ok(count),
        _ => Err(Error::decode(format!(
            "it is too large, at {width} by {height}. The limit is {LONGEST_SIDE} on a side and {MOST_SAMPLES} \
             samples in all, which holds 43200 by 21600"
        ))),
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::decode(format!("it is truncated or damaged ({error})"))
}

fn unsupported(error: impl std::fmt::Display) -> Error {
    Error::decode(format!("it is saved in a way that is not supported ({error})"))
}

trait File: Read + Seek {}

impl<T: Read + Seek> File for T {}

/// Reads in small pieces, and fails once cancelled, which stops any decoder.
struct Interruptible<'a> {
    file: &'a mut dyn File,
    cancel: &'a Cancel,
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cancel.check().map_err(io::Error::other)?;
        let piece = buffer.len().min(1 << 20);
        self.file.read(&mut buffer[..piece])
    }
}

impl Seek for Interruptible<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
