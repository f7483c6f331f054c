// Detail finer than the baked colours: soil and turf on the level, and broken rock on slopes.
#ifndef CELESTIAL_DETAIL
#define CELESTIAL_DETAIL

#include "res://addons/celestial/materials/layers.gdshaderinc"

// Sums of the octaves just above a pixel's size, which are the ones that the tiles lack.
struct CelestialGrain {
	vec4 fine; // As noise.gdshaderinc gives it.
	vec4 crags; // The same, folded into ridges.
	float patches; // The coarser octaves.
	float cracks; // 0 to 1.
};

// Each octave fades in and out, so nothing pops.
CelestialGrain celestial_grain_at(vec3 position, float pixel) {
	const int OCTAVES = 5;
	float level = clamp(log2(pixel) + 0.3, -7.0, 22.0);
	CelestialGrain grain = CelestialGrain(vec4(0.0), vec4(0.0), 0.0, 0.0);
	// Stones and outcrops, up to some metres across, stay however close the eye comes.
	for (int power = int(floor(level)); power < max(int(floor(level)) + OCTAVES, 2); power++) {
		float age = float(power) + 1.0 - level;
		float weight = min(age, 1.0) * (power < 2 ? 1.0 : min((float(OCTAVES) - age) / 2.0, 1.0));
		float coarse = smoothstep(1.5, 5.5, age);
		vec4 noise = celestial_octave(position, power);
		float fold = sqrt(noise.w * noise.w + 0.004);
		grain.fine += noise * weight * (1.0 - 0.75 * coarse);
		grain.crags += vec4(noise.xyz * noise.w / fold, fold - 0.3) * weight * (0.75 + 0.15 * coarse);
		grain.patches += noise.w * weight * coarse * 0.8;
		grain.cracks = max(grain.cracks, celestial_fall(0.0, 0.06, abs(noise.w + 0.07 * grain.fine.w)) * weight * smoothstep(4.0, 6.0, age));
	}
	return grain;
}

// The ground's colour and normal with `strength` of that detail.
CelestialSurface celestial_detailed(CelestialSurface surface, CelestialGround ground, CelestialGrain grain, float pixel, float strength) {
	vec3 color = celestial_to_linear(surface.color);
	float close = celestial_fall(0.02, 0.6, pixel);
	float brightness = dot(color, vec3(0.3, 0.55, 0.15));
	float green = smoothstep(0.0, 0.3, (color.g - max(color.r, color.b)) / (color.g + 1e-4));
	float snow = smoothstep(0.5, 0.75, min(color.r, color.b));
	float rock = smoothstep(31.0, 37.0, ground.slope + 7.0 * grain.patches + 3.0 * grain.fine.w - 12.0 * snow);

	// Turf has dry and lush patches. Sand and snow stay smooth.
	vec3 soil = color * exp(grain.fine.w * (0.05 + close * (0.09 + 0.26 * green)) * (1.0 - 0.7 * snow));
	soil *= exp(grain.patches * mix(vec3(0.05 - 0.04 * snow), vec3(0.3, 0.15, 0.04), green));
	vec3 soil_tilt = grain.fine.xyz * (0.015 + 0.05 * smoothstep(6.0, 30.0, ground.slope) + close * (0.03 + 0.09 * green));

	// Rock keeps the baked colour, unless that is a plant's or snow's.
	vec3 stone = mix(color, clamp(brightness, 0.1, 0.17) * vec3(1.14, 0.97, 0.84), max(green, snow));
	stone *= exp(0.3 * grain.crags.w + 0.2 * grain.fine.w + grain.patches * vec3(0.16, 0.12, 0.07)) * (1.0 - 0.25 * grain.cracks);

	color = mix(color, mix(soil, stone, rock), min(strength, 1.5));
	surface.color = celestial_from_linear(clamp(color, 0.0, 1.0));
	surface.normal = celestial_tilted(surface.normal, -strength * mix(soil_tilt, 0.17 * grain.crags.xyz, rock));
	return surface;
}

#endif
