extends "res://tests/support/physics_suite.gd"
## Gravity, planets that move, and the floating origin.

const RUNS = ["jolt", "godot_physics"]


class Mover:
	extends Node

	var node: Node3D
	var velocity := Vector3.ZERO
	var spin := 0.0

	func _physics_process(delta):
		node.position += velocity * delta
		node.rotate_y(spin * delta)


class Faller:
	extends CharacterBody3D

	func _physics_process(delta):
		velocity += get_gravity() * delta
		move_and_slide()


func _move(node: Node3D, velocity: Vector3, spin: float) -> Mover:
	var mover := Mover.new()
	mover.node = node
	mover.velocity = velocity
	mover.spin = spin
	return add(mover)


func test_gravity_replaces_the_projects_from_the_first_step():
	var planet := make_planet()
	var bodies := [make_body(Vector3(2000, 0, 0)), make_body(Vector3(0, 0, 2000)), make_body(Vector3(11_000, 0, 0))]
	bodies[1].collision_layer = 0
	var idle := make_walker(planet, Vector3(-2000, 0, 0))
	idle.set_physics_process(false)
	await ticks(31)
	check_near(planet.gravity_at(Vector3(2000, 0, 0)), Vector3(-2.45, 0, 0), 1e-4, "gravity_at")
	check_near(bodies[0].get_gravity(), Vector3(-2.45, 0, 0), 0.01, "get_gravity")
	check_near(idle.get_gravity(), Vector3(2.45, 0, 0), 0.01, "a character that has not moved")
	check_near(bodies[0].linear_velocity, Vector3(-1.2, 0, 0), 0.06, "it falls straight in")
	check_near(bodies[1].linear_velocity, Vector3(0, 0, -1.2), 0.06, "so does a body on no layer")
	check_near(bodies[2].get_gravity(), Vector3(0, -9.8, 0), 0.01, "out of range")
	check_eq(planet.gravity_at(Vector3(11_000, 0, 0)) + planet.gravity_at(Vector3.ZERO), Vector3.ZERO, "no pull")
	planet.gravity = 0.0
	await ticks(3)
	check_near(bodies[0].get_gravity(), Vector3(0, -9.8, 0), 0.01, "with none")


func test_a_body_that_is_left_at_the_centre_stays_near_it():
	var planet := make_planet()
	var bodies := [make_body(Vector3.ZERO), make_body(Vector3(0, 3, 0)), make_body(Vector3(400, 0, 0))]
	await ticks(30)
	for body in bodies:
		check(body.position.length() < 400.0 and body.linear_velocity.length() < 25.0, "it is at %s" % body.position)
	check_eq(planet.get_stats().colliders, 0, "colliders so far under the ground")
	check_near(bodies[2].get_gravity(), planet.gravity_at(bodies[2].position), 0.01, "the pull in the core")
	check_near(planet.gravity_at(Vector3.UP), Vector3.DOWN * 39.2, 0.01, "as at half of the radius")


func test_a_new_character_gets_no_nudge_from_the_projects_gravity():
	make_planet()
	var faller: Faller = _furnish(Faller.new(), Vector3(2000, 0, 0), SphereShape3D.new(), null)
	await ticks(10)
	check(faller.velocity.x < -0.2 and absf(faller.velocity.y) < 0.001, "it falls at %s" % faller.velocity)


func test_a_body_made_at_any_tick_of_a_planets_start_stays_on_it():
	var planet := make_planet({"builder": null})
	await ticks(12)
	_move(planet, Vector3(-80, 0, 0), 0.0)
	var crates := []
	for tick in 6:
		await ticks(1)
		crates.append(make_crate(planet.to_global(Vector3(1001, 3 * tick, 0))))
		crates[-1].linear_velocity = planet.surface_velocity_at(crates[-1].position)
	await ticks(80)
	for crate in crates:
		check_stands(planet, crate, "made in tick %d" % crates.find(crate))


func test_a_moon_holds_what_is_near_it_and_the_games_own_area_wins():
	make_planet()
	make_planet({"radius": 200.0, "gravity": 1.6, "position": Vector3(4000, 0, 0)})
	var bodies := [make_body(Vector3(4000, 250, 0)), make_body(Vector3(3000, 0, 0)), make_body(Vector3(0, 2000, 0))]
	var area := Area3D.new()
	area.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	area.gravity_direction = Vector3.BACK
	area.position = bodies[2].position
	area.add_child(bodies[2].get_child(0).duplicate())
	add(area)
	await ticks(4)
	check_near(bodies[0].get_gravity(), Vector3(0, -1.024, 0), 0.01, "on the moon")
	check_near(bodies[1].get_gravity(), Vector3(-1.089, 0, 0), 0.01, "between the two")
	check_near(bodies[2].get_gravity(), Vector3(0, 0, 9.8), 0.01, "in an area")


func test_a_planet_that_spins_and_orbits_carries_what_stands_on_it():
	make_camera(Vector3(0, 0, 90_000))
	var planet := make_planet({"builder": null})
	var riders := [
		make_crate(Vector3(1000.6, 0, 0)),
		make_body(Vector3(0, 0, 1000.55)),
		make_walker(planet, Vector3(-1000.6, 0, 0)),
		make_crate(Vector3(0, 1000.6, 0), planet),
		make_walker(planet, Vector3(0, 0, -1000.6), planet),
	]
	await ticks(60)
	var places := riders.map(func(rider): return planet.to_local(rider.global_position))
	var baked: int = planet.get_stats().baked
	var mover := _move(planet, Vector3(40, 25, 0), 0.03)
	await ticks(200)
	for index in riders.size():
		check_near(planet.to_local(riders[index].global_position), places[index], 0.1, "rider %d" % index)
	var expected := Vector3(40, 25, 0) + Vector3(0, 0.03, 0).cross(riders[0].position - planet.position)
	check_near(planet.surface_velocity_at(riders[0].position), expected, 0.05, "surface_velocity_at")
	check_near(riders[0].linear_velocity, expected, 0.1, "a rider's velocity")
	check(riders[2].is_on_floor() and riders[4].is_on_floor(), "walkers are on the floor")
	check_eq(planet.get_stats().baked, baked, "chunks baked")
	var late := make_body(planet.to_global(Vector3(0, -1003, 0)))
	late.linear_velocity = planet.surface_velocity_at(late.position)
	await ticks(90)
	check_near(planet.to_local(late.position), Vector3(0, -1000.5, 0), 1.0, "a body dropped on it")
	mover.free()
	await ticks(30)
	check_near(riders[0].linear_velocity, Vector3.ZERO, 0.05, "when it stops")
	check_near(planet.to_local(riders[0].position), places[0], 0.1, "where it stops")


func test_a_planet_that_is_moved_between_ticks_or_jumps_carries_too():
	var planet := make_planet({"builder": null})
	var crate := make_crate(Vector3(1000.6, 0, 0))
	await ticks(40)
	for frame in 100:
		await frames(1)
		planet.position.x += 0.3 * (frame % 3)
	await ticks(20)
	planet.position.y += 5000.0
	await ticks(20)
	check_near(planet.to_local(crate.position), Vector3(1000.5, 0, 0), 0.1, "the crate")


func test_a_planet_that_is_moved_over_a_body_lifts_it():
	var planet := make_planet({"builder": null})
	var body := make_body(Vector3(0, 1300, 0))
	await ticks(3)
	planet.position.y = 400.0
	await ticks(3)
	check_stands(planet, body, "the body")


func test_a_planet_that_is_moved_in_fits_and_starts_does_not_throw_what_stands_on_it():
	var planet := make_planet({"builder": null})
	var crate := make_crate(Vector3(0, 1000.5, 0))
	await ticks(10)
	for pause in [3, 2, 1, 4, 3, 20]:
		planet.position.x += 4.0
		await ticks(pause)
	check_near(planet.to_local(crate.position), Vector3(0, 1000.5, 0), 0.3, "where it stands")


func test_an_earth_is_steady_underfoot_through_origin_shifts():
	var origin: CelestialOrigin = add(CelestialOrigin.new())
	var planet := Celestial.new()
	planet.radius = EARTH
	origin.add_child(planet)
	origin.recenter(planet.surface_transform(47.0, 8.0).origin)
	var start := planet.surface_transform(47.0, 8.0, 0.8)
	var crate := make_crate(start * Vector3(0, 0, 3), origin)
	var walker := make_walker(planet, start.origin, origin)
	var flier := make_body(start * Vector3(0, 200, 0), SphereShape3D.new(), origin)
	flier.gravity_scale = 0.0
	flier.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	flier.linear_velocity = start.basis.x * 300.0
	await ticks(120)
	var places := [planet.geodetic_of(crate.position), planet.geodetic_of(walker.position)]
	var shifts := []
	origin.shifted.connect(shifts.append)
	origin.target = flier
	origin.threshold = 50.0
	var flown := planet.geodetic_of(flier.position)
	await ticks(60)
	check(shifts.size() >= 5 and flier.position.length() < 60.0, "%d shifts" % shifts.size())
	check_near(flier.linear_velocity, start.basis.x * 300.0, 0.01, "the velocity is kept")
	var east := deg_to_rad(planet.geodetic_of(flier.position)[1] - flown[1]) * EARTH * cos(deg_to_rad(47.0))
	check_near(east, 300.0, 0.5, "no step is lost")
	for index in 2:
		var now := planet.geodetic_of([crate, walker][index].position)
		check_near(now[0], places[index][0], 2e-7, "latitude")
		check_near(now[2], places[index][2], 0.02, "altitude")
	check(walker.is_on_floor(), "the walker stands")


func test_body_made_on_the_server_is_pulled_when_no_body_node_exists():
	for radius in [1000.0, EARTH]:
		var planet := make_planet({"builder": null, "radius": radius, "position": Vector3.RIGHT * (radius + 200.0)})
		await ticks(5)
		var shape := SphereShape3D.new()
		var body := PhysicsServer3D.body_create()
		PhysicsServer3D.body_add_shape(body, shape.get_rid())
		PhysicsServer3D.body_set_space(body, planet.get_world_3d().space)
		await ticks(30)
		var velocity: Vector3 = PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
		check_near(velocity, planet.gravity_at(Vector3.ZERO) * 0.5, 0.5, "its velocity after half a second")
		PhysicsServer3D.free_rid(body)
		planet.free()
