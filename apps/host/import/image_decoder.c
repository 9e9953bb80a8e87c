#include "host/import/image_decoder.h"

#include "host/import/tga.h"
#include "host/scene_assets.h"

#include <magick/api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The format is chosen here, because GraphicsMagick would also run its interpreters of PostScript,
 * SVG and scripts. */
const char *host_detect_image_format(host_bytes bytes, const char *name) {
    static const struct {
        const char *format, *signature;
        size_t offset;
    } formats[] = {{"PNG", "\x89PNG"}, {"JPEG", "\xff\xd8\xff"}, {"WEBP", "WEBPVP8", 8},
                   {"GIF", "GIF8"},    {"TIFF", "II*"},          {"TIFF", "MM"},
                   {"BMP", "BM"}};
    for (size_t i = 0; i < EW_COUNT(formats); i++) {
        const size_t length = strlen(formats[i].signature);
        if (bytes.size >= formats[i].offset + length &&
            memcmp(bytes.data + formats[i].offset, formats[i].signature, length) == 0) {
            return formats[i].format;
        }
    }
    return host_has_extension(name, ".tga") ? "TGA" : nullptr;
}

/* libjpeg reports a truncated file as a warning, and fills the remaining rows with gray. */
static ew_result check_exception(const Image *image, const ExceptionInfo *exception,
                                 ew_error *error) {
    const char *reason = exception->reason ? exception->reason : "unknown error";
    const bool is_truncated = strcasestr(reason, "premature end");
    return image && exception->severity < ErrorException && !is_truncated
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID,
                         "the file is damaged, or is an unsupported variant of its format: %s",
                         reason);
}

ew_result host_check_image_size(size_t width, size_t height, uint32_t max_size, ew_error *error) {
    return width <= max_size && height <= max_size
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_LIMIT,
                         "it is %zux%zu, which exceeds %u pixels in width or height", width, height,
                         max_size);
}

static OrientationType get_orientation(const Image *image) {
    const ImageAttribute *exif = GetImageAttribute(image, "EXIF:Orientation");
    const long value = exif && exif->value ? strtol(exif->value, nullptr, 10) : 0;
    return value >= TopLeftOrientation && value <= LeftBottomOrientation ? (OrientationType)value
                                                                         : image->orientation;
}

/* Converts the colors of a PNG file that declares its own `gamma`, such as 1 for linear values. */
static void convert_gamma(uint8_t *pixels, size_t pixel_count, double gamma) {
    const double exponent = 1 / (2.2 * gamma);
    if (gamma <= 0 || fabs(exponent - 1) < 0.05) {
        return;
    }
    uint8_t levels[256];
    for (size_t i = 0; i < EW_COUNT(levels); i++) {
        levels[i] = (uint8_t)lround(255 * pow((double)i / 255, exponent));
    }
    for (size_t i = 0; i < 4 * pixel_count; i++) {
        pixels[i] = i % 4 == 3 ? pixels[i] : levels[pixels[i]];
    }
}

static ew_result export_pixels(Image *image, ew_image_desc *desc, ExceptionInfo *exception,
                               ew_error *error) {
    TransformColorspace(image, RGBColorspace);
    if (!image->matte) {
        SetImageOpacity(image, OpaqueOpacity);
    }
    host_bytes pixels;
    EW_TRY(host_allocate_bytes(&pixels, 4 * image->columns * image->rows, error));
    *desc = (ew_image_desc){(uint32_t)image->columns, (uint32_t)image->rows, pixels.data};
    const bool is_exported = DispatchImage(image, 0, 0, image->columns, image->rows, "RGBA",
                                           CharPixel, pixels.data, exception);
    convert_gamma(pixels.data, pixels.size / 4,
                  strcmp(image->magick, "PNG") == 0 ? image->gamma : 0);
    return check_exception(is_exported ? image : nullptr, exception, error);
}

static ew_result decode_blob(const ImageInfo *info, host_bytes bytes, uint32_t max_size,
                             ew_image_desc *desc, ExceptionInfo *exception, ew_error *error) {
    Image *header = PingBlob(info, bytes.data, bytes.size, exception);
    ew_result result = check_exception(header, exception, error);
    result = result == EW_OK ? host_check_image_size(header->columns, header->rows, max_size, error)
                             : result;
    DestroyImageList(header);
    EW_TRY(result);

    Image *image = BlobToImage(info, bytes.data, bytes.size, exception);
    result = check_exception(image, exception, error);
    Image *upright =
        result == EW_OK ? AutoOrientImage(image, get_orientation(image), exception) : nullptr;
    DestroyImageList(image);
    EW_TRY(result);

    result = check_exception(upright, exception, error);
    result = result == EW_OK ? export_pixels(upright, desc, exception, error) : result;
    DestroyImageList(upright);
    return result;
}

ew_result host_decode_image(host_bytes bytes, const char *name, uint32_t max_size,
                            ew_image_desc *desc, ew_error *error) {
    const char *format = host_detect_image_format(bytes, name);
    if (!format) {
        return EW_FAIL(error, EW_ERROR_INVALID, "it is not a " HOST_IMAGE_FORMATS " image");
    }
    if (strcmp(format, "TGA") == 0) {
        return host_decode_tga(bytes, max_size, desc, error);
    }
    ExceptionInfo exception;
    GetExceptionInfo(&exception);
    /* Only the first call has an effect. */
    InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, &exception);
    SetMagickResourceLimit(ThreadsResource, 1);
    ImageInfo *info = CloneImageInfo(nullptr);
    snprintf(info->filename, sizeof info->filename, "%s:", format);
    snprintf(info->magick, sizeof info->magick, "%s", format);
    info->subrange = 1;
    const ew_result result = decode_blob(info, bytes, max_size, desc, &exception, error);
    DestroyImageInfo(info);
    DestroyExceptionInfo(&exception);
    return result;
}

ew_result host_read_image(const char *path, ew_image_desc *desc, ew_error *error) {
    host_bytes bytes;
    ew_result result = host_read_file(path, SIZE_MAX, &bytes, error);
    result =
        result == EW_OK ? host_decode_image(bytes, path, EW_MAX_IMAGE_SIZE, desc, error) : result;
    free(bytes.data);
    return result == EW_OK
               ? EW_OK
               : EW_FAIL(error, result, "cannot read the image '%s': %s", path, error->message);
}
