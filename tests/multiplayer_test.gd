extends "res://tests/support/dig_suite.gd"
## A server and its clients, each with a planet and a multiplayer API of its own, over ENet or WebSocket on loopback.
##
## Each is polled by hand, so a test can hold back what one of them receives.

const RUNS = ["headless"]
const LOOPBACK = "127.0.0.1"

var _games: Array[Game] = []
var _port := 0
var _uses_websocket := false


class Game:
	var root := Node.new()
	var api := SceneMultiplayer.new()
	var planet := Celestial.new()
	var sync := CelestialEditSync.new()
	var is_deaf := false


func _game() -> Game:
	var game := Game.new()
	add(game.root)
	get_tree().set_multiplayer(game.api, game.root.get_path())
	game.planet.name = "Planet"
	game.planet.builder = null
	game.planet.position.y = -1000.0
	game.sync.name = "Sync"
	game.planet.add_child(game.sync)
	game.root.add_child(game.planet)
	_games.append(game)
	return game


func _host() -> Game:
	get_tree().multiplayer_poll = false
	var game := _game()
	if _uses_websocket:
		var peer := WebSocketMultiplayerPeer.new()
		_port = _find_free_tcp_port()
		check_eq(peer.create_server(_port, LOOPBACK), OK, "hosting")
		game.api.multiplayer_peer = peer
	else:
		var peer := ENetMultiplayerPeer.new()
		peer.set_bind_ip(LOOPBACK)
		check_eq(peer.create_server(0), OK, "hosting")
		_port = peer.host.get_local_port()
		game.api.multiplayer_peer = peer
	return game


func _find_free_tcp_port() -> int:
	var listener := TCPServer.new()
	listener.listen(0, LOOPBACK)
	var port := listener.get_local_port()
	listener.stop()
	return port


func _join(game := _game()) -> Game:
	if _uses_websocket:
		var peer := WebSocketMultiplayerPeer.new()
		check_eq(peer.create_client("ws://%s:%d" % [LOOPBACK, _port]), OK, "joining")
		game.api.multiplayer_peer = peer
	else:
		var peer := ENetMultiplayerPeer.new()
		peer.set_bind_ip(LOOPBACK)
		check_eq(peer.create_client(LOOPBACK, _port), OK, "joining")
		game.api.multiplayer_peer = peer
	return game


func _run(count: int) -> void:
	for frame in count:
		for game in _games:
			if not game.is_deaf:
				game.api.poll()
		await frames(1)


func _agree(what: String) -> void:
	var is_in_step := func(game: Game):
		return game.sync.is_synchronized() and game.planet.edits.content_hash() == _games[0].planet.edits.content_hash()
	await _run(8)
	for frame in 2000:
		if _games.all(is_in_step):
			break
		await _run(1)
	check(_games.all(is_in_step), "equal hashes " + what)


func _end() -> void:
	for game in _games:
		game.api.multiplayer_peer.close()
		get_tree().set_multiplayer(null, game.root.get_path())
	_games.clear()
	_uses_websocket = false
	get_tree().multiplayer_poll = true


func test_all_agree_after_concurrent_digging_delays_a_late_join_and_a_rejoin():
	var server := _host()
	for index in 6000:
		server.planet.dig(Vector3(100 + index % 80, -5, index / 80.0), 1.0)
	var first := _join()
	await _agree("after joining")
	var second := _game()
	second.planet.dig(Vector3.ZERO, 30.0)
	await frames(1)
	_join(second)
	await _agree("after a late join with other edits")
	listen(first.planet.edits)
	var random := RandomNumberGenerator.new()
	random.seed = 7
	for frame in 60:
		for game in _games:
			game.is_deaf = random.randf() < (0.8 if game.is_deaf else 0.3)
			var spot := Vector3(random.randfn(0, 3), random.randfn(0, 1), random.randfn(0, 3))
			game.planet.call("dig" if random.randf() < 0.6 else "fill", spot, 2.0)
		await _run(1)
	for game in _games:
		game.is_deaf = false
	await _agree("after digging at once")
	check(server.planet.edits.size() == 6180 and verdicts == range(1, 61), "every edit applied once")
	check_eq(floor_at(second.planet, 1.0), floor_at(server.planet, 1.0), "the same ground")

	first.planet.dig(Vector3.ZERO, 5.0)
	await frames(1)
	first.api.multiplayer_peer.close()
	await _run(3)
	check(verdicts[-1] == -61 and "connection" in reasons[-1], "an edit with no answer is rolled back")
	server.planet.edits.undo()
	second.planet.dig(Vector3(0, -5, 0), 3.0)
	_join(first)
	await _agree("after a rejoin")
	server.planet.edits.reset()
	await _agree("after a reset")
	check_eq(second.planet.edits.size(), 0, "edits after a reset")
	_end()


func test_all_agree_over_websocket_too():
	_uses_websocket = true
	await test_all_agree_after_concurrent_digging_delays_a_late_join_and_a_rejoin()


func test_edits_that_compress_badly_cross_either_transport_in_both_directions():
	for uses_websocket in [false, true]:
		_uses_websocket = uses_websocket
		var server := _host()
		server.sync.max_edits_per_second = 1e6
		_dig_rotated_boxes(server.planet, 6000)
		var client := _join()
		await _agree("after a late join")
		# Neither end reads for a while, as on a slow link.
		for game in [server, client]:
			var other: Game = client if game == server else server
			game.is_deaf = true
			_dig_rotated_boxes(other.planet, 3000)
			await _run(30)
			game.is_deaf = false
			await _agree("after a burst")
		check_eq(client.planet.edits.size(), 12_000, "edits")
		_end()


func _dig_rotated_boxes(planet: Celestial, count: int) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = count + planet.edits.size()
	var brush := make_brush({"mode": CelestialBrush.MODE_REMOVE, "shape": CelestialBrush.SHAPE_BOX})
	for index in count:
		var offset := Vector3(random.randf(), random.randf(), random.randf())
		brush.size = Vector3.ONE + offset
		planet.apply_brush(brush, Transform3D(Basis.from_euler(offset), offset * 100.0))


func test_applied_is_emitted_only_on_the_peer_that_made_the_edit():
	var server := _host()
	var client := _join()
	var observer := _join()
	await _agree("at first")
	var inventories := [0.0, 0.0, 0.0]
	for index in 3:
		var planet: Celestial = [server, client, observer][index].planet
		planet.edits.applied.connect(func(ticket): inventories[index] += planet.edits.get_result(ticket).removed[0])
	client.planet.dig(Vector3(0, -10, 0), 2.0)
	server.planet.dig(Vector3(20, -10, 0), 1.0)
	await _agree("after digging")
	check_eq(inventories.map(roundi), [4, 34, 0], "cubic meters of the server, the client and an observer")
	_end()


func test_a_client_sees_its_edit_at_once_and_loses_it_if_refused():
	var server := _host()
	var client := _join()
	await _agree("at first")
	listen(client.planet.edits)
	server.is_deaf = true
	client.planet.dig(Vector3.ZERO, 40.0)
	client.planet.dig(Vector3(60, 0, 0), 3.0)
	await _run(2)
	check(floor_at(client.planet, 0.0) < -39.0 and verdicts.is_empty(), "it shows before the server answers")
	server.is_deaf = false
	await _agree("after a refusal")
	check(verdicts == [-1, 2] and "larger" in reasons[0], str(reasons))
	check_near(floor_at(client.planet, 0.0), 0.0, 0.01, "rolled back")

	server.sync.max_edits_per_second = 5.0
	for index in 30:
		client.planet.dig(Vector3(index, 0, 0), 1.0)
	await _agree("after a flood")
	check(server.planet.edits.size() in [5, 6] and "rate" in reasons[-1], "%d edits" % server.planet.edits.size())

	var before := server.planet.edits.content_hash()
	check(not client.planet.edits.undo(), "a client does not undo by itself")
	client.planet.edits.reset()
	check_eq(client.planet.edits.from_bytes(CelestialEdits.new().to_bytes()), ERR_UNAUTHORIZED, "loading on a client")
	expect_error("only the server")
	await _agree("after a client's undo")
	check_eq(server.planet.edits.content_hash(), before, "only the server may undo or reset")
	_end()


func test_the_filter_decides_and_the_server_learns_what_a_client_mined():
	var server := _host()
	var client := _join()
	var mined := {}
	server.sync.request_applied.connect(func(peer, ticket): mined[peer] = server.planet.edits.get_result(ticket).removed)
	server.sync.filter = func(_peer: int, request: Dictionary):
		if request.kind == "edit" and request.position.x > 0.0:
			return "that is the temple"
		return request.allowed or request.kind == "undo"
	await _agree("at first")
	listen(client.planet.edits)
	client.planet.dig(Vector3(10, 0, 0), 2.0)
	client.planet.dig(Vector3(-10, -10, 0), 2.0)
	await _agree("after the filter")
	check(verdicts == [-1, 2] and reasons == ["that is the temple"], str(reasons))
	check_near(mined[client.api.get_unique_id()][0], 33.5, 0.4, "what the client mined")
	client.planet.edits.undo()
	await _agree("after an allowed undo")
	check_eq(server.planet.edits.size(), 0, "edits")
	_end()


func test_clients_follow_a_server_that_loads_its_level_again_or_takes_other_edits():
	var server := _host()
	var client := _join()
	server.planet.dig(Vector3.ZERO, 2.0)
	await _agree("at first")
	server.root.remove_child(server.planet)
	server.root.add_child(server.planet)
	server.planet.dig(Vector3.ONE, 2.0)
	await _agree("after the level is back")
	server.planet.edits = CelestialEdits.new()
	await _agree("after other edits")
	client.planet.dig(Vector3.ZERO, 1.0)
	await _agree("after a client's dig")
	check_eq(server.planet.edits.size(), 1, "edits")
	server.sync.filter = func(_peer, _request): pass
	client.planet.dig(Vector3.ZERO, 1.5)
	await _agree("after a filter that says nothing")
	expect_error("filter must take")
	_end()


func test_malformed_packets_are_dropped():
	var server := _host()
	var faulty := _join()
	var other := _join()
	server.planet.dig(Vector3.ZERO, 2.0)
	await _agree("at first")
	var refused := []
	for game in [server, other]:
		game.sync.request_refused.connect(func(_peer, _reason): refused.append(game))
	var huge := PackedByteArray([2, 1])
	huge.resize(100_000)
	var packets := [PackedByteArray([2]), PackedByteArray([9, 0, 0, 0]), huge, "text", 7, null]
	packets.append(PackedByteArray([2, 1, 255, 255, 255, 255, 255, 255, 255, 255, 127]))
	for packet in packets:
		faulty.sync.rpc("_hear", packet)
	for frame in 500:
		if refused.size() < 2 * packets.size():
			await _run(1)
	check(refused.count(server) == packets.size() and refused.count(other) == packets.size(), "each is dropped")
	other.planet.dig(Vector3.ONE, 2.0)
	await _agree("after malformed packets")
	check_eq(server.planet.edits.size(), 2, "edits")
	_end()
