extends "res://tests/harness/suite.gd"
## A short run of `cargo xtask soak`.

const RUNS = ["headless", "validation"]
const Game = preload("soak/game.gd")


func test_random_games_go_wrong_nowhere():
	for game_seed in [1, 2, 3, 45] if run == "headless" else [4]:
		var game: Game = add(Game.new())
		check_eq(await game.play(game_seed, 150 if run == "headless" else 40), [], "seed %d" % game_seed)
		game.free()
	# Godot's own copy of the depth buffer does this, for any material that reads it.
	_harness_errors.consume("format (VK_FORMAT_R32_SFLOAT). Any loads or stores")
