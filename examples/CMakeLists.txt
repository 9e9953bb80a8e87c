pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(ode IMPORTED_TARGET ode)

function(emberwake_add_example name)
    add_executable(${name} ${name}.c platform.c)
    emberwake_configure(${name})
    target_link_libraries(${name} PRIVATE emberwake::emberwake PkgConfig::png ${ARGN})
endfunction()

set(source_directory "${CMAKE_CURRENT_SOURCE_DIR}")
emberwake_add_example(minimal)
emberwake_add_example(jet)
emberwake_embed(jet jet_sources "${source_directory}" "${source_directory}/jet.wgsl")
emberwake_add_example(own_renderer)
target_sources(own_renderer PRIVATE renderer.c)
emberwake_embed(own_renderer example_sources "${source_directory}" "${source_directory}/own_renderer.wgsl")

# ODE is optional unless the tests are enabled.
if(ode_FOUND OR EMBERWAKE_TESTS)
    emberwake_add_example(rigid_bodies PkgConfig::ode)
    emberwake_embed(rigid_bodies rigid_body_sources "${source_directory}" "${source_directory}/rigid_bodies.wgsl")
endif()
