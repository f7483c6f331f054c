use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use celestial_core::edit::sync::{Ask, Limits, MAX_PACKET_BYTES, RESTART, Server, Transport, WINDOW_BYTES};
use celestial_core::edit::{History, Revision};

use super::*;

const LIMITS: Limits = Limits { reach: 4.0, edits_per_second: 20.0 };

#[derive(Default)]
struct Client {
    history: History,
    up: VecDeque<Vec<u8>>,
    down: VecDeque<Vec<u8>>,
    has_greeted: bool,
}

#[derive(Default)]
struct Game {
    history: History,
    server: Server,
    clients: [Client; 3],
    now: Duration,
}

impl Game {
    /// A frame in which each packet in turn arrives if `arrives`.
    fn frame(&mut self, mut arrives: impl FnMut() -> bool) {
        self.now += Duration::from_millis(16);
        self.history.apply();
        for (peer, client) in (0..).zip(&mut self.clients) {
            client.history.follow(Default::default());
            client.history.apply();
            client.up.extend(client.history.greeting().filter(|_| !std::mem::replace(&mut client.has_greeted, true)));
            client.up.extend(std::iter::from_fn(|| client.history.next_packet()));
            while let Some(packet) = client.up.pop_front_if(|_| arrives()) {
                for request in self.server.hear(peer, &packet, &LIMITS, self.now).unwrap() {
                    if let Ask::Apply { ticket, command } = request.ask {
                        let applied = request.verdict.and_then(|()| self.history.interpose(command));
                        self.server.answer(peer, ticket, applied.map(|_| self.history.log().len() - 1));
                    }
                }
            }
            while let Some(packet) = client.down.pop_front_if(|_| arrives()) {
                client.history.hear(&packet).unwrap();
            }
        }
        for (peer, packet) in self.server.updates(self.history.log(), self.now) {
            self.clients[peer as usize].down.push_back(packet);
        }
    }
}

#[test]
fn clients_end_equal_to_the_server_through_delays_refusals_undo_and_rejoins() {
    let (mut rng, mut game) = (Rng::with_seed(78), Game::default());
    game.history.replace(random_log(&mut rng, 9000, 100.0), "");
    game.clients[1].history.replace(random_log(&mut rng, 30, 100.0), "");
    for _ in 0..1500 {
        let (client, command) =
            (&mut game.clients[rng.usize(..3)], dig(offset(&mut rng) * 9.0, between(&mut rng, 1.0, 5.0)));
        match rng.u8(..100) {
            0 => {
                client.history.stop_following();
                *client = Client { history: std::mem::take(&mut client.history), ..Default::default() };
                let stay: Vec<i32> = (0..3).filter(|&peer| game.clients[peer as usize].has_greeted).collect();
                game.server.keep_only(&stay);
            }
            1..5 => _ = game.history.undo(false),
            5..20 => _ = game.history.submit(Ok(command)),
            _ => _ = client.history.submit(Ok(command)),
        }
        game.frame(|| rng.u8(..3) > 0);
    }
    (0..10).for_each(|_| game.frame(|| true));
    for Client { history, .. } in &mut game.clients {
        assert!(history.is_in_step() && history.log() == game.history.log());
        let verdicts: Vec<_> = std::iter::from_fn(|| history.next_verdict(i64::MAX)).collect();
        assert!(verdicts.iter().map(|verdict| verdict.0).eq(1..=history.last_ticket()));
        assert!(verdicts.iter().any(|verdict| verdict.1.is_ok()) && verdicts.iter().any(|verdict| verdict.1.is_err()));
    }
}

#[test]
fn a_packet_that_is_cut_or_damaged_never_panics_and_a_cut_one_changes_nothing() {
    let (mut rng, mut game) = (Rng::with_seed(79), Game::default());
    (0..3).for_each(|_| game.frame(|| true));
    let Game { server, clients: [client, ..], .. } = &mut game;
    (0..5).for_each(|_| _ = client.history.submit(Ok(random_edit(&mut rng, DVec3::ZERO, 1.0))));
    client.history.apply();
    let (up, log) = (client.history.next_packet().unwrap(), random_log(&mut rng, 5, 10.0));
    let (down, before) = (server.updates(&log, Duration::ZERO).swap_remove(0).1, client.history.log().clone());
    let mut hear = |packet: &[u8]| server.hear(0, packet, &LIMITS, Duration::ZERO);
    assert!((0..up.len()).all(|length| hear(&up[..length]).is_err()));
    assert!((0..down.len()).all(|length| client.history.hear(&down[..length]).is_err()));
    assert_eq!(client.history.log(), &before);
    for _ in 0..20_000 {
        let [up, down] = [&up, &down].map(|packet| {
            let mut packet = packet.clone();
            let at = rng.usize(..packet.len());
            packet[at] = rng.u8(..);
            packet
        });
        for request in hear(&up).unwrap_or_default() {
            assert!(!matches!(request.ask, Ask::Apply { command, .. } if command.check().is_err()));
        }
        client.history.hear(&down).ok();
    }
}

#[test]
fn queued_bytes_stay_within_the_window_in_both_directions_on_a_slow_link() {
    let (mut rng, mut game) = (Rng::with_seed(90), Game::default());
    game.history.replace(random_log(&mut rng, 6000, 100.0), "");
    for _ in 0..3000 {
        game.clients[0].history.submit(Ok(random_edit(&mut rng, DVec3::ZERO, 1.0)));
    }
    for _ in 0..3000 {
        game.frame(|| rng.u8(..8) == 0);
        for queue in game.clients.iter().flat_map(|client| [&client.up, &client.down]) {
            assert!(queue.iter().all(|packet| packet.len() <= MAX_PACKET_BYTES));
            assert!(queue.iter().map(Vec::len).sum::<usize>() <= WINDOW_BYTES);
        }
    }
    assert!(
        game.clients.iter().all(|client| client.history.is_in_step() && client.history.log() == game.history.log())
    );
    assert_eq!(std::iter::from_fn(|| game.clients[0].history.next_verdict(i64::MAX)).count(), 3000);
}

#[test]
fn terrains_on_one_transport_share_a_window_and_all_finish() {
    const TERRAIN_COUNT: usize = 4;
    let (transport, log) = (Arc::<Transport>::default(), random_log(&mut Rng::with_seed(91), 3000, 100.0));
    let mut games = [(); TERRAIN_COUNT].map(|()| Game { server: Server::new(transport.clone()), ..Game::default() });
    games.iter_mut().for_each(|game| game.history.replace(log.clone(), ""));
    for _ in 0..100 {
        games.iter_mut().for_each(|game| game.frame(|| true));
        let queued_bytes: usize = games.iter().flat_map(|game| &game.clients[0].down).map(Vec::len).sum();
        assert!(queued_bytes <= WINDOW_BYTES + TERRAIN_COUNT * 1024, "{queued_bytes} bytes");
    }
    assert!(games.iter().all(|game| *game.clients[0].history.log() == log));
}

#[test]
fn client_refuses_an_update_with_more_edits_than_a_server_sends() {
    let mut history = History::default();
    history.follow(Default::default());
    let mut receive_update = |edit_count: usize| {
        let (edits, answers) = (log_of(vec![dig(DVec3::ZERO, 1.0); edit_count]).to_bytes(), [(); 0].as_slice());
        history.hear(&postcard::to_vec(&(RESTART[0], Revision::default(), edits, true, answers, 1, 0)).unwrap())
    };
    assert!(receive_update(4097).unwrap_err().message().contains("limit of 4096 edits"));
    assert_eq!(receive_update(4096), Ok(()));
    assert!(history.hear(&vec![RESTART[0]; MAX_PACKET_BYTES + 1]).unwrap_err().message().contains("too long"));
}

#[test]
fn greeting_flood_is_answered_at_the_rate_limit() {
    let (mut server, mut history, log) = (Server::default(), History::default(), log_of([dig(DVec3::ZERO, 1.0)]));
    history.follow(Default::default());
    let (greeting, mut answer_count) = (history.greeting().unwrap(), 0);
    for now in (0..10_000).map(Duration::from_millis) {
        server.hear(0, &greeting, &LIMITS, now).unwrap();
        answer_count += server.updates(&log, now).len();
    }
    assert_eq!(answer_count, 3 + 10, "the burst, and then one for each second begun");
}
