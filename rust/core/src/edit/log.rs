//! An ordered list of commands that is cheap to copy and quick to search by place.
//!
//! It is a few immutable segments whose lengths are powers of two, as in Bentley and Saxe (1980). A
//! changed log shares most of them with the old one, so a worker or a snapshot simply keeps a copy.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::command::{Command, Edit};
use super::extent::{Extent, Zone};
use super::segment::{Entry, Node, Search, Segment};

/// The most commands in one log.
pub const MOST_EDITS: usize = 4_000_000;
/// Bounds the pause in which a segment is indexed to a few milliseconds. Each segment adds to every search.
const LONGEST_SEGMENT: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub command: Command,
    /// Whether undo stops before it. This is no part of the hash.
    pub starts_step: bool,
}

impl From<Command> for Record {
    fn from(command: Command) -> Record {
        Record { command, starts_step: true }
    }
}

/// Names the first `len` commands of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision {
    pub len: usize,
    pub hash: u128,
}

#[derive(Clone, Default)]
pub struct Log {
    segments: Arc<[Arc<Segment>]>,
}

impl PartialEq for Log {
    fn eq(&self, other: &Log) -> bool {
        self.revision() == other.revision()
    }
}

impl std::fmt::Debug for Log {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.revision().fmt(formatter)
    }
}

fn entry_after(hash: u128, record: Record) -> Entry {
    let mut buffer = [0; 160];
    buffer[..16].copy_from_slice(&hash.to_le_bytes());
    let length = postcard::to_slice(&record.command, &mut buffer[16..]).expect("every command fits").len();
    let extent = record.command.edit().map_or(Extent::NOWHERE, |edit| edit.extent().grown(edit.halo()));
    Entry { record, hash: XxHash3_128::oneshot(&buffer[..16 + length]), extent }
}

impl Log {
    pub fn len(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.range().end)
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    fn entry(&self, place: usize) -> &Entry {
        let segment = &self.segments[self.segments.partition_point(|segment| segment.range().end <= place)];
        &segment.entries[place - segment.first]
    }

    pub fn record(&self, place: usize) -> &Record {
        &self.entry(place).record
    }

    pub fn records(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Record> + ExactSizeIterator {
        range.map(|place| *self.record(place))
    }

    pub(super) fn edit(&self, place: usize) -> &Edit {
        self.record(place).command.edit().expect("only edits are found by place")
    }

    pub fn revision(&self) -> Revision {
        self.revision_at(self.len())
    }

    pub fn revision_at(&self, len: usize) -> Revision {
        Revision { len, hash: len.checked_sub(1).map_or(0, |last| self.entry(last).hash) }
    }

    pub fn starts_with(&self, revision: Revision) -> bool {
        revision.len <= self.len() && self.revision_at(revision.len) == revision
    }

    /// How many commands both begin with.
    pub fn shared_with(&self, other: &Log) -> usize {
        let (mut low, mut high) = (0, self.len().min(other.len()));
        let mut tried = high;
        while low < high {
            (low, high) =
                if self.revision_at(tried) == other.revision_at(tried) { (tried, high) } else { (low, tried - 1) };
            tried = (low + high).div_ceil(2);
        }
        low
    }

    /// The first `kept` commands, followed by `records`, which must have been checked.
    pub fn spliced(&self, kept: usize, records: impl ExactSizeIterator<Item = Record>) -> Log {
        let (len, mut hash) = (kept + records.len(), self.revision_at(kept).hash);
        let mut fresh = records.map(|record| {
            let entry = entry_after(hash, record);
            hash = entry.hash;
            entry
        });
        let (mut segments, mut first) = (Vec::new(), 0);
        while first < len {
            let end = first + LONGEST_SEGMENT.min(1 << (len - first).ilog2());
            let same = self.segments.get(segments.len()).filter(|old| old.range() == (first..end) && end <= kept);
            segments.push(same.cloned().unwrap_or_else(|| {
                let mut entries = Vec::with_capacity(end - first);
                entries.extend((first..end.min(kept)).map(|place| *self.entry(place)));
                entries.extend(fresh.by_ref().take(end - first - entries.len()));
                Arc::new(Segment::new(first, entries))
            }));
            first = end;
        }
        Log { segments: segments.into() }
    }

    pub fn truncated(&self, len: usize) -> Log {
        self.spliced(len, std::iter::empty())
    }

    pub fn with(&self, command: Command) -> Log {
        self.spliced(self.len(), std::iter::once(command.into()))
    }

    /// Newest segment first, down to the one that holds `from`.
    fn search<S: Search>(&self, zone: &impl Zone, from: usize, mut search: S) -> S {
        let mut recent = self.segments.iter().rev().take_while(|segment| segment.range().end > from);
        let _stopped_early = recent.try_for_each(|segment| segment.search(zone, &mut search));
        search
    }

    /// The places of the edits in `range` that touch `zone`, in order. `None` as soon as `goes_on` says no to one.
    pub fn touching(
        &self,
        zone: &impl Zone,
        range: Range<usize>,
        goes_on: impl FnMut(&Edit) -> bool,
    ) -> Option<Vec<usize>> {
        struct Gather<F>(Range<usize>, F, Option<Vec<usize>>);
        impl<F: FnMut(&Edit) -> bool> Search for Gather<F> {
            fn opens(&self, _: &Node, newest: usize) -> bool {
                newest >= self.0.start
            }
            fn finds(&mut self, place: usize, entry: &Entry) -> ControlFlow<()> {
                if self.0.contains(&place) {
                    self.2.take_if(|_| !entry.record.command.edit().is_some_and(&mut self.1));
                    let Some(found) = &mut self.2 else { return ControlFlow::Break(()) };
                    found.push(place);
                }
                ControlFlow::Continue(())
            }
        }
        let mut found = self.search(zone, range.start, Gather(range, goes_on, Some(Vec::new()))).2?;
        found.sort_unstable();
        Some(found)
    }

    /// Whether any edit from place `from` on touches `zone`.
    pub fn touches(&self, zone: &impl Zone, from: usize) -> bool {
        self.touching(zone, from..self.len(), |_| false).is_none()
    }

    /// The log up to the last edit that touches `zone`, or the last that gives it matter.
    pub fn revision_of(&self, zone: &impl Zone, only_matter: bool) -> Revision {
        struct Latest(usize, bool);
        impl Search for Latest {
            fn opens(&self, node: &Node, newest: usize) -> bool {
                newest >= self.0 && (node.gives_matter || !self.1)
            }
            fn finds(&mut self, place: usize, entry: &Entry) -> ControlFlow<()> {
                if !self.1 || entry.record.command.edit().is_some_and(|edit| edit.brush.gives_matter()) {
                    self.0 = self.0.max(place + 1);
                }
                ControlFlow::Continue(())
            }
        }
        self.revision_at(self.search(zone, 0, Latest(0, only_matter)).0)
    }

    /// Holds the edits from place `from` on that touch `zone`. Once it has found `most`, it takes in whole groups of edits.
    pub fn extent_in(&self, zone: &impl Zone, from: usize, most: usize) -> Option<Extent> {
        struct Join {
            from: usize,
            left: usize,
            extent: Extent,
        }
        impl Search for Join {
            fn opens(&self, node: &Node, newest: usize) -> bool {
                newest >= self.from && !self.extent.holds(&node.extent)
            }
            fn finds(&mut self, place: usize, entry: &Entry) -> ControlFlow<()> {
                if place >= self.from {
                    (self.extent, self.left) = (self.extent.joined(&entry.extent), self.left.saturating_sub(1));
                }
                ControlFlow::Continue(())
            }
            fn takes_whole(&mut self, node: &Node) -> bool {
                (self.left == 0).then(|| self.extent = self.extent.joined(&node.extent)).is_some()
            }
        }
        let found = self.search(zone, from, Join { from, left: most, extent: Extent::NOWHERE }).extent;
        (found != Extent::NOWHERE).then_some(found)
    }

    /// Holds the edits that only one of two logs has.
    pub fn difference(&self, other: &Log) -> Option<Extent> {
        let shared = self.shared_with(other);
        let extents =
            [self, other].into_iter().filter_map(|log| log.extent_in(&Extent::EVERYWHERE, shared, usize::MAX));
        extents.reduce(|a, b| a.joined(&b))
    }

    pub fn has_smoothing(&self) -> bool {
        self.segments.iter().any(|segment| !segment.smoothings.is_empty())
    }

    pub(super) fn count_smoothings(&self) -> usize {
        self.segments.iter().map(|segment| segment.smoothings.len()).sum()
    }

    pub(super) fn smoothing_indices(&self) -> impl Iterator<Item = usize> {
        self.segments.iter().flat_map(|segment| segment.smoothings.iter().copied())
    }

    pub fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.bytes()).sum()
    }
}
