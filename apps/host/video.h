/* Video files, encoded by ffmpeg as a child process. */
#ifndef HOST_VIDEO_H
#define HOST_VIDEO_H

#include "host/atomic_file.h"

#include <stdio.h>

typedef enum host_codec {
    HOST_CODEC_MP4,
    HOST_CODEC_WEBM,
    HOST_CODEC_GIF,
} host_codec;

typedef struct host_video {
    host_atomic_file *output;
    FILE *pipe;
    size_t frame_size;
} host_video;

ew_result host_video_begin(host_video *video, host_atomic_file *output, host_codec codec,
                           uint32_t width, uint32_t height, double fps, ew_error *error);

/* Writes one frame. `pixels` is RGBA8 in sRGB. */
ew_result host_video_write(host_video *video, const uint8_t *pixels, ew_error *error);

/* Waits for ffmpeg to exit. Returns `write_result` if that is a failure. */
ew_result host_video_end(host_video *video, ew_result write_result, ew_error *error);

#endif
