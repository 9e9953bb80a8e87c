#include "models/blackbody.h"

#include "core/error.h"
#include "core/math.h"

static constexpr double FIRST_WAVELENGTH = 380e-9;
static constexpr double WAVELENGTH_STEP = 10e-9;

/* The CIE 1931 2-degree observer (CIE 15:2004), 380 to 780 nm. */
static const ew_vec3 observer[] = {
    {0.001368, 0.000039, 0.006450}, {0.004243, 0.000120, 0.020050}, {0.014310, 0.000396, 0.067850},
    {0.043510, 0.001210, 0.207400}, {0.134380, 0.004000, 0.645600}, {0.283900, 0.011600, 1.385600},
    {0.348280, 0.023000, 1.747060}, {0.336200, 0.038000, 1.772110}, {0.290800, 0.060000, 1.669200},
    {0.195360, 0.090980, 1.287640}, {0.095640, 0.139020, 0.812950}, {0.032010, 0.208020, 0.465180},
    {0.004900, 0.323000, 0.272000}, {0.009300, 0.503000, 0.158200}, {0.063270, 0.710000, 0.078250},
    {0.165500, 0.862000, 0.042160}, {0.290400, 0.954000, 0.020300}, {0.433450, 0.994950, 0.008750},
    {0.594500, 0.995000, 0.003900}, {0.762100, 0.952000, 0.002100}, {0.916300, 0.870000, 0.001650},
    {1.026300, 0.757000, 0.001100}, {1.062200, 0.631000, 0.000800}, {1.002600, 0.503000, 0.000340},
    {0.854450, 0.381000, 0.000190}, {0.642400, 0.265000, 0.000050}, {0.447900, 0.175000, 0.000020},
    {0.283500, 0.107000, 0},        {0.164900, 0.061000, 0},        {0.087400, 0.032000, 0},
    {0.046770, 0.017000, 0},        {0.022700, 0.008210, 0},        {0.011359, 0.004102, 0},
    {0.005790, 0.002091, 0},        {0.002899, 0.001047, 0},        {0.001440, 0.000520, 0},
    {0.000690, 0.000249, 0},        {0.000332, 0.000120, 0},        {0.000166, 0.000060, 0},
    {0.000083, 0.000030, 0},        {0.000042, 0.000015, 0},
};

ew_vec3 ew_blackbody_xyz(double temperature) {
    const double first_radiation_constant = 1.191043e-16;
    const double second_radiation_constant = 1.438777e-2;
    const double lumens_per_watt = 683;
    ew_vec3 sum = {};
    for (size_t i = 0; i < EW_COUNT(observer); i++) {
        const double wavelength = FIRST_WAVELENGTH + (double)i * WAVELENGTH_STEP;
        const double square = wavelength * wavelength;
        const double occupation_number =
            1 / expm1(second_radiation_constant / (wavelength * temperature));
        sum = ew_vec3_mul_add(sum, observer[i],
                              first_radiation_constant / (square * square * wavelength) *
                                  occupation_number);
    }
    return ew_vec3_scale(sum, lumens_per_watt * WAVELENGTH_STEP);
}

ew_vec3 ew_blackbody_color(double temperature) {
    const ew_vec3 xyz = ew_blackbody_xyz(temperature);
    const ew_vec3 rgb = {
        ew_max(ew_dot(xyz, (ew_vec3){3.2404542, -1.5371385, -0.4985314}), 0),
        ew_max(ew_dot(xyz, (ew_vec3){-0.9692660, 1.8760108, 0.0415560}), 0),
        ew_max(ew_dot(xyz, (ew_vec3){0.0556434, -0.2040259, 1.0572252}), 0),
    };
    return ew_vec3_scale(rgb, 1 / ew_max(rgb.x, ew_max(rgb.y, rgb.z)));
}
