extends "_bench.gd"
## Scatter through the script API: placing against a script that does the same, and the main thread's share.

const COUNT := 100_000
const ROUNDS := 7
const FLIGHT_FRAMES := 300

var _planet := Celestial.new()
var _layer := CelestialScatterLayer.new()


func _run() -> void:
	root.add_child(_planet)
	_layer.mesh = BoxMesh.new()
	_layer.min_height = -1000.0
	_layer.max_slope = 60.0
	_layer.cast_shadow = false
	camera.transform = _planet.surface_transform(20.0, 30.0, 2.0)
	_planet.scatter_layers = [_layer]
	await _race()
	await _fly()


## Ours is timed from the edit until the instances are on the device. Both times are for 100,000 instances.
func _race() -> void:
	_layer.view_distance = 100.0
	_layer.density = 2.0
	var ours := INF
	var theirs := INF
	for attempt: int in ROUNDS:
		_planet.settle(60_000)
		await RenderingServer.frame_post_draw
		await process_frame
		var start := Time.get_ticks_usec()
		_layer.seed += 1
		_planet.settle(60_000)
		var placing := Time.get_ticks_usec() - start
		var stepping: float = _planet.get_stats().scatter_ms
		await RenderingServer.frame_post_draw
		var stats := _planet.get_stats()
		var uploading: float = (stats.scatter_ms - stepping) * 1000.0
		ours = minf(ours, (placing + uploading) * 1000.0 * COUNT / stats.scatter_instances)
		start = Time.get_ticks_usec()
		var placed := _place_by_script()
		theirs = minf(theirs, (Time.get_ticks_usec() - start) * 1000.0 * COUNT / placed)
	report_ratio("scatter_100k", "GDScript loop", ours / 1e6, theirs / 1e6, 50.0)


## A jittered lattice, the same limits of height and slope, and a random turn and size. Returns how many it placed.
func _place_by_script() -> int:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = _layer.mesh
	multimesh.instance_count = COUNT
	var random := RandomNumberGenerator.new()
	var centre := camera.transform
	var side := ceili(sqrt(COUNT))
	var spacing := 1.0 / sqrt(_layer.density)
	var lowest := _planet.radius + _layer.min_height
	var highest := _planet.radius + _layer.max_height
	var least_flatness := cos(deg_to_rad(_layer.max_slope))
	var placed := 0
	for index: int in COUNT:
		random.seed = index
		var cell := Vector3(index % side + random.randf(), 0.0, floorf(index / float(side)) + random.randf())
		var up := (centre * ((cell - Vector3(side, 0.0, side) / 2.0) * spacing)).normalized()
		var radius := _planet.ground_radius_at(up)
		if radius < lowest or radius > highest or _planet.ground_normal(up).dot(up) < least_flatness:
			continue
		var basis := Basis(Quaternion(Vector3.UP, up) * Quaternion(Vector3.UP, random.randf() * TAU))
		multimesh.set_instance_transform(placed, Transform3D(basis * random.randf_range(0.75, 1.25), up * radius))
		placed += 1
	return placed


func _fly() -> void:
	# From above, so that over a million are inside the frustum.
	_layer.max_instances = 4_000_000
	_layer.view_distance = 330.0
	_layer.density = 7.0
	camera.fov = 110.0
	_hover(0)
	_planet.settle(120_000)
	await RenderingServer.frame_post_draw
	var in_view := 0
	for instance: Dictionary in _planet.get_scatter_instances(0, camera.position, 0.9 * _layer.view_distance):
		in_view += int(camera.is_position_in_frustum(instance.transform.origin))
	report("scatter_in_view", in_view, "instances")
	report("scatter_vram", _planet.get_stats().scatter_bytes / MEBIBYTE, "MiB")
	# Metres a frame: at rest, and at 60 m/s.
	for pace: int in 2:
		var times: Array[float] = []
		for frame: int in FLIGHT_FRAMES:
			_hover(frame * pace)
			await RenderingServer.frame_post_draw
			times.append(_planet.get_stats().scatter_ms)
		var title := "scatter_million_%s_main_thread" % ["rest", "flight"][pace]
		var total: float = times.reduce(func(sum: float, time: float) -> float: return sum + time)
		report(title + "_mean", total / FLIGHT_FRAMES, "ms")
		report_frames(title, times)


func _hover(metres: float) -> void:
	var place := _planet.surface_transform(20.0, 30.0 + rad_to_deg(metres / _planet.radius), 0.0, 90.0)
	place.origin = place.basis.y * (_planet.radius + 150.0)
	camera.transform = place.rotated_local(Vector3.RIGHT, -PI / 2.0)
