// Bakes the colours and normals of noise tiles into their slots: level 0 from a recipe, then each mipmap.
// Each marked name is filled in from the Rust that the CPU runs, by procedural/shader.rs, which writes the recipes.
#version 450

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer Staging { uint words[]; };
layout(set = 0, binding = 1, rgba8) uniform restrict image2DArray texels;

layout(push_constant, std430) uniform Batch {
	ivec2 cell; // The size of a slot's cell.
	ivec2 from; // The corner of the level before this one.
	ivec2 to;
	int res; // Texel intervals along this level.
	int columns;
	uint first_task; // Tasks are four words each: kind, slot, total, source.
	uint level;
	uvec2 padding;
} batch;

uint cursor;

uint next_word() {
	return words[cursor++];
}

float next() {
	return uintBitsToFloat(next_word());
}

@noise

vec4 next_octave(vec3 point) {
	float scale = next();
	vec3 shift;
	uvec3 cell;
	for (int axis = 0; axis < 3; axis++) {
		shift[axis] = next();
		cell[axis] = next_word();
	}
	return celestial_octave(point, scale, shift, cell);
}

vec4 next_layer(vec3 point) {
	vec4 sum = vec4(0.0);
	for (uint left = next_word(); left > 0u; left--) {
		vec4 noise = next_octave(point);
		sum += noise * next();
	}
	return sum;
}

void bake(ivec2 at, out vec4 color, out vec4 normal) {
	vec2 planar = uintBitsToFloat(uvec2(words[cursor + 2 * at.x], words[cursor + 2 * at.y + 1]));
	cursor += 2 * (batch.res + 1);
	vec3 offset, up;
	@place

	vec2 climate = vec2(next_layer(up).w, 0.0);
	vec4 warp[3];
	for (int axis = 0; axis < 3; axis++) {
		warp[axis] = next_layer(up);
	}
	vec3 warped = up + vec3(warp[0].w, warp[1].w, warp[2].w);
	vec4 continents = next_layer(warped);
	vec4 belts = next_layer(warped);
	vec4 height, mountains, roughness;
	@begin

	for (uint left = next_word(); left > 0u; left--) {
		vec4 noise = next_octave(offset);
		@refine
	}
	@finish
}

// Weights 1, 2, 1 on each axis. A border texel is filtered along the border alone, as on the CPU.
vec4 shrink(ivec3 tile, ivec2 at) {
	ivec2 reach = ivec2(greaterThan(at, ivec2(0))) * ivec2(lessThan(at, ivec2(batch.res)));
	vec4 sum = vec4(0.0);
	for (int y = -1; y <= 1; y++) {
		for (int x = -1; x <= 1; x++) {
			ivec2 source = batch.from + 2 * at + ivec2(x, y) * reach;
			sum += imageLoad(texels, tile + ivec3(source, 0)) * float((2 - abs(x)) * (2 - abs(y)));
		}
	}
	return sum / 16.0;
}

void main() {
	int index = int(gl_GlobalInvocationID.x);
	ivec2 at = ivec2(index % (batch.res + 1), index / (batch.res + 1));
	if (at.y > batch.res) {
		return;
	}
	uint task = batch.first_task + 4u * gl_WorkGroupID.y;
	int slot = int(words[task + 1u]);
	ivec3 colors = ivec3(ivec2(slot, slot / batch.columns) % batch.columns * batch.cell, slot / (batch.columns * batch.columns));
	ivec3 normals = colors + ivec3(0, batch.cell.y / 2, 0);
	vec4 color, normal;
	if (batch.level == 0u) {
		cursor = words[task + 3u];
		bake(at, color, normal);
	} else {
		color = shrink(colors, at);
		normal = shrink(normals, at);
	}
	imageStore(texels, colors + ivec3(batch.to + at, 0), color);
	imageStore(texels, normals + ivec3(batch.to + at, 0), normal);
}
