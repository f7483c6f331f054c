extends SceneTree
## The base of every benchmark: a camera, clocks, and the rows that `cargo xtask bench` collects.
##
## Frames are paced at 60 a second. Nothing is rasterised, so that a software GPU cannot starve the workers.

const MEBIBYTE := 1024.0 * 1024.0
const EARTH := 6_371_000.0
const PATIENCE_MS := 600_000

var camera := Camera3D.new()


func _initialize() -> void:
	Engine.max_fps = 60
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	root.add_child(camera)
	await process_frame
	RenderingServer.viewport_set_update_mode(root.get_viewport_rid(), RenderingServer.VIEWPORT_UPDATE_DISABLED)
	await _run()
	quit()


func _run() -> void:
	await process_frame


## Whether the command's filter lets a job run.
func is_wanted(job: String) -> bool:
	var filter := "".join(OS.get_cmdline_user_args()).trim_prefix("--filter=")
	return filter.is_empty() or filter in job or job in filter


func report(job: String, value: float, unit: String) -> void:
	print("BENCH ", JSON.stringify({"job": job, "value": value, "unit": unit}))


## Times are in milliseconds. A limit, which nothing can beat, has no target.
func report_ratio(job: String, peer: String, ours: float, theirs: float, target: Variant = null) -> void:
	var row := {"job": job, "peer": peer, "ratio": theirs / ours, "target": target}
	print("BENCH ", JSON.stringify(row.merged({"ours_ns": ours * 1e6, "peer_ns": theirs * 1e6})))


func report_frames(job: String, times: Array[float]) -> void:
	report(job + "_median", quantile(times, 0.5), "ms")
	report(job + "_p99", quantile(times, 0.99), "ms")


func quantile(values: Array, share: float) -> float:
	var sorted := values.duplicate()
	sorted.sort()
	return sorted[mini(int(share * sorted.size()), sorted.size() - 1)]


func milliseconds_since(start: int) -> float:
	return (Time.get_ticks_usec() - start) / 1e3


func milliseconds_for(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return milliseconds_since(start)


func with(object: Object, properties: Dictionary) -> Object:
	for property: String in properties:
		object.set(property, properties[property])
	return object


## With its ground at the origin, +Y up there, and the camera standing on it.
func add_planet(properties := {}) -> Celestial:
	var planet: Celestial = with(Celestial.new(), properties)
	root.add_child(planet)
	# Twice, as the first move is rounded by metres on a large planet.
	for step: int in 2:
		planet.transform = planet.surface_transform(-37.0, 112.0).affine_inverse() * planet.transform
	camera.transform = Transform3D(Basis.IDENTITY, Vector3.UP * (2.0 - planet.altitude_at(Vector3.ZERO)))
	return planet


## A terrain's main-thread milliseconds in each of some frames. [param step] is given each frame's number.
func frame_times(terrains: Array, count: int, step := Callable()) -> Array[float]:
	var times: Array[float] = []
	for frame: int in count:
		await process_frame
		var time := milliseconds_for(step.bind(frame)) if step else 0.0
		await RenderingServer.frame_post_draw
		for terrain: Node in terrains:
			time += terrain.get_stats().frame_ms
		times.append(time)
	return times
