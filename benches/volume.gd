extends "_bench.gd"
## Volumes through the script API: settling a 2 km view, its memory, flying at 100 m/s, and each field and extractor.

const EXTRACTORS: Array[String] = ["marching_cubes", "surface_nets", "dual_contouring", "subgrid", "blocks"]
const FLIGHT_FRAMES := 600


class Ripples:
	extends CelestialField

	func _distance(points: PackedVector3Array) -> PackedFloat32Array:
		var distances := PackedFloat32Array()
		for point: Vector3 in points:
			distances.append(point.y - 3.0 * sin(point.x / 5.0) * cos(point.z / 7.0))
		return distances


func _run() -> void:
	await _measure("volume_marching_cubes", CelestialVolume.EXTRACTOR_MARCHING_CUBES)
	await _measure("volume_surface_nets", CelestialVolume.EXTRACTOR_SURFACE_NETS)
	var fields := _fields()
	for field: String in fields:
		for extractor: String in EXTRACTORS:
			for side: float in [24.0, 96.0]:
				_fill("volume_%s_%s_%d_m" % [field, extractor, side], fields[field], EXTRACTORS.find(extractor), side)


func _measure(title: String, extractor: int) -> void:
	if not is_wanted(title):
		return
	var volume := CelestialVolume.new()
	volume.extractor = extractor
	volume.view_distance = 2000.0
	camera.position = volume.raycast(Vector3.UP * 500.0, Vector3.DOWN * 500.0).position + Vector3.UP * 2.0
	var start := Time.get_ticks_usec()
	root.add_child(volume)
	await volume.settled
	report(title + "_settled_2_km", (Time.get_ticks_usec() - start) / 1e6, "s")
	var stats := volume.get_stats()
	report(title + "_triangles", stats.triangles, "triangles")
	report(title + "_vram", stats.vram_bytes / MEBIBYTE, "MiB")
	report(title + "_ram", stats.ram_bytes / MEBIBYTE, "MiB")

	var times: Array[float] = []
	for frame: int in FLIGHT_FRAMES:
		camera.position.x += 100.0 / 60.0
		await RenderingServer.frame_post_draw
		times.append(volume.get_stats().frame_ms)
	report_frames(title + "_flight_main_thread", times)

	camera.position.z += 50_000.0
	start = Time.get_ticks_usec()
	volume.settle(60_000)
	report(title + "_settle_call_2_km", (Time.get_ticks_usec() - start) / 1e6, "s")
	volume.free()


func _fields() -> Dictionary[String, Resource]:
	var noise := with(CelestialNoiseField.new(), {"seed": 31, "relief": 10.0, "cave_spacing": 30.0})
	var ball := with(CelestialShapeField.new(), {"radius": 11.0})
	var blend := with(CelestialCombinedField.new(), {"operands": [noise, ball], "smoothness": 2.0})
	var fields: Dictionary[String, Resource] = {
		"noise": noise, "shape": ball, "combined": blend, "script": Ripples.new()
	}
	var model := ProjectSettings.globalize_path("res://").path_join("../shared/data/vox/obj_house1.vox")
	if FileAccess.file_exists(model):
		fields.vox = with(CelestialVoxField.new(), {"file": model})
	return fields


## A cube at full detail. The limit is its meshing alone, spread over the cores; rust/bench races that against peers.
func _fill(job: String, field: Resource, extractor: int, side: float) -> void:
	# The subgrid asks a script for tens of millions of points in the larger cube.
	if not is_wanted(job) or (field is Ripples and extractor == CelestialVolume.EXTRACTOR_SUBGRID and side > 24.0):
		return
	camera.position = Vector3.UP * side
	var volume: CelestialVolume = with(CelestialVolume.new(), {"field": field, "extractor": extractor})
	with(volume, {"bounds": AABB().grow(side / 2.0), "lod_enabled": false})
	root.add_child(volume)
	var time := milliseconds_for(volume.settle.bind(PATIENCE_MS))
	report_ratio(job, "its bakes, over all cores", time, volume.get_stats().bake_ms / OS.get_processor_count())
	volume.free()
