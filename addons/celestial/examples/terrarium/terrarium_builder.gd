@tool
extends CelestialBuilder
## Streams real elevation from a server of Terrarium map tiles: coarse first, then refined.
##
## Give it the [member url] of a server whose terms allow your use. Until then the planet is level.

const Streamer = preload("streamer.gd")
const TileCache = preload("tile_cache.gd")
const TileSource = preload("tile_source.gd")
const EARTH_RADIUS := 6_371_000.0

## With [code]{z}[/code], [code]{x}[/code] and [code]{y}[/code] where a tile's numbers go.
@export var url := ""
## The finest zoom that the server has.
@export_range(0, 20) var max_zoom := 15
## At 1, heights are in the same proportion to the radius as on Earth.
@export_range(0.0, 50.0, 0.1, "or_greater") var exaggeration := 1.0
@export var cache_folder := "user://terrarium_tiles"
## The tiles used longest ago are deleted to keep within this.
@export_range(0.0, 4096.0, 1.0, "or_greater", "suffix:MiB") var cache_size := 256.0

var _streamer: Streamer
var _streamer_settings := []


## The tiles that are being downloaded now.
func tiles_in_flight() -> int:
	return _streamer.source.tiles_in_flight() if _streamer else 0


## Whether chunks that have coarse ground are still waiting for finer.
func is_refining() -> bool:
	return _streamer != null and _streamer.is_busy()


func _bake_requested(requests: Array[CelestialBakeRequest]) -> void:
	if url.strip_edges().is_empty():
		for request: CelestialBakeRequest in requests:
			var level := PackedFloat32Array()
			level.resize(request.dirs.size())
			request.submit(level)
		return
	var settings := [url.strip_edges(), cache_folder, cache_size]
	if settings != _streamer_settings:
		if _streamer:
			_streamer.stop()
		_streamer_settings = settings
		var cache := TileCache.new(cache_folder, int(cache_size * 1024 * 1024))
		_streamer = Streamer.new(TileSource.new(url.strip_edges(), cache))
	for request: CelestialBakeRequest in requests:
		_streamer.add(request, max_zoom, exaggeration * request.radius / EARTH_RADIUS)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _streamer:
		_streamer.stop()
