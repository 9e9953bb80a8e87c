# Adds a test-only effect type, `beacon`, to copies of the test program and of the CLI. The only existing file that
# it changes is the registry, whose generated copy the linker prefers to the member of the static library.
set(registry "${PROJECT_SOURCE_DIR}/src/effects/registry.c")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${registry}")
file(READ "${registry}" original)
string(REPLACE "X(ew_reentry_class)" "X(ew_reentry_class) X(ew_beacon_class)" extended "${original}")
if(extended STREQUAL original)
    message(FATAL_ERROR "${registry} must contain X(ew_reentry_class)")
endif()
file(CONFIGURE OUTPUT beacon_registry.c CONTENT "@extended@" @ONLY)

add_library(beacon OBJECT effect_type/beacon.c "${CMAKE_CURRENT_BINARY_DIR}/beacon_registry.c")
emberwake_configure(beacon)
emberwake_embed(beacon beacon_sources "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_LIST_DIR}/beacon.wgsl")
target_link_libraries(beacon PRIVATE emberwake)

add_executable(beacon_test effect_type/beacon_test.c)
emberwake_configure(beacon_test)
target_link_libraries(beacon_test PRIVATE beacon emberwake_test_support PkgConfig::cmocka)
add_test(NAME beacon COMMAND beacon_test)

get_target_property(cli_libraries emberwake_cli LINK_LIBRARIES)
add_executable(emberwake_with_beacon $<TARGET_OBJECTS:emberwake_cli>)
add_dependencies(emberwake_with_beacon emberwake_cli)
target_link_libraries(emberwake_with_beacon PRIVATE beacon ${cli_libraries})
