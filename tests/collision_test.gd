extends "res://tests/support/physics_suite.gd"
## Colliders that follow bodies, with no camera.

const RUNS = ["jolt", "godot_physics"]
const Routes = preload("support/routes.gd")


func test_a_body_of_the_first_frame_lands_sleeps_and_costs_nothing_more():
	var crate := make_crate(Vector3(0, 1001, 0))
	var planet := make_planet({"builder": null})
	await ticks(150)
	check_near(crate.position, Vector3(0, 1000.5, 0), 0.03, "where it rests")
	check(crate.sleeping and planet.is_settled(), "at rest")
	check(planet.get_stats().colliders in range(1, 17), "%d colliders" % planet.get_stats().colliders)
	check_eq(planet.get_stats().baked, 0, "chunks baked for nobody")
	crate.free()
	await ticks(40)
	check_eq(planet.get_stats().colliders, 0, "colliders with no body")


func test_a_teleport_is_not_a_crossing():
	var planet := make_planet()
	var crate := make_crate(planet.ground_position(UP) + UP)
	await ticks(30)
	crate.position = planet.ground_position(-UP) - UP
	crate.linear_velocity = Vector3.ZERO
	await ticks(60)
	check(crate.position.dot(UP) < -900.0, "it stays on the far side")
	check_stands(planet, crate, "it lands there")
	await frames(1)
	crate.position = -UP * 700.0
	await ticks(10)
	check(crate.position.length() < 701.0, "a body that is put underground is left there")


func test_a_fast_walker_and_a_grazing_shot_do_not_get_through():
	var planet := make_planet()
	var walker := make_walker(planet, planet.ground_position(UP) + UP * 300.0)
	await ticks(2)
	walker.velocity = UP * -2000.0
	var start := planet.surface_transform(10, 10, 3.0, 90)
	var shot := make_body(start.origin)
	shot.linear_velocity = start.basis * Vector3(0, -90, -440)
	for tick in 30:
		await ticks(1)
		await frames(1)
		check(planet.altitude_at(walker.position) > 0.0 and planet.altitude_at(shot.position) > -0.05, "tick %d" % tick)


func test_a_ball_rolls_over_piece_and_face_borders_with_no_bump():
	var planet := make_planet({"builder": null})
	for shape in [SphereShape3D.new(), CapsuleShape3D.new()]:
		var start := planet.surface_transform(0.02, 44.7, 0.5, 90)
		var ball := make_body(start.origin, shape)
		ball.basis = start.basis * Basis(Vector3.BACK, PI / 2)
		ball.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		ball.linear_velocity = start.basis.z * -6.0
		ball.angular_velocity = start.basis.x * -12.0
		var highest := 0.0
		var fastest := 0.0
		await ticks(20)
		for tick in 160:
			await ticks(1)
			highest = maxf(highest, planet.altitude_at(ball.position) - 0.5)
			fastest = maxf(fastest, absf(ball.linear_velocity.dot(planet.up_at(ball.position))))
		check(planet.coordinates_of(ball.position).y > 45.1, "it crosses a face's edge")
		check(highest < 0.02, "it hops %.3f m" % highest)
		# Godot Physics jolts a rolling ball on the edges within one unbroken mesh too, at 0.3 m/s.
		check(fastest < 0.1 or run == "godot_physics", "it rises or falls at %.3f m/s" % fastest)
		ball.free()


func test_a_body_stands_while_the_workers_are_starved():
	make_camera()
	var hog := make_planet({"tile_res": 1024, "position": Vector3(0, 0, 4100), "gravity": 0.0})
	var planet := make_planet({"frame_budget_ms": 0.0})
	var crate := make_crate(planet.ground_position(UP) + UP * 2.0)
	await ticks(60)
	check(not hog.is_settled(), "the workers are busy")
	check_stands(planet, crate, "the crate")


func test_bodies_stand_on_the_best_async_ground_so_far():
	var builder := Routes.make("async")
	builder.is_holding = true
	var planet := make_planet({"builder": builder})
	var crate := make_crate(UP * 1002.0)
	await ticks(150)
	check_near(crate.position.length(), 1000.8, 0.3, "on the bare radius")
	builder.is_holding = false
	builder.held.map(builder.answer)
	await ticks(40)
	check(crate.position.length() > 1010.0, "it is lifted")
	check_stands(planet, crate, "on the real ground")
	builder.height = 19.0
	await ticks(90)
	check_stands(planet, crate, "it wakes when the ground sinks")


func test_layers_the_material_and_turning_collision_off():
	var planet := make_planet({"builder": null, "collision_layer": 4})
	var crates := [make_crate(Vector3(0, 1000.6, 0)), make_crate(Vector3(5, 1000.6, 0))]
	crates[0].collision_mask = 4
	await ticks(90)
	check(crates[0].position.y > 1000.4 and crates[1].position.y < 995.0, "only the one that masks it stands")
	planet.physics_material = PhysicsMaterial.new()
	planet.physics_material.friction = 0.25
	await ticks(2)
	var ground: RID = cast(Vector3(0, 1000.01, 0.52), Vector3(0, 999, 0.52)).rid
	check_eq(PhysicsServer3D.body_get_param(ground, PhysicsServer3D.BODY_PARAM_FRICTION), 0.25, "friction")
	planet.collision_enabled = false
	await ticks(60)
	check(crates[0].position.y < 999.0 and planet.get_stats().colliders == 0, "it falls with collision off")


func test_a_vehicles_wheels_find_the_ground():
	var planet := make_planet({"builder": null})
	var car := VehicleBody3D.new()
	for corner in [Vector3(1, 0, 1), Vector3(-1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = corner * 2.0 + Vector3.DOWN * 0.3
		wheel.use_as_traction = true
		wheel.suspension_stiffness = 60.0
		car.add_child(wheel)
	var chassis := BoxShape3D.new()
	chassis.size = Vector3(3, 1, 3)
	_furnish(car, Vector3(0, 1001.2, 0), chassis, null)
	car.engine_force = 40.0
	await ticks(150)
	check(car.position.distance_to(Vector3(0, 1001, 0)) > 5.0, "it drives to %s" % car.position)
	check(car.get_children().slice(0, 4).all(func(wheel): return wheel.is_in_contact()), "on its wheels")
	check(planet.altitude_at(car.position) > 0.7, "clear of the ground")


func test_an_anchor_fills_in_over_frames_and_the_planet_waits_for_it():
	var planet := make_planet()
	var anchor: CelestialAnchor = add(CelestialAnchor.new())
	anchor.radius = 20.0
	anchor.position = planet.ground_position(CORNER)
	await frames(2)
	check(not planet.is_settled() and cast(CORNER * 1200.0, CORNER * 800.0), "the middle is there at once")
	await planet.settled
	for offset in random_directions(30):
		var up := (anchor.position + offset * 19.0).normalized()
		check(cast(up * 1200.0, up * 800.0), "a ray hits")
	var hole := planet.ground_position(anchor.position + Vector3(10, -10, 0))
	planet.dig(hole, 2.0)
	for frame in 4:
		await frames(1)
		check(cast(hole * 1.1, hole * 0.9), "a ray hits while a hole is dug")


func test_freeing_moving_and_pausing_leave_nothing_behind():
	var planet := make_planet()
	var crate := make_crate(planet.ground_position(UP) + UP)
	await ticks(20)
	planet.reparent(add(Node3D.new()))
	get_tree().paused = true
	await ticks(5)
	get_tree().paused = false
	await ticks(40)
	check_stands(planet, crate, "after a move to another parent and a pause")
	var under := crate.position
	crate.free()
	planet.free()
	check_eq(cast(under + UP, under - UP * 3.0), {}, "a ray once it is gone")


func test_a_planet_that_changes_parent_as_a_fast_body_hits_still_catches_it():
	var planet := make_planet({"builder": null})
	var diver := make_body(Vector3(0, 1018, 0))
	diver.linear_velocity = Vector3(0, -300, 0)
	for tick in 8:
		await frames(1)
		planet.reparent(add(Node3D.new()))
	check(planet.altitude_at(diver.position) > 0.0, "it is at %s" % diver.position)


func test_ground_that_rises_as_the_planet_changes_parent_or_a_body_is_moved_still_lifts_it():
	var planet := make_planet({"builder": preload("support/waves.gd").new(), "radius": 20_000.0})
	var crate := make_crate(planet.ground_position(UP) + UP * 0.6)
	for upset in [func(): planet.reparent(add(Node3D.new())), func(): crate.position += UP.cross(Vector3.UP) * 3.0]:
		await ticks(10)
		upset.call()
		planet.builder.height += 30.0
		planet.builder.emit_changed()
		await ticks(5)
		check(planet.altitude_at(crate.position) > 0.0, "it is %.1f m up" % planet.altitude_at(crate.position))


func test_warnings_come_once_and_name_the_body():
	var planet := make_planet({"radius": EARTH})
	make_crate(planet.ground_position(UP) + UP * 5.0).name = "Strayed"
	make_camera(planet.ground_position(UP) + UP * 5.0).name = "Eye"
	planet.screen_error = 1.0
	var rocket := make_body(UP * EARTH * 2.0)
	rocket.name = "Rocket"
	rocket.linear_velocity = UP * 2000.0
	await ticks(10)
	expect_error("Strayed is 637")
	expect_error("Eye is 637")
	if run == "jolt":
		expect_error("Rocket has reached Jolt's speed limit")
