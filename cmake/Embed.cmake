# Compiles text files into a target.

# Sets `output` to the C initializers of the imports that a WGSL file declares, and appends the
# names that they use to `imported_symbols` and `features`. docs/architecture.md gives the syntax.
function(emberwake_read_imports file output)
    file(STRINGS "${file}" lines REGEX "^//! import")
    set(initializers "")
    foreach(line IN LISTS lines)
        if(NOT line MATCHES "^//! import ([a-z0-9_/]+\\.(wgsl|h))( (if|unless) ([A-Z_]+))?$")
            message(FATAL_ERROR "${file}: '${line}' must be '//! import PATH [if|unless FEATURE]'")
        endif()
        string(MAKE_C_IDENTIFIER "ew_${CMAKE_MATCH_1}" symbol)
        list(APPEND imported_symbols ${symbol})
        list(APPEND features ${CMAKE_MATCH_5})
        set(condition "")
        if(CMAKE_MATCH_4 STREQUAL "if")
            set(condition ", EW_SHADER_${CMAKE_MATCH_5}, true")
        elseif(CMAKE_MATCH_4 STREQUAL "unless")
            set(condition ", EW_SHADER_${CMAKE_MATCH_5}, false")
        endif()
        string(APPEND initializers "{&${symbol}${condition}}, ")
    endforeach()
    set(${output} "${initializers}")
    return(PROPAGATE ${output} imported_symbols features)
endfunction()

# emberwake_embed(TARGET NAME BASE FILE... [TEXT_BASE DIRECTORY]) defines a constant for each file,
# and declares them in NAME.h. BASE/post/bloom.wgsl becomes the ew_shader_source ew_post_bloom_wgsl,
# and any other file an ew_embedded_file, named by its stem. <NAME>_LIST lists their addresses.
# With TEXT_BASE, the text is that of the file with the same relative path under DIRECTORY.
#
# The list named library_sources also defines a bit, EW_SHADER_<FEATURE>, for each feature that its
# imports test. The shaders of other lists may test those features.
function(emberwake_embed target name base)
    cmake_parse_arguments(PARSE_ARGV 3 argument "" TEXT_BASE "")
    if(NOT argument_TEXT_BASE)
        set(argument_TEXT_BASE "${base}")
    endif()
    foreach(variable definitions declarations addresses imported_symbols features text_files)
        set(${variable} "")
    endforeach()
    foreach(file IN LISTS argument_UNPARSED_ARGUMENTS)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${base}" OUTPUT_VARIABLE relative)
        string(MAKE_C_IDENTIFIER "ew_${relative}" symbol)
        list(APPEND text_files "${argument_TEXT_BASE}/${relative}")
        if(file MATCHES "\\.wgsl$")
            set(type ew_shader_source)
            cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE label)
            emberwake_read_imports("${file}" imports)
            set(imports ", (const ew_shader_import[]){${imports}{}}")
            set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
        else()
            set(type ew_embedded_file)
            cmake_path(GET file STEM label)
            set(imports "")
        endif()
        string(APPEND definitions
            "static const unsigned char ${symbol}_text[] = {\n"
            "#embed \"${argument_TEXT_BASE}/${relative}\" suffix(,)\n0};\n"
            "const ${type} ${symbol} = {\"${label}\", (const char *)${symbol}_text${imports}};\n")
        string(APPEND declarations "extern const ${type} ${symbol};\n")
        string(APPEND addresses " &${symbol},")
    endforeach()

    set(prologue "#include \"${name}.h\"\n")
    list(REMOVE_DUPLICATES features)
    list(REMOVE_DUPLICATES imported_symbols)
    if(name STREQUAL "library_sources")
        set(bit 0)
        foreach(feature IN LISTS features)
            string(APPEND declarations "static constexpr uint32_t EW_SHADER_${feature} = 1U << ${bit};\n")
            math(EXPR bit "${bit} + 1")
        endforeach()
        string(APPEND declarations "static_assert(${bit} <= 32, \"shader features must fit in 32 bits\");\n")
    elseif(features)
        string(APPEND prologue "#include \"library_sources.h\"\n")
    endif()
    foreach(symbol IN LISTS imported_symbols)
        string(APPEND prologue "extern const ew_shader_source ${symbol};\n")
    endforeach()

    string(TOUPPER "${name}" upper)
    set(output "${PROJECT_BINARY_DIR}/generated/${name}")
    file(CONFIGURE OUTPUT "${output}.c" CONTENT "@prologue@@definitions@" @ONLY)
    file(CONFIGURE OUTPUT "${output}.h" @ONLY CONTENT "#pragma once
#include \"core/embedded_file.h\"
#include \"gpu/shader_source.h\"
@declarations@#define @upper@_LIST@addresses@\n")
    set_source_files_properties("${output}.c" PROPERTIES OBJECT_DEPENDS "${text_files}")
    target_sources(${target} PRIVATE "${output}.c")
endfunction()
