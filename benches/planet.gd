extends "_bench.gd"
## A default planet through the script API: starting up, flying and memory.

const FLIGHT_FRAMES := 600


func _run() -> void:
	# The camera flies an Earth with no shifts, which this keeps from warning of.
	root.add_child(CelestialOrigin.new())
	var sun := DirectionalLight3D.new()
	sun.shadow_enabled = true
	root.add_child(sun)
	await _measure("planet", 1000.0)
	await _measure("earth", EARTH)


func _seconds_since(start: int) -> float:
	return (Time.get_ticks_usec() - start) / 1e6


func _measure(title: String, radius: float) -> void:
	camera.transform = Transform3D(Basis.IDENTITY, Vector3.BACK * 2.5 * radius)
	var start := Time.get_ticks_usec()
	var planet := Celestial.new()
	planet.radius = radius
	root.add_child(planet)
	while planet.get_stats().chunks == 0:
		await RenderingServer.frame_post_draw
	report(title + "_first_picture", _seconds_since(start), "s")
	while not planet.is_settled():
		await process_frame
	report(title + "_settled_in_orbit", _seconds_since(start), "s")

	camera.transform = planet.surface_transform(20.0, 30.0, 2.0)
	start = Time.get_ticks_usec()
	await planet.settled
	report(title + "_settled_after_teleport", _seconds_since(start), "s")

	var times: Array[float] = []
	for frame: int in FLIGHT_FRAMES:
		# 60 m/s.
		camera.transform = planet.surface_transform(20.0, 30.0 + rad_to_deg(frame / radius), 2.0, 90.0)
		await RenderingServer.frame_post_draw
		times.append(planet.get_stats().frame_ms)
	report_frames(title + "_flight_main_thread", times)
	report(title + "_vram", planet.get_stats().vram_bytes / MEBIBYTE, "MiB")
	planet.free()
