#include "physics/input_queue.h"

#include "core/fields.h"
#include "core/math.h"
#include "sim/clock.h"

/* clang-format off */
static const ew_field wind_fields[] = {
    {EW_VECTOR(ew_wind, position), "m", -1e18, 1e18, {0, 0, 0},
     "The center of the column's base."},
    {EW_VECTOR(ew_wind, direction), "", -1e18, 1e18, {0, 1, 0},
     "The column's axis.", EW_FIELD_NONZERO},
    {EW_NUMBER(ew_wind, radius), "m", 1e-3, 1e6, {1},
     "The wind falls to zero at three times this distance from the axis."},
    {EW_NUMBER(ew_wind, length), "m", 1e-3, 1e7, {10},
     "The wind fades out over one radius beyond each end."},
    {EW_NUMBER(ew_wind, speed), "m/s", -1e5, 1e5, {0},
     "The axial speed, on the axis."},
    {EW_NUMBER(ew_wind, swirl), "m/s", -1e5, 1e5, {0},
     "The tangential speed, at `radius`."},
    {EW_NUMBER(ew_wind, outflow), "m/s", -1e5, 1e5, {0},
     "The radial speed, at `radius`."},
};

static const ew_field blast_fields[] = {
    {EW_VECTOR(ew_blast, position), "m", -1e18, 1e18, {0, 0, 0},
     "The blast's center.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_blast, radius), "m", 1e-3, 1e7, {10},
     "At a distance d, `outward`, `impulse` and `heat` are scaled by (1 - d / radius) squared.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_blast, duration), "s", 0, 3600, {0},
     "The blast acts at a constant rate for this long, or in one step if this is 0.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_blast, outward), "N s/m2", -1e9, 1e9, {0},
     "Impulse away from the center.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_blast, impulse), "N s/m2", -1e9, 1e9, {0, 0, 0},
     "Impulse in one direction.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_blast, heat), "J/m2", 0, 1e12, {0},
     "Heat absorbed by particles that have `heating`.", EW_FIELD_FIXED},
};
/* clang-format on */

const ew_field_table *ew_wind_fields(void) {
    static const ew_field_table table = {"wind", wind_fields, EW_COUNT(wind_fields)};
    return &table;
}

const ew_field_table *ew_blast_fields(void) {
    static const ew_field_table table = {"blast", blast_fields, EW_COUNT(blast_fields)};
    return &table;
}

void ew_input_queue_init(ew_input_queue *queue, const ew_allocator *allocator,
                         const ew_environment *environment) {
    *queue = (ew_input_queue){allocator, environment, {.sample_size = sizeof(ew_forcing_sample)}};
}

void ew_input_queue_free(ew_input_queue *queue) {
    ew_free(queue->allocator, queue->forcings.bytes.items);
    ew_free(queue->allocator, queue->blasts.items);
}

void ew_input_queue_seek(ew_input_queue *queue, ew_ticks time) {
    if (queue->forcings.count > 0) {
        ew_timeline_restart(&queue->forcings, time);
    }
    queue->blasts.count = 0;
    queue->last_sequence = 0;
}

static ew_result check_forcing_channels(const ew_forcing *forcing, unsigned required_channels,
                                        ew_error *error) {
    static const char *const descriptions[] = {"density, which drag_coefficient needs",
                                               "temperature, which heating and exchange need",
                                               "wind, which drag and drag_coefficient need"};
    for (size_t i = 0; i < EW_COUNT(descriptions); i++) {
        if (forcing->absent & required_channels & 1U << i) {
            return EW_FAIL(error, EW_ERROR_INVALID, "forcing version %llu has no %s",
                           (unsigned long long)forcing->version, descriptions[i]);
        }
    }
    return EW_OK;
}

static ew_wind convert_wind(const ew_wind *wind, double unit) {
    return (ew_wind){ew_vec3_scale(wind->position, unit),
                     wind->direction,
                     wind->radius * unit,
                     wind->length * unit,
                     wind->speed * unit,
                     wind->swirl * unit,
                     wind->outflow * unit};
}

ew_result ew_input_queue_add_forcing(ew_input_queue *queue, const ew_forcing *forcing,
                                     unsigned required_channels, ew_ticks stepped_time,
                                     ew_error *error) {
    EW_TRY(ew_environment_check_epoch(queue->environment, forcing->epoch, error));
    EW_TRY(check_forcing_channels(forcing, required_channels, error));
    if (forcing->wind_count > EW_MAX_WINDS) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "wind_count is %u; the limit is %d",
                       forcing->wind_count, EW_MAX_WINDS);
    }
    ew_forcing_sample sample = {*forcing, queue->environment->origin};
    sample.forcing.air.wind = ew_environment_to_meters(queue->environment, forcing->air.wind);
    for (uint32_t i = 0; i < forcing->wind_count; i++) {
        sample.forcing.winds[i] =
            convert_wind(&forcing->winds[i], queue->environment->meters_per_unit);
        if (ew_fields_check(ew_wind_fields(), &sample.forcing.winds[i], error) != EW_OK) {
            return EW_FAIL(error, EW_ERROR_INVALID, "winds[%u]: %s", i, error->message);
        }
    }

    return ew_timeline_add(&queue->forcings, queue->allocator, &sample, stepped_time, error);
}

ew_result ew_input_queue_check_channels(const ew_input_queue *queue, unsigned required_channels,
                                        ew_ticks stepped_time, ew_error *error) {
    const ew_timeline *forcings = &queue->forcings;
    for (size_t i = forcings->count > 0 ? ew_timeline_find(forcings, stepped_time) : 0;
         i < forcings->count; i++) {
        EW_TRY(check_forcing_channels(ew_timeline_get(forcings, i), required_channels, error));
    }
    return EW_OK;
}

const ew_forcing_sample *ew_input_queue_get_forcing(const ew_input_queue *queue, ew_ticks time) {
    const ew_timeline *forcings = &queue->forcings;
    const ew_forcing_sample *sample =
        forcings->count > 0 ? ew_timeline_get(forcings, ew_timeline_find(forcings, time)) : nullptr;
    return sample && sample->forcing.time <= time ? sample : nullptr;
}

static ew_blast convert_blast(const ew_environment *environment, ew_blast blast) {
    blast.position = ew_environment_to_meters(environment, blast.position);
    blast.radius *= environment->meters_per_unit;
    return blast;
}

static ew_result check_blast(const ew_input_queue *queue, const ew_blast *blast,
                             ew_ticks stepped_time, ew_error *error) {
    EW_TRY(ew_fields_check(ew_blast_fields(), blast, error));
    EW_TRY(ew_time_check_unstepped(blast->time, stepped_time, error));
    return ew_environment_check_epoch(queue->environment, blast->epoch, error);
}

ew_result ew_input_queue_add_blasts(ew_input_queue *queue, const ew_blast *blasts, size_t count,
                                    ew_ticks stepped_time, ew_error *error) {
    if (count > EW_MAX_PENDING_BLASTS - queue->blasts.count) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "count (%zu) plus %zu pending blasts exceeds the limit of %d", count,
                       queue->blasts.count, EW_MAX_PENDING_BLASTS);
    }
    for (size_t i = 0; i < count; i++) {
        const ew_blast blast = convert_blast(queue->environment, blasts[i]);
        const ew_result result = check_blast(queue, &blast, stepped_time, error);
        EW_TRY(result == EW_OK ? EW_OK
                               : EW_FAIL(error, result, "blasts[%zu]: %s", i, error->message));
    }
    EW_TRY(EW_RESERVE(queue->allocator, &queue->blasts, queue->blasts.count + count, error));
    for (size_t i = 0; i < count; i++) {
        queue->blasts.items[queue->blasts.count++] = (ew_pending_blast){
            convert_blast(queue->environment, blasts[i]), queue->environment->origin};
    }
    return EW_OK;
}

double ew_blast_get_progress(const ew_blast *blast, ew_ticks time) {
    return ew_clamp(ew_ticks_to_seconds(time - blast->time) / (blast->duration + 1e-300), 0, 1);
}

void ew_input_queue_consume(ew_input_queue *queue, ew_ticks time) {
    size_t pending_count = 0;
    for (size_t i = 0; i < queue->blasts.count; i++) {
        ew_pending_blast *pending = &queue->blasts.items[i];
        pending->applied_fraction = ew_blast_get_progress(&pending->blast, time);
        if (pending->applied_fraction < 1) {
            queue->blasts.items[pending_count++] = *pending;
        }
    }
    queue->blasts.count = pending_count;
}
