//! The cameras that see a terrain node, and the lights that it casts shadows from.

use celestial_core::math::{View, Volume};
use glam::{DAffine3, DVec3};
use godot::classes::light_3d::Param;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, DirectionalLight3D, EditorInterface, Engine, Light3D, SubViewport, World3D};
use godot::prelude::*;

use crate::scene::{CelestialAnchor, FAR_FROM_ORIGIN, ORIGIN_REMEDY, Sun, has_origin};
use crate::util::convert::{linear, rigid, widen};

/// Frusta are this much wider than the picture, for jittered sampling.
const MARGIN: f64 = 1.02;

/// An object, because the bindings warn at the editor's exit if a closure was ever connected to a signal.
#[derive(GodotClass)]
#[class(init, tool, internal, rename = CelestialSceneWatch)]
struct Found {
    cameras: Vec<Gd<Camera3D>>,
    lights: Vec<Gd<Light3D>>,
    anchors: Vec<Gd<CelestialAnchor>>,
}

#[godot_api]
impl Found {
    #[func]
    fn note(&mut self, node: Gd<Node>) {
        match node.try_cast::<Camera3D>().map_err(Gd::try_cast::<Light3D>) {
            Ok(camera) if !self.cameras.iter().any(|known| is_same(known, &camera)) => self.cameras.push(camera),
            Err(Ok(light)) if !self.lights.iter().any(|known| is_same(known, &light)) => self.lights.push(light),
            Err(Err(node)) => {
                let is_new = |anchor: &Gd<CelestialAnchor>| !self.anchors.iter().any(|known| is_same(known, anchor));
                self.anchors.extend(node.try_cast().ok().filter(is_new));
            }
            _ => {}
        }
    }
}

/// Unlike `==`, this is safe when one has been freed.
fn is_same<T: GodotClass>(a: &Gd<T>, b: &Gd<T>) -> bool {
    a.instance_id_unchecked() == b.instance_id_unchecked()
}

/// The two differ under physics interpolation, where what is drawn lags, and is stale just after a teleport.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Latest,
    Drawn,
}

/// Everything is in the terrain node's frame, as of the last [`Scene::look`].
pub struct Scene {
    /// The cameras that get detail, followed by those that only must not see holes.
    pub views: Vec<View>,
    pub detailed: usize,
    /// The views that get detail, and one for each anchor that asks for it.
    pub wishes: Vec<View>,
    /// A drawing camera that is too far from the world's origin: its name, that distance, and its distance from the node.
    stray: Option<(StringName, f64, f64)>,
    has_warned: bool,
    pub shadows: Vec<Volume>,
    /// The far plane of each view.
    fars: Vec<f64>,
    found: Gd<Found>,
    tree: Gd<SceneTree>,
}

impl Scene {
    pub fn watch(mut tree: Gd<SceneTree>) -> Scene {
        let mut found = Found::new_gd();
        let root = tree.get_root().expect("a tree with a node in it has a root");
        for class in ["Camera3D", "Light3D", "CelestialAnchor"] {
            let nodes = root.find_children_ex("*").type_(class).owned(false).done();
            nodes.iter_shared().for_each(|node| found.bind_mut().note(node));
        }
        tree.connect("node_added", &found.callable("note"));
        Scene {
            views: Vec::new(),
            detailed: 0,
            wishes: Vec::new(),
            stray: None,
            has_warned: false,
            shadows: Vec::new(),
            fars: Vec::new(),
            found,
            tree,
        }
    }

    /// Finds the views of `world` that show any of `layers`. `to_local` takes global points to the node's frame.
    pub fn look(&mut self, world: &Gd<World3D>, layers: u32, to_local: &DAffine3) {
        self.look_at(Moment::Latest, world, layers, to_local);
    }

    pub fn look_at(&mut self, moment: Moment, world: &Gd<World3D>, layers: u32, to_local: &DAffine3) {
        let mut found = self.found.bind_mut();
        found.cameras.retain(|camera| camera.is_instance_valid() && camera.is_inside_tree());
        found.lights.retain(|light| light.is_instance_valid() && light.is_inside_tree());

        self.views.clear();
        self.fars.clear();
        (self.detailed, self.stray) = (0, None);
        let shows = |camera: &&Gd<Camera3D>| {
            camera.get_cull_mask() & layers != 0 && camera.get_world_3d().as_ref() == Some(world)
        };
        for camera in found.cameras.iter().filter(shows) {
            // The editor can preview any camera of the scene, in a viewport of another shape, and does not say which.
            let is_edited = Engine::singleton().is_editor_hint() && camera.is_part_of_edited_scene();
            let is_detailed = if is_edited { is_selected(camera) } else { is_drawing(camera) };
            let margin = if is_edited { 2.0 } else { MARGIN };
            if let Some(view) = (is_detailed || is_edited).then(|| view_of(camera, moment, to_local, margin)).flatten()
            {
                let index = if is_detailed { self.detailed } else { self.views.len() };
                self.views.insert(index, view);
                self.fars.insert(index, camera.get_far().into());
                self.detailed += usize::from(is_detailed);
                let distance = f64::from(camera.get_global_position().length());
                if is_detailed && distance > FAR_FROM_ORIGIN {
                    self.stray = Some((camera.get_name(), distance, view.eye.length()));
                }
            }
        }

        found.anchors.retain(|anchor| anchor.is_instance_valid() && anchor.is_inside_tree());
        self.wishes.clear();
        self.wishes.extend(&self.views[..self.detailed]);
        let wishes = |anchor: &&Gd<CelestialAnchor>| {
            anchor.bind().prepare_picture && anchor.get_world_3d().as_ref() == Some(world)
        };
        for pose in found.anchors.iter().filter(wishes).filter_map(|anchor| rigid(anchor.get_global_transform())) {
            let DAffine3 { matrix3, translation } = *to_local * pose;
            self.wishes.push(View::perspective(translation, -matrix3.z_axis, matrix3.y_axis, 90.0, 2.0));
        }

        self.shadows.clear();
        let shades = |light: &&Gd<Light3D>| {
            light.has_shadow() && light.is_visible_in_tree() && light.get_world_3d().as_ref() == Some(world)
        };
        for light in found.lights.iter().filter(shades) {
            let Some(pose) = rigid(light.get_global_transform()).map(|pose| *to_local * pose) else { continue };
            if light.clone().try_cast::<DirectionalLight3D>().is_err() {
                self.shadows.push(Volume::cube(pose.translation, light.get_param(Param::RANGE).into()));
                continue;
            }
            let limit = f64::from(light.get_param(Param::SHADOW_MAX_DISTANCE));
            for (view, &far) in self.views.iter().zip(&self.fars) {
                let distance = if limit > 0.0 && !view.orthographic { limit.min(far) } else { far };
                self.shadows.push(view.shadow_casters(-pose.matrix3.z_axis, distance));
            }
        }
        // A light made directly on the server cannot be found. Casters cost nothing while there is none.
        if self.shadows.is_empty() {
            self.shadows.push(Volume::default());
        }
    }

    /// The brightest directional light of `world`, of those that the last [`Scene::look`] found.
    pub fn sun(&self, world: &Gd<World3D>, to_local: &DAffine3) -> Option<Sun> {
        let found = self.found.bind();
        let suns = found.lights.iter().filter_map(|light| {
            let light = light.clone().try_cast::<DirectionalLight3D>().ok()?;
            let shines =
                light.is_visible_in_tree() && !light.is_negative() && light.get_world_3d().as_ref() == Some(world);
            let color = linear(light.get_color()) * f64::from(light.get_param(Param::ENERGY)).clamp(0.0, 1e4);
            let toward = to_local.matrix3 * rigid(light.get_global_transform())?.matrix3.z_axis;
            (shines && color.is_finite()).then_some(Sun { toward, color })
        });
        suns.reduce(|best, sun| if sun.color.element_sum() > best.color.element_sum() { sun } else { best })
    }

    /// Warns, once, of a camera so near ground of this radius that the rounding of its position shows.
    pub fn warn_of_distance(&mut self, radius: f64) {
        let Some((name, distance, from_centre)) = &self.stray else { return };
        let is_near = (from_centre - radius).abs() < 0.002 * distance;
        if is_near
            && !has_origin()
            && !Engine::singleton().is_editor_hint()
            && !std::mem::replace(&mut self.has_warned, true)
        {
            godot_warn!(
                "{name} is {:.0} km from the world's origin, where it moves in steps and shadows fail. {ORIGIN_REMEDY}.",
                distance / 1000.0
            );
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.tree.disconnect("node_added", &self.found.callable("note"));
    }
}

fn is_selected(camera: &Gd<Camera3D>) -> bool {
    let selection = EditorInterface::singleton().get_selection();
    selection.is_some_and(|selection| selection.get_selected_nodes().contains(&camera.clone().upcast::<Node>()))
}

fn is_drawing(camera: &Gd<Camera3D>) -> bool {
    camera.get_viewport().is_some_and(|viewport| {
        let is_off = |viewport: Gd<SubViewport>| viewport.get_update_mode() == UpdateMode::DISABLED;
        viewport.get_camera_3d().as_ref() == Some(camera)
            && !viewport.is_3d_disabled()
            && !viewport.try_cast().is_ok_and(is_off)
    })
}

fn view_of(camera: &Gd<Camera3D>, moment: Moment, to_local: &DAffine3, margin: f64) -> Option<View> {
    let transform = match moment {
        Moment::Latest if camera.is_physics_interpolated_and_enabled() => {
            let offset = Vector3::new(camera.get_h_offset(), camera.get_v_offset(), 0.0);
            camera.get_global_transform().translated_local(offset)
        }
        _ => camera.get_camera_transform(),
    };
    let pose = *to_local * rigid(transform)?;
    let [x, y, z, w] = camera.get_camera_projection().cols;
    let orthographic = w.w != 0.0;
    let middle = widen(if orthographic { Vector3::new(-w.x, -w.y, 0.0) } else { Vector3::new(z.x, z.y, -1.0) });
    let scale = widen(Vector3::new(x.x, y.y, 1.0));
    let corners = [(-margin, -margin), (margin, -margin), (margin, margin), (-margin, margin)]
        .map(|(x, y)| pose.transform_vector3((middle + DVec3::new(x, y, 0.0)) / scale));
    let view = View { eye: pose.translation, forward: -pose.matrix3.z_axis, corners, orthographic };
    corners.iter().all(|corner| corner.is_finite()).then_some(view)
}
