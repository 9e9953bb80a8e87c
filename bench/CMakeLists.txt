foreach(name bloom collide emitters fidelity frames plume pool integration reentry trails warp)
    add_executable(bench_${name} ${name}.c)
    emberwake_configure(bench_${name})
    target_link_libraries(bench_${name} PRIVATE emberwake_test_support PkgConfig::jansson)
endforeach()

set(source_directory "${CMAKE_CURRENT_SOURCE_DIR}")
target_sources(bench_plume PRIVATE baseline.c)
emberwake_embed(bench_plume bench_sources "${PROJECT_SOURCE_DIR}"
    "${source_directory}/baseline_march.wgsl" "${source_directory}/baseline_proxy.wgsl")
emberwake_embed(bench_pool pool_sources "${PROJECT_SOURCE_DIR}" "${source_directory}/free_list.wgsl")
emberwake_embed(bench_reentry reentry_sources "${PROJECT_SOURCE_DIR}" "${source_directory}/shells.wgsl")
