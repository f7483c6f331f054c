@tool
extends CelestialBuilder
## Mesas from a noise, a curve and a gradient. Edit any of them and the planet follows.

@export var noise: FastNoiseLite
## From the noise, 0 to 1, to a share of [member height].
@export var profile: Curve
## From the lowest ground to the highest.
@export var colors: Gradient
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:m") var height := 40.0


func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
	var heights := PackedFloat32Array()
	heights.resize(dirs.size())
	if noise and profile:
		for index: int in dirs.size():
			heights[index] = height * profile.sample(0.5 + noise.get_noise_3dv(dirs[index]))
	return heights


func _color(dirs: PackedVector3Array, heights: PackedFloat32Array) -> PackedColorArray:
	var result := PackedColorArray()
	result.resize(heights.size())
	result.fill(Color.WHITE)
	if noise and colors and height > 0.0:
		for index: int in heights.size():
			# Patches of darker ground, so that the level tops are not all one colour.
			var patch := noise.get_noise_3dv(dirs[index] * 14.0)
			result[index] = colors.sample(heights[index] / height + 0.2 * patch).darkened(0.1 + 0.2 * patch)
	return result
