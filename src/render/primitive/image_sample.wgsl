// Filters one frame of the image atlas, so that its light is conserved at any size on screen.

//! import assets/assets.h
//! import render/bindings.h

@group(0) @binding(IMAGES_BINDING) var images: texture_2d<f32>;
@group(0) @binding(IMAGE_SUMS_BINDING) var image_sums: texture_2d<u32>;
@group(0) @binding(MIPMAP_SAMPLER_BINDING) var mipmap_sampler: sampler;

// In pixels. A smaller frame is filtered from the summed-area table, because mip levels alias more and are not aligned
// to its rectangle.
const MIN_MIPMAPPED_SIZE = 24.0;

struct ImageSample {
    mean: vec4f, // Over the part of the filter that is inside the frame.
    coverage: f32, // The weight of that part.
}

// Clamps the filter to the texels that lie entirely inside the frame's own rectangle.
fn sample_image_mipmap(corner: vec2f, size: vec2f, position: vec2f, footprint: f32) -> ImageSample {
    let level = clamp(log2(footprint), 0.0, clamp(floor(log2(min(size.x, size.y) + 1.0)) - 1.0, 0.0, MAX_MIP_LEVEL));
    let span = f32(1u << u32(ceil(level)));
    let first = (ceil(corner / span) + 0.5) * span;
    let last = (floor((corner + size) / span) - 0.5) * span;
    let texel = min(max(corner + position, first), last);
    let overlap = saturate((min(position + 0.5 * footprint, size) - max(position - 0.5 * footprint, vec2f(0.0))) / footprint);
    return ImageSample(textureSampleLevel(images, mipmap_sampler, texel / vec2f(textureDimensions(images)), level), overlap.x * overlap.y);
}

// Returns the sums of the two intervals between the three `columns`, over all the rows above `row`.
fn load_interval_sums(columns: vec3i, row: i32) -> array<vec4u, 2> {
    let middle = textureLoad(image_sums, vec2i(columns.y, row), 0);
    return array(middle - textureLoad(image_sums, vec2i(columns.x, row), 0), textureLoad(image_sums, vec2i(columns.z, row), 0) - middle);
}

// Divides the frame into boxes of at least a pixel, and interpolates the means of the four around `position`. The boxes
// tile the frame's whole cells, so nothing is lost or taken from another frame.
fn sample_image_sums(corner: vec2f, size: vec2f, position: vec2f, footprint: f32) -> ImageSample {
    let first = ceil(corner / SUM_CELL_SIZE);
    let cell_counts = floor((corner + size) / SUM_CELL_SIZE) - first;
    let box_size = ceil(footprint * cell_counts / size);
    let start = floor(0.5 * cell_counts);
    let coordinate = (position / size * cell_counts - start) / box_size - 0.5;
    let low = start + floor(coordinate) * box_size;
    let columns = vec3i(first.x + clamp(low.x + vec3f(0.0, 1.0, 2.0) * box_size.x, vec3f(0.0), cell_counts.xxx));
    let rows = vec3i(first.y + clamp(low.y + vec3f(0.0, 1.0, 2.0) * box_size.y, vec3f(0.0), cell_counts.yyy));
    let top = load_interval_sums(columns, rows.x);
    let middle = load_interval_sums(columns, rows.y);
    let bottom = load_interval_sums(columns, rows.z);
    let weights = fract(coordinate);
    let upper = mix(vec4f(middle[0] - top[0]), vec4f(middle[1] - top[1]), weights.x);
    let lower = mix(vec4f(bottom[0] - middle[0]), vec4f(bottom[1] - middle[1]), weights.x);
    let overlap = mix(vec2f(vec2i(columns.y - columns.x, rows.y - rows.x)), vec2f(vec2i(columns.z - columns.y, rows.z - rows.y)), weights);
    return ImageSample(mix(upper, lower, weights.y) / (SUM_UNIT * overlap.x * overlap.y + 1e-9), overlap.x * overlap.y / (box_size.x * box_size.y));
}

// All are in texels. `position` is from the frame's `corner`, and `footprint` is the width of a pixel.
fn sample_image(corner: vec2f, size: vec2f, position: vec2f, footprint: f32) -> ImageSample {
    let is_small = footprint >= SUM_CELL_SIZE * 0.75 && max(size.x, size.y) < MIN_MIPMAPPED_SIZE * footprint;
    if (is_small || footprint > exp2(MAX_MIP_LEVEL)) && min(size.x, size.y) >= 4.0 * SUM_CELL_SIZE {
        return sample_image_sums(corner, size, position, footprint);
    }
    return sample_image_mipmap(corner, size, position, footprint);
}
