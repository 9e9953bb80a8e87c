/* Tests of the viewer's edits to the text of a scene file. */
#include "support/check.h"
#include "support/random_input.h"
#include "viewer/document.h"

#include "core/error.h"

static const char *const cases[][2] = {
    {"a:\n  b:   1  # c\n", "a:\n  b:   x  # c\n"},
    {"\xef\xbb\xbf# \xc3\xa9\r\na:\r\n  c: 1 # d\r\n\r\n# e\r\n",
     "\xef\xbb\xbf# \xc3\xa9\r\na:\r\n  c: 1 # d\r\n  b: x\r\n\r\n# e\r\n"},
    {"c: 1", "c: 1\na: {b: x}"},
    {"a:\nc: 1\n", "a: {b: x}\nc: 1\n"},
    {"a: # d\nc: 1\n", "a: {b: x} # d\nc: 1\n"},
    {"a: {}\n", "a: {b: x}\n"},
    {"a: {c: [1, 2] }\n", "a: {c: [1, 2], b: x }\n"},
    {"a:\n  b:\n  - [0, 1]\n  - [1, 2]\n  # d\n  c: 1\n", "a:\n  b: x\n  # d\n  c: 1\n"},
    {"a:\n  b: &n 1\nc: *n\n", "a:\n  b: &n x\nc: *n\n"},
    {"c: &n 1\na: {b: *n}\n", "c: &n 1\na: {b: x}\n"},
    {"c: &n {b: 1}\na: *n # d\n", "c: &n {b: 1}\na: {<<: *n, b: x} # d\n"},
    {"c: &n {b: 1}\na:\n  <<: *n\n", "c: &n {b: 1}\na:\n  <<: *n\n  b: x\n"},
    {"{\"c\":1}", "{\"c\":1, \"a\": {\"b\": \"x\"}}"},
};

TEST(document_single_edit_changes_only_its_value) {
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        viewer_document document;
        assert_ok(viewer_document_create(&document, cases[i][0], strlen(cases[i][0]), nullptr));
        viewer_document edited;
        assert_ok(viewer_document_set(&document, (viewer_path){{"a", "b"}}, "x", &edited, nullptr));
        assert_string_equal(edited.text, cases[i][1]);
        viewer_document_free(&edited);
        viewer_document_free(&document);
    }
}

TEST(document_random_edits_read_back) {
    static const char *const keys[] = {"a", "b", "c", "d"};
    for (uint32_t seed = 0; seed < 20 * EW_COUNT(cases); seed++) {
        rng random = {seed};
        viewer_document document;
        const char *text = cases[seed % EW_COUNT(cases)][0];
        assert_ok(viewer_document_create(&document, text, strlen(text), nullptr));
        for (int i = 0; i < 12; i++) {
            viewer_path path = {};
            char value[16];
            for (int depth = (int)sample_uniform(&random, 0, 3); depth >= 0; depth--) {
                path.keys[depth] = keys[(size_t)sample_uniform(&random, 0, 4)];
            }
            snprintf(value, sizeof value, "%d", 100 + i);
            viewer_document edited;
            if (viewer_document_set(&document, path, value, &edited, nullptr) != EW_OK) {
                assert_contains(document.text, "&n");
                continue;
            }
            viewer_document_free(&document);
            document = edited;
            const yaml_node_t *found = viewer_document_find(&document, path);
            assert_string_equal(found ? (const char *)found->data.scalar.value : document.text,
                                value);
        }
        viewer_document_free(&document);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(document_single_edit_changes_only_its_value),
        cmocka_unit_test(document_random_edits_read_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
