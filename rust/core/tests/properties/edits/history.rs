use celestial_core::edit::{Extent, History, Record, Zone};
use celestial_core::math::Region;

use super::*;

fn verdicts(history: &mut History) -> Vec<(i64, bool)> {
    std::iter::from_fn(|| history.next_verdict(i64::MAX)).map(|(ticket, verdict)| (ticket, verdict.is_ok())).collect()
}

#[test]
fn a_log_depends_on_its_commands_alone_and_finds_each_edit_where_it_is() {
    let mut rng = Rng::with_seed(70);
    let (mut log, mut plain) = (Log::default(), Vec::<Record>::new());
    for round in 0..60 {
        let (kept, count) =
            (plain.len() - rng.usize(..=plain.len().min(200)), if round == 20 { 17_000 } else { rng.usize(..300) });
        let (fresh, before) = (random_log(&mut rng, count, 200.0), log.clone());
        plain.splice(kept.., fresh.records(0..count));
        log = log.spliced(kept, fresh.records(0..count));
        assert_eq!(log.shared_with(&before), kept);
        assert_eq!(log, log_of(plain.iter().map(|record| record.command)));

        let zone = Extent::from(Region::about(offset(&mut rng) * 200.0, DVec3::splat(40.0)));
        let from = rng.usize(..=plain.len());
        let found = log.touching(&zone, from..plain.len(), |_| true).unwrap();
        assert!(found.is_sorted() && found.iter().all(|&place| place >= from));
        for (place, record) in plain.iter().enumerate().skip(from) {
            match record.command {
                Command::Uproot { .. } => assert!(!found.contains(&place)),
                Command::Sculpt(edit) if zone.touches(&edit.extent()) => assert!(found.contains(&place)),
                Command::Sculpt(edit) => assert!(zone.touches(&edit.extent().grown(2.0)) || !found.contains(&place)),
            }
        }
    }
}

#[test]
fn every_local_ticket_gets_one_verdict_in_order_whatever_is_done_meanwhile() {
    let (mut rng, mut history) = (Rng::with_seed(71), History::default());
    let (mut snapshot, mut heard, mut remote_tickets) = (history.snapshot(), Vec::new(), Vec::new());
    for _ in 0..5000 {
        match rng.u8(..16) {
            0 => history.begin_stroke(),
            1 => history.end_stroke(),
            2 => history.cancel_stroke(),
            3 => _ = history.undo(false),
            4 => _ = history.redo(),
            5 => snapshot = history.snapshot(),
            6 => history.restore(&snapshot).unwrap(),
            7 => history.apply(),
            8 => heard.extend(verdicts(&mut history)),
            9 => _ = history.submit(Err(celestial_core::Error::invalid_argument("no size"))),
            10 => remote_tickets.push(history.interpose(dig(DVec3::ZERO, 1.0)).unwrap()),
            _ => _ = history.submit(Ok(dig(offset(&mut rng), 1.0))),
        }
    }
    history.apply();
    heard.extend(verdicts(&mut history));
    let local_tickets = (1..=history.last_ticket()).filter(|ticket| !remote_tickets.contains(ticket));
    assert!(heard.iter().map(|verdict| verdict.0).eq(local_tickets));
}

#[test]
fn undo_and_redo_walk_through_the_same_hashes_and_stop_at_the_baseline() {
    let (mut rng, mut history) = (Rng::with_seed(72), History::default());
    history.submit(Ok(dig(DVec3::ZERO, 1.0)));
    history.set_baseline();
    let mut steps = vec![history.log().clone()];
    for step in 0..40 {
        if step % 2 == 0 {
            history.begin_stroke();
        }
        for _ in 0..if step % 2 == 0 { rng.usize(1..9) } else { 1 } {
            history.submit(Ok(dig(offset(&mut rng), 1.0)));
            rng.bool().then(|| history.apply());
        }
        history.end_stroke();
        history.apply();
        steps.push(history.log().clone());
    }
    steps.iter().rev().skip(1).for_each(|step| assert!(history.undo(false) && history.log() == step));
    assert!(!history.undo(false));

    history.begin_stroke();
    history.submit(Ok(dig(DVec3::X, 1.0)));
    history.apply();
    history.cancel_stroke();
    steps.iter().skip(1).for_each(|step| assert!(history.redo() && history.log() == step));
    assert!(!history.redo());
    history.reset();
    assert_eq!(history.log(), &steps[0]);
    assert!(history.undo(true) && history.log().is_empty());
}

#[test]
fn applied_ticket_is_found_in_its_original_log_until_it_is_released() {
    let (mut rng, mut history) = (Rng::with_seed(73), History::default());
    let mut unreleased = Vec::new();
    for _ in 0..4000 {
        match rng.u8(..12) {
            0 => history.begin_stroke(),
            1 => history.cancel_stroke(),
            2 | 3 => _ = history.undo(true),
            4 => _ = history.redo(),
            5 => history.replace(random_log(&mut rng, 5, 10.0), ""),
            6 => {
                verdicts(&mut history);
                history.release_results();
                unreleased.clear();
            }
            _ => {
                let ticket = history.submit(Ok(dig(offset(&mut rng), 1.0)));
                history.apply();
                unreleased.push((ticket, history.log().revision()));
            }
        }
        for &(ticket, revision) in &unreleased {
            let (log, index) = history.find(ticket).unwrap();
            assert_eq!(log.revision_at(index + 1), revision);
        }
    }
}

#[test]
fn release_keeps_the_last_4096_results_and_no_replaced_log() {
    let (mut rng, mut history) = (Rng::with_seed(74), History::default());
    history.replace(random_log(&mut rng, 50, 10.0), "");
    history.begin_stroke();
    for _ in 0..5000 {
        history.submit(Ok(dig(offset(&mut rng), 1.0)));
    }
    history.apply();
    assert!(verdicts(&mut history).len() == 5000 && history.find(1).is_some());
    history.release_results();
    assert!(history.find(904).is_none() && history.find(905).is_some());

    let ticket = history.interpose(dig(DVec3::ZERO, 1.0)).unwrap();
    verdicts(&mut history);
    history.release_results();
    assert!(history.undo(false) && history.find(ticket).is_some(), "an undone edit is rebuilt");
    history.replace(random_log(&mut rng, 50, 10.0), "");
    assert!(history.find(ticket).is_none() && history.find(5000).is_none());
}
