/* The plume rows. Prints one line of JSON for each row that the arguments name, or for every row if
 * there are no arguments. */
#include "ab_protocol.h"
#include "baseline.h"
#include "host/statistics.h"
#include "support/image.h"

#include <string.h>

enum {
    ROUND_COUNT = 9,
    MAX_STEP_COUNT = 256
};

typedef struct plume_case {
    const char *row, *scene;
    const char *overrides[6];
} plume_case;

static const plume_case cases[] = {
    {"plume/side",
     "afterburner",
     {"camera={parent: ship, position: [3.6, 0, 9], target: [3.6, 0, 0], fov: 27}"}},
    {"plume/astern",
     "afterburner",
     {"camera={parent: ship, position: [9, 0.25, 0.4], target: [0, 0, 0], fov: 25}"}},
    {"plume/cluster",
     "cluster",
     {"camera={parent: ship, position: [-48, -24, 62], target: [-13, -5, 0], fov: 30}",
      "effects.merged.throttle=0", "effects.centre.cell_count=9", "effects.middle.cell_count=9",
      "effects.outer.cell_count=9"}},
    {"plume/scattered", "swarm"},
};

/* A `step_count` of 0 selects the library instead of the baseline. */
typedef struct variant {
    baseline_stage stage;
    int step_count;
} variant;

typedef struct benchmark {
    host_render_session session;
    baseline baseline;
    double exposure;
    captured_image background, reference;
} benchmark;

/* Advances, publishes and draws `config` over the opaque scene. Returns the time in ms until the
 * GPU has finished. */
static double time_draw(benchmark *self, variant config) {
    host_render_session *session = &self->session;
    ew_error error;
    ew_frame frame;
    redraw_opaque(session);
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_world_result(ew_world_advance(session->world, encoder, session->record.time),
                       session->world);
    check_world_result(ew_world_publish(session->world, &frame), session->world);
    if (config.step_count == 0) {
        check_world_result(ew_frame_draw(session->world, frame, encoder, &session->view),
                           session->world);
    } else {
        check_result(baseline_draw(&self->baseline, frame, encoder, &session->view, config.stage,
                                   config.step_count, &error),
                     &error);
    }
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    ew_frame_release(session->world, frame);
    return host_get_time_ms() - start_ms;
}

static image_metrics measure_quality(benchmark *self, variant config) {
    time_draw(self, config);
    captured_image actual = capture_image(&self->session, self->exposure);
    const image_metrics result =
        compute_image_metrics(&actual, &self->reference, &self->background);
    image_free(&actual.display);
    return result;
}

/* Returns the variant with the fewest steps that reaches `psnr` dB. If none does, the target
 * becomes 1 dB below the PSNR at MAX_STEP_COUNT, so that the baseline does not pay for steps that
 * do not improve its image. */
static variant match_quality(benchmark *self, baseline_stage stage, double psnr) {
    int lower_bound = 0;
    int upper_bound = 4;
    for (;; upper_bound *= 2) {
        const double actual_psnr = measure_quality(self, (variant){stage, upper_bound}).psnr;
        if (actual_psnr >= psnr) {
            break;
        }
        if (upper_bound == MAX_STEP_COUNT) {
            return match_quality(self, stage, actual_psnr - 1);
        }
        lower_bound = upper_bound;
    }
    while (upper_bound - lower_bound > 1) {
        const int step_count = (lower_bound + upper_bound) / 2;
        *(measure_quality(self, (variant){stage, step_count}).psnr >= psnr ? &upper_bound
                                                                           : &lower_bound) =
            step_count;
    }
    return (variant){stage, upper_bound};
}

static json_t *run_benchmark(benchmark *self, const char *row) {
    const image_metrics library_metrics = measure_quality(self, (variant){});
    const variant fragment = match_quality(self, BASELINE_BOXES, library_metrics.psnr);
    const variant variants[] = {
        {},
        fragment,
        {BASELINE_PRISMS, fragment.step_count},
        match_quality(self, BASELINE_COMPUTE, library_metrics.psnr),
    };
    double times[EW_COUNT(variants)][ROUND_COUNT];
    double medians[EW_COUNT(variants)];
    for (int round = 0; round < ROUND_COUNT; round++) {
        for (size_t i = 0; i < EW_COUNT(variants); i++) {
            times[i][round] = time_draw(self, variants[i]);
        }
    }
    for (size_t i = 0; i < EW_COUNT(variants); i++) {
        medians[i] = host_compute_percentile(times[i], ROUND_COUNT, 50);
    }
    size_t fastest = 1;
    for (size_t i = 2; i < EW_COUNT(variants); i++) {
        fastest = medians[i] < medians[fastest] ? i : fastest;
    }

    json_t *baseline_name =
        json_sprintf("baseline march (%s, %d steps)",
                     variants[fastest].stage == BASELINE_COMPUTE ? "compute" : "fragment",
                     variants[fastest].step_count);
    return json_pack("{ss ss so sf sf sf sf sf sf}", "row", row, "adapter",
                     self->session.device->adapter, "peer", baseline_name, "ours_ms", medians[0],
                     "peer_ms", medians[fastest], "ratio", medians[fastest] / medians[0], "psnr_db",
                     library_metrics.psnr, "peer_psnr_db",
                     measure_quality(self, variants[fastest]).psnr, "light_ratio",
                     library_metrics.radiance_ratio);
}

static void run_case(host_device *device, const plume_case *selected) {
    const char *overrides[EW_COUNT(selected->overrides) + 1] = {"background=[0, 0, 0]"};
    size_t count = 1;
    for (; selected->overrides[count - 1]; count++) {
        overrides[count] = selected->overrides[count - 1];
    }
    const host_session_desc desc = {.width = 1920,
                                    .height = 1080,
                                    .quality = EW_QUALITY_REFERENCE,
                                    .without_antialiasing = true};
    ew_error error;
    host_loaded_scene loaded_scene;
    benchmark self;
    check_result(host_scene_load(&loaded_scene, selected->scene, overrides, count, &error), &error);
    const ew_scene_state *state = ew_scene_at(loaded_scene.scene, 0);
    self.exposure = state->post.exposure;
    check_result(host_session_open(&self.session, device, &loaded_scene, &desc, &error), &error);
    check_result(baseline_init(&self.baseline, self.session.world, &error), &error);
    check_result(host_session_draw(&self.session, ew_ticks_from_seconds(state->time), &error),
                 &error);
    self.reference = capture_image(&self.session, self.exposure);
    redraw_opaque(&self.session);
    self.background = capture_image(&self.session, self.exposure);
    self.session.view =
        ew_view_default(self.session.view.camera, self.session.view.color, self.session.view.depth);

    print_json_line(run_benchmark(&self, selected->row));
    image_free(&self.reference.display);
    image_free(&self.background.display);
    baseline_free(&self.baseline);
    host_session_close(&self.session);
    host_scene_free(&loaded_scene);
}

int main(int argc, char **argv) {
    ew_error error;
    host_device device;
    check_result(host_device_open(&device, nullptr, &error), &error);
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        bool is_selected = argc == 1;
        for (int j = 1; j < argc; j++) {
            is_selected = is_selected || strcmp(argv[j], cases[i].row) == 0;
        }
        if (is_selected) {
            run_case(&device, &cases[i]);
        }
    }
    host_device_close(&device);
    return 0;
}
