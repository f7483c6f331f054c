extends Node3D
## Starts the player beside the ship, and moves them in and out of it.

const Ship = preload("ship.gd")
const Walker = preload("walker.gd")
const BOARDING_DISTANCE := 12.0

@export var planet: Celestial
@export var walker: Walker
@export var ship: Ship
## Only a large planet needs one.
@export var origin: CelestialOrigin
## Latitude and longitude.
@export var start := Vector2.ZERO
@export var heading := 0.0


func _ready() -> void:
	# Between planets there is no down.
	PhysicsServer3D.area_set_param(get_world_3d().space, PhysicsServer3D.AREA_PARAM_GRAVITY, 0.0)
	if origin:
		origin.recenter(planet.surface_transform(start.x, start.y).origin)
	walker.global_transform = planet.surface_transform(start.x, start.y, 0.1, heading)
	var pad := planet.geodetic_of(walker.to_global(Vector3(3.5, 0.0, -9.0)))
	ship.global_transform = planet.surface_transform(pad[0], pad[1], 1.6, heading + 50.0)
	_hand_control_to(walker, walker.camera)


func _exit_tree() -> void:
	var usual: float = ProjectSettings.get_setting("physics/3d/default_gravity")
	PhysicsServer3D.area_set_param(get_world_3d().space, PhysicsServer3D.AREA_PARAM_GRAVITY, usual)
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	var key := event as InputEventKey
	if key and key.pressed and not key.echo:
		if key.physical_keycode == KEY_F:
			board_or_leave()
		elif key.physical_keycode == KEY_ESCAPE:
			Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func board_or_leave() -> void:
	var below := ship.nearest_planet()
	if not ship.is_piloted and walker.global_position.distance_to(ship.global_position) < BOARDING_DISTANCE:
		_hand_control_to(ship, ship.camera)
	elif ship.is_piloted and below.altitude_at(ship.global_position) < BOARDING_DISTANCE:
		var door := below.geodetic_of(ship.to_global(Vector3(-4.0, 0.0, 0.0)))
		walker.global_transform = below.surface_transform(door[0], door[1], 0.1)
		_hand_control_to(walker, walker.camera)


func _hand_control_to(body: Node3D, camera: Camera3D) -> void:
	ship.is_piloted = body == ship
	# This also takes its body out of the physics.
	walker.process_mode = Node.PROCESS_MODE_DISABLED if ship.is_piloted else Node.PROCESS_MODE_INHERIT
	camera.make_current()
	if origin:
		origin.target = body
