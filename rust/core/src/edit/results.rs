//! Finds the log that a recently applied ticket belongs to, without retaining a log for each ticket.

use std::collections::VecDeque;

use super::history::Ticket;
use super::log::{Log, Record, Revision};

/// How many tickets can still be looked up after they have been reported.
const MAX_REPORTED_COUNT: usize = 4096;

struct AppliedEdit {
    ticket: Ticket,
    record: Record,
    /// The log before and after this edit.
    parent: Revision,
    revision: Revision,
}

#[derive(Default)]
pub(super) struct ResultIndex {
    /// In ticket order.
    edits: VecDeque<AppliedEdit>,
    /// Replaced logs that unreleased tickets depend on, each with the last such ticket.
    retained_logs: Vec<(Ticket, Log)>,
    released_ticket: Ticket,
}

impl ResultIndex {
    /// Records that `ticket` is the command at `index` in `log`.
    pub(super) fn insert(&mut self, ticket: Ticket, log: &Log, index: usize) {
        let (parent, revision) = (log.revision_at(index), log.revision_at(index + 1));
        let position = self.edits.iter().rposition(|edit| edit.ticket < ticket).map_or(0, |last| last + 1);
        self.edits.insert(position, AppliedEdit { ticket, record: *log.record(index), parent, revision });
    }

    /// Returns a log that holds the command of `ticket`, and its index. An undone command is appended again.
    pub(super) fn find(&self, ticket: Ticket, current: &Log) -> Option<(Log, usize)> {
        let position = self.edits.binary_search_by_key(&ticket, |edit| edit.ticket).ok()?;
        let AppliedEdit { revision, parent, .. } = self.edits[position];
        let (base, mut records) = self.trace_ancestry(revision, position + 1, current)?;
        if records.is_empty() {
            return Some((base.clone(), parent.len));
        }
        records.reverse();
        Some((base.spliced(revision.len - records.len(), records.into_iter()), parent.len))
    }

    /// Walks back from `revision`, through the first `edit_count` edits, to a prefix of an available log.
    /// Returns that log and the records that follow the prefix, newest first.
    fn trace_ancestry<'a>(
        &'a self,
        mut revision: Revision,
        edit_count: usize,
        current: &'a Log,
    ) -> Option<(&'a Log, Vec<Record>)> {
        let (mut earlier_edits, mut records) = (self.edits.range(..edit_count).rev(), Vec::new());
        loop {
            let mut logs = [current].into_iter().chain(self.retained_logs.iter().map(|(_, log)| log));
            if let Some(base) = logs.find(|log| log.starts_with(revision)) {
                return Some((base, records));
            }
            let edit = earlier_edits.find(|edit| edit.revision == revision)?;
            records.push(edit.record);
            revision = edit.parent;
        }
    }

    /// Retains `old` if an unreleased ticket may need it and it cannot be rebuilt from `new`.
    pub(super) fn retire_log(&mut self, old: Log, new: &Log) {
        if let Some(last) = self.edits.back().filter(|last| last.ticket > self.released_ticket)
            && self.trace_ancestry(old.revision(), self.edits.len(), new).is_none()
        {
            self.retained_logs.push((last.ticket, old));
        }
    }

    /// Frees what is kept only for the tickets up to `reported_ticket`.
    pub(super) fn release(&mut self, reported_ticket: Ticket) {
        self.released_ticket = reported_ticket;
        self.retained_logs.retain(|&(ticket, _)| ticket > reported_ticket);
        let reported_count = self.edits.partition_point(|edit| edit.ticket <= reported_ticket);
        self.edits.drain(..reported_count.min(self.edits.len().saturating_sub(MAX_REPORTED_COUNT)));
        if self.edits.capacity() > 4 * self.edits.len().max(MAX_REPORTED_COUNT) {
            self.edits.shrink_to_fit();
        }
    }
}
