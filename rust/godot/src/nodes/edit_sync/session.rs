//! One end of a connection: packets in, and packets and signals out.

use celestial_core::Error;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use celestial_core::edit::sync::{Ask, Limits, Peer, RESTART, Request, Server, Transport};
use celestial_core::edit::{History, Verdict};
use godot::prelude::*;

use crate::resources::edits::Journal;
use crate::util::convert::narrow;

/// A greeting is lost if the server's node is not there yet.
const GREETING_INTERVAL: Duration = Duration::from_secs(2);

/// The flow control that all sessions on the multiplayer peer `peer_id` share.
fn get_transport(peer_id: InstanceId) -> Arc<Transport> {
    thread_local!(static TRANSPORTS: RefCell<HashMap<InstanceId, Weak<Transport>>> = RefCell::default());
    TRANSPORTS.with_borrow_mut(|transports| {
        transports.retain(|_, transport| transport.strong_count() > 0);
        let transport = transports.get(&peer_id).and_then(Weak::upgrade).unwrap_or_default();
        transports.insert(peer_id, Arc::downgrade(&transport));
        transport
    })
}

/// One connection, with one terrain's edits.
pub struct Session {
    pub journal: Arc<Journal>,
    /// The multiplayer peer, and the ids of this end and of the server.
    pub identity: (InstanceId, Peer, Peer),
    /// `None` on a client.
    server: Option<Server>,
    _transport: Arc<Transport>,
    start: Instant,
    greeted: Option<Instant>,
    is_in_step: bool,
    /// On a server, whether clients have been told to greet it, and whether the filter has been reported.
    has_called: bool,
    has_complained: bool,
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.server.is_none() {
            self.journal.change(History::stop_following);
        }
    }
}

type News = Vec<(&'static str, Vec<Variant>)>;

fn refusal(peer: Peer, reason: &str) -> (&'static str, Vec<Variant>) {
    ("request_refused", vec![peer.to_variant(), reason.to_variant()])
}

impl Session {
    pub fn new(journal: Arc<Journal>, identity: (InstanceId, Peer, Peer)) -> Session {
        let transport = get_transport(identity.0);
        let server = (identity.1 == identity.2).then(|| Server::new(transport.clone()));
        if server.is_none() {
            journal.change(|history| history.follow(transport.open_window(identity.2)));
        }
        Session {
            journal,
            identity,
            server,
            _transport: transport,
            start: Instant::now(),
            greeted: None,
            is_in_step: false,
            has_called: false,
            has_complained: false,
        }
    }

    pub fn is_server(&self) -> bool {
        self.server.is_some()
    }

    pub fn follow(
        &mut self,
        inbox: impl Iterator<Item = (Peer, PackedByteArray)>,
        peers: &[Peer],
        news: &mut News,
    ) -> Vec<(Peer, Vec<u8>)> {
        let server = self.identity.2;
        for (peer, packet) in inbox {
            let stranger = || Err(Error::rejected("it is not from the server"));
            let heard = if peer == server {
                self.greeted.take_if(|_| packet.as_slice() == RESTART);
                self.journal.change(|history| history.hear(packet.as_slice()))
            } else {
                stranger()
            };
            news.extend(heard.err().map(|cause| refusal(peer, &format!("a packet was dropped, as {cause}"))));
        }
        self.journal.advance();
        let mut history = self.journal.history.lock();
        if !std::mem::replace(&mut self.is_in_step, history.is_in_step()) && self.is_in_step {
            news.push(("synchronized", Vec::new()));
        }
        if !peers.contains(&server) {
            return Vec::new();
        }
        let greeting =
            history.greeting().filter(|_| self.greeted.is_none_or(|then| then.elapsed() > GREETING_INTERVAL));
        self.greeted = greeting.as_ref().map(|_| Instant::now()).or(self.greeted);
        greeting
            .into_iter()
            .chain(std::iter::from_fn(|| history.next_packet()))
            .map(|packet| (server, packet))
            .collect()
    }

    pub fn serve(
        &mut self,
        inbox: impl Iterator<Item = (Peer, PackedByteArray)>,
        peers: &[Peer],
        limits: &Limits,
        filter: &Callable,
        news: &mut News,
    ) -> Vec<(Peer, Vec<u8>)> {
        let (journal, Some(server)) = (&*self.journal, &mut self.server) else { return Vec::new() };
        for (peer, packet) in inbox {
            let requests = server.hear(peer, packet.as_slice(), limits, self.start.elapsed());
            news.extend(
                requests.as_ref().err().map(|cause| refusal(peer, &format!("a packet was dropped, as {cause}"))),
            );
            for request in requests.unwrap_or_default() {
                let mut verdict = decide(journal, peer, &request, filter, &mut self.has_complained);
                match request.ask {
                    Ask::Apply { ticket, command } => {
                        let apply = |history: &mut History| Ok((history.interpose(command)?, history.log().len() - 1));
                        let applied = verdict.and_then(|()| journal.change(apply));
                        news.extend(
                            applied
                                .iter()
                                .map(|(own, _)| ("request_applied", vec![peer.to_variant(), own.to_variant()])),
                        );
                        server.answer(peer, ticket, applied.clone().map(|(_, place)| place));
                        verdict = applied.map(drop);
                    }
                    _ if verdict.is_err() => {}
                    Ask::Undo => _ = journal.change(|history| history.undo(false)),
                    Ask::Redo => _ = journal.change(History::redo),
                    Ask::Reset => journal.change(History::reset),
                }
                news.extend(verdict.err().map(|reason| refusal(peer, reason.message())));
            }
        }
        journal.advance();
        server.keep_only(peers);
        // Clients may still be following the level, or the edits, that were here before.
        let is_new = !std::mem::replace(&mut self.has_called, true);
        let calls = peers.iter().filter(|_| is_new).map(|&peer| (peer, RESTART.to_vec()));
        calls.chain(server.updates(&journal.log(), self.start.elapsed())).collect()
    }
}

/// The terrain's own rules hold whatever the filter says.
fn decide(
    journal: &Journal,
    peer: Peer,
    Request { ask, verdict }: &Request,
    filter: &Callable,
    has_complained: &mut bool,
) -> Verdict {
    let host = journal.host();
    let command = if let Ask::Apply { command, .. } = ask { Some(command) } else { None };
    host.as_ref().zip(command).map_or(Ok(()), |(host, command)| host.check(command))?;
    if filter.is_null() {
        return verdict.clone();
    }
    let edit = command.and_then(|command| command.edit());
    let kind = match ask {
        Ask::Apply { .. } if edit.is_some() => "edit",
        Ask::Apply { .. } => "remove_scatter",
        Ask::Undo => "undo",
        Ask::Redo => "redo",
        Ask::Reset => "reset",
    };
    let mut request: VarDictionary = vdict! { "kind" => kind, "allowed" => verdict.is_ok() };
    if let Some(edit) = edit {
        let to_global = host.map(|host| host.to_global()).unwrap_or_default();
        request.set("position", narrow(to_global.transform_point3(edit.centre())));
        request.set("radius", edit.reach());
        request.set("mode", edit.brush().mode as i64);
        request.set("material", edit.brush().material);
    }
    // A filter that fails, or whose object is gone, refuses.
    let answer = if filter.is_valid() { filter.callv(&varray![peer, &request]) } else { Variant::nil() };
    let is_sound = matches!(answer.get_type(), VariantType::BOOL | VariantType::STRING | VariantType::STRING_NAME);
    if !is_sound && !std::mem::replace(has_complained, true) {
        godot_error!(
            "CelestialEditSync.filter must take (peer, request) and return a bool or a reason. It refuses all that it cannot answer."
        );
    }
    match (answer.try_to::<bool>(), answer.try_to::<String>()) {
        (Ok(true), _) => Ok(()),
        (_, Ok(reason)) if !reason.is_empty() => Err(Error::rejected(reason)),
        _ => verdict.clone().and(Err(Error::rejected("the server refused it"))),
    }
}
