#include "support/image.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void check_result(ew_result result, const ew_error *error) {
    if (result != EW_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

void check_world_result(ew_result result, const ew_world *world) {
    if (result != EW_OK) {
        fprintf(stderr, "%s\n", ew_world_error(world));
        exit(1);
    }
}

static float half_to_float(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    float magnitude = exponent == 0 ? ldexpf((float)fraction, -24)
                                    : ldexpf((float)(fraction + 1024), exponent - 25);
    if (exponent == 31) {
        magnitude = fraction ? NAN : INFINITY;
    }
    return bits >> 15 ? -magnitude : magnitude;
}

test_image image_read(host_device *device, WGPUTexture texture) {
    test_image image = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), nullptr};
    const size_t value_count = 4 * (size_t)image.width * image.height;
    const WGPUTextureFormat format = wgpuTextureGetFormat(texture);
    const bool is_half =
        format == WGPUTextureFormat_RGBA16Float || format == WGPUTextureFormat_RG16Float;
    uint32_t channel_count = format == WGPUTextureFormat_RG16Float ? 2 : 4;
    if (format == WGPUTextureFormat_R8Unorm) {
        channel_count = 1;
    }
    uint16_t *raw = calloc(value_count, sizeof *raw);
    image.pixels = calloc(value_count, sizeof *image.pixels);
    if (!raw || !image.pixels) {
        abort();
    }
    ew_error error;
    check_result(host_device_read_texture(device, texture,
                                          is_half ? 2 * channel_count : channel_count, raw, &error),
                 &error);
    for (size_t i = 0; i < value_count / 4 * channel_count; i++) {
        image.pixels[i / channel_count * 4 + i % channel_count] =
            is_half ? half_to_float(raw[i]) : (float)((uint8_t *)raw)[i] / 255;
    }
    free(raw);
    return image;
}

void image_free(test_image *image) {
    free(image->pixels);
    image->pixels = nullptr;
}

double image_sum_channel(const test_image *image, size_t channel) {
    double sum = 0;
    for (size_t i = channel; i < 4 * (size_t)image->width * image->height; i += 4) {
        sum += image->pixels[i];
    }
    return sum;
}

double image_sum_rgb(const test_image *image) {
    return image_sum_channel(image, 0) + image_sum_channel(image, 1) + image_sum_channel(image, 2);
}

double image_sum_differences(const test_image *a, const test_image *b) {
    double total = 0;
    for (size_t i = 0; i < 4 * (size_t)a->width * a->height; i++) {
        total += fabs((double)a->pixels[i] - b->pixels[i]);
    }
    return total;
}

double image_get_max_difference(const test_image *a, const test_image *b) {
    double max_difference = 0;
    for (size_t i = 0; i < 4 * (size_t)a->width * a->height; i++) {
        const double difference = fabs((double)a->pixels[i] - b->pixels[i]);
        max_difference = isnan(difference) ? INFINITY : fmax(max_difference, difference);
    }
    return max_difference;
}

captured_image capture_image(host_render_session *session, double exposure) {
    const ew_post_settings settings = {.exposure = exposure, .tonemap = EW_TONEMAP_AGX};
    ew_error error;
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_result(ew_post_apply(session->post, encoder, &settings,
                               session->opaque_renderer.color.handle, session->display.handle,
                               &error),
                 &error);
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    test_image linear = image_read(session->device, session->opaque_renderer.color.handle);
    const captured_image captured = {image_sum_rgb(&linear),
                                     image_read(session->device, session->display.handle)};
    image_free(&linear);
    return captured;
}

static bool differs_from_background(const float *pixel, const float *background) {
    bool differs = false;
    for (int i = 0; i < 3; i++) {
        differs = differs || fabsf(pixel[i] - background[i]) > 2.5F / 255;
    }
    return differs;
}

image_metrics compute_image_metrics(const captured_image *actual, const captured_image *reference,
                                    const captured_image *background) {
    double squared_error_sum = 0;
    double sample_count = 0;
    for (size_t i = 0; i < (size_t)actual->display.width * actual->display.height; i++) {
        const float *a = &actual->display.pixels[4 * i];
        const float *b = &reference->display.pixels[4 * i];
        const float *background_pixel = &background->display.pixels[4 * i];
        if (!differs_from_background(a, background_pixel) &&
            !differs_from_background(b, background_pixel)) {
            continue;
        }
        for (int channel = 0; channel < 3; channel++) {
            squared_error_sum += pow(a[channel] - b[channel], 2);
            sample_count++;
        }
    }
    return (image_metrics){-10 * log10(squared_error_sum / sample_count),
                           (actual->total_radiance - background->total_radiance) /
                               (reference->total_radiance - background->total_radiance)};
}

void redraw_opaque(host_render_session *session) {
    ew_error error;
    const ew_scene_state *state = ew_scene_at(session->scene->scene, session->record.time);
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_result(ew_world_publish(session->world, &session->frame),
                 &(ew_error){"ew_world_publish failed"});
    check_result(host_session_draw_opaque(session, encoder, state, &session->view.camera, &error),
                 &error);
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    ew_frame_release(session->world, session->frame);
    session->frame = (ew_frame){};
}

void redraw_effects(host_render_session *session, ew_quality quality) {
    ew_error error;
    ew_frame frame;
    ew_view view = session->view;
    view.quality = quality;
    redraw_opaque(session);
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    if (ew_world_publish(session->world, &frame) != EW_OK ||
        ew_frame_draw(session->world, frame, encoder, &view) != EW_OK) {
        check_result(EW_FAIL(&error, EW_ERROR_INVALID, "%s", ew_world_error(session->world)),
                     &error);
    }
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    ew_frame_release(session->world, frame);
}

image_metrics compare_to_reference(host_render_session *session) {
    captured_image captures[3];
    for (size_t i = 0; i < EW_COUNT(captures); i++) {
        if (i < 2) {
            redraw_effects(session, i == 0 ? EW_QUALITY_BALANCED : EW_QUALITY_REFERENCE);
        } else {
            redraw_opaque(session);
        }
        captures[i] = capture_image(session, 1);
    }
    const image_metrics result = compute_image_metrics(&captures[0], &captures[1], &captures[2]);
    for (size_t i = 0; i < EW_COUNT(captures); i++) {
        image_free(&captures[i].display);
    }
    return result;
}
