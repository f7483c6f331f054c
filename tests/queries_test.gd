extends "res://tests/support/planet_suite.gd"
## Asking where the ground is, with no camera and no frame.

const RUNS = ["headless"]
const MOVED = Transform3D(Basis(Vector3(0.6, 0, 0.8), 1.1), Vector3(300, -2000, 45))


func test_the_default_has_land_and_sea_floor():
	var radii := Array(make_planet().ground_radii_at(random_directions(2000)))
	check(radii.min() < 980.0 and radii.max() > 1030.0, "from %f to %f" % [radii.min(), radii.max()])


func test_a_seed_gives_the_planet_that_it_always_has():
	var planet := make_planet()
	var directions := PackedVector3Array([Vector3.UP, Vector3(1, 2, 3), Vector3(-3, 0.5, -1)])
	var expected := {1000.0: [-27.561, 24.156, 2.840], EARTH: [-3143.423, 3265.299, 402.331]}
	for radius in expected:
		planet.radius = radius
		for index in 3:
			check_near(planet.ground_radius_at(directions[index]) - radius, expected[radius][index], 0.01, "a height")


func test_queries_agree_with_each_other_on_a_moved_planet():
	var planet := make_planet({"transform": MOVED})
	var still := make_planet()
	var directions := random_directions(100)
	var radii := planet.ground_radii_at(directions)
	for index in directions.size():
		var up := directions[index]
		var ground := planet.ground_position(up)
		check_near(planet.ground_radius_at(up * 37.0), radii[index], 1e-3, "one and many")
		check_near(still.ground_radius_at(up * MOVED.basis), radii[index], 2e-3, "the planet's own frame")
		check_near(ground, MOVED.origin + up * radii[index], 1e-3, "ground_position")
		check_near(planet.altitude_at(ground - up * 5.0), -5.0, 2e-3, "altitude_at")
		check_near(planet.up_at(ground), up, 1e-5, "up_at")
		var hit := planet.raycast(ground + up * 500.0, MOVED.origin)
		check_near(hit.position, ground, 2e-3, "the ray's position")
		check_near(hit.normal, planet.ground_normal(up), 1e-2, "the ray's normal")
		check_eq(planet.raycast(ground + up * 0.01, ground + up * 500.0), {}, "a ray into the sky")


func test_latitude_longitude_and_heading():
	var planet := make_planet({"transform": MOVED})
	check_near(planet.direction_at(90, 0), MOVED.basis.y, 1e-6, "north")
	check_near(planet.direction_at(0, 0), MOVED.basis.z, 1e-6, "longitude 0")
	check_near(planet.direction_at(0, 90), MOVED.basis.x, 1e-6, "east")
	check_near(-planet.surface_transform(0, 0).basis.z, MOVED.basis.y, 1e-6, "heading north")
	check_near(-planet.surface_transform(0, 0, 0, 90).basis.z, MOVED.basis.x, 1e-6, "heading east")
	var at := planet.surface_transform(-35.5, 120.25, 12.0, 40.0)
	check_near(at.basis.y, planet.up_at(at.origin), 1e-5, "upright")
	check_near(planet.coordinates_of(at.origin), Vector2(-35.5, 120.25), 1e-4, "coordinates_of")
	check_near(planet.geodetic_of(at.origin)[2], 12.0, 1e-3, "geodetic_of")


func test_an_earth_under_the_origin_is_exact_to_a_millimetre():
	var planet := make_planet({"radius": EARTH})
	planet.position = -planet.surface_transform(47.3, 8.5).origin
	var at := planet.surface_transform(47.3001, 8.5002, 1.5)
	var back := planet.geodetic_of(at.origin)
	check_near(back[0], 47.3001, 1e-8, "latitude")
	check_near(back[1], 8.5002, 1e-8, "longitude")
	check_near(back[2], 1.5, 1e-3, "altitude")


func test_faces_are_the_ground_in_godots_winding():
	var planet := make_planet({"transform": MOVED})
	var centre := planet.ground_position(MOVED.basis * CORNER)
	var faces := planet.get_faces(AABB(centre, Vector3.ZERO).grow(4.0))
	check(faces.size() > 900 and faces.size() % 3 == 0, "%d points" % faces.size())
	for index in range(0, faces.size(), 3):
		var middle := (faces[index] + faces[index + 1] + faces[index + 2]) / 3.0
		var plane := Plane(faces[index], faces[index + 1], faces[index + 2])
		check_near(planet.altitude_at(middle), 0.0, 2e-3, "on the ground")
		check(plane.normal.dot(planet.up_at(middle)) > 0.0, "facing up")
	check(planet.get_faces(AABB(MOVED.origin, Vector3.ONE * 20)).is_empty(), "none deep inside")
	check(planet.get_faces(AABB(MOVED.origin, Vector3.ZERO).grow(2000)).is_empty(), "a whole planet")
	expect_error("more than 4000000 triangles")


func test_changes_and_moves_show_at_once():
	var parent: Node3D = add(Node3D.new())
	var planet := make_planet()
	planet.reparent(parent)
	var before := planet.ground_radius_at(CORNER)
	planet.builder.seed = 5
	check(absf(planet.ground_radius_at(CORNER) - before) > 0.1, "a new seed")
	planet.builder = null
	planet.radius = 50.0
	check_near(planet.ground_radius_at(CORNER), 50.0, 0.01, "no builder")
	parent.position.x = 1000.0
	check_near(planet.altitude_at(Vector3.ZERO), 950.0, 0.01, "a moved parent")


func test_two_planets_share_a_builder():
	var builder := CelestialNoiseBuilder.new()
	var planets := [make_planet({"builder": builder}), make_planet({"builder": builder})]
	var before: float = planets[0].ground_radius_at(CORNER)
	builder.seed = 9
	check(planets[0].ground_radius_at(CORNER) != before, "the first follows")
	check_eq(planets[1].ground_radius_at(CORNER), planets[0].ground_radius_at(CORNER), "the second")


func test_threads_may_ask_while_the_planet_changes():
	var planet := make_planet({"builder": null, "position": Vector3(0, 100, 0)})
	var answers := []
	answers.resize(4000)
	var ask := func(index): answers[index] = roundi(planet.altitude_at(Vector3(0, 5100, 0)))
	var task := WorkerThreadPool.add_group_task(ask, answers.size())
	while not WorkerThreadPool.is_group_task_completed(task):
		planet.radius = 3000.0 - planet.radius
	WorkerThreadPool.wait_for_group_task_completion(task)
	check_eq(answers.count(4000) + answers.count(3000), answers.size(), "answers from one radius or the other")


func test_bad_arguments_are_reported_once_each():
	var planet := make_planet()
	for bad in [Vector3.ZERO, Vector3(NAN, 1, 0), Vector3.INF]:
		for query in ["ground_radius_at", "ground_position", "ground_normal"]:
			var answer = planet.call(query, bad)
			check(is_finite(answer) if answer is float else answer.is_finite(), query)
			expect_error(query)
	for query in ["altitude_at", "up_at", "coordinates_of", "geodetic_of"]:
		planet.call(query, Vector3(1, NAN, 1))
		expect_error(query)
	var radii := planet.ground_radii_at([Vector3.ZERO, Vector3.UP, Vector3.INF])
	expect_error("at index 0")
	check_near(radii[1], planet.ground_radius_at(Vector3.UP), 1e-6, "the good one among them")
	check_eq(planet.raycast(Vector3(NAN, 0, 0), Vector3.ZERO), {}, "a bad ray")
	expect_error("raycast")
	planet.direction_at(NAN, 0)
	expect_error("direction_at")
	check(planet.surface_transform(0, 0, 1e300).is_finite(), "an absurd altitude")
	expect_error("surface_transform")
	planet.get_faces(AABB(Vector3.ZERO, Vector3.INF))
	expect_error("get_faces")


func test_extreme_but_sound_arguments_are_answered():
	var planet := make_planet()
	var north := planet.ground_radius_at(Vector3.UP)
	check_near(planet.ground_radius_at(Vector3.UP * 1e-38), north, 1e-6, "a tiny direction")
	check_near(planet.ground_radius_at(Vector3.UP * 3e38), north, 1e-6, "a huge one")
	check_near(planet.altitude_at(Vector3.ZERO), -north, 1e-6, "the centre")
	check_near(planet.raycast(Vector3.UP * 3e38, Vector3.DOWN * 3e38).position.y, north, 1e-3, "a long ray")
	check_eq(planet.raycast(Vector3.ONE, Vector3.ONE), {}, "a ray of no length")
	check(planet.ground_radii_at([]).is_empty(), "no directions")
