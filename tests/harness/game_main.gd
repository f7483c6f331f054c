extends SceneTree
## Starts the runner in a game.

const Runner = preload("runner.gd")


func _initialize() -> void:
	root.add_child(Runner.new())
