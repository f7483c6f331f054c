//! Keeps threads out of scripts once the engine is quitting, and stops a script from re-entering itself.

use std::cell::RefCell;
use std::mem::DropGuard;

use godot::prelude::*;
use parking_lot::RwLock;

/// Read by each thread that is in a script. True once closed for good.
static GATE: RwLock<bool> = RwLock::new(false);

thread_local! {
    /// The objects whose scripts this thread is in.
    static ENTERED: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

pub enum Refusal {
    Closed,
    /// The script's own work has led back to it, which would never end.
    Reentered,
}

pub fn is_in_script() -> bool {
    ENTERED.with_borrow(|entered| !entered.is_empty())
}

pub fn pass<T>(object: InstanceId, work: impl FnOnce() -> T) -> Result<T, Refusal> {
    if ENTERED.with_borrow(|entered| entered.contains(&object)) {
        return Err(Refusal::Reentered);
    }
    let gate = (!is_in_script()).then(|| GATE.read());
    if gate.as_deref() == Some(&true) {
        return Err(Refusal::Closed);
    }
    ENTERED.with_borrow_mut(|entered| entered.push(object));
    let _guard = DropGuard::new((), |()| _ = ENTERED.with_borrow_mut(Vec::pop));
    Ok(work())
}

pub fn close() {
    *GATE.write() = true;
}
