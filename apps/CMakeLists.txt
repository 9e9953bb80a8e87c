pkg_check_modules(file_formats REQUIRED IMPORTED_TARGET assimp GraphicsMagick libpng libzip)
find_package(draco REQUIRED GLOBAL)
find_package(meshoptimizer REQUIRED GLOBAL)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(Iconv REQUIRED GLOBAL)
find_package(OpenEXR REQUIRED GLOBAL)
# Cairo's pkg-config file asks for every back end's development files.
find_path(CAIRO_INCLUDE_DIR cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)
find_file(EMBERWAKE_SOFTWARE_DRIVER
    NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d
    DOC "Mesa's lavapipe, for machines without a GPU")

file(GLOB host_sources CONFIGURE_DEPENDS host/*.c host/import/*.c host/import/*.cpp)
file(GLOB host_shaders CONFIGURE_DEPENDS host/*.wgsl)
file(GLOB scenes CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/scenes/*.yaml")
add_library(emberwake_host STATIC ${host_sources})
emberwake_configure(emberwake_host)
set_target_properties(emberwake_host PROPERTIES CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF)
emberwake_embed(emberwake_host host_sources "${CMAKE_CURRENT_SOURCE_DIR}" ${host_shaders})
emberwake_embed(emberwake_host builtin_scenes "${PROJECT_SOURCE_DIR}" ${scenes})
target_include_directories(emberwake_host PUBLIC .)
target_compile_definitions(emberwake_host PUBLIC _GNU_SOURCE
    PRIVATE HOST_BUNDLE="../${CMAKE_INSTALL_LIBDIR}/emberwake/")
target_link_libraries(emberwake_host PUBLIC emberwake_scene
    PRIVATE PkgConfig::file_formats PkgConfig::jansson draco::draco meshoptimizer::meshoptimizer OpenEXR::OpenEXRCore
        Iconv::Iconv "${CAIRO_LIBRARY}")
target_include_directories(emberwake_host SYSTEM PRIVATE "${CAIRO_INCLUDE_DIR}")
if(EMBERWAKE_SOFTWARE_DRIVER)
    target_compile_definitions(emberwake_host
        PRIVATE HOST_SOFTWARE_DRIVER="${EMBERWAKE_SOFTWARE_DRIVER}")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(emberwake_cli ${cli_sources})
emberwake_configure(emberwake_cli)
set_target_properties(emberwake_cli PROPERTIES OUTPUT_NAME emberwake)
target_link_libraries(emberwake_cli PRIVATE emberwake_host PkgConfig::jansson Imath::Imath emberwake_wrap_webgpu)

# Redirects each WebGPU function that null_device.c defines a wrapper for.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/null_device.c)
file(STRINGS cli/null_device.c wrap_options REGEX "^[A-Z]+\\(wgpu")
list(TRANSFORM wrap_options REPLACE "^[A-Z]+\\(([A-Za-z]+).*" "LINKER:--wrap=\\1")
add_library(emberwake_wrap_webgpu INTERFACE)
target_link_options(emberwake_wrap_webgpu INTERFACE ${wrap_options})

find_package(glfw3 REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
find_path(IMGUI_INCLUDE_DIR imgui.h REQUIRED)
file(GLOB viewer_sources CONFIGURE_DEPENDS viewer/*.c viewer/*.cpp)
add_executable(emberwake_viewer ${viewer_sources})
emberwake_configure(emberwake_viewer)
emberwake_embed(emberwake_viewer viewer_sources "${CMAKE_CURRENT_SOURCE_DIR}"
    "${CMAKE_CURRENT_SOURCE_DIR}/viewer/ui.wgsl")
set_target_properties(emberwake_viewer PROPERTIES
    OUTPUT_NAME emberwake-view CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF)
target_include_directories(emberwake_viewer SYSTEM PRIVATE "${IMGUI_INCLUDE_DIR}")
target_link_libraries(emberwake_viewer PRIVATE emberwake_host glfw emberwake::yaml "${IMGUI_LIBRARY}")
add_dependencies(emberwake_cli emberwake_viewer)
