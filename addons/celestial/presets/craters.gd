@tool
extends CelestialBuilder
## Craters of many sizes over pale highlands and dark plains. As a script, it works in every renderer.

## A crater's radius, and where its apron ends, in cells of the noise that places it.
const RIM := 0.3
const APRON := 0.55

@export var random_seed := 1
## Metres from the floor of the largest craters to their rims. About a twentieth of the radius suits.
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:m") var depth := 26.0
## Each size of crater is less than half the one before.
@export_range(1, 10) var sizes := 6
@export var highland_color := Color(0.6, 0.59, 0.57)
@export var plain_color := Color(0.36, 0.36, 0.38)


func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
	var cells := FastNoiseLite.new()
	cells.seed = random_seed
	cells.noise_type = FastNoiseLite.TYPE_CELLULAR
	cells.fractal_type = FastNoiseLite.FRACTAL_NONE
	cells.frequency = 2.0
	var land := _land()
	var heights := PackedFloat32Array()
	for direction: Vector3 in dirs:
		var height := 0.5 * land.get_noise_3dv(direction)
		var scale := 1.0
		for size: int in sizes:
			var away := cells.get_noise_3dv(direction * scale) + 1.0
			if away < APRON:
				var bowl := maxf(away * away / (RIM * RIM) - 0.75, -0.55)
				var apron := 0.25 * pow((APRON - away) / (APRON - RIM), 3.0)
				height += lerpf(bowl, apron, smoothstep(RIM - 0.04, RIM + 0.02, away)) / scale
			scale *= 2.3
		heights.append(height * depth)
	return heights


func _color(dirs: PackedVector3Array, heights: PackedFloat32Array) -> PackedColorArray:
	var land := _land()
	var colors := PackedColorArray()
	for index: int in dirs.size():
		var level := land.get_noise_3dv(dirs[index]) + 0.4 * heights[index] / maxf(depth, 0.001)
		colors.append(plain_color.lerp(highland_color, smoothstep(-0.4, 0.15, level)))
	return colors


func _land() -> FastNoiseLite:
	var land := FastNoiseLite.new()
	land.seed = random_seed
	land.frequency = 1.1
	land.fractal_octaves = 8
	return land
