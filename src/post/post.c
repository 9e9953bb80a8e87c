#include "core/fields.h"
#include "gpu/pipeline_cache.h"
#include "gpu/shared_types.h"
#include "library_sources.h"

#include <emberwake/timer.h>

#include <math.h>
#include <string.h>

#define OUTPUT_UNIFORMS(F, S)                                        \
    F(S, f32, scene_weight)                                          \
    F(S, f32, bloom_weight)                                          \
    F(S, f32, dither)                                                \
    F(S, f32, emissive_weight)                                       \
    F(S, u32, content)                                               \
    F(S, u32, logarithmic)                                           \
    F(S, f32, scale_min) /* The legend's range, or its logarithm. */ \
    F(S, f32, scale_max)
EW_SHARED_STRUCT(output_uniforms, OUTPUT_UNIFORMS);

#define POST_BINDINGS(X) X(POST_SOURCE) X(POST_SAMPLER) X(BLOOM) X(POST_UNIFORMS) X(EMISSIVE)
enum {
    POST_BINDINGS(EW_BINDING_ENUMERATOR)
};

EW_SHADER_HEADER(ew_post_post_h, EW_WGSL_STRUCT(OutputUniforms, OUTPUT_UNIFORMS),
                 EW_WGSL_U32(TONEMAP_AGX), EW_WGSL_U32(TONEMAP_ACES), EW_WGSL_U32(TONEMAP_NEUTRAL),
                 EW_WGSL_U32(CONTENT_LIGHT), EW_WGSL_U32(CONTENT_MEASURE),
                 EW_WGSL_FLOAT(SCALE_HEIGHT), POST_BINDINGS(EW_WGSL_BINDING));

enum {
    MAX_LEVEL_COUNT = 10,
    /* The smallest level is about this many texels high, so bloom covers the same fraction of any
     * image. */
    MIN_LEVEL_HEIGHT = 6,
    UNIFORM_STRIDE = 256,
};

struct ew_post {
    ew_gpu gpu;
    WGPURenderPipeline downsample_scene, downsample, upsample;
    ew_pipeline_cache pipelines;
    ew_log log;
    ew_texture levels[MAX_LEVEL_COUNT];
    size_t level_count;
    /* Queue writes take effect before the whole of the next submit, so no slot is written twice: a
     * full buffer is replaced, and lasts as long as the commands that read it. */
    ew_buffer uniforms;
    size_t used_slot_count;
    output_uniforms
        last_uniforms; /* The contents of the last slot, which a call with equal settings reuses. */
    /* Holding a reference prevents a later encoder from having the same address. */
    WGPUCommandEncoder last_encoder;
    uint32_t pending_count; /* The number of calls recorded on `last_encoder`. */
};

static const char *const tonemap_names[] = {"agx", "aces", "neutral", "none", nullptr};

/* clang-format off */
static const ew_field fields[] = {
    {EW_NUMBER(ew_post_settings, exposure), "", 0, 1e6, {1},
     "A linear factor on the scene, before the tone map."},
    {EW_NUMBER(ew_post_settings, bloom), "", 0, 1, {0.05},
     "The fraction of all light that the lens scatters."},
    {EW_CHOICE(ew_post_settings, tonemap, tonemap_names), {EW_TONEMAP_AGX},
     "AgX preserves hue best; ACES suits sooty flames; `neutral` is Khronos PBR Neutral; `none` clips.",
     EW_FIELD_FIXED, tonemap_names},
    {EW_SWITCH(ew_post_settings, selective), {0},
     "Blooms only the light that effects emit, from an emissive target.", EW_FIELD_FIXED},
};
/* clang-format on */

const ew_field_table *ew_post_fields(void) {
    static const ew_field_table table = {"post", fields, EW_COUNT(fields)};
    return &table;
}

ew_post_desc ew_post_desc_default(WGPUDevice device) {
    return (ew_post_desc){.device = device};
}

ew_post_settings ew_post_settings_default(void) {
    ew_post_settings settings = {};
    ew_fields_reset(ew_post_fields(), &settings);
    return settings;
}

static ew_result create_bloom_pipelines(ew_post *post, ew_error *error) {
    static const WGPUBlendState alpha_blend = {
        .color = {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha,
                  WGPUBlendFactor_OneMinusSrcAlpha},
        .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_Zero},
    };
    const ew_shader shader = {&ew_post_bloom_wgsl};
    ew_render_desc desc = {"fullscreen_vertex", "downsample_scene",
                           .format = WGPUTextureFormat_RGBA16Float};
    EW_TRY(ew_pipeline_cache_get_render(&post->pipelines, &shader, &desc, &post->downsample_scene,
                                        error));
    desc.fragment = "downsample";
    EW_TRY(
        ew_pipeline_cache_get_render(&post->pipelines, &shader, &desc, &post->downsample, error));
    desc.fragment = "upsample";
    desc.blend = &alpha_blend;
    return ew_pipeline_cache_get_render(&post->pipelines, &shader, &desc, &post->upsample, error);
}

static ew_result create_post(const ew_post_desc *desc, ew_post **created, ew_error *error) {
    ew_post *post = ew_allocate(&desc->allocator, sizeof *post);
    if (!post) {
        return ew_out_of_memory(error);
    }
    post->log = desc->log;
    post->pipelines.gpu = &post->gpu;
    ew_result result = ew_gpu_open(&post->gpu, desc->device, desc->allocator, error);
    if (result == EW_OK) {
        result = create_bloom_pipelines(post, error);
    }
    if (result != EW_OK) {
        ew_post_destroy(post);
        return result;
    }

    *created = post;
    return EW_OK;
}

ew_result ew_post_create_for_abi(const ew_abi *abi, const ew_post_desc *desc, ew_post **post,
                                 ew_error *error) {
    EW_REQUIRE(post, error);
    *post = nullptr;
    EW_TRY(ew_abi_check(abi, error));
    EW_REQUIRE(desc, error);
    ew_error ignored;
    error = error ? error : &ignored;
    return ew_log_result(&desc->log, create_post(desc, post, error), error);
}

void ew_post_set_timer(ew_post *post, ew_timer *timer) {
    if (post) {
        post->gpu.timer = timer;
    }
}

static void free_levels(ew_post *post) {
    while (post->level_count > 0) {
        ew_texture_free(&post->levels[--post->level_count]);
    }
}

void ew_post_destroy(ew_post *post) {
    if (!post) {
        return;
    }
    const ew_allocator allocator = post->gpu.allocator;
    ew_pipeline_cache_free(&post->pipelines);
    free_levels(post);
    EW_RELEASE(CommandEncoder, post->last_encoder);
    ew_buffer_free(&post->uniforms);
    ew_gpu_close(&post->gpu);

    ew_free(&allocator, post);
}

static void resize_levels(ew_post *post, WGPUTexture scene) {
    ew_texture_desc desc = {
        .label = "emberwake bloom",
        .width = (wgpuTextureGetWidth(scene) + 3) / 4,
        .height = (wgpuTextureGetHeight(scene) + 3) / 4,
        .format = WGPUTextureFormat_RGBA16Float,
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding,
    };
    if (desc.width == post->levels[0].width && desc.height == post->levels[0].height) {
        return;
    }
    free_levels(post);
    do {
        post->levels[post->level_count++] = ew_texture_create(&post->gpu, &desc);
        desc.width = (desc.width + 1) / 2;
        desc.height = (desc.height + 1) / 2;
    } while (post->level_count < MAX_LEVEL_COUNT && desc.height >= MIN_LEVEL_HEIGHT);
}

static void record_filter_pass(const ew_post *post, WGPUCommandEncoder encoder,
                               WGPURenderPipeline pipeline, WGPUTextureView source_view,
                               size_t level) {
    const ew_bindings bindings = {
        {EW_BIND_VIEW(EW_POST_SOURCE_BINDING, source_view),
         EW_BIND_SAMPLER(EW_POST_SAMPLER_BINDING, post->gpu.clamp_sampler)}};
    ew_render_fullscreen(&post->gpu, encoder, "emberwake bloom", pipeline, &bindings,
                         post->levels[level].view,
                         pipeline == post->upsample ? WGPULoadOp_Load : WGPULoadOp_Clear);
}

/* Writes the result to level 0. */
static void record_bloom(const ew_post *post, WGPUCommandEncoder encoder, WGPUTextureView scene) {
    record_filter_pass(post, encoder, post->downsample_scene, scene, 0);
    for (size_t level = 1; level < post->level_count; level++) {
        record_filter_pass(post, encoder, post->downsample, post->levels[level - 1].view, level);
    }
    for (size_t level = post->level_count - 1; level > 0; level--) {
        record_filter_pass(post, encoder, post->upsample, post->levels[level].view, level - 1);
    }
}

/* `source` is the input of the bloom. */
static ew_result check_textures(WGPUTexture scene, WGPUTexture source, WGPUTexture output,
                                ew_error *error) {
    EW_TRY(ew_host_texture_check(scene, "scene", WGPUTextureUsage_TextureBinding, nullptr, error));
    EW_TRY(
        ew_host_texture_check(output, "output", WGPUTextureUsage_RenderAttachment, scene, error));
    EW_TRY(
        ew_host_texture_check(source, "emissive", WGPUTextureUsage_TextureBinding, scene, error));
    static const char *const names[] = {"scene", "output", "emissive"};
    const WGPUTexture textures[] = {scene, output, source};
    for (size_t i = 0; i < EW_COUNT(textures); i++) {
        if (!ew_texture_is_color(textures[i]) || wgpuTextureGetSampleCount(textures[i]) > 1) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%s must have one sample, and a half-float or 8- or 10-bit color format",
                           names[i]);
        }
    }
    if (scene == output || source == output) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s and output must be different textures",
                       scene == output ? "scene" : "emissive");
    }
    return EW_OK;
}

static double get_dither_amplitude(WGPUTexture output) {
    if (ew_texture_get_format_kind(output) == EW_FORMAT_HALF) {
        return 0;
    }
    return 0.98 / (wgpuTextureGetFormat(output) == WGPUTextureFormat_RGB10A2Unorm ? 1023 : 255);
}

static ew_result resolve_settings(const ew_post_settings *requested, ew_post_settings *settings,
                                  ew_error *error) {
    EW_TRY(ew_fields_check(ew_post_fields(), requested, error));
    const ew_debug_legend *legend = ew_debug_view_legend(requested->debug);
    if (!legend) {
        return EW_FAIL(error, EW_ERROR_INVALID, "debug is %d, which is not an ew_debug_view",
                       (int)requested->debug);
    }
    *settings = *requested;
    if (legend->content != EW_CONTENT_LIGHT || legend->most > 0 ||
        requested->debug == EW_DEBUG_HDR) {
        *settings = (ew_post_settings){
            .exposure = 1, .tonemap = EW_TONEMAP_NONE, .debug = requested->debug};
    } else if (requested->debug == EW_DEBUG_EMISSIVE || requested->debug == EW_DEBUG_NO_BLOOM) {
        settings->bloom = 0;
        settings->selective = requested->debug == EW_DEBUG_EMISSIVE;
    }
    return EW_OK;
}

static output_uniforms make_uniforms(const ew_post_settings *settings, WGPUTexture output) {
    const ew_debug_legend *legend = ew_debug_view_legend(settings->debug);
    const double scene_exposure = settings->debug == EW_DEBUG_BLOOM ? 0 : settings->exposure;
    return (output_uniforms){
        .scene_weight = (float)(scene_exposure * (settings->selective ? 1 : 1 - settings->bloom)),
        .emissive_weight = (float)(settings->selective ? scene_exposure * settings->bloom : 0),
        .bloom_weight = (float)(settings->exposure * settings->bloom),
        .dither = (float)get_dither_amplitude(output),
        .content = legend->content,
        .logarithmic = legend->logarithmic,
        .scale_min = (float)(legend->logarithmic ? log(legend->least) : legend->least),
        .scale_max = (float)(legend->logarithmic ? log(legend->most) : legend->most),
    };
}

static ew_result count_pending_call(ew_post *post, WGPUCommandEncoder encoder, ew_error *error) {
    if (encoder != post->last_encoder) {
        EW_RELEASE(CommandEncoder, post->last_encoder);
        wgpuCommandEncoderAddRef(encoder);
        post->last_encoder = encoder;
        post->pending_count = 0;
    }
    if (post->pending_count == EW_MAX_PENDING_POSTS) {
        return EW_FAIL(
            error, EW_ERROR_LIMIT,
            "the encoder holds %d calls of ew_post_apply, which is the limit; submit it first",
            EW_MAX_PENDING_POSTS);
    }
    post->pending_count++;
    return EW_OK;
}

static WGPUBindGroupEntry write_uniforms(ew_post *post, const output_uniforms *uniforms) {
    if (post->used_slot_count == 0 ||
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the GPU reads these bits
        memcmp(uniforms, &post->last_uniforms, sizeof *uniforms) != 0) {
        if (post->used_slot_count % EW_MAX_PENDING_POSTS == 0) {
            ew_buffer_free(&post->uniforms);
            ew_buffer_reserve(&post->gpu, &post->uniforms, "emberwake post",
                              WGPUBufferUsage_Uniform,
                              (size_t)EW_MAX_PENDING_POSTS * UNIFORM_STRIDE);
            post->used_slot_count = 0;
        }
        wgpuQueueWriteBuffer(post->gpu.queue, post->uniforms.handle,
                             post->used_slot_count++ * UNIFORM_STRIDE, uniforms, sizeof *uniforms);
        post->last_uniforms = *uniforms;
    }
    return (WGPUBindGroupEntry){.binding = EW_POST_UNIFORMS_BINDING,
                                .buffer = post->uniforms.handle,
                                .offset = (post->used_slot_count - 1) * UNIFORM_STRIDE,
                                .size = sizeof *uniforms};
}

static ew_result record_post(ew_post *post, WGPUCommandEncoder encoder,
                             const ew_post_settings *settings, WGPUTexture scene,
                             WGPUTexture output, ew_error *error) {
    WGPURenderPipeline pipeline = nullptr;
    WGPUTexture source = settings->selective ? settings->emissive : scene;
    EW_TRY(check_textures(scene, source, output, error));
    const ew_render_desc desc = {
        .vertex = "fullscreen_vertex",
        .fragment = "write_output",
        .constants = {{{"TONEMAP", settings->tonemap},
                       {"FALSE_COLOR", ew_debug_view_legend(settings->debug)->most > 0},
                       {"SRGB_TARGET", ew_texture_get_format_kind(output) == EW_FORMAT_SRGB}}},
        .format = wgpuTextureGetFormat(output),
    };
    EW_TRY(ew_pipeline_cache_get_render(&post->pipelines, &(ew_shader){&ew_post_output_wgsl}, &desc,
                                        &pipeline, error));
    EW_TRY(ew_gpu_check_shaders(&post->gpu, error));
    EW_TRY(count_pending_call(post, encoder, error));
    resize_levels(post, scene);

    const output_uniforms uniforms = make_uniforms(settings, output);

    WGPUTextureView source_view = ew_host_texture_create_view(
        settings->debug == EW_DEBUG_EMISSIVE ? source : scene, WGPUTextureAspect_All);
    WGPUTextureView output_view = ew_host_texture_create_view(output, WGPUTextureAspect_All);
    WGPUTextureView bloom_source = ew_host_texture_create_view(source, WGPUTextureAspect_All);
    if (settings->bloom > 0) {
        record_bloom(post, encoder, bloom_source);
    }
    const ew_bindings bindings = {{
        EW_BIND_VIEW(EW_POST_SOURCE_BINDING, source_view),
        EW_BIND_SAMPLER(EW_POST_SAMPLER_BINDING, post->gpu.clamp_sampler),
        EW_BIND_VIEW(EW_BLOOM_BINDING, post->levels[0].view),
        write_uniforms(post, &uniforms),
        EW_BIND_VIEW(EW_EMISSIVE_BINDING, bloom_source),
    }};
    ew_render_fullscreen(&post->gpu, encoder, "emberwake output", pipeline, &bindings, output_view,
                         WGPULoadOp_Clear);
    wgpuTextureViewRelease(source_view);
    wgpuTextureViewRelease(output_view);
    wgpuTextureViewRelease(bloom_source);
    return EW_OK;
}

ew_result ew_post_apply(ew_post *post, WGPUCommandEncoder encoder, const ew_post_settings *settings,
                        WGPUTexture scene, WGPUTexture output, ew_error *error) {
    if (!post || !encoder) {
        return EW_FAIL(error, EW_ERROR_INVALID, "post or encoder is NULL");
    }
    ew_error ignored;
    error = error ? error : &ignored;
    ew_post_settings resolved;
    ew_result result = resolve_settings(settings, &resolved, error);
    result = result == EW_OK ? record_post(post, encoder, &resolved, scene, output, error) : result;
    return ew_log_result(&post->log, result, error);
}
