extends "res://tests/support/scatter_suite.gd"
## Scatter on ground that is dug, and instances that are removed.

const RUNS = ["forward_plus"]


func test_scatter_over_a_hole_or_under_a_heap_goes_and_over_a_tunnel_stays():
	var planet := make_world([make_layer({"density": 1.0})])
	var spot := planet.ground_position(CORNER)
	var before := around(planet, CORNER, 12.0)
	planet.dig(spot - CORNER * 30.0, 5.0)
	await frames(1)
	check_eq(around(planet, CORNER, 12.0), before, "over a cave")
	for edit in ["dig", "fill"]:
		planet.call(edit, spot, 5.0)
		await frames(1)
		var after := by_id(around(planet, CORNER, 12.0))
		for instance in before:
			var distance: float = instance.transform.origin.distance_to(spot)
			check(absf(distance - 5.0) < 0.15 or (instance.id in after) == (distance > 5.0), "%s at %f m" % [edit, distance])
		planet.edits.undo()
		check_eq(around(planet, CORNER, 12.0), before, "after undo")


func test_an_instance_that_is_removed_twice_in_a_frame_is_one_edit():
	var planet := make_world([make_layer({"density": 0.2})])
	var before := around(planet, CORNER, 12.0)
	for attempt in 2:
		planet.remove_scatter_instance(0, before[0].id)
	await frames(1)
	check_eq(planet.edits.size(), 1, "edits")
	planet.edits.undo()
	check_eq(around(planet, CORNER, 12.0), before, "after one undo")


func test_a_removed_instance_is_remembered():
	var layers := [make_layer({"density": 0.2}), make_layer({"density": 0.2, "seed": 5})]
	var planet := make_world(layers)
	var before := [around(planet, CORNER, 12.0), around(planet, CORNER, 12.0, 1)]
	var reasons := []
	planet.edits.rejected.connect(func(_ticket, reason): reasons.append(reason))
	planet.remove_scatter_instance(0, before[0][0].id)
	planet.remove_scatter_instance(2, before[0][0].id)
	planet.remove_scatter_instance(0, -1)
	await frames(1)
	check(reasons.size() == 2 and "no layer" in reasons[0] and "id" in reasons[1], str(reasons))
	var loaded := make_world(layers)
	loaded.edits.from_bytes(planet.edits.to_bytes())
	for each in [planet, loaded]:
		check_eq(around(each, CORNER, 12.0), before[0].slice(1), "its layer")
		check_eq(around(each, CORNER, 12.0, 1), before[1], "another layer")
	planet.edits.undo()
	check_eq(around(planet, CORNER, 12.0), before[0], "after undo")


func test_the_picture_follows():
	make_camera().fov = 30.0
	var planet := make_world([make_layer({"density": 0.2})], {"material": flat(Color.WHITE)})
	hover(planet, CORNER, 12.0)
	var before := count(await settled_picture(planet))
	planet.dig(planet.ground_position(CORNER), 9.0)
	check(before > 500 and count(await settled_picture(planet)) == 0, "none over a pit, of %d pixels" % before)
	planet.edits.undo()
	check_near(count(await settled_picture(planet)), before, 0.1 * before, "back after undo")
	for instance in around(planet, CORNER, 9.0):
		planet.remove_scatter_instance(0, instance.id)
	check_eq(count(await settled_picture(planet)), 0, "pixels of removed instances")
