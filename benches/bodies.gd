extends "_bench.gd"
## Our main-thread time with bodies at scattered places on the default planet. One frame is one tick.

const TICKS := 600


func _run() -> void:
	Engine.max_physics_steps_per_frame = 1
	RenderingServer.render_loop_enabled = false
	var rolling := await _measure(200, true)
	report("bodies_200_rolling_median", rolling[int(0.5 * TICKS)], "ms")
	report("bodies_200_rolling_p99", rolling[int(0.99 * TICKS)], "ms")
	var few := await _measure(200, false)
	var many := await _measure(2000, false)
	report("bodies_200_at_rest", few[int(0.5 * TICKS)], "ms")
	report("bodies_2000_at_rest", many[int(0.5 * TICKS)], "ms")


## The time of each frame, sorted.
func _measure(count: int, is_rolling: bool) -> Array[float]:
	seed(count)
	var planet := Celestial.new()
	root.add_child(planet)
	var bodies: Array[RigidBody3D] = []
	for index: int in count:
		var at := planet.surface_transform(rad_to_deg(asin(randf_range(-1, 1))), randf() * 360.0, 0.7, randf() * 360.0)
		var body := RigidBody3D.new()
		var collider := CollisionShape3D.new()
		collider.shape = SphereShape3D.new()
		body.add_child(collider)
		body.transform = at
		body.lock_rotation = not is_rolling
		body.linear_damp = 0.0 if is_rolling else 5.0
		body.linear_velocity = at.basis.z * (3.0 if is_rolling else 0.0)
		root.add_child(body)
		bodies.append(body)
	var times: Array[float] = []
	var speed := 0.0
	for tick: int in 120 + TICKS:
		await process_frame
		times.append(planet.get_stats().frame_ms)
		speed += bodies[tick % count].linear_velocity.length() / (120 + TICKS)
	if is_rolling:
		report("bodies_%d_rolling_mean_speed" % count, speed, "m/s")
	for body: RigidBody3D in bodies:
		body.free()
	planet.free()
	times = times.slice(120)
	times.sort()
	return times
