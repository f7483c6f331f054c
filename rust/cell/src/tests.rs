use std::sync::Barrier;
use std::thread;

use crate::blocking::GdCell;

#[test]
fn conflicting_borrows_on_one_thread_are_errors() {
    let cell = GdCell::new(0);
    let reader = cell.borrow().unwrap();
    assert!(cell.borrow().is_ok() && cell.borrow_mut().is_err() && cell.is_currently_bound());
    drop(reader);
    let writer = cell.borrow_mut().unwrap();
    assert!(cell.borrow().is_err() && cell.borrow_mut().is_err() && cell.make_inaccessible(&mut 0).is_err());
    drop(writer);
    assert!(!cell.is_currently_bound());
}

#[test]
fn suspended_borrow_allows_nested_borrows_and_sees_their_writes() {
    let cell = GdCell::new(0);
    let mut outer = cell.borrow_mut().unwrap();
    let suspension = cell.make_inaccessible(&mut outer).unwrap();
    *cell.borrow_mut().unwrap() += 1;
    assert_eq!(thread::scope(|scope| scope.spawn(|| *cell.borrow().unwrap()).join().unwrap()), 1);
    assert!(cell.is_currently_bound());
    drop(suspension);
    assert!(*outer == 1 && cell.borrow().is_err());
}

#[test]
#[should_panic(expected = "outlived")]
fn borrow_that_outlives_its_suspension_panics() {
    let cell = GdCell::new(0);
    let mut outer = cell.borrow_mut().unwrap();
    let suspension = cell.make_inaccessible(&mut outer).unwrap();
    let _reader = cell.borrow().unwrap();
    drop(suspension);
}

#[test]
fn writer_waits_for_a_reader_that_overlapped_its_own_read() {
    let (cell, barrier) = (GdCell::new(0), Barrier::new(2));
    thread::scope(|scope| {
        let first_reader = cell.borrow().unwrap();
        scope.spawn(|| {
            let reader = cell.borrow().unwrap();
            barrier.wait();
            for _ in 0..1000 {
                thread::yield_now();
                assert_eq!(*reader, 0);
            }
        });
        barrier.wait();
        drop(first_reader);
        *cell.borrow_mut().unwrap() = 1;
    });
}

#[test]
fn concurrent_readers_never_see_a_partial_write() {
    const ITERATION_COUNT: usize = 20_000;
    let cell = GdCell::new([0, 0]);
    let increment = |pair: &mut [usize; 2]| {
        pair[0] += 1;
        thread::yield_now();
        pair[1] += 1;
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..ITERATION_COUNT {
                    let [first, second] = *cell.borrow().unwrap();
                    assert_eq!(first, second);
                    let mut writer = cell.borrow_mut().unwrap();
                    let suspension = cell.make_inaccessible(&mut writer).unwrap();
                    increment(&mut cell.borrow_mut().unwrap());
                    drop(suspension);
                    increment(&mut writer);
                }
            });
        }
    });
    assert_eq!(*cell.borrow().unwrap(), [8 * ITERATION_COUNT; 2]);
}
