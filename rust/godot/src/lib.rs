//! The Godot classes. They convert, call the core, and talk to the servers.

mod editor;
mod gpu;
mod nodes;
mod physics;
mod render;
mod resources;
mod scene;
mod script;
mod util;

use godot::classes::{Os, RenderingServer};
use godot::prelude::*;

struct CelestialTerrain;

// SAFETY: this is the library's only entry point, and the macro writes all that is unsafe about it.
#[gdextension]
unsafe impl ExtensionLibrary for CelestialTerrain {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Servers {
            allow_help_in_exports();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        // No thread may be in this library's code once it is unloaded.
        if stage == InitStage::MainLoop {
            // Scripts and the renderer are still there, for the jobs that hold on to them.
            stop_threads();
            render::stop();
            RenderingServer::singleton().force_sync();
        } else if stage == InitStage::Scene {
            stop_threads();
        }
    }
}

/// One library serves the editor and exported games. The bindings would warn each player that it holds the F1 help.
fn allow_help_in_exports() {
    const VARIABLE: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let os = Os::singleton();
    if !os.has_feature("editor") {
        os.set_environment(VARIABLE, &format!("RegisterDocsInExport,{}", os.get_environment(VARIABLE)));
    }
}

fn stop_threads() {
    celestial_core::planet::source::heightmap::stop_loading();
    script::gate::close();
    celestial_core::task::stop_workers();
    gpu::local_device::stop();
}
