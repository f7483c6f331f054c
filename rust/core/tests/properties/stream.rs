use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

use celestial_core::streaming::Stream;
use celestial_core::task::{Jobs, worker_count};

#[test]
fn a_result_ordered_before_a_new_epoch_is_discarded() {
    let (mut stream, mut discarded) = (Stream::<u8, &str>::default(), 0);
    let old = stream.want(&[1], 9, 9);
    stream.begin_epoch();
    let new = stream.want(&[1], 9, 9);
    old[0].deliver(Ok("old"));
    new[0].deliver(Ok("new"));
    assert_eq!((stream.receive(&mut discarded), discarded), (Some((1, Ok("new"))), 1));
}

#[test]
fn orders_are_bounded_and_cancelled_when_no_longer_wanted() {
    let mut stream = Stream::<u8, ()>::default();
    let first = stream.want(&[5, 4, 3, 2, 1], 2, 3);
    assert_eq!(first.iter().map(|order| order.key).collect::<Vec<_>>(), [5, 4]);
    assert_eq!(stream.want(&[5, 4, 3, 2, 1], 2, 3).len(), 1);
    stream.want(&[4], 2, 3);
    assert!(first[0].is_cancelled() && !first[1].is_cancelled());
    assert_eq!(stream.in_flight(), 1);
    drop(stream);
    assert!(first[1].is_cancelled());
}

#[test]
fn a_key_may_be_answered_again_until_it_is_forgotten() {
    let mut stream = Stream::<u8, u8>::default();
    let order = stream.want(&[1], 1, 1).remove(0);
    for answer in [1, 2] {
        order.deliver(Ok(answer));
        assert_eq!(stream.receive(&mut 0), Some((1, Ok(answer))));
    }
    stream.forget(1);
    order.deliver(Ok(3));
    assert_eq!(stream.receive(&mut 0), None);
}

#[test]
fn a_panic_is_a_failure_and_is_retried_only_in_a_new_epoch() {
    let mut stream = Stream::<u8, ()>::default();
    stream.want(&[1], 1, 1).remove(0).fulfil(|_| panic!("on purpose"));
    assert!(stream.receive(&mut 0).unwrap().1.is_err());
    assert!(stream.want(&[1], 1, 1).is_empty());
    stream.begin_epoch();
    assert_eq!(stream.want(&[1], 1, 1).len(), 1);
}

#[test]
fn a_queue_that_never_empties_does_not_starve_another() {
    fn keep_busy(jobs: Jobs, is_done: Arc<AtomicBool>) {
        jobs.clone().push(move || {
            if !is_done.load(SeqCst) {
                keep_busy(jobs, is_done);
            }
        });
    }
    let (busy, other, is_done) = (Jobs::default(), Jobs::default(), Arc::new(AtomicBool::new(false)));
    (0..4 * worker_count()).for_each(|_| keep_busy(busy.clone(), is_done.clone()));
    busy.wake_workers();
    let (sender, receiver) = channel();
    (0..worker_count()).for_each(|_| other.push(|| panic!("a worker outlives this")));
    other.push(move || sender.send(()).unwrap());
    other.wake_workers();
    let outcome = receiver.recv_timeout(Duration::from_secs(60));
    is_done.store(true, SeqCst);
    assert!(outcome.is_ok());
}
