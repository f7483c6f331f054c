extends "res://tests/support/planet_suite.gd"
## Defaults, bad values, and saving.

const RUNS = ["headless"]


func _own_properties(object: Object, type: int) -> Array:
	var all := ClassDB.class_get_property_list(object.get_class(), true)
	return all.filter(func(info): return info.type == type).map(func(info): return info.name)


func _check_is_good(planet: Celestial, what: String) -> void:
	var radius := planet.ground_radius_at(CORNER)
	check(is_finite(radius) and radius > 0.0 and planet.settle(60_000), "a good planet after " + what)


func _reloaded(planet: Celestial) -> Celestial:
	var scene := PackedScene.new()
	scene.pack(planet)
	var path := OS.get_temp_dir().path_join("celestial_%d.tscn" % OS.get_process_id())
	ResourceSaver.save(scene, path)
	check(FileAccess.get_file_as_string(path).length() < 600, "nothing generated is saved")
	var loaded: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	return add(loaded.instantiate())


func test_the_defaults():
	var planet := make_planet()
	var defaults := {
		"radius": 1000,
		"screen_error": 0.02,
		"cell_size": 0.5,
		"max_depth": 28,
		"chunk_res": 16,
		"tile_res": 32,
		"vram_budget_gib": 1,
		"max_bakes_per_frame": 48,
		"frame_budget_ms": 2,
		"geomorph": true,
		"horizon_cull": true,
		"lod_colors": false,
		"material": null,
	}
	for property in defaults:
		check_eq(planet.get(property), defaults[property], property)
	check(planet.builder is CelestialNoiseBuilder and planet.builder != make_planet().builder, "a builder of its own")


func test_what_is_not_finite_is_refused():
	var planet := make_planet()
	for object in [planet, planet.builder]:
		for property in _own_properties(object, TYPE_FLOAT) + _own_properties(object, TYPE_COLOR):
			var before = object.get(property)
			for bad in [NAN, INF, -INF]:
				object.set(property, bad if before is float else Color(bad, 0, 0))
				expect_error("." + property + " must be")
				check_eq(object.get(property), before, property)
	for bad in [0.0, -5.0, 0.99, 1.1e8]:
		planet.radius = bad
		expect_error("radius must be from 1 m to 100,000 km")
	planet.builder = Gradient.new()
	expect_error("not a Gradient")
	check(planet.radius == 1000.0 and planet.builder is CelestialNoiseBuilder, "the old values stay")


func test_zero_and_absurd_values_leave_a_good_planet():
	make_camera(Vector3(0, 0, 1200))
	var planet := make_planet({"vram_budget_gib": 0.01})
	for object in [planet, planet.builder]:
		for property in _own_properties(object, TYPE_FLOAT) + _own_properties(object, TYPE_INT):
			var before = object.get(property)
			if property in ["radius", "layers"]:
				continue
			for value in [0, -1, 1e-300, 1e300, -1e300] if before is float else [0, -1, 3, 1 << 62]:
				object.set(property, value)
				_check_is_good(planet, "%s = %s" % [property, value])
			object.set(property, before)
	for radius in [1.0, 1e8]:
		planet.radius = radius
		_check_is_good(planet, "radius = %s" % radius)


func test_resolutions_round_to_powers_of_two():
	var planet := make_planet({"chunk_res": 30, "tile_res": 5000})
	check_eq([planet.chunk_res, planet.tile_res], [32, 1024], "the resolutions")


func test_scale_is_ignored_and_it_says_so():
	var planet := make_planet()
	var before := planet.ground_position(CORNER)
	planet.scale = Vector3(2, 3, 2)
	await frames(3)
	expect_error("ignores its scale")
	check_near(planet.ground_position(CORNER), before, 1e-3, "the ground")


func test_a_saved_planet_comes_back_the_same():
	var planet := make_planet({"radius": 300.0})
	planet.builder.seed = 77
	planet.builder.grass_color = Color.RED
	var loaded := _reloaded(planet)
	check_eq(loaded.ground_radius_at(CORNER), planet.ground_radius_at(CORNER), "the ground")
	check_eq(loaded.builder.grass_color, Color.RED, "a colour")


func test_a_null_builder_stays_null():
	var before := make_planet({"builder": null})
	var after := make_planet()
	after.builder = null
	for planet in [before, after, _reloaded(before), _reloaded(after), add(after.duplicate())]:
		planet.reparent(add(Node3D.new()))
		check_eq(planet.builder, null, "the builder")
		check_near(planet.ground_radius_at(CORNER), 1000.0, 1e-3, "the ground")


func test_a_builder_never_assigned_gets_its_default():
	var unborn := Celestial.new()
	var ground := unborn.ground_radius_at(CORNER)
	for planet in [_reloaded(unborn), add(unborn.duplicate())]:
		check(planet.builder is CelestialNoiseBuilder, "the builder")
		check_eq(planet.ground_radius_at(CORNER), ground, "the ground")
	unborn.free()


## Godot 4.8 refuses such a member, and typed calls bypass it on any version.
func test_no_class_reuses_the_name_of_an_inherited_member():
	for type in ClassDB.get_class_list():
		if type.begins_with("Celestial"):
			var inherited := _list_member_names(ClassDB.get_parent_class(type), false)
			var reused := _list_member_names(type, true).filter(inherited.has)
			check(reused.is_empty(), "%s reuses %s" % [type, reused])


func _list_member_names(type: String, is_own_only: bool) -> Array:
	var members := ClassDB.class_get_method_list(type, is_own_only) + ClassDB.class_get_signal_list(type, is_own_only)
	members += ClassDB.class_get_property_list(type, is_own_only).filter(func(property): return property.type != TYPE_NIL)
	var constants := Array(ClassDB.class_get_integer_constant_list(type, is_own_only))
	return members.map(func(member): return str(member.name)) + constants
