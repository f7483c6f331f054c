//! A log as a game uses it: commands queue for tickets, and steps can be undone.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::command::Command;
use super::follower::Follower;
use super::log::{Log, MOST_EDITS, Record};
use super::results::ResultIndex;
use crate::Error;

/// Counts from 1.
pub type Ticket = i64;
pub type Verdict = Result<(), Error>;

#[derive(Clone)]
pub struct Snapshot {
    history: u64,
    log: Log,
}

#[derive(Default)]
struct Stroke {
    /// The place in the log of its first edit, once it has one.
    first: Option<usize>,
    /// What could be redone before it, for if it is cancelled.
    undone: Vec<Vec<Record>>,
}

/// Invariants:
/// - Every ticket of [`History::submit`] gets one verdict, and verdicts are handed out in ticket order.
/// - Whatever changes the log first applies the queue or rejects it, so a queued command's place is known.
pub struct History {
    id: u64,
    log: Log,
    baseline: Log,
    /// Steps, the last undone last.
    undone: Vec<Vec<Record>>,
    stroke: Option<Stroke>,
    queue: Vec<(Ticket, Record)>,
    /// The layer and id of each instance that the queue removes.
    uprooting: FxHashSet<(u32, u64)>,
    /// For each ticket after `announced`. `None` while it is open.
    verdicts: VecDeque<Option<Verdict>>,
    announced: Ticket,
    /// The unannounced tickets of other peers' commands, which get no verdict here.
    remote_tickets: VecDeque<Ticket>,
    results: ResultIndex,
    pub(super) follower: Option<Follower>,
}

impl Default for History {
    fn default() -> History {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        History {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            log: Log::default(),
            baseline: Log::default(),
            undone: Vec::new(),
            stroke: None,
            queue: Vec::new(),
            uprooting: FxHashSet::default(),
            verdicts: VecDeque::new(),
            announced: 0,
            remote_tickets: VecDeque::new(),
            results: ResultIndex::default(),
            follower: None,
        }
    }
}

impl History {
    pub fn log(&self) -> &Log {
        &self.log
    }

    pub(super) fn set_log(&mut self, log: Log) {
        let old = std::mem::replace(&mut self.log, log);
        self.results.retire_log(old, &self.log);
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Queues a checked command, or the reason why there is none.
    pub fn submit(&mut self, command: Result<Command, Error>) -> Ticket {
        let place = self.log.len() + self.queue.len();
        let full = || Error::limit_exceeded(format!("the log is at its limit of {MOST_EDITS} edits"));
        let command = command.and_then(|command| (place < MOST_EDITS).then_some(command).ok_or_else(full));
        let command = command.and_then(|command| match command {
            Command::Uproot { layer, id } if !self.uprooting.insert((layer, id)) => {
                Err(Error::rejected(format!("the instance {id} is being removed already")))
            }
            command => Ok(command),
        });
        self.verdicts.push_back(command.as_ref().err().cloned().map(Err));
        let ticket = self.last_ticket();
        if let Ok(command) = command {
            let undone = std::mem::take(&mut self.undone);
            let starts_step = self.stroke.as_ref().is_none_or(|stroke| stroke.first.is_none());
            if let Some(stroke) = self.stroke.as_mut().filter(|_| starts_step) {
                *stroke = Stroke { first: Some(place), undone };
            }
            self.queue.push((ticket, Record { command, starts_step }));
        }
        ticket
    }

    /// Applies someone else's command now, as a step of its own. An open stroke goes on as a new step.
    pub fn interpose(&mut self, command: Command) -> Result<Ticket, Error> {
        let stroke = self.stroke.take();
        let ticket = self.submit(Ok(command));
        self.remote_tickets.push_back(ticket);
        self.stroke = stroke.map(|_| Stroke::default());
        self.apply();
        self.verdicts.back().cloned().flatten().unwrap_or(Ok(())).map(|()| ticket)
    }

    /// Moves what is queued into the log.
    pub fn apply(&mut self) {
        if self.queue.is_empty() {
            return;
        }
        let (queue, first) = (std::mem::take(&mut self.queue), self.log.len());
        self.uprooting.clear();
        self.log = self.log.spliced(first, queue.iter().map(|&(_, record)| record));
        if let Some(follower) = &mut self.follower {
            follower.predict(queue);
        } else {
            let log = self.log.clone();
            (first..).zip(queue).for_each(|(place, (ticket, _))| self.accept(ticket, &log, place));
        }
    }

    pub(super) fn accept(&mut self, ticket: Ticket, log: &Log, place: usize) {
        self.decide(ticket, Ok(()));
        self.results.insert(ticket, log, place);
    }

    pub(super) fn decide(&mut self, ticket: Ticket, verdict: Verdict) {
        self.verdicts[(ticket - self.announced - 1) as usize] = Some(verdict);
    }

    fn reject_queue(&mut self, from: usize, reason: &'static str) {
        for (ticket, record) in self.queue.split_off(from) {
            if let Command::Uproot { layer, id } = record.command {
                self.uprooting.remove(&(layer, id));
            }
            self.decide(ticket, Err(Error::rejected(reason)));
        }
    }

    /// The verdict of the oldest ticket that has not had one, if it is decided and no later than `last`.
    pub fn next_verdict(&mut self, last: Ticket) -> Option<(Ticket, Verdict)> {
        loop {
            let verdict = self.verdicts.pop_front_if(|verdict| verdict.is_some() && self.announced < last)??;
            self.announced += 1;
            if self.remote_tickets.pop_front_if(|ticket| *ticket == self.announced).is_none() {
                return Some((self.announced, verdict));
            }
        }
    }

    /// The last ticket that was given out.
    pub fn last_ticket(&self) -> Ticket {
        self.announced + self.verdicts.len() as Ticket
    }

    /// Returns a log that holds the command of an applied ticket, and its index. It always succeeds until the
    /// ticket is released. After that it succeeds for the last 4096, unless the edits before them were replaced.
    pub fn find(&self, ticket: Ticket) -> Option<(Log, usize)> {
        self.results.find(ticket, &self.log)
    }

    /// Releases the tickets whose verdicts have been handed out.
    pub fn release_results(&mut self) {
        self.results.release(self.announced);
    }

    pub fn begin_stroke(&mut self) {
        self.stroke = Some(Stroke::default());
    }

    pub fn end_stroke(&mut self) {
        self.stroke = None;
    }

    /// On a follower, what has been applied is the server's by now, and stays.
    pub fn cancel_stroke(&mut self) {
        let Some(Stroke { first: Some(first), undone }) = self.stroke.take() else { return };
        let unapplied = if self.follower.is_some() { 0 } else { first.saturating_sub(self.log.len()) };
        self.reject_queue(unapplied, "its stroke was cancelled");
        if self.follower.is_none() {
            self.set_log(self.log.truncated(first.min(self.log.len())));
            self.undone = undone;
        }
    }

    /// Takes back the last step. It stops at the baseline unless `past_baseline`.
    pub fn undo(&mut self, past_baseline: bool) -> bool {
        self.apply();
        self.stroke.iter_mut().for_each(|stroke| *stroke = Stroke::default());
        let (floor, len) = (if past_baseline { 0 } else { self.log.shared_with(&self.baseline) }, self.log.len());
        if floor == len {
            return false;
        }
        let first = (floor..len).rfind(|&place| self.log.record(place).starts_step).unwrap_or(floor);
        self.undone.push(self.log.records(first..len).collect());
        self.set_log(self.log.truncated(first));
        true
    }

    pub fn redo(&mut self) -> bool {
        // Anything queued has emptied `undone`.
        let Some(step) = self.undone.pop() else { return false };
        self.log = self.log.spliced(self.log.len(), step.into_iter());
        true
    }

    pub fn set_baseline(&mut self) {
        self.apply();
        self.stroke.iter_mut().for_each(|stroke| *stroke = Stroke::default());
        self.baseline = self.log.clone();
    }

    pub fn reset(&mut self) {
        self.replace(self.baseline.clone(), "the edits were reset before it applied");
    }

    /// Starts over from `log`. What is queued is rejected for `reason`.
    pub fn replace(&mut self, log: Log, reason: &'static str) {
        self.reject_queue(0, reason);
        self.stroke.iter_mut().for_each(|stroke| *stroke = Stroke::default());
        self.set_log(log);
        self.undone = Vec::new();
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.apply();
        Snapshot { history: self.id, log: self.log.clone() }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) -> Verdict {
        if snapshot.history != self.id {
            return Err(Error::invalid_argument("the snapshot is of another log"));
        }
        self.replace(snapshot.log.clone(), "a snapshot was restored before it applied");
        Ok(())
    }
}
