// Runs a user's `terrain_height`, and the two optional functions, over a run of directions.
// sampled/glsl/mod.rs fills in each marked name.
#version 450

layout(local_size_x = 64) in;

// A job is its uniforms, then its directions, then room for its heights, colours and normals.
layout(set = 0, binding = 0, std430) restrict buffer CelestialJobs { float celestial_words[]; };

layout(push_constant, std430) uniform CelestialJob {
	uint uniforms;
	uint directions;
	uint results;
	uint count;
	uint looks;
	float radius;
	uvec2 padding;
} celestial_job;

#define celestial_radius celestial_job.radius

const float PI = 3.14159265359;
const float TAU = 6.28318530718;

@noise

// The gradient in xyz and the value in w. Cells are one unit wide, and values mostly within -1 to 1.
vec4 celestial_noise_gradient(vec3 point, int seed) {
	uvec3 cell = (uint(seed) + 1u) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
	return celestial_octave(point, 1.0, vec3(cell >> 24u) / 256.0, cell);
}

float celestial_noise(vec3 point, int seed) {
	return celestial_noise_gradient(point, seed).w;
}

// Each octave has twice the frequency of the one before, and half its height.
float celestial_fbm(vec3 point, int octaves, int seed) {
	float sum = 0.0;
	for (int octave = 0; octave < min(octaves, 24); octave++) {
		float scale = float(1 << octave);
		sum += celestial_noise(point * scale, seed * 32 + octave) / scale;
	}
	return sum;
}

// From 0 to about 1, with sharp crests and calm valleys.
float celestial_ridges(vec3 point, int octaves, int seed) {
	float sum = 0.0;
	float weight = 1.0;
	for (int octave = 0; octave < min(octaves, 24); octave++) {
		float scale = float(1 << octave);
		float crest = max(1.0 - 1.3 * abs(celestial_noise(point * scale, seed * 32 + octave)), 0.0);
		crest *= crest * weight;
		sum += 0.5 * crest / scale;
		weight = min(2.0 * crest, 1.0);
	}
	return sum;
}

float celestial_noise(vec3 point) { return celestial_noise(point, 0); }
float celestial_fbm(vec3 point, int octaves) { return celestial_fbm(point, octaves, 0); }
float celestial_ridges(vec3 point, int octaves) { return celestial_ridges(point, octaves, 0); }

vec4 celestial_read(uint at) {
	return vec4(celestial_words[at], celestial_words[at + 1u], celestial_words[at + 2u], celestial_words[at + 3u]);
}

void celestial_write(uint at, vec3 value) {
	celestial_words[at] = value.x;
	celestial_words[at + 1u] = value.y;
	celestial_words[at + 2u] = value.z;
}

@user

void main() {
	uint celestial_index = gl_GlobalInvocationID.x;
	if (celestial_index >= celestial_job.count) {
		return;
	}
	@uniforms
	vec3 celestial_dir = celestial_read(celestial_job.directions + 3u * celestial_index).xyz;
	float celestial_height = terrain_height(celestial_dir);
	celestial_words[celestial_job.results + celestial_index] = celestial_height;
	if (celestial_job.looks != 0u) {
		uint celestial_at = celestial_job.results + celestial_job.count + 3u * celestial_index;
#ifdef CELESTIAL_HAS_COLOR
		celestial_write(celestial_at, terrain_color(celestial_dir, celestial_height));
		celestial_at += 3u * celestial_job.count;
#endif
#ifdef CELESTIAL_HAS_NORMAL
		celestial_write(celestial_at, terrain_normal(celestial_dir));
#endif
	}
}
