//! The plots that a layer wants around the eyes, most urgent first.
//!
//! Plots of the base depth hold the lowest ranks. Each deeper plot adds one level of points to those above
//! it. So to thin out the distance is to leave out deep plots there, and coming nearer places nothing twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::drawn::Drawn;
use super::points::{LEVELS, Plot, first_rank};
use crate::planet::geometry::{Cap, Heights, Key, Lattice, MAX_DEPTH};

/// Bounds the work for a layer that covers little of a wide view.
const MOST_PLOTS: usize = 8192;
/// A layer's instances span at least this many plots, or the first few would use up its limit.
pub(super) const MIN_PLOT_COUNT: usize = 64;

/// How the points are divided into plots. Plots of different divisions do not fit together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Division {
    base: u32,
    /// A plot's points are born at most this many levels below it.
    levels: u32,
}

impl Division {
    pub(super) fn new(radius: f64, view_distance: f64, instance_count: usize) -> Division {
        let levels = ((instance_count / MIN_PLOT_COUNT).max(1).ilog2() / 2).clamp(3, 6);
        let fitting = (1.5 * FRAC_PI_2 * radius / view_distance).log2().ceil().max(0.0) as u32;
        Division { base: fitting.min(Division { base: 0, levels }.deepest()), levels }
    }

    fn deepest(&self) -> u32 {
        MAX_DEPTH.min(LEVELS - self.levels)
    }

    pub(super) fn most_in_a_plot(&self) -> usize {
        1 << (2 * self.levels)
    }

    pub(super) fn plot(&self, key: Key) -> Plot {
        let last_level = key.depth() + self.levels;
        Plot { key, first_level: if key.depth() == self.base { 0 } else { last_level }, last_level }
    }
}

/// All that decides a plan, but the eyes and the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Terms {
    pub lattice: Lattice,
    pub division: Division,
    pub rank_bound: f64,
    pub view_distance: f64,
    pub thinning_distance: f64,
    /// A lower bound on `least_rarity`. At 1, plots are ordered by distance alone.
    pub min_rarity: f64,
}

impl Terms {
    /// The least rarity of the points that plots of `depth` add.
    fn rarity(&self, depth: u32) -> f64 {
        (first_rank(depth + self.division.levels) / self.rank_bound).sqrt()
    }

    pub(super) fn least_rarity(&self) -> f64 {
        self.rarity(self.division.base).max(self.min_rarity).min(1.0)
    }

    fn has_plots_at(&self, depth: u32) -> bool {
        depth <= self.division.deepest() && self.rarity(depth) < 1.0
    }

    /// How far an eye may go before the plan is made again. Plots are placed this much early.
    fn slack(&self) -> f64 {
        let deepest = (self.division.base + 1..).take_while(|&depth| self.has_plots_at(depth)).last();
        let width = FRAC_PI_2 * self.lattice.radius / (1u64 << deepest.unwrap_or(self.division.base)) as f64;
        (0.25 * width).min(0.1 * self.view_distance)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wish {
    /// The bits of the least `Sight::crowded_distance` at which any of the plot is seen.
    urgency: u64,
    key: Key,
    /// The index of the base plot that it lies in.
    base: usize,
}

pub(super) struct Plan {
    pub terms: Terms,
    slack: f64,
    eyes: Vec<DVec3>,
    /// The base plots that were in range by direction alone, and the heights that they were taken to have.
    bases: Vec<(Key, Heights)>,
    listed: Vec<Wish>,
    /// The list is extended from here only as far as it is read.
    frontier: BinaryHeap<Reverse<Wish>>,
}

impl Plan {
    pub(super) fn new(terms: Terms, eyes: &[DVec3], drawn: &Drawn) -> Plan {
        let (slack, eyes) = (terms.slack(), eyes.to_vec());
        let mut plan = Plan { terms, slack, eyes, bases: Vec::new(), listed: Vec::new(), frontier: BinaryHeap::new() };
        let mut keys = Key::roots().to_vec();
        while let Some(key) = keys.pop() {
            // Far from the eye, heights are known too coarsely to leave anything out by.
            let anywhere = Heights { low: -0.5 * terms.lattice.radius, high: f64::MAX };
            if plan.distance(key, anywhere) > terms.view_distance {
                continue;
            }
            if key.depth() < terms.division.base {
                keys.extend(key.children());
            } else {
                plan.bases.push((key, drawn.heights_over(key)));
                plan.consider(key, plan.bases.len() - 1, terms.least_rarity(), terms.view_distance);
            }
        }
        plan
    }

    pub(super) fn suits_eyes(&self, eyes: &[DVec3]) -> bool {
        eyes.len() == self.eyes.len()
            && eyes.iter().zip(&self.eyes).all(|(now, then)| now.distance(*then) <= self.slack)
    }

    pub(super) fn suits_ground(&self, drawn: &Drawn) -> bool {
        self.bases.iter().all(|&(key, then)| {
            let now = drawn.heights_over(key);
            (now.low - then.low).abs().max((now.high - then.high).abs()) <= self.slack
        })
    }

    /// No eye comes nearer than this to a plot while the plan stands.
    fn distance(&self, key: Key, heights: Heights) -> f64 {
        let (cap, radius) = (Cap::around(key, &self.terms.lattice), self.terms.lattice.radius);
        let squared = self.eyes.iter().map(|eye| {
            let length = eye.length();
            let chord = (eye.normalize_or(DVec3::Y).distance(cap.axis) - cap.angle).max(0.0);
            let ground = (length * (1.0 - chord * chord / 2.0)).min(radius + heights.high).max(radius + heights.low);
            (length - ground).powi(2) + length * ground * chord * chord
        });
        (squared.fold(f64::MAX, f64::min).sqrt() - self.slack).max(0.0)
    }

    fn consider(&mut self, key: Key, base: usize, rarity: f64, reach: f64) {
        let distance = self.distance(key, self.bases[base].1);
        if distance < reach {
            self.frontier.push(Reverse(Wish { urgency: (distance * rarity).to_bits(), key, base }));
        }
    }

    /// The plot at `index` in the order of urgency. Indices are asked for in turn.
    pub(super) fn get(&mut self, index: usize) -> Option<Key> {
        if index == self.listed.len() && index < MOST_PLOTS {
            let Reverse(wish) = self.frontier.pop()?;
            self.listed.push(wish);
            if self.terms.has_plots_at(wish.key.depth() + 1) {
                let rarity = self.terms.rarity(wish.key.depth() + 1);
                let reach = self.terms.view_distance.min(self.terms.thinning_distance / rarity);
                let rarity = rarity.max(self.terms.least_rarity());
                wish.key.children().into_iter().for_each(|child| self.consider(child, wish.base, rarity, reach));
            }
        }
        self.listed.get(index).map(|wish| wish.key)
    }

    /// The `Sight::crowded_distance` that the first `count` plots are enough for, if they are not all.
    pub(super) fn crowded_distance(&self, count: usize) -> Option<f64> {
        self.listed.get(count).or(self.frontier.peek().map(|next| &next.0)).map(|wish| f64::from_bits(wish.urgency))
    }
}
