extends "_bench.gd"
## Digging a default planet through the script API: how soon a dig shows, and how that grows with history.

const MANY := 100_000
const SAMPLES := 21
## The half size of the quarry, across and down.
const QUARRY := Vector3(16, 6, 16)

var _player := CharacterBody3D.new()
var _random := RandomNumberGenerator.new()


func _run() -> void:
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	_player.add_child(shape)
	root.add_child(_player)
	var planet := _new_planet()
	var first := await _time_digs("first", planet, _on_ground.bind(planet))
	planet.free()
	await _measure_history("spread_out", first, _dig_anywhere)
	await _measure_history("in_a_quarry", first, _dig_in_quarry)
	for title: String in ["spread_out", "in_one_patch"]:
		var half_width := 1000.0 if title == "spread_out" else 20.0
		for count: int in [1000, 10_000]:
			report("first_query_after_%d_smoothings_%s" % [count, title], _time_first_query(count, half_width), "ms")
	await _measure_reloads()


## The smoothings are within [param half_width] meters of the query.
func _time_first_query(count: int, half_width: float) -> float:
	var planet := _new_planet()
	var brush: CelestialBrush = with(CelestialBrush.new(), {"mode": CelestialBrush.MODE_SMOOTH, "radius": 4.0})
	for index: int in count:
		var offset := Vector3(_random.randf_range(-1, 1), 0, _random.randf_range(-1, 1)) * half_width
		var up := planet.up_at(offset if index < count - 1 else Vector3.ZERO)
		planet.apply_brush(brush, Transform3D(Basis.IDENTITY, planet.ground_position(up)))
	planet.edits.from_bytes(planet.edits.to_bytes())
	var time := milliseconds_for(planet.distance_at.bind(Vector3.ZERO))
	planet.free()
	return time


## The growth of resident memory over loads of two large saves, with an undo and a cancelled stroke after each.
func _measure_reloads() -> void:
	var planet := _new_planet()
	var saves: Array[PackedByteArray] = []
	for save_index: int in 2:
		planet.edits.reset()
		for index: int in MANY:
			_dig_in_quarry(planet)
		saves.append(planet.edits.to_bytes())
	camera.position = Vector3.UP * 1e5
	_player.position = camera.position
	var sizes: Array[float] = []
	for load_index: int in 50:
		planet.edits.from_bytes(saves[load_index % 2])
		_dig_anywhere(planet)
		planet.edits.undo()
		planet.edits.begin_stroke()
		_dig_anywhere(planet)
		await process_frame
		planet.edits.cancel_stroke()
		sizes.append(_get_resident_bytes())
	report("memory_growth_over_40_loads", (sizes[-1] - sizes[9]) / MEBIBYTE, "MiB")
	planet.free()


## 0 except on Linux.
func _get_resident_bytes() -> float:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return file.get_line().get_slice(" ", 1).to_float() * 4096.0 if file else 0.0


## With the ground at the origin, and +Y up.
func _new_planet() -> Celestial:
	var planet := Celestial.new()
	root.add_child(planet)
	planet.transform = planet.surface_transform(20.0, 30.0).affine_inverse()
	return planet


## Each of a row of places, none of which has been dug by the others.
func _on_ground(index: int, planet: Celestial) -> Vector3:
	return planet.ground_position(planet.up_at(Vector3(5.0 * index - 50.0, 0, 40)))


func _on_quarry_floor(index: int, planet: Celestial) -> Vector3:
	var over := Vector3(index % 5 * 5.0 - 10.0, 0, floorf(index / 5.0) * 5.0 - 10.0)
	return planet.raycast(over + Vector3.DOWN * QUARRY.y, over + Vector3.DOWN * 100.0).position


func _dig_anywhere(planet: Celestial) -> void:
	planet.dig(planet.ground_position(Vector3(_random.randfn(), _random.randfn(), _random.randfn())), 2.0)


func _dig_in_quarry(planet: Celestial) -> void:
	var within := Vector3(_random.randf_range(-1, 1), _random.randf_range(-2, 0.5), _random.randf_range(-1, 1))
	planet.dig(within * QUARRY, 2.0)


func _stand_by(planet: Celestial, spot: Vector3) -> void:
	camera.look_at_from_position(spot + Vector3(0, 2, 3), spot)
	_player.position = spot + Vector3.UP * 1.1
	await physics_frame
	await process_frame
	planet.settle(600_000)


## The median milliseconds until a 2 m dig is drawn and solid, with both the main thread and the workers on it.
func _time_digs(title: String, planet: Celestial, place: Callable) -> float:
	var times: Array[float] = []
	var frames: Array[int] = []
	var results: Array[float] = []
	for index: int in SAMPLES:
		var spot: Vector3 = place.call(index)
		await _stand_by(planet, spot)
		await process_frame
		var start := Time.get_ticks_usec()
		var ticket := planet.dig(spot, 2.0)
		planet.settle(600_000)
		times.append(milliseconds_since(start))
		start = Time.get_ticks_usec()
		planet.edits.get_result(ticket)
		results.append(milliseconds_since(start))
		await RenderingServer.frame_post_draw
		frames.append(await _frames_for_dig(planet, spot + Vector3.DOWN))
	for list: Array in [times, frames, results]:
		list.sort()
	report("dig_%s_frames_median" % title, frames[SAMPLES >> 1], "frames")
	report("dig_%s_frames_most" % title, frames[-1], "frames")
	report("dig_%s_get_result" % title, results[SAMPLES >> 1], "ms")
	return times[SAMPLES >> 1]


## Frames drawn after the one that digs, up to the first in which the planet is settled again.
func _frames_for_dig(planet: Celestial, spot: Vector3) -> int:
	planet.dig(spot, 2.0)
	var count := 0
	while not planet.is_settled():
		await RenderingServer.frame_post_draw
		count += 1
	return count


func _measure_history(title: String, first: float, dig: Callable) -> void:
	var planet := _new_planet()
	for count: int in [MANY >> 2, MANY]:
		for index: int in count - planet.edits.size():
			dig.call(planet)
		var bytes := planet.edits.to_bytes()
		planet.free()
		planet = _new_planet()
		var start := Time.get_ticks_usec()
		planet.edits.from_bytes(bytes)
		var job := "load_%d_%s" % [count, title]
		report(job, milliseconds_since(start), "ms")
		await _stand_by(planet, Vector3.ZERO)
		report(job + "_settled", milliseconds_since(start), "ms")
		report(job + "_memory", planet.get_stats().ram_bytes / MEBIBYTE, "MiB")
		report(job + "_file", float(bytes.size()) / count, "bytes an edit")
	var place := _on_quarry_floor if dig == _dig_in_quarry else _on_ground
	var later := await _time_digs(title, planet, place.bind(planet))
	report_ratio("dig_after_%d_%s" % [MANY, title], "the first dig", later, first, 0.5)
	planet.free()
