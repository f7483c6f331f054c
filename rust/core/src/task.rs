//! The worker threads that every terrain node shares.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;

type Channel<T> = (Sender<T>, Receiver<T>);
type Job = Box<dyn FnOnce() + Send>;

/// Queues waiting for a worker to run one job of theirs. `None` ends a worker.
/// One line serves all nodes, so a slow node cannot starve the rest, as it would in a pool that steals work.
static LINE: LazyLock<Channel<Option<Weak<Queue>>>> = LazyLock::new(unbounded);
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// One thread for each core but one, which is left to the game.
pub fn worker_count() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1)));
    *COUNT
}

/// How many chunks to have under way, so that no worker runs dry before the next frame orders more.
pub fn jobs_for_a_frame() -> usize {
    (64 * worker_count()).max(96)
}

fn start_workers() {
    let mut threads = THREADS.lock();
    for index in threads.len()..worker_count() {
        let thread = std::thread::Builder::new().name(format!("celestial-{index}")).spawn(work);
        threads.push(thread.expect("the system refused to start a worker thread"));
    }
}

fn work() {
    for queue in LINE.1.iter().map_while(|turn| turn).filter_map(|queue| queue.upgrade()) {
        queue.turns.fetch_sub(1, SeqCst);
        // The panic has been reported, and the worker is still needed.
        catch_unwind(AssertUnwindSafe(|| queue.run_one())).ok();
        queue.join_line();
    }
}

/// Finishes the jobs that are under way and joins the threads, which must happen before the library is unloaded.
pub fn stop_workers() {
    let threads = std::mem::take(&mut *THREADS.lock());
    threads.iter().for_each(|_| LINE.0.send(None).expect("the line is never closed"));
    threads.into_iter().for_each(|thread| thread.join().expect("a worker catches its jobs' panics"));
}

struct Queue {
    jobs: Channel<Job>,
    /// Its places in the line.
    turns: AtomicUsize,
}

impl Queue {
    fn run_one(&self) -> bool {
        self.jobs.1.try_recv().map(|job| job()).is_ok()
    }

    fn join_line(self: &Arc<Self>) {
        while self.turns.load(SeqCst) < self.jobs.1.len().min(worker_count()) {
            self.turns.fetch_add(1, SeqCst);
            LINE.0.send(Some(Arc::downgrade(self))).expect("the line is never closed");
        }
    }
}

/// One stream's jobs, first in, first out. The thread that waits for them may run some itself.
/// Those that have not begun are dropped with the last copy.
#[derive(Clone)]
pub struct Jobs(Arc<Queue>);

impl Default for Jobs {
    fn default() -> Self {
        Self(Arc::new(Queue { jobs: unbounded(), turns: AtomicUsize::new(0) }))
    }
}

impl Jobs {
    /// Queues a job that only [`Jobs::run_one`] or a worker woken by [`Jobs::wake_workers`] will run.
    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        self.0.jobs.0.send(Box::new(job)).expect("this holds the receiver");
    }

    /// Sets the workers on it until it is empty.
    pub fn wake_workers(&self) {
        if !self.0.jobs.1.is_empty() {
            start_workers();
            self.0.join_line();
        }
    }

    /// Runs the oldest job on this thread. False if there was none.
    pub fn run_one(&self) -> bool {
        self.0.run_one()
    }

    /// Runs jobs on this thread for `budget`, and at least one. Returns whether there were any.
    pub fn run_for(&self, budget: Duration) -> bool {
        let (start, has_run) = (Instant::now(), self.run_one());
        while has_run && start.elapsed() < budget && self.run_one() {}
        has_run
    }
}

/// A node's queues. A copy shares them, so that jobs can be run while the node is not borrowed.
#[derive(Clone, Default)]
pub struct Crew {
    pub workers: Jobs,
    /// No worker is ever woken for these.
    pub main_thread: Jobs,
}

impl Crew {
    /// Runs the main thread's jobs for `budget`, and at least one. Returns whether there were any.
    pub fn work_on_main_thread(&self, budget: Duration) -> bool {
        self.main_thread.run_for(budget)
    }
}
