extends RefCounted

var depth: float


func _init(initial_depth: float):
	depth = initial_depth
