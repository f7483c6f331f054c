//! Makes the decoder return an image's samples as they are stored.
//!
//! The `tiff` crate rejects the photometric interpretation TransparencyMask, and inverts WhiteIsZero. It has no
//! option for either, so the reader substitutes BlackIsZero for the value of that tag.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, IfdPointer, PhotometricInterpretation, Tag};
use tiff::{TiffFormatError, TiffResult};

const BIGTIFF_VERSION: u16 = 43;

pub(super) struct PatchedReader<R> {
    inner: R,
    position: u64,
    /// File offsets, and the bytes that are returned for them.
    patches: Vec<(u64, u8)>,
}

impl<R> PatchedReader<R> {
    /// `inner` must be at offset 0.
    pub(super) fn new(inner: R) -> Self {
        Self { inner, position: 0, patches: Vec::new() }
    }
}

impl<R: Read> Read for PatchedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.inner.read(buffer)?;
        let range = self.position..self.position + byte_count as u64;
        for &(offset, byte) in self.patches.iter().filter(|(offset, _)| range.contains(offset)) {
            buffer[(offset - range.start) as usize] = byte;
        }
        self.position = range.end;
        Ok(byte_count)
    }
}

impl<R: Seek> Seek for PatchedReader<R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = self.inner.seek(target)?;
        Ok(self.position)
    }
}

/// Takes effect when the decoder next loads the image at `directory`.
pub(super) fn force_black_is_zero(
    decoder: &mut Decoder<PatchedReader<impl Read + Seek>>,
    directory: IfdPointer,
) -> TiffResult<()> {
    decoder.goto_offset(2)?;
    let is_bigtiff = decoder.read_short()? == BIGTIFF_VERSION;
    let (header_bytes, entry_bytes, value_offset) = if is_bigtiff { (8, 20, 12) } else { (2, 12, 8) };
    let value = PhotometricInterpretation::BlackIsZero.to_u16();
    let bytes = if decoder.byte_order() == ByteOrder::BigEndian { value.to_be_bytes() } else { value.to_le_bytes() };
    for index in 0..decoder.read_directory(directory)?.len() as u64 {
        let entry_offset = directory.0 + header_bytes + index * entry_bytes;
        decoder.goto_offset_u64(entry_offset)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            decoder.inner().patches.extend((entry_offset + value_offset..).zip(bytes));
            return Ok(());
        }
    }
    Err(TiffFormatError::RequiredTagNotFound(Tag::PhotometricInterpretation).into())
}
