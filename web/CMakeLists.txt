# The library and its scene files as a WebAssembly module in dist/, and another that also has emberwake/stage.
find_path(WEBGPU_INCLUDE_DIR NAMES webgpu.h PATH_SUFFIXES webgpu REQUIRED)
find_program(NODE node REQUIRED)
# The header is copied because its directory also contains the native platform's headers.
configure_file("${WEBGPU_INCLUDE_DIR}/webgpu.h" "${PROJECT_BINARY_DIR}/generated/webgpu.h" COPYONLY)

set(web_directory "${CMAKE_CURRENT_SOURCE_DIR}")
set(apps "${PROJECT_SOURCE_DIR}/apps")
file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
file(GLOB js_sources CONFIGURE_DEPENDS src/*.js)
file(GLOB host_shaders CONFIGURE_DEPENDS "${apps}/host/*.wgsl")
file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/emberwake/*.h")
list(REMOVE_ITEM scene_sources "${PROJECT_SOURCE_DIR}/src/scene/yaml/tokens.c" "${PROJECT_SOURCE_DIR}/src/scene/csv/split.c")
set(host_sources body_instances.c body_textures.c geometry.c loaded_scene.c opaque_renderer.c render_session.c scene_assets.c
    scene_uniforms.c shadow_maps.c transparent_renderer.c)
list(TRANSFORM host_sources PREPEND "${apps}/host/")
set(all_sources ${sources} ${scene_sources} ${host_sources} ${native_sources})

set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports")
add_custom_command(
    OUTPUT "${exports}.emberwake" "${exports}.stage" "${web_directory}/dist/bindings.js"
    COMMAND "${NODE}" "${web_directory}/tools/bindings.mjs" "${CMAKE_C_COMPILER}" "${PROJECT_BINARY_DIR}/generated"
        "${exports}" ${all_sources}
    DEPENDS tools/bindings.mjs native/binding.h ${js_sources} ${headers} ${all_sources}
    COMMENT "Generating bindings"
    VERBATIM)

set(minified "${CMAKE_CURRENT_BINARY_DIR}/minified")
file(GLOB_RECURSE internal_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.h" "${apps}/host/*.h")
string(REPLACE "${PROJECT_SOURCE_DIR}/" "${minified}/" minified_shaders "${shaders}")
string(REPLACE "${PROJECT_SOURCE_DIR}/" "${minified}/" minified_host_shaders "${host_shaders}")
add_custom_command(
    OUTPUT ${minified_shaders} ${minified_host_shaders} "${minified}/wgsl_names.h"
    COMMAND "${NODE}" "${web_directory}/tools/minify_wgsl.mjs" "${CMAKE_C_COMPILER}" "${PROJECT_SOURCE_DIR}"
        "${PROJECT_BINARY_DIR}/generated" "${minified}" ${shaders} ${host_shaders} ${all_sources} ${internal_headers}
    DEPENDS tools/minify_wgsl.mjs ${shaders} ${host_shaders} ${all_sources} ${internal_headers}
    COMMENT "Minifying shaders"
    VERBATIM)

foreach(source IN LISTS all_sources)
    file(STRINGS "${source}" field_tables REGEX "ew_field [a-z_]+\\[")
    if(field_tables)
        string(REPLACE "${PROJECT_SOURCE_DIR}/" "${minified}/" stripped_source "${source}")
        add_custom_command(
            OUTPUT "${stripped_source}"
            COMMAND "${NODE}" "${web_directory}/tools/strip_help.mjs" "${source}" "${stripped_source}"
            DEPENDS tools/strip_help.mjs "${source}"
            VERBATIM)
        set(source "${stripped_source}")
    endif()
    list(APPEND compiled_sources "${source}")
endforeach()

add_library(objects OBJECT ${compiled_sources} "${exports}.stage" "${minified}/wgsl_names.h")
emberwake_configure(objects)
emberwake_embed(objects library_sources "${PROJECT_SOURCE_DIR}/src" ${shaders} TEXT_BASE "${minified}/src")
emberwake_embed(objects host_sources "${apps}" ${host_shaders} TEXT_BASE "${minified}/apps")
set_target_properties(objects PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_include_directories(objects PRIVATE "${PROJECT_SOURCE_DIR}/include" "${apps}")
# SIMD instructions shorten the copies of structs.
target_compile_options(objects PRIVATE -flto -msimd128 -fno-slp-vectorize "SHELL:-include \"${minified}/wgsl_names.h\"")

set_source_files_properties(native/libc.c PROPERTIES COMPILE_OPTIONS "-fno-lto;-fno-builtin")

foreach(module emberwake stage)
    add_executable(${module} $<TARGET_OBJECTS:objects>)
    set_target_properties(${module} PROPERTIES
        SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY "${web_directory}/dist" LINK_DEPENDS "${exports}.${module}")
    target_link_options(${module} PRIVATE -flto -mexec-model=reactor "@${exports}.${module}"
        "LINKER:--import-undefined,--export-table,--strip-all,--compress-relocations"
        # Each of these optimizations would enlarge the module.
        "LINKER:-mllvm,-disable-lsr,-mllvm,-vectorize-slp=false,-mllvm,-vectorize-loops=false"
        "LINKER:--stack-first,-z,stack-size=1048576,--max-memory=2147483648")
endforeach()
