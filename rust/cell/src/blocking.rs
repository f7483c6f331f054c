//! A read-write lock whose writer can suspend its borrow while it calls into the engine.

use std::cell::UnsafeCell;
use std::error::Error;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// How long a new reader defers to a waiting writer. The bound keeps that preference from causing a deadlock.
const WRITER_PREFERENCE_TIMEOUT: Duration = Duration::from_millis(1);

type BorrowResult<T> = Result<T, Box<dyn Error>>;

/// Unique among running threads.
fn get_thread_id() -> usize {
    thread_local!(static MARKER: u8 = const { 0 });
    MARKER.with(|marker| ptr::from_ref(marker).addr())
}

/// Invariant: while `is_writing`, `readers` is empty.
struct State<T> {
    /// The thread id of each shared borrow.
    readers: Vec<usize>,
    /// The thread that holds mutable borrows, whether active or suspended.
    writer: Option<usize>,
    is_writing: bool,
    waiting_writer_count: usize,
    /// The innermost suspended borrow. New references must be derived from it.
    suspended: Option<NonNull<T>>,
}

pub struct GdCell<T> {
    value: UnsafeCell<T>,
    state: Mutex<State<T>>,
    state_changed: Condvar,
}

// SAFETY: `State::suspended` points into `value`, and is only set while the cell is borrowed.
unsafe impl<T: Send> Send for GdCell<T> {}
// SAFETY: `state` gives one thread mutable access, or any number shared access, as `RwLock` does.
unsafe impl<T: Send + Sync> Sync for GdCell<T> {}

impl<T> GdCell<T> {
    pub fn new(value: T) -> Self {
        let state =
            State { readers: Vec::new(), writer: None, is_writing: false, waiting_writer_count: 0, suspended: None };
        Self { value: UnsafeCell::new(value), state: Mutex::new(state), state_changed: Condvar::new() }
    }

    /// Any thread may read while the writer is suspended. A writer that calls a second object therefore cannot
    /// deadlock with a reader that goes from the second object to this one.
    pub fn borrow(&self) -> BorrowResult<RefGuard<'_, T>> {
        let (thread_id, mut state) = (get_thread_id(), self.state.lock());
        let is_writer = state.writer == Some(thread_id);
        if is_writer && state.is_writing {
            return Err("this thread has already borrowed the object mutably".into());
        }
        if state.waiting_writer_count > 0 && !is_writer && !state.readers.contains(&thread_id) {
            let has_waiting_writer = |state: &mut State<T>| state.waiting_writer_count > 0;
            self.state_changed.wait_while_for(&mut state, has_waiting_writer, WRITER_PREFERENCE_TIMEOUT);
        }
        self.state_changed.wait_while(&mut state, |state| state.is_writing);
        state.readers.push(thread_id);
        Ok(RefGuard { cell: self, pointer: self.get_pointer(&state) })
    }

    pub fn borrow_mut(&self) -> BorrowResult<MutGuard<'_, T>> {
        let mut state = self.state.lock();
        self.acquire_write_access(&mut state)?;
        let is_outermost = state.writer.replace(get_thread_id()).is_none();
        Ok(MutGuard { cell: self, pointer: self.get_pointer(&state), is_outermost })
    }

    /// Suspends the active mutable borrow, which `value` must come from, until the guard is dropped.
    pub fn make_inaccessible<'cell: 'value, 'value>(
        &'cell self,
        value: &'value mut T,
    ) -> BorrowResult<InaccessibleGuard<'value, T>> {
        let mut state = self.state.lock();
        if !state.is_writing || state.writer != Some(get_thread_id()) || !ptr::eq(value, self.value.get()) {
            return Err("the reference is not this thread's active mutable borrow of the object".into());
        }
        let outer = state.suspended.replace(NonNull::from(value));
        state.is_writing = false;
        self.state_changed.notify_all();
        Ok(InaccessibleGuard { cell: self, outer })
    }

    /// Suspended borrows count too.
    pub fn is_currently_bound(&self) -> bool {
        let state = self.state.lock();
        state.writer.is_some() || !state.readers.is_empty()
    }

    fn get_pointer(&self, state: &State<T>) -> NonNull<T> {
        state.suspended.unwrap_or_else(|| NonNull::new(self.value.get()).expect("a field's address is not null"))
    }

    fn acquire_write_access(&self, state: &mut MutexGuard<State<T>>) -> BorrowResult<()> {
        let thread_id = get_thread_id();
        if state.readers.contains(&thread_id) || (state.is_writing && state.writer == Some(thread_id)) {
            return Err("this thread has already borrowed the object".into());
        }
        state.waiting_writer_count += 1;
        self.state_changed.wait_while(state, |state| {
            !state.readers.is_empty() || state.writer.is_some_and(|writer| writer != thread_id)
        });
        state.waiting_writer_count -= 1;
        state.is_writing = true;
        Ok(())
    }
}

// The guards hold a `NonNull`, so they are not `Send` and are dropped on the thread that made them.

pub struct RefGuard<'a, T> {
    cell: &'a GdCell<T>,
    pointer: NonNull<T>,
}

impl<T> Deref for RefGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: no mutable borrow becomes active while this guard is in `readers`.
        unsafe { self.pointer.as_ref() }
    }
}

impl<T> Drop for RefGuard<'_, T> {
    fn drop(&mut self) {
        let (thread_id, mut state) = (get_thread_id(), self.cell.state.lock());
        let index = state.readers.iter().rposition(|&reader| reader == thread_id).expect("`borrow` added it");
        state.readers.swap_remove(index);
        self.cell.state_changed.notify_all();
    }
}

pub struct MutGuard<'a, T> {
    cell: &'a GdCell<T>,
    pointer: NonNull<T>,
    is_outermost: bool,
}

impl<T> Deref for MutGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: see `deref_mut`.
        unsafe { self.pointer.as_ref() }
    }
}

impl<T> DerefMut for MutGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the active borrow, since suspending it keeps the guard mutably borrowed.
        unsafe { self.pointer.as_mut() }
    }
}

impl<T> Drop for MutGuard<'_, T> {
    fn drop(&mut self) {
        let mut state = self.cell.state.lock();
        state.is_writing = false;
        if self.is_outermost {
            state.writer = None;
        }
        self.cell.state_changed.notify_all();
    }
}

pub struct InaccessibleGuard<'a, T> {
    cell: &'a GdCell<T>,
    outer: Option<NonNull<T>>,
}

impl<T> Drop for InaccessibleGuard<'_, T> {
    fn drop(&mut self) {
        let mut state = self.cell.state.lock();
        // Returning would revive a mutable reference beside another reference.
        self.cell.acquire_write_access(&mut state).expect("a borrow outlived the `base_mut` guard that allowed it");
        state.suspended = self.outer;
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for RefGuard<'_, T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for MutGuard<'_, T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        T::fmt(self, formatter)
    }
}
