//! The save format, which docs/saves.md describes.

use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use super::command::{Brush, Command, Edit};
use super::log::{Log, MOST_EDITS, Record};

const MAGIC: &[u8; 8] = b"CELEDITS";
pub const VERSION: u32 = 1;
pub const HEADER: usize = 24;
/// No row is longer, packed or not.
const LONGEST_ROW: usize = 128;
/// No save is longer.
const MOST_BYTES: usize = HEADER + LONGEST_ROW * MOST_EDITS;

/// Why bytes were refused.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    NotASave,
    Version(u32),
    Cut { has: usize, needs: usize },
    TooLarge { max_count: usize },
    Checksum,
    Malformed(String),
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Flaw::NotASave => write!(out, "it is not a save of terrain edits"),
            Flaw::Version(0) => write!(out, "it is damaged: there is no version 0"),
            Flaw::Version(found) => write!(out, "it is of version {found}, newer than this addon's {VERSION}"),
            Flaw::Cut { has, needs } => write!(out, "it is cut short, at {has} bytes of {needs}"),
            Flaw::TooLarge { max_count } => write!(out, "it claims to be larger than the limit of {max_count} edits"),
            Flaw::Checksum => write!(out, "it is damaged: its checksum does not match"),
            Flaw::Malformed(cause) => write!(out, "it is malformed: {cause}"),
        }
    }
}

impl From<Flaw> for crate::Error {
    fn from(flaw: Flaw) -> Self {
        Self::decode(flaw.to_string())
    }
}

/// A record, less what it shares with the edit before it.
#[derive(Serialize, Deserialize)]
enum Row {
    Sculpt { starts_step: bool, brush: Option<Brush>, turn: Option<[f32; 4]>, step: [i64; 3], sweep: Sweep },
    Uproot { starts_step: bool, layer: u32, id: u64 },
}

#[derive(Serialize, Deserialize)]
enum Sweep {
    None,
    FromPrevious,
    Other([i64; 3]),
}

fn row_of(Record { command, starts_step }: Record, previous: &mut Option<Edit>) -> Row {
    match command {
        Command::Uproot { layer, id } => Row::Uproot { starts_step, layer, id },
        Command::Sculpt(edit) => {
            let previous = previous.replace(edit);
            let step = [0, 1, 2].map(|axis| edit.centre[axis] - previous.map_or(0, |previous| previous.centre[axis]));
            // By their bits, which the hash is of: -0 equals 0.
            let bits = |brush: &Brush| postcard::to_vec(brush).ok();
            let same_brush =
                previous.is_some_and(|old| old.brush == edit.brush && bits(&old.brush) == bits(&edit.brush));
            let same_turn = previous.is_some_and(|old| old.turn.map(f32::to_bits) == edit.turn.map(f32::to_bits));
            let sweep = match edit.sweep {
                [0, 0, 0] => Sweep::None,
                sweep if sweep == step.map(|ticks| -ticks) => Sweep::FromPrevious,
                sweep => Sweep::Other(sweep),
            };
            let (brush, turn) = ((!same_brush).then_some(edit.brush), (!same_turn).then_some(edit.turn));
            Row::Sculpt { starts_step, brush, turn, step, sweep }
        }
    }
}

fn record_of(row: Row, previous: &mut Option<Edit>) -> Result<Record, String> {
    let (command, starts_step) = match row {
        Row::Uproot { starts_step, layer, id } => (Command::Uproot { layer, id }, starts_step),
        Row::Sculpt { starts_step, brush, turn, step, sweep } => {
            let from = previous.map_or([0; 3], |previous| previous.centre);
            let edit = Edit {
                brush: brush.or(previous.map(|previous| previous.brush)).ok_or("it has no brush")?,
                turn: turn.or(previous.map(|previous| previous.turn)).ok_or("it has no rotation")?,
                centre: [0, 1, 2].map(|axis| from[axis].saturating_add(step[axis])),
                sweep: match sweep {
                    Sweep::None => [0; 3],
                    Sweep::FromPrevious => step.map(i64::saturating_neg),
                    Sweep::Other(sweep) => sweep,
                },
            };
            (Command::Sculpt(*previous.insert(edit)), starts_step)
        }
    };
    command.check().map(|()| Record { command, starts_step }).map_err(|error| error.to_string())
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[..HEADER - 4]);
    hasher.update(&bytes[HEADER..]);
    hasher.finalize()
}

pub fn encode(records: impl ExactSizeIterator<Item = Record>) -> Vec<u8> {
    let (count, mut previous, mut rows) = (records.len(), None, Vec::new());
    for record in records {
        postcard::to_extend(&row_of(record, &mut previous), &mut rows).expect("writing to a Vec cannot fail");
    }
    let mut encoder = DeflateEncoder::new(vec![0; HEADER], Compression::new(3));
    let mut bytes = encoder.write_all(&rows).and_then(|()| encoder.finish()).expect("a vector has room");
    let words = [VERSION, count as u32, (bytes.len() - HEADER) as u32].map(u32::to_le_bytes);
    bytes[..HEADER - 4].copy_from_slice(&[MAGIC, words.as_flattened()].concat());
    let checksum = checksum(&bytes);
    bytes[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Memory is taken only for rows that are really there and sound, whatever the header claims.
pub fn decode(bytes: &[u8], max_count: usize) -> Result<Vec<Record>, Flaw> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(Flaw::NotASave);
    }
    let header = bytes.get(MAGIC.len()..HEADER).ok_or(Flaw::Cut { has: bytes.len(), needs: HEADER })?;
    let [version, count, length, sum] = [0, 1, 2, 3].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
    let needs = HEADER.saturating_add(length as usize);
    if version != VERSION {
        return Err(Flaw::Version(version));
    } else if count as usize > max_count || needs > MOST_BYTES {
        return Err(Flaw::TooLarge { max_count });
    } else if bytes.len() < needs {
        return Err(Flaw::Cut { has: bytes.len(), needs });
    } else if bytes.len() > needs {
        return Err(Flaw::Malformed("more bytes follow its end".into()));
    } else if checksum(bytes) != sum {
        return Err(Flaw::Checksum);
    }
    let mut reader = RowReader { decoder: DeflateDecoder::new(&bytes[HEADER..]), buffer: Vec::new(), offset: 0 };
    let (mut records, mut previous) = (Vec::new(), None);
    for index in 0..count {
        let row = reader.read_row().ok_or_else(|| "it cannot be read".into());
        let record = row.and_then(|row| record_of(row, &mut previous));
        records.push(record.map_err(|cause| Flaw::Malformed(format!("of edit {index}, {cause}")))?);
    }
    match reader.fill_buffer() {
        Ok([]) => Ok(records),
        _ => Err(Flaw::Malformed(format!("it does not end after its {count} edits"))),
    }
}

/// Decompresses incrementally, so that memory use does not depend on the compression ratio.
struct RowReader<'a> {
    decoder: DeflateDecoder<&'a [u8]>,
    buffer: Vec<u8>,
    offset: usize,
}

impl RowReader<'_> {
    /// Returns the unread bytes: at least one row, unless the stream ends first.
    fn fill_buffer(&mut self) -> io::Result<&[u8]> {
        const READ_SIZE: u64 = 1 << 16;
        if self.buffer.len() - self.offset < LONGEST_ROW {
            self.buffer.drain(..std::mem::take(&mut self.offset));
            self.decoder.by_ref().take(READ_SIZE).read_to_end(&mut self.buffer)?;
        }
        Ok(&self.buffer[self.offset..])
    }

    fn read_row(&mut self) -> Option<Row> {
        let (row, remainder) = postcard::take_from_bytes(self.fill_buffer().ok()?).ok()?;
        let remaining_bytes = remainder.len();
        self.offset = self.buffer.len() - remaining_bytes;
        Some(row)
    }
}

impl Log {
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self.records(0..self.len()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Log, Flaw> {
        Ok(Log::default().spliced(0, decode(bytes, MOST_EDITS)?.into_iter()))
    }

    /// Writes beside the file, syncs, and renames: the path holds the old save or the new, whatever happens.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let bytes = self.to_bytes();
        // A link keeps pointing at the save, and a device is not replaced by a file.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(&bytes)?;
        file.commit()
    }
}
