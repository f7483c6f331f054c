extends "_bench.gd"
## From an empty scene to a settled view from 2 m up, against a quadtree planet in GDScript.
##
## Both have as many octaves and as many triangles all round, and both use every core. The best round counts.

const ScriptPlanet = preload("_script_planet.gd")
const PEER := "a GDScript quadtree planet"
const ROUNDS := 7
const PLAIN := {"ridges": 0.0, "erosion": 0.0, "warp": 0.0}


func _run() -> void:
	Engine.max_fps = 0
	root.add_child(CelestialOrigin.new())
	# The peer has a normal and a colour for each vertex, and no sea or sky.
	var alike := {"tile_res": 16, "water": null, "atmosphere": null}
	await _race("planet_fill", 1000.0, 10, PLAIN, alike, 20.0)
	await _race("planet_fill_100_km", 100_000.0, 16, PLAIN, alike, 20.0)
	await _race("planet_fill_default_look", 1000.0, 10, {}, {}, null)


func _race(job: String, radius: float, octaves: int, shape: Dictionary, look: Dictionary, target: Variant) -> void:
	if not is_wanted(job):
		return
	# Until all is built, and until the frame that hands it to the device has been drawn.
	var ours := Vector2.INF
	var theirs := Vector2.INF
	for attempt: int in ROUNDS:
		var start := Time.get_ticks_usec()
		var builder := with(CelestialNoiseBuilder.new(), shape.merged({"octaves": octaves, "seed": 77}))
		var planet := add_planet(look.merged({"radius": radius, "builder": builder}))
		planet.settle(PATIENCE_MS)
		ours = ours.min(await _times_since(start))
		var stats := planet.get_stats()
		planet.free()
		await _rest()
		# Every split turns one leaf into four, starting from six.
		var leaves: int = 6 + (stats.resident - 6) / 4 * 3
		theirs = theirs.min(await _fill_by_script(radius, octaves, leaves, stats.depths.size() - 1))
		await _rest()
	report_ratio(job, PEER, ours.y, theirs.y, target)
	report_ratio(job + "_before_the_frame", PEER, ours.x, theirs.x)


func _times_since(start: int) -> Vector2:
	var built := milliseconds_since(start)
	await RenderingServer.frame_post_draw
	return Vector2(built, milliseconds_since(start))


func _fill_by_script(radius: float, octaves: int, leaves: int, deepest: int) -> Vector2:
	var planet := ScriptPlanet.new()
	planet.radius = radius
	planet.noise.fractal_octaves = octaves
	var up := Vector3(3, -5, 4).normalized()
	var eye := planet.ground(up) + 2.0 * up
	var reach := 1.0
	while planet.select(eye, reach * 1.01, deepest) <= leaves:
		reach *= 1.01
	var start := Time.get_ticks_usec()
	root.add_child(planet)
	planet.select(eye, reach, deepest)
	planet.build()
	var times := await _times_since(start)
	planet.free()
	return times


## Lets the device finish with what was freed.
func _rest() -> void:
	for frame: int in 4:
		await RenderingServer.frame_post_draw
