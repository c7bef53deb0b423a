# Every bench/*.cpp goes into one program, graze_bench, whose main function is Google Benchmark's.

graze_find_benchmark()
file(GLOB graze_benchmarks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/*.cpp)
add_executable(graze_bench ${graze_benchmarks})
target_include_directories(graze_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(graze_bench PRIVATE ${graze_avx2_flags})
target_link_libraries(graze_bench PRIVATE graze_development benchmark::benchmark_main)

# The comparison with other libraries loads its meshes as the demo does.
if(GRAZE_BUILD_EXAMPLES AND NOT MSVC)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/compare)
endif()
