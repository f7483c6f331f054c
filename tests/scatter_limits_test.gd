extends "res://tests/support/scatter_suite.gd"
## A small `max_instances` or memory budget is filled with visible instances, nearest first.

const RUNS = ["forward_plus", "compatibility"]


## The instances of layer 0 around the camera, nearest first.
func _find_nearest_positions(planet: Celestial, radius: float) -> Array[Vector3]:
	var eye := camera.global_position
	var positions: Array[Vector3] = []
	for instance: Dictionary in planet.get_scatter_instances(0, eye, radius):
		positions.append(instance.transform.origin)
	positions.sort_custom(func(a: Vector3, b: Vector3) -> bool: return a.distance_to(eye) < b.distance_to(eye))
	return positions


## The indices of the `positions` that are in view and show red.
func _find_drawn_indices(image: Image, positions: Array[Vector3]) -> Array:
	var is_drawn := func(index: int) -> bool:
		if not camera.is_position_in_frustum(positions[index]):
			return false
		return image.get_pixelv(camera.unproject_position(positions[index])).is_equal_approx(Color.RED)
	return range(positions.size()).filter(is_drawn)


func test_small_limit_draws_exactly_the_nearest_instances() -> void:
	make_camera().fov = 50.0
	var layer := make_layer({"density": 1.0, "scale": 0.4, "scale_variation": 0.0})
	var planet := make_world([layer], {"builder": null})
	for altitude: float in [14.0, 20.0]:
		hover(planet, CORNER + Vector3.UP * altitude * 1e-3, altitude)
		var positions := _find_nearest_positions(planet, altitude + 5.0)
		for limit: int in [1, 2, 30, 100]:
			layer.max_instances = limit
			var drawn_indices := _find_drawn_indices(await settled_picture(planet), positions)
			check_eq(drawn_indices, range(limit), "instances drawn from %s m, by rank of distance" % altitude)
			check_eq(planet.get_stats().scatter_instances, limit, "scatter_instances")
	layer.max_instances = 0
	check_eq(count(await settled_picture(planet)), 0, "red pixels at a limit of 0")


func test_small_limit_follows_a_moving_camera() -> void:
	make_camera()
	var layer := make_layer({"density": 9.0, "scale": 0.1, "max_instances": 30})
	var planet := make_world([layer])
	hover(planet, CORNER, 2.0)
	await settled_picture(planet)
	for step: int in 20:
		hover(planet, CORNER + Vector3.UP * 3e-4 * step, 2.0)
		check(count(await picture()) > 0, "red pixels at step %d" % step)
		check(planet.get_stats().scatter_instances <= 30, "scatter_instances at step %d" % step)
	var image := await settled_picture(planet)
	var nearest_positions: Array[Vector3] = _find_nearest_positions(planet, 4.0).slice(0, 20)
	check_eq(_find_drawn_indices(image, nearest_positions), range(20), "the nearest instances after the move")


func test_small_memory_budget_draws_the_nearest_instances() -> void:
	make_camera()
	var layer := make_layer({"density": 9.0, "scale": 0.1, "cast_shadow": false})
	var planet := make_world([layer], {"builder": null, "chunk_res": 2, "vram_budget_gib": 3e-5})
	hover(planet, CORNER, 2.0)
	var image := await settled_picture(planet)
	var stats := planet.get_stats()
	check(stats.vram_bytes <= 3e-5 * (1 << 30), "vram_bytes is within the budget: %s" % stats)
	check(stats.scatter_instances >= stats.scatter_bytes / 250 and stats.scatter_instances > 20, "filled: %s" % stats)
	check(count(image) > 100, "red pixels: %d" % count(image))
