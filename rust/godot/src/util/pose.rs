//! Where a terrain node is: rigid, and in doubles.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::util::convert::{rigid, undo, widen};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pose {
    pub to_global: DAffine3,
    pub to_local: DAffine3,
    /// The transform that this came from.
    pub source: Transform3D,
}

impl Pose {
    pub fn local_point(&self, point: Vector3) -> DVec3 {
        self.to_local.matrix3 * (widen(point) - self.to_global.translation)
    }

    pub fn local_pose(&self, global: DAffine3) -> DAffine3 {
        let turn = self.to_local.matrix3;
        DAffine3::from_mat3_translation(turn * global.matrix3, turn * (global.translation - self.to_global.translation))
    }

    pub fn is_scaled(&self) -> bool {
        let (basis, rigid) = (self.source.basis, self.to_global.matrix3);
        let columns = [(basis.col_a(), rigid.x_axis), (basis.col_b(), rigid.y_axis), (basis.col_c(), rigid.z_axis)];
        !columns.into_iter().all(|(given, used)| widen(given).abs_diff_eq(used, 1e-3))
    }

    /// It keeps its doubles for as long as the transform stays the same.
    fn follow(&mut self, source: Transform3D) {
        if std::mem::replace(&mut self.source, source) != source {
            // A flat transform has no rotation to take, but may still have a place.
            let placed = || DAffine3 { translation: widen(source.origin), ..self.to_global };
            self.to_global = rigid(source).or(source.origin.is_finite().then(placed)).unwrap_or(self.to_global);
            self.to_local = undo(&self.to_global);
        }
    }

    /// The pose to draw with, which under physics interpolation is between two ticks.
    pub fn drawn(mut self, node: &mut Gd<Node3D>) -> Pose {
        if node.is_physics_interpolated_and_enabled() {
            let between = node.get_global_transform_interpolated();
            // Interpolating a transform with itself may round it, and on an Earth that is metres.
            let turn = (between.basis.col_a() - self.source.basis.col_a()).abs()
                + (between.basis.col_b() - self.source.basis.col_b()).abs();
            if turn.length() > 1e-6
                || between.origin.distance_to(self.source.origin) > 2e-7 * self.source.origin.length()
            {
                self.follow(between);
            }
        }
        self
    }
}

/// A node's pose, for any thread to read.
#[derive(Default)]
pub struct PoseCell {
    pose: Mutex<Pose>,
    /// True only while the node is in a tree. Each call to the engine takes a lock that all threads share.
    pub is_surely_in_tree: AtomicBool,
}

impl PoseCell {
    /// The pose, caught up with the node if this thread may read its transform.
    pub fn of(&self, node: &Node3D) -> Pose {
        let mut pose = self.pose.lock();
        match node.is_inside_tree() {
            true if godot::sys::is_main_thread() => pose.follow(node.get_global_transform()),
            true => {}
            false => pose.follow(node.get_transform()),
        }
        *pose
    }

    /// As [`PoseCell::of`], with as few calls to the engine as can be.
    pub fn of_terrain<T: Inherits<Node3D>>(&self, node: &Gd<T>) -> Pose {
        if !self.is_surely_in_tree.load(Relaxed) {
            return self.of(node.upcast_ref());
        }
        let mut pose = self.pose.lock();
        if godot::sys::is_main_thread() {
            pose.follow(node.upcast_ref().get_global_transform());
        }
        *pose
    }

    /// As of the last time that it caught up.
    pub fn last(&self) -> Pose {
        *self.pose.lock()
    }

    /// Takes the node's new transform as being exactly `before` moved by `offset`, whatever it rounded to.
    pub fn shift(&self, node: &Node3D, before: &Pose, offset: DVec3) {
        let to_global = DAffine3 { translation: before.to_global.translation + offset, ..before.to_global };
        *self.pose.lock() = Pose { to_global, to_local: undo(&to_global), source: node.get_global_transform() };
    }
}
