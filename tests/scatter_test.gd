extends "res://tests/support/scatter_suite.gd"
## Where instances are, with nothing drawn.

const RUNS = ["headless"]


func test_instances_stand_on_the_ground_at_poles_and_corners():
	for radius in [1000.0, EARTH]:
		var planet := make_world([make_layer({"density": 0.5})], {"radius": radius})
		for direction in [Vector3.UP, Vector3.DOWN, CORNER]:
			planet.position -= planet.ground_position(direction)
			var found := around(planet, direction, 20.0)
			check_near(found.size() / (0.5 * PI * 400.0), 0.92, 0.15, "the density")
			check_eq(by_id(found).size(), found.size(), "distinct ids")
			var worst := 0.0
			for instance in found:
				var transform: Transform3D = instance.transform
				worst = maxf(worst, absf(planet.altitude_at(transform.origin)))
				worst = maxf(worst, transform.basis.y.normalized().distance_to(planet.up_at(transform.origin)))
			check_near(worst, 0.0, 0.005, "height above the ground, and tilt")


func test_edits_are_seen_at_once_and_move_nothing():
	var layer := make_layer({"density": 0.3})
	var planet := make_world([layer])
	var height := planet.ground_radius_at(CORNER) - planet.radius
	var before := by_id(around(planet, CORNER, 40.0))
	for edit in [["density", 0.2], ["max_slope", 12.0], ["min_height", height - 0.5], ["max_height", height + 0.1]]:
		layer.set(edit[0], edit[1])
		var after := by_id(around(planet, CORNER, 40.0))
		check(after.size() > 0 and after.size() < before.size(), "%s leaves %d" % [edit[0], after.size()])
		check(after.keys().all(func(id): return before.get(id) == after[id]), "%s moves none" % edit[0])
		before = after
	layer.scale = 3.0
	var id: int = before.keys()[0]
	check(by_id(around(planet, CORNER, 40.0))[id].is_equal_approx(before[id].scaled_local(Vector3.ONE * 3.0)), "scale")


func test_instances_lean_with_the_slope_when_asked():
	var planet := make_world([make_layer({"lean": 1.0})])
	for instance in around(planet, CORNER, 15.0):
		var normal := planet.ground_normal(instance.transform.origin)
		check_near(instance.transform.basis.y.normalized(), normal, 0.02, "the instance's up")


func test_instances_move_with_the_planet():
	var planet := make_world([make_layer()])
	var before := by_id(around(planet, CORNER, 30.0))
	planet.transform = Transform3D(Basis(Vector3.RIGHT, 1.0), Vector3(50, 60, 70))
	var after := by_id(around(planet, planet.basis * CORNER, 30.0))
	check_eq(after.keys(), before.keys(), "ids")
	for id in before:
		check_near(after[id] * Vector3.ONE, planet.transform * before[id] * Vector3.ONE, 0.002, "a corner")


func test_each_kind_of_mask_keeps_instances_off_the_poles():
	var bands := Image.create_empty(4, 18, false, Image.FORMAT_RGB8)
	bands.fill_rect(Rect2i(0, 6, 4, 6), Color.WHITE)
	var ranges := CelestialScatterMask.new()
	ranges.max_latitude = 30.0
	var pictured := CelestialScatterMask.new()
	pictured.texture = ImageTexture.create_from_image(bands)
	var layer := make_layer()
	var planet := make_world([layer])
	var equator := around(planet, Vector3.BACK, 50.0)
	for mask in [pictured.texture, pictured, ranges]:
		layer.mask = mask
		check_eq(around(planet, Vector3.UP, 50.0).size(), 0, "at the pole")
		check_eq(around(planet, Vector3.BACK, 50.0), equator, "at the equator")
	ranges.max_latitude = 90.0
	check(around(planet, Vector3.UP, 50.0).size() > 0, "a mask is live")


func test_a_noise_mask_makes_clearings():
	var noise := FastNoiseLite.new()
	var planet := make_world([make_layer({"mask": noise})])
	for noise_seed in 2:
		noise.seed = noise_seed
		var found := around(planet, CORNER, 100.0)
		var value := func(one): return noise.get_noise_3dv(one.transform.origin.normalized() * planet.radius)
		check(found.size() > 50 and found.map(value).min() > -0.101, "only where the noise is high")


func test_empty_entries_and_idle_layers_do_nothing_and_move_nothing():
	var layer := make_layer()
	var planet := make_world([layer])
	var alone := around(planet, CORNER, 30.0)
	planet.scatter_layers = [null, make_layer({"mesh": null, "seed": 1}), make_layer({"enabled": false, "seed": 2}), layer]
	for index in 3:
		check_eq(around(planet, CORNER, 30.0, index).size(), 0, "entry %d" % index)
	check_eq(around(planet, CORNER, 30.0, 3), alone, "the layer itself")
	check("has no `mesh`" in "".join(planet.get_warnings()), "a warning")
	planet.scatter_layers.append(make_layer())
	var twin := by_id(around(planet, CORNER, 30.0, 4))
	check(twin and not alone.any(func(one): return one.id in twin), "a second layer of one seed has its own places")


func test_queries_work_before_the_tree_and_from_threads():
	var planet := Celestial.new()
	planet.scatter_layers = [make_layer({"mask": FastNoiseLite.new()})]
	var expected := around(planet, CORNER, 60.0)
	add(planet)
	var thread := Thread.new()
	thread.start(around.bind(planet, CORNER, 60.0))
	check(expected and thread.wait_to_finish() == expected, "the same instances")
	check(planet.settle(5000), "a headless planet settles")
	check_eq(planet.get_stats().scatter_placed, 0, "placed with nothing to draw")


func test_layers_survive_saving_and_loading():
	var kinds := ["grass", "trees", "pines", "rocks"]
	var layers := kinds.map(func(kind): return load("res://addons/celestial/scatter/%s.tres" % kind))
	var planet := make_world(layers + [null, make_layer({"seed": 9})])
	var scene := PackedScene.new()
	scene.pack(planet)
	var path := "user://scatter_test.tscn"
	ResourceSaver.save(scene, path)
	var copy: Celestial = add(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate())
	DirAccess.remove_absolute(path)
	check_eq(around(copy, CORNER, 30.0, 5), around(planet, CORNER, 30.0, 5), "the instances")
	for layer in layers:
		var sizes := [layer.mesh.get_faces().size(), layer.far_mesh.get_faces().size()]
		check(sizes[1] > 0 and sizes[1] * 4 < sizes[0], "%s has a cheap far mesh" % layer.resource_name)


func test_bad_values_get_one_error_each():
	var layer := make_layer()
	var planet := make_world([layer])
	for property in ["density", "scale", "min_height", "max_height", "max_slope", "view_distance"]:
		var before: float = layer.get(property)
		layer.set(property, NAN)
		expect_error("CelestialScatterLayer.%s must be a finite" % property)
		check_eq(layer.get(property), before, property)
	layer.mask = Curve.new()
	expect_error("not a Curve")
	planet.set("scatter_layers", [Curve.new()])
	expect_error("must hold only")
	check_eq(planet.scatter_layers, [layer], "the layers stay")
	var faults := {"no layer 1": [1, CORNER, 1.0], "no layer -1": [-1, CORNER, 1.0]}
	faults["must be finite"] = [0, Vector3.INF, 1.0]
	faults.merge({"0 or more": [0, CORNER, -1.0], "not NaN": [0, CORNER, NAN], "over the limit": [0, CORNER, 1e9]})
	layer.density = 10.0
	for fault in faults:
		check_eq(planet.callv("get_scatter_instances", faults[fault]).size(), 0, fault)
		expect_error(fault)


func test_an_inverted_mask_gives_one_warning():
	for limits in [["min_latitude", "max_latitude"], ["min_moisture", "max_moisture"]]:
		var mask := CelestialScatterMask.new()
		var planet := make_world([make_layer({"mask": mask})])
		mask.set(limits[0], 0.6)
		mask.set(limits[1], 0.4)
		var warnings := planet.get_warnings()
		check(warnings.size() == 1 and "`%s` above `%s`" % limits in warnings[0], str(warnings))
		mask.set(limits[1], 0.8)
		check(planet.get_warnings().is_empty(), "none once it is mended")


func test_an_empty_collision_shape_gives_one_warning():
	var shape := ConvexPolygonShape3D.new()
	var planet := make_world([make_layer({"collision_shape": shape})])
	var warnings := planet.get_warnings()
	check(warnings.size() == 1 and "empty `collision_shape`" in warnings[0], str(warnings))
	shape.points = [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]
	check(planet.get_warnings().is_empty(), "none once it has points")


func test_only_an_instance_that_stands_can_be_removed():
	for radius in [30.0, 1000.0, EARTH]:
		var planet := make_world([make_layer({"density": 0.5}), make_layer({"enabled": false})], {"radius": radius})
		var reasons := []
		planet.edits.rejected.connect(func(_ticket, reason): reasons.append(reason))
		var ids := []
		for direction in [Vector3.UP, Vector3.LEFT, CORNER]:
			planet.position -= planet.ground_position(direction)
			ids += by_id(around(planet, direction, 8.0)).keys()
		planet.remove_scatter_instance(0, ids[0] ^ 1)
		planet.remove_scatter_instance(1, ids[0])
		for id: int in ids:
			planet.remove_scatter_instance(0, id)
		await frames(1)
		planet.remove_scatter_instance(0, ids[0])
		await frames(1)
		check(ids.size() > 100 and planet.edits.size() == ids.size(), "%d of %d" % [planet.edits.size(), ids.size()])
		check(reasons.size() == 3 and reasons.all(func(reason): return "no instance" in reason), str(reasons))
