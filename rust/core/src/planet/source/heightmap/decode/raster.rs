//! Applies a file's metadata and masks to its decoded samples, in the same way for every format.

use std::io::Cursor;

use super::mask::Mask;
use super::metadata::{Metadata, gdal, wkt, world_file};
use super::sidecars::{Sidecar, SidecarKind};
use super::{Cancel, geotiff, get_file_name};
use crate::Error;
use crate::planet::source::heightmap::pyramid::{Pyramid, Texel, allocate};

/// Metadata takes precedence as in GDAL: the `.aux.xml`, then the file's own, then the world file.
pub(super) struct Raster<'a> {
    pub metadata: Metadata,
    pub cancel: &'a Cancel,
    /// The world file and its `.prj`, until they are merged into `metadata`.
    world_file: Option<Metadata>,
    masks: Vec<Mask>,
}

impl<'a> Raster<'a> {
    pub(super) fn new(sidecars: &[Sidecar], cancel: &'a Cancel) -> Result<Self, Error> {
        let mut raster = Raster { metadata: Metadata::default(), cancel, world_file: None, masks: Vec::new() };
        let (mut world_file, mut projection) = (Metadata::default(), Metadata::default());
        for Sidecar { kind, path, bytes } in sidecars {
            let name = format!("its sidecar \"{}\"", get_file_name(path));
            let decode_text = || String::from_utf8_lossy(bytes).replace('\u{feff}', "");
            match kind {
                SidecarKind::AuxXml => raster.metadata = gdal::parse_aux_xml(&decode_text(), &name),
                SidecarKind::WorldFile => world_file = world_file::parse_world_file(&decode_text(), &name),
                SidecarKind::Projection => match wkt::parse_crs(&decode_text()) {
                    Some(crs) => projection.crs = crs,
                    None => projection.warnings.push(format!(
                        "{name} is not a CRS in well-known text (WKT), and is ignored. Convert or remove it"
                    )),
                },
                SidecarKind::Mask => {
                    let mask = geotiff::read_external_mask(Cursor::new(bytes), cancel);
                    raster.add_mask(mask.map_err(|cause| Error::decode(format!("{name} cannot be read: {cause}")))?);
                }
            }
        }
        raster.world_file = Some(world_file.or(projection));
        Ok(raster)
    }

    /// Must be called before [`Raster::build_pyramid`].
    pub(super) fn add_embedded_metadata(&mut self, embedded: Metadata) {
        // The world file and .prj are ignored entirely if the file has its own grid.
        let world_file = self.world_file.take().filter(|_| embedded.grid.is_none()).unwrap_or_default();
        self.metadata = std::mem::take(&mut self.metadata).or(embedded).or(world_file);
    }

    pub(super) fn add_mask(&mut self, mask: Mask) {
        self.masks.push(mask);
    }

    /// Rounded as the samples are, since the text may have more digits than they do. NaN if there is none.
    pub(super) fn get_no_data(&self) -> f32 {
        self.metadata.no_data.map_or(f32::NAN, |no_data| no_data as f32)
    }

    /// Removes the masks, and returns those that have a void. Fails unless all have the given size.
    pub(super) fn take_masks(&mut self, size: [usize; 2]) -> Result<Vec<Mask>, Error> {
        if let Some(Mask { size: [mask_width, mask_height], .. }) = self.masks.iter().find(|mask| mask.size != size) {
            let [width, height] = size;
            return Err(Error::decode(format!(
                "its mask is {mask_width} by {mask_height}, but its image is {width} by {height}. Remove the mask, \
                 which may be a .msk file"
            )));
        }
        Ok(self.masks.drain(..).filter(|mask| mask.count_voids() > 0).collect())
    }

    /// `samples` are in the row order of the file. `no_data` is the value of a void sample, or NaN.
    pub(super) fn build_pyramid<T: Texel>(
        &mut self,
        mut samples: Vec<T>,
        width: usize,
        no_data: f32,
    ) -> Result<Pyramid, Error> {
        if self.world_file.is_some() {
            self.add_embedded_metadata(Metadata::default());
        }
        let height = samples.len() / width;
        let (masks, mut void) = (self.take_masks([width, height])?, no_data);
        if !masks.is_empty() {
            let Some(marker) = find_void_marker(&samples, no_data) else {
                let mut widened = allocate::<f32>(samples.len())?;
                widened.iter_mut().zip(samples).for_each(|(target, sample)| *target = sample.value());
                self.masks = masks;
                return self.build_pyramid(widened, width, f32::NAN);
            };
            void = marker.value();
            masks.iter().flat_map(Mask::iter_voids).for_each(|index| samples[index] = marker);
        }
        if self.metadata.is_south_up() {
            let (first_half, second_half) = samples.split_at_mut(height / 2 * width);
            let row_pairs = first_half.chunks_mut(width).zip(second_half.rchunks_mut(width));
            row_pairs.for_each(|(first, second)| first.swap_with_slice(second));
        }
        Pyramid::new(samples, width, void, self.cancel)
    }
}

/// A value of `T` that no valid sample has: `no_data`, NaN, or a limit of an integer type.
fn find_void_marker<T: Texel>(samples: &[T], no_data: f32) -> Option<T> {
    let declared = Some(T::nearest(no_data)).filter(|marker| marker.value() == no_data);
    let nan = Some(T::nearest(f32::NAN)).filter(|marker| marker.value().is_nan());
    let is_unused = |marker: &T| samples.iter().all(|sample| sample.value() != marker.value());
    declared.or(nan).or_else(|| [f32::MIN, f32::MAX].map(T::nearest).into_iter().find(is_unused))
}
