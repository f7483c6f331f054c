// A volume's `vertex()`, its ground, and the skylight that keeps its caves dark.
#ifndef CELESTIAL_VOLUME
#define CELESTIAL_VOLUME

#ifndef CELESTIAL_NO_SEA
#define CELESTIAL_NO_SEA
#endif
#ifndef CELESTIAL_NO_AIR
#define CELESTIAL_NO_AIR
#endif

#include "res://addons/celestial/materials/frame.gdshaderinc"
#include "res://addons/celestial/materials/depth.gdshaderinc"

group_uniforms set_by_the_volume;
// From global space to the volume's frame, less `celestial_anchor`.
uniform mat4 celestial_to_volume;
uniform bool celestial_is_round;
// Nested cubes about the camera, coarsest first: the first sample, and the spacing, which is 0 with no cube.
uniform vec4 celestial_skylight_cubes[3];
uniform sampler3D celestial_skylight_0 : filter_linear, repeat_disable;
uniform sampler3D celestial_skylight_1 : filter_linear, repeat_disable;
uniform sampler3D celestial_skylight_2 : filter_linear, repeat_disable;
group_uniforms;

varying vec3 celestial_position;
varying vec3 celestial_facing;
varying flat int celestial_material;
varying float celestial_sun_share;

void vertex() {
	celestial_position = (celestial_to_volume * (MODEL_MATRIX * vec4(VERTEX, 1.0))).xyz;
	celestial_facing = NORMAL;
	celestial_material = int(UV.x);
	CELESTIAL_PLACE(VERTEX);
}

// Toward its faces, a cube gives way to the `coarser` light. It is read in the air, a sample off the surface.
float celestial_skylight_in(sampler3D levels, vec4 cube, vec3 position, vec3 normal, float coarser) {
	if (cube.w <= 0.0) {
		return coarser;
	}
	vec3 at = ((position - cube.xyz) / cube.w + normal + 0.5) / 64.0;
	vec3 off = abs(at - 0.5);
	float share = celestial_fall(0.34, 0.47, max(off.x, max(off.y, off.z)));
	return share > 0.0 ? mix(coarser, textureLod(levels, at, 0.0).r, share) : coarser;
}

// From 0 where no sky reaches to 1 in the open.
float celestial_skylight_at(vec3 position, vec3 normal) {
	float light = celestial_skylight_in(celestial_skylight_0, celestial_skylight_cubes[0], position, normal, 1.0);
	light = celestial_skylight_in(celestial_skylight_1, celestial_skylight_cubes[1], position, normal, light);
	return celestial_skylight_in(celestial_skylight_2, celestial_skylight_cubes[2], position, normal, light);
}

// Its `moisture` is the skylight. Nothing grows without that, so dark ground counts as steep.
CelestialGround celestial_volume_ground(vec3 color, vec3 position, vec3 normal) {
	vec3 point = vec3(celestial_anchor) + position;
	vec3 up = celestial_is_round ? celestial_up(position) : vec3(0.0, 1.0, 0.0);
	float light = celestial_skylight_at(position, normal);
	float slope = max(degrees(acos(clamp(dot(normal, up), -1.0, 1.0))), 60.0 * celestial_fall(0.55, 0.95, light));
	return CelestialGround(celestial_from_srgb(color), normal, up, position, dot(point, up), slope, 0.0, light);
}

// These are for `fragment()`.
#define CELESTIAL_GROUND celestial_volume_ground(COLOR.rgb, celestial_position, normalize(celestial_facing))
#define CELESTIAL_MATERIAL celestial_material
#define CELESTIAL_OCCLUDE(ground) { \
	AO = ground.moisture * ground.moisture * mix(0.3, 1.0, COLOR.a); \
	ALBEDO *= mix(0.6, 1.0, COLOR.a); \
	celestial_sun_share = smoothstep(0.0, 0.3, ground.moisture); }
// For daylight.gdshaderinc, in place of a planet's sun and sky.
#define CELESTIAL_SUN_SHARE celestial_sun_share

#endif
