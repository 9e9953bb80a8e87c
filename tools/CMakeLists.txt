add_executable(reference reference.c)
emberwake_configure(reference)
target_include_directories(reference PRIVATE "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(reference PRIVATE emberwake::scene)
