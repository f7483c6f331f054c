//! Gets wanted things made on other threads. It knows keys and epochs, and nothing of terrain.

mod order;
mod totals;

use crate::Error;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, Sender, unbounded};
use rustc_hash::{FxHashMap, FxHashSet};

pub use order::Order;
use order::{Parcel, Ticket};

pub use totals::{Progress, Totals};

struct Flight {
    ticket: Arc<Ticket>,
    wanted: bool,
    since: Instant,
}

/// Invariants:
/// - A key has at most one order that is not cancelled.
/// - Nothing ordered before [`Stream::begin_epoch`] is received after it.
/// - A key that failed is not ordered again in the same epoch.
pub struct Stream<K, T> {
    /// Orders with no answer yet.
    flights: FxHashMap<K, Flight>,
    /// Orders that were answered, and may be again.
    answered: FxHashMap<K, Arc<Ticket>>,
    failed: FxHashSet<K>,
    sender: Sender<Parcel<K, T>>,
    receiver: Receiver<Parcel<K, T>>,
}

impl<K, T> Default for Stream<K, T> {
    fn default() -> Self {
        let (sender, receiver) = unbounded();
        Self {
            flights: FxHashMap::default(),
            answered: FxHashMap::default(),
            failed: FxHashSet::default(),
            sender,
            receiver,
        }
    }
}

impl<K, T> Stream<K, T> {
    /// Cancels every order and forgets every failure.
    pub fn begin_epoch(&mut self) {
        self.flights.drain().for_each(|(_, flight)| flight.ticket.cancel());
        self.answered.drain().for_each(|(_, ticket)| ticket.cancel());
        self.failed.clear();
    }

    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    pub fn has_answers(&self) -> bool {
        !self.receiver.is_empty()
    }

    /// Whether there are as many answers waiting as orders.
    pub fn is_all_answered(&self) -> bool {
        self.receiver.len() >= self.flights.len()
    }

    /// Blocks until there is something to receive, or for `timeout`.
    pub fn wait(&self, timeout: Duration) {
        let mut select = Select::new();
        select.recv(&self.receiver);
        select.ready_timeout(timeout).ok();
    }
}

impl<K: Copy + Eq + Hash, T> Stream<K, T> {
    pub fn has_failed(&self, key: K) -> bool {
        self.failed.contains(&key)
    }

    /// Makes `wanted`, most urgent first, the whole of what is awaited: other orders are cancelled.
    /// Returns at most `most_new` new orders, and leaves at most `most_in_flight` unanswered.
    pub fn want(&mut self, wanted: &[K], most_new: usize, most_in_flight: usize) -> Vec<Order<K, T>> {
        if !self.flights.is_empty() {
            for key in wanted {
                if let Some(flight) = self.flights.get_mut(key) {
                    flight.wanted = true;
                }
            }
            self.flights.retain(|_, flight| {
                if !flight.wanted {
                    flight.ticket.cancel();
                }
                std::mem::take(&mut flight.wanted)
            });
        }
        let room = most_new.min(most_in_flight.saturating_sub(self.flights.len()));
        let mut orders = Vec::new();
        for &key in wanted {
            if orders.len() == room {
                break;
            }
            if !self.flights.contains_key(&key) && !self.failed.contains(&key) {
                self.forget(key);
                let ticket = Arc::<Ticket>::default();
                self.flights.insert(key, Flight { ticket: ticket.clone(), wanted: false, since: Instant::now() });
                orders.push(Order { key, ticket, sender: self.sender.clone() });
            }
        }
        orders
    }

    /// Begins a new epoch for some keys alone.
    pub fn cancel_where(&mut self, is_stale: impl Fn(K) -> bool) {
        self.flights.extract_if(|&key, _| is_stale(key)).for_each(|(_, flight)| flight.ticket.cancel());
        self.answered.extract_if(|&key, _| is_stale(key)).for_each(|(_, ticket)| ticket.cancel());
        self.failed.retain(|&key| !is_stale(key));
    }

    /// Fails the orders that have had no answer in `timeout`, and returns their keys.
    pub fn expire(&mut self, timeout: Duration) -> Vec<K> {
        // An answer that is waiting came in time.
        let is_late = |flight: &Flight| self.receiver.is_empty() && flight.since.elapsed() >= timeout;
        let late: Vec<_> = self.flights.extract_if(|_, flight| is_late(flight)).collect();
        late.iter().for_each(|(_, flight)| flight.ticket.cancel());
        self.failed.extend(late.iter().map(|(key, _)| key));
        late.into_iter().map(|(key, _)| key).collect()
    }

    /// Cancels further answers for a key whose result was thrown away.
    pub fn forget(&mut self, key: K) {
        if let Some(ticket) = self.answered.remove(&key) {
            ticket.cancel();
        }
    }

    /// The next answer that is still wanted. Those that are not are counted in `discarded`.
    pub fn receive(&mut self, discarded: &mut u64) -> Option<(K, Result<T, Error>)> {
        for Parcel { key, ticket, content } in self.receiver.try_iter() {
            if ticket.is_cancelled() {
                *discarded += 1;
                continue;
            }
            self.flights.remove(&key);
            if content.is_ok() {
                // A ticket that only this holds can bring nothing more.
                if self.answered.len() == self.answered.capacity() {
                    self.answered.retain(|_, ticket| Arc::strong_count(ticket) > 1);
                    self.answered.reserve(self.answered.len());
                }
                self.answered.insert(key, ticket);
            } else {
                self.failed.insert(key);
                ticket.cancel();
            }
            return Some((key, content));
        }
        None
    }
}

impl<K, T> Drop for Stream<K, T> {
    fn drop(&mut self) {
        self.begin_epoch();
    }
}
