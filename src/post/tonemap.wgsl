// Each tone map takes scene-linear Rec. 709 and returns display-linear color. Multiplying a vector by a
// matrix lets the matrices be written row by row.

// Sobotka's AgX, in Rec. 2020, with Wrensch's polynomial for its contrast curve.
fn apply_agx(color: vec3f) -> vec3f {
    // Rec. 709 to Rec. 2020 and the inset, multiplied out; then the outset, and back to Rec. 709.
    let inset = mat3x3f(
        0.5448121, 0.3737974, 0.0813810,
        0.1404193, 0.7541078, 0.1053967,
        0.0888171, 0.1788598, 0.7323154,
    );
    let outset = mat3x3f(
        1.1271006, -0.1106066, -0.0164939,
        -0.1413298, 1.1578237, -0.0164939,
        -0.1413298, -0.1106066, 1.2519364,
    );
    let to_rec709 = mat3x3f(
        1.6605, -0.5876, -0.0728,
        -0.1246, 1.1329, -0.0083,
        -0.0182, -0.1006, 1.1187,
    );
    let x = saturate((log2(max(color * inset, vec3f(1e-10))) + 12.47393) / 16.5);
    let curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x;
    return pow(max((curve - 0.00232) * outset, vec3f(1e-10)), vec3f(2.2)) * to_rec709;
}

// Hill's fit of the ACES rendering and output transforms.
fn apply_aces(color: vec3f) -> vec3f {
    let to_rendering = mat3x3f(
        0.59719, 0.35458, 0.04823,
        0.07600, 0.90834, 0.01566,
        0.02840, 0.13383, 0.83777,
    );
    let to_rec709 = mat3x3f(
        1.60475, -0.53108, -0.07367,
        -0.10208, 1.10813, -0.00605,
        -0.00327, -0.07276, 1.07602,
    );
    let v = color * to_rendering;
    let curve = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081);
    return curve * to_rec709;
}

// Khronos PBR Neutral.
fn apply_pbr_neutral(color: vec3f) -> vec3f {
    let min_channel = min(min(color.r, min(color.g, color.b)), 0.08);
    let offset_color = color - (min_channel - 6.25 * min_channel * min_channel);
    let peak = max(max(offset_color.r, max(offset_color.g, offset_color.b)), 0.76);
    let new_peak = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    let desaturation = 1.0 - 1.0 / (0.15 * (peak - new_peak) + 1.0);
    return mix(offset_color * (new_peak / peak), vec3f(new_peak), desaturation);
}
