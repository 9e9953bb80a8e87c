// The host's color buffer: load_scene_color.

//! import render/shaders/color_multisampled.wgsl if MULTISAMPLED_COLOR
//! import render/shaders/color_single_sampled.wgsl unless MULTISAMPLED_COLOR
