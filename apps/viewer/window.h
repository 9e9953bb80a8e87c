/* A window with a WebGPU surface, on which the UI is drawn. */
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "gpu/pass.h"
#include "host/device.h"
#include "viewer/ui.h"

typedef struct viewer_window {
    struct GLFWwindow *handle;
    int width, height;
    host_device device;
    ew_gpu gpu;
    WGPUSurface surface;
    WGPUSurfaceConfiguration configuration;
    WGPURenderPipeline pipeline;
    ew_texture font;
    ew_buffer size_buffer;
    WGPURenderPassEncoder pass; /* Valid only while the UI is being drawn. */
} viewer_window;

/* Close `window` even if this fails. */
ew_result viewer_window_open(viewer_window *window, int width, int height, const char *adapter,
                             ew_error *error);
void viewer_window_close(viewer_window *window);

/* Processes events, first waiting up to 30 ms for one if `is_idle` is true. Returns true if the
 * user asked to close the window. */
bool viewer_window_begin_frame(viewer_window *window, const char *title, bool is_idle);
ew_result viewer_window_end_frame(viewer_window *window, ew_error *error);

#endif
