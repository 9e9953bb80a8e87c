// The state that all plume shaders read. Plume space is in exit radii, with x downstream.

//! import effects/plume/layout.h

const MAX_PLUME_STEPS = 1024.0;

var<private> plume: PlumeShape;
var<private> instance: PlumeInstance;
// 1 for a ray along the axis, falling to 0 within about 30 degrees.
var<private> axial_alignment: f32;

// The length along the axis that each sample represents, besides that of its step.
var<private> axial_footprint: f32;

// The gas at a point inside the surface.
struct Gas {
    axial_fraction: f32, // 0 at the exit, 1 at the tip.
    radial_fraction: f32, // 0 on the axis, 1 at the eroded surface.
    exposure: f32, // 0 on the axis, 1 at the surface of the smooth body.
    density: f32,
    turbulence_ramp: f32, // 0 at the lip, 1 in developed turbulence.
    blur: f32, // 0 from nearby, 1 where the body is a pixel or two wide.
    eddies: vec2f,
    shock: f32,
    soot_film: f32, // 1 in the cool soot that film cooling leaves around the jet.
}
