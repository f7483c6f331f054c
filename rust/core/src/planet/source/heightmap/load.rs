//! Slow work on a thread of its own, so that neither a frame nor the bake pool waits behind a file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use parking_lot::Mutex;

use crate::Error;

static THREADS: Mutex<Vec<(Cancel, JoinHandle<()>)>> = Mutex::new(Vec::new());

/// Tells a load that its result is no longer wanted.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn check(&self) -> Result<(), Error> {
        if self.0.load(Ordering::Relaxed) { Err(Error::cancelled("the load was cancelled")) } else { Ok(()) }
    }

    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The result of a load, once there is one.
pub type Pending<T> = Arc<OnceLock<Result<Arc<T>, Error>>>;

/// Dropping it cancels the work. Whoever still waits for the result then gets a failure.
pub struct Load<T> {
    result: Pending<T>,
    cancel: Cancel,
}

impl<T: Send + Sync + 'static> Load<T> {
    pub fn start(work: impl FnOnce(&Cancel) -> Result<T, Error> + Send + 'static) -> Self {
        let load = Load { result: Pending::default(), cancel: Cancel::default() };
        let (result, cancel) = (load.result.clone(), load.cancel.clone());
        let thread = std::thread::Builder::new().name("celestial-load".into()).spawn(move || {
            let made = catch_unwind(AssertUnwindSafe(|| work(&cancel)));
            result.get_or_init(|| made.unwrap_or_else(|_| Err(Error::panicked("its decoder panicked"))).map(Arc::new));
        });
        let mut threads = THREADS.lock();
        threads.retain(|(_, thread)| !thread.is_finished());
        match thread {
            Ok(thread) => threads.push((load.cancel.clone(), thread)),
            Err(error) => {
                _ = load.result.set(Err(Error::source(format!("no thread could be started to load it: {error}"))))
            }
        }
        load
    }

    pub fn result(&self) -> Pending<T> {
        self.result.clone()
    }
}

impl<T> Drop for Load<T> {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

/// Cancels every load and joins its thread, which must happen before the library is unloaded.
pub fn stop_loading() {
    let threads = std::mem::take(&mut *THREADS.lock());
    threads.iter().for_each(|(cancel, _)| cancel.set());
    for (_, thread) in threads {
        // A panic has been turned into a failure already.
        thread.join().ok();
    }
}
