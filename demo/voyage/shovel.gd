extends Node
## Digs and fills where a camera looks, and saves and loads what was dug.
##
## Add it as a child of the camera. It works on every planet in the scene.

const REACH := 25.0
const SECONDS_BETWEEN_BITES := 0.12

@export var radius := 1.5

## Cubic metres dug out, less what was put back.
var carried := 0.0

var _wait := 0.0
var _label := Label.new()
var _planets: Array[Celestial] = []

@onready var _camera: Camera3D = get_parent()


func _init() -> void:
	add_child(_label)


func _ready() -> void:
	_planets.assign(get_tree().root.find_children("*", "Celestial", true, false))
	for planet: Celestial in _planets:
		planet.edits.applied.connect(_on_applied.bind(planet.edits))
	_label.set_anchors_preset(Control.PRESET_CENTER)
	_label.grow_horizontal = Control.GROW_DIRECTION_BOTH
	_label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_label.position.y -= 12.0
	_say("")


func _process(delta: float) -> void:
	_wait -= delta
	_label.visible = _camera.current
	var digs := Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)
	var is_held := digs or Input.is_mouse_button_pressed(MOUSE_BUTTON_RIGHT)
	if Input.mouse_mode != Input.MOUSE_MODE_CAPTURED:
		# The click that captures the mouse is no dig.
		_wait = 0.3
	elif is_held and _wait <= 0.0:
		_wait = SECONDS_BETWEEN_BITES
		bite(digs)


func _unhandled_input(event: InputEvent) -> void:
	# All that one press of a button does is one step of undo.
	if event is InputEventMouseButton:
		for planet: Celestial in _planets:
			planet.edits.begin_stroke()
	var key := event as InputEventKey
	if key and key.pressed and not key.echo:
		match key.physical_keycode:
			KEY_Z:
				undo()
			KEY_K:
				save_all()
			KEY_L:
				load_all()


func _notification(what: int) -> void:
	if what == NOTIFICATION_DISABLED:
		_label.hide()


func bite(digs: bool) -> void:
	for planet: Celestial in _planets:
		var hit := planet.raycast(_camera.global_position, _camera.to_global(Vector3.FORWARD * REACH))
		if hit and digs:
			planet.dig(hit.position + hit.normal * 0.5 * radius, radius)
		elif hit and _camera.global_position.distance_to(hit.position) > 2.0 * radius:
			planet.fill(hit.position - hit.normal * 0.5 * radius, radius)


func undo() -> void:
	var height := func(planet: Celestial) -> float: return absf(planet.altitude_at(_camera.global_position))
	_planets.sort_custom(func(a: Celestial, b: Celestial) -> bool: return height.call(a) < height.call(b))
	_say("Undone" if _planets[0].edits.undo() else "Nothing to undo")


func save_all() -> void:
	var saves := func(planet: Celestial) -> bool: return planet.edits.save_to_file(path_of(planet)) == OK
	_say("Saved" if _planets.all(saves) else "Could not save")


func load_all() -> void:
	var loads := func(planet: Celestial) -> bool:
		return FileAccess.file_exists(path_of(planet)) and planet.edits.load_from_file(path_of(planet)) == OK
	_say("Loaded" if _planets.all(loads) else "There is no save to load")


func path_of(planet: Celestial) -> String:
	return "user://%s_%s.edits" % [planet.owner.name.to_snake_case(), planet.name.to_snake_case()]


func _on_applied(ticket: int, edits: CelestialEdits) -> void:
	var result := edits.get_result(ticket)
	for amount: float in result.removed.values():
		carried += amount
	for amount: float in result.added.values():
		carried -= amount
	_say("%.0f m³" % carried)


func _say(text: String) -> void:
	_label.text = "+\n" + text
