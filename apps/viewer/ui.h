/* A C wrapper of the Dear ImGui calls that the viewer needs. A widget returns true if it was
 * changed or pressed. Text after "##" in a label is hidden. */
#ifndef VIEWER_UI_H
#define VIEWER_UI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow;

typedef struct ui_rectangle {
    float x, y, width, height;
} ui_rectangle;

void ui_open(struct GLFWwindow *window);
void ui_close(void);
void ui_begin_frame(void);

/* The layout matches ImDrawVert. */
typedef struct ui_vertex {
    float position[2], uv[2];
    uint32_t color;
} ui_vertex;

/* The callbacks that render a frame. A texture is a pointer that `create_texture` returned or that
 * was passed to ui_draw_background_image. */
typedef struct ui_renderer {
    void *user;
    /* Creates an RGBA8 texture, which replaces the previous one. */
    void *(*create_texture)(void *user, uint32_t width, uint32_t height, const void *pixels);
    void (*begin_list)(void *user, const ui_vertex *vertices, size_t vertex_count,
                       const uint16_t *indices, size_t index_count);
    void (*draw)(void *user, void *texture, ui_rectangle clip, uint32_t first_vertex,
                 uint32_t first_index, uint32_t count);
} ui_renderer;

/* If `renderer` is nullptr, nothing is drawn. */
void ui_end_frame(const ui_renderer *renderer);

/* If `is_overlay` is true, the panel is translucent and takes no input. */
void ui_begin_panel(const char *name, ui_rectangle rectangle, bool is_overlay);
void ui_end_panel(void);
/* Draws `texture` behind all panels. */
void ui_draw_background_image(void *texture, ui_rectangle rectangle);

/* Call ui_end_group only if ui_begin_group returned true. */
bool ui_begin_group(const char *label, bool is_open, bool is_forced);
void ui_end_group(void);

void ui_push_id(const char *name);
void ui_pop_id(void);
void ui_same_line(void);
/* Sets the width of the next widget. */
void ui_set_next_width(float width);
/* Sets the tooltip of the previous widget. */
void ui_set_tooltip(const char *text);

void ui_text(const char *text);
void ui_warning(const char *text);
/* Draws `text` on the current line, at `fraction` of the panel's width. */
void ui_scale_label(const char *text, float fraction);
bool ui_button(const char *label);
bool ui_checkbox(const char *label, bool *is_checked);
bool ui_combo(const char *label, int *index, const char *const *names, const char *placeholder);
bool ui_input_text(const char *label, const char *hint, char *text, size_t size, bool focus);
/* Shows an empty text box. Returns true and sets `*value` when a number is entered. */
bool ui_input_number(const char *label, const char *hint, double *value);
/* Shows sliders if `max` - `min` <= 360, and otherwise drag widgets whose speed is proportional to
 * the value. */
bool ui_edit_numbers(const char *label, double *values, int count, double min, double max,
                     const char *unit);
/* `color` is linear RGB. */
bool ui_edit_color(const char *label, double *color, double max);
void ui_plot_lines(const char *label, const float *values, int count, int first_index);
/* Shows `count` draggable keys of `width` doubles each: a position from 0 to 1, then a value or a
 * linear color. */
bool ui_edit_curve(double *keys, int count, int width, double min, double max);

typedef enum ui_key : uint8_t {
    UI_PLAY,
    UI_BACK,
    UI_FORWARD,
    UI_HOME,
    UI_SAVE,
    UI_UNDO,
    UI_REDO,
    UI_FIND,
    UI_SCREENSHOT,
    UI_QUIT,
} ui_key;

bool ui_is_pressed(ui_key key);
/* Returns true while a widget is being dragged or typed in. */
bool ui_is_item_active(void);

/* Mouse input outside the panels: drags in pixels, and zoom in wheel steps. */
typedef struct ui_mouse_input {
    float rotation[2], pan[2], zoom;
} ui_mouse_input;

ui_mouse_input ui_get_mouse_input(void);

#ifdef __cplusplus
}
#endif

#endif
