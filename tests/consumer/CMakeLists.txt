# A downstream project. It fetches Emberwake if REPOSITORY is set, and otherwise finds the installed package.
cmake_minimum_required(VERSION 4.4)
project(consumer C)
set(REQUESTED_VERSION 0.1 CACHE STRING "The argument of find_package")

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(emberwake GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
    set(EMBERWAKE_SCENE ON)
    FetchContent_MakeAvailable(emberwake)
else()
    find_package(emberwake ${REQUESTED_VERSION} REQUIRED)
endif()

foreach(library scene scene_shared)
    add_executable(with_${library} main.c)
    target_link_libraries(with_${library} PRIVATE emberwake::${library})
endforeach()
