/* Tests of the version, and of the check of a caller's struct layouts. */
#include "support/check.h"

#include <emberwake/scene.h>

#include <stdio.h>

#define STRUCT_NAME(type) #type,
static const char *const struct_names[] = {EW_ABI_STRUCTS(STRUCT_NAME)};

TEST(library_version_equals_header_version) {
    const ew_version version = ew_get_version();
    char text[64];
    snprintf(text, sizeof text, "%u.%u.%u", version.major, version.minor, version.patch);
    assert_string_equal(text, EW_VERSION);
    assert_int_equal(version.major, EW_VERSION_MAJOR);
    assert_int_equal(version.minor, EW_VERSION_MINOR);
    assert_int_equal(version.patch, EW_VERSION_PATCH);
}

/* Each desc has one byte, as that of another layout might, so reading it is a sanitizer error. */
static void assert_abi_rejected(const ew_abi *abi, const char *expected_message) {
    alignas(max_align_t) static const char tiny_desc[1] = {};
    const void *desc = tiny_desc;
    ew_error errors[4];
    ew_world *world = nullptr;
    ew_renderer *renderer = nullptr;
    ew_post *post = nullptr;
    ew_timer *timer = nullptr;
    assert_int_equal(ew_world_create_for_abi(abi, desc, &world, &errors[0]), EW_ERROR_INVALID);
    assert_int_equal(ew_renderer_create_for_abi(abi, desc, &renderer, &errors[1]),
                     EW_ERROR_INVALID);
    assert_int_equal(ew_post_create_for_abi(abi, desc, &post, &errors[2]), EW_ERROR_INVALID);
    assert_int_equal(ew_timer_create_for_abi(abi, desc, &timer, &errors[3]), EW_ERROR_INVALID);
    assert_true(!world && !renderer && !post && !timer);
    for (size_t i = 0; i < EW_COUNT(errors); i++) {
        assert_contains(errors[i].message, expected_message);
    }
}

TEST(create_calls_with_any_struct_resized_fail_and_name_it) {
    uint16_t sizes[EW_COUNT(struct_names)];
    ew_abi abi = *ew_get_header_abi();
    assert_int_equal(abi.struct_count, EW_COUNT(sizes));
    memcpy(sizes, abi.struct_sizes, sizeof sizes);
    abi.struct_sizes = sizes;
    for (size_t i = 0; i < EW_COUNT(sizes); i++) {
        char expected_message[128];
        assert_ok(ew_abi_check(&abi, nullptr));
        sizes[i] += 8;
        snprintf(expected_message, sizeof expected_message, "%s has %u bytes", struct_names[i],
                 sizes[i]);
        assert_abi_rejected(&abi, expected_message);
        sizes[i] -= 8;
    }
}

TEST(create_calls_with_other_abi_version_or_struct_count_fail) {
    const ew_abi abi = *ew_get_header_abi();
    assert_abi_rejected(&(ew_abi){abi.version + 1, abi.struct_count, abi.struct_sizes}, "rebuild");
    assert_abi_rejected(&(ew_abi){abi.version, abi.struct_count - 1, abi.struct_sizes}, "rebuild");
    assert_abi_rejected(nullptr, "rebuild");
}

TEST(scene_load_with_other_struct_layouts_fails_and_names_the_difference) {
    static const char *const names[] = {EW_SCENE_ABI_STRUCTS(STRUCT_NAME)};
    uint16_t sizes[] = {EW_SCENE_ABI_STRUCTS(EW_ABI_SIZE)};
    const ew_abi abi = {EW_ABI_VERSION, EW_COUNT(sizes), sizes};
    const ew_abi *core_abi = ew_get_header_abi();
    const ew_scene_source source = {"a.yaml", "emberwake: 1", strlen("emberwake: 1")};
    ew_scene *scene = nullptr;
    ew_error error;
    for (size_t i = 0; i < EW_COUNT(sizes); i++) {
        sizes[i] += 8;
        assert_int_equal(ew_scene_load_for_abi(core_abi, &abi, &source, &scene, &error),
                         EW_ERROR_INVALID);
        assert_contains(error.message, names[i]);
        sizes[i] -= 8;
    }
    assert_int_equal(ew_scene_load_for_abi(&abi, &abi, &source, &scene, &error), EW_ERROR_INVALID);
    assert_int_equal(ew_scene_load_for_abi(core_abi, core_abi, &source, &scene, &error),
                     EW_ERROR_INVALID);
    assert_null(scene);
    assert_ok(ew_scene_load_for_abi(core_abi, &abi, &source, &scene, &error));
    ew_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(library_version_equals_header_version),
        cmocka_unit_test(create_calls_with_any_struct_resized_fail_and_name_it),
        cmocka_unit_test(create_calls_with_other_abi_version_or_struct_count_fail),
        cmocka_unit_test(scene_load_with_other_struct_layouts_fails_and_names_the_difference),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
