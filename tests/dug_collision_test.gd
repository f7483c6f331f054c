extends "res://tests/support/physics_suite.gd"
## Bodies on dug ground, with no camera.

const RUNS = ["jolt", "godot_physics"]


## Smooth, with its north pole at the origin.
func _ball(properties := {}) -> Celestial:
	var planet := make_planet(properties.merged({"builder": null}))
	planet.position.y = -planet.radius
	return planet


func _hall(planet: Celestial, centre: Vector3, size: Vector3) -> void:
	var brush := CelestialBrush.new()
	brush.mode = CelestialBrush.MODE_REMOVE
	brush.shape = CelestialBrush.SHAPE_BOX
	brush.size = size
	planet.apply_brush(brush, Transform3D(Basis(), centre))


func test_a_sleeping_body_falls_into_a_pit_and_is_lifted_by_undo_and_by_a_fill():
	var planet := _ball()
	var crate := make_crate(Vector3(0, 0.6, 0))
	await ticks(80)
	check(crate.sleeping, "asleep")
	_hall(planet, Vector3.ZERO, Vector3(4, 6, 4))
	await frames(2)
	check_near(cast(Vector3(0.7, 0.5, 0), Vector3(0.7, -0.5, 0)).size(), 0, 0, "no ground there within two frames")
	await ticks(90)
	check_near(crate.position.y, -2.5, 0.05, "on the pit's floor")
	planet.edits.undo()
	await ticks(60)
	check_near(crate.position.y, 0.5, 0.05, "back on the ground")
	planet.fill(Vector3.ZERO, 2.0)
	await ticks(10)
	check(crate.position.length() > 2.0, "out of the heap, at %s" % crate.position)


func test_bodies_in_a_tunnel_are_left_there_and_stopped_by_its_walls():
	for properties in [{"radius": EARTH}, {"chunk_res": 4}]:
		var planet := _ball(properties)
		_hall(planet, Vector3(0, -200, 0), Vector3(40, 4, 6))
		await frames(1)
		var walker := make_walker(planet, Vector3(-15, -201, 0))
		walker.heading = Vector3(12, 0, 0)
		var shot := make_crate(Vector3(-18, -200, 2))
		await ticks(2)
		shot.linear_velocity = Vector3(450, 0, 0)
		await ticks(60)
		check(walker.is_on_floor() and walker.position.x > -5.0, "it walks, to %s" % walker.position)
		check_near(walker.position.y, -201.5, 0.05, "on the tunnel's floor")
		check(planet.distance_at(shot.position) > 0.3 and shot.position.y < -198.0, "the shot is at %s" % shot.position)
		for node in [walker, shot, planet]:
			node.free()


func test_a_dig_elsewhere_wakes_nothing():
	var planet := _ball()
	_hall(planet, Vector3(0, -20, 0), Vector3(4, 4, 4))
	await frames(1)
	var crate := make_crate(Vector3(0, -21.4, 0))
	await ticks(80)
	planet.dig(Vector3(30, 0, 0), 2.0)
	await ticks(3)
	check(crate.sleeping, "it sleeps on")


func test_colliders_agree_with_rays_over_rough_dug_ground():
	var planet := make_planet()
	var top := planet.ground_position(CORNER)
	var anchor: CelestialAnchor = add(CelestialAnchor.new())
	anchor.position = top + CORNER * 2.0
	var offsets := random_directions(60)
	for index in 12:
		planet.call("fill" if index % 3 == 0 else "dig", top + offsets[index] * 3.0, 1.5)
	check(planet.settle(60_000), "settled")
	await ticks(1)
	for offset in offsets:
		var from := top + CORNER * 8.0 + offset
		var to := top - CORNER * 8.0 + offset * 4.0
		check_near(cast(from, to).get("position"), planet.raycast(from, to).position, 0.02, "a ray")


func test_slivers_in_the_corners_of_pieces_raise_no_error():
	var planet := make_planet()
	planet.transform = planet.surface_transform(20.0, 30.0).affine_inverse()
	var anchor: CelestialAnchor = add(CelestialAnchor.new())
	anchor.radius = 3.0
	for index in 21:
		var spot := planet.ground_position(planet.up_at(Vector3(5.0 * index - 50.0, 0, 40)))
		anchor.position = spot + Vector3.UP
		for depth in 2:
			planet.dig(spot + Vector3.DOWN * depth, 2.0)
			check(planet.settle(60_000) and planet.get_stats().colliders > 0, "solid")
			await ticks(1)
