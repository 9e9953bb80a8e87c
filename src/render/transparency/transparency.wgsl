// The host's transparent surfaces: HAS_TRANSPARENCY and the functions of transparency_layers.wgsl.

//! import render/transparency/transparency_layers.wgsl if TRANSPARENCY
//! import render/transparency/transparency_stub.wgsl unless TRANSPARENCY
