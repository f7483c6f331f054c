//! Flow control: bounds the bytes that have been sent to a peer and not yet acknowledged.
//!
//! By default, Godot's WebSocket and WebRTC peers silently drop a message that takes their buffer past 64 KiB.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Peer;

pub const MAX_PACKET_BYTES: usize = 16 << 10;
/// Holds any one edit or answer, with the packet's header.
pub(super) const MIN_PACKET_BYTES: usize = 1 << 10;
/// Leaves a part of the transport's buffer to the game's own messages.
pub const WINDOW_BYTES: usize = 40 << 10;
/// For the headers of the RPC and of the transport.
const PACKET_OVERHEAD_BYTES: usize = 64;

/// One multiplayer connection. Terrains that share it also share each peer's window.
#[derive(Default)]
pub struct Transport(Mutex<FxHashMap<Peer, Weak<AtomicUsize>>>);

impl Transport {
    pub fn open_window(&self, peer: Peer) -> SendWindow {
        let mut counters = self.0.lock();
        counters.retain(|_, counter| counter.strong_count() > 0);
        let in_flight_bytes = counters.get(&peer).and_then(Weak::upgrade).unwrap_or_default();
        counters.insert(peer, Arc::downgrade(&in_flight_bytes));
        SendWindow { in_flight_bytes, packet_sizes: VecDeque::new(), last_sequence: 0 }
    }
}

/// One terrain's unacknowledged packets to one peer. Sequence numbers count from 1.
#[derive(Default)]
pub struct SendWindow {
    /// Of all terrains.
    in_flight_bytes: Arc<AtomicUsize>,
    packet_sizes: VecDeque<usize>,
    last_sequence: u64,
}

impl SendWindow {
    /// The largest packet that may be sent now. One small packet is always allowed, so that a terrain whose
    /// peer never acknowledges cannot block the others.
    pub(crate) fn get_capacity(&self) -> Option<usize> {
        match WINDOW_BYTES.saturating_sub(self.in_flight_bytes.load(Relaxed) + PACKET_OVERHEAD_BYTES) {
            free_bytes @ MIN_PACKET_BYTES.. => Some(free_bytes.min(MAX_PACKET_BYTES)),
            _ => self.is_empty().then_some(MIN_PACKET_BYTES),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.packet_sizes.is_empty()
    }

    /// Counts the packet that `encode` makes from the next sequence number as sent.
    pub(crate) fn send_packet(&mut self, encode: impl FnOnce(u64) -> Vec<u8>) -> Vec<u8> {
        self.last_sequence += 1;
        let packet = encode(self.last_sequence);
        self.packet_sizes.push_back(packet.len() + PACKET_OVERHEAD_BYTES);
        self.in_flight_bytes.fetch_add(packet.len() + PACKET_OVERHEAD_BYTES, Relaxed);
        packet
    }

    /// The peer has received all packets up to `sequence`.
    pub(crate) fn acknowledge(&mut self, sequence: u64) {
        let unacknowledged_count = self.last_sequence.saturating_sub(sequence);
        let count = (self.packet_sizes.len() as u64).saturating_sub(unacknowledged_count) as usize;
        self.in_flight_bytes.fetch_sub(self.packet_sizes.drain(..count).sum(), Relaxed);
    }

    pub(crate) fn clear(&mut self) {
        self.acknowledge(self.last_sequence);
    }
}

impl Drop for SendWindow {
    fn drop(&mut self) {
        self.clear();
    }
}
