//! Keeps clients' logs equal to a server's, over any transport that is reliable and ordered.
//!
//! The server remembers each client's log, and sends how its own differs. So a new edit, an undo, a
//! load and a late join are all the same message. The client's side is in [`super::History`].

mod server;
mod window;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use server::{Limits, Peer, Request, Server};
pub use window::{MAX_PACKET_BYTES, SendWindow, Transport, WINDOW_BYTES};

use super::command::Command;
use super::history::Ticket;
use super::log::Revision;
use crate::Error;

/// The first byte of every packet.
const PROTOCOL: u8 = 2;
/// From a server that has forgotten its clients, as when its level is loaded again. It is too short for an update.
pub const RESTART: [u8; 2] = [PROTOCOL, u8::MAX];
/// In one packet.
pub(super) const MOST_ASKS: usize = 256;
/// Edits in one update, however well they compress.
pub const MAX_UPDATE_EDIT_COUNT: usize = 4096;
/// An upper bound on a packet's fields other than its edits, answers or requests.
pub(super) const PACKET_HEADER_BYTES: usize = 64;

/// What a client wants done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ask {
    Apply { ticket: Ticket, command: Command },
    Undo,
    Redo,
    Reset,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToServer {
    /// What the client has already.
    Hello(Revision),
    Asks {
        asks: Vec<Ask>,
        sequence: u64,
    },
    /// The sequence number of the last update received.
    Acknowledge(u64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct ToClient {
    /// The part of its log that the client keeps.
    pub kept: Revision,
    /// What follows that, in the save format.
    pub edits: Vec<u8>,
    pub is_latest: bool,
    /// For the client's tickets: the place in the log, or why not.
    pub answers: Vec<(Ticket, Result<usize, String>)>,
    pub sequence: u64,
    /// The sequence number of the last [`ToServer::Asks`] that the client may count as delivered.
    pub acknowledged: u64,
}

pub(super) fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(&(PROTOCOL, message)).expect("writing to a Vec cannot fail")
}

pub(super) fn unpack<T: DeserializeOwned>(packet: &[u8]) -> Result<T, Error> {
    if packet.len() > MAX_PACKET_BYTES {
        return Err(Error::decode(format!(
            "it is too long: {} bytes, over the limit of {MAX_PACKET_BYTES}",
            packet.len()
        )));
    }
    let body = packet.strip_prefix(&[PROTOCOL]).ok_or(Error::decode("it is not of this version of the protocol"))?;
    postcard::from_bytes_exact(body).map_err(|_| Error::decode("it is malformed"))
}
