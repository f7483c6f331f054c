extends "_bench.gd"
## Planets far from the defaults: in radius, in resolution, in number and in speed.

const Routes = preload("res://tests/support/routes.gd")
const FRAMES := 180


func _run() -> void:
	root.add_child(CelestialOrigin.new())
	# The first planet of a process compiles the shaders, which planet.gd times.
	var first := add_planet()
	await frame_times([], 3)
	first.free()
	for radius: float in [10.0, 3000.0, 250_000.0, 60_000_000.0]:
		await _land("radius_%d" % radius, {"radius": radius})
	for texels: int in [8, 128, 512]:
		await _land("tile_res_%d" % texels, {"tile_res": texels, "screen_error": 0.02 if texels < 512 else 0.1})
	for route: String in ["heightmap", "script", "threaded", "async"]:
		await _land("route_" + route, {"builder": Routes.make(route)})
	await _fly_rocket()
	await _drag_sliders()
	await _crowd()



## Settling from 2 m up, over frames and in one call, and then a walk and a rest.
func _land(job: String, properties: Dictionary) -> void:
	if not is_wanted(job):
		return
	var builder: Resource = properties.get("builder", with(CelestialNoiseBuilder.new(), {"seed": hash(job)}))
	var start := Time.get_ticks_usec()
	var planet := add_planet(properties.merged({"builder": builder}))
	var times: Array[float] = []
	while not planet.is_settled():
		times.append_array(await frame_times([planet], 1))
	report(job + "_settles_over_frames", milliseconds_since(start), "ms")
	report(job + "_worst_frame_meanwhile", quantile(times, 1.0), "ms")
	Routes.edit(builder)
	var before := planet.get_stats()
	var time := milliseconds_for(planet.settle.bind(PATIENCE_MS))
	var baking: float = planet.get_stats().bake_ms - before.bake_ms
	report_ratio(job + "_settle_call", "its bakes, over all cores", time, baking / OS.get_processor_count())
	var stride := minf(0.1, planet.radius / 1000.0)
	report_frames(job + "_walking", await frame_times([planet], FRAMES, _move.bind(planet, stride, 2.0)))
	planet.free()


func _move(_frame: int, planet: Celestial, metres: float, altitude: float) -> void:
	var place := planet.geodetic_of(camera.position)
	camera.transform = planet.surface_transform(place[0], place[1] + rad_to_deg(metres / planet.radius), altitude, 90.0)


func _fly_rocket() -> void:
	if not is_wanted("rocket"):
		return
	var planet := add_planet({"radius": EARTH})
	var rocket := CharacterBody3D.new()
	rocket.add_child(with(CollisionShape3D.new(), {"shape": CapsuleShape3D.new()}))
	rocket.velocity = Vector3.FORWARD * 10_000.0
	camera.add_child(rocket)
	for altitude: float in [300.0, 30_000.0]:
		_move(0, planet, 0.0, altitude)
		planet.settle(PATIENCE_MS)
		var times := await frame_times([planet], FRAMES, _move.bind(planet, 10_000.0 / 60.0, altitude))
		report_frames("rocket_10_km_a_second_at_%d_m" % altitude, times)
		var stats := planet.get_stats()
		report("rocket_at_%d_m_coarser_than_asked" % altitude, 100.0 * stats.stand_ins / stats.chunks, "% of chunks")
	rocket.free()
	planet.free()


## A new value in every frame, and then the wait for the last one.
func _drag_sliders() -> void:
	for slider: String in ["builder:warp", "radius", "water:level", "atmosphere:density"]:
		var job := "slider_" + slider.replace(":", "_")
		if not is_wanted(job):
			continue
		var planet := add_planet()
		camera.position.y += 300.0
		planet.settle(PATIENCE_MS)
		var from: float = planet.get_indexed(slider)
		var drag := func(frame: int) -> void: planet.set_indexed(slider, from + 0.002 * (frame + 1))
		report_frames(job, await frame_times([planet], FRAMES, drag))
		var start := Time.get_ticks_usec()
		while not planet.is_settled():
			await process_frame
		report(job + "_settles_after_release", milliseconds_since(start), "ms")
		planet.free()


func _crowd() -> void:
	if not is_wanted("twenty_planets"):
		return
	var start := Time.get_ticks_usec()
	var planets: Array[Celestial] = [add_planet()]
	for index: int in range(1, 20):
		var builder := with(CelestialNoiseBuilder.new(), {"seed": index})
		var place := Vector3(sin(index), 1.0, cos(index) - 2.0) * 1500.0 * index
		planets.append(with(Celestial.new(), {"radius": 100.0 * index, "builder": builder, "position": place}))
		root.add_child(planets[-1])
	while not planets.all(func(planet: Celestial) -> bool: return planet.is_settled()):
		await process_frame
	report("twenty_planets_settle", milliseconds_since(start), "ms")
	report_frames("twenty_planets_at_rest", await frame_times(planets, FRAMES))
	report_frames("twenty_planets_walking", await frame_times(planets, FRAMES, _move.bind(planets[0], 0.1, 2.0)))
	for planet: Celestial in planets:
		planet.free()
