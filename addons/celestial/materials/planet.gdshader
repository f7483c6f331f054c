// The built-in look of a planet. To start a shader of your own, see docs/materials.md.
shader_type spatial;

#include "res://addons/celestial/materials/planet.gdshaderinc"
#include "res://addons/celestial/materials/look.gdshaderinc"
