//! The baker's end of a request.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::Sender;

use crate::Error;

/// Shared by an order and the stream that placed it.
#[derive(Default)]
pub(super) struct Ticket {
    cancelled: AtomicBool,
}

impl Ticket {
    pub(super) fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

pub(super) struct Parcel<K, T> {
    pub key: K,
    pub ticket: Arc<Ticket>,
    pub content: Result<T, Error>,
}

/// A request for one key. It may be answered from any thread, and more than once.
pub struct Order<K, T> {
    pub key: K,
    pub(super) ticket: Arc<Ticket>,
    pub(super) sender: Sender<Parcel<K, T>>,
}

impl<K: Copy, T> Order<K, T> {
    /// The key is no longer wanted, or its epoch has passed.
    pub fn is_cancelled(&self) -> bool {
        self.ticket.is_cancelled()
    }

    pub fn deliver(&self, content: Result<T, Error>) {
        // A stream that is gone has cancelled its orders, and wants nothing.
        self.sender.send(Parcel { key: self.key, ticket: self.ticket.clone(), content }).ok();
    }

    /// Delivers what `make` returns, unless the order was cancelled first. A panic is a failure.
    pub fn fulfil(self, make: impl FnOnce(K) -> Result<T, Error>) {
        if !self.is_cancelled() {
            let made = catch_unwind(AssertUnwindSafe(|| make(self.key)));
            self.deliver(made.unwrap_or_else(|_| Err(Error::panicked("a bake panicked"))));
        }
    }
}
