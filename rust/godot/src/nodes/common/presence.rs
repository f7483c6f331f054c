//! What a terrain node holds only while it is in a tree.

use godot::classes::RenderingServer;
use godot::prelude::*;

use super::stats::Monitors;
use crate::physics::Membership;
use crate::scene::tracker::Scene;
use crate::util::signals::Connections;

pub struct Presence {
    pub scene: Scene,
    _frames: Connections,
    _monitors: Monitors,
    _physics: Membership,
}

impl Presence {
    /// Drives the node through its `_on_process_frame`, which a pause or a script's own `_process` cannot stop,
    /// and its `_on_frame_pre_draw`, which never comes when headless.
    pub fn new(node: &Gd<Node>, stats: &VarDictionary, physics: Membership) -> Presence {
        let mut frames = Connections::default();
        frames.add(node.get_tree().upcast(), "process_frame", node.callable("_on_process_frame"));
        frames.add(RenderingServer::singleton().upcast(), "frame_pre_draw", node.callable("_on_frame_pre_draw"));
        Presence {
            scene: Scene::watch(node.get_tree()),
            _frames: frames,
            _monitors: Monitors::add(node, stats),
            _physics: physics,
        }
    }
}
