// What the scatter materials share: colours, and daylight. See docs/scatter.md.

// The light of the sky, as a share of the sun's. Set it to 0 on a planet with no air.
uniform vec3 skylight = vec3(0.12, 0.15, 0.2);

// The instance's +Y, in view space.
varying vec3 scatter_up;

// Vertex colours and the ground's colour are sRGB, and Compatibility takes ALBEDO as that.
vec3 scatter_albedo(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return color;
#else
	return pow(max(color, vec3(0.0)), vec3(2.2));
#endif
}

// The share of a light that a matt surface gives back. A sun reddens and sets, so that nothing is lit at night.
vec3 scatter_light(vec3 normal, vec3 up, vec3 toward, float attenuation, bool is_sun, vec3 passing) {
	float facing = dot(normal, toward);
	vec3 direct = (max(facing, 0.0) + passing * (0.5 - 0.5 * facing)) * attenuation;
	if (!is_sun) {
		return direct / PI;
	}
	float elevation = dot(up, toward);
	vec3 sunshine = smoothstep(vec3(-0.15), vec3(0.05, 0.25, 0.45), vec3(elevation));
	vec3 sky = skylight * smoothstep(-0.3, 0.25, elevation) * (0.7 + 0.3 * dot(normal, up));
	return (direct * sunshine + sky) / PI;
}
