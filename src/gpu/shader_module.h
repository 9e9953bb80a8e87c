/* Links a WGSL source and its imports into a shader module, and maps compile errors back to the
 * file and line. */
#ifndef EW_GPU_SHADER_MODULE_H
#define EW_GPU_SHADER_MODULE_H

#include "gpu/device.h"
#include "gpu/shader_source.h"

/* One variant of a shader. The sources outlive every cache that the variant is looked up in. */
typedef struct ew_shader {
    const ew_shader_source *root;
    uint32_t features; /* EW_SHADER_ bits, which select conditional imports. */
    /* A further source, or nullptr. It need last only for the call, because caches identify it by
     * `extension_key`, which must then be nonzero. */
    const ew_shader_source *extension;
    uintptr_t extension_key;
} ew_shader;

/* The sources of a variant, each once. */
typedef struct ew_linked_shader {
    EW_ARRAY(const ew_shader_source *) sources;
    uint32_t tested_features; /* The features on which the choice of sources depended. */
} ew_linked_shader;

/* Appends `source` and all that it imports under `features`, unless they are there already. The
 * caller frees `linked->sources.items`. */
ew_result ew_shader_link(ew_linked_shader *linked, const ew_allocator *allocator,
                         const ew_shader_source *source, uint32_t features, ew_error *error);

/* A compile error names the source and its line. If the device reports it only after this call, as
 * browsers do, ew_gpu_check_shaders returns it instead. */
ew_result ew_shader_compile(const ew_gpu *gpu, const ew_linked_shader *linked,
                            WGPUShaderModule *module, ew_error *error);

/* Links and compiles `root` with no features. */
ew_result ew_shader_create(const ew_gpu *gpu, const ew_shader_source *root,
                           WGPUShaderModule *module, ew_error *error);

/* Also creates, and releases, the pipeline of a kernel in `source`, which has no imports. */
ew_result ew_shader_check_kernel(const ew_gpu *gpu, const ew_shader_source *source,
                                 const char *entry_point, ew_error *error);

/* Returns the first compile error that was reported asynchronously. Safe on any thread. */
ew_result ew_gpu_check_shaders(const ew_gpu *gpu, ew_error *error);

/* Translates the compiler's `message` for the error scope whose first user pointer is
 * `user`, before that scope's callback has run. */
ew_result ew_shader_translate_error(const void *user, WGPUStringView message, ew_error *error);

/* The reference-counted state that error callbacks write to. Because they may run after the
 * library's objects are destroyed, it comes from malloc, not from the host's allocator. */
struct ew_shader_status *ew_shader_status_create(void);
void ew_shader_status_release(struct ew_shader_status *status);

#endif
