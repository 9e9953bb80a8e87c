pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka>=2)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(emberwake_test_support STATIC ${support})
emberwake_configure(emberwake_test_support)
target_include_directories(emberwake_test_support PUBLIC .)
target_link_libraries(emberwake_test_support PUBLIC emberwake_host)

file(GLOB programs CONFIGURE_DEPENDS unit/*_test.c gpu/*_test.c)
foreach(source IN LISTS programs)
    get_filename_component(program "${source}" NAME_WE)
    string(REPLACE "_test" "" name "${program}")
    add_executable(${program} "${source}")
    emberwake_configure(${program})
    target_link_libraries(${program} PRIVATE emberwake_test_support PkgConfig::cmocka)
    add_test(NAME ${name} COMMAND ${program})
endforeach()

find_package(Threads REQUIRED)
target_link_libraries(hardening_test PRIVATE Threads::Threads)
target_link_libraries(threads_test PRIVATE Threads::Threads)
target_link_options(threads_test PRIVATE LINKER:--wrap=wgpuCommandEncoderCopyBufferToBuffer)
target_sources(world_test PRIVATE gpu/pipeline_memo.c)
foreach(kind ShaderModule ComputePipeline RenderPipeline)
    target_link_options(world_test PRIVATE LINKER:--wrap=wgpuDeviceCreate${kind})
endforeach()
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)
target_link_libraries(golden_test PRIVATE PkgConfig::libpng)
target_compile_definitions(golden_test PRIVATE GOLDEN_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/golden")
target_sources(document_test PRIVATE "${PROJECT_SOURCE_DIR}/apps/viewer/document.c")
target_link_libraries(document_test PRIVATE emberwake::yaml)

file(GLOB test_shaders CONFIGURE_DEPENDS gpu/*.wgsl)
emberwake_embed(march_test test_sources "${PROJECT_SOURCE_DIR}" ${test_shaders})

include(effect_type/Beacon.cmake)

# The CLI tests run the built programs as subprocesses.
find_program(NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS cli/*.test.mjs)
foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    add_test(NAME ${name} COMMAND "${NODE}" "${script}")
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        "EMBERWAKE_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
        "EMBERWAKE_CC=${CMAKE_C_COMPILER}" "EMBERWAKE_CFLAGS=${CMAKE_C_FLAGS}"
        "EMBERWAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" "EMBERWAKE_WEBGPU_HEADERS=${WEBGPU_INCLUDE_DIR}"
        "VK_DRIVER_FILES=${EMBERWAKE_SOFTWARE_DRIVER}")
endforeach()

add_executable(dump_asset cli/dump_asset.c)
emberwake_configure(dump_asset)
target_link_libraries(dump_asset PRIVATE emberwake_host)

add_subdirectory(fuzz)
add_library(full_disk MODULE cli/full_disk.c)
emberwake_configure(full_disk)
target_compile_definitions(full_disk PRIVATE _GNU_SOURCE)
set_target_properties(full_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_library(consumer_program OBJECT consumer/main.c)
emberwake_configure(consumer_program)
target_link_libraries(consumer_program PRIVATE emberwake)

# Each public header must compile on its own as C17 and as C++17, because hosts may use those standards.
add_library(standalone_headers OBJECT)
emberwake_configure(standalone_headers)
set_target_properties(standalone_headers PROPERTIES C_STANDARD 17 CXX_STANDARD 17)
target_link_libraries(standalone_headers PRIVATE emberwake)
file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/emberwake/*.h")
foreach(header IN LISTS headers)
    get_filename_component(name "${header}" NAME_WE)
    foreach(source headers/${name}.c headers/${name}.cpp)
        file(CONFIGURE OUTPUT ${source} CONTENT "#include <emberwake/${name}.h>\n")
        target_sources(standalone_headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${source}")
    endforeach()
endforeach()

# LeakSanitizer is off because GPU drivers leak at exit. The tests' tracking allocator detects the library's leaks.
get_directory_property(all_tests TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0:malloc_context_size=2:quarantine_size_mb=32
    "TSAN_OPTIONS=halt_on_error=1:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/thread_sanitizer.supp")
set_property(TEST ${all_tests} PROPERTY TIMEOUT 600)

# Most tests spend more time compiling shaders than running them, so lavapipe does not optimize theirs.
list(REMOVE_ITEM all_tests collision exchange physics)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt)
