extends Node
## Terrarium tiles on loopback. A tile is level, at 100 m for each zoom.

var port := 0
var paths := []
var delay_ms := 0
## Zooms from this one on get a 404.
var absent_from := 99
## The first request for each tile is cut off: before its head if its x is even, else in its body.
var drops_first := false

var _server := TCPServer.new()
var _peers := []


func _init():
	_server.listen(0, "127.0.0.1")
	port = _server.get_local_port()


func _process(_delta):
	while _server.is_connection_available():
		_peers.append({"stream": _server.take_connection(), "head": "", "due": 0})
	_peers = _peers.filter(_serve)


func _serve(peer: Dictionary) -> bool:
	var stream: StreamPeerTCP = peer.stream
	stream.poll()
	if stream.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	if stream.get_available_bytes() > 0:
		peer.head += stream.get_string(stream.get_available_bytes())
		peer.due = Time.get_ticks_msec() + delay_ms
	if not peer.head.ends_with("\r\n\r\n") or Time.get_ticks_msec() < peer.due:
		return true
	var path: String = peer.head.split(" ")[1]
	var is_dropped := drops_first and path not in paths
	var zoom := int(path.split("/")[1])
	paths.append(path)
	peer.head = ""
	var tile := Image.create_empty(256, 256, false, Image.FORMAT_RGB8)
	tile.fill(Color8((32768 + 100 * zoom) >> 8, (32768 + 100 * zoom) & 255, 0))
	var body := tile.save_png_to_buffer() if zoom < absent_from else "none".to_utf8_buffer()
	var status := "200 OK" if zoom < absent_from else "404 Not Found"
	var reply := ("HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n" % [status, body.size()]).to_utf8_buffer() + body
	if not is_dropped or int(path.split("/")[2]) % 2:
		stream.put_data(reply.slice(0, -2) if is_dropped else reply)
	return not is_dropped
