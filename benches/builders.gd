extends "_bench.gd"
## What a tile costs on each route, and our share of a script's.

const ROUNDS := 5


class OneLine:
	extends CelestialBuilder

	var noise := FastNoiseLite.new()
	var own_usec := 0

	func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
		var start := Time.get_ticks_usec()
		var heights := PackedFloat32Array()
		heights.resize(dirs.size())
		for index: int in dirs.size():
			heights[index] = 50.0 * noise.get_noise_3dv(dirs[index] * 200.0)
		own_usec += Time.get_ticks_usec() - start
		return heights


func _run() -> void:
	RenderingServer.render_loop_enabled = false
	camera.position.z = 1100.0
	var best := 0.0
	var overhead := INF
	for attempt: int in ROUNDS:
		var builder := OneLine.new()
		var stats := _bake(builder)
		var ours: float = stats.bake_ms * 1000.0 - builder.own_usec
		best = maxf(best, builder.own_usec / ours)
		overhead = minf(overhead, ours / stats.baked)
	report_ratio("script_overhead", "the script's own time", overhead / 1e3, best * overhead / 1e3, 5.0)
	for route: String in ["script/mesas", "async/threaded_builder", "heightmap/island"]:
		var start := Time.get_ticks_usec()
		var stats := _bake(load("res://addons/celestial/examples/%s.tres" % route))
		var each: float = float(Time.get_ticks_usec() - start) / stats.baked
		report(route.get_file() + "_wall_time_per_tile", each, "us")
	if RenderingServer.get_video_adapter_type() == RenderingDevice.DEVICE_TYPE_CPU:
		print("The GPU routes are not timed on a software device.")
	else:
		await _time_gpu()


func _time_gpu() -> void:
	RenderingServer.render_loop_enabled = true
	var seconds: Array[float] = []
	for device: int in [CelestialNoiseBuilder.DEVICE_CPU, CelestialNoiseBuilder.DEVICE_GPU]:
		var planet := Celestial.new()
		planet.tile_res = 256
		root.add_child(planet)
		planet.builder.set("device", device)
		var start := Time.get_ticks_usec()
		planet.settle(120_000)
		await RenderingServer.frame_post_draw
		root.get_texture().get_image()
		seconds.append((Time.get_ticks_usec() - start) / 1e6)
		planet.free()
	report_ratio("gpu_noise_settle", "the CPU route", seconds[1] * 1e3, seconds[0] * 1e3)


func _bake(builder: Resource) -> Dictionary:
	var planet := Celestial.new()
	planet.builder = builder
	root.add_child(planet)
	planet.settle(120_000)
	var stats := planet.get_stats()
	planet.free()
	return stats
