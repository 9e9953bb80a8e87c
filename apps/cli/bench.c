/* The `bench` command: times whole frames, each paired with the same frame without effects. */
#include "cli/particle_dump.h"
#include "core/math.h"
#include "gpu/timer.h"
#include "host/statistics.h"

#include <half.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    WARM_UP_FRAME_COUNT = 2
};

typedef enum series_id {
    FRAME_MS,
    CPU_MS,
    MARGINAL_MS,
    SERIES_COUNT,
} series_id;

typedef struct bench_context {
    cli_frame_sequence *sequence;
    const cli_options *options;
    double *samples[SERIES_COUNT];
    ew_timings pass_timings; /* Summed over `timed_frame_count` frames. */
    uint32_t timed_frame_count;
    uint64_t initial_gpu_bytes, peak_gpu_bytes;
    uint32_t frames_by_quality[EW_QUALITY_REFERENCE + 1];
} bench_context;

static void accumulate_pass_timings(ew_timings *sums, const ew_timings *frame) {
    for (const ew_timing *pass = frame->items; pass < frame->items + frame->count; pass++) {
        ew_timing *sum = ew_timings_get_item(sums, pass->label);
        if (sum) {
            sum->ms += pass->ms;
        }
    }
}

static ew_result time_frame(bench_context *context, uint32_t frame, ew_error *error) {
    host_render_session *session = &context->sequence->session;
    double start_ms = host_get_time_ms();
    EW_TRY(cli_draw_frame(context->sequence, frame, error));
    context->samples[FRAME_MS][frame] = host_get_time_ms() - start_ms;
    context->samples[CPU_MS][frame] = session->library_ms;
    context->frames_by_quality[session->desc.quality]++;
    if (host_session_get_timings(session)) {
        accumulate_pass_timings(&context->pass_timings, &session->timings);
        context->timed_frame_count++;
    }
    context->peak_gpu_bytes = (uint64_t)ew_max((double)context->peak_gpu_bytes,
                                               (double)ew_world_counters(session->world).gpu_bytes);
    start_ms = host_get_time_ms();
    EW_TRY(host_session_draw_without_effects(session, error));
    context->samples[MARGINAL_MS][frame] =
        context->samples[FRAME_MS][frame] - (host_get_time_ms() - start_ms);
    return EW_OK;
}

static ew_result time_frames(bench_context *context, ew_error *error) {
    host_render_session *session = &context->sequence->session;
    ew_governor governor = ew_governor_default(context->options->budget_ms);
    governor.quality = governor.most = session->desc.quality;
    for (int i = 0; i < WARM_UP_FRAME_COUNT; i++) {
        EW_TRY(cli_draw_frame(context->sequence, 0, error));
        host_session_get_timings(session);
    }
    context->initial_gpu_bytes = ew_world_counters(session->world).gpu_bytes;
    for (uint32_t frame = 0; frame < context->options->frame_count; frame++) {
        session->desc.quality = governor.quality;
        EW_TRY(time_frame(context, frame, error));
        EW_TRY(governor.budget > 0
                   ? ew_governor_update(&governor, ew_max(context->samples[MARGINAL_MS][frame], 0),
                                        error)
                   : EW_OK);
    }
    for (size_t i = 0; i < context->pass_timings.count; i++) {
        context->pass_timings.items[i].ms /= context->timed_frame_count;
    }
    return EW_OK;
}

static double get_percentile(const bench_context *context, series_id series, double percent) {
    return host_compute_percentile(context->samples[series], context->options->frame_count,
                                   percent);
}

static json_t *make_percentiles_json(const bench_context *context, series_id series) {
    return json_pack("{sf sf}", "p50", get_percentile(context, series, 50), "p95",
                     get_percentile(context, series, 95));
}

/* Reports the change from the first third of the frames to the last third. Call it before
 * make_percentiles_json, which sorts the samples. */
static json_t *make_drift_json(const bench_context *context) {
    const size_t third_count = context->options->frame_count / 3;
    double *frames = context->samples[FRAME_MS];
    if (third_count == 0) {
        return json_null();
    }
    const double drift =
        host_compute_percentile(frames + context->options->frame_count - third_count, third_count,
                                50) -
        host_compute_percentile(frames, third_count, 50);
    return json_pack("{sf sI}", "frame_ms", drift, "gpu_bytes",
                     (json_int_t)ew_world_counters(context->sequence->session.world).gpu_bytes -
                         (json_int_t)context->initial_gpu_bytes);
}

/* Draws the last frame again as the debug view `view`, and reads it into `pixels` as RGBA half
 * floats. */
static ew_result read_debug_view(host_render_session *session, ew_debug_view view, uint16_t *pixels,
                                 ew_error *error) {
    session->desc.debug = view;
    EW_TRY(host_session_draw(session, session->record.time, error));
    return host_device_read_texture(session->device, session->opaque_renderer.color.handle, 8,
                                    pixels, error);
}

/* A covered pixel costs four 8-byte accesses: tile shading writes it, and the resolve pass reads it
 * and blends it into the target. */
static ew_result add_coverage(host_render_session *session, json_t *record, ew_error *error) {
    const size_t count = (size_t)session->desc.width * session->desc.height;
    uint16_t *pixels = malloc(8 * count);
    const ew_result result = pixels ? read_debug_view(session, EW_DEBUG_OVERDRAW, pixels, error)
                                    : ew_out_of_memory(error);
    json_int_t covered_pixel_count = 0;
    double layer_sum = 0;
    for (size_t i = 0; pixels && result == EW_OK && i < count; i++) {
        covered_pixel_count += pixels[4 * i] != 0;
        layer_sum += imath_half_to_float(pixels[4 * i]);
    }
    free(pixels);
    json_object_update_new(
        record, json_pack("{sI sf sI}", "covered_pixels", covered_pixel_count, "layers_per_pixel",
                          covered_pixel_count ? layer_sum / (double)covered_pixel_count : 0,
                          "attachment_bytes", covered_pixel_count * 4 * 8));
    return result;
}

static ew_result add_live_count(host_render_session *session, json_t *record, ew_error *error) {
    const size_t effect_count = ew_scene_at(session->scene->scene, 0)->effect_count;
    cli_particle_counts *counts = calloc(effect_count + 1, sizeof *counts);
    const ew_result result =
        counts ? cli_count_particles(session, nullptr, counts, error) : ew_out_of_memory(error);
    uint64_t live_count = 0;
    for (size_t i = 0; counts && i < effect_count; i++) {
        live_count += counts[i].root_count + counts[i].child_count;
    }
    free(counts);
    json_object_set_new(record, "live", json_integer((json_int_t)live_count));
    return result;
}

static json_t *make_tiers_json(const bench_context *context) {
    json_t *tiers = json_object();
    for (size_t i = 0; i < EW_COUNT(context->frames_by_quality); i++) {
        json_object_set_new(tiers, ew_quality_names()[i],
                            json_integer(context->frames_by_quality[i]));
    }
    return tiers;
}

static ew_result print_record(const bench_context *context, ew_error *error) {
    host_render_session *session = &context->sequence->session;
    const int width = (int)session->desc.width;
    const int height = (int)session->desc.height;
    json_t *drift = make_drift_json(context);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    /* clang-format off */
    json_t *record = json_pack("{ss si s[ii] so so so so so so so so so s{sI sI} so}",
        "adapter", context->sequence->device.adapter,
        "frames", (int)context->options->frame_count,
        "size", width, height,
        "frame_ms", make_percentiles_json(context, FRAME_MS),
        "cpu_ms", make_percentiles_json(context, CPU_MS),
        "marginal_ms", make_percentiles_json(context, MARGINAL_MS),
        "pass_ms", cli_make_timings_json(context->timed_frame_count > 0 ? &context->pass_timings : nullptr),
        "tiers", make_tiers_json(context),
        "frame", cli_make_frame_json(session),
        "counters", cli_make_counters_json(session),
        "solver_stages", cli_make_stages_json(session),
        "post_extent", session->post ? json_pack("[ii]", width, height) : json_null(),
        "peak_bytes", "gpu", (json_int_t)context->peak_gpu_bytes, "process", (json_int_t)usage.ru_maxrss * 1024,
        "drift", drift);
    /* clang-format on */
    ew_result result = add_live_count(session, record, error);
    result = result == EW_OK ? add_coverage(session, record, error) : result;
    if (result != EW_OK) {
        json_decref(record);
        return result;
    }
    return cli_print_json(record, error);
}

static ew_result print_table(const bench_context *context) {
    static const char *const names[] = {"whole frame", "library on CPU", "added by effects"};
    const cli_options *options = context->options;
    printf("%u frames at %ux%u on %s\n", options->frame_count, options->session_desc.width,
           options->session_desc.height, context->sequence->device.adapter);
    for (series_id i = 0; i < SERIES_COUNT; i++) {
        printf("%-22s p50 %9.3f ms   p95 %9.3f ms\n", names[i], get_percentile(context, i, 50),
               get_percentile(context, i, 95));
    }
    for (size_t i = 0; i < context->pass_timings.count; i++) {
        printf("%-21s mean %9.3f ms\n", context->pass_timings.items[i].label,
               context->pass_timings.items[i].ms);
    }
    for (size_t i = 0; options->budget_ms > 0 && i <= options->session_desc.quality; i++) {
        printf("%-26s %9u frames\n", ew_quality_names()[i], context->frames_by_quality[i]);
    }
    return EW_OK;
}

static ew_result run_benchmark(cli_frame_sequence *sequence, const cli_options *options,
                               ew_error *error) {
    double *samples = calloc(SERIES_COUNT * (size_t)options->frame_count, sizeof *samples);
    if (!samples) {
        return ew_out_of_memory(error);
    }
    bench_context context = {sequence, options};
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        context.samples[i] = samples + i * options->frame_count;
    }
    ew_result result = time_frames(&context, error);
    if (result == EW_OK) {
        result = options->json ? print_record(&context, error) : print_table(&context);
    }
    free(samples);
    return result;
}

ew_result cli_bench(const cli_options *options, ew_error *error) {
    cli_options adjusted_options = *options;
    adjusted_options.session_desc.with_timings = true;
    return cli_run_with_sequence(&adjusted_options, run_benchmark, error);
}
