extends SceneTree
## Plays one game after another, each as a new scene. The user arguments are SECONDS and SEED.

const Game = preload("game.gd")
const MOVES = 150


func _initialize():
	var arguments := OS.get_cmdline_user_args()
	var deadline := Time.get_ticks_msec() + 1000 * int(arguments[0])
	var memory := []
	var objects := []
	while memory.is_empty() or Time.get_ticks_msec() < deadline:
		var game := Game.new()
		change_scene_to_node(game)
		await scene_changed
		var game_seed := int(arguments[1]) + memory.size()
		for fault in await game.play(game_seed, MOVES):
			push_error("Seed %d: %s" % [game_seed, fault])
		unload_current_scene()
		await create_timer(0.3).timeout
		memory.append(_resident_mebibytes())
		objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
		print("Seed %d: %d MiB, %d objects" % [game_seed, memory[-1], objects[-1]])
	_check_flat(memory, 64.0, "MiB of memory")
	_check_flat(objects, 16.0, "objects")
	quit()


## Caches fill in the first games, and an allocator gives memory back unevenly.
func _check_flat(readings: Array, slack: float, what: String) -> void:
	var quarter := readings.size() >> 2
	if quarter > 1 and readings.slice(-quarter).min() > readings.slice(quarter, 2 * quarter).max() + slack:
		push_error("%s keep growing: %s" % [what, readings])


## The engine's own count leaves out what Rust allocates, so the system's is used where there is one.
func _resident_mebibytes() -> float:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return int(file.get_line().split(" ")[1]) / 256.0 if file else OS.get_static_memory_usage() / 1048576.0
