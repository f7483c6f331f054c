//! One error for one fault, however many bakes and queries run into it.

use celestial_core::{Error, ErrorKind};
use godot::prelude::*;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Complaint {
    made: Mutex<Option<String>>,
    postponed: Mutex<Option<Error>>,
}

impl Complaint {
    /// Prints `failure`, unless it is a cancellation or one has been printed since the last [`Complaint::reset`].
    pub fn make(&self, failure: &Error) {
        let mut made = self.made.lock();
        if made.is_none() && failure.kind() != ErrorKind::Cancelled {
            let message = made.insert(format!("{}.", failure.message().trim_end_matches('.'))).clone();
            drop(made);
            godot_error!("{message}");
        }
    }

    /// What was printed, for a node's warnings.
    pub fn made(&self) -> Option<String> {
        self.made.lock().clone()
    }

    /// For a fault that the rest of this frame's edits may mend.
    pub fn postpone(&self, failure: Error) {
        *self.postponed.lock() = Some(failure);
    }

    pub fn make_postponed(&self) {
        let postponed = self.postponed.lock().take();
        postponed.inspect(|failure| self.make(failure));
    }

    /// The user has changed something, so what goes wrong from here on is news.
    pub fn reset(&self) {
        *self.made.lock() = None;
        *self.postponed.lock() = None;
    }
}
