extends "res://tests/support/dig_suite.gd"
## Edits through the script API, with no camera: tickets, brushes, mining and history.

const RUNS = ["headless"]
const BALL = 4.0 / 3.0 * PI * 8.0


func test_edits_apply_in_order_at_the_next_frame_and_bad_ones_change_nothing():
	var planet := make_ball()
	listen(planet.edits)
	await wait_until_settled(planet)
	var flat := Transform3D(Basis.from_scale(Vector3.ZERO), Vector3.ZERO)
	var tickets := [
		planet.dig(Vector3.ZERO, 2.0),
		planet.dig(Vector3(NAN, 0, 0), 2.0),
		planet.dig(Vector3.ZERO, NAN),
		planet.dig(Vector3.ZERO, 0.0),
		planet.fill(Vector3.ZERO, -1.0),
		planet.dig(Vector3.ZERO, 1e300),
		planet.dig(Vector3(0, -600, 0), 2.0),
		planet.apply_brush(null, Transform3D()),
		planet.apply_brush(CelestialBrush.new(), flat),
		planet.fill(Vector3(0, -2, 0), 1.0),
	]
	check(planet.edits.size() == 0 and verdicts.is_empty(), "nothing applies at once")
	check(not planet.is_settled(), "a queued edit unsettles the planet")
	await frames(1)
	check_eq(tickets, range(1, 11), "the tickets")
	check_eq(verdicts, [1, -2, -3, -4, -5, -6, -7, -8, -9, 10], "the verdicts")
	var causes := ["NaN", "NaN", "no size", "no size", "size limit", "half", "null", "flat"]
	for index in causes.size():
		check(causes[index] in reasons[index], "%s names %s" % [reasons[index], causes[index]])
	check_eq(planet.edits.size(), 2, "applied edits")
	check_near(floor_at(planet, 0.0), -1.0, 0.02, "the fill came after the dig")
	check(planet.is_settled(), "settled again")


func test_edits_work_outside_the_tree_and_from_threads():
	var planet := Celestial.new()
	var spot := planet.ground_position(CORNER)
	planet.dig(spot, 2.0)
	listen(planet.edits)
	await frames(2)
	check(verdicts == [1] and planet.distance_at(spot - CORNER) > 0.9, "dug outside the tree")
	add(planet)
	var edits := planet.edits
	var task := WorkerThreadPool.add_group_task(
		func(index: int):
			planet.dig(spot + Vector3(index % 20, index / 20.0, 0), 1.0)
			planet.distance_at(spot)
			edits.content_hash(),
		400,
		4
	)
	while not WorkerThreadPool.is_group_task_completed(task):
		await frames(1)
	WorkerThreadPool.wait_for_group_task_completion(task)
	await frames(1)
	check_eq(verdicts, range(1, 402), "one verdict each, in order")


func test_edits_move_with_the_planet_and_stay_on_new_ground():
	var planet := make_planet()
	var spot := planet.ground_position(Vector3.UP) - Vector3.UP * 20.0
	planet.dig(spot, 3.0)
	await frames(1)
	planet.transform = Transform3D(Basis(CORNER, 1.0), Vector3(500, -20, 7))
	check_near(planet.distance_at(planet.transform * spot), 3.0, 0.01, "in the moved cave")
	check(absf(planet.distance_at(spot) - 3.0) > 1.0, "not where it was")
	planet.builder = null
	planet.radius = spot.length() + 10.0
	var hit := planet.raycast(planet.transform * spot, planet.position)
	check_near(hit.position.distance_to(planet.transform * spot), 3.0, 0.02, "the cave's floor on new ground")
	check_near(planet.ground_radius_at(planet.basis.y), planet.radius, 0.01, "the ground's radius ignores digging")


func test_each_shape_and_mode():
	var planet := make_ball()
	var remove := CelestialBrush.MODE_REMOVE
	var box := make_brush({"mode": remove, "shape": CelestialBrush.SHAPE_BOX, "size": Vector3(2, 6, 8)})
	planet.apply_brush(box, Transform3D(Basis(Vector3.UP, PI / 2), Vector3.ZERO))
	var capsule := make_brush({"shape": CelestialBrush.SHAPE_CAPSULE, "radius": 1.0, "height": 6.0, "material": 4})
	planet.apply_brush(capsule, Transform3D(Basis(), Vector3(10, 0, 0)))
	planet.sweep_brush(make_brush({"mode": remove}), Vector3(-5, -6, 10), Transform3D(Basis(), Vector3(5, -6, 10)))
	var flatten := make_brush({"mode": CelestialBrush.MODE_FLATTEN, "radius": 5.0})
	planet.apply_brush(flatten, Transform3D(Basis(), Vector3(-15, 1, 0)))
	var paint := make_brush({"mode": CelestialBrush.MODE_PAINT, "material": 9})
	planet.apply_brush(paint, Transform3D(Basis(), Vector3(0, 0, -10)))
	await frames(1)
	check_near(floor_at(planet, 3.5), -3.0, 0.02, "the turned box")
	check_near(floor_at(planet, 0.0, 2.0), 0.0, 0.02, "beside the box")
	check_near(floor_at(planet, 10.0), 3.0, 0.03, "the capsule's tip")
	check_eq(planet.material_at(Vector3(10, 1, 0)), 4, "the capsule's material")
	check_eq(planet.material_at(Vector3(10, -1, 0)), 0, "the rock that was there")
	check_near(floor_at(planet, 1.0, 10.0), -0.05, 0.02, "the tunnel's roof")
	check_near(floor_at(planet, 1.0, 10.0, -6.0), -8.0, 0.02, "the tunnel's floor")
	check_near(floor_at(planet, -16.0), 1.0, 0.01, "the flattened ground")
	check_eq(planet.material_at(Vector3(0, -1, -10)), 9, "the paint")
	check_near(floor_at(planet, 0.0, -10.0), -0.05, 0.01, "paint moves nothing")
	var smooth := make_brush({"mode": CelestialBrush.MODE_SMOOTH, "radius": 5.0})
	planet.apply_brush(smooth, Transform3D(Basis(), Vector3(10, 2, 0)))
	await frames(1)
	check(floor_at(planet, 10.0) < 2.5, "smoothing wears the capsule down")


func test_faces_follow_and_ground_changed_says_where():
	var planet := make_ball({"radius": EARTH})
	var regions := []
	planet.ground_changed.connect(func(region: AABB): regions.append(region))
	await wait_until_settled(planet)
	var deep := AABB(Vector3(-4, -14, -4), Vector3(8, 8, 8))
	check(planet.get_faces(deep).is_empty(), "solid rock has no faces")
	planet.dig(deep.get_center(), 2.0)
	await wait_until_settled(planet)
	var faces := planet.get_faces(deep)
	var volume := 0.0
	for index in range(0, faces.size(), 3):
		volume += faces[index].dot(faces[index + 1].cross(faces[index + 2])) / 6.0
	check_near(volume, BALL, 0.02 * BALL, "the volume that the faces enclose, facing in")
	check(regions.size() == 1 and regions[0].encloses(deep.grow(-2.0)) and deep.encloses(regions[0]), str(regions))
	planet.edits.undo()
	check(not planet.is_settled() and planet.get_faces(deep).is_empty(), "undo takes effect at once")
	await wait_until_settled(planet)
	check_eq(regions.size(), 2, "signals after the undo")


func test_a_result_tells_what_moved():
	var planet := make_ball()
	var deep := planet.dig(Vector3(0, -10, 0), 2.0)
	var again := planet.dig(Vector3(0, -10, 0), 2.0)
	var heap := planet.fill(Vector3.ZERO, 2.0, 5)
	var mined := planet.dig(Vector3.ZERO, 3.0)
	var refused := planet.dig(Vector3.ZERO, 0.0)
	check(planet.edits.get_result(deep).is_empty(), "none while it is queued")
	await frames(1)
	var result := planet.edits.get_result(deep)
	check_near(result.removed[0], BALL, 0.01 * BALL, "a buried sphere")
	check(result.added.is_empty(), "a dig adds nothing")
	check(result.aabb.is_equal_approx(AABB(Vector3(-2, -12, -2), Vector3.ONE * 4)), str(result.aabb))
	check(planet.edits.get_result(again).removed.is_empty(), "nothing more the second time")
	check_near(planet.edits.get_result(heap).added[5], BALL / 2, 0.01 * BALL, "half of a fill is air")
	check_near(planet.edits.get_result(mined).removed[5], BALL / 2, 0.06 * BALL, "and is mined again")
	check(planet.edits.get_result(refused).is_empty() and planet.edits.get_result(99).is_empty(), "none for others")
	expect_error("An edit was rejected: it has no size")


func test_undo_redo_strokes_and_the_baseline():
	var planet := make_ball()
	var edits := planet.edits
	listen(edits)
	planet.dig(Vector3(20, 0, 0), 2.0)
	edits.set_baseline()
	var baseline := edits.content_hash()
	edits.begin_stroke()
	for step in 3:
		planet.dig(Vector3(step, 0, 0), 2.0)
		await frames(1)
	edits.end_stroke()
	var stroked := edits.content_hash()
	planet.fill(Vector3.ZERO, 1.0)
	check(edits.undo() and edits.content_hash() == stroked, "undo takes back a queued edit")
	check(edits.undo() and edits.content_hash() == baseline, "a stroke is one step")
	check(not edits.undo() and edits.size() == 1, "undo stops at the baseline")
	edits.begin_stroke()
	planet.dig(Vector3.ZERO, 9.0)
	await frames(1)
	var cancelled := planet.dig(Vector3.ZERO, 8.0)
	edits.cancel_stroke()
	check_eq(edits.content_hash(), baseline, "a cancelled stroke leaves nothing")
	check(edits.redo() and edits.content_hash() == stroked and floor_at(planet, 1.0) < -1.9, "redo")
	planet.dig(Vector3.ZERO, 1.0)
	check(not edits.redo(), "an edit ends redo")
	planet.dig(Vector3.ZERO, 1.0)
	edits.reset()
	await frames(1)
	check(edits.content_hash() == baseline and -cancelled in verdicts and verdicts[-1] < 0, "reset")


func test_restore_checks_first_and_rejects_what_was_queued():
	var planet := make_ball()
	var edits := planet.edits
	listen(edits)
	planet.dig(Vector3.ZERO, 2.0)
	var snapshot := edits.snapshot()
	var before := edits.content_hash()
	planet.dig(Vector3.ZERO, 4.0)
	for wrong in [null, RefCounted.new(), CelestialEdits.new().snapshot()]:
		check_eq(edits.restore(wrong), ERR_INVALID_PARAMETER, "restoring %s" % wrong)
		expect_error("CelestialEdits.restore")
	await frames(1)
	planet.dig(Vector3.ZERO, 6.0)
	check_eq(edits.restore(snapshot), OK, "restoring its own")
	await frames(1)
	check_eq(verdicts, [1, 2, -3], "the verdicts")
	check(edits.content_hash() == before and absf(floor_at(planet, 0.0) + 2.0) < 0.02, "the ground is as it was")


func test_a_handler_may_dig_undo_and_free_the_planet():
	var planet := make_ball()
	var edits := planet.edits
	listen(edits)
	edits.rejected.connect(func(_ticket, _reason): planet.dig(Vector3.ZERO, 1.0))
	edits.applied.connect(
		func(_ticket):
			planet.edits.undo()
			planet.queue_free()
	)
	planet.dig(Vector3.ZERO, 0.0)
	await frames(4)
	check(verdicts == [-1, 2] and edits.size() == 0 and not is_instance_valid(planet), str(verdicts))


func test_get_result_is_available_in_applied_for_any_number_of_edits_in_a_frame():
	var planet := make_ball()
	var result_count := [0]
	var count_result := func(ticket: int) -> void:
		if ticket % 50 == 1:
			result_count[0] += int(planet.edits.get_result(ticket).removed[0] > 0.1)
	planet.edits.applied.connect(count_result, CONNECT_DEFERRED)
	for index in 5000:
		planet.dig(Vector3(index % 70, -10, index / 70.0), 0.4)
	await frames(3)
	check_eq(result_count[0], 100, "results read in the handler")
	check(planet.edits.get_result(904).is_empty() and planet.edits.get_result(905), "the last 4096 remain afterward")


func test_get_result_is_available_in_applied_after_an_undo_or_a_load():
	var planet := make_ball()
	planet.edits.load_from_file("res://tests/fixtures/version_1.edits")
	var volumes := []
	planet.edits.applied.connect(func(ticket): volumes.append(roundi(planet.edits.get_result(ticket).removed[0])))
	planet.dig(Vector3(100, -20, 0), 1.0)
	planet.edits.undo()
	planet.dig(Vector3(100, -20, 0), 1.0)
	planet.edits.snapshot()
	planet.edits.from_bytes(CelestialEdits.new().to_bytes())
	await frames(3)
	check_eq(volumes, [4, 4], "cubic meters removed")
	check(planet.edits.get_result(2).is_empty(), "the replaced log is released afterward")


func test_overlong_ray_is_the_callers_error_and_does_not_silence_the_builders():
	var source := """
func _height(dirs):
	return PackedFloat32Array(Array(dirs).map(func(dir): return NAN if dir.y < -0.9 else 0.0))
"""
	var planet := make_ball({"radius": 100_000.0})
	planet.builder = preload("support/routes.gd").from_script(source)
	var brush := make_brush({"mode": CelestialBrush.MODE_REMOVE, "radius": 0.5})
	planet.sweep_brush(brush, Vector3(0, -2000, 0), Transform3D(Basis(), Vector3(40_000, -20_000, 0)))
	planet.edits.snapshot()
	for attempt in 2:
		check(planet.raycast(Vector3(0, -2000, 0), Vector3(40_000, -20_000, 0)).is_empty(), "the ray is refused")
		expect_error("Celestial.raycast: the ray runs through more than")
	check(planet.get_warnings().is_empty(), "it is no configuration warning")
	planet.ground_radius_at(Vector3.DOWN)
	expect_error("NaN")
