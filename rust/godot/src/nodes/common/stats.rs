//! A node's stats, for scripts and for the debugger's Monitors tab.

use std::time::Duration;

use celestial_core::streaming::Totals;
use godot::classes::Performance;
use godot::prelude::*;

/// The keys of `get_stats` that mean something for every node.
#[derive(Default)]
pub struct Stats {
    pub chunks: usize,
    pub triangles: usize,
    pub resident: usize,
    pub vram_bytes: usize,
    pub ram_bytes: usize,
    pub waiting: usize,
    pub in_flight: usize,
    pub colliders: usize,
    pub select_time: Duration,
    pub frame_time: Duration,
    pub totals: Totals,
}

impl Stats {
    pub fn to_dictionary(&self) -> VarDictionary {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        vdict! {
            "chunks" => self.chunks as i64,
            "triangles" => self.triangles as i64,
            "resident" => self.resident as i64,
            "vram_bytes" => self.vram_bytes as i64,
            "ram_bytes" => self.ram_bytes as i64,
            "waiting" => self.waiting as i64,
            "in_flight" => self.in_flight as i64,
            "colliders" => self.colliders as i64,
            "device" => "cpu",
            "select_ms" => milliseconds(self.select_time),
            "frame_ms" => milliseconds(self.frame_time),
            "baked" => self.totals.baked as i64,
            "discarded" => self.totals.discarded as i64,
            "failed" => self.totals.failed as i64,
            "bake_ms" => milliseconds(self.totals.bake_time),
        }
    }
}

/// A node's entries in the Monitors tab, until this is dropped.
pub struct Monitors(Vec<StringName>);

impl Monitors {
    /// One for each number in `stats`, read through the node's `get_stats`, under the node's name.
    pub fn add(node: &Gd<Node>, stats: &VarDictionary) -> Monitors {
        let mut performance = Performance::singleton();
        let heading =
            |copy: u32| if copy == 1 { node.get_name().to_string() } else { format!("{} {copy}", node.get_name()) };
        let is_free = |heading: &String| !performance.has_custom_monitor(&format!("{heading}/chunks"));
        let heading = (1..).map(heading).find(is_free).expect("there are fewer nodes than numbers");
        let numbers =
            stats.iter_shared().filter(|(_, value)| matches!(value.get_type(), VariantType::INT | VariantType::FLOAT));
        let names = numbers.map(|(key, _)| {
            let (name, mut node) = (StringName::from(&format!("{heading}/{key}")), node.clone());
            let read = move |_: &[&Variant]| node.call("get_stats", &[]).to::<VarDictionary>().get_or_nil(&key);
            performance.add_custom_monitor(&name, &Callable::from_fn("terrain_monitor", read));
            name
        });
        Monitors(names.collect())
    }
}

impl Drop for Monitors {
    fn drop(&mut self) {
        self.0.iter().for_each(|name| Performance::singleton().remove_custom_monitor(name));
    }
}
