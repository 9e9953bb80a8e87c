/* Passes keyed throttles to the world at the times of their keys, which need not be on the step
 * grid. */
#include "core/math.h"
#include "scene/player/player.h"

/* An interval with more keys than this is commanded at its mean, which has the same impulse. */
static constexpr int MAX_KEYS_PER_INTERVAL = 12;

static ew_result command_throttle(const ew_player *player, size_t effect, ew_ticks time,
                                  ew_track_sample sample) {
    for (uint32_t copy = 0; copy < player->scene->effects[effect].copies.count; copy++) {
        EW_TRY(ew_plume_ramp_throttle(
            player->world, ew_player_plume(player, effect, copy), time,
            ew_clamp(sample.value.x, 0, 1),
            ew_clamp(sample.slope.x, -EW_MAX_THROTTLE_RATE, EW_MAX_THROTTLE_RATE)));
    }
    return EW_OK;
}

/* A key belongs to the nearest tick, so a tick's sample is taken after all such keys. */
static double get_tick_end(ew_ticks time) {
    return ew_ticks_to_seconds(time) + 0.5 / EW_TICKS_PER_SECOND;
}

static ew_result command_track(const ew_player *player, size_t effect, ew_ticks time) {
    const ew_track *track = player->scene->animations[effect].throttle;
    ew_track_sample sample = ew_track_evaluate(track, get_tick_end(time));
    sample.value.x -= sample.slope.x * (get_tick_end(time) - ew_ticks_to_seconds(time));
    return command_throttle(player, effect, time, sample);
}

/* Commands the keys in (`from`, `to`]. */
static ew_result command_keys(const ew_player *player, size_t effect, ew_ticks from, ew_ticks to) {
    const ew_track *track = player->scene->animations[effect].throttle;
    ew_ticks times[MAX_KEYS_PER_INTERVAL + 1];
    int count = 0;
    for (ew_ticks time = from; count <= MAX_KEYS_PER_INTERVAL && time < to;) {
        const double next = ew_track_get_next_time(track, get_tick_end(time));
        if (next > get_tick_end(to)) {
            break;
        }
        const ew_ticks next_time = ew_ticks_from_seconds(next);
        time = next_time > time ? next_time : time + 1;
        times[count++] = time < to ? time : to;
    }
    if (count > MAX_KEYS_PER_INTERVAL) {
        const ew_vec3 mean =
            ew_track_get_mean(track, ew_ticks_to_seconds(from), ew_ticks_to_seconds(to));
        EW_TRY(command_throttle(player, effect, from, (ew_track_sample){mean}));
        return command_track(player, effect, to);
    }
    for (int i = 0; i < count; i++) {
        EW_TRY(command_track(player, effect, times[i]));
    }
    return EW_OK;
}

ew_result ew_player_apply_throttles(ew_player *player, ew_ticks time) {
    const ew_ticks from = player->throttle_time;
    player->throttle_time = time;
    for (size_t i = 0; i < player->scene->state.effect_count; i++) {
        if (player->scene->animations[i].throttle) {
            EW_TRY(from < 0 ? command_track(player, i, time) : command_keys(player, i, from, time));
        }
    }
    return EW_OK;
}
