//! How fast a terrain moves, worked out from the poses that a game gives it.

use glam::{DAffine3, DQuat, DVec3};

/// In the world's axes: the velocity of the terrain's origin, and radians a second about it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Motion {
    /// `offset` is from the terrain's origin.
    pub fn velocity_at(&self, offset: DVec3) -> DVec3 {
        self.linear + self.angular.cross(offset)
    }
}

/// Ticks without a move after which the next one is a jump, and not travel.
const LONGEST_GAP: u32 = 8;

/// Over a shorter tick, a 32-bit transform's rounding would outweigh its motion.
const MIN_TICK_SECONDS: f64 = 1e-4;

#[derive(Default)]
pub struct Odometer {
    pub motion: Motion,
    pose: Option<DAffine3>,
    /// Ticks since the last move, and between that and the one before.
    since: u32,
    gap: u32,
}

impl Odometer {
    /// Takes the pose at the end of a tick. `is_even` says that it was set in the tick, and so moves in even steps.
    /// While time stands still, or nearly so, the last velocity is kept and a move counts as a jump.
    pub fn tick(&mut self, pose: &DAffine3, seconds: f64, is_even: bool) {
        let Some(old) = self.pose.replace(*pose) else {
            self.since = LONGEST_GAP;
            return;
        };
        if !(MIN_TICK_SECONDS..f64::INFINITY).contains(&seconds) {
            return;
        }
        self.since = self.since.saturating_add(1);
        if old == *pose {
            if self.since >= self.gap {
                self.motion = Motion::default();
            }
            return;
        }
        let (ticks, was_still) = (std::mem::take(&mut self.since), self.motion == Motion::default());
        // Frames that fall unevenly between ticks leave an odd tick with no move.
        self.gap = if is_even { 1 } else { 2 * ticks.min(LONGEST_GAP) + 1 };
        if ticks <= LONGEST_GAP {
            let turn = DQuat::from_mat3(&(pose.matrix3 * old.matrix3.transpose()));
            let angular = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis();
            let (share, time) = (if is_even || was_still { 1.0 } else { 0.2 }, f64::from(ticks) * seconds);
            self.motion.linear = self.motion.linear.lerp((pose.translation - old.translation) / time, share);
            self.motion.angular = self.motion.angular.lerp(angular / time, share);
        }
    }

    /// Whether it has moved in this tick or the one before, by a jump too.
    pub fn has_just_moved(&self) -> bool {
        self.since <= 1
    }

    /// The whole world has been moved.
    pub fn shift(&mut self, offset: DVec3) {
        self.pose.iter_mut().for_each(|pose| pose.translation += offset);
    }
}
