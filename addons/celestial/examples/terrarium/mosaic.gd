@tool
extends RefCounted
## Where a request's directions fall on a Web Mercator map, and their heights there.

const TileSource = preload("tile_source.gd")
const MOST_TILES := 9
## The sine of the latitude at which the map ends.
const MAP_EDGE := 0.99627

## The zoom whose pixels are about as far apart as the request's samples.
var zoom := 0

# Each from 0 to 1 across the map, in doubles.
var _east := PackedFloat64Array()
var _south := PackedFloat64Array()


func _init(request: CelestialBakeRequest, max_zoom: int) -> void:
	for direction: Vector3 in request.dirs:
		_east.append(0.5 + atan2(direction.x, direction.z) / TAU)
		_south.append(0.5 - atanh(clampf(direction.y, -MAP_EDGE, MAP_EDGE)) / TAU)
	var north := minf(absf(request.dirs[request.dirs.size() >> 1].y), MAP_EDGE)
	var pixels := TAU * request.radius * sqrt(1.0 - north * north) / request.spacing
	zoom = clampi(ceili(log(pixels / 256.0) / log(2.0)), 0, max_zoom)
	while tiles_at(zoom).size() > MOST_TILES:
		zoom -= 1


## As x, y and zoom.
func tiles_at(level: int) -> Array[Vector3i]:
	var found: Dictionary[Vector3i, bool] = {}
	for index: int in _east.size():
		found[_tile_of(index, level)] = true
	return found.keys()


func heights(level: int, tiles: Dictionary[Vector3i, TileSource.Tile], scale: float) -> PackedFloat32Array:
	var result := PackedFloat32Array()
	for index: int in _east.size():
		var tile := tiles[_tile_of(index, level)]
		var count := 1 << tile.key.z
		var within := Vector2(_east[index] * count - tile.key.x, _south[index] * count - tile.key.y)
		result.append(scale * _height_in(tile.image, within))
	return result


func _tile_of(index: int, level: int) -> Vector3i:
	var count := 1 << level
	return Vector3i(mini(int(_east[index] * count), count - 1), mini(int(_south[index] * count), count - 1), level)


# In a tile's outer half pixel the slope goes on, so that two tiles meet without needing each other.
static func _height_in(image: Image, within: Vector2) -> float:
	var at := within * Vector2(image.get_size()) - Vector2(0.5, 0.5)
	var pixel := Vector2i(at.floor()).clamp(Vector2i.ZERO, image.get_size() - Vector2i(2, 2))
	var share := at - Vector2(pixel)
	var upper := image.get_pixel(pixel.x, pixel.y).lerp(image.get_pixel(pixel.x + 1, pixel.y), share.x)
	var lower := image.get_pixel(pixel.x, pixel.y + 1).lerp(image.get_pixel(pixel.x + 1, pixel.y + 1), share.x)
	var color := upper.lerp(lower, share.y)
	return (color.r * 256.0 + color.g + color.b / 256.0) * 255.0 - 32768.0
