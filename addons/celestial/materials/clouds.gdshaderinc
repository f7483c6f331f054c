// One thin layer of cloud. Points are as in air.gdshaderinc.
#ifndef CELESTIAL_CLOUDS
#define CELESTIAL_CLOUDS

#include "res://addons/celestial/materials/air.gdshaderinc"
#include "res://addons/celestial/materials/noise.gdshaderinc"

group_uniforms set_by_the_planet;
// The cover, 0 if there are none; the layer's radius; single clouds to a radian; radians of drift a second.
#ifdef CELESTIAL_NO_AIR
const vec4 celestial_clouds = vec4(0.0);
#else
uniform vec4 celestial_clouds;
#endif
uniform vec3 celestial_cloud_color;
group_uniforms;

const mat3 CELESTIAL_TWIST = mat3(vec3(0.0, 0.8, 0.6), vec3(-0.8, 0.36, -0.48), vec3(-0.6, -0.48, 0.64));

// Octaves of noise from `frequency` up, as far as a pixel `blur` radians wide can show them.
// The gradient is that of the value, for each cell of the first.
vec4 celestial_billows(vec3 at, float frequency, int octaves, float gain, float blur) {
	vec4 sum = vec4(0.0);
	mat3 twist = CELESTIAL_TWIST;
	float weight = 1.0;
	for (int octave = 0; octave < octaves && frequency * blur < 0.7; octave++) {
		vec4 noise = celestial_noise(ivec3(17 * octave), twist * at * frequency);
		sum += vec4(noise.xyz * twist, noise.w) * weight * min(2.0 - frequency * blur / 0.35, 1.0);
		twist = CELESTIAL_TWIST * twist;
		frequency *= 2.3;
		weight *= gain;
	}
	return sum;
}

// The cloud over `up`: w is its thickness, 0 in clear sky, and xyz the way in which it thickens.
vec4 celestial_cloud(vec3 up, float blur, int octaves) {
	// It sways once in TIME's hour, so nothing jumps when that starts over.
	float drift = celestial_clouds.w * 573.0 * sin(TIME * TAU / 3600.0);
	mat3 spin = mat3(vec3(cos(drift), 0.0, sin(drift)), vec3(0.0, 1.0, 0.0), vec3(-sin(drift), 0.0, cos(drift)));
	vec3 at = spin * up;
	// Fronts are curled by a flow with no sources, and drawn out from east to west.
	vec4 flow = celestial_noise(ivec3(5), CELESTIAL_TWIST * at * 3.1);
	vec3 swirl = cross(flow.xyz * CELESTIAL_TWIST, at);
	// The larger the planet, the more sizes there are between its fronts and its single clouds.
	float sizes = clamp(log2(celestial_clouds.z / 4.0) / 1.2, 1.0, 7.0);
	vec4 fronts = celestial_billows((at + 0.075 * swirl) * vec3(1.0, 1.7, 1.0), 3.4, min(int(sizes) + 1, octaves + 1), 0.72, blur);
	vec4 puffs = celestial_billows(at + swirl * 0.15 / celestial_clouds.z, celestial_clouds.z, octaves, 0.54, blur);
	// Puffs too small to see still let the ground through, so the edge of a front gets softer.
	float seen = clamp(2.0 - celestial_clouds.z * blur / 0.2, 0.0, 1.0);
	float thickness = 0.56 * fronts.w + 0.5 * puffs.w + 1.7 * (celestial_clouds.x - 0.5) + 0.08 * (1.0 - seen);
	return vec4((puffs.xyz * 0.5 + fronts.xyz * 0.15) * spin, max(thickness, 0.0) * mix(0.55, 1.0, seen));
}

float celestial_cloud_opacity(float thickness) {
	return 1.0 - exp(-thickness * (1.2 + 12.0 * thickness));
}

// The share of a light that the clouds let through to a point under them.
float celestial_cloud_shadow(vec3 point, vec3 light, float blur) {
	if (celestial_clouds.x <= 0.0 || length(point) > celestial_clouds.y) {
		return 1.0;
	}
	vec3 up = normalize(point + light * celestial_span(point, light, celestial_clouds.y).y);
	// A low sun comes in under the layer's edges.
	float strength = 0.7 * smoothstep(0.05, 0.35, dot(normalize(point), light));
	return 1.0 - strength * celestial_cloud_opacity(celestial_cloud(up, blur, 2).w);
}

// The cloud where a ray crosses the layer, `away` along it: its light, and its opacity.
vec4 celestial_cloud_seen(vec3 from, vec3 ray, float away, vec3 sun, float blur) {
	vec3 point = from + ray * away;
	vec3 up = normalize(point);
	float steepness = abs(dot(up, ray));
	vec4 cloud = celestial_cloud(up, blur / sqrt(max(steepness, 0.02)), 6);
	// Edge on, a layer with no depth would be a hard ring.
	float outside = smoothstep(1.0, 4.0, (length(from) - 1.0) / (celestial_clouds.y - 1.0));
	float edge = min(sqrt(celestial_clouds.y - 1.0), 0.35) * (1.2 + outside);
	float opacity = celestial_cloud_opacity(cloud.w) * smoothstep(0.25 * edge * outside, edge, steepness);
	opacity *= dot(up, ray) < 0.0 ? 1.0 : 1.0 - outside;
	vec2 daytime = celestial_daytime(point, sun);
	float high = dot(up, sun);
	float toward_sun = dot(cloud.xyz, sun - up * high);
	// From above it is a lit, lumpy surface. From below it is grey where thick, and bright at the sunward edge.
	float top = clamp(0.3 + 0.7 * high - 0.3 * toward_sun, 0.12, 1.05);
	float base = (0.3 + 0.7 * exp(-2.6 * cloud.w)) * clamp(0.85 - 0.45 * toward_sun, 0.35, 1.3);
	float lining = 0.05 * pow(1.49 - 1.4 * dot(ray, sun), -1.5) * exp(-4.0 * cloud.w);
	// Light from low down, so that the clouds take the sunset's colour while the ground has it.
	vec3 direct = celestial_sunlight(vec2(daytime.x - 0.3 * sqrt(daytime.y), 0.55 * daytime.y)) * celestial_adaptation(daytime) * ((dot(up, ray) < 0.0 ? top : base) + lining);
	vec3 light = (direct + 0.9 * celestial_skylight(vec2(daytime.x - 0.7 * sqrt(daytime.y), 0.3 * daytime.y))) * celestial_cloud_color;
	return vec4(light * celestial_sun_color, opacity);
}

#endif
