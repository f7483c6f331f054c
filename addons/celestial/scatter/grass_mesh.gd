@tool
extends "shape.gd"
## A tuft of grass, knee high. Its colours are shades of grey, for the material to tint.


func _build() -> void:
	for blade: int in 7 if is_far else 22:
		var root := _level(blade * 2.4) * 0.42 * sqrt(_random.randf())
		var bend := _level(_random.randf() * TAU)
		var height := _random.randf_range(0.2, 0.5)
		var tip := root + Vector3.UP * height + (bend * _random.randf_range(0.2, 0.7) + root * 0.5) * height
		var across := bend.cross(Vector3.UP) * (0.04 if is_far else 0.013)
		var shade := _random.randf_range(0.72, 1.0)
		var knee := root.lerp(tip, 0.3) + Vector3.UP * height * 0.3
		root.y = -0.06
		var points: Array[Vector3] = [root - across, tip, root + across]
		if not is_far:
			points = [root, knee - across, knee + across, knee - across, tip, knee + across]
		for point: Vector3 in points:
			var light := shade * lerpf(0.55, 1.0, clampf(point.y / height, 0.0, 1.0))
			# Blades are lit as the ground under them is, or a meadow would sparkle.
			_add(point, Vector3.UP + bend * 0.3, Color(light, light, light))
