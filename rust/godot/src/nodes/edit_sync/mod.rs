//! The `CelestialEditSync` node: carries the core's sync messages over Godot's high-level multiplayer.

mod session;

use std::sync::Arc;

use celestial_core::edit::sync::{Limits, Peer};
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, MultiplayerApi};
use godot::prelude::*;

use crate::resources::edits::{CelestialEdits, Journal};
use crate::util::checks::set_clamped;
use crate::util::weak_node::WeakNode;
use session::Session;

/// Keeps a terrain's edits the same for a server and its clients.
///
/// Add it as a child of the terrain, at the same path on every peer, and set up Godot's multiplayer
/// as usual. Its multiplayer authority is the server. A client's own edit shows at once, and is
/// rolled back if the server refuses it. A client that joins late catches up.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct CelestialEditSync {
    /// The planet or volume whose `edits` are shared. Null means the parent.
    #[export]
    #[var(get, set)]
    terrain: PhantomVar<Option<Gd<Node3D>>>,

    /// The farthest that a client's edit may reach from its centre, sweep included.
    #[export_group(name = "Limits")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 16.0)]
    max_radius: f64,

    /// For each client. It may save up one second's worth.
    #[export(range = (0.0, 500.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 120.0)]
    max_edits_per_second: f64,

    /// On the server, decides each request: `func(peer: int, request: Dictionary)`. It returns true to accept,
    /// and false or a reason to refuse. `request` has `kind` (`edit`, `remove_scatter`, `undo`, `redo` or `reset`)
    /// and `allowed`, which is what the limits say. An edit also has `position`, `radius`, `mode` and `material`.
    #[var]
    #[init(val = Callable::invalid())]
    filter: Callable,

    terrain_node: WeakNode,
    session: Option<Session>,
    inbox: Vec<(Peer, Variant)>,
    base: Base<Node>,
}

#[godot_api]
impl INode for CelestialEditSync {
    fn on_notification(&mut self, notification: NodeNotification) {
        let is_entering = notification == NodeNotification::ENTER_TREE;
        if Engine::singleton().is_editor_hint() || !is_entering && notification != NodeNotification::EXIT_TREE {
            return;
        }
        let (mut tree, on_frame) = (self.base().get_tree(), self.base().callable("_on_process_frame"));
        if is_entering {
            let config: VarDictionary =
                vdict! { "rpc_mode" => RpcMode::ANY_PEER, "transfer_mode" => TransferMode::RELIABLE };
            self.base_mut().rpc_config("_hear", &config.to_variant());
            tree.connect("process_frame", &on_frame);
        } else {
            tree.disconnect("process_frame", &on_frame);
            self.session = None;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "This shares the edits of a planet or volume. Make it a child of one, or set `terrain`.";
        self.journal().is_none().then(|| GString::from(warning)).into_iter().collect()
    }
}

#[godot_api]
impl CelestialEditSync {
    /// On a client, when `is_synchronized` becomes true.
    #[signal]
    fn synchronized();

    /// On the server, when a client's edit has been applied. The ticket is the server's, for `get_result`.
    /// The server's `edits.applied` is emitted only for its own edits.
    #[signal]
    fn request_applied(peer: i32, ticket: i64);

    /// A request was refused, or a packet that made no sense was dropped.
    #[signal]
    fn request_refused(peer: i32, reason: GString);

    /// On a client, whether it has caught up with the server and none of its edits awaits an answer.
    /// It is true on the server.
    #[func]
    fn is_synchronized(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is_server() || session.journal.history.lock().is_in_step())
    }

    #[func]
    fn get_terrain(&self) -> Option<Gd<Node3D>> {
        self.terrain_node.upgrade()
    }

    #[func]
    fn set_terrain(&mut self, value: Option<Gd<Node3D>>) {
        self.terrain_node = WeakNode::new(value);
    }

    #[func]
    fn set_max_radius(&mut self, value: f64) {
        set_clamped(&mut self.max_radius, "CelestialEditSync.max_radius", value, 0.0..=1e30);
    }

    #[func]
    fn set_max_edits_per_second(&mut self, value: f64) {
        set_clamped(&mut self.max_edits_per_second, "CelestialEditSync.max_edits_per_second", value, 0.0..=1e30);
    }

    #[func]
    fn _hear(&mut self, packet: Variant) {
        let sender = self.base().get_multiplayer().map(|multiplayer| multiplayer.get_remote_sender_id());
        self.inbox.extend(sender.map(|sender| (sender, packet)));
    }

    /// The filter and signal handlers are scripts, so the session is taken out of the node meanwhile.
    #[func(gd_self)]
    fn _on_process_frame(mut this: Gd<Self>) {
        let inbox = std::mem::take(&mut this.bind_mut().inbox);
        let Some(multiplayer) = this.get_multiplayer() else { return };
        let Some(mut session) = this.bind_mut().take_session(&multiplayer) else { return };
        let (mut news, peers) = (Vec::new(), multiplayer.get_peers());
        let inbox = inbox.into_iter().map(|(peer, packet)| (peer, packet.try_to().unwrap_or_default()));
        let packets = if session.is_server() {
            let (limits, filter) = {
                let node = this.bind();
                (Limits { reach: node.max_radius, edits_per_second: node.max_edits_per_second }, node.filter.clone())
            };
            session.serve(inbox, peers.as_slice(), &limits, &filter, &mut news)
        } else {
            session.follow(inbox, peers.as_slice(), &mut news)
        };
        if this.is_instance_valid() && this.is_inside_tree() {
            this.bind_mut().session = Some(session);
            // The filter may have disconnected someone.
            let peers = multiplayer.get_peers();
            for (peer, packet) in packets.into_iter().filter(|(peer, _)| peers.contains(*peer)) {
                this.rpc_id(peer.into(), "_hear", vslice![PackedByteArray::from(packet)]);
            }
        }
        for (signal, arguments) in news {
            this.is_instance_valid().then(|| this.clone().upcast::<Object>().emit_signal(signal, &arguments));
        }
    }
}

impl CelestialEditSync {
    fn journal(&self) -> Option<Arc<Journal>> {
        let terrain = self.terrain_node.upgrade::<Node>().or_else(|| self.base().get_parent())?;
        Some(terrain.get("edits").try_to::<Gd<CelestialEdits>>().ok()?.bind().journal())
    }

    /// The session that the connection and the terrain now call for, if any.
    fn take_session(&mut self, multiplayer: &Gd<MultiplayerApi>) -> Option<Session> {
        let old = self.session.take();
        let peer = multiplayer
            .get_multiplayer_peer()
            .filter(|peer| peer.get_connection_status() != ConnectionStatus::DISCONNECTED)?;
        let (journal, identity) =
            (self.journal()?, (peer.instance_id(), peer.get_unique_id(), self.base().get_multiplayer_authority()));
        let kept = old.filter(|old| old.identity == identity && Arc::ptr_eq(&old.journal, &journal));
        kept.or_else(|| Some(Session::new(journal, identity)))
    }
}
