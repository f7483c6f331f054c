extends "res://tests/support/sky_suite.gd"
## The defaults of `water` and `atmosphere`, bad values, saving, and the presets.

const RUNS = ["headless"]


func _copies(planet: Celestial) -> Array:
	var scene := PackedScene.new()
	scene.pack(planet)
	return [add(scene.instantiate()), add(planet.duplicate())]


func test_each_has_a_default_unless_it_was_set_to_null():
	for pair in [["water", "atmosphere"], ["atmosphere", "water"]]:
		var before: Celestial = configured(Celestial.new(), {pair[0]: null})
		var after: Celestial = add(Celestial.new())
		check(after.get(pair[0]) != null, "a new planet's " + pair[0])
		after.set(pair[0], null)
		for planet in _copies(before) + _copies(after) + [add(before), after]:
			planet.reparent(add(Node3D.new()))
			check(planet.get(pair[0]) == null and planet.get(pair[1]) != null, "only %s is null" % pair[0])


func test_is_underwater_follows_the_level_from_any_thread():
	var planet := Celestial.new()
	check(planet.is_underwater(Vector3(0, 999, 0)), "before the planet is in a tree")
	add(planet).position = Vector3(50, 0, 0)
	var point := Vector3(1053, 0, 0)
	check(not planet.is_underwater(point), "3 m up")
	planet.water.level = 3.01
	var thread := Thread.new()
	thread.start(planet.is_underwater.bind(point))
	check(thread.wait_to_finish(), "after the level rose")
	check(not planet.is_underwater(Vector3(NAN, 0, 0)), "a bad point")
	expect_error("is_underwater: a point must be finite")
	planet.water = null
	check(not planet.is_underwater(planet.position), "with no water")


func test_what_is_not_finite_is_refused():
	for resource in [CelestialWater.new(), CelestialAtmosphere.new(), CelestialTextureLayer.new()]:
		for info in ClassDB.class_get_property_list(resource.get_class(), true):
			if info.type in [TYPE_FLOAT, TYPE_COLOR]:
				var before = resource.get(info.name)
				resource.set(info.name, NAN if before is float else Color(INF, 0, 0))
				expect_error("%s.%s must be a finite" % [resource.get_class(), info.name])
				check_eq(resource.get(info.name), before, info.name)


func test_the_presets_are_three_different_worlds():
	var kinds := {"earthlike": [true, true], "desert": [false, true], "moon": [false, false]}
	for title in kinds:
		var planet: Celestial = add(load("res://addons/celestial/presets/%s.tscn" % title).instantiate())
		check_eq([planet.water != null, planet.atmosphere != null], kinds[title], "the water and air of " + title)
		var radii := Array(planet.ground_radii_at(random_directions(500)))
		check(radii.max() - radii.min() > 0.03 * planet.radius, "the relief of " + title)
