graze_find_tinyobjloader()

# What the demo does apart from colliding things.
add_library(graze_demo_parts STATIC demo/level.cpp demo/obj_file.cpp demo/options.cpp demo/picture.cpp)
target_include_directories(graze_demo_parts PUBLIC .)
target_compile_options(graze_demo_parts PUBLIC ${graze_avx2_flags})
target_link_libraries(graze_demo_parts PUBLIC graze_development PRIVATE tinyobjloader::tinyobjloader)

add_executable(graze_demo demo/main.cpp)
target_link_libraries(graze_demo PRIVATE graze_demo_parts)

add_custom_target(run_demo COMMAND graze_demo WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL)
