extends "_bench.gd"
## Ground queries from GDScript, against the engine's own noise on the same plain fBm.

const COUNT := 20_000
const ROUNDS := 30


func _run() -> void:
	RenderingServer.render_loop_enabled = false
	var builder := CelestialNoiseBuilder.new()
	builder.ridges = 0.0
	builder.erosion = 0.0
	builder.warp = 0.0
	builder.octaves = 10
	var planet := Celestial.new()
	planet.builder = builder
	root.add_child(planet)
	# Perlin is the same kind of noise as ours, and the engine's fastest of that smoothness.
	var noise := FastNoiseLite.new()
	noise.noise_type = FastNoiseLite.TYPE_PERLIN
	noise.frequency = builder.frequency
	noise.fractal_octaves = 10
	var directions := PackedVector3Array()
	for index: int in COUNT:
		directions.append(Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1)).normalized())

	var best := Vector3.INF
	for attempt: int in ROUNDS:
		var start := Time.get_ticks_usec()
		for direction: Vector3 in directions:
			noise.get_noise_3dv(direction)
		var after_noise := Time.get_ticks_usec()
		for direction: Vector3 in directions:
			planet.ground_radius_at(direction)
		var after_one := Time.get_ticks_usec()
		planet.ground_radii_at(directions)
		best = best.min(Vector3(after_noise - start, after_one - after_noise, Time.get_ticks_usec() - after_one))
	var each := best / (1000.0 * COUNT)
	report_ratio("ground_radius_at", "FastNoiseLite.get_noise_3dv", each.y, each.x, 1.0)
	report_ratio("ground_radii_at", "FastNoiseLite.get_noise_3dv", each.z, each.x, 4.0)
