//! A map's work in each frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use celestial_core::math::View;
use celestial_core::tilemap::map::Border;
use celestial_core::tilemap::{Area, Diorama, Focus, REACH, Streamer, Style};
use glam::{DAffine2, DAffine3, DVec3, Vec3Swizzles};
use godot::classes::Engine;
use godot::prelude::*;

use super::CelestialTileWorld;
use super::collision::Collision;
use super::layers::widen_cell;
use super::neighbours::{Membership, pose_of};
use super::reader::Reader;
use crate::render::tilemap::picture::{Easel, Picture};
use crate::util::checks::set;
use crate::util::convert::to_aabb;

use crate::nodes::common::{News, Presence, Terrain};
use crate::physics::{self, Mailbox};

/// A map that has no meshes looks for changes once in this many frames.
const DOZE: u64 = 16;
/// Of a map that is near, chunks are built out to this many times `view_distance`.
const CHUNK_RANGE: f64 = 2.0;

/// All that the ring of border tiles was last laid for: the border, the tiles' revision, and of this map and each
/// neighbour the outline and place.
type Surroundings = (Border, u64, Vec<(u64, Area, DAffine2)>);

#[derive(Default)]
pub(super) struct Running {
    pub reader: Reader,
    pub streamer: Streamer,
    pub collision: Collision,
    /// `None` when headless.
    pub picture: Option<Picture>,
    presence: Option<Presence>,
    /// Only while in a tree.
    membership: Option<Membership>,
    surroundings: Surroundings,
    focus: Focus,
    is_near: bool,
    /// Whether a property has changed since the source was last read.
    pub is_outdated: bool,
    pub is_settled: bool,
    has_ever_settled: bool,
    /// The cells that `ground_changed` is owed for, and a global box that it is owed for besides.
    pub changed: Area,
    pub vacated: Option<Aabb>,
    /// The problems that were last reported.
    pub reported: Vec<String>,
    pub frame_time: Duration,
}

#[godot_api(secondary)]
impl CelestialTileWorld {
    #[func(gd_self)]
    fn _on_process_frame(mut this: Gd<Self>) {
        let (start, physics_time) = (Instant::now(), this.bind().mailbox().take_time());
        let Some((news, _)) = Self::step(&mut this, false) else { return };
        {
            let running = &mut this.bind_mut().running;
            running.picture.iter_mut().for_each(|picture| picture.meshes.tidy());
            running.collision.mailbox.take_time();
            running.frame_time = physics_time + start.elapsed();
        }
        news.emit(&this);
    }

    /// Since its step the node may have moved, an edit may have been built, and another may have been told of.
    #[func]
    fn _on_frame_pre_draw(&mut self) {
        let start = Instant::now();
        if self.running.reader.has_mail() {
            self.read();
        }
        self.dress();
        let budget = self.frame_budget();
        let Running { streamer, picture, reader, focus, frame_time, .. } = &mut self.running;
        if let Some(left) = budget.checked_sub(*frame_time).filter(|_| !streamer.is_settled()) {
            streamer.step(focus, left, &mut Easel { picture: picture.as_mut(), skins: &reader.atlases.skins });
        }
        *frame_time += start.elapsed();
    }
}

impl Terrain for CelestialTileWorld {
    fn hurry(node: &mut Gd<Self>, _: Duration) -> Option<(News, bool)> {
        Self::step(node, true)
    }

    fn help(node: &Gd<Self>, _: Duration) -> bool {
        node.bind().running.streamer.help(Duration::from_micros(200))
    }
}

impl CelestialTileWorld {
    /// Also returns whether it is now settled. `None` if a script freed it meanwhile.
    fn step(node: &mut Gd<Self>, is_hurried: bool) -> Option<(News, bool)> {
        node.bind_mut().work(is_hurried);
        if !node.bind().mailbox().is_settled() {
            physics::catch_up(is_hurried);
        }
        node.is_instance_valid().then(|| node.bind_mut().conclude())
    }

    fn work(&mut self, is_hurried: bool) {
        let budget = if is_hurried { Duration::MAX } else { self.frame_budget() };
        let was_dozing = self.running.focus.points.is_empty();
        let turn = Engine::singleton().get_process_frames().wrapping_add(self.base().instance_id().to_i64() as u64);
        let is_awake = is_hurried || !was_dozing || turn.is_multiple_of(DOZE);
        self.look();
        let has_woken = was_dozing && !self.running.focus.points.is_empty();
        if is_awake || has_woken || self.running.is_outdated || self.running.reader.has_mail() {
            self.read();
            self.report_problems();
        }
        self.post_settings();
        self.post_ground(Area::EMPTY);
        self.running.is_settled &= self.mailbox().is_settled();
        self.dress();
        let running = &mut self.running;
        let skins = &running.reader.atlases.skins;
        running.streamer.step(&running.focus, budget, &mut Easel { picture: running.picture.as_mut(), skins });
        if running.focus.points.is_empty() && is_awake {
            running.reader.atlases.forget_pictures();
            running.streamer.diorama().forget_models();
        }
        for failure in self.running.streamer.take_failures() {
            godot_error!("{}: {failure}", self.base().get_name());
        }
    }

    pub(super) fn mailbox(&self) -> &Mailbox {
        &self.running.collision.mailbox
    }

    fn conclude(&mut self) -> (News, bool) {
        let is_settled = self.running.streamer.is_settled() && self.mailbox().is_settled();
        let mut news = News { settled: is_settled && !self.running.is_settled, ground_changed: None };
        self.running.is_settled = is_settled;
        if is_settled {
            let changed = std::mem::take(&mut self.running.changed);
            let regions = self.region_of(changed).into_iter().chain(self.running.vacated.take());
            let has_settled_before = std::mem::replace(&mut self.running.has_ever_settled, true);
            news.ground_changed = regions.reduce(Aabb::merge).filter(|_| has_settled_before);
        }
        (news, is_settled)
    }

    pub(super) fn enter(&mut self) {
        let node = self.to_gd().upcast::<Node>();
        self.running.picture = self.running.picture.take().or_else(Picture::new);
        let physics = self.running.collision.join(self.to_gd().upcast());
        self.running.presence = Some(Presence::new(&node, &self.get_stats(), physics));
        self.running.membership = Some(Membership(node.instance_id()));
        self.post_settings();
        self.reread();
    }

    /// The chunks are kept, so that moving the node to another parent builds nothing.
    pub(super) fn leave(&mut self) {
        (self.running.presence, self.running.membership, self.running.is_settled) = (None, None, false);
        self.running.picture.iter_mut().for_each(|picture| picture.meshes.leave());
    }

    /// Notes a change. It is read when next needed, so that several in a row cost one reading.
    pub(super) fn outdate(&mut self) {
        (self.running.is_outdated, self.running.is_settled) = (true, false);
    }

    /// Notes a change that neighbours must know of at once.
    pub(super) fn reread(&mut self) {
        self.outdate();
        if self.running.presence.is_some() {
            self.read();
        }
    }

    pub(super) fn pose(&self) -> Option<DAffine3> {
        pose_of(self.running.collision.cell.of(&self.base()).source, self.pixel_size)
    }

    /// Brings the diorama up to date with the source, the neighbours and the properties.
    pub(super) fn read(&mut self) {
        self.running.is_settled &= !self.running.reader.has_mail();
        self.running.reader.poll(self.get_source().as_ref(), self.profile.as_ref());
        self.running.is_outdated = false;
        self.commit();
    }

    /// Hands what the reader has read to the streamer.
    pub(super) fn commit(&mut self) {
        let has_restarted = std::mem::take(&mut self.running.reader.has_restarted);
        let mut changes = self.running.reader.painter.take_changes();
        self.lay_border();
        let style = Style {
            shading: self.face_shading as f32,
            occlusion: self.ambient_occlusion as f32,
            water_depth: self.water_depth as f32,
        };
        let running = &mut self.running;
        changes.extend(running.reader.painter.take_changes());
        let (map, old) = (running.reader.painter.map(), running.streamer.diorama());
        let is_all_new = has_restarted || style != old.style();
        if is_all_new || !Arc::ptr_eq(map, &old.map) {
            let extent = old.map.bounds.union(map.bounds).grown(self.border_width as i32);
            // Only a chunk that is built knows which cells it depends on.
            let is_all_built = running.streamer.is_settled() && running.streamer.size().0 == old.map.chunks().len();
            let diorama = if is_all_new { Diorama::new(map.clone(), style) } else { old.with_map(map.clone()) };
            changes.extend(is_all_new.then_some(Area::ALL));
            let touched = running.streamer.edit(diorama, &changes).intersection(extent);
            running.changed = if touched.is_empty() { running.changed } else { running.changed.union(touched) };
            running.is_settled &= changes.is_empty();
            self.post_ground(if touched.is_empty() || is_all_built { touched } else { touched.grown(REACH) });
        }
    }

    fn lay_border(&mut self) {
        let Rect2i { position, size } = self.border_tiles;
        let pattern = Area::new(widen_cell(position), widen_cell(size));
        let border = Border { width: self.border_width as i32, source: self.border_source_id as u16, pattern };
        let Running { reader, membership, surroundings, .. } = &mut self.running;
        let membership = membership.as_ref();
        let map = reader.painter.map();
        membership.iter().for_each(|membership| membership.publish(map, self.pixel_size, border.width));
        let has_edge = border.width > 0 || map.may_have_water();
        let neighbours = membership.filter(|_| has_edge).map(Membership::neighbours).unwrap_or_default();
        let maps = neighbours.iter().map(|other| (&other.map, other.to_cells)).chain([(map, DAffine2::IDENTITY)]);
        let outlines = maps.filter(|_| has_edge).map(|(map, place)| (map.outline_version, map.bounds, place));
        if set(surroundings, (border, reader.revision, outlines.collect())) {
            reader.set_border(border, &neighbours);
            membership
                .iter()
                .for_each(|membership| membership.publish(reader.painter.map(), self.pixel_size, border.width));
        }
    }

    /// The global box that holds all that stands on `cells`.
    pub(super) fn region_of(&self, cells: Area) -> Option<Aabb> {
        let pose = (!cells.is_empty()).then(|| self.pose())??;
        Some(to_aabb(self.running.streamer.diorama().reach_of(cells).transformed(&pose)))
    }

    /// Works out where meshes are wanted: around the cameras if one is near, and as before if they have just left.
    fn look(&mut self) {
        let (Some(pose), Some(world)) = (self.pose(), self.base().get_world_3d()) else { return };
        let running = &mut self.running;
        let (Some(Presence { scene, .. }), Some(membership)) = (&mut running.presence, &mut running.membership) else {
            return;
        };
        scene.look(&world, self.layers as u32, &DAffine3::IDENTITY);
        if scene.wishes.is_empty() {
            // With no camera yet, there is no telling what is near.
            if running.focus.range == 0.0 {
                running.focus = Focus::everywhere();
            }
            return;
        }
        let (to_map, map) = (pose.inverse(), running.reader.painter.map());
        let range = self.view_distance * to_map.matrix3.x_axis.length();
        let points = scene.wishes.iter().flat_map(|view| points_of(view, &to_map));
        let focus =
            Focus { points: points.map(|point| point.xz().as_vec2()).collect(), range: (CHUNK_RANGE * range) as f32 };
        let distance = focus.distance_to(map.bounds.grown(self.border_width as i32), map.cell_size);
        let is_near = map.bounds.is_empty() || f64::from(distance) <= range * if running.is_near { 1.1 } else { 1.0 };
        if set(&mut running.is_near, is_near) {
            membership.set_left(!is_near && running.streamer.size().0 > 0);
        }
        if is_near {
            running.focus = focus;
        } else if !membership.is_last_left() {
            running.focus = Focus { points: Vec::new(), ..focus };
        }
    }

    fn dress(&mut self) {
        let Some(mut picture) = self.running.picture.take() else { return };
        let (reader, materials) = (&self.running.reader, [self.material.as_ref(), self.water_material.as_ref()]);
        picture.wardrobe.follow(materials, &reader.atlases.skins, reader.revision, self.grass_sway);
        picture.meshes.set_materials(&picture.wardrobe.materials);
        let appearance = self.appearance();
        let mut node = self.to_gd().upcast::<Node3D>();
        let is_between_ticks = node.is_physics_interpolated_and_enabled();
        let drawn =
            if is_between_ticks { node.get_global_transform_interpolated() } else { node.get_global_transform() };
        picture.meshes.follow(&node, drawn.scaled_local(Vector3::splat(self.pixel_size as real)), appearance);
        self.running.picture = Some(picture);
    }
}

/// Where a camera is and, if it looks down, where it looks: one that is high up and far back is still near that.
fn points_of(view: &View, to_map: &DAffine3) -> impl Iterator<Item = DVec3> + use<> {
    let (eye, forward) = (to_map.transform_point3(view.eye), to_map.transform_vector3(view.forward).normalize());
    let target = (forward.y < -0.25 && eye.y > 0.0).then(|| eye - forward * eye.y / forward.y);
    [eye].into_iter().chain(target)
}
