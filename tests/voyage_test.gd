extends "res://tests/support/physics_suite.gd"
## The gameplay demos, played by a script.

const RUNS = ["jolt", "godot_physics"]


func _open(scene: String) -> Node3D:
	var demo: Node3D = load("res://demo/%s.tscn" % scene).instantiate()
	for planet in demo.find_children("*", "Celestial"):
		planet.screen_error = 0.5
	return add(demo)


func _until(condition: Callable, most_ticks: int, what: String) -> bool:
	for tick in most_ticks:
		await ticks(1)
		if condition.call():
			return check(true, what)
	return check(false, what)


func _walk(walker: CharacterBody3D, planet: Celestial, what: String) -> void:
	await ticks(3)
	await _until(walker.is_on_floor, 300, what + ": the walker lands")
	var start := planet.geodetic_of(walker.global_position)
	walker.steering = Vector2.DOWN * 0.4
	await ticks(40)
	walker.steering = Vector2.ZERO
	var moved := walker.global_position.distance_to(planet.surface_transform(start[0], start[1]).origin)
	check_near(moved, 1.6, 0.6, what + ": metres walked")
	check_near(planet.altitude_at(walker.global_position), 0.0, 0.3, what + ": on the ground")


func _level_place(latitude: float) -> Vector2:
	var planet := make_planet()
	var flatness := func(longitude):
		var up := planet.direction_at(latitude, longitude)
		return planet.ground_normal(up).dot(up)
	var all := range(360).map(flatness)
	planet.free()
	return Vector2(latitude, all.find(all.max()))


func test_take_off_fly_to_the_moon_land_and_walk():
	for scene in ["voyage", "earth_voyage"]:
		var demo := _open(scene)
		var ship: CharacterBody3D = demo.ship
		var moon: Celestial = ship.planets[1]
		demo.walker.reads_keys = false
		ship.reads_keys = false
		await _walk(demo.walker, demo.planet, scene)
		demo.board_or_leave()
		check(ship.is_piloted, scene + ": boarding")
		var is_over_moon := func():
			var is_low: bool = demo.planet.altitude_at(ship.global_position) < 0.3 * demo.planet.radius
			var way: Vector3 = demo.planet.up_at(ship.global_position) if is_low else -moon.up_at(ship.global_position)
			ship.thrust = way * ship.global_basis
			return ship.is_on_floor() and ship.nearest_planet() == moon
		await _until(is_over_moon, 4000, scene + ": the ship lands on the moon")
		ship.thrust = Vector3.ZERO
		await ticks(60)
		demo.board_or_leave()
		await _walk(demo.walker, moon, scene + ", on the moon")
		demo.free()


func test_an_agent_walks_a_navigation_mesh_anywhere_on_the_sphere():
	for place in [Vector2(20, 30), _level_place(-70.0)]:
		seed(1)
		var demo: Node3D = load("res://demo/navigation.tscn").instantiate()
		demo.get_node("Planet").screen_error = 0.5
		demo.get_node("Patch").place = place
		add(demo)
		var wanderer: CharacterBody3D = demo.get_node("Wanderer")
		var stops := []
		wanderer.arrived.connect(func(): stops.append(wanderer.global_position))
		await demo.get_node("Patch").baked
		await _until(func(): return stops.size() == 3, 4000, "it arrives three times")
		check(stops[0].distance_to(stops[1]) + stops[1].distance_to(stops[2]) > 8.0, "at different places: %s" % [stops])
		check_near(demo.get_node("Planet").altitude_at(wanderer.global_position), 0.0, 0.4, "on the ground")
		demo.free()


func test_the_walker_digs_a_hole_falls_in_and_saves_and_loads_it():
	var demo := _open("voyage")
	demo.name = "Test%d" % OS.get_process_id()
	var planet: Celestial = demo.planet
	var shovel: Node = demo.walker.camera.get_node("Shovel")
	demo.walker.reads_keys = false
	demo.walker.camera.rotation.x = -PI / 2
	await _until(demo.walker.is_on_floor, 300, "the walker lands")
	for bite in 4:
		shovel.bite(true)
		await ticks(25)
	check(planet.altitude_at(demo.walker.global_position) < -2.0 and shovel.carried > 8.0, "down a hole")
	var dug := planet.edits.content_hash()
	shovel.save_all()
	shovel.undo()
	check_eq(planet.edits.size(), 3, "edits after undo")
	shovel.load_all()
	check_eq(planet.edits.content_hash(), dug, "edits after loading")
	for each in demo.ship.planets:
		DirAccess.remove_absolute(shovel.path_of(each))
