// Dug chunks, for planet.gdshaderinc. Each has a mesh of its own, and wears the planet's material.
//
// VERTEX is the place in the chunk's cells, and a code: 1, plus 1 off the heightfield, plus twice the
// side whose seam the vertex closes, plus 32 times the slot. The heightfield's own mesh has a code of 0.
// Off the heightfield, CUSTOM0 and CUSTOM1 add up to the position, and end in the height and the material.
#ifndef CELESTIAL_DUG
#define CELESTIAL_DUG

#include "res://addons/celestial/materials/frame.gdshaderinc"

// The colour and the normal, each times the share of the baked one that it replaces, which is in w.
varying vec4 celestial_tint;
varying vec4 celestial_facing;
varying flat int celestial_material;

struct CelestialDug {
	bool is_dug;
	bool is_free;
	int seam;
	int slot;
};

CelestialDug celestial_decode(float code) {
	int bits = max(int(code) - 1, 0);
	return CelestialDug(code > 0.0, (bits & 1) == 1, (bits >> 1) & 15, bits >> 5);
}

// The position and height, given those of the heightfield there. A mine keeps the height of the land
// above it, and so stays dry below sea level.
vec4 celestial_free_point(vec4 whole, vec3 rest, vec4 heightfield) {
	return vec4(vec3(ivec3(whole.xyz) - celestial_anchor) + rest, max(whole.w, heightfield.w));
}

vec3 celestial_tinted(vec3 color, vec4 tint) {
	return color * (1.0 - tint.a) + tint.rgb;
}

CelestialGround celestial_unearthed(CelestialGround ground, vec4 tint, vec4 facing) {
	if (tint.a + facing.w <= 0.0) {
		return ground;
	}
	vec3 normal = normalize(ground.normal * (1.0 - facing.w) + facing.xyz + 1e-6);
	return celestial_ground(celestial_tinted(ground.color, tint), normal, ground.position, ground.height, ground.moisture);
}

// For `fragment()`: what dug, filled or painted ground is made of, and 0 elsewhere.
#define CELESTIAL_MATERIAL celestial_material

#endif
