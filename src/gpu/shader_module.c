#include "gpu/shader_module.h"

#include "core/math.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ew_shader_status {
    atomic_int reference_count;
    atomic_bool is_claimed; /* A callback has begun to write `error`. */
    atomic_int result;      /* Stored after `error` is written. */
    ew_error error;
};

typedef struct source_lines {
    char name[512]; /* A copy, because a hook's source may be freed before the callback. */
    long line_count;
    bool is_user_text;
} source_lines;

/* The state of one error scope. Of compile() and the callback, the later to finish frees it. */
typedef struct compilation {
    atomic_bool is_one_finished;
    struct ew_shader_status *status;
    ew_result result;
    ew_error error;
    size_t source_count;
    source_lines sources[];
} compilation;

struct ew_shader_status *ew_shader_status_create(void) {
    struct ew_shader_status *status = calloc(1, sizeof *status);
    if (status) {
        atomic_store(&status->reference_count, 1);
    }
    return status;
}

void ew_shader_status_release(struct ew_shader_status *status) {
    if (status && atomic_fetch_sub(&status->reference_count, 1) == 1) {
        free(status);
    }
}

ew_result ew_gpu_check_shaders(const ew_gpu *gpu, ew_error *error) {
    const ew_result result = atomic_load(&gpu->shader_status->result);
    return result == EW_OK ? EW_OK
                           : EW_FAIL(error, result, "%s", gpu->shader_status->error.message);
}

ew_result ew_shader_link(ew_linked_shader *linked, const ew_allocator *allocator,
                         const ew_shader_source *source, uint32_t features, ew_error *error) {
    for (size_t i = 0; i < linked->sources.count; i++) {
        if (linked->sources.items[i] == source) {
            return EW_OK;
        }
    }
    EW_TRY(
        EW_RESERVE(allocator, &linked->sources, ew_round_up(linked->sources.count + 1, 32), error));
    linked->sources.items[linked->sources.count++] = source;
    for (const ew_shader_import *import = source->imports; import && import->source; import++) {
        linked->tested_features |= import->feature;
        if (((features & import->feature) != 0) == import->is_set) {
            EW_TRY(ew_shader_link(linked, allocator, import->source, features, error));
        }
    }
    return EW_OK;
}

/* Returns the line of the linked text that `message` refers to, or 0. */
static long find_error_line(const char *message) {
    /* A redefinition is located at the first definition, but the second, which is quoted last, is
     * the one at fault. */
    long quoted_line = 0;
    for (const char *at = strstr(message, "redefinition"); at && (at = strchr(at + 1, '\n'));) {
        const long line = strtol(at + 1, nullptr, 10);
        quoted_line = line > 0 ? line : quoted_line;
    }
    if (quoted_line > 0) {
        return quoted_line;
    }
    /* Naga and Tint both write ":line:column". */
    for (const char *colon = strchr(message, ':'); colon; colon = strchr(colon + 1, ':')) {
        char *end = nullptr;
        const long line = strtol(colon + 1, &end, 10);
        if (line > 0 && *end == ':') {
            return line;
        }
    }
    return 0;
}

/* Returns the part of `message` after the compiler's preamble. It blanks the line numbers of the
 * linked text, and removes the box-drawing characters, U+2500 to U+253F, around its excerpts. */
static const char *extract_cause(char *message) {
    for (char *at = message; (at = strstr(at, "\xe2\x94")) && at[2];) {
        memmove(at, at + 3, strlen(at + 3) + 1);
    }
    for (char *at = strchr(message, '\n'); at; at = strchr(at + 1, '\n')) {
        memset(at + 1, ' ', strspn(at + 1, " 0123456789"));
    }
    char *location = strstr(message, "wgsl:");
    if (location) {
        memset(location, ' ', strspn(location, "wgsl:0123456789"));
    }
    size_t length = strlen(message);
    while (length > 0 && strchr(" \n", message[length - 1])) {
        message[--length] = '\0';
    }
    const char *cause = strstr(message, "error: ");
    return cause ? cause + strlen("error: ") : message;
}

ew_result ew_shader_translate_error(const void *user, WGPUStringView message, ew_error *error) {
    const struct compilation *state = user;
    ew_error_write(error, "%.*s", (int)message.length, message.data);
    long line = find_error_line(error->message);
    for (size_t i = 0; line > 0 && i < state->source_count; i++) {
        const source_lines *source = &state->sources[i];
        if (line <= source->line_count || i + 1 == state->source_count) {
            return EW_FAIL(error, source->is_user_text ? EW_ERROR_INVALID : EW_ERROR_DEVICE,
                           "%s:%ld: %s", source->name,
                           line < source->line_count ? line : source->line_count,
                           extract_cause(error->message));
        }
        line -= source->line_count;
    }
    return EW_ERROR_DEVICE;
}

static void free_compilation(compilation *state) {
    ew_shader_status_release(state->status);
    free(state);
}

/* This may run on any thread and at any time, so it calls nothing of the host's. */
static void on_error_scope_popped(WGPUPopErrorScopeStatus status, WGPUErrorType type,
                                  WGPUStringView message, void *user, void *) {
    compilation *state = user;
    if (status == WGPUPopErrorScopeStatus_Success && type != WGPUErrorType_NoError) {
        state->result = ew_shader_translate_error(state, message, &state->error);
    }
    if (atomic_exchange(&state->is_one_finished, true)) {
        if (state->result != EW_OK && !atomic_exchange(&state->status->is_claimed, true)) {
            state->status->error = state->error;
            atomic_store(&state->status->result, state->result);
        }
        free_compilation(state);
    }
}

/* Appends `part` to `text` unless that is nullptr, and returns the new length. */
static size_t append_text(char *text, size_t length, const char *part) {
    if (text) {
        memcpy(text + length, part, strlen(part) + 1);
    }
    return length + strlen(part);
}

static size_t append_source(char *text, size_t length, const ew_shader_source *source) {
    for (size_t i = 0; i < source->declaration_count; i++) {
        const ew_shader_declaration *declaration = &source->declarations[i];
        char value[32] = "";
        if (declaration->value_type != EW_SHADER_VALUE_NONE) {
            snprintf(value, sizeof value,
                     declaration->value_type == EW_SHADER_VALUE_FLOAT ? "%.16e" : "%.0f",
                     declaration->value);
        }
        char *decimal_comma = strchr(value, ','); /* The host's locale may have one. */
        if (decimal_comma) {
            *decimal_comma = '.';
        }
        const char *const parts[] = {declaration->prefix, value, declaration->suffix, "\n"};
        for (size_t j = 0; j < EW_COUNT(parts); j++) {
            length = append_text(text, length, parts[j]);
        }
    }
    return source->text ? append_text(text, length, source->text) : length;
}

/* Returns the concatenated sources, for the caller to free, and notes their lines in `state`. */
static char *concatenate_sources(const ew_allocator *allocator,
                                 const ew_shader_source *const *sources, size_t source_count,
                                 compilation *state) {
    size_t length = 0;
    for (size_t i = 0; i < source_count; i++) {
        length = append_source(nullptr, length, sources[i]);
    }
    char *text = ew_allocate(allocator, length + 1);
    for (size_t i = 0, offset = 0; text && i < source_count; i++) {
        source_lines *lines = &state->sources[i];
        snprintf(lines->name, sizeof lines->name, "%s", sources[i]->name);
        lines->is_user_text = sources[i]->is_user_text;
        for (const size_t end = append_source(text, offset, sources[i]); offset < end; offset++) {
            lines->line_count += text[offset] == '\n';
        }
    }
    return text;
}

/* With an `entry_point`, this also creates and releases that kernel's pipeline. */
static ew_result compile(const ew_gpu *gpu, const ew_shader_source *const *sources,
                         size_t source_count, const char *entry_point, WGPUShaderModule *module,
                         ew_error *error) {
    compilation *state = calloc(1, sizeof *state + source_count * sizeof *state->sources);
    if (!state) {
        return ew_out_of_memory(error);
    }
    state->source_count = source_count;
    char *text = concatenate_sources(&gpu->allocator, sources, source_count, state);
    if (!text) {
        free(state);
        return ew_out_of_memory(error);
    }
    state->status = gpu->shader_status;
    atomic_fetch_add(&state->status->reference_count, 1);

    WGPUShaderSourceWGSL wgsl = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                 .code = {.data = text, .length = strlen(text)}};
    const WGPUShaderModuleDescriptor desc = {.nextInChain = &wgsl.chain,
                                             .label = ew_string("emberwake")};
    wgpuDevicePushErrorScope(gpu->device, WGPUErrorFilter_Validation);
    *module = wgpuDeviceCreateShaderModule(gpu->device, &desc);
    ew_free(&gpu->allocator, text);
    if (entry_point) {
        const WGPUComputePipelineDescriptor pipeline_desc = {
            .compute = {.module = *module, .entryPoint = ew_string(entry_point)}};
        WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu->device, &pipeline_desc);
        EW_RELEASE(ComputePipeline, pipeline);
    }
    /* Dawn calls back before this returns only in the spontaneous mode. */
    wgpuDevicePopErrorScope(gpu->device, (WGPUPopErrorScopeCallbackInfo){
                                             .mode = WGPUCallbackMode_AllowSpontaneous,
                                             .callback = on_error_scope_popped,
                                             .userdata1 = state,
                                         });
    if (!atomic_exchange(&state->is_one_finished, true)) {
        return EW_OK; /* NOLINT(clang-analyzer-unix.Malloc): the callback frees `state`. */
    }
    const ew_result result = state->result;
    if (result != EW_OK) {
        EW_RELEASE(ShaderModule, *module);
        ew_error_write(error, "%s", state->error.message);
    }
    free_compilation(state);
    return result;
}

ew_result ew_shader_compile(const ew_gpu *gpu, const ew_linked_shader *linked,
                            WGPUShaderModule *module, ew_error *error) {
    return compile(gpu, linked->sources.items, linked->sources.count, nullptr, module, error);
}

ew_result ew_shader_create(const ew_gpu *gpu, const ew_shader_source *root,
                           WGPUShaderModule *module, ew_error *error) {
    ew_linked_shader linked = {};
    ew_result result = ew_shader_link(&linked, &gpu->allocator, root, 0, error);
    result = result == EW_OK ? ew_shader_compile(gpu, &linked, module, error) : result;
    ew_free(&gpu->allocator, (void *)linked.sources.items);
    return result;
}

ew_result ew_shader_check_kernel(const ew_gpu *gpu, const ew_shader_source *source,
                                 const char *entry_point, ew_error *error) {
    WGPUShaderModule module = nullptr;
    const ew_result result = compile(gpu, &source, 1, entry_point, &module, error);
    EW_RELEASE(ShaderModule, module);
    return result;
}
