# Finds the libraries' dependencies, for the build and for the installed package. The arguments of each
# emberwake_find_* function are directories to search first.

function(emberwake_import_library target library)
    add_library(${target} SHARED IMPORTED GLOBAL)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${library}" IMPORTED_IMPLIB "${library}")
endfunction()

# If the host project already defines a `webgpu` target, that implementation is used.
function(emberwake_find_webgpu)
    if(NOT TARGET webgpu)
        find_path(WEBGPU_INCLUDE_DIR NAMES webgpu.h HINTS ${ARGN} PATH_SUFFIXES include webgpu REQUIRED)
        find_library(WEBGPU_LIBRARY NAMES wgpu_native HINTS ${ARGN} REQUIRED)
        emberwake_import_library(webgpu "${WEBGPU_LIBRARY}")
        set_target_properties(webgpu PROPERTIES
            IMPORTED_NO_SONAME ON INTERFACE_INCLUDE_DIRECTORIES "${WEBGPU_INCLUDE_DIR}")
    endif()
endfunction()

function(emberwake_find_yaml)
    if(NOT TARGET emberwake::yaml)
        find_library(YAML_LIBRARY NAMES yaml HINTS ${ARGN} REQUIRED)
        emberwake_import_library(emberwake::yaml "${YAML_LIBRARY}")
    endif()
endfunction()

# libcsv is optional. conda-forge does not package it, so it comes from the system's directory, which a conda compiler
# does not search. That directory must stay out of the RPATH, where it could hide the other dependencies.
macro(emberwake_find_csv)
    if(NOT TARGET emberwake::csv)
        set(emberwake_system_directory "/usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
        list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES "${emberwake_system_directory}")
        find_library(CSV_LIBRARY NAMES csv HINTS ${ARGN} PATHS "${emberwake_system_directory}")
        if(CSV_LIBRARY)
            emberwake_import_library(emberwake::csv "${CSV_LIBRARY}")
        endif()
    endif()
endmacro()
