extends "res://tests/support/placing_suite.gd"
## Pins stay where they were put, whatever the ground and the planet do.

const RUNS = ["headless"]
const Routes = preload("support/routes.gd")


func _planet_near(radius: float, parent: Node = null, properties := {}) -> Celestial:
	var planet := make_planet(properties.merged({"radius": radius}))
	if parent:
		planet.reparent(parent)
	planet.position = -planet.surface_transform(20.0, 30.0).origin
	return planet


func test_a_pin_is_in_place_at_once_and_follows_its_properties_and_the_builder():
	for radius in [1000.0, EARTH]:
		var planet := _planet_near(radius)
		var pin := make_pin(planet, 20.0, 30.0, 1.5)
		check_stands(planet, pin, "a new pin")
		pin.heading = 70.0
		pin.latitude += rad_to_deg(0.02 / radius)
		check_stands(planet, pin, "2 cm north")
		check_near(planet.altitude_at(pin.global_position), 1.5, 0.003, "its altitude")
		var before := pin.global_position
		planet.builder.seed = 5
		await frames(2)
		check(pin.global_position.distance_to(before) > 0.1, "it moves with no query made")
		check_stands(planet, pin, "on new ground")
		planet.radius += 3.0
		check(planet.settle(60_000), "the planet settles")
		check_stands(planet, pin, "on a larger planet")


func test_a_pin_follows_a_planet_that_is_moved_or_spun_or_carried():
	for radius in [1000.0, EARTH]:
		var carrier: Node3D = add(Node3D.new())
		var planet := _planet_near(radius, carrier)
		var folder := put(Node3D.new(), planet, {"position": Vector3(5, 6, 7)})
		var pins := [make_pin(planet, 89.999), make_pin(folder, 89.999), make_pin(make_pin(planet), 89.999)]
		planet.position = Vector3.DOWN * radius
		planet.rotate_y(0.7)
		folder.rotate_x(1.0)
		pins.map(func(pin): check_stands(planet, pin, "spun"))
		carrier.position += Vector3(30, 0, 10)
		await frames(2)
		pins.map(func(pin): check_stands(planet, pin, "carried"))
		check_eq(pins.map(func(pin): return pin.latitude), [89.999, 89.999, 89.999], "latitudes")


func test_pins_and_their_stamps_are_exact_through_origin_shifts():
	var origin: CelestialOrigin = add(CelestialOrigin.new())
	var planet := _planet_near(EARTH, origin)
	var pins := [make_pin(planet, 20.0, 30.0, 2.0), make_pin(planet, -41.5, 172.25, 2.0)]
	pins.map(make_stamp)
	make_stamp(put(Node.new(), planet), {"position": Vector3(300, 0, 0)})
	check(planet.settle(60_000), "the planet settles")
	var changes := []
	planet.ground_changed.connect(changes.append)
	for trip in 6:
		var pin: CelestialPin = pins[trip % 2]
		origin.recenter(pin.global_position + Vector3(trip, 7, 3))
		check_near(pin.global_position, planet.surface_transform(pin.latitude, pin.longitude).origin, 0.003, "its place")
		check_near(planet.altitude_at(pin.to_global(Vector3(4, 0, 4))), 0.0, 0.003, "its pad")
		if trip == 0:
			await frames(3)
			check_eq(changes, [], "changes of the ground")
	check_eq([pins[1].latitude, pins[1].longitude], [-41.5, 172.25], "coordinates")


func test_a_pin_follows_async_ground_as_it_arrives_and_is_refined():
	var planet := make_planet({"builder": Routes.make("async")})
	planet.builder.is_holding = true
	var pin := make_pin(planet, 20.0, 30.0, 1.0)
	make_stamp(pin)
	await frames(3)
	check(not planet.is_settled(), "it waits for the ground under the pin")
	for height in [12.0, 15.0]:
		for request in planet.builder.held:
			request.submit(PackedFloat32Array(Array(request.dirs).map(func(_dir): return height)))
		await frames(3)
		check_near(pin.position.length(), 1001.0 + height, 0.003, "the pin")
		check_near(height_below(planet, pin), 1.0 + height, 0.003, "its pad")
	planet.builder.held.clear()
	planet.free()


func test_a_pin_stands_on_stamps_but_never_chases_its_own():
	var planet := make_planet({"builder": null})
	var house := make_pin(planet)
	var terrace := make_pin(planet, 20.0, 30.0, 2.0)
	make_stamp(terrace)
	var tower := make_pin(planet, 20.0, 30.0, 3.0)
	make_stamp(put(Node3D.new(), tower), {"radius": 3.0})
	var guest := make_pin(tower.get_child(0).get_child(0), 20.0, 30.0, 0.5)
	var height_of := func(pin): return snappedf(pin.global_position.length() - 1000.0, 0.25)
	var heights := func(): return [terrace, tower, house, guest].map(height_of)
	await wait_until_settled(planet)
	await frames(10)
	check_eq(heights.call(), [2.0, 5.0, 5.0, 5.5], "heights")
	check(planet.is_settled(), "nothing keeps moving")
	planet.move_child(tower, 0)
	check_eq(heights.call(), [5.0, 3.0, 5.0, 5.5], "in the other order")
	terrace.free()
	check_near(house.position.length(), 1003.0, 0.003, "with one gone")


func test_setting_the_transform_slides_it_and_only_coordinates_are_saved():
	for radius in [1000.0, EARTH]:
		var planet := _planet_near(radius)
		var pin := make_pin(planet, 20.0, 30.0, 1.0)
		var longitude := 30.0 + rad_to_deg(40.0 / radius)
		pin.global_transform = planet.surface_transform(20.0, longitude, 25.0, 45.0)
		check_near(deg_to_rad(pin.longitude - longitude) * radius, 0.0, 0.003, "its longitude")
		check_near(Vector2(pin.altitude, pin.heading), Vector2(1.0, 45.0), 0.001, "its altitude and heading")
		check_stands(planet, pin, "slid")
		pin.global_position = planet.global_position
		check_stands(planet, pin, "sent to the centre")
		var scene := PackedScene.new()
		scene.pack(pin)
		check_eq(scene.get_state().get_node_property_count(0), 4, "saved properties")
		check_eq(put(scene.instantiate(), planet).global_transform, pin.global_transform, "loaded")


func test_a_bad_pin_says_so_and_does_nothing():
	var stray := make_pin(add(Node3D.new()))
	check("under a Celestial" in stray.get_warnings()[0] and stray.position == Vector3.ZERO, "with no planet")
	var planet := make_planet()
	stray.reparent(planet, false)
	check_eq(stray.get_warnings().size(), 0, "warnings on a planet")
	stray.latitude = NAN
	expect_error("CelestialPin.latitude")
	var before := stray.position
	stray.altitude = -5000.0
	check("`altitude`" in stray.get_warnings()[0] and stray.position == before, "past the centre")
	planet.builder = Routes.from_script("func _height(_dirs): return PackedFloat32Array()")
	stray.altitude = 0.0
	make_pin(planet)
	await frames(2)
	expect_error("`_height`")
	check_near(stray.position.length(), 1000.0, 0.01, "on a builder that fails")


func test_a_position_given_before_it_is_added_places_it():
	var planet := make_planet()
	var pin := CelestialPin.new()
	pin.position = planet.ground_position(planet.direction_at(20, 30))
	planet.add_child(pin)
	check_near(Vector2(pin.latitude, pin.longitude), Vector2(20, 30), 0.001, "its coordinates")
