//! A history that follows a server's.
//!
//! Its log is what the server has confirmed, and then its own edits that have no answer yet.

use std::collections::VecDeque;

use super::format;
use super::history::{History, Ticket};
use super::log::{Log, MOST_EDITS, Record};
use super::sync::{
    Ask, MAX_UPDATE_EDIT_COUNT, MOST_ASKS, PACKET_HEADER_BYTES, RESTART, SendWindow, ToClient, ToServer, pack, unpack,
};
use crate::Error;

pub(super) struct Follower {
    confirmed: Log,
    predicted: VecDeque<(Ticket, Record)>,
    unsent: VecDeque<Ask>,
    /// Whether the server has answered a greeting, and its updates have fitted since.
    is_joined: bool,
    /// Whether the last update ended at the server's latest edit.
    is_caught_up: bool,
    window: SendWindow,
    /// The sequence number of the last update, until it has been acknowledged.
    unacknowledged_update: Option<u64>,
}

impl Follower {
    pub(super) fn predict(&mut self, records: Vec<(Ticket, Record)>) {
        self.unsent.extend(records.iter().map(|&(ticket, record)| Ask::Apply { ticket, command: record.command }));
        self.predicted.extend(records);
    }
}

impl History {
    /// From now on the server decides. What is queued is asked of it too.
    pub fn follow(&mut self, window: SendWindow) {
        let confirmed = self.log().clone();
        self.follower.get_or_insert_with(|| Follower {
            confirmed,
            predicted: VecDeque::new(),
            unsent: VecDeque::new(),
            is_joined: false,
            is_caught_up: false,
            window,
            unacknowledged_update: None,
        });
    }

    /// Rolls back what has no answer.
    pub fn stop_following(&mut self) {
        let Some(follower) = self.follower.take() else { return };
        let reason = "the connection to the server was lost";
        follower.predicted.into_iter().for_each(|(ticket, _)| self.decide(ticket, Err(Error::rejected(reason))));
        self.replace(follower.confirmed, reason);
    }

    pub fn is_following(&self) -> bool {
        self.follower.is_some()
    }

    /// Whether it has all that the server had at its last update, and awaits no answer.
    pub fn is_in_step(&self) -> bool {
        let is_done =
            |follower: &Follower| follower.is_joined && follower.is_caught_up && follower.predicted.is_empty();
        !self.has_queue() && self.follower.as_ref().is_some_and(is_done)
    }

    /// Passes a wish to the server, and returns true, if there is one to follow.
    pub fn ask(&mut self, ask: Ask) -> bool {
        self.is_following().then(|| self.apply());
        self.follower.as_mut().map(|follower| follower.unsent.push_back(ask)).is_some()
    }

    /// What to send until the server has answered it.
    pub fn greeting(&self) -> Option<Vec<u8>> {
        let follower = self.follower.as_ref().filter(|follower| !follower.is_joined)?;
        Some(pack(&ToServer::Hello(follower.confirmed.revision())))
    }

    /// An acknowledgement, or else as many requests as flow control allows.
    pub fn next_packet(&mut self) -> Option<Vec<u8>> {
        let follower = self.follower.as_mut()?;
        if let Some(sequence) = follower.unacknowledged_update.take() {
            return Some(pack(&ToServer::Acknowledge(sequence)));
        } else if !follower.is_joined || follower.unsent.is_empty() {
            return None;
        }
        let (capacity, mut packet_bytes) = (follower.window.get_capacity()?, PACKET_HEADER_BYTES);
        let fitting = follower.unsent.iter().take(MOST_ASKS).take_while(|ask| {
            packet_bytes += pack(ask).len();
            packet_bytes <= capacity
        });
        let asks = follower.unsent.drain(..fitting.count()).collect();
        Some(follower.window.send_packet(|sequence| pack(&ToServer::Asks { asks, sequence })))
    }

    /// Takes in a packet from the server. One that is malformed changes nothing.
    pub fn hear(&mut self, packet: &[u8]) -> Result<(), Error> {
        if packet == RESTART {
            if let Some(follower) = self.follower.as_mut().filter(|follower| follower.is_joined) {
                let mut window = std::mem::take(&mut follower.window);
                window.clear();
                self.stop_following();
                self.follow(window);
            }
            return Ok(());
        }
        let ToClient { kept, edits, is_latest, answers, sequence, acknowledged } = unpack(packet)?;
        let records = format::decode(&edits, MAX_UPDATE_EDIT_COUNT)?;
        if kept.len.saturating_add(records.len()) > MOST_EDITS {
            return Err(format::Flaw::TooLarge { max_count: MOST_EDITS }.into());
        }
        let Some(mut follower) = self.follower.take() else { return Ok(()) };
        follower.window.acknowledge(acknowledged);
        follower.unacknowledged_update = Some(sequence);
        (follower.is_joined, follower.is_caught_up) = (follower.confirmed.starts_with(kept), is_latest);
        if follower.is_joined {
            follower.confirmed = follower.confirmed.spliced(kept.len, records.into_iter());
        }
        for (ticket, answer) in answers {
            let Some(index) = follower.predicted.iter().position(|&(own, _)| own == ticket) else { continue };
            let (own, log) = (follower.predicted.remove(index).map(|(_, own)| own.command), &follower.confirmed);
            match answer {
                Ok(place) if place < log.len() && Some(log.record(place).command) == own => {
                    self.accept(ticket, log, place)
                }
                // It may have been undone again at once.
                answer => self.decide(ticket, answer.map(drop).map_err(Error::rejected)),
            }
        }
        let predicted = follower.predicted.iter().map(|&(_, record)| record);
        self.set_log(follower.confirmed.spliced(follower.confirmed.len(), predicted));
        self.follower = Some(follower);
        Ok(())
    }
}
