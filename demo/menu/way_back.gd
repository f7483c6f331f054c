extends CanvasLayer
## A button that returns to the menu. It sits beside a demo, so that no demo needs to know of the menu.

const MENU := "res://demo/menu.tscn"


func _ready() -> void:
	var key := InputEventKey.new()
	key.keycode = KEY_F1
	var button := Button.new()
	button.text = "F1: menu"
	button.focus_mode = Control.FOCUS_NONE
	button.shortcut = Shortcut.new()
	button.shortcut.events = [key]
	button.pressed.connect(_return)
	add_child(button)
	button.set_anchors_and_offsets_preset(Control.PRESET_TOP_RIGHT, Control.PRESET_MODE_MINSIZE, 8)


func _return() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	get_tree().change_scene_to_file(MENU)
	queue_free()
