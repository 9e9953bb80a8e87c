// The inputs of the kernels that run WORKGROUPS_PER_PART workgroups for each part.

//! import effects/reentry/layout.h

@group(0) @binding(REENTRIES_BINDING) var<storage, read> reentries: array<ReentryInstance>;
@group(0) @binding(PARTS_BINDING) var<storage, read> parts: array<ReentryPart>;
@group(0) @binding(HULL_POINTS_BINDING) var<storage, read> hull_points: array<u32>;

const LANES_PER_PART = PART_WORKGROUP_SIZE * WORKGROUPS_PER_PART;

struct PartInvocation {
    part_index: u32, // It may be past the last part.
    lane: u32, // Below LANES_PER_PART.
}

fn get_part_invocation(group: vec3u, group_counts: vec3u, lane: u32) -> PartInvocation {
    let index = group.y * group_counts.x + group.x;
    return PartInvocation(index / WORKGROUPS_PER_PART, index % WORKGROUPS_PER_PART * PART_WORKGROUP_SIZE + lane);
}

// Returns the point in flow space.
fn load_hull_point(part: ReentryPart, index: u32) -> vec3f {
    let bits = (vec3u(hull_points[index]) >> (vec3u(0u, 1u, 2u) * HULL_COORDINATE_BITS)) & vec3u(MAX_HULL_COORDINATE);
    return vec4f(vec3f(vec3i(bits)), 1.0) * mat3x4f(part.to_x, part.to_y, part.to_z);
}
