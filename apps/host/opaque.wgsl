// The module that has every entry point of the opaque renderer.

//! import host/backdrop.wgsl
//! import host/body.wgsl
