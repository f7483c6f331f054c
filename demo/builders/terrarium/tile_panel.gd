extends VBoxContainer
## Takes the URL of a tile server, and shows how the downloads are going.

const TerrariumBuilder = preload("res://addons/celestial/examples/terrarium/terrarium_builder.gd")

@export var planet: Celestial

@onready var _builder: TerrariumBuilder = planet.builder
@onready var _field: LineEdit = $Url
@onready var _status: Label = $Status


func _ready() -> void:
	_field.text = _builder.url
	_field.text_submitted.connect(_use_url)
	_field.editing_toggled.connect(_hold_camera)


func _process(_delta: float) -> void:
	if _builder.url.is_empty():
		_status.text = "Enter the URL of a Terrarium tile server whose terms allow your use."
		return
	_status.text = "%d tiles in flight" % _builder.tiles_in_flight()
	if planet.get_stats().failed > 0:
		_status.text += ". Some chunks have failed: see the Output panel or the terminal."


func _use_url(url: String) -> void:
	_builder.url = url.strip_edges()
	_field.release_focus()


# The camera reads the keyboard itself, and would fly off as the URL is typed.
func _hold_camera(is_typing: bool) -> void:
	get_viewport().get_camera_3d().set_process(not is_typing)
