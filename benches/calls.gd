extends "_bench.gd"
## Every method, called from GDScript on a small and a large scene. A method with no row here is an error.
##
## A call that a user could replace is raced against that. The rest stand beside the limit: an empty engine call.

const Scenes = preload("_scenes.gd")
const Routes = preload("res://tests/support/routes.gd")
const ROUND_MS := 5.0
const ROUNDS := 5
const RAYS := 32
const NOISE := "FastNoiseLite"
const FORMULA := "the formula in GDScript"
const INTERNAL: Array[String] = ["CelestialPhysicsDriver", "CelestialSceneWatch", "CelestialTileInbox"]
## Only a running bake has a request, so they are timed with the async route, in builders.gd and extremes.gd.
const ELSEWHERE: Array[String] = [
	"CelestialBakeRequest.submit",
	"CelestialBakeRequest.fail",
	"CelestialBakeRequest.is_cancelled",
]

var _size: String
var _timed: Array[String] = ELSEWHERE.duplicate()
var _empty_call: float
var _noise: FastNoiseLite = with(FastNoiseLite.new(), {"noise_type": FastNoiseLite.TYPE_PERLIN})


func _run() -> void:
	var origin := CelestialOrigin.new()
	root.add_child(origin)
	_empty_call = _time(func(_index: int) -> void: origin.is_inside_tree())
	for size: String in Scenes.SIZES:
		_size = size
		for kind: String in ["planet", "volume", "tile_world"]:
			if is_wanted("call_%s_%s" % [size, kind]):
				var scene := Scenes.new(self, size == "large")
				var parts: Array = scene.call(kind)
				parts[0].settle(PATIENCE_MS)
				_time_status(parts[0])
				await call("_time_" + kind, parts)
				scene.clear()
	if is_wanted("all of them"):
		_time_the_rest(origin)
		_check_that_none_is_left_out()


## The least milliseconds for a call of [param work], which is given a number that counts up.
func _time(work: Callable, most_calls := 1 << 20) -> float:
	var best := INF
	var index := 0
	var count := 1
	for attempt: int in ROUNDS + 2:
		var start := Time.get_ticks_usec()
		for each: int in count:
			work.call(index + each)
		var time := maxf(milliseconds_since(start), 1e-3)
		index += count
		best = minf(best, time / count) if attempt > 1 or time > ROUND_MS else best
		count = clampi(int(count * ROUND_MS / time), 1, most_calls)
	return best


func _row(object: Object, method: String, work: Callable, most_calls := 1 << 20) -> void:
	report_ratio(_job(object, method), "an empty call", _time(work, most_calls), _empty_call)


func _race(object: Object, method: String, work: Callable, peer: String, theirs: Callable, target := 2.0) -> void:
	report_ratio(_job(object, method), peer, _time(work), _time(theirs), target)


func _job(object: Object, method: String) -> String:
	_timed.append("%s.%s" % [object.get_class(), method.get_slice(" ", 0)])
	return "call_%s_%s.%s" % [_size, object.get_class(), method]


func _check_that_none_is_left_out() -> void:
	for type: String in ClassDB.get_class_list():
		if not type.begins_with("Celestial") or type in INTERNAL:
			continue
		var properties := ClassDB.class_get_property_list(type, true).map(
			func(info: Dictionary) -> String: return info.name
		)
		for info: Dictionary in ClassDB.class_get_method_list(type, true):
			var is_accessor: bool = info.name.substr(4) in properties + ["script"]
			if not info.name.begins_with("_") and not is_accessor and "%s.%s" % [type, info.name] not in _timed:
				push_error("%s.%s is not timed." % [type, info.name])


func _time_status(terrain: Node) -> void:
	for method: String in ["is_settled", "chunks_in_queue", "get_progress", "get_warnings", "get_stats"]:
		_row(terrain, method, Callable(terrain, method).unbind(1))
	_row(terrain, "settle", terrain.settle.bind(1000).unbind(1))


## Places about the origin, which seldom repeat.
func _places(reach: float, height: float) -> PackedVector3Array:
	var places := PackedVector3Array()
	seed(7)
	for index: int in 4096:
		places.append(Vector3(randf_range(-reach, reach), height, randf_range(-reach, reach)))
	return places


func _time_planet(parts: Array) -> void:
	var planet: Celestial = parts[0]
	var unit := 1.0 if _size == "large" else 0.02
	var at := _places(200.0 * unit, 2.0 * unit)
	_time_heights(planet, at)
	_time_geodesy(planet, at)
	_row(
		planet, "get_scatter_instances", func(i: int) -> void: planet.get_scatter_instances(0, at[i & 4095], 10 * unit)
	)
	var walker := CharacterBody3D.new()
	_row(planet, "get_scatter_hit", planet.get_scatter_hit.bind(walker.get_rid()).unbind(1))
	walker.free()
	for part: Object in parts.slice(1).filter(func(each: Object) -> bool: return each.has_method("get_warnings")):
		_row(part, "get_warnings", Callable(part, "get_warnings").unbind(1))
	_row(parts[2], "reload", parts[2].reload.unbind(1), 4)
	_time_rays(planet, at, unit)
	var standing := planet.get_scatter_instances(0, Vector3.ZERO, 100.0)
	var remove := func(i: int) -> void: planet.remove_scatter_instance(0, standing[i % standing.size()].id)
	_row(planet, "remove_scatter_instance", remove, 16)
	await _time_digging(planet, _places(200.0 * unit, 0.0), maxf(unit, 0.25))


## The peer is one point of plain noise with as many octaves, where ours is a triangle of a map over noise, and stamps.
func _time_heights(planet: Celestial, at: PackedVector3Array) -> void:
	var ups := PackedVector3Array(Array(at).map(planet.up_at))
	_noise.fractal_octaves = ceili(log(planet.radius / 1.3) / log(2.0))
	_noise.frequency = 1.3
	var calls: Dictionary[String, Callable] = {
		"ground_radius_at": func(i: int) -> void: planet.ground_radius_at(ups[i & 4095]),
		"ground_position": func(i: int) -> void: planet.ground_position(ups[i & 4095]),
		"ground_normal": func(i: int) -> void: planet.ground_normal(ups[i & 4095]),
		"altitude_at": func(i: int) -> void: planet.altitude_at(at[i & 4095]),
		"geodetic_of": func(i: int) -> void: planet.geodetic_of(at[i & 4095]),
		"surface_transform": func(i: int) -> void: planet.surface_transform(i % 90, i),
		"distance_at": func(i: int) -> void: planet.distance_at(at[i & 4095]),
		"material_at": func(i: int) -> void: planet.material_at(at[i & 4095]),
	}
	for method: String in calls:
		_race(planet, method, calls[method], NOISE, func(i: int) -> void: _noise.get_noise_3dv(ups[i & 4095]), 1.0)
	var many := func(_i: int) -> void:
		for up: Vector3 in ups:
			_noise.get_noise_3dv(up)
	_race(planet, "ground_radii_at 4,096", planet.ground_radii_at.bind(ups).unbind(1), NOISE, many, 4.0)


## The formulas are in singles, and for a planet that is not turned.
func _time_geodesy(planet: Celestial, at: PackedVector3Array) -> void:
	var up := func(i: int) -> Vector3: return (at[i & 4095] - planet.global_position).normalized()
	_race(planet, "up_at", func(i: int) -> void: planet.up_at(at[i & 4095]), FORMULA, up)
	var pull := func(i: int) -> Vector3:
		var down := planet.global_position - at[i & 4095]
		return down.normalized() * planet.gravity * planet.radius * planet.radius / down.length_squared()
	_race(planet, "gravity_at", func(i: int) -> void: planet.gravity_at(at[i & 4095]), FORMULA, pull)
	var angles := func(i: int) -> Vector2:
		var local := planet.to_local(at[i & 4095]).normalized()
		return Vector2(rad_to_deg(asin(local.y)), rad_to_deg(atan2(local.x, local.z)))
	_race(planet, "coordinates_of", func(i: int) -> void: planet.coordinates_of(at[i & 4095]), FORMULA, angles)
	_row(planet, "direction_at", func(i: int) -> void: planet.direction_at(i % 90, i))
	_row(planet, "is_underwater", func(i: int) -> void: planet.is_underwater(at[i & 4095]))
	_row(planet, "surface_velocity_at", func(i: int) -> void: planet.surface_velocity_at(at[i & 4095]))


func _time_volume(parts: Array) -> void:
	var volume: CelestialVolume = parts[0]
	var unit := 1.0 if _size == "large" else 0.08
	var at := _places(200.0 * unit, 12.0)
	# The hills' five octaves, and two for the caves.
	_noise.fractal_octaves = 7
	_noise.frequency = 0.01
	var by_noise := func(i: int) -> void: _noise.get_noise_3dv(at[i & 4095])
	_race(volume, "distance_at", func(i: int) -> void: volume.distance_at(at[i & 4095]), NOISE, by_noise, 1.0)
	_race(volume, "material_at", func(i: int) -> void: volume.material_at(at[i & 4095]), NOISE, by_noise, 1.0)
	_row(volume, "bake_mesh", volume.bake_mesh.bind(AABB().grow(60.0 * unit)).unbind(1))
	_time_rays(volume, at, unit)
	await _time_digging(volume, _places(200.0 * unit, 0.0), 1.0)


## The peers use the noise as the last job left it.
func _time_rays(terrain: Node, at: PackedVector3Array, unit: float) -> void:
	for ray: Array in [["down", Vector3(0, -100, 0)], ["grazing", Vector3(600, -20, 800)], ["up", Vector3(0, 1e3, 0)]]:
		var along: Vector3 = ray[1] * unit
		var lengths := PackedFloat32Array()
		for index: int in RAYS:
			var hit: Dictionary = terrain.raycast(at[index], at[index] + along)
			lengths.append(at[index].distance_to(hit.get("position", at[index] + along)))
		var march := func(_i: int) -> void:
			for index: int in RAYS:
				for step: int in ceili(lengths[index] / terrain.cell_size) + 8:
					_noise.get_noise_3dv(at[index] + along * step)
		var cast := func(_i: int) -> void:
			for index: int in RAYS:
				terrain.raycast(at[index], at[index] + along)
		var job := _job(terrain, "raycast " + ray[0])
		report_ratio(job, "steps of a cell through noise", _time(cast) / RAYS, _time(march) / RAYS, 2.0)
	var ground: Vector3 = terrain.raycast(Vector3.UP * 1000.0, Vector3.DOWN * 1000.0).position
	for reach: float in [2.0, 40.0]:
		var region := AABB(ground, Vector3.ZERO).grow(reach)
		var count: int = terrain.get_faces(region).size() / 3
		var theirs := _mesh_by_script.bind(roundi(sqrt(count / 2.0))).unbind(1)
		_race(terrain, "get_faces %d" % count, terrain.get_faces.bind(region).unbind(1), "a grid of noise", theirs)


func _mesh_by_script(cells: int) -> PackedVector3Array:
	var grid := PackedVector3Array()
	for z: int in cells + 1:
		for x: int in cells + 1:
			grid.append(Vector3(x, _noise.get_noise_3d(x, 0.5, z), z))
	var faces := PackedVector3Array()
	for z: int in cells:
		for at: int in range(z * (cells + 1), z * (cells + 1) + cells):
			for corner: int in [0, 1, cells + 2, 0, cells + 2, cells + 1]:
				faces.append(grid[at + corner])
	return faces


func _time_digging(terrain: Node, at: PackedVector3Array, unit: float) -> void:
	var edits: CelestialEdits = terrain.edits
	var brush: CelestialBrush = with(CelestialBrush.new(), {"radius": 2.0 * unit})
	var pose := func(i: int) -> Transform3D: return Transform3D(Basis.IDENTITY, at[i & 4095])
	var count := 400 if _size == "large" else 4
	_row(terrain, "dig", func(i: int) -> void: terrain.dig(at[i & 4095], 2.0 * unit), count)
	_row(terrain, "fill", func(i: int) -> void: terrain.fill(at[i & 4095], unit), count)
	_row(terrain, "apply_brush", func(i: int) -> void: terrain.apply_brush(brush, pose.call(i)), count)
	var sweep := func(i: int) -> void:
		terrain.sweep_brush(brush, at[i & 4095], pose.call(i).translated(Vector3.ONE * unit))
	_row(terrain, "sweep_brush", sweep, count)
	var ticket: int = terrain.dig(at[0], unit)
	terrain.settle(PATIENCE_MS)
	_row(terrain, "distance_at when dug", func(i: int) -> void: terrain.distance_at(at[i & 4095]))
	var dug_ray := func(i: int) -> void:
		terrain.raycast(at[i & 4095] + Vector3.UP * 20.0, at[i & 4095] - Vector3.UP * 20.0)
	_row(terrain, "raycast when dug", dug_ray)
	_row(edits, "get_result", edits.get_result.bind(ticket).unbind(1))
	_time_history(edits)
	await process_frame


func _time_history(edits: CelestialEdits) -> void:
	const SAVE := "user://bench.edits"
	var bytes := edits.to_bytes()
	var snapshot := edits.snapshot()
	# What a user would keep instead: an array of each edit's place and size.
	var plain := range(edits.size()).map(func(i: int) -> Array: return [Vector3(randf(), randf(), randf()) * i, 2.0, 0])
	var pack := func(_i: int) -> PackedByteArray: return var_to_bytes(plain).compress(FileAccess.COMPRESSION_DEFLATE)
	var packed: PackedByteArray = pack.call(0)
	var unpack := func(_i: int) -> void: bytes_to_var(packed.decompress_dynamic(-1, FileAccess.COMPRESSION_DEFLATE))
	_race(edits, "to_bytes %d" % edits.size(), edits.to_bytes.unbind(1), "var_to_bytes and compress", pack)
	_race(edits, "from_bytes %d" % edits.size(), edits.from_bytes.bind(bytes).unbind(1), "the reverse", unpack)
	_row(edits, "save_to_file", edits.save_to_file.bind(SAVE).unbind(1), 4)
	_row(edits, "load_from_file", edits.load_from_file.bind(SAVE).unbind(1))
	DirAccess.remove_absolute(SAVE)
	snapshot = edits.snapshot()
	for method: String in ["size", "content_hash", "snapshot", "undo", "redo", "begin_stroke", "end_stroke"]:
		_row(edits, method, Callable(edits, method).unbind(1), 4)
	_row(edits, "restore", edits.restore.bind(snapshot).unbind(1), 4)
	for method: String in ["cancel_stroke", "set_baseline", "reset"]:
		_row(edits, method, Callable(edits, method).unbind(1), 4)


func _time_tile_world(parts: Array) -> void:
	var world: CelestialTileWorld = parts[0]
	var layer: TileMapLayer = world.source.get_child(0)
	var cells := layer.get_used_cells()
	cells.shuffle()
	var count := cells.size()
	for method: String in ["height_at", "shape_at", "cell_position"]:
		var ask := Callable(world, method)
		_row(world, method, func(i: int) -> void: ask.call(cells[i % count]))
	_row(world, "cell_at", func(i: int) -> void: world.cell_at(Vector3(i % 40, 0, 7)))
	for reach: float in [2.0, 60.0]:
		var region := AABB(Vector3(15, 0, 15), Vector3.ZERO).grow(reach)
		_row(
			world,
			"get_faces %d triangles" % (world.get_faces(region).size() / 3),
			world.get_faces.bind(region).unbind(1)
		)
	_row(world, "refresh a cell", func(i: int) -> void: world.refresh(Rect2i(cells[i % count], Vector2i.ONE)))
	_row(world, "refresh all", world.refresh.bind(Rect2i()).unbind(1))
	await process_frame


func _time_the_rest(origin: CelestialOrigin) -> void:
	_size = "small"
	origin.add_child(Celestial.new())
	_row(origin, "recenter", func(i: int) -> void: origin.recenter(Vector3.ONE * (i % 2 - 0.5)))
	var builder := CelestialBuilder.new()
	_row(builder, "refresh", builder.refresh.bind(Vector3.UP, 0.1).unbind(1))
	var field := CelestialField.new()
	_row(field, "refresh", field.refresh.bind(AABB().grow(1.0)).unbind(1))
	var shader := Routes.from_shader(Routes.SHADER)
	_row(shader, "get_parameter", shader.get_parameter.bind("height").unbind(1))
	_row(shader, "set_parameter", func(i: int) -> void: shader.set_parameter("height", 1.0 + i % 2))
	var vox := CelestialVoxField.new()
	_row(vox, "get_bounds", vox.get_bounds.unbind(1))
	_row(vox, "reload", vox.reload.unbind(1))
	var profile := CelestialTileProfile.new()
	_row(profile, "set_shape", func(i: int) -> void: profile.set_shape(0, Vector2i(i % 16, i / 16 % 16), &"prop"))
	_row(profile, "get_shape", func(i: int) -> void: profile.get_shape(0, Vector2i(i % 16, i / 16 % 16)))
	var sync := CelestialEditSync.new()
	_row(sync, "is_synchronized", sync.is_synchronized.unbind(1))
	sync.free()
