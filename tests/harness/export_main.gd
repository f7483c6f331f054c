extends Node
## Starts the runner in an exported game. xtask makes this an autoload in a throwaway copy of the project.

const Runner = preload("runner.gd")


func _ready() -> void:
	add_child(Runner.new())
