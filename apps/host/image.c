#include "host/image.h"

#include "core/error.h"

#include <errno.h>
#include <openexr.h>
#include <png.h>
#include <string.h>

ew_result host_write_png(const host_atomic_file *output, uint32_t width, uint32_t height,
                         uint8_t *pixels, bool has_alpha, ew_error *error) {
    for (size_t i = 0; !has_alpha && i < (size_t)width * height; i++) {
        memmove(pixels + 3 * i, pixels + 4 * i, 3);
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = has_alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    errno = 0;
    if (!png_image_write_to_file(&image, output->temporary_path, 0, pixels, 0, nullptr)) {
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s': %s", output->name,
                       errno ? strerror(errno) : image.message);
    }
    return EW_OK;
}

#define EXR_TRY(call)                         \
    do {                                      \
        const exr_result_t exr_result = call; \
        if (exr_result != EXR_ERR_SUCCESS) {  \
            return exr_result;                \
        }                                     \
    } while (0)

static const char *const channel_names[] = {"R", "G", "B", "A"};

static exr_result_t write_exr_header(exr_context_t file, int32_t width, int32_t height) {
    int part = 0;
    EXR_TRY(exr_add_part(file, nullptr, EXR_STORAGE_SCANLINE, &part));
    EXR_TRY(exr_initialize_required_attr_simple(file, part, width, height, EXR_COMPRESSION_ZIP));
    for (size_t i = 0; i < EW_COUNT(channel_names); i++) {
        EXR_TRY(exr_add_channel(file, part, channel_names[i], EXR_PIXEL_HALF,
                                EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    }
    return exr_write_header(file);
}

static exr_result_t write_exr_chunk(exr_context_t file, exr_encode_pipeline_t *encoder, int32_t row,
                                    int32_t width, const uint16_t *pixels) {
    exr_chunk_info_t chunk;
    EXR_TRY(exr_write_scanline_chunk_info(file, 0, row, &chunk));
    EXR_TRY(row == 0 ? exr_encoding_initialize(file, 0, &chunk, encoder)
                     : exr_encoding_update(file, 0, &chunk, encoder));
    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        const size_t component = strcspn("RGBA", channel->channel_name);
        channel->encode_from_ptr = (const uint8_t *)&pixels[4 * (size_t)row * width + component];
        channel->user_pixel_stride = 4 * sizeof *pixels;
        channel->user_line_stride = width * channel->user_pixel_stride;
    }
    EXR_TRY(exr_encoding_choose_default_routines(file, 0, encoder));
    return exr_encoding_run(file, 0, encoder);
}

static void ignore_exr_error(exr_const_context_t, exr_result_t, const char *) {
}

ew_result host_write_exr(const host_atomic_file *output, uint32_t width, uint32_t height,
                         const uint16_t *pixels, ew_error *error) {
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = ignore_exr_error;
    exr_context_t file = nullptr;
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    int32_t rows_per_chunk = 1;
    exr_result_t result =
        exr_start_write(&file, output->temporary_path, EXR_WRITE_FILE_DIRECTLY, &options);
    result = result ? result : write_exr_header(file, (int32_t)width, (int32_t)height);
    result = result ? result : exr_get_scanlines_per_chunk(file, 0, &rows_per_chunk);
    for (int32_t row = 0; !result && row < (int32_t)height; row += rows_per_chunk) {
        result = write_exr_chunk(file, &encoder, row, (int32_t)width, pixels);
    }
    exr_encoding_destroy(file, &encoder);
    const exr_result_t close_result = exr_finish(&file);
    if (result || close_result) {
        return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s': %s", output->name,
                       exr_get_default_error_message(result ? result : close_result));
    }
    return EW_OK;
}
