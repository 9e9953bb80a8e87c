#include "viewer/ui.h"

#include <imgui.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cmath>
#include <string>

static_assert(sizeof(ui_vertex) == sizeof(ImDrawVert) && sizeof(ImDrawIdx) == sizeof(uint16_t));

namespace {

constexpr float label_width = 160;
constexpr double display_gamma = 2.2;

ImU32 to_display_color(const double *color) {
    const auto encode_channel = [&](int i) {
        return static_cast<float>(std::pow(color[i], 1 / display_gamma));
    };
    return ImGui::ColorConvertFloat4ToU32(
        {encode_channel(0), encode_channel(1), encode_channel(2), 1});
}

void update_texture(const ui_renderer &renderer, ImTextureData &texture) {
    if (texture.Status == ImTextureStatus_WantDestroy) {
        texture.SetTexID(ImTextureID_Invalid);
        texture.SetStatus(ImTextureStatus_Destroyed);
    } else if (texture.Status == ImTextureStatus_WantCreate ||
               texture.Status == ImTextureStatus_WantUpdates) {
        const void *handle = renderer.create_texture(renderer.user, texture.Width, texture.Height,
                                                     texture.GetPixels());
        texture.SetTexID(reinterpret_cast<ImTextureID>(handle));
        texture.SetStatus(ImTextureStatus_OK);
    }
}

} // namespace

void ui_open(GLFWwindow *window) {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |=
        ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    io.ConfigDragClickToInputText = true;
    io.Fonts->AddFontDefaultVector();
    ImGuiStyle &style = ImGui::GetStyle();
    style.FontSizeBase = 15;
    style.FrameRounding = style.GrabRounding = 3;
    style.IndentSpacing = 8;
    style.WindowBorderSize = 0;
    style.Colors[ImGuiCol_WindowBg] = {0.09F, 0.09F, 0.1F, 1};
    ImGui_ImplGlfw_InitForOther(window, true);
}

void ui_close() {
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void ui_begin_frame() {
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void ui_end_frame(const ui_renderer *renderer) {
    ImGui::Render();
    if (!renderer) {
        return;
    }
    const ImDrawData &data = *ImGui::GetDrawData();
    for (ImTextureData *texture : *data.Textures) {
        update_texture(*renderer, *texture);
    }
    for (const ImDrawList *list : data.CmdLists) {
        renderer->begin_list(renderer->user,
                             reinterpret_cast<const ui_vertex *>(list->VtxBuffer.Data),
                             list->VtxBuffer.Size, list->IdxBuffer.Data, list->IdxBuffer.Size);
        for (const ImDrawCmd &command : list->CmdBuffer) {
            const ImVec4 clip = command.ClipRect;
            // NOLINTNEXTLINE(performance-no-int-to-ptr): ImGui keeps a texture as an integer.
            void *texture = reinterpret_cast<void *>(command.GetTexID());
            renderer->draw(renderer->user, texture,
                           {clip.x, clip.y, clip.z - clip.x, clip.w - clip.y}, command.VtxOffset,
                           command.IdxOffset, command.ElemCount);
        }
    }
}

void ui_begin_panel(const char *name, ui_rectangle rectangle, bool is_overlay) {
    ImGui::SetNextWindowPos({rectangle.x, rectangle.y});
    ImGui::SetNextWindowSize({rectangle.width, rectangle.height});
    ImGui::SetNextWindowBgAlpha(is_overlay ? 0.8F : 1);
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     (is_overlay ? ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing |
                                       ImGuiWindowFlags_NoScrollbar
                                 : 0));
    ImGui::PushItemWidth(-label_width);
}

void ui_end_panel() {
    ImGui::PopItemWidth();
    ImGui::End();
}

void ui_draw_background_image(void *texture, ui_rectangle rectangle) {
    ImGui::GetBackgroundDrawList()->AddImage(
        reinterpret_cast<ImTextureID>(texture), {rectangle.x, rectangle.y},
        {rectangle.x + rectangle.width, rectangle.y + rectangle.height});
}

bool ui_begin_group(const char *label, bool is_open, bool is_forced) {
    ImGui::SetNextItemOpen(is_open, is_forced ? ImGuiCond_Always : ImGuiCond_Once);
    return ImGui::TreeNodeEx(label, ImGuiTreeNodeFlags_Framed);
}

void ui_end_group() {
    ImGui::TreePop();
}

void ui_push_id(const char *name) {
    ImGui::PushID(name);
}

void ui_pop_id() {
    ImGui::PopID();
}

void ui_same_line() {
    ImGui::SameLine();
}

void ui_set_next_width(float width) {
    ImGui::SetNextItemWidth(width);
}

void ui_set_tooltip(const char *text) {
    if (ImGui::BeginItemTooltip()) {
        ImGui::PushTextWrapPos(360);
        ImGui::TextUnformatted(text);
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }
}

void ui_text(const char *text) {
    ImGui::TextWrapped("%s", text);
}

void ui_warning(const char *text) {
    ImGui::PushStyleColor(ImGuiCol_Text, {1, 0.6F, 0.45F, 1});
    ui_text(text);
    ImGui::PopStyleColor();
}

void ui_scale_label(const char *text, float fraction) {
    const float available_width = ImGui::GetWindowWidth() - ImGui::CalcTextSize(text).x - 8;
    ImGui::GetWindowDrawList()->AddText(
        {ImGui::GetWindowPos().x + 4 + available_width * fraction, ImGui::GetCursorScreenPos().y},
        IM_COL32_WHITE, text);
}

bool ui_button(const char *label) {
    return ImGui::Button(label);
}

bool ui_checkbox(const char *label, bool *is_checked) {
    return ImGui::Checkbox(label, is_checked);
}

bool ui_combo(const char *label, int *index, const char *const *names, const char *placeholder) {
    bool is_selected = false;
    if (ImGui::BeginCombo(label, *index < 0 ? placeholder : names[*index],
                          ImGuiComboFlags_HeightLarge)) {
        for (int i = 0; names[i]; i++) {
            if (ImGui::Selectable(names[i], i == *index)) {
                *index = i;
                is_selected = true;
            }
        }
        ImGui::EndCombo();
    }
    return is_selected;
}

bool ui_input_text(const char *label, const char *hint, char *text, size_t size, bool focus) {
    if (focus) {
        ImGui::SetKeyboardFocusHere();
    }
    return ImGui::InputTextWithHint(label, hint, text, size);
}

bool ui_input_number(const char *label, const char *hint, double *value) {
    char text[32] = "";
    char *end = text;
    if (ImGui::InputTextWithHint(label, hint, text, sizeof text,
                                 ImGuiInputTextFlags_EnterReturnsTrue |
                                     ImGuiInputTextFlags_CharsScientific)) {
        *value = std::strtod(text, &end);
    }
    return end != text && *end == '\0';
}

bool ui_edit_numbers(const char *label, double *values, int count, double min, double max,
                     const char *unit) {
    const std::string format = std::string("%.5g ") + (count < 3 ? unit : "");
    const ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp;
    if (max - min <= 360) {
        return ImGui::SliderScalarN(label, ImGuiDataType_Double, values, count, &min, &max,
                                    format.c_str(), flags);
    }
    double max_magnitude = 0;
    for (int i = 0; i < count; i++) {
        max_magnitude = std::max(max_magnitude, std::abs(values[i]));
    }
    const auto speed = static_cast<float>(max_magnitude > 0 ? max_magnitude / 150 : 0.02);
    return ImGui::DragScalarN(label, ImGuiDataType_Double, values, count, speed, &min, &max,
                              format.c_str(), flags);
}

bool ui_edit_color(const char *label, double *color, double max) {
    float encoded[3];
    for (int i = 0; i < 3; i++) {
        encoded[i] = static_cast<float>(std::pow(color[i], 1 / display_gamma));
    }
    const bool changed =
        ImGui::ColorEdit3(label, encoded, ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR);
    for (int i = 0; changed && i < 3; i++) {
        color[i] = std::min(std::pow(std::max(encoded[i], 0.0F), display_gamma), max);
    }
    return changed;
}

void ui_plot_lines(const char *label, const float *values, int count, int first_index) {
    ImGui::PlotLines("##graph", values, count, first_index, label, 0, FLT_MAX, {-1, 38});
}

bool ui_edit_curve(double *keys, int count, int width, double min, double max) {
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const ImVec2 size = {ImGui::CalcItemWidth(), width == 2 ? 64.0F : 20.0F};
    const auto get_key = [&](int i) { return keys + static_cast<ptrdiff_t>(i) * width; };
    double max_value = 1;
    for (int i = 0; width == 2 && i < count; i++) {
        max_value = std::max(max_value, get_key(i)[1]);
    }
    const auto get_point = [&](int i) {
        const double y_fraction = width == 2 ? 1 - get_key(i)[1] / max_value : 0.5;
        return ImVec2(origin.x + size.x * static_cast<float>(get_key(i)[0]),
                      origin.y + size.y * static_cast<float>(y_fraction));
    };
    ImDrawList &list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(origin, {origin.x + size.x, origin.y + size.y},
                       ImGui::GetColorU32(ImGuiCol_FrameBg));
    if (width > 2) {
        list.AddRectFilled(origin, {get_point(0).x, origin.y + size.y},
                           to_display_color(get_key(0) + 1));
        list.AddRectFilled({get_point(count - 1).x, origin.y},
                           {origin.x + size.x, origin.y + size.y},
                           to_display_color(get_key(count - 1) + 1));
    }
    for (int i = 1; i < count; i++) {
        if (width == 2) {
            list.AddLine(get_point(i - 1), get_point(i), IM_COL32(255, 190, 90, 255), 2);
        } else {
            const ImU32 left = to_display_color(get_key(i - 1) + 1);
            const ImU32 right = to_display_color(get_key(i) + 1);
            list.AddRectFilledMultiColor({get_point(i - 1).x, origin.y},
                                         {get_point(i).x, origin.y + size.y}, left, right, right,
                                         left);
        }
    }
    bool changed = false;
    for (int i = 0; i < count; i++) {
        const ImVec2 mouse_delta = ImGui::GetIO().MouseDelta;
        list.AddCircleFilled(get_point(i), 5, IM_COL32_BLACK);
        list.AddCircleFilled(get_point(i), 4, IM_COL32_WHITE);
        ImGui::SetCursorScreenPos({get_point(i).x - 6, get_point(i).y - 6});
        ImGui::InvisibleButton(std::to_string(i).c_str(), {12, 12});
        if (ImGui::IsItemActive() && (mouse_delta.x != 0 || mouse_delta.y != 0)) {
            get_key(i)[0] = std::min(std::max(get_key(i)[0] + mouse_delta.x / size.x,
                                              i > 0 ? get_key(i - 1)[0] + 1e-3 : 0),
                                     i + 1 < count ? get_key(i + 1)[0] - 1e-3 : 1);
            get_key(i)[1] =
                width == 2
                    ? std::clamp(get_key(i)[1] - mouse_delta.y / size.y * max_value, min, max)
                    : get_key(i)[1];
            changed = true;
        }
    }
    ImGui::SetCursorScreenPos(origin);
    ImGui::Dummy(size);
    return changed;
}

bool ui_is_pressed(ui_key key) {
    static const ImGuiKeyChord chords[] = {ImGuiKey_Space,
                                           ImGuiKey_LeftArrow,
                                           ImGuiKey_RightArrow,
                                           ImGuiKey_Home,
                                           ImGuiMod_Ctrl | ImGuiKey_S,
                                           ImGuiMod_Ctrl | ImGuiKey_Z,
                                           ImGuiMod_Ctrl | ImGuiKey_Y,
                                           ImGuiMod_Ctrl | ImGuiKey_F,
                                           ImGuiKey_F12,
                                           ImGuiMod_Ctrl | ImGuiKey_Q};
    // In a slow frame, Ctrl may have been released after the key was pressed.
    const bool is_control_down = ImGui::GetIO().KeyCtrl || ImGui::IsKeyReleased(ImGuiMod_Ctrl);
    return (!ImGui::GetIO().WantTextInput || key == UI_SAVE || key == UI_SCREENSHOT) &&
           (is_control_down || (chords[key] & ImGuiMod_Ctrl) == 0) &&
           ImGui::IsKeyPressed(static_cast<ImGuiKey>(chords[key] & ~ImGuiMod_Mask_), false);
}

bool ui_is_item_active() {
    return ImGui::IsAnyItemActive();
}

ui_mouse_input ui_get_mouse_input() {
    const ImGuiIO &io = ImGui::GetIO();
    if (io.WantCaptureMouse) {
        return {};
    }
    const ImVec2 rotation = io.MouseDown[0] && !io.MouseClicked[0] ? io.MouseDelta : ImVec2();
    const ImVec2 pan = io.MouseDown[1] && !io.MouseClicked[1] ? io.MouseDelta : ImVec2();
    return {{rotation.x, rotation.y}, {pan.x, pan.y}, io.MouseWheel};
}
