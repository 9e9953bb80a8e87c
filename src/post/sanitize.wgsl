// NaN and negative values become 0, and infinity becomes the largest half float. The comparisons use
// integers, because compilers may assume that floats are finite.
fn sanitize_color(color: vec3f) -> vec3f {
    let bits = bitcast<vec3u>(color);
    let finite = min(bits, vec3u(0x477fe000u));
    return bitcast<vec3f>(select(finite, vec3u(0u), bits > vec3u(0x7f800000u)));
}
