//! The script API that terrain nodes have in common.
//!
//! The bindings cannot derive one extension class from another, and want all of a class's setters in one block.
//! So each class declares the fields, and these macros write the methods.

/// The class's `#[godot_api]` block, with the signals and setters of every terrain node added.
///
/// The class has their fields, and a method `retune`, which is called when one has changed.
macro_rules! terrain_api {
    (impl $class:ident { $($own:tt)* }) => {
        #[godot_api]
        impl $class {
            $($own)*

            /// Emitted when all that is wanted has been built, drawn and made solid, after each time that it was not.
            #[signal]
            fn settled();

            /// Emitted once changed ground is in place. `region` is global, and holds all that changed.
            #[signal]
            fn ground_changed(region: Aabb);

            #[func]
            pub(super) fn set_material(&mut self, value: Option<Gd<godot::classes::Material>>) {
                $crate::util::checks::set(&mut self.material, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_frame_budget_ms(&mut self, value: f64) {
                let name = concat!(stringify!($class), ".frame_budget_ms");
                $crate::util::checks::set_clamped(&mut self.frame_budget_ms, name, value, 0.0..=1e4).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_collision_enabled(&mut self, value: bool) {
                $crate::util::checks::set(&mut self.collision_enabled, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_collision_layer(&mut self, value: i64) {
                $crate::util::checks::set_bits(&mut self.collision_layer, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_collision_mask(&mut self, value: i64) {
                $crate::util::checks::set_bits(&mut self.collision_mask, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_physics_material(&mut self, value: Option<Gd<godot::classes::PhysicsMaterial>>) {
                $crate::util::checks::set(&mut self.physics_material, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_layers(&mut self, value: i64) {
                $crate::util::checks::set_bits(&mut self.layers, value).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_cast_shadow(&mut self, value: i64) {
                $crate::util::checks::set(&mut self.cast_shadow, value.clamp(0, 3)).then(|| self.retune());
            }

            #[func]
            pub(super) fn set_gi_mode(&mut self, value: i64) {
                $crate::util::checks::set(&mut self.gi_mode, value.clamp(0, 2)).then(|| self.retune());
            }
        }

        impl $class {
            pub(super) fn frame_budget(&self) -> std::time::Duration {
                std::time::Duration::from_secs_f64(self.frame_budget_ms / 1000.0)
            }

            pub(super) fn collision_settings(&self) -> $crate::physics::Settings {
                let (layer, mask) = (self.collision_layer as u32, self.collision_mask as u32);
                let material = self.physics_material.as_ref();
                $crate::physics::Settings::new(self.collision_enabled, layer, mask, material, self.frame_budget())
            }

            pub(super) fn appearance(&self) -> $crate::render::common::meshes::Appearance {
                let Self { layers, cast_shadow, gi_mode, .. } = *self;
                $crate::render::common::meshes::Appearance { layers: layers as u32, cast_shadow, gi_mode }
            }
        }
    };
}

/// The methods that queue an edit. `$submit` takes the node, and a function from its pose to the command.
///
/// `Mode`, `sphere_edit` and `CelestialBrush` must be in scope.
macro_rules! digging_api {
    ($class:ident, $submit:ident) => {
        #[godot_api(secondary)]
        impl $class {
            /// Queues the removal of a sphere of ground, and returns the ticket that `edits` will signal. It works
            /// with no camera, from any thread, and anywhere but below half of a planet's radius.
            #[func(gd_self)]
            fn dig(this: Gd<Self>, point: Vector3, radius: f64) -> i64 {
                $submit(&this, |pose| sphere_edit(Mode::Remove, pose.local_point(point), radius, 0))
            }

            /// As `dig`, but fills the air in the sphere with `material`.
            #[func(gd_self)]
            fn fill(this: Gd<Self>, point: Vector3, radius: f64, #[opt(default = 0)] material: i32) -> i64 {
                $submit(&this, |pose| sphere_edit(Mode::Add, pose.local_point(point), radius, material))
            }

            /// As `dig`, with any brush. The scale of `at` is ignored.
            #[func(gd_self)]
            fn apply_brush(this: Gd<Self>, brush: Option<Gd<CelestialBrush>>, at: Transform3D) -> i64 {
                Self::sweep_brush(this, brush, at.origin, at)
            }

            /// As `apply_brush`, with the brush dragged in a straight line from `from` to `to`. It is one edit.
            #[func(gd_self)]
            fn sweep_brush(this: Gd<Self>, brush: Option<Gd<CelestialBrush>>, from: Vector3, to: Transform3D) -> i64 {
                $submit(&this, |pose| CelestialBrush::command(brush, from, to, pose))
            }
        }
    };
}

pub(crate) use {digging_api, terrain_api};
