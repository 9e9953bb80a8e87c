#include "host/import/tga.h"

#include "host/import/image_decoder.h"

#include <string.h>

enum {
    HEADER_SIZE = 18,
    /* The values of the image type. */
    TYPE_PALETTE = 1,
    TYPE_COLOR = 2,
    TYPE_GRAY = 3,
    TYPE_RUN_LENGTH_BIT = 8,
    /* The bits of the image descriptor. */
    ALPHA_BIT_COUNT_MASK = 0x0f,
    RIGHT_TO_LEFT_BIT = 0x10,
    TOP_TO_BOTTOM_BIT = 0x20,
};

typedef struct tga_header {
    uint32_t type, width, height, descriptor;
    bool is_run_length;
    size_t pixel_size, entry_size; /* The bytes of a pixel and of a palette entry. */
    size_t first_entry, entry_count;
    size_t palette_offset, pixel_offset;
} tga_header;

static uint32_t read_uint16(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static tga_header read_header(const uint8_t *bytes) {
    tga_header header = {
        .type = bytes[2] & ~TYPE_RUN_LENGTH_BIT,
        .width = read_uint16(&bytes[12]),
        .height = read_uint16(&bytes[14]),
        .descriptor = bytes[17],
        .is_run_length = bytes[2] & TYPE_RUN_LENGTH_BIT,
        .pixel_size = (bytes[16] + 7U) / 8,
        .entry_size = (bytes[7] + 7U) / 8,
        .first_entry = read_uint16(&bytes[3]),
        .entry_count = bytes[1] ? read_uint16(&bytes[5]) : 0,
        .palette_offset = HEADER_SIZE + (size_t)bytes[0],
    };
    header.pixel_offset = header.palette_offset + header.entry_count * header.entry_size;
    return header;
}

static bool is_valid(const tga_header *header) {
    const size_t color_size =
        header->type == TYPE_PALETTE ? header->entry_size : header->pixel_size;
    const bool has_color = header->type == TYPE_GRAY || (color_size >= 2 && color_size <= 4);
    return header->type >= TYPE_PALETTE && header->type <= TYPE_GRAY && has_color &&
           (header->type == TYPE_COLOR || header->pixel_size == 1 || header->pixel_size == 2) &&
           header->width > 0 && header->height > 0;
}

/* Converts 5-5-5-1, BGR or BGRA to RGBA. */
static void convert_color(const tga_header *header, const uint8_t *color, size_t size,
                          uint8_t *rgba) {
    for (size_t i = 0; i < 3; i++) {
        rgba[2 - i] =
            size == 2 ? (uint8_t)((read_uint16(color) >> (5 * i) & 31) * 255 / 31) : color[i];
    }
    const bool is_cut_out =
        size == 2 && (header->descriptor & ALPHA_BIT_COUNT_MASK) && color[1] < 128;
    rgba[3] = size == 4 ? color[3] : (uint8_t)(255 * !is_cut_out);
}

/* Returns false if `pixel` is an index outside the palette. */
static bool convert_pixel(const tga_header *header, host_bytes bytes, const uint8_t *pixel,
                          uint8_t *rgba) {
    if (header->type == TYPE_GRAY) {
        memset(rgba, pixel[0], 3);
        rgba[3] = header->pixel_size == 2 ? pixel[1] : 255;
    } else if (header->type == TYPE_COLOR) {
        convert_color(header, pixel, header->pixel_size, rgba);
    } else {
        const size_t entry =
            (header->pixel_size == 2 ? read_uint16(pixel) : pixel[0]) - header->first_entry;
        if (entry >= header->entry_count) {
            return false;
        }
        convert_color(header, &bytes.data[header->palette_offset + entry * header->entry_size],
                      header->entry_size, rgba);
    }
    return true;
}

/* Returns the index in the upright image of the file's pixel `index`. */
static size_t get_upright_index(const tga_header *header, size_t index) {
    const size_t x = index % header->width;
    const size_t y = index / header->width;
    return (header->descriptor & TOP_TO_BOTTOM_BIT ? y : header->height - 1 - y) * header->width +
           (header->descriptor & RIGHT_TO_LEFT_BIT ? header->width - 1 - x : x);
}

static bool read_pixels(const tga_header *header, host_bytes bytes, host_bytes rgba) {
    size_t offset = header->pixel_offset;
    size_t remaining_count = 0; /* The pixels that are left in the current packet. */
    bool is_run = false;
    for (size_t i = 0; i < rgba.size / 4; i++) {
        if (header->is_run_length && remaining_count == 0 && offset < bytes.size) {
            is_run = bytes.data[offset] >= 128;
            remaining_count = bytes.data[offset++] % 128 + 1;
        }
        if (offset + header->pixel_size > bytes.size ||
            !convert_pixel(header, bytes, &bytes.data[offset],
                           &rgba.data[4 * get_upright_index(header, i)])) {
            return false;
        }
        remaining_count -= header->is_run_length;
        offset += is_run && remaining_count > 0 ? 0 : header->pixel_size;
    }
    return true;
}

/* Writers do not always declare their alpha bits, so only an all-zero channel is padding. */
static void fill_padding(host_bytes rgba) {
    for (size_t i = 3; i < rgba.size; i += 4) {
        if (rgba.data[i] > 0) {
            return;
        }
    }
    for (size_t i = 3; i < rgba.size; i += 4) {
        rgba.data[i] = 255;
    }
}

ew_result host_decode_tga(host_bytes bytes, uint32_t max_size, ew_image_desc *desc,
                          ew_error *error) {
    const tga_header header = bytes.size >= HEADER_SIZE ? read_header(bytes.data) : (tga_header){};
    if (!is_valid(&header)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "it has no valid TGA header");
    }
    EW_TRY(host_check_image_size(header.width, header.height, max_size, error));
    host_bytes rgba;
    EW_TRY(host_allocate_bytes(&rgba, (size_t)4 * header.width * header.height, error));
    *desc = (ew_image_desc){header.width, header.height, rgba.data};
    if (!read_pixels(&header, bytes, rgba)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the file is damaged or incomplete");
    }
    if (!(header.descriptor & ALPHA_BIT_COUNT_MASK)) {
        fill_padding(rgba);
    }
    return EW_OK;
}
