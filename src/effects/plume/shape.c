#include "effects/plume/shape.h"

#include "core/math.h"
#include "models/blackbody.h"
#include "models/jet.h"

/* The widest cone that is drawn. Little gas turns farther, though some does. */
static constexpr double MAX_EDGE_ANGLE = 62 * EW_DEGREE;
/* The steepest slope of waves() in noise.wgsl, per eddy passed. */
static constexpr double MAX_WANDER_SLOPE = 2.5;

ew_flame_colors ew_compute_flame_colors(double temperature) {
    return (ew_flame_colors){ew_blackbody_color(temperature),
                             ew_blackbody_color(0.74 * temperature),
                             ew_blackbody_color(0.56 * temperature)};
}

static double to_exit_radii(const ew_plume_desc *desc, double meters) {
    return 2 * meters / desc->exit_diameter;
}

static void set_outline(const ew_plume_desc *desc, ew_plume_shape *shape) {
    /* The 8-norm's unit ball has 1.246 times the circle's area, and corners 1.297 from its center.
     */
    const double shrink = ew_mix(1, sqrt(1.246), desc->squareness);
    const double stretch = sqrt(desc->aspect);
    const double extent =
        ew_max(stretch, 1 / stretch) * ew_mix(1, 1.297, desc->squareness) / shrink;
    shape->outline_scale = (ew_vec2f){(float)(shrink * stretch), (float)(shrink / stretch)};
    shape->squareness = (float)desc->squareness;
    shape->outline_margin = (float)(extent - 1);
}

static void set_body(const ew_plume_desc *desc, const ew_plume_flow *flow, ew_plume_shape *shape) {
    const ew_plume_report *report = &flow->report;
    const double length = ew_clamp(to_exit_radii(desc, report->length), 0.01, 1e4);
    const double confinement = 1 - flow->rarefaction;

    /* An under-expanded jet overshoots its balanced diameter, and forms a barrel shock. */
    const double barrel_radius =
        report->jet_diameter / desc->exit_diameter * pow(ew_max(flow->expansion, 1), 0.13);
    const double fan_edge =
        ew_min(ew_jet_fan_angle(desc->gamma, flow->fan_limit, 0.02), MAX_EDGE_ANGLE);
    const double slope = tan(fan_edge * tanh(fabs(flow->edge_angle) / fan_edge));
    const double radius_change = barrel_radius - flow->separation_radius;
    const double ease = (slope + 0.02) / (fabs(radius_change) + 0.05);
    const double flare = radius_change * ease;
    const double fan_half = ew_jet_fan_angle(desc->gamma, flow->fan_limit, 0.5);
    const double half_fraction = tan(ew_min(fan_half, 0.8 * fan_edge)) / tan(fan_edge);

    shape->length = (float)length;
    shape->lip = (float)flow->separation_radius;
    shape->flare = (float)flare;
    shape->flare_ease = (float)ease;
    shape->growth = (float)((0.02 + 0.085 * desc->turbulence) * desc->width_scale *
                            sqrt(flow->mixing) * confinement);
    shape->taper = (float)(0.4 * flow->entrainment * confinement);
    shape->fan = (float)flow->rarefaction;
    shape->fan_falloff =
        (float)((cbrt(2 / pow(cos(fan_half), 2)) - 1) / (half_fraction * half_fraction));
    shape->thinning = (float)ew_mix(0.12, 0.45, flow->rarefaction);
    shape->apex_distance =
        (float)(flow->separation_radius / ew_max(ew_max(flare, 0) + shape->growth, 0.03));

    const double curve = 0.5 * ew_length(flow->crossflow);
    const double bend = 0.2 / length * tanh(curve * length / 0.2) * confinement;
    const ew_vec3 crossflow_direction = ew_normalize(flow->crossflow);
    shape->bend =
        (ew_vec2f){(float)(crossflow_direction.y * bend), (float)(crossflow_direction.z * bend)};
    shape->wander = (float)(0.05 * desc->meander * flow->entrainment * confinement / length);
}

static void set_eddies(const ew_plume_desc *desc, const ew_plume_flow *flow,
                       ew_plume_shape *shape) {
    /* In thin air the shear layer stops rolling up, and only streaks along the flow are left. */
    const double roll_up = flow->entrainment * (1 - flow->rarefaction);
    const double width = ew_max(1, shape->flare / shape->flare_ease * 0.3);
    shape->eddy_frequency = (float)ew_mix(1.5 / shape->length, 0.36 / width, roll_up);
    shape->eddy_growth = (float)(0.04 * roll_up / width);
    shape->onset = (float)(ew_min(to_exit_radii(desc, flow->report.core_length), shape->length) *
                           ew_mix(0.02, ew_mix(0.8, 0.25, desc->turbulence), roll_up));
    shape->edge_erosion = (float)(desc->turbulence * ew_mix(0.25, 0.75, roll_up));
    shape->density_noise = (float)desc->eddy_bite;
    shape->streak = (float)(1 - roll_up);
}

static void set_shock_cells(const ew_plume_desc *desc, const ew_plume_flow *flow,
                            ew_plume_shape *shape) {
    const ew_plume_report *report = &flow->report;
    const double cell = ew_clamp(to_exit_radii(desc, report->cell_length), 0.05, 1e6);
    shape->first_disk = (float)ew_clamp(to_exit_radii(desc, report->disk_distance), 0.05, 1e6);
    shape->cell_frequency = (float)(1 / cell);
    shape->cell_shrink = (float)EW_JET_CELL_SHRINK;
    shape->cell_fade = (float)(1 / desc->cell_count);
    shape->pinch = (float)(0.8 * desc->shock_pinch * flow->shock_strength);
    shape->disk_radius =
        (float)(desc->disk_size * ew_min(report->jet_diameter / desc->exit_diameter, 1e3));
    shape->disk_flat = (float)desc->disk_flat;
    shape->disk_length = (float)desc->disk_length;
}

static void set_emission(const ew_plume_desc *desc, const ew_plume_flow *flow,
                         const ew_flame_colors *colors, ew_plume_shape *shape) {
    /* The desc gives radiance integrated across the exit, which is two radii wide. */
    const double emission = desc->brightness * flow->power;
    const double band = emission * desc->band_brightness / 2;
    const double shock = emission * desc->shock_brightness * flow->shock_strength /
                         (2 * shape->disk_radius * ew_max(flow->expansion / 3, 1));
    shape->band_radiance = ew_to_vec3f(ew_vec3_scale(desc->band_color, band));
    shape->tail_radiance = ew_to_vec3f(ew_vec3_scale(desc->tail_color, band));
    shape->shock_radiance = ew_to_vec3f(ew_vec3_scale(desc->shock_color, shock));
    const ew_vec3 core_color = desc->shock_color;
    const ew_vec3 fringe_color = {core_color.x * core_color.x, core_color.y * core_color.y,
                                  core_color.z * core_color.z};
    const double peak = ew_max(ew_max(core_color.x, core_color.y), ew_max(core_color.z, 1e-9));
    shape->shock_fringe = ew_to_vec3f(ew_vec3_scale(fringe_color, shock / peak));
    shape->axial_emission = (float)(0.1 * (1 - desc->disk_flat));
    shape->sheath = (float)(ew_mix(1, desc->sheath, flow->oxygen) * (1 - flow->rarefaction));

    const double solids = desc->soot + desc->particles;
    const double flame = desc->brightness * desc->flame_brightness;
    shape->extinction = (float)(solids / 2 * flow->power * ew_mix(0.15, 1, flow->entrainment));
    shape->hot_radiance = ew_to_vec3f(ew_vec3_scale(colors->hot, flame));
    shape->warm_radiance = ew_to_vec3f(ew_vec3_scale(colors->warm, 0.16 * flame));
    shape->cool_radiance = ew_to_vec3f(ew_vec3_scale(colors->cool, 0.02 * flame));
    shape->afterburning = (float)(desc->afterburning * flow->oxygen);
    shape->skin_cooling = (float)ew_mix(0.4, 1, desc->soot / (solids + 1e-9));
    shape->dark_length = (float)(2 * desc->dark_length);

    shape->throat_radiance =
        ew_to_vec3f(ew_vec3_scale(desc->shock_color, emission * desc->throat_brightness));
    shape->hook = desc->hook;
    shape->burner_rings = (float)ew_smoothstep(0, 0.1, desc->reheat);
}

/* Returns the intercept and slope of a line that bounds the untapered body, and is tangent to it at
 * `x` unless the body narrows. */
static ew_vec2f get_bounding_line(const ew_plume_shape *shape, double x) {
    if (shape->flare < 0) {
        const double chord = shape->flare / (1.0 + shape->flare_ease * shape->length);
        return (ew_vec2f){shape->lip, (float)(chord + shape->growth)};
    }
    const double eased = 1 / (1 + shape->flare_ease * x);
    return (ew_vec2f){(float)(shape->lip + shape->flare * x * eased * (1 - eased)),
                      (float)(shape->flare * eased * eased + shape->growth)};
}

static void set_bounds(ew_plume_shape *shape) {
    const double length = shape->length;
    const double drift = (shape->wander + hypot((double)shape->bend.x, shape->bend.y)) * length;
    const ew_vec2f exit_line = get_bounding_line(shape, 0);

    /* A rising line times the taper is concave, so its tangent lies above it. */
    const double x = 0.6 * length;
    const ew_vec2f line = get_bounding_line(shape, x);
    const double taper = shape->taper * ew_smoothstep(0, 0.004, line.y);
    const double taper_factor = 1 - taper * 0.6 * 0.6;
    const double radius = line.x + line.y * x;
    const double slope = line.y * taper_factor - radius * 2 * taper * 0.6 / length;
    shape->cones = (ew_vec4f){
        exit_line.x + shape->outline_margin,
        (float)(exit_line.y + drift),
        (float)(radius * taper_factor - slope * x + shape->outline_margin),
        (float)(slope + drift),
    };

    const double max_radius = ew_max(line.x, line.x + line.y * length);
    const double eddies = shape->eddy_frequency / sqrt(1 + 2 * shape->eddy_growth * length);
    const double max_slope = fabs((double)shape->flare) + shape->growth +
                             2 * shape->taper * max_radius / length + 2 * drift +
                             shape->wander * length * length * MAX_WANDER_SLOPE * eddies;
    shape->max_slope = (float)max_slope;
    shape->axial_feature = (float)ew_max(length / 5, 1);
}

ew_plume_shape ew_plume_shape_from_flow(const ew_plume_desc *desc, const ew_plume_flow *flow,
                                        const ew_flame_colors *colors) {
    ew_plume_shape shape = {};
    set_outline(desc, &shape);
    set_body(desc, flow, &shape);
    set_eddies(desc, flow, &shape);
    set_shock_cells(desc, flow, &shape);
    set_emission(desc, flow, colors, &shape);
    set_bounds(&shape);
    return shape;
}
