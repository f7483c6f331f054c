extends "res://tests/support/physics_suite.gd"
## Digging works whatever makes the ground.

const RUNS = ["jolt_device"]
const Routes = preload("support/routes.gd")


func test_a_pit_is_meshed_and_solid_on_every_route():
	make_camera()
	for route in Routes.names():
		var planet := make_planet({"builder": Routes.make(route), "screen_error": 0.4})
		# An async builder has the finest ground only where it has been asked.
		for attempt in 2:
			planet.get_faces(AABB(planet.ground_position(UP), Vector3.ZERO).grow(8.0))
			hover(planet, UP, 1.0)
			check(planet.settle(60_000), "the terrain settles")
		var spot := planet.ground_position(UP)
		planet.dig(spot, 3.0)
		check(planet.settle(60_000) and planet.get_stats().dug_chunks > 0, route + ": dug chunks")
		check_near(planet.raycast(spot + UP, spot - UP * 9.0).get("position"), spot - UP * 3.0, 0.03, route + ": the floor")
		var crate := make_crate(spot - UP * 2.0)
		await ticks(30)
		check_near(crate.position.distance_to(spot), 2.2, 0.3, route + ": a body rests in it")
		crate.free()
		planet.free()


func test_a_stamp_has_only_the_pits_under_it_dug_again():
	make_camera()
	var planet := make_planet({"builder": null, "screen_error": 0.1})
	var stamp := CelestialStamp.new()
	stamp.position = -UP * 1000.0
	planet.add_child(stamp)
	hover(planet, UP, 3.0)
	planet.dig(UP * 1000.0, 5.0)
	check(planet.settle(60_000), "the terrain settles")
	var before := planet.get_stats()
	stamp.position *= 1.001
	check(planet.settle(60_000), "the terrain settles")
	var rebaked: int = planet.get_stats().baked - before.baked
	check(rebaked < before.dug_chunks, "%d chunks were redone, with %d dug" % [rebaked, before.dug_chunks])
	stamp.position = UP * 993.0
	check(planet.settle(60_000), "the terrain settles")
	var lowered: int = planet.get_stats().dug_chunks
	check(lowered < before.dug_chunks, "%d are dug once the ground is below the pit" % lowered)
