cmake_minimum_required(VERSION 3.21...4.0)

file(READ include/graze/core/config.hpp graze_config)
string(REGEX MATCH "VERSION_MAJOR ([0-9]+).*VERSION_MINOR ([0-9]+).*VERSION_PATCH ([0-9]+)" _ "${graze_config}")
project(graze
  VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3}
  DESCRIPTION "Header-only 2D and 3D collision detection in float, double and fixed point"
  LANGUAGES CXX)

set(graze_testing OFF)
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING) # A host's BUILD_TESTING is about its own tests.
  set(graze_testing ON)
endif()

option(GRAZE_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(GRAZE_BUILD_TESTS "Build the tests (Catch2)" ${graze_testing})
option(GRAZE_BUILD_EXAMPLES "Build the examples (tinyobjloader and tinygltf)" OFF)
option(GRAZE_BUILD_BENCHMARKS "Build the benchmarks (Google Benchmark)" OFF)
option(GRAZE_BUILD_FUZZERS "Build the fuzz targets (Clang's libFuzzer)" OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(graze INTERFACE)
add_library(graze::graze ALIAS graze)
target_compile_features(graze INTERFACE cxx_std_20)
target_include_directories(graze INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A file that uses a World has more functions than an ordinary object file of Microsoft's has room for.
target_compile_options(graze INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>)
graze_link_glm(graze)

add_library(graze_deterministic INTERFACE)
add_library(graze::deterministic ALIAS graze_deterministic)
set_target_properties(graze_deterministic PROPERTIES EXPORT_NAME deterministic)
target_link_libraries(graze_deterministic INTERFACE graze)
include(cmake/deterministic.cmake)
target_compile_options(graze_deterministic INTERFACE ${graze_deterministic_options})

add_subdirectory(cmake/engine EXCLUDE_FROM_ALL)

if(GRAZE_INSTALL)
  include(cmake/install.cmake)
endif()

if(GRAZE_BUILD_TESTS OR GRAZE_BUILD_EXAMPLES OR GRAZE_BUILD_BENCHMARKS OR GRAZE_BUILD_FUZZERS)
  include(cmake/development.cmake)
endif()
if(GRAZE_BUILD_TESTS)
  enable_testing()
endif()
if(GRAZE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GRAZE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(GRAZE_BUILD_BENCHMARKS)
  include(cmake/benchmarks.cmake)
endif()
if(GRAZE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
