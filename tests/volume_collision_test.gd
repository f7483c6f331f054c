extends "res://tests/support/volume_suite.gd"
## Bodies on and in a volume, with no camera.

const RUNS = ["jolt", "godot_physics"]


func test_a_crate_rests_on_the_triangles_of_every_extractor():
	var crates := []
	for extractor in 5:
		var at := Vector3(100 * extractor, 0, 0)
		make_volume({"field": level_ground(0.3), "bounds": CUBE, "extractor": extractor, "position": at})
		crates.append(make_crate(at + Vector3.UP * 2))
	await ticks(150)
	for extractor in 5:
		check_near(crates[extractor].position.y, 0.5 if extractor == 4 else 0.8, 0.04, "extractor %d" % extractor)
		check(crates[extractor].sleeping, "asleep")


func test_shots_stay_in_a_sealed_cave():
	var volume := make_volume({"field": combined(1, [ball(Vector3.ZERO, 14.0), ball(Vector3.ZERO, 12.0)])})
	var shots := []
	for direction in random_directions(8):
		shots.append(make_body(direction * 3.0))
		shots[-1].collision_layer = 0
		shots[-1].linear_velocity = direction * 400.0
	await ticks(60)
	for shot in shots:
		check(shot.position.length() < 12.0, "a shot is %.1f m out" % shot.position.length())
	check(volume.get_stats().colliders > 0, "colliders")


func test_fast_bodies_land_on_noise_and_on_a_script():
	var fields := [CelestialNoiseField.new(), filled(load("res://tests/support/ball_field.gd").new(), {"radius": 40.0})]
	for field in fields:
		var volume := make_volume({"field": field})
		var crate := make_crate(Vector3(1, 120, 1))
		crate.linear_velocity = Vector3.DOWN * 300.0
		await ticks(60)
		check(volume.distance_at(crate.position) > 0.0 and crate.position.y > -130, "it is at %s" % crate.position)
		crate.free()
		volume.free()


func test_ground_that_rises_lifts_a_sleeper_and_ground_that_sinks_drops_it():
	var field := level_ground()
	var volume := make_volume({"field": field})
	var crate := make_crate(Vector3(0.3, 0.6, 0.3))
	await ticks(90)
	for height in [3.0, 30.0, 28.0]:
		field.transform.origin.y = height
		await ticks(90)
		check_near(crate.position.y, height + 0.5, 0.05, "where it rests")
	volume.collision_enabled = false
	await ticks(30)
	check(crate.position.y < 28.0, "it falls with collision off")
