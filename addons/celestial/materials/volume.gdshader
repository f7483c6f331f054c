// The built-in look of a volume. To start a shader of your own, see docs/volumes.md.
shader_type spatial;

#define CELESTIAL_NO_LAYERS
#include "res://addons/celestial/materials/volume.gdshaderinc"
#include "res://addons/celestial/materials/look.gdshaderinc"
