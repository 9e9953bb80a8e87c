/* U.S. Standard Atmosphere 1976 (NOAA-S/T 76-1562): its layer formulas to 86 km, then its Table I
 * to 1,000 km, with pressure and density interpolated in their logarithms. Mars has the same
 * formulas, with the temperatures of the northern summer model in Seiff, "Post-Viking models for
 * the structure of the summer atmosphere of Mars" (Adv. Space Res. 2, 1982), which ends at 100 km.
 * Above that it warms to 200 K, the upper bound of the Viking landers' thermospheres. */
#include "core/error.h"
#include "core/math.h"

#include <emberwake/air.h>

typedef struct atmosphere_layer {
    double top;      /* The geopotential height, in meters. */
    double gradient; /* The temperature gradient, in K/m. */
} atmosphere_layer;

/* An atmosphere in hydrostatic equilibrium. The last layer has no upper bound. */
typedef struct atmosphere {
    double radius, gravity, gas_constant;
    double temperature, pressure; /* At the surface. */
    atmosphere_layer layers[12];
} atmosphere;

/* clang-format off */
static const atmosphere earth = {
    6356766, 9.80665, 8314.32 / 28.9644, 288.15, 101325,
    {{11000, -0.0065}, {20000, 0}, {32000, 0.001}, {47000, 0.0028}, {51000, 0}, {71000, -0.0028},
     {HUGE_VAL, -0.002}},
};

static const atmosphere mars = {
    3389500, 3.73, 8314.32 / 43.49, 214, 636,
    {{5989, -0.000184}, {13942, -0.001899}, {21858, -0.001592}, {39533, -0.001290},
     {51214, -0.001036}, {60886, -0.000755}, {69543, -0.000462}, {97134, 0},
     {152788, 0.001096}, {HUGE_VAL, 0}},
};
/* clang-format on */

typedef struct air_sample {
    double altitude, temperature, pressure, density;
} air_sample;

static constexpr double TABLE_START_ALTITUDE = 86e3;

/* The formulas supply the row at 86 km, so that the two parts join exactly. */
static const air_sample table[] = {
    {90e3, 186.87, 1.8359e-1, 3.416e-6},    {95e3, 188.42, 7.5966e-2, 1.393e-6},
    {100e3, 195.08, 3.2011e-2, 5.604e-7},   {110e3, 240.00, 7.1042e-3, 9.708e-8},
    {120e3, 360.00, 2.5382e-3, 2.222e-8},   {130e3, 469.27, 1.2505e-3, 8.152e-9},
    {140e3, 559.63, 7.2028e-4, 3.831e-9},   {150e3, 634.39, 4.5422e-4, 2.076e-9},
    {160e3, 696.29, 3.0395e-4, 1.233e-9},   {180e3, 790.07, 1.5271e-4, 5.194e-10},
    {200e3, 854.56, 8.4736e-5, 2.541e-10},  {250e3, 941.33, 2.4767e-5, 6.073e-11},
    {300e3, 976.01, 8.7704e-6, 1.916e-11},  {400e3, 995.83, 1.4518e-6, 2.803e-12},
    {500e3, 999.24, 3.0236e-7, 5.215e-13},  {600e3, 999.85, 8.2130e-8, 1.137e-13},
    {700e3, 999.97, 3.1908e-8, 3.070e-14},  {800e3, 999.99, 1.7036e-8, 1.136e-14},
    {900e3, 1000.00, 1.0873e-8, 5.759e-15}, {1000e3, 1000.00, 7.5138e-9, 3.561e-15},
};

static air_sample evaluate_layers(const atmosphere *model, double altitude) {
    const double height = model->radius * altitude / (model->radius + altitude);
    const double hydrostatic_constant = model->gravity / model->gas_constant;
    const atmosphere_layer *layers = model->layers;
    double base_height = 0;
    double temperature = model->temperature;
    double pressure = model->pressure;
    for (size_t i = 0; i == 0 || height > base_height; i++) {
        const double thickness = ew_min(layers[i].top, height) - base_height;
        const double gradient = layers[i].gradient;
        const double top_temperature = temperature + gradient * thickness;
        pressure *= gradient == 0
                        ? exp(-hydrostatic_constant * thickness / temperature)
                        : pow(temperature / top_temperature, hydrostatic_constant / gradient);
        temperature = top_temperature;
        base_height = layers[i].top;
    }
    return (air_sample){altitude, temperature, pressure,
                        pressure / (model->gas_constant * temperature)};
}

static air_sample interpolate_table(double altitude) {
    size_t next = 0;
    while (next + 1 < EW_COUNT(table) && table[next].altitude < altitude) {
        next++;
    }
    const air_sample low =
        next == 0 ? evaluate_layers(&earth, TABLE_START_ALTITUDE) : table[next - 1];
    const air_sample high = table[next];
    const double t = (altitude - low.altitude) / (high.altitude - low.altitude);
    return (air_sample){
        altitude,
        ew_mix(low.temperature, high.temperature, ew_min(t, 1)),
        low.pressure * pow(high.pressure / low.pressure, t),
        low.density * pow(high.density / low.density, t),
    };
}

/* The troposphere has the mean profile of Manabe and Wetherald (J. Atmos. Sci. 24, 1967). Above it
 * the water vapor is a constant fraction of the air. */
static double get_earth_humidity(const air_sample *air) {
    static constexpr double STRATOSPHERIC_WATER_FRACTION = 4.8e-6;
    if (air->altitude > TABLE_START_ALTITUDE) {
        return 0;
    }
    const double celsius = air->temperature - 273.15;
    /* The Magnus formula, with the coefficients of Alduchov and Eskridge. */
    const double saturation_pressure = 610.94 * exp(17.625 * celsius / (celsius + 243.04));
    const double tropospheric = ew_min(0.77 * (air->pressure / earth.pressure - 0.02) / 0.98, 1);
    return ew_max(tropospheric, STRATOSPHERIC_WATER_FRACTION * air->pressure / saturation_pressure);
}

ew_air ew_air_standard(double altitude) {
    const air_sample air = altitude <= TABLE_START_ALTITUDE ? evaluate_layers(&earth, altitude)
                                                            : interpolate_table(altitude);
    return (ew_air){air.temperature, air.pressure, air.density,
                    .relative_humidity = get_earth_humidity(&air)};
}

ew_air ew_air_mars(double altitude) {
    const air_sample air = evaluate_layers(&mars, altitude);
    return (ew_air){air.temperature, air.pressure, air.density, .lacks_oxygen = true};
}
