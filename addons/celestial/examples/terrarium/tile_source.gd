@tool
extends RefCounted
## Map tiles from memory, disk or the server, for several threads. No tile is downloaded twice at once.

const TileCache = preload("tile_cache.gd")
const TILES_IN_MEMORY := 256
const ATTEMPTS := 3
const TIMEOUT_MS := 8000
const MOST_BYTES := 4 * 1024 * 1024
const PNG_END: Array[int] = [0x49, 0x45, 0x4E, 0x44, 0xAE, 0x42, 0x60, 0x82]

var is_stopped := false

var _url: String
var _address: RegExMatch
var _cache: TileCache
var _mutex := Mutex.new()
var _tiles: Dictionary[Vector3i, Tile] = {}
var _in_flight := 0


class Tile:
	var key: Vector3i
	var image: Image
	var error := ""
	## The server has said that it has no such tile.
	var is_absent := false
	var is_done := false


func _init(url: String, cache: TileCache) -> void:
	_url = url
	_cache = cache
	_address = RegEx.create_from_string(r"^(?i)http(s?)://([^/:\s]+)(?::(\d+))?(/\S*)$").search(url)


func tiles_in_flight() -> int:
	return _in_flight


func has_in_memory(key: Vector3i) -> bool:
	_mutex.lock()
	var has: bool = key in _tiles and _tiles[key].is_done
	_mutex.unlock()
	return has


## Blocks. Where the server has no such tile, it gives the finest one above that.
func fetch_or_coarser(key: Vector3i, client: HTTPClient) -> Tile:
	var tile := _fetch(key, client)
	if tile.is_absent and key.z > 0:
		return fetch_or_coarser(Vector3i(key.x >> 1, key.y >> 1, key.z - 1), client)
	return tile


func _fetch(key: Vector3i, client: HTTPClient) -> Tile:
	_mutex.lock()
	var is_new := key not in _tiles
	var tile: Tile = Tile.new() if is_new else _tiles[key]
	# A dictionary keeps its order, so the first key is the one used longest ago.
	_tiles.erase(key)
	_tiles[key] = tile
	if _tiles.size() > TILES_IN_MEMORY:
		_tiles.erase(_tiles.keys()[0])
	_mutex.unlock()
	if is_new:
		tile.key = key
		_load(tile, client)
		tile.is_done = true
		# The network may be back by the time that this is asked for again.
		if not tile.image and not tile.is_absent:
			_mutex.lock()
			_tiles.erase(key)
			_mutex.unlock()
	while not tile.is_done:
		OS.delay_msec(2)
	return tile


func _load(tile: Tile, client: HTTPClient) -> void:
	if not _address or not ("{z}" in _url and "{x}" in _url and "{y}" in _url):
		tile.error = "its `url` must begin with http:// or https://, and have {z}, {x} and {y} in its path"
		return
	var path := _address.get_string(4).format({"z": tile.key.z, "x": tile.key.x, "y": tile.key.y})
	var name := (_url + path).md5_text()
	tile.image = _decode(_cache.read(name))
	if tile.image:
		return
	_count(1)
	for attempt: int in ATTEMPTS:
		var bytes := _download(tile, path, client)
		tile.image = _decode(bytes)
		if tile.image:
			_cache.write(name, bytes)
		if tile.image or tile.is_absent or is_stopped:
			break
		client.close()
		OS.delay_msec(50 * attempt)
	_count(-1)


func _count(change: int) -> void:
	_mutex.lock()
	_in_flight += change
	_mutex.unlock()


func _download(tile: Tile, path: String, client: HTTPClient) -> PackedByteArray:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS
	var host := _address.get_string(2)
	tile.error = "%s did not send a whole PNG in time" % host
	if client.get_status() != HTTPClient.STATUS_CONNECTED:
		var port := _address.get_string(3).to_int() if _address.get_string(3) else -1
		client.connect_to_host(host, port, TLSOptions.client() if _address.get_string(1) else null)
	_poll_while(client, [HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING], deadline)
	if client.get_status() != HTTPClient.STATUS_CONNECTED:
		tile.error = "%s cannot be reached" % host
		return PackedByteArray()
	client.request(HTTPClient.METHOD_GET, path, PackedStringArray())
	_poll_while(client, [HTTPClient.STATUS_REQUESTING], deadline)
	var code := client.get_response_code() if client.has_response() else 0
	var bytes := PackedByteArray()
	while client.get_status() == HTTPClient.STATUS_BODY and bytes.size() < MOST_BYTES and _has_time(deadline):
		var chunk := client.read_response_body_chunk()
		bytes.append_array(chunk)
		if chunk.is_empty():
			OS.delay_msec(1)
	if code != HTTPClient.RESPONSE_OK and code != 0:
		tile.error = "%s answered with HTTP status %d" % [host, code]
	tile.is_absent = code in [HTTPClient.RESPONSE_NOT_FOUND, HTTPClient.RESPONSE_NO_CONTENT]
	return bytes if code == HTTPClient.RESPONSE_OK else PackedByteArray()


func _poll_while(client: HTTPClient, states: Array[int], deadline: int) -> void:
	while client.get_status() in states and _has_time(deadline):
		client.poll()
		OS.delay_msec(1)


func _has_time(deadline: int) -> bool:
	return not is_stopped and Time.get_ticks_msec() < deadline


static func _decode(bytes: PackedByteArray) -> Image:
	# The decoder would print an error for each download that was cut short.
	var image := Image.new()
	if bytes.size() < 8 or bytes.slice(-8) != PackedByteArray(PNG_END) or image.load_png_from_buffer(bytes) != OK:
		return null
	return image if mini(image.get_width(), image.get_height()) >= 2 else null
