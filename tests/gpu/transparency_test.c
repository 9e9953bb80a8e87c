/* Tests that effects and the host's transparent surfaces share one depth order. */
#include "support/check.h"

#include "support/probe_host.h"
#include "support/random_input.h"

enum {
    MAX_PANES = 12
};

/* A surface that fills the view. */
typedef struct pane {
    double depth;
    WGPUColor color; /* Premultiplied. */
} pane;

static void set_panes(ew_view *view, const pane *panes, uint32_t pane_count,
                      WGPUTextureFormat depth_format) {
    /* The layers' resolution differs from the view's. */
    view->transparency = (ew_transparency){
        create_layered_texture(8, MAX_PANES, 1, WGPUTextureFormat_RGBA16Float,
                               WGPUTextureDimension_2D),
        create_layered_texture(8, MAX_PANES, 1, depth_format, WGPUTextureDimension_2D), pane_count};
    for (uint32_t i = 0; i < pane_count; i++) {
        clear_texture(view->transparency.color, (ew_subresource){i}, panes[i].color);
        clear_texture(view->transparency.depth, (ew_subresource){i},
                      (WGPUColor){probe_encode_depth(&view->camera, panes[i].depth)});
    }
}

static void release_panes(ew_view *view) {
    wgpuTextureRelease(view->transparency.color);
    wgpuTextureRelease(view->transparency.depth);
    view->transparency = (ew_transparency){};
}

static WGPUColor blend_over(WGPUColor front, WGPUColor back) {
    const double t = 1 - front.a;
    return (WGPUColor){front.r + t * back.r, front.g + t * back.g, front.b + t * back.b,
                       front.a + t * back.a};
}

static ew_vec3 measure_over(test_host *host, WGPUColor background) {
    test_image image = probe_draw(host, background);
    const float *pixel = image_get_pixel(&image, PROBE_SIZE / 2, PROBE_SIZE / 2);
    const ew_vec3 color = {pixel[0], pixel[1], pixel[2]};
    image_free(&image);
    return color;
}

TEST(one_pane_every_kind_is_dimmed_behind_it_and_dims_it_in_front) {
    static const WGPUColor tint = {0.05, 0.3, 0.1, 0.5};
    for (probe_kind kind = 0; kind < PROBE_KIND_COUNT; kind++) {
        if (kind == PROBE_DEBRIS) {
            continue;
        }
        test_host host;
        probe_open(&host, nullptr);
        probe_add_effects(&host, &(probe_effect){kind, 50, {1, 0, 0}, 0.7}, 1);
        const probe_pixel alone = probe_measure(&host);
        const WGPUColor effect = {alone.color.x, alone.color.y, alone.color.z, alone.opacity};
        assert_ge(ew_length(alone.color), 0.02);
        for (int is_behind = 0; is_behind < 2; is_behind++) {
            set_panes(&host.view, &(pane){is_behind ? 30 : 70, tint}, 1,
                      WGPUTextureFormat_Depth32Float);
            const WGPUColor sum = is_behind ? blend_over(tint, effect) : blend_over(effect, tint);
            const ew_vec3 expected = {sum.r, sum.g, sum.b};
            const ew_vec3 actual = measure_over(&host, tint);
            assert_color_near(actual, expected, 0.01 * ew_length(expected));
            release_panes(&host.view);
        }
        test_host_close(&host);
    }
}

TEST(many_panes_in_random_order_interleave_exactly_with_discs) {
    rng random = {7};
    for (int round = 0; round < 4; round++) {
        probe_effect discs[MAX_PANES];
        pane panes[MAX_PANES];
        WGPUColor host_image = {};
        WGPUColor sum = {};
        for (size_t i = 0; i < MAX_PANES; i++) {
            const double opacity = sample_uniform(&random, 0.02, 0.2);
            const ew_vec3 color = {sample_uniform(&random, 0, 2), sample_uniform(&random, 0, 2), 0};
            const WGPUColor tint = {0, 0.1 * color.x, 0.2 * color.y,
                                    sample_uniform(&random, 0, 0.3)};
            /* In some rounds, several panes lie between two discs. */
            const double depth = 10 + 10 * (double)i;
            discs[i] = (probe_effect){PROBE_DISC, depth, color, i % (round + 1) ? 0 : opacity};
            panes[(5 * i + round) % MAX_PANES] = (pane){depth + 0.1, tint};
            const double a = discs[i].opacity;
            sum = blend_over(blend_over(sum, (WGPUColor){color.x * a, color.y * a, 0, a}), tint);
            host_image = blend_over(host_image, tint);
        }
        test_host host;
        probe_open(&host, nullptr);
        probe_add_effects(&host, discs, MAX_PANES);
        set_panes(&host.view, panes, MAX_PANES,
                  round % 2 ? WGPUTextureFormat_R32Float : WGPUTextureFormat_Depth32Float);
        const ew_vec3 actual = measure_over(&host, host_image);
        assert_color_near(actual, ((ew_vec3){sum.r, sum.g, sum.b}), 0.004);
        release_panes(&host.view);
        test_host_close(&host);
    }
}

TEST(pane_through_a_plume_dims_only_the_part_behind_it) {
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, &(probe_effect){PROBE_PLUME, 50}, 1);
    const double whole = probe_measure(&host).color.x;
    double red[2];
    for (int i = 0; i < 2; i++) {
        set_panes(&host.view, &(pane){50, {0, 0, 0, i ? 0.5 : 1}}, 1,
                  WGPUTextureFormat_Depth32Float);
        red[i] = probe_measure(&host).color.x;
        release_panes(&host.view);
    }
    assert_between(red[0] / whole, 0.4, 0.95);
    assert_relative(red[1], 0.5 * (red[0] + whole), 0.04);
    test_host_close(&host);
}

TEST(invalid_layers_are_rejected_by_name) {
    test_host host;
    probe_open(&host, nullptr);
    set_panes(&host.view, nullptr, 0, WGPUTextureFormat_RG16Float);
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "R32Float for depth");
    host.view.transparency.layer_count = MAX_PANES + 1;
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "at least 13 layers");
    release_panes(&host.view);
    host.view.transparency.depth = host.view.depth;
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "view.transparency.color must be a 2D texture");
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pane_every_kind_is_dimmed_behind_it_and_dims_it_in_front),
        cmocka_unit_test(many_panes_in_random_order_interleave_exactly_with_discs),
        cmocka_unit_test(pane_through_a_plume_dims_only_the_part_behind_it),
        cmocka_unit_test(invalid_layers_are_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
