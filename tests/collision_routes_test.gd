extends "res://tests/support/physics_suite.gd"
## Nothing falls through, whatever makes the ground.

const RUNS = ["jolt_device", "godot_physics_device"]
const Routes = preload("support/routes.gd")
const SPEED_CAP = "physics/jolt_physics_3d/limits/max_linear_velocity"


func _planet_on(route: String) -> Celestial:
	var planet := make_planet({"builder": Routes.make(route), "screen_error": 1.0})
	# An async builder has the finest ground only where it has been asked.
	for attempt in 2:
		for up in [UP, -UP]:
			planet.get_faces(AABB(planet.ground_position(up), Vector3.ZERO).grow(8.0))
		check(planet.settle(60_000), "the terrain settles")
	return planet


func test_the_run_has_the_engine_that_it_names():
	var engine: String = ProjectSettings.get_setting_with_override("physics/3d/physics_engine")
	check_eq(engine, "Jolt Physics" if run.begins_with("jolt") else "GodotPhysics3D", "the engine")


func test_bodies_land_and_are_lifted_when_the_ground_rises():
	for route in Routes.names():
		var planet := _planet_on(route)
		var crate := make_crate(planet.ground_position(UP) + UP * 3.0)
		var walker := make_walker(planet, planet.ground_position(-UP) - UP * 2.0)
		await ticks(80)
		check_stands(planet, crate, route + ": a crate")
		check(walker.is_on_floor(), route + ": a walker on the far side")
		var before: float = planet.ground_radius_at(crate.position)
		Routes.edit(planet.builder)
		await ticks(2)
		check(planet.settle(60_000), "the terrain settles")
		# Ground that rises only a little is left to the solver.
		await ticks(15)
		check(planet.altitude_at(crate.position) > 0.3, "%s: after an edit, from %f" % [route, before])
		check(planet.altitude_at(walker.position) > 0.3, route + ": the walker after an edit")
		for node in [planet, crate, walker]:
			node.free()


func test_a_dive_at_2000_metres_a_second_ends_where_it_hit():
	ProjectSettings.set_setting(SPEED_CAP, 5000.0)
	await ticks(2)
	for route in Routes.names():
		var planet := _planet_on(route)
		var ground := planet.ground_position(UP)
		var divers := [make_body(ground + UP * 517.0), make_crate(planet.ground_position(-UP) - UP * 900.0)]
		for diver in divers:
			diver.linear_velocity = diver.position.normalized() * -2000.0
		var lowest := INF
		for tick in 40:
			await ticks(1)
			await frames(1)
			lowest = minf(lowest, minf(planet.altitude_at(divers[0].position), planet.altitude_at(divers[1].position)))
		check(lowest > -0.05 and lowest < 2.0, "%s: the lowest was %.2f m" % [route, lowest])
		for node in divers + [planet]:
			node.free()
	ProjectSettings.set_setting(SPEED_CAP, 500.0)


func test_a_settled_anchor_gives_rays_the_ground_that_queries_give():
	for route in Routes.names():
		var planet := _planet_on(route)
		var anchor: CelestialAnchor = add(CelestialAnchor.new())
		anchor.radius = 4.0
		anchor.position = UP * 1200.0
		check(planet.settle(60_000), route + " settles")
		for offset in random_directions(10):
			var up := (UP * 1000.0 + offset * 3.0).normalized()
			var hit := cast(up * 1200.0, up * 800.0)
			check_near(hit.get("position"), planet.ground_position(up), 0.02, route)
			check_eq(hit.get("collider"), planet, route + ": the collider")
		anchor.free()
		planet.free()
