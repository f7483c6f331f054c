extends "tour_guide.gd"
## Flies from orbit to the ground and the sea, and prints the stats.

@export var planet: Celestial
@export var camera: Camera3D
@export var sun: DirectionalLight3D
@export var overlay: CanvasItem


func _go() -> void:
	camera.set_process(false)
	overlay.hide()
	await _shoot("orbit")

	var peak := _highest_place_in_daylight()
	var summit := planet.ground_position(planet.direction_at(peak.x, peak.y))
	var height := summit.distance_to(planet.global_position) - planet.radius
	# Each stop is so many summit heights away and above, and looks at the summit's flank.
	var stops: Dictionary[String, Vector2] = {
		"approach": Vector2(9.0, 5.0), "hills": Vector2(4.0, 0.8), "ground": Vector2(2.6, 0.0)
	}
	for stop: String in stops:
		var away := rad_to_deg(stops[stop].x * height / planet.radius)
		var at := planet.surface_transform(peak.x - away, peak.y, maxf(stops[stop].y * height, 2.0))
		var target := summit - planet.up_at(summit) * height * 0.6
		await _glide(at.looking_at(target, at.basis.y))
		await _shoot(stop)

	planet.lod_colors = true
	overlay.show()
	await _shoot("levels")
	planet.lod_colors = false
	overlay.hide()
	if planet.water:
		await _visit_the_sea(planet.up_at(summit))
	print(JSON.stringify(planet.get_stats(), "  "))


## The coast that is nearest to [param inland], from the beach, from under water, and at sunset.
func _visit_the_sea(inland: Vector3) -> void:
	var sea := _nearest_sea(inland)
	if sea == Vector3.ZERO:
		return
	var daylight := sun.global_basis
	await _glide(_facing_the_sea(inland, sea, 0.0, 2.5, 55.0, -9.0))
	await _shoot("beach")
	await _glide(_facing_the_sea(inland, sea, 4.0, 1.6, 70.0, 12.0))
	await _shoot("underwater")
	await _glide(_facing_the_sea(inland, sea, 0.0, 8.0, 25.0, -4.0))
	sun.global_basis = _facing_the_sea(inland, sea, 0.0, 0.0, 185.0, -1.0).basis
	await _shoot("sunset")
	sun.global_basis = daylight


## The direction of the nearest water that is 5 m deep, or zero.
func _nearest_sea(inland: Vector3) -> Vector3:
	var across := inland.cross(planet.global_basis.y).normalized()
	for angle: int in range(1, 90):
		for bearing: int in range(0, 360, 10):
			var direction := inland.rotated(across.rotated(inland, deg_to_rad(bearing)), deg_to_rad(angle))
			if _depth_at(direction) > 5.0:
				return direction
	return Vector3.ZERO


func _depth_at(direction: Vector3) -> float:
	return planet.radius + planet.water.level - planet.ground_radius_at(direction)


## A place between two directions where the water is [param depth] deep. Angles are degrees.
func _facing_the_sea(
	inland: Vector3, sea: Vector3, depth: float, altitude: float, turn: float, pitch: float
) -> Transform3D:
	var seaward := sea - inland
	for halving: int in 24:
		var middle := (inland + sea).normalized()
		if _depth_at(middle) > depth:
			sea = middle
		else:
			inland = middle
	var basis := Basis.looking_at(seaward.slide(sea), sea).rotated(sea, deg_to_rad(turn))
	return Transform3D(basis.rotated(basis.x, deg_to_rad(pitch)), planet.ground_position(sea) + sea * altitude)


## Latitude and longitude, where the sun is low enough to bring out the relief.
func _highest_place_in_daylight() -> Vector2:
	var directions := PackedVector3Array()
	for latitude: int in range(-45, 46):
		for longitude: int in 360:
			var direction := planet.direction_at(latitude, longitude)
			if absf(direction.dot(sun.global_basis.z) - 0.6) < 0.2:
				directions.append(direction)
	var radii := Array(planet.ground_radii_at(directions))
	return planet.coordinates_of(planet.ground_position(directions[radii.find(radii.max())]))


func _glide(to: Transform3D) -> void:
	var from := camera.global_transform
	for step: int in range(1, 5):
		camera.global_transform = from.interpolate_with(to, step / 4.0)
		await get_tree().process_frame


func _shoot(title: String) -> void:
	planet.settle(60_000)
	await _save_picture(title)
