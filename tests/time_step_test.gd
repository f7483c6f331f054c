extends "res://tests/support/physics_suite.gd"
## Zero, tiny and changing time steps, and pauses.

const RUNS = ["jolt", "godot_physics"]


class Spinner:
	extends Node

	var planet: Node3D

	func _physics_process(delta):
		planet.rotate_y(0.02 * delta)


func _make_spinning_planet() -> Celestial:
	var planet := make_planet({"builder": null})
	var spinner := Spinner.new()
	spinner.planet = planet
	add(spinner)
	return planet


func test_bodies_stay_on_a_spinning_planet_at_any_time_scale():
	var planet := _make_spinning_planet()
	await ticks(3)
	var crate := make_crate(planet.ground_position(UP) + UP * 0.9)
	crate.linear_velocity = planet.surface_velocity_at(crate.position)
	var walker := make_walker(planet, planet.ground_position(UP + Vector3.RIGHT * 0.01) + UP * 0.6)
	await ticks(90)
	var start := planet.to_local(crate.global_position)
	var speed := planet.surface_velocity_at(crate.global_position).length()
	for time_scale in [0.0, 1.0, 1e-9, 1e-4, 0.05, 0.0, 4.0, 1e-300, 1.0]:
		Engine.time_scale = time_scale
		await ticks(20)
		var what := "at a time scale of %s" % time_scale
		check_near(planet.to_local(crate.global_position), start, 0.5, "the crate " + what)
		check_stands(planet, walker, "the walker " + what)
		check_near(planet.surface_velocity_at(crate.global_position).length(), speed, 0.1 * speed, "the speed " + what)


func test_planet_moved_while_time_stands_still_carries_its_bodies_and_flings_none():
	var planet := make_planet({"builder": null})
	var crate := make_crate(planet.ground_position(UP) + UP * 0.9)
	await ticks(60)
	var start := planet.to_local(crate.global_position)
	Engine.time_scale = 0.0
	await ticks(2)
	for tick in 20:
		planet.rotate_y(0.001)
		await ticks(1)
	Engine.time_scale = 1.0
	await ticks(30)
	check_near(planet.to_local(crate.global_position), start, 0.3, "the crate's position on the planet")
	check(crate.linear_velocity.length() < 0.5, "its speed is %f m/s" % crate.linear_velocity.length())


func test_body_on_no_layer_falls_like_any_other_after_time_stood_still():
	make_planet({"builder": null})
	for uses_pause in [false, true]:
		var bodies := [make_body(UP * 1200.0), make_body(UP * 1200.0)]
		bodies[0].collision_layer = 0
		bodies[0].collision_mask = 0
		await ticks(5)
		get_tree().paused = uses_pause
		Engine.time_scale = 1.0 if uses_pause else 0.0
		await ticks(120)
		get_tree().paused = false
		Engine.time_scale = 1.0
		await ticks(5)
		check_near(bodies[0].linear_velocity, bodies[1].linear_velocity, 0.4, "its velocity, paused: %s" % uses_pause)
		bodies.map(func(body): body.free())
