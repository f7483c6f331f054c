//! Saves, and the packets that carry edits.

use std::sync::Arc;
use std::time::Duration;

use celestial_core::edit::sync::{Ask, Limits, Server};
use celestial_core::edit::{Brush, Command, Edit, History, Log, Mode, Sculpture, format};
use celestial_core::sdf::{Form, Matter, Shape};
use glam::{DAffine3, DVec3};

use crate::field::probe;

/// A smoothing takes up to 50,000 samples of every edit before it, so a long log is slow and yet sound.
const MOST_REPLAYED: usize = 8;

/// The input is a byte that counts the rows, and then the rows as they are before compression.
pub fn save(bytes: &[u8]) -> bool {
    let Some(Ok(log)) = sealed(bytes).map(|save| Log::from_bytes(&save)) else { return false };
    let again = Log::from_bytes(&log.to_bytes()).unwrap();
    assert!(again == log && again.records(0..log.len()).eq(log.records(0..log.len())));
    replay(&log);
    true
}

/// A save with a sound header and checksum, whose body is one stored block of DEFLATE.
fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let (&count, rows) = bytes.split_first()?;
    let length = u16::try_from(rows.len()).ok()?;
    let body = [&[1], &length.to_le_bytes()[..], &(!length).to_le_bytes(), rows].concat();
    let words = [format::VERSION, count.into(), body.len() as u32].map(u32::to_le_bytes);
    let header = [b"CELEDITS", words.as_flattened()].concat();
    let checksum = crc32fast::hash(&[&header[..], &body].concat());
    Some([&header[..], &checksum.to_le_bytes(), &body].concat())
}

fn replay(log: &Log) {
    let log = log.truncated(log.len().min(MOST_REPLAYED));
    let plain = Shape::new(Form::Plane, DAffine3::IDENTITY, Matter::default()).unwrap();
    let ground = Sculpture::new(Arc::new(plain), 0.5, 1 << 20).with(log.clone());
    for edit in log.records(0..log.len()).filter_map(|record| record.command.edit().copied()) {
        probe(&ground, edit.centre(), edit.brush().shape.least_radius());
        probe(&ground, edit.centre() + edit.sweep(), edit.reach() / 2.0);
    }
}

/// The input is a series of events in a game, each a byte for its kind, a byte for its length, and a packet.
/// Whatever they were, the client must be able to join again.
pub fn packets(mut bytes: &[u8]) -> bool {
    let (mut game, mut is_accepted) = (Game::default(), true);
    game.join();
    while let [kind, length, rest @ ..] = bytes {
        let packet;
        (packet, bytes) = rest.split_at(rest.len().min((*length).into()));
        match kind % 5 {
            0 => is_accepted &= game.tell_server(packet),
            1 => is_accepted &= game.client.hear(packet).is_ok(),
            2 => is_accepted &= game.update_of(packet).is_some_and(|update| game.client.hear(&update).is_ok()),
            3 => game.dig(),
            _ => game.exchange(),
        }
    }
    replay(game.client.log());
    game.join();
    assert!(game.client.is_in_step() && game.client.log() == game.host.log());
    let tickets: Vec<_> = std::iter::from_fn(|| game.client.next_verdict(i64::MAX)).map(|(ticket, _)| ticket).collect();
    assert!(tickets.into_iter().eq(1..=game.client.last_ticket()));
    replay(game.host.log());
    is_accepted
}

#[derive(Default)]
struct Game {
    host: History,
    server: Server,
    client: History,
    now: Duration,
}

impl Game {
    fn join(&mut self) {
        self.client.stop_following();
        self.server.keep_only(&[]);
        self.client.follow(Default::default());
        // Flow control spreads a long log over several exchanges.
        for _ in 0..8 {
            self.exchange();
        }
    }

    fn dig(&mut self) {
        let centre = DVec3::X * self.client.last_ticket() as f64;
        self.client.submit(Edit::at(Brush::sphere(Mode::Remove, 2.0), centre).map(Command::Sculpt));
        self.client.apply();
    }

    /// Each side sends what it truly has to say.
    fn exchange(&mut self) {
        self.now += Duration::from_millis(100);
        let mut packets = Vec::from_iter(self.client.greeting());
        packets.extend(std::iter::from_fn(|| self.client.next_packet()));
        for packet in packets {
            assert!(self.tell_server(&packet));
        }
        for (_, packet) in self.server.updates(self.host.log(), self.now) {
            self.client.hear(&packet).unwrap();
        }
    }

    fn tell_server(&mut self, packet: &[u8]) -> bool {
        const LIMITS: Limits = Limits { reach: 1000.0, edits_per_second: 10.0 };
        let Ok(requests) = self.server.hear(0, packet, &LIMITS, self.now) else { return false };
        for request in requests {
            if let Ask::Apply { ticket, command } = request.ask {
                let applied = request.verdict.and_then(|()| self.host.interpose(command));
                self.server.answer(0, ticket, applied.map(|_| self.host.log().len() - 1));
            }
        }
        true
    }

    /// An update with a true hash and checksum. `bytes` give how many edits it keeps, the length of its save, that
    /// save as [`save`] takes it, and the rest of the packet.
    fn update_of(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (&[kept, length], rest) = bytes.split_first_chunk()?;
        let (save, answers) = rest.split_at_checked(length.into())?;
        let kept = self.client.log().revision_at(self.client.log().len().min(kept.into()));
        let protocol = celestial_core::edit::sync::RESTART[0];
        Some([&postcard::to_vec(&(protocol, kept, sealed(save)?)).unwrap(), answers].concat())
    }
}
