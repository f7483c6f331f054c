// Lights ground as its planet would: a sun that sets and reddens, skylight, cloud shadows and the sea.
//
// It defines `light()`. End `fragment()` with `CELESTIAL_FINISH(ground);`.
#ifndef CELESTIAL_DAYLIGHT
#define CELESTIAL_DAYLIGHT

#include "res://addons/celestial/materials/sea.gdshaderinc"

// The point in model space, and the size of a pixel there.
varying vec4 celestial_lit;
// Metres under the sea, and SPECULAR.
varying vec2 celestial_finish;

// The sea over ground that is too far off for the sky's pass to tell it from land.
CelestialVeil celestial_flood(CelestialGround ground, vec3 in_view, mat3 to_planet, mat4 projection, float rows) {
	float depth = celestial_sea_level - ground.height;
	// Heights are known only at vertices. Within some pixels of the coast, it follows the finer baked blue.
	float fall = fwidth(depth) + 1e-6;
	float blue = smoothstep(0.1, 0.4, (ground.color.b - ground.color.r) / (ground.color.b + ground.color.r + 1e-4));
	float shore = abs(celestial_sea_level) < fall ? blue * smoothstep(-16.0, -8.0, depth / fall) : 0.0;
	shore = max(shore, smoothstep(0.0, 6.0, depth / fall));
	if (!celestial_has_sea || shore <= 0.0 || -in_view.z < celestial_sea_handover(projection)) {
		return CelestialVeil(vec3(1.0), vec3(0.0));
	}
	bool is_parallel = projection[3][3] != 0.0;
	vec3 sight = to_planet * (is_parallel ? vec3(0.0, 0.0, in_view.z) : in_view);
	vec3 eye = ground.position - sight;
	vec3 ray = normalize(sight);
	vec2 sea = celestial_sea_span(eye, ray);
	if (sea.x <= 0.0 && sea.y > 0.0) {
		return CelestialVeil(vec3(1.0), vec3(0.0));
	}
	float away = sea.x > 0.0 ? sea.x : length(sight);
	depth = max(depth, min(2.0 * fall, 1.5 * celestial_colour_depth(away)) * shore);
	float path = clamp(length(sight) - away, depth, depth / max(-dot(ray, ground.up), 0.01));
	float pixel = (is_parallel ? 2.0 : 2.0 * away) / (abs(projection[1][1]) * rows);
	vec3 sun = celestial_sun_for(celestial_centred(ground.position - to_planet * in_view));
	return celestial_faded(celestial_sea(eye + ray * away, ray, sun, away, depth, path, pixel), shore);
}

#define CELESTIAL_FINISH(ground) { \
	CelestialVeil celestial_veil = celestial_flood(ground, VERTEX, transpose(mat3(MODEL_MATRIX)) * mat3(INV_VIEW_MATRIX), PROJECTION_MATRIX, VIEWPORT_SIZE.y); \
	ALBEDO = celestial_from_linear(celestial_to_linear(ALBEDO) * celestial_veil.through); \
	EMISSION = celestial_from_linear(celestial_to_linear(EMISSION) * celestial_veil.through + celestial_veil.added); \
	SPECULAR *= celestial_veil.through.g; \
	celestial_lit = vec4(ground.position, celestial_footprint(dFdx(ground.position), dFdy(ground.position))); \
	celestial_finish = vec2(celestial_has_sea ? max(celestial_sea_level - ground.height, 0.0) : 0.0, SPECULAR); }

void light() {
	vec3 direct = LIGHT_COLOR * ATTENUATION / PI;
	if (LIGHT_IS_DIRECTIONAL) {
#ifdef CELESTIAL_SUN_SHARE
		direct *= CELESTIAL_SUN_SHARE;
#else
		mat3 to_view = mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX);
		vec3 toward = LIGHT * to_view;
		vec3 point = celestial_centred(celestial_lit.xyz);
		vec2 daytime = celestial_daytime(point, toward);
		vec3 water = vec3(1.0);
		direct *= celestial_sunshine(daytime);
		if (direct.r > 0.0) {
			direct *= celestial_cloud_shadow(point, toward, celestial_lit.w / celestial_sea_radius);
		}
		if (celestial_has_sea && celestial_finish.x > 0.0) {
			water = exp(-celestial_absorption() * 0.6 * celestial_finish.x);
			direct *= water * celestial_caustics(celestial_lit.xyz, celestial_finish.x, celestial_lit.w);
		}
		float open = 0.6 + 0.4 * dot(NORMAL * to_view, normalize(point));
		// Hilltops get the sky of the land around them, which on a small planet is far thicker.
		DIFFUSE_LIGHT += LIGHT_COLOR / PI * celestial_skylight(vec2(daytime.x - 0.7 * sqrt(daytime.y), 0.3 * daytime.y)) * water * open;
#endif
	}
	// Lambert, and GGX with Hammon's visibility.
	float lit = max(dot(NORMAL, LIGHT), 0.0);
	float seen = max(dot(NORMAL, VIEW), 1e-3);
	vec3 halfway = normalize(LIGHT + VIEW + NORMAL * 1e-5);
	float alpha = max(ROUGHNESS * ROUGHNESS, 2e-3);
	float aligned = max(dot(NORMAL, halfway), 0.0);
	float facets = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
	vec3 head_on = mix(vec3(0.16 * celestial_finish.y * celestial_finish.y), ALBEDO, METALLIC);
	vec3 mirror = mix(head_on, vec3(min(50.0 * head_on.g, 1.0)), pow(1.0 - clamp(dot(LIGHT, halfway), 0.0, 1.0), 5.0));
	DIFFUSE_LIGHT += direct * lit;
	SPECULAR_LIGHT += direct * lit * mirror * facets * facets * 0.5 / mix(2.0 * lit * seen + 1e-4, lit + seen, alpha) * SPECULAR_AMOUNT;
}

#endif
