/* Finds webgpu.h, which distributions install under two names. */
#ifndef EMBERWAKE_GPU_H
#define EMBERWAKE_GPU_H

#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#endif

#endif
