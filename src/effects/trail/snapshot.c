#include "effects/trail/snapshot.h"

#include "core/math.h"
#include "effects/trail/knots.h"
#include "gpu/upload_buffer.h"

enum {
    LIGHTS_PER_TRAIL = 6
};

void ew_trail_snapshot_begin(ew_trail_snapshot *snapshot) {
    snapshot->trails.count = snapshot->params.count = snapshot->knots.count = 0;
}

ew_result ew_trail_snapshot_add(ew_trail_snapshot *snapshot, const ew_allocator *allocator,
                                const ew_trail_state *trail, const ew_environment *environment,
                                ew_error *error) {
    const size_t point_count = ew_trail_state_count_points(trail);
    if (point_count < 2 || ew_trail_state_has_expired(trail)) {
        return EW_OK;
    }
    if (snapshot->knots.count + point_count > 3 * (size_t)EW_MAX_TRAIL_POINTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "trails exceed the limit of %d points, because teleports add points",
                       3 * EW_MAX_TRAIL_POINTS);
    }
    EW_TRY(EW_RESERVE(allocator, &snapshot->trails, snapshot->trails.count + 1, error));
    EW_TRY(EW_RESERVE(allocator, &snapshot->params, snapshot->params.count + 1, error));
    EW_TRY(EW_RESERVE(allocator, &snapshot->knots, snapshot->knots.count + point_count, error));
    const ew_trail_motion head = ew_trail_get_motion(trail, environment, point_count - 1);
    ew_trail_knot *knots = &snapshot->knots.items[snapshot->knots.count];
    const ew_knot_bounds bounds = ew_trail_write_knots(trail, environment, head.position, knots);
    if (ew_decode_strength(bounds.any_packed) == 0) {
        return EW_OK;
    }
    const ew_inertial_frame *origin = &environment->origin;
    const double max_ejection =
        bounds.max_ejection_squared == 0
            ? 0
            : sqrtf(bounds.max_ejection_squared) *
                  ew_integrate_decay(trail->desc.drag * ew_decode_density(bounds.min_packed),
                                     trail->desc.life);
    const ew_trail_params *params = &trail->params;
    snapshot->params.items[snapshot->params.count++] = *params;
    snapshot->trails.items[snapshot->trails.count++] = (ew_trail_snapshot_item){
        .head =
            ew_vec3_sub(head.position, ew_inertial_frame_get_position(origin, trail->emitted_time)),
        .wind = ew_vec3_sub(head.velocity, origin->velocity),
        .center = ew_from_vec3f(bounds.center),
        .radius = sqrtf(bounds.max_offset_squared) + max_ejection +
                  sqrtf(bounds.max_speed_squared) * params->interval / 3,
        .max_half_width =
            params->radius * ew_curves_get_max_size(&params->over_life) * (2 + 4 * params->meander),
        .first_knot = (uint32_t)snapshot->knots.count,
        .knot_count = (uint32_t)point_count,
        .ion_params = trail->ion_params,
    };
    snapshot->knots.count += point_count;
    return EW_OK;
}

size_t ew_trail_snapshot_upload(ew_trail_snapshot *snapshot, const ew_gpu *gpu) {
    const ew_bytes params = EW_BYTES_OF(snapshot->params);
    const ew_bytes knots = EW_BYTES_OF(snapshot->knots);
    if (params.size > 0) {
        ew_buffer_upload(gpu, &snapshot->params_buffer, "emberwake trail parameters",
                         WGPUBufferUsage_Storage, params.data, params.size);
        ew_buffer_upload(gpu, &snapshot->knot_buffer, "emberwake knots", WGPUBufferUsage_Storage,
                         knots.data, knots.size);
    }
    return params.size + knots.size;
}

void ew_trail_snapshot_free(ew_trail_snapshot *snapshot, const ew_allocator *allocator) {
    ew_free(allocator, snapshot->trails.items);
    ew_free(allocator, snapshot->params.items);
    ew_free(allocator, snapshot->knots.items);
    ew_buffer_free(&snapshot->params_buffer);
    ew_buffer_free(&snapshot->knot_buffer);
}

/* Returns the light of the `duration` seconds of trail around `age`. The search for that segment
 * starts at the knot index `*older`, and updates it. */
static ew_light_sample sample_light(const ew_trail_params *params, const ew_trail_knot *knots,
                                    size_t *older, double age, double duration) {
    while (*older > 0 && knots[*older].age < age) {
        --*older;
    }
    const ew_trail_knot *a = &knots[*older];
    const ew_trail_knot *b = a + 1;
    if (a->age < age || a->age == b->age || !(b->tag & EW_TAG_JOINED) || age < b->age) {
        return (ew_light_sample){};
    }
    const double t = (a->age - age) / (a->age - b->age);
    const ew_vec3 chord = ew_vec3_sub(ew_from_vec3f(b->position), ew_from_vec3f(a->position));
    const ew_vec3 ejection_velocity = ew_from_vec3f(a->ejection_velocity);
    const double drag = params->drag * ew_decode_density(a->strength_and_density);
    const double length =
        duration * ew_length(ew_vec3_mul_add(ew_vec3_scale(chord, 1 / (a->age - b->age)),
                                             ejection_velocity, -exp(-drag * age)));
    const ew_curve_sample curves = ew_curves_sample(&params->over_life, age / params->life);
    const double width = 2 * params->radius * curves.size;
    const ew_vec3 radiance =
        params->lit ? ew_vec3_scale(ew_from_vec3f(params->glow), exp(-age / params->glow_time))
                    : curves.color;
    const double area = EW_RIBBON_MEAN_COVERAGE * width * length * curves.opacity *
                        ew_mix(ew_decode_strength(a->strength_and_density),
                               ew_decode_strength(b->strength_and_density), t);
    return (ew_light_sample){ew_vec3_mul_add(ew_vec3_mul_add(ew_from_vec3f(a->position), chord, t),
                                             ejection_velocity, ew_integrate_decay(drag, age)),
                             ew_vec3_scale(radiance, area), (width + length) / 3};
}

/* Samples are densest at the head, where a trail is usually brightest. A trail that is sized in
 * pixels is an annotation, and adds no lights. */
ew_result ew_trail_collect_lights(const ew_trail_snapshot *snapshot, ew_light_list *lights,
                                  ew_error *error) {
    for (size_t i = 0; i < snapshot->trails.count; i++) {
        const ew_trail_snapshot_item *trail = &snapshot->trails.items[i];
        const ew_trail_params *params = &snapshot->params.items[i];
        const ew_trail_knot *knots = &snapshot->knots.items[trail->first_knot];
        const double min_age = knots[trail->knot_count - 1].age;
        const double duration =
            ew_min(knots[0].age,
                   params->lit ? ew_min(params->life, 5 * params->glow_time) : params->life) -
            min_age;
        const bool emits_light = !params->in_pixels && trail->ion_params.hull_radius == 0;
        size_t older = trail->knot_count - 2;
        for (int light = 0; emits_light && duration > 0 && light < LIGHTS_PER_TRAIL; light++) {
            const double root = (light + 0.5) / LIGHTS_PER_TRAIL;
            ew_light_sample sample =
                sample_light(params, knots, &older, min_age + duration * root * root,
                             duration * 2 * root / LIGHTS_PER_TRAIL);
            sample.position = ew_vec3_add(sample.position, trail->head);
            EW_TRY(ew_light_list_add(lights, sample, error));
        }
    }
    return EW_OK;
}
