cmake_minimum_required(VERSION 4.4)
file(STRINGS include/emberwake/base.h version REGEX "define EW_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(emberwake VERSION ${version} LANGUAGES C)

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16 AND NOT MINGW)
    message(FATAL_ERROR "Emberwake needs GCC 16 or Clang 22, and this is GCC ${CMAKE_C_COMPILER_VERSION}")
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    message(FATAL_ERROR "MSVC's cl lacks the C23 that Emberwake is written in. Use clang-cl: pass -T ClangCL "
        "to a Visual Studio generator, or else -DCMAKE_C_COMPILER=clang-cl. Programs built with cl can link the result.")
endif()

option(EMBERWAKE_SCENE "Build the scene-file library (needs libyaml, and libcsv for CSV)" ${PROJECT_IS_TOP_LEVEL})
option(EMBERWAKE_APPS "Build the command-line tool and the examples" ${PROJECT_IS_TOP_LEVEL})
option(EMBERWAKE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
endif()

if(EMBERWAKE_APPS OR EMBERWAKE_TESTS)
    enable_language(CXX)
    # A C program that uses the apps' one C++ importer still links with the C flags, which name the sanitizers.
    set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
endif()

include(cmake/Embed.cmake)
include(GNUInstallDirs)

# Settings for the project's own targets, which may include its internal headers.
function(emberwake_configure target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 23 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE
        "${PROJECT_SOURCE_DIR}/src" "${PROJECT_BINARY_DIR}/generated")
    # Fused multiply-adds would make results differ between processors.
    if(CMAKE_C_COMPILER_FRONTEND_VARIANT STREQUAL "MSVC")
        # To clang-cl, -Wall means every warning, and GCC's options need a prefix.
        target_compile_options(${target} PRIVATE /clang:-ffp-contract=off /clang:-fno-math-errno
            /W4 -Wshadow -Wvla -Wno-missing-field-initializers)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES)
    else()
        target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
            -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wno-missing-field-initializers
            $<$<NOT:$<BOOL:${MINGW}>>:-Wfloat-conversion> # which its own isfinite() trips
            "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
    endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE scene_sources CONFIGURE_DEPENDS src/scene/*.c)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS src/*.wgsl)
list(REMOVE_ITEM sources ${scene_sources})

if(WASI)
    add_subdirectory(web)
    return()
endif()

include(cmake/Dependencies.cmake)
emberwake_find_webgpu()

# Creates NAME, which is static, and NAME_shared. They share the objects of NAME_objects except on
# Windows, where the DLL's objects are compiled again with `dll_definition`, which exports the API.
function(emberwake_library name static_alias shared_alias dll_definition)
    add_library(${name}_objects OBJECT ${ARGN})
    emberwake_configure(${name}_objects)
    set_target_properties(${name}_objects PROPERTIES C_VISIBILITY_PRESET hidden)
    target_include_directories(${name}_objects PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(${name}_objects PRIVATE webgpu)
    add_library(${name} STATIC $<TARGET_OBJECTS:${name}_objects>)
    if(WIN32)
        add_library(${name}_shared SHARED $<TARGET_PROPERTY:${name}_objects,SOURCES>)
        emberwake_configure(${name}_shared)
        target_include_directories(${name}_shared PRIVATE "${PROJECT_SOURCE_DIR}/include")
        target_compile_definitions(${name}_shared PRIVATE ${dll_definition} PUBLIC EW_SHARED)
    else()
        add_library(${name}_shared SHARED $<TARGET_OBJECTS:${name}_objects>)
    endif()
    add_library(emberwake::${static_alias} ALIAS ${name})
    add_library(emberwake::${shared_alias} ALIAS ${name}_shared)
    set_target_properties(${name} PROPERTIES EXPORT_NAME ${static_alias})
    set_target_properties(${name}_shared PROPERTIES
        EXPORT_NAME ${shared_alias} OUTPUT_NAME ${name} ARCHIVE_OUTPUT_NAME ${name}_shared
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_link_options(${name}_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
    foreach(target ${name} ${name}_shared)
        target_include_directories(${target} INTERFACE
            "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
        target_link_libraries(${target} PUBLIC webgpu $<$<BOOL:${UNIX}>:m>)
    endforeach()
endfunction()

emberwake_library(emberwake emberwake shared EW_BUILDING_CORE_DLL ${sources})
emberwake_embed(emberwake_objects library_sources "${PROJECT_SOURCE_DIR}/src" ${shaders})

if(EMBERWAKE_SCENE OR EMBERWAKE_APPS OR EMBERWAKE_TESTS)
    emberwake_find_yaml()
    find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
    set_property(TARGET emberwake::yaml PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${YAML_INCLUDE_DIR}")
    emberwake_library(emberwake_scene scene scene_shared EW_BUILDING_SCENE_DLL ${scene_sources})
    target_link_libraries(emberwake_scene_objects PRIVATE emberwake::yaml)
    target_link_libraries(emberwake_scene PUBLIC emberwake PRIVATE emberwake::yaml)
    # The archive has the few helpers that the shared core keeps to itself.
    target_link_libraries(emberwake_scene_shared PUBLIC emberwake_shared PRIVATE emberwake emberwake::yaml)

    emberwake_find_csv()
    find_file(CSV_HEADER csv.h PATH_SUFFIXES libcsv)
    if(TARGET emberwake::csv AND CSV_HEADER)
        set(csv_link_option -lcsv)
        # The header is copied because its directory also contains the system's C library.
        configure_file("${CSV_HEADER}" "${PROJECT_BINARY_DIR}/generated/csv.h" COPYONLY)
        set_property(SOURCE src/scene/csv/split.c PROPERTY COMPILE_DEFINITIONS EW_HAS_LIBCSV)
        target_link_libraries(emberwake_scene PRIVATE emberwake::csv)
        target_link_libraries(emberwake_scene_shared PRIVATE emberwake::csv)
    else()
        message(STATUS "libcsv was not found, so scenes cannot read CSV files")
    endif()
endif()

if(EMBERWAKE_APPS OR EMBERWAKE_TESTS)
    find_package(PkgConfig REQUIRED)
    add_subdirectory(apps)
    add_subdirectory(examples)
endif()

if(EMBERWAKE_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
    add_subdirectory(tools)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Install.cmake)
endif()
