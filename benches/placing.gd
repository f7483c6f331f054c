extends "_bench.gd"
## 10,000 pins and 10,000 stamps on a planet: what they cost at rest, and how soon a move shows.

const COUNT := 10_000
const MOVES := 20


func _run() -> void:
	await _measure("placing_1km", 1000.0)
	await _measure("placing_earth", EARTH)


func _measure(title: String, radius: float) -> void:
	var planet := Celestial.new()
	planet.radius = radius
	root.add_child(planet)
	planet.position = -planet.surface_transform(20.0, 30.0).origin
	camera.transform = planet.surface_transform(20.0 - rad_to_deg(40.0 / radius), 30.0, 25.0)
	camera.look_at(Vector3.ZERO, camera.basis.y)
	report(title + "_frame_with_nothing_placed", await _frame_at_rest(planet), "ms")

	var start := Time.get_ticks_usec()
	for index: int in COUNT:
		_add_pad(planet, rad_to_deg(asin(2.0 * (index + 0.5) / COUNT - 1.0)), index * 137.508)
	report(title + "_add_pin_with_stamp", float(Time.get_ticks_usec() - start) / COUNT, "us")
	var pin := _add_pad(planet, 20.0, 30.0)
	report(title + "_frame_with_10000_pins_and_stamps", await _frame_at_rest(planet), "ms")

	var shows: Array[int] = []
	var waits: Array[int] = []
	var baked: int = planet.get_stats().baked
	for move: int in MOVES:
		await process_frame
		var frame := Engine.get_process_frames()
		var executes: int = planet.get_stats().executes
		pin.longitude += rad_to_deg((6.0 if move % 2 == 0 else -6.0) / radius)
		# The chunks that are drawn are rebaked first, so the renderer's first job has them.
		while planet.get_stats().executes == executes:
			await RenderingServer.frame_post_draw
		shows.append(Engine.get_process_frames() - frame)
		while not planet.is_settled():
			await RenderingServer.frame_post_draw
		waits.append(Engine.get_process_frames() - frame)
	shows.sort()
	waits.sort()
	report(title + "_move_shows_median", shows[MOVES >> 1], "frames")
	report(title + "_move_shows_worst", shows[-1], "frames")
	report(title + "_move_settles_median", waits[MOVES >> 1], "frames")
	report(title + "_move_rebakes", float(planet.get_stats().baked - baked) / MOVES, "chunks")
	planet.free()


func _add_pad(planet: Celestial, latitude: float, longitude: float) -> CelestialPin:
	var pin := CelestialPin.new()
	pin.latitude = latitude
	pin.longitude = longitude
	var stamp := CelestialStamp.new()
	stamp.radius = 5.0
	stamp.falloff = 5.0
	pin.add_child(stamp)
	planet.add_child(pin)
	return pin


## The median of the planet's own time in a frame, and that of every node's processing.
func _frame_at_rest(planet: Celestial) -> float:
	planet.settle(120_000)
	var times: Array[float] = []
	for frame: int in 90:
		await process_frame
		var start := Time.get_ticks_usec()
		await RenderingServer.frame_pre_draw
		times.append((Time.get_ticks_usec() - start) / 1000.0 + planet.get_stats().frame_ms)
	times.sort()
	return times[times.size() >> 1]
