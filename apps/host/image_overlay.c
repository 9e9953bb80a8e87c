#include "host/image_overlay.h"

#include "core/math.h"
#include "host/executable_path.h"

#include <cairo.h>
#include <stdio.h>
#include <string.h>

static uint8_t *get_pixel(const host_image *image, uint32_t x, uint32_t y) {
    return image->pixels + 4 * ((size_t)y * image->width + x);
}

void host_image_blit(const host_image *image, host_rectangle rectangle, const uint8_t *pixels) {
    const size_t row_size = 4 * (size_t)rectangle.width;
    for (uint32_t row = 0; row < rectangle.height; row++) {
        memcpy(get_pixel(image, rectangle.x, rectangle.y + row), pixels + row * row_size, row_size);
    }
}

/* Only grays are drawn, so Cairo's channel order does not matter. */
void host_image_draw_text(const host_image *image, host_rectangle rectangle, const char *text) {
    host_use_bundled_file("FONTCONFIG_FILE", "fonts.conf");
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        get_pixel(image, rectangle.x, rectangle.y), CAIRO_FORMAT_ARGB32, (int)rectangle.width,
        (int)rectangle.height, 4 * (int)image->width);
    cairo_t *context = cairo_create(surface);
    cairo_set_source_rgb(context, 0.09, 0.09, 0.09);
    cairo_paint(context);
    cairo_translate(context, rectangle.width / 2.0, rectangle.height / 2.0);
    cairo_rotate(context, rectangle.height > rectangle.width ? -EW_PI / 2 : 0);

    const double font_size = 0.6 * ew_min(rectangle.width, rectangle.height);
    cairo_text_extents_t extents;
    cairo_select_font_face(context, "DejaVu Sans Mono", CAIRO_FONT_SLANT_NORMAL,
                           CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(context, font_size);
    cairo_text_extents(context, text, &extents);
    const double fit_scale =
        ew_min(0.96 * ew_max(rectangle.width, rectangle.height) / (extents.x_advance + 1), 1);
    cairo_set_font_size(context, font_size * fit_scale);
    cairo_text_extents(context, text, &extents);
    cairo_move_to(context, -extents.x_advance / 2, 0.35 * font_size * fit_scale);
    cairo_set_source_rgb(context, 0.92, 0.92, 0.92);
    cairo_text_path(context, text);
    cairo_fill(context);
    cairo_destroy(context);
    cairo_surface_destroy(surface);
}

double host_get_scale_value(const ew_debug_legend *legend, double fraction) {
    return legend->logarithmic ? legend->least * pow(legend->most / legend->least, fraction)
                               : legend->least + (legend->most - legend->least) * fraction;
}

void host_image_draw_legend(const host_image *image, ew_debug_view view) {
    const ew_debug_legend *legend = ew_debug_view_legend(view);
    const uint32_t line_height = (uint32_t)ew_clamp(image->height / 30.0, 16, 64);
    if (image->height < 8 * line_height || image->width < 12 * line_height ||
        (legend->content == EW_CONTENT_LIGHT && legend->most == 0)) {
        return;
    }
    uint32_t bottom = image->height;
    if (legend->most > 0) {
        bottom -= EW_SCALE_HEIGHT + line_height;
        host_image_draw_text(image, (host_rectangle){0, bottom, image->width, line_height}, "");
        for (uint32_t i = 0; i <= 4; i++) {
            char label[16];
            snprintf(label, sizeof label, "%g", host_get_scale_value(legend, i / 4.0));
            const double left =
                ew_clamp(image->width * i / 4.0 - line_height, 0, image->width - 2 * line_height);
            host_image_draw_text(
                image, (host_rectangle){(uint32_t)left, bottom, 2 * line_height, line_height},
                label);
        }
    }
    host_image_draw_text(
        image, (host_rectangle){0, bottom - line_height, image->width, line_height}, legend->help);
}
