/* The trail presets, which are tuned by eye. */
#include "core/error.h"
#include "core/name_lookup.h"

#include <emberwake/trail.h>

/* The motion blur of a burning projectile. */
static void make_tracer(ew_trail_desc *desc) {
    desc->life = 0.07;
    desc->points = 8;
    desc->width = 0.22;
    desc->width_over_life = (ew_curve){{{0, 1}, {0.1, 0.8}, {1, 0.3}}};
    desc->color = (ew_vec3){40, 40, 40};
    desc->color_over_life = (ew_gradient){{{0, {1, 0.6, 0.3}},
                                           {0.06, {0.8, 0.16, 0.04}},
                                           {0.35, {0.25, 0.025, 0.006}},
                                           {1, {0.05, 0.002, 0.001}}}};
    desc->opacity_over_life = (ew_curve){{{0, 1}, {0.5, 0.7}, {1, 0}}};
}

/* Multiple scattering makes a cloud brighter than a white surface. */
static constexpr double ICE_ALBEDO = 1.45;

static void make_cloud(ew_trail_desc *desc, double albedo) {
    desc->blend = EW_BLEND_ALPHA;
    desc->lit = true;
    desc->inherit_velocity = 1;
    desc->color = (ew_vec3){albedo, albedo, albedo};
}

/* Ice forms a short distance behind the engine, and the trail spreads, meanders and breaks into
 * puffs. */
static void make_contrail(ew_trail_desc *desc) {
    make_cloud(desc, ICE_ALBEDO);
    desc->life = 24;
    desc->points = 192;
    desc->width = 64;
    desc->width_over_life =
        (ew_curve){{{0, 0.025}, {0.012, 0.07}, {0.05, 0.18}, {0.15, 0.34}, {0.45, 0.65}, {1, 1}}};
    desc->opacity = 0.62;
    desc->opacity_over_life = (ew_curve){
        {{0.004, 0}, {0.009, 0.6}, {0.02, 1}, {0.08, 0.7}, {0.3, 0.42}, {0.6, 0.28}, {1, 0}}};
    desc->meander = 0.7;
    desc->billows = 0.55;
    desc->dissolve = 0.05;
}

/* Water condenses in the low pressure of a wing tip's vortex, which stays tight until it bursts. */
static void make_vortex(ew_trail_desc *desc) {
    make_cloud(desc, ICE_ALBEDO);
    desc->life = 1.4;
    desc->points = 96;
    desc->width = 1.7;
    desc->width_over_life = (ew_curve){{{0, 0.08}, {0.02, 0.22}, {0.4, 0.45}, {1, 1}}};
    desc->opacity = 0.3;
    desc->opacity_over_life = (ew_curve){{{0, 0.3}, {0.015, 1}, {0.25, 0.55}, {0.6, 0.2}, {1, 0}}};
    desc->meander = 0.25;
    desc->dissolve = 0.15;
}

/* The alumina of a large solid motor. */
static void make_smoke_trail(ew_trail_desc *desc) {
    make_cloud(desc, 1);
    desc->color.z = 0.92;
    desc->life = 60;
    desc->points = 1024;
    desc->width = 260;
    desc->width_over_life =
        (ew_curve){{{0, 0.05}, {0.003, 0.11}, {0.015, 0.19}, {0.08, 0.36}, {0.4, 0.7}, {1, 1}}};
    desc->opacity = 0.99;
    desc->opacity_over_life = (ew_curve){{{0, 0}, {0.0015, 1}, {0.3, 0.96}, {0.8, 0.65}, {1, 0}}};
    desc->glow = (ew_vec3){6, 2.6, 0.7};
    desc->glow_time = 0.06;
    desc->meander = 1.3;
    desc->billows = 1;
    desc->dissolve = 0.45;
}

static const char *const preset_names[] = {"tracer", "contrail", "vortex", "smoke_trail", nullptr};
static void (*const preset_functions[])(ew_trail_desc *desc) = {make_tracer, make_contrail,
                                                                make_vortex, make_smoke_trail};
static_assert(EW_COUNT(preset_functions) + 1 == EW_COUNT(preset_names),
              "every preset needs a name");

const char *const *ew_trail_preset_names(void) {
    return preset_names;
}

ew_result ew_trail_desc_preset(ew_trail_desc *desc, const char *name, ew_error *error) {
    if (!desc || !name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc or name is NULL");
    }
    const int index = ew_name_find(preset_names, "preset", name, error);
    if (index < 0) {
        return EW_ERROR_INVALID;
    }
    *desc = ew_trail_desc_default();
    preset_functions[index](desc);
    return EW_OK;
}
