#include "host/video.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 48
};

#define TO_REC709                                               \
    "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p," \
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"
#define TO_PALETTE "split[a][b];[a]palettegen[p];[b][p]paletteuse"

static size_t append_arguments(const char **arguments, size_t count,
                               const char *const *extra_arguments) {
    while (*extra_arguments) {
        arguments[count++] = *extra_arguments++;
    }
    return count;
}

static ew_result spawn_encoder(host_video *video, const char **arguments, ew_error *error) {
    int pipe_descriptors[2];
    if (pipe(pipe_descriptors) != 0) {
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot start ffmpeg: %s", strerror(errno));
    }
    fcntl(pipe_descriptors[1], F_SETFD, FD_CLOEXEC);
    const int error_number =
        host_atomic_file_start_writer(video->output, arguments, pipe_descriptors[0]);
    close(pipe_descriptors[0]);
    video->pipe = error_number ? nullptr : fdopen(pipe_descriptors[1], "wb");
    if (!video->pipe) {
        close(pipe_descriptors[1]);
        video->output->writer_pid = 0;
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "video needs ffmpeg on the PATH: %s",
                       strerror(error_number ? error_number : errno));
    }
    return EW_OK;
}

ew_result host_video_begin(host_video *video, host_atomic_file *output, host_codec codec,
                           uint32_t width, uint32_t height, double fps, ew_error *error) {
    *video = (host_video){.output = output, .frame_size = 4 * (size_t)width * height};
    char size[32];
    char rate[32];
    char target[sizeof output->temporary_path + 8];
    snprintf(size, sizeof size, "%ux%u", width, height);
    snprintf(rate, sizeof rate, "%.9g", fps);
    snprintf(target, sizeof target, "file:%s", output->temporary_path);
    /* Many players accept only 4:2:0 chroma subsampling, which requires an even width and height,
     * so an odd last column or row is repeated. */
    char filter[256];
    snprintf(filter, sizeof filter,
             "pad=%u:%u,fillborders=right=%u:bottom=%u:mode=smear," TO_REC709, width + width % 2,
             height + height % 2, width % 2, height % 2);
    /* Players slow down a GIF that is faster than 50 frames a second. */
    const char *gif_filter = fps > 50 ? "fps=50," TO_PALETTE : TO_PALETTE;
    const char *const input[] = {"ffmpeg",     "-loglevel", "error", "-y",          "-f",
                                 "rawvideo",   "-pix_fmt",  "rgba",  "-video_size", size,
                                 "-framerate", rate,        "-i",    "pipe:0",      nullptr};
    const char *const encodings[][16] = {
        [HOST_CODEC_MP4] = {"-vf", filter, "-c:v", "libx264", "-crf", "16", "-movflags",
                            "+faststart", "-f", "mp4", target},
        [HOST_CODEC_WEBM] = {"-vf", filter, "-c:v", "libvpx-vp9", "-crf", "22", "-b:v", "0",
                             "-cpu-used", "4", "-f", "webm", target},
        [HOST_CODEC_GIF] = {"-vf", gif_filter, "-f", "gif", target},
    };
    const char *arguments[MAX_ARGUMENTS] = {};
    append_arguments(arguments, append_arguments(arguments, 0, input), encodings[codec]);
    return spawn_encoder(video, arguments, error);
}

ew_result host_video_write(host_video *video, const uint8_t *pixels, ew_error *error) {
    if (fwrite(pixels, video->frame_size, 1, video->pipe) != 1) {
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "ffmpeg stopped while writing '%s'",
                       video->output->name);
    }
    return EW_OK;
}

ew_result host_video_end(host_video *video, ew_result write_result, ew_error *error) {
    const bool is_flushed = fclose(video->pipe) == 0;
    int status = 1;
    waitpid(video->output->writer_pid, &status, 0);
    video->output->writer_pid = 0;
    if (write_result == EW_OK && (!is_flushed || status != 0)) {
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "ffmpeg failed to write '%s'",
                       video->output->name);
    }
    return write_result;
}
