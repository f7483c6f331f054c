use std::sync::Arc;

use celestial_core::planet::geometry::{Cap, Key, Patch, Scope, coordinates_of, upright_at};
use celestial_core::planet::heightfield::{Ground, normal_of};
use celestial_core::planet::modifier::{Design, Finish, Form, Id, Knot, Outline, Picture, Place, Plan, Relief, Site};
use celestial_core::planet::source::heightmap::SeaLevel;
use celestial_core::planet::source::procedural::NoiseSurface;
use celestial_core::planet::tile::Texels;
use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec4};

use crate::random::{self, EARTH, between};

const SIZES: [f64; 3] = [1000.0, 40_000.0, EARTH];

fn plan(form: Form, falloff: f64, pose: DAffine3) -> Plan {
    let finish = Finish { falloff, tint: Vec4::new(1.0, 0.0, 0.0, 1.0), tint_falloff: 1.0, clears_scatter: true };
    Plan { design: Arc::new(Design { form, finish }), carrier: None, pose }
}

fn disc(radius: f64) -> Form {
    Form::Pad { outline: Outline::Disc { radius }, relief: None }
}

fn upright(point: DVec3, heading: f64) -> DAffine3 {
    let (latitude, longitude) = coordinates_of(point);
    DAffine3::from_mat3_translation(upright_at(latitude, longitude, heading), point)
}

/// A direction up to `metres` from `up`.
fn near(rng: &mut Rng, ground: &Ground, up: DVec3, metres: f64) -> DVec3 {
    (up + random::offset(rng) * (metres / ground.lattice.radius)).normalize()
}

fn random_form(rng: &mut Rng) -> Form {
    let size = DVec2::new(between(rng, 2.0, 30.0), between(rng, 2.0, 30.0));
    let outline = if rng.bool() { Outline::Disc { radius: size.x } } else { Outline::Rectangle { size } };
    let picture = Arc::new(Picture::new((0..35).map(|_| rng.f32()).collect(), 7).unwrap());
    match rng.u8(..3) {
        0 => Form::Pad { outline, relief: None },
        1 => Form::Pad { outline, relief: Some(Relief { picture, black: -9.0, white: 12.0 }) },
        _ => {
            let mut reach = |metres: f64| random::offset(rng) * DVec3::new(metres, 0.1 * metres, metres);
            let mut knot = |bend: f64| Knot { position: reach(50.0), before: reach(bend), after: reach(bend) };
            Form::Road { width: size.y / 3.0, knots: vec![knot(0.0), knot(0.0), knot(20.0), knot(20.0)] }
        }
    }
}

fn random_plan(rng: &mut Rng, ground: &Ground, up: DVec3) -> Plan {
    let toward = near(rng, ground, up, 60.0);
    let pose = upright(toward * (ground.radius_at(toward).unwrap() + between(rng, -25.0, 25.0)), 360.0 * rng.f64());
    plan(random_form(rng), if rng.u8(..4) == 0 { 0.0 } else { between(rng, 1.0, 20.0) }, pose)
}

fn settled(site: &mut Site, bare: &Ground) -> Ground {
    if let Some(mut survey) = site.survey() {
        survey.take(&bare.lattice, &*bare.source).unwrap();
        site.learn(survey);
    }
    site.settle();
    bare.with_stamps(site.stamps())
}

fn stamped(bare: &Ground, plans: impl IntoIterator<Item = Plan>) -> Ground {
    let mut site = Site::new(bare.lattice);
    for (id, plan) in (0..).zip(plans) {
        site.add_stamp(id, |_| true);
        site.plan(id, Some(plan));
    }
    settled(&mut site, bare)
}

fn height(ground: &Ground, direction: DVec3) -> f64 {
    ground.sample_heights(&[direction].into_iter().collect()).unwrap()[0]
}

/// Bare ground, the same with up to `most` stamps around a direction, and that direction.
fn worksite(rng: &mut Rng, most: usize) -> (Ground, Ground, DVec3) {
    let radius = rng.choice(SIZES).unwrap();
    let (bare, up) = (random::ground(rng, radius), random::direction(rng));
    let plans: Vec<_> = (0..rng.usize(1..=most)).map(|_| random_plan(rng, &bare, up)).collect();
    (bare.clone(), stamped(&bare, plans), up)
}

#[test]
fn a_pad_is_level_inside_eases_out_and_leaves_the_rest() {
    let mut rng = Rng::with_seed(90);
    for radius in SIZES.repeat(10) {
        let (bare, up) = (random::ground(&mut rng, radius), random::direction(&mut rng));
        let pose = upright(up * (bare.radius_at(up).unwrap() + 7.0), 360.0 * rng.f64());
        let outline = Outline::Rectangle { size: DVec2::new(40.0, 10.0) };
        let ground = stamped(&bare, [plan(Form::Pad { outline, relief: None }, 8.0, pose)]);
        let level = pose.translation.length() - radius;
        for (x, z, share) in
            [(19.9, 4.9, 1.0), (-19.0, 0.0, 1.0), (0.0, 9.0, 0.5), (-24.0, 1.0, 0.5), (0.0, -13.1, 0.0)]
        {
            let toward = pose.transform_point3(DVec3::new(x, 0.0, z)).normalize();
            let (old, new) = (height(&bare, toward), height(&ground, toward));
            let tolerance = if share == 0.5 { 0.01 * (level - old).abs() } else { 1e-9 };
            assert!((new - old - (level - old) * share).abs() <= tolerance, "{new} at {x}, {z}");
        }
    }
}

#[test]
fn a_road_follows_the_planet_at_an_even_grade() {
    let mut rng = Rng::with_seed(91);
    for radius in SIZES.repeat(4) {
        let (bare, from) = (random::ground(&mut rng, radius), random::direction(&mut rng));
        let (ahead, angle) = (from.cross(random::offset(&mut rng)).normalize(), between(&mut rng, 0.01, 2.5));
        let along = |share: f64| from * (angle * share).cos() + ahead * (angle * share).sin();
        let knot = |share: f64| Knot { position: along(share) * (radius + 30.0 * share), ..Knot::default() };
        let road = Form::Road { width: 6.0, knots: vec![knot(0.0), knot(0.3), knot(1.0)] };
        let ground = stamped(&bare, [plan(road, 5.0, DAffine3::IDENTITY)]);
        for _ in 0..200 {
            let share = rng.f64();
            let aside = |metres: f64| (along(share) + from.cross(ahead) * metres / (radius + 15.0)).normalize();
            let (on, off) = (aside(between(&mut rng, -2.9, 2.9)), aside(8.1));
            assert!((height(&ground, on) - 30.0 * share).abs() < 1e-3, "at {share} of {angle} on {radius}");
            assert_eq!(height(&ground, off), height(&bare, off));
            let stamps = &ground.stamps;
            assert!(stamps.clears(on) && !stamps.clears(aside(3.1)));
        }
    }
}

#[test]
fn the_inside_of_a_climbing_hairpin_has_no_step() {
    let bare = Ground::new(random::default_lattice(EARTH), Arc::new(SeaLevel));
    let knots = [(-6.0, 0.0, 40.0), (0.0, 4.0, 0.0), (6.0, 8.0, 40.0)]
        .map(|at| Knot { position: at.into(), ..Knot::default() });
    let pose = DAffine3::from_translation(DVec3::Y * EARTH);
    let ground = stamped(&bare, [plan(Form::Road { width: 3.0, knots: knots.to_vec() }, 12.0, pose)]);
    let across: Vec<_> =
        (-2000..2000).map(|x| height(&ground, DVec3::new(f64::from(x) / 100.0, EARTH, 30.0).normalize())).collect();
    assert!(across.iter().any(|&height| height > 6.0));
    assert!(across.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.15));
}

#[test]
fn tiles_agree_with_queries_and_a_chunk_said_to_be_untouched_is() {
    let (mut rng, mut counts) = (Rng::with_seed(92), [0; 2]);
    for _ in 0..40 {
        let (bare, ground, up) = worksite(&mut rng, 20);
        for depth in (0..=ground.lattice.finest).chain([ground.lattice.finest; 10]) {
            let patch = Patch { lattice: ground.lattice, key: Key::toward(near(&mut rng, &bare, up, 120.0), depth) };
            let is_touched = ground.stamps.touches_chunk(&patch);
            counts[usize::from(is_touched)] += 1;
            if !is_touched {
                let [old, new] = [&bare, &ground].map(|each| each.sample_heights(&patch.with_rim()).unwrap());
                assert!(old == new, "{:?}", patch.key);
            } else if patch.is_finest() {
                let asked = ground.sample_heights(&patch.grid(16)).unwrap();
                let baked = ground.sample_tile(&patch).unwrap().heights;
                assert!(baked.iter().zip(asked).all(|(baked, asked)| (baked - asked).abs() < 5e-3));
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 150), "{counts:?}");
}

#[test]
fn only_touched_tiles_leave_the_gpu() {
    let lattice = random::default_lattice(1000.0);
    let bare = Ground::new(lattice, Arc::new(NoiseSurface::new(&Default::default(), 1000.0, 0.5).on_gpu(true)));
    let ground = stamped(&bare, [plan(disc(9.0), 5.0, upright(DVec3::X * 1010.0, 0.0))]);
    let texels = |toward| ground.bake_tile(&Patch { lattice, key: Key::toward(toward, 5) }).unwrap().cells.texels;
    assert!(matches!([texels(DVec3::X), texels(DVec3::Z)], [Texels::Baked(_), Texels::Recipe(_)]));
}

#[test]
fn texels_have_the_slope_and_the_tint_of_the_stamped_ground() {
    let mut rng = Rng::with_seed(93);
    for radius in SIZES.repeat(20) {
        let bare = Ground::new(random::default_lattice(radius), Arc::new(SeaLevel));
        let up = random::direction(&mut rng);
        let beside = near(&mut rng, &bare, up, 9.0);
        let plans =
            [(up, 4.0), (beside, 9.0)].map(|(at, lift)| plan(disc(6.0), 24.0, upright(at * (radius + lift), 0.0)));
        let ground = stamped(&bare, plans);
        let patch =
            Patch { lattice: bare.lattice, key: Key::toward(near(&mut rng, &bare, up, 15.0), bare.lattice.finest) };
        let samples = ground.sample_tile(&patch).unwrap();
        for (index, at) in patch.grid(32).view().iter().enumerate().step_by(7) {
            let [x, y, z, along] = samples.normals[index].to_le_bytes().map(f64::from);
            let normal = (DVec3::new(x, y, z) - 128.0) / 127.0 + at * along / 255.0;
            assert!(normal.distance(normal_of(ground.triangle_under(at).unwrap())) < 0.05);
            let outside = at.distance(up).min(at.distance(beside)) * radius - 6.0;
            assert!((-0.1..1.2).contains(&outside) || (samples.colors[index] << 8 == 0xff00) == (outside < 0.0));
        }
    }
}

#[test]
fn rays_and_boxes_find_stamped_ground_however_sheer() {
    let (mut rng, mut hits) = (Rng::with_seed(94), 0);
    for round in 0..40 {
        let (_, ground, up) = worksite(&mut rng, if round == 0 { 150 } else { 6 });
        for _ in 0..8 {
            let [from, to] = [(300.0, 1.0), (60.0, -1.0)].map(|(metres, side)| {
                let toward = near(&mut rng, &ground, up, metres);
                toward * (ground.radius_at(toward).unwrap() + side * between(&mut rng, 0.1, 9.0))
            });
            let hit = ground.raycast(from, to).unwrap().expect("it ends underground").position;
            let path: Vec<_> = (0..800).map(|step| from.lerp(hit, f64::from(step) / 800.0)).collect();
            assert!(path.iter().zip(ground.radii_at(&path).unwrap()).all(|(at, radius)| at.length() > radius - 1e-3));
            let (under, mut is_found) = (ground.triangle_under(hit).unwrap(), false);
            let look =
                |found: [DVec3; 3]| is_found |= (0..3).all(|corner| found[corner].distance(under[corner]) < 1e-2);
            assert!(ground.visit_faces(&DAffine3::IDENTITY, hit - 0.1, hit + 0.1, look).unwrap());
            hits += usize::from(is_found);
        }
    }
    assert_eq!(hits, 320);
}

const PINS: std::ops::Range<Id> = 100..106;

fn random_place(rng: &mut Rng, bare: &Ground, up: DVec3) -> Place {
    let (latitude, longitude) = coordinates_of(near(rng, bare, up, 40.0));
    Place { latitude, longitude, altitude: between(rng, -3.0, 3.0), heading: 360.0 * rng.f64() }
}

#[test]
fn any_history_of_edits_ends_as_a_fresh_site_does_and_changes_only_its_scope() {
    let mut rng = Rng::with_seed(95);
    for radius in SIZES {
        let (bare, up) = (random::ground(&mut rng, radius), random::direction(&mut rng));
        let (mut site, mut before) = (Site::new(bare.lattice), bare.clone());
        let mut places: Vec<_> = PINS.map(|_| random_place(&mut rng, &bare, up)).collect();
        let mut plans: Vec<(Id, Plan)> = Vec::new();
        PINS.zip(&places).for_each(|(id, place)| site.set_pin(id, *place));
        for id in 1000..1120 {
            let mut new = random_plan(&mut rng, &bare, up);
            if rng.bool() {
                new = Plan {
                    carrier: Some(rng.u64(PINS)),
                    pose: DAffine3::from_translation(random::offset(&mut rng)),
                    ..new
                };
            }
            let at = rng.usize(..plans.len().max(1));
            match if plans.len() < 4 { 0 } else { rng.u8(..5) } {
                0 => {
                    site.add_stamp(id, |other| plans[..at].iter().any(|(id, _)| *id == other));
                    site.plan(id, Some(new.clone()));
                    plans.insert(at, (id, new));
                }
                1 => site.remove_stamp(plans.remove(at).0),
                2 => {
                    site.plan(plans[at].0, Some(new.clone()));
                    plans[at].1 = new;
                }
                3 => {
                    plans.swap(0, at);
                    site.reorder(plans.iter().map(|(id, _)| *id).collect());
                }
                _ => {
                    places[at % 6] = random_place(&mut rng, &bare, up);
                    site.set_pin(PINS.start + at as Id % 6, places[at % 6]);
                }
            }
            let ground = settled(&mut site, &bare);
            if rng.bool() {
                continue;
            }
            let mut fresh = Site::new(bare.lattice);
            PINS.zip(&places).for_each(|(id, place)| fresh.set_pin(id, *place));
            for (id, plan) in &plans {
                fresh.add_stamp(*id, |_| true);
                fresh.plan(*id, Some(plan.clone()));
            }
            let (expected, scope) = (settled(&mut fresh, &bare), site.take_changes());
            assert!(PINS.into_iter().all(|pin| site.pin_pose(pin) == fresh.pin_pose(pin)));
            assert!(scope != Some(Scope::Everywhere));
            for axis in (0..100).map(|_| near(&mut rng, &bare, up, 100.0)) {
                assert_eq!(height(&ground, axis), height(&expected, axis));
                let is_in_scope = scope.as_ref().is_some_and(|scope| scope.touches(&Cap { axis, angle: 0.0 }));
                assert!(is_in_scope || height(&ground, axis) == height(&before, axis));
            }
            before = ground;
        }
    }
}

#[test]
fn ranks_never_run_out() {
    let mut site = Site::new(random::default_lattice(1000.0));
    (0..200).for_each(|id| site.add_stamp(id, |_| false));
    assert!(site.stamp_ids().eq((0..200).rev()));
}
