// The host's depth buffer: DEPTH_SAMPLES, get_stored_depth_range and load_scene_depths.

//! import render/shaders/depth_multisampled.wgsl if MULTISAMPLED_DEPTH
//! import render/shaders/depth_single_sampled.wgsl unless MULTISAMPLED_DEPTH
