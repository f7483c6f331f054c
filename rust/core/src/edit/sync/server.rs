//! The server's side: what each client has, and what it may ask.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::window::{MIN_PACKET_BYTES, SendWindow, Transport};
use super::{Ask, MAX_UPDATE_EDIT_COUNT, MOST_ASKS, PACKET_HEADER_BYTES, ToClient, ToServer, pack, unpack};
use crate::Error;
use crate::edit::{Log, Revision, Ticket, Verdict, format};

pub type Peer = i32;

/// After a burst, a client's greetings are answered at most this often.
const GREETING_INTERVAL: Duration = Duration::from_secs(1);
const GREETING_BURST_COUNT: u32 = 3;
/// A longer reason is truncated, so that any answer fits the smallest packet.
const MAX_REASON_BYTES: usize = 400;
/// An upper bound on an encoded answer without its reason.
const ANSWER_HEADER_BYTES: usize = 16;
/// With more unsent answers than this, the client's requests are not acknowledged, which makes it wait.
const ANSWER_BACKLOG_COUNT: usize = 4096;
/// Only a client that ignores flow control reaches this.
const MAX_ANSWER_COUNT: usize = 8 * ANSWER_BACKLOG_COUNT;

type Answer = (Ticket, Result<usize, String>);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Metres from an edit's centre.
    pub reach: f64,
    /// A client may also save up a second's worth.
    pub edits_per_second: f64,
}

/// A sound ask, and what the limits say to it.
#[derive(Clone, Debug)]
pub struct Request {
    pub ask: Ask,
    pub verdict: Verdict,
}

#[derive(Default)]
struct Client {
    /// It will have the first `sent_count` commands of `log` once all that was sent has arrived.
    log: Log,
    sent_count: usize,
    is_owed_update: bool,
    answers: Vec<Answer>,
    window: SendWindow,
    /// Sequence numbers of its last request packet, and of the last one acknowledged.
    received_sequence: u64,
    acknowledged_sequence: u64,
    /// Its latest greeting, until the rate limit allows an answer.
    pending_greeting: Option<Revision>,
    /// When its greetings so far would have ended, one interval each.
    greeting_deadline: Duration,
    /// Until the answer to a greeting is acknowledged, nothing more is sent, so repeated greetings queue little.
    is_handshaking: bool,
    /// Edits that time has not yet paid for, as of `heard`.
    debt: f64,
    heard: Duration,
}

impl Client {
    fn judge(&mut self, ask: &Ask, limits: &Limits) -> Verdict {
        let Ask::Apply { command, .. } = ask else {
            return Err(Error::rejected("only the server may undo, redo or reset"));
        };
        if command.edit().is_some_and(|edit| edit.reach() > limits.reach) {
            Err(Error::limit_exceeded(format!("it is larger than the server's limit of {} m", limits.reach)))
        } else if self.debt >= limits.edits_per_second {
            Err(Error::limit_exceeded(format!(
                "it is over the server's rate limit of {} edits a second",
                limits.edits_per_second
            )))
        } else {
            self.debt += 1.0;
            Ok(())
        }
    }

    fn answer_greeting(&mut self, log: &Log, now: Duration) -> Option<Vec<u8>> {
        let is_allowed = self.greeting_deadline < now + GREETING_BURST_COUNT * GREETING_INTERVAL;
        let revision = self.pending_greeting.take_if(|_| is_allowed)?;
        self.greeting_deadline = self.greeting_deadline.max(now) + GREETING_INTERVAL;
        (self.log, self.is_handshaking) = (log.clone(), true);
        self.sent_count = if log.starts_with(revision) { revision.len } else { 0 };
        // Earlier packets may have been lost, if the client's node was missing.
        self.window.clear();
        Some(self.encode_update(log, MIN_PACKET_BYTES))
    }

    fn next_update(&mut self, log: &Log, now: Duration) -> Option<Vec<u8>> {
        if self.pending_greeting.is_some() {
            return self.answer_greeting(log, now);
        }
        self.is_handshaking &= !self.window.is_empty();
        let has_all_edits = self.sent_count == log.len() && self.log == *log;
        if self.is_handshaking || (has_all_edits && self.answers.is_empty() && !self.is_owed_update) {
            return None;
        }
        let capacity = self.window.get_capacity()?;
        Some(self.encode_update(log, capacity))
    }

    fn encode_update(&mut self, log: &Log, capacity: usize) -> Vec<u8> {
        let measure = |(_, answer): &Answer| ANSWER_HEADER_BYTES + answer.as_ref().err().map_or(0, String::len);
        let reserved_bytes = self.answers.iter().map(measure).sum::<usize>().min(capacity / 2);
        let kept = self.log.shared_with(log).min(self.sent_count);
        let (edits, end) = encode_edits(log, kept, capacity - PACKET_HEADER_BYTES - reserved_bytes);
        let is_latest = end == log.len();
        (self.log, self.sent_count, self.is_owed_update) = (log.clone(), end, false);

        let mut free_bytes = capacity - PACKET_HEADER_BYTES - edits.len();
        let answers = self.answers.extract_if(.., |answer| {
            // An edit that is answered before it has been sent would vanish for a while.
            let is_ready = is_latest || !answer.1.as_ref().is_ok_and(|&index| index >= end);
            let is_sent = is_ready && measure(answer) <= free_bytes;
            free_bytes -= if is_sent { measure(answer) } else { 0 };
            is_sent
        });
        let answers = answers.collect();
        if self.answers.len() <= ANSWER_BACKLOG_COUNT {
            self.acknowledged_sequence = self.received_sequence;
        }
        let (kept, acknowledged) = (log.revision_at(kept), self.acknowledged_sequence);
        self.window.send_packet(|sequence| pack(&ToClient { kept, edits, is_latest, answers, sequence, acknowledged }))
    }
}

/// Encodes as many commands from index `start` as fit in `max_bytes`. Also returns the index after the last.
fn encode_edits(log: &Log, start: usize, max_bytes: usize) -> (Vec<u8>, usize) {
    let mut count = (log.len() - start).min(MAX_UPDATE_EDIT_COUNT).min(max_bytes / 4);
    loop {
        let bytes = format::encode(log.records(start..start + count));
        if bytes.len() <= max_bytes || count <= 1 {
            return (bytes, start + count);
        }
        count = (count * max_bytes / bytes.len() * 15 / 16).max(1);
    }
}

#[derive(Default)]
pub struct Server {
    clients: BTreeMap<Peer, Client>,
    transport: Arc<Transport>,
}

impl Server {
    pub fn new(transport: Arc<Transport>) -> Server {
        Server { clients: BTreeMap::new(), transport }
    }

    /// Takes in a packet at the time `now`. Each [`Ask::Apply`] that it returns needs an answer.
    pub fn hear(&mut self, peer: Peer, packet: &[u8], limits: &Limits, now: Duration) -> Result<Vec<Request>, Error> {
        let (asks, sequence) = match unpack(packet)? {
            ToServer::Asks { asks, sequence } => (asks, sequence),
            ToServer::Hello(revision) => {
                let new_client = || Client { window: self.transport.open_window(peer), ..Client::default() };
                self.clients.entry(peer).or_insert_with(new_client).pending_greeting = Some(revision);
                return Ok(Vec::new());
            }
            // One from an unknown client is for the server that was here before a restart.
            ToServer::Acknowledge(sequence) => {
                self.clients.entry(peer).and_modify(|client| client.window.acknowledge(sequence));
                return Ok(Vec::new());
            }
        };
        let client = self.clients.get_mut(&peer).ok_or(Error::decode("it came before a greeting"))?;
        let is_unsound = |ask: &Ask| matches!(ask, Ask::Apply { command, .. } if command.check().is_err());
        if asks.len() > MOST_ASKS || asks.iter().any(is_unsound) {
            return Err(Error::decode("it asks for what no client would"));
        } else if client.answers.len() > MAX_ANSWER_COUNT {
            return Err(Error::limit_exceeded(format!(
                "its sender has not accepted the answers to {MAX_ANSWER_COUNT} earlier requests"
            )));
        }
        (client.received_sequence, client.is_owed_update) = (sequence, true);
        let waited = now.saturating_sub(std::mem::replace(&mut client.heard, now));
        client.debt = (client.debt - waited.as_secs_f64() * limits.edits_per_second).max(0.0);
        Ok(asks.into_iter().map(|ask| Request { verdict: client.judge(&ask, limits), ask }).collect())
    }

    /// `answer` is the place in the log of the client's edit, or why it was refused.
    pub fn answer(&mut self, peer: Peer, ticket: Ticket, answer: Result<usize, Error>) {
        let truncate = |reason: &str| reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned();
        let answer = answer.map_err(|error| truncate(error.message()));
        self.clients.entry(peer).and_modify(|client| client.answers.push((ticket, answer)));
    }

    pub fn keep_only(&mut self, peers: &[Peer]) {
        self.clients.retain(|peer, _| peers.contains(peer));
    }

    /// The packets that flow control allows at the time `now`, for each client that lacks something.
    pub fn updates(&mut self, log: &Log, now: Duration) -> Vec<(Peer, Vec<u8>)> {
        let mut packets = Vec::new();
        for (&peer, client) in &mut self.clients {
            packets.extend(std::iter::from_fn(|| client.next_update(log, now)).map(|packet| (peer, packet)));
        }
        packets
    }
}
