// A planet's sea, clouds and air, drawn over all that is opaque. It never reads the screen's colour,
// so several planets can share a picture.
//
// Forward+ draws it twice: with CELESTIAL_MULTIPLY for what gets through, then for what is added.
// The other renderers scale or tone map what a shader writes, which rules out a multiply.
shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled, depth_test_disabled, depth_draw_never;
#if defined(CELESTIAL_MULTIPLY)
render_mode blend_mul;
#elif CURRENT_RENDERER == RENDERER_FORWARD_PLUS
render_mode blend_add;
#endif

#include "res://addons/celestial/materials/underwater.gdshaderinc"
#include "res://addons/celestial/materials/dry.gdshaderinc"

uniform highp sampler2D celestial_depths : hint_depth_texture, filter_nearest, repeat_disable;
// From the ground's model space to the world. This mesh's own is at the centre, for sorting.
uniform mat4 celestial_frame;
// Whether the ground's shader draws the distant sea.
uniform bool celestial_ground_floods;

const float NOTHING = 1e30;

float outer_radius() {
	return celestial_sea_radius * max(1.0 + celestial_air.x, celestial_clouds.y);
}

// From outside, the quad shrinks to the planet's outline.
void vertex() {
	vec3 centre = MODELVIEW_MATRIX[3].xyz;
	float reach = 1.01 * outer_radius();
	POSITION = vec4(VERTEX.xy, 0.5, 1.0);
	if (PROJECTION_MATRIX[3][3] == 0.0 && length(centre) > 1.5 * reach) {
		vec3 ahead = normalize(centre);
		vec3 across = normalize(cross(ahead, abs(ahead.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
		float sine = reach / length(centre);
		vec3 corner = ahead + (across * VERTEX.x + cross(ahead, across) * VERTEX.y) * sine * inversesqrt(1.0 - sine * sine);
		POSITION = PROJECTION_MATRIX * vec4(corner, 0.0);
		POSITION.z = 0.5 * POSITION.w;
	}
}

// The air and clouds along `path` of a ray, in the units of air.gdshaderinc.
CelestialVeil air_along(vec3 from, vec3 ray, vec3 sun, float path, bool is_open, vec2 pixel) {
	vec2 whole = celestial_span(from, ray, outer_radius() / celestial_sea_radius);
	vec2 span = vec2(max(whole.x, 0.0), min(whole.y, path));
	if (celestial_air.x <= 0.0 || span.y <= span.x) {
		return CelestialVeil(vec3(1.0), vec3(0.0));
	}
	// Air that makes a bright sky would wash out the near ground, most of all on a small planet.
	float crossing = (span.y - span.x) / sqrt(celestial_air.x * (celestial_air.x + 2.0));
	float inside = celestial_fall(0.1, 1.2, (length(from) - 1.0) / celestial_air.x);
	float haze = celestial_air.w * (1.0 + 2.2 * inside);
	float thickness = span.y == whole.y ? 1.0 : mix(haze, max(haze, 1.0), smoothstep(0.3, 1.6, crossing));
	vec2 marks = celestial_clouds.x > 0.0 ? celestial_span(from, ray, celestial_clouds.y) : vec2(-1.0);
	CelestialVeil parts[2];
	CelestialVeil veil = celestial_march(from, ray, span, sun, crossing < 0.05 ? 4 : 12, thickness, marks, parts);
	if (is_open) {
		// From within, a lit sky hides the stars, and whatever else the scene has for a background.
		float glare = dot(veil.added, vec3(0.3, 0.4, 0.3)) / max(dot(celestial_sun_color, vec3(0.33)), 1e-6);
		float hidden = 1.0 - exp(-glare * (2.0 + 88.0 * pow(inside, 3.0)));
		float angle = length(ray - sun);
		float disc = celestial_fall(0.01 - pixel.y, 0.011 + pixel.y, angle) * 30.0 + 1.2 * exp(-angle * 45.0);
		vec3 sunlight = celestial_sunlight(celestial_daytime(from + ray * span.x, ray) + vec2(0.012, 0.0));
		veil.added = celestial_shoulder(veil.added) + length(celestial_sun) * disc * hidden * sunlight * celestial_sun_color;
		veil.through *= 1.0 - hidden;
	} else {
		veil.added = celestial_shoulder(veil.added);
	}
	for (int side = 1; side >= 0; side--) {
		float mark = marks[side];
		if (mark > 0.0 && mark < path) {
			vec4 cloud = celestial_cloud_seen(from, ray, mark, sun, pixel.x + pixel.y * mark);
			// It thins out close to the eye, and where it meets a mountain.
			cloud.a *= smoothstep(0.0, 0.25 * (celestial_clouds.y - 1.0), min(mark, path - mark));
			CelestialVeil front = parts[side];
			veil.added = mix(veil.added, celestial_shoulder(front.added + front.through * cloud.rgb), cloud.a);
			veil.through *= 1.0 - cloud.a;
		}
	}
	return veil;
}

// How much of the sea to draw over what is `hit.x` metres off, give or take `hit.y`, and how deep that is.
vec2 sea_cover(vec3 from, vec3 ray, vec2 sea, vec2 hit, bool is_far) {
	if (hit.x - hit.y > sea.y) {
		return vec2(1.0, 1e6);
	}
	float surely = hit.x - (is_far ? 2.0 * hit.y : 0.0);
	float depth = surely > sea.x ? -celestial_above_sea(from + ray * surely) : 0.0;
	// Distant triangles are chords, and sag under the sphere even where they are land.
	float sag = is_far ? min(surely * surely / celestial_sea_radius * 3e-5, 0.002 * celestial_sea_radius) : 0.0;
	if (is_far && celestial_ground_floods) {
		// Only where it is so deep that the ground drew the same, which hides sunken meshes.
		return vec2(smoothstep(4.0, 6.0, (depth - 20.0 * sag) / celestial_colour_depth(sea.x)), depth);
	}
	return vec2(depth > sag ? 1.0 : 0.0, depth - sag);
}

// One colour and alpha that do about what `veil` does, and just that over `behind`.
vec4 flattened(CelestialVeil veil, vec3 behind) {
	vec3 wanted = celestial_from_linear(behind * veil.through + veil.added);
	vec3 shown = celestial_from_linear(behind);
	float kept = dot(veil.through, vec3(0.3, 0.5, 0.2));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// It blends in sRGB, where light over dark counts for more.
	kept *= (dot(shown, vec3(1.0)) + 0.05) / (dot(wanted, vec3(1.0)) + 0.05);
#endif
	vec3 most = min((wanted + 1e-5) / (shown + 1e-5), max(1.0 - wanted, 0.0) / max(1.0 - shown, 1e-3));
	float alpha = 1.0 - clamp(min(min(kept, most.r), min(most.g, most.b)), 0.0, 0.999);
	return vec4(max(wanted - shown * (1.0 - alpha), 0.0) / alpha, alpha);
}

void fragment() {
	// Rays start on the near plane, which is what gives a clean waterline.
	vec4 near = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, 1.0, 1.0);
	vec3 start = near.xyz / near.w;
	bool is_parallel = PROJECTION_MATRIX[3][3] != 0.0;
	vec3 sight = is_parallel ? vec3(0.0, 0.0, -1.0) : normalize(start);
	// A pixel is x metres wide, and y more for each metre along the ray.
	vec2 pixel = (is_parallel ? vec2(2.0, 0.0) : vec2(0.0, 2.0)) / (abs(PROJECTION_MATRIX[1][1]) * VIEWPORT_SIZE.y);
	mat3 to_planet = transpose(mat3(celestial_frame));
	vec3 from = to_planet * ((INV_VIEW_MATRIX[3].xyz - celestial_frame[3].xyz) + mat3(INV_VIEW_MATRIX) * (start + EYE_OFFSET));
	vec3 ray = normalize(to_planet * (mat3(INV_VIEW_MATRIX) * sight));
	vec3 centred = celestial_centred(from);
	vec2 bounds = celestial_span(centred, ray, 1.001 * outer_radius() / celestial_sea_radius) * celestial_sea_radius;

	float depth = textureLod(celestial_depths, SCREEN_UV, 0.0).r;
	bool is_background = celestial_is_background(depth);
	vec2 ahead = is_background ? vec2(NOTHING, 0.0) : celestial_unproject(PROJECTION_MATRIX, depth);
	vec2 hit = vec2(ahead.x + start.z, ahead.y) / -sight.z;
	if (bounds.y <= 0.0 || hit.x + 1.5 * hit.y < bounds.x) {
		discard;
	}
	vec3 sun = celestial_sun_for(celestial_centred(to_planet * (INV_VIEW_MATRIX[3].xyz - celestial_frame[3].xyz)));
	float jitter = fract(52.98292 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715))));
	vec2 sea = celestial_sea_span(from, ray);
	if (sea.y > 0.0 && sea.x < hit.x && celestial_is_dry(from + ray * max(sea.x, 0.0))) {
		sea = vec2(-1.0);
	}
	// A depth that cannot tell is taken to be the sphere's.
	float likely = sea.x > 0.0 ? sea.x : max(-dot(centred, ray) * celestial_sea_radius, 0.0);
	float path = hit.x + clamp(likely - hit.x, -1.5 * hit.y, 1.5 * hit.y);
	float behind = is_background ? 0.0 : 0.13;

	CelestialVeil veil = CelestialVeil(vec3(1.0), vec3(0.0));
	if (celestial_has_sea && sea.x <= 0.0 && sea.y > 0.0) {
		path = min(hit.x, sea.y);
		veil = celestial_submerged(from, ray, sun, path, sea.y < hit.x, pixel.x + pixel.y * path, jitter);
	} else {
		if (celestial_has_sea && sea.x > 0.0 && sea.x < hit.x) {
			// The two overlap a little, so that no pixel is left to neither.
			bool is_far = ahead.x - ahead.y > celestial_sea_handover(PROJECTION_MATRIX) * 1.0001;
			vec2 cover = sea_cover(from, ray, sea, hit, is_far);
			if (cover.x > 0.0) {
				float under = min(hit.x - sea.x, 1e7);
				veil = celestial_sea(from + ray * sea.x, ray, sun, sea.x, cover.y, under, pixel.x + pixel.y * sea.x);
				veil = celestial_faded(veil, cover.x);
			}
			// What is behind is sand close up, and farther off the dark sea that the ground drew.
			behind *= is_far && celestial_ground_floods ? 1.0 - 0.6 * smoothstep(0.0, 5.0, cover.y) : 2.5;
			path = min(path, sea.x);
		}
		vec2 blur = vec2(pixel.x / celestial_sea_radius, pixel.y);
		veil = celestial_over(air_along(centred, ray, sun, path / celestial_sea_radius, path > 0.1 * NOTHING, blur), veil);
	}

#if defined(CELESTIAL_MULTIPLY)
	ALBEDO = veil.through;
#elif CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	ALBEDO = veil.added * (1.0 + (jitter - 0.5) * 0.012);
#else
	vec2 daytime = celestial_daytime(centred + ray * min(path, bounds.y) / celestial_sea_radius, sun);
	vec3 light = celestial_sunlight(daytime) * clamp(daytime.x, 0.0, 1.0) + celestial_skylight(daytime);
	vec4 color = flattened(veil, min(behind * light * celestial_sun_color, 0.8));
	// Dithered by one step of the ten-bit buffer.
	ALBEDO = max(color.rgb + (jitter - 0.5) * 0.002 * min(1.0 / color.a, 8.0) * min(color.rgb * 500.0, 1.0), 0.0);
	ALPHA = color.a;
#endif
}
