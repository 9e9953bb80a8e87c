// Turbulence: sample_eddy_noise.

//! import assets/noise_exact.wgsl if EXACT_NOISE
//! import assets/noise_baked.wgsl unless EXACT_NOISE
