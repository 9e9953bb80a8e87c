/* The planets that the library knows, and a host's variations of them. */
#include "core/fields.h"
#include "core/math.h"

#include <emberwake/planet.h>

/* The atmospheres are defined from this altitude up, in meters. */
static constexpr double MIN_ALTITUDE = -5000;

typedef struct planet_constants {
    double radius, mu;
} planet_constants;

static planet_constants get_constants(ew_atmosphere atmosphere) {
    if (atmosphere == EW_ATMOSPHERE_NONE) {
        return (planet_constants){1737400, 4.9028e12};
    }
    return atmosphere == EW_ATMOSPHERE_MARS ? (planet_constants){3389500, 4.282837e13}
                                            : (planet_constants){6371000, 3.986004418e14};
}

ew_planet ew_planet_default(ew_atmosphere atmosphere) {
    const double radius = get_constants(atmosphere).radius;
    return (ew_planet){.centre = {0, -radius, 0},
                       .radius = radius,
                       .atmosphere = atmosphere,
                       .mu = EW_AUTO,
                       .temperature = EW_AUTO,
                       .pressure = EW_AUTO,
                       .density = EW_AUTO,
                       .relative_humidity = EW_AUTO};
}

double ew_planet_get_mu(const ew_planet *planet) {
    if (!planet) {
        return 0;
    }
    const planet_constants constants = get_constants(planet->atmosphere);
    const double ratio = planet->radius / constants.radius;
    return ew_resolve_auto(planet->mu, constants.mu * (fabs(ratio - 1) > 0.01 ? ratio * ratio : 1));
}

static ew_air get_model_air(ew_atmosphere atmosphere, double altitude) {
    static constexpr ew_air vacuum = {.temperature = 2.7, .lacks_oxygen = true};
    if (atmosphere == EW_ATMOSPHERE_NONE) {
        return vacuum;
    }
    return atmosphere == EW_ATMOSPHERE_MARS ? ew_air_mars(altitude) : ew_air_standard(altitude);
}

static double scale_to_surface(double value, double model_surface, double surface) {
    return surface == EW_AUTO || model_surface == 0 ? value : value * surface / model_surface;
}

ew_air ew_planet_get_air(const ew_planet *planet, double altitude) {
    if (!planet) {
        return get_model_air(EW_ATMOSPHERE_NONE, 0);
    }
    ew_air air = get_model_air(planet->atmosphere, ew_max(altitude, MIN_ALTITUDE));
    air.relative_humidity = ew_resolve_auto(planet->relative_humidity, air.relative_humidity);
    if (planet->temperature != EW_AUTO || planet->pressure != EW_AUTO ||
        planet->density != EW_AUTO) {
        const ew_air surface = get_model_air(planet->atmosphere, 0);
        air.temperature = ew_clamp(
            scale_to_surface(air.temperature, surface.temperature, planet->temperature), 1, 5000);
        air.pressure = scale_to_surface(air.pressure, surface.pressure, planet->pressure);
        air.density = scale_to_surface(air.density, surface.density, planet->density);
    }
    return air;
}
