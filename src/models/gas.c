#include "models/gas.h"

#include "core/math.h"

static constexpr double MOLAR_GAS_CONSTANT = 8.31432;

double ew_gas_temperature_ratio(double gamma, double mach) {
    return 1 + (gamma - 1) / 2 * mach * mach;
}

double ew_gas_pressure_ratio(double gamma, double mach) {
    return pow(ew_gas_temperature_ratio(gamma, mach), gamma / (gamma - 1));
}

double ew_gas_mach_from_pressure_ratio(double gamma, double ratio) {
    return sqrt(2 / (gamma - 1) * (pow(ew_max(ratio, 1), (gamma - 1) / gamma) - 1));
}

double ew_gas_area_ratio(double gamma, double mach) {
    const double throat_temperature_ratio = 2 * ew_gas_temperature_ratio(gamma, mach) / (gamma + 1);
    return pow(throat_temperature_ratio, (gamma + 1) / (2 * (gamma - 1))) / mach;
}

double ew_gas_mach_from_area_ratio(double gamma, double ratio) {
    double low = 1;
    double high = 2;
    while (ew_gas_area_ratio(gamma, high) < ratio) {
        high *= 2;
    }
    for (int i = 0; i < 48; i++) {
        const double midpoint = (low + high) / 2;
        *(ew_gas_area_ratio(gamma, midpoint) < ratio ? &low : &high) = midpoint;
    }
    return low;
}

double ew_gas_turning_angle(double gamma, double mach) {
    const double k = sqrt((gamma + 1) / (gamma - 1));
    const double beta = sqrt(ew_max(mach * mach - 1, 0));
    return k * atan(beta / k) - atan(beta);
}

double ew_gas_sound_speed(double gamma, double molar_mass, double temperature) {
    return sqrt(gamma * MOLAR_GAS_CONSTANT / molar_mass * temperature);
}
