// Copies one frame's changes from the staging buffer to where they are drawn from.
#version 450

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer Staging { uint words[]; };
layout(set = 0, binding = 1, rgba32f) uniform restrict writeonly image2DArray records;
layout(set = 0, binding = 2, rgba32f) uniform restrict writeonly image2DArray vertices;
layout(set = 0, binding = 3, rgba8) uniform restrict writeonly image2DArray texels;
layout(set = 0, binding = 4, std430) restrict writeonly buffer Visible { vec4 visible[]; };
layout(set = 0, binding = 5, std430) restrict writeonly buffer Casters { vec4 casters[]; };
// A set for each, by which the store learns whether the engine has freed it.
layout(set = 1, binding = 0, std430) restrict writeonly buffer VisibleDraw { uint visible_draw[]; };
layout(set = 2, binding = 0, std430) restrict writeonly buffer CastersDraw { uint casters_draw[]; };

layout(push_constant, std430) uniform Batch {
	uvec2 cells[3]; // The size of a slot's cell in each sheet.
	uint columns;
	uint first_task; // Tasks are four words each: kind, target, total, source.
	uint group_count; // Work groups for each task. Direct3D 12 has no built-in for it before Godot 4.7.
	uint padding_0, padding_1, padding_2;
} batch;

const uint RECORDS = 0u, VERTICES = 1u, TEXELS = 2u, VISIBLE = 3u;

void fill_cell(uint sheet, uint slot, uint source) {
	uvec2 size = batch.cells[sheet];
	uvec2 corner = uvec2(slot, slot / batch.columns) % batch.columns * size;
	uint layer = slot / (batch.columns * batch.columns);
	uint first = gl_WorkGroupID.y * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
	for (uint index = first; index < size.x * size.y; index += batch.group_count * gl_WorkGroupSize.x) {
		ivec3 at = ivec3(corner + uvec2(index % size.x, index / size.x), layer);
		if (sheet == TEXELS) {
			imageStore(texels, at, unpackUnorm4x8(words[source + index]));
			continue;
		}
		uint word = source + 4u * index;
		vec4 value = uintBitsToFloat(uvec4(words[word], words[word + 1u], words[word + 2u], words[word + 3u]));
		if (sheet == RECORDS) {
			imageStore(records, at, value);
		} else {
			imageStore(vertices, at, value);
		}
	}
}

// An instance is an identity transform, and its slot in two parts: see `instance_of` in batch.rs.
void fill_instances(bool is_visible, uint first, uint total, uint source) {
	uint index = first + gl_LocalInvocationID.x;
	if (index == 0u && is_visible) {
		visible_draw[1] = total;
	} else if (index == 0u) {
		casters_draw[1] = total;
	}
	if (index >= total) {
		return;
	}
	uint slot = words[source + gl_LocalInvocationID.x];
	mat4 instance = mat4(1.0);
	instance[3] = vec4(slot & 1023u, slot >> 10u, 0.0, 0.0);
	for (uint row = 0u; row < 4u; row++) {
		if (is_visible) {
			visible[4u * index + row] = instance[row];
		} else {
			casters[4u * index + row] = instance[row];
		}
	}
}

void main() {
	uint task = batch.first_task + 4u * gl_WorkGroupID.x;
	uint kind = words[task];
	if (kind < VISIBLE) {
		fill_cell(kind, words[task + 1u], words[task + 3u]);
	} else if (gl_WorkGroupID.y == 0u) {
		fill_instances(kind == VISIBLE, words[task + 1u], words[task + 2u], words[task + 3u]);
	}
}
