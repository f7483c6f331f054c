//! Which instances are kept ready to draw, and where they are drawn.

use std::collections::HashSet;
use std::sync::Arc;

use celestial_core::planet::geometry::Scope;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::scatter::{Cover, Filling, Instance, Limits, PLAIN_FLOATS, Placer, Rules, Sizes, cap_of};
use fastrand::Rng;
use glam::DVec3;

use crate::flight::{Flight, blueprint};
use crate::random::{self, EARTH};
use crate::scatter::around;

const AMPLE: Limits = Limits {
    view_distance: 120.0,
    thinning_distance: f64::MAX,
    most_instances: 1 << 20,
    bytes: 1 << 30,
    usual_bytes: 1 << 30,
    drawn_bytes: 64,
};

struct Meadow {
    ground: Ground,
    flight: Flight,
    cover: Cover,
    up: DVec3,
}

impl Meadow {
    fn new(seed: u64, radius: f64, rules: &Rules) -> Meadow {
        let mut rng = Rng::with_seed(seed);
        let ground = random::ground(&mut rng, radius);
        let mut flight = Flight::new(blueprint(ground.lattice, ground.source.clone(), 1024.0));
        flight.tuning.screen_error = 0.08;
        let cover = Cover::new(Placer { ground: ground.clone(), rules: Arc::new(rules.clone()) });
        let mut meadow = Meadow { ground, flight, cover, up: DVec3::Y };
        meadow.stand(random::direction(&mut rng));
        meadow
    }

    fn stand(&mut self, up: DVec3) {
        self.move_eye(up, 2.0);
    }

    fn move_eye(&mut self, up: DVec3, altitude: f64) {
        self.up = up;
        self.flight.look(up * (self.ground.radius_at(up).unwrap() + altitude), up.any_orthonormal_vector());
        self.flight.settle();
    }

    fn redesign(&mut self, rules: &Rules, scope: Scope) {
        self.cover.redesign(Placer { ground: self.ground.clone(), rules: Arc::new(rules.clone()) }, scope);
    }

    /// The limits hold in every frame on the way.
    fn settle(&mut self, limits: Limits) {
        let streamer = &self.flight.streamer;
        for _ in 0..1_000_000 {
            self.cover.step(&[self.flight.view.eye], &streamer.drawn(), limits, 48, 0, &streamer.crew);
            assert!(self.cover.bytes() <= limits.bytes && self.cover.shelf.instances() <= limits.most_instances);
            if let Some(delivery) = self.cover.shelf.deliver() {
                let pages = delivery
                    .rows
                    .iter()
                    .flat_map(|row| &row.pages[..(row.count as usize).div_ceil(delivery.page_size)]);
                let mut taken = HashSet::new();
                assert!(pages.into_iter().all(|&page| (page as usize) < delivery.room && taken.insert(page)));
            }
            if self.cover.is_settled() {
                return;
            }
            while streamer.crew.workers.run_one() {}
            std::thread::yield_now();
        }
        panic!("it never settled");
    }

    /// Where each instance is drawn.
    fn seen(&self) -> Vec<DVec3> {
        let (drawn, sizes, mut seen) = (self.flight.streamer.drawn(), Sizes { scale: 1.0, variation: 0.0 }, Vec::new());
        for stored in self.cover.shelf.tiles() {
            let mut filling = Filling::default();
            filling.fill(&stored.tile, &drawn, &[self.flight.view.eye], &self.cover.sight(), sizes, f32::MAX);
            let origins = filling.floats[0].chunks(PLAIN_FLOATS).map(|rows| [3, 7, 11].map(|at| f64::from(rows[at])));
            seen.extend(origins.map(|origin| stored.tile.origin.as_dvec3() + DVec3::from(origin)));
        }
        seen
    }

    fn seen_between(&self, near: f64, far: f64) -> usize {
        self.seen().iter().filter(|point| (near..far).contains(&point.distance(self.flight.view.eye))).count()
    }

    /// Whether just the instances that a query finds within `distance` are held there, each once.
    fn holds_all_within(&self, rules: &Rules, distance: f64) -> bool {
        let centre = self.up * self.ground.radius_at(self.up).unwrap();
        let mut held = Vec::new();
        for stored in self.cover.shelf.tiles() {
            let position = |offset: [f32; 3]| stored.tile.origin.as_dvec3() + DVec3::from(offset.map(f64::from));
            let near = stored.tile.instances.iter().filter(|one| position(one.offset).distance(centre) <= distance);
            held.extend(near.map(|one| (one.place, one.size)));
        }
        let name = |one: &Instance| ([one.id, one.id >> 30].map(|bits| bits as u32 & 0x3fff_ffff), one.size);
        let mut found: Vec<_> = around(&self.ground, rules, self.up, distance).iter().map(name).collect();
        held.sort_unstable();
        found.sort_unstable();
        !found.is_empty() && held == found
    }
}

#[test]
fn what_is_drawn_is_what_a_query_finds_through_moves_and_edits() {
    for (seed, radius) in [(1, 1000.0), (2, EARTH), (3, 100.0), (4, 1000.0)] {
        let mut rules = Rules { max_slope: 50.0, ..Rules::new(seed, 0.7) };
        let mut meadow = Meadow::new(seed, radius, &rules);
        for density in [0.7, 0.01, 2.0] {
            rules.density = density;
            meadow.redesign(&rules, Scope::Everywhere);
            meadow.stand((meadow.up + meadow.up.any_orthonormal_vector() * 50.0 / radius).normalize());
            meadow.settle(AMPLE);
            assert!(meadow.holds_all_within(&rules, 100.0), "at a density of {density} on {radius}");
        }
        let placed = meadow.cover.placed;
        meadow.settle(AMPLE);
        assert!(meadow.cover.placed == placed && !meadow.cover.is_crowded());
    }
}

#[test]
fn past_a_limit_the_far_ones_thin_out_first() {
    let rules = Rules::new(1, 4.0);
    let mut meadow = Meadow::new(6, 1000.0, &rules);
    meadow.settle(AMPLE);
    let (near, far) = (meadow.seen_between(0.0, 6.0), meadow.seen_between(60.0, 100.0));
    let tight = [
        Limits { bytes: 4 << 20, usual_bytes: 4 << 20, ..AMPLE },
        Limits { most_instances: 20_000, ..AMPLE },
        Limits { thinning_distance: 20.0, ..AMPLE },
    ];
    for limits in tight {
        meadow.settle(limits);
        assert_eq!(meadow.seen_between(0.0, 6.0), near, "{limits:?}");
        assert!((1..far / 3).contains(&meadow.seen_between(60.0, 100.0)), "{limits:?}");
    }
    for most_instances in [0, 1, 100, 1000] {
        meadow.settle(Limits { most_instances, ..AMPLE });
        assert!(meadow.seen().len() >= most_instances / 5, "{} of {most_instances}", meadow.seen().len());
    }
    meadow.settle(Limits { bytes: 0, ..AMPLE });
    meadow.settle(AMPLE);
    assert_eq!(meadow.seen_between(60.0, 100.0), far);
}

#[test]
fn small_limit_is_filled_exactly_with_visible_instances() {
    for (seed, radius, density) in [(1, 1000.0, 9.0), (2, EARTH, 4.0), (3, 1000.0, 0.2), (4, 100.0, 100.0)] {
        let mut meadow = Meadow::new(seed, radius, &Rules::new(seed, density));
        for (most_instances, altitude) in [1, 2, 7, 30, 100, 101, 500, 2048].into_iter().zip([2.0, 30.0].repeat(4)) {
            meadow.move_eye(meadow.up, altitude);
            meadow.settle(Limits { most_instances, ..AMPLE });
            assert_eq!(meadow.seen().len(), most_instances, "density {density}, altitude {altitude}");
            assert!(meadow.cover.is_crowded());
        }
    }
}

#[test]
fn small_limit_selects_nearest_instances_as_eye_moves() {
    let rules = Rules { max_slope: 30.0, ..Rules::new(2, 3.0) };
    let mut meadow = Meadow::new(6, 1000.0, &rules);
    for most_instances in [1, 30, 100].repeat(4) {
        meadow.stand((meadow.up + meadow.up.any_orthonormal_vector() * 1.5e-3).normalize());
        meadow.settle(Limits { most_instances, ..AMPLE });
        let eye = meadow.flight.view.eye;
        let instances = around(&meadow.ground, &rules, meadow.up, 60.0);
        let mut distances: Vec<f64> = instances.iter().map(|instance| instance.position.distance(eye)).collect();
        distances.sort_by(f64::total_cmp);
        let selected = meadow.cover.shelf.tiles().flat_map(|stored| {
            let origin = stored.tile.origin.as_dvec3();
            stored.tile.instances.iter().map(move |instance| origin + DVec3::from(instance.offset.map(f64::from)))
        });
        let max_distance = selected.map(|position| position.distance(eye)).fold(0.0, f64::max);
        assert_eq!(meadow.cover.shelf.instances(), most_instances);
        assert!((max_distance - distances[most_instances - 1]).abs() < 1e-3, "limit {most_instances}");
    }
}

#[test]
fn visible_count_never_falls_as_limit_rises() {
    let mut meadow = Meadow::new(6, 1000.0, &Rules::new(1, 9.0));
    let mut previous_count = 0;
    for most_instances in [1000, 2048, 2049, 4000, 8000, 16_383, 16_384, 70_000] {
        meadow.settle(Limits { most_instances, ..AMPLE });
        let (count, resident_count) = (meadow.seen().len(), meadow.cover.shelf.instances());
        assert!(count >= previous_count * 98 / 100, "{count} at {most_instances}, after {previous_count}");
        assert!(resident_count >= most_instances * 9 / 10, "{resident_count} of {most_instances}");
        previous_count = count;
    }
}

#[test]
fn small_memory_quota_is_filled_with_visible_instances() {
    let mut meadow = Meadow::new(6, 1000.0, &Rules::new(1, 9.0));
    // Several layers divide `usual_bytes` among them.
    for (bytes, layer_count) in [(1000, 1), (10_000, 1), (10_000, 8), (100_000, 1), (100_000, 4), (400_000, 2)] {
        meadow.settle(Limits { bytes, usual_bytes: bytes * layer_count, ..AMPLE });
        let (count, max_count) = (meadow.seen().len(), bytes / (36 + AMPLE.drawn_bytes));
        assert!(count >= max_count * 2 / 5, "{count} in {bytes} bytes");
    }
}

#[test]
fn removing_an_instance_redoes_only_the_plots_around_it() {
    let mut rules = Rules::new(1, 4.0);
    let mut meadow = Meadow::new(7, 1000.0, &rules);
    meadow.settle(AMPLE);
    let (held, placed) = (meadow.cover.shelf.instances(), meadow.cover.placed);
    let id = around(&meadow.ground, &rules, meadow.up, 5.0)[0].id;
    rules.removed = Arc::new([id].into_iter().collect());
    meadow.redesign(&rules, Scope::Caps(vec![cap_of(id).unwrap()]));
    meadow.settle(AMPLE);
    assert_eq!(meadow.cover.shelf.instances(), held - 1);
    assert!(meadow.holds_all_within(&rules, 20.0) && meadow.cover.placed - placed < placed / 5);
}

#[test]
fn instances_stand_on_the_coarse_ground_that_is_drawn() {
    let mut meadow = Meadow::new(8, 1000.0, &Rules::new(1, 0.002));
    meadow.settle(Limits { view_distance: 600.0, ..AMPLE });
    let (streamer, eye, mut most_moved) = (&meadow.flight.streamer, meadow.flight.view.eye, 0.0f64);
    let drawn = streamer.drawn();
    for point in meadow.seen() {
        let chunk = &drawn.tree[drawn.covering(celestial_core::planet::geometry::Key::toward(point, 20)).unwrap()];
        let [own, parent] = [chunk, &drawn.tree[chunk.parent]]
            .map(|chunk| 1000.0 + drawn.layout.lattice.height_in(chunk.outline.key, &chunk.outline.heights, point));
        let slack = 0.01 + drawn.layout.lattice.sag(chunk.outline.key.depth().max(1) - 1);
        assert!((own.min(parent) - slack..own.max(parent) + 0.01).contains(&point.length()), "{}", point.distance(eye));
        most_moved = most_moved.max((point.length() - meadow.ground.radius_at(point).unwrap()).abs());
    }
    assert!(most_moved > 0.5, "the drawn ground is only {most_moved} m from the real one");
}
