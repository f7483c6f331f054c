extends SceneTree
## Prints the device that Godot renders with, for `--gpu`.

const HARDWARE_TYPES = [
	RenderingDevice.DEVICE_TYPE_DISCRETE_GPU,
	RenderingDevice.DEVICE_TYPE_INTEGRATED_GPU,
	RenderingDevice.DEVICE_TYPE_VIRTUAL_GPU,
]


func _initialize() -> void:
	var device := {
		"name": RenderingServer.get_video_adapter_name(),
		"driver": RenderingServer.get_current_rendering_driver_name(),
		"is_hardware": RenderingServer.get_video_adapter_type() in HARDWARE_TYPES,
	}
	print("DEVICE ", JSON.stringify(device))
	quit()
