# Each dependency is taken from the system if it is there, and is otherwise fetched at a pinned release.
# For the cross-compiled tests, GRAZE_CROSS_HEADERS names a folder that holds the headers of GLM and Catch2 2.

# Further arguments go to FetchContent_Declare.
macro(graze_fetch name repository tag)
  message(STATUS "graze: ${name} is not installed; fetching ${tag}")
  include(FetchContent)
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON ${ARGN})
  FetchContent_MakeAvailable(${name})
endmacro()

# The installed package chooses its GLM anew, hence BUILD_INTERFACE.
function(graze_link_glm target)
  if(GRAZE_CROSS_HEADERS)
    target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${GRAZE_CROSS_HEADERS}>)
    return()
  endif()
  if(NOT TARGET glm::glm AND NOT TARGET glm::glm-header-only)
    find_package(glm CONFIG QUIET)
  endif()
  if(TARGET glm::glm-header-only)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:glm::glm-header-only>)
  elseif(TARGET glm::glm)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:glm::glm>)
  else()
    # A subfolder without a CMakeLists.txt keeps GLM's targets and options out of the host's project.
    graze_fetch(glm g-truc/glm 1.0.1 SOURCE_SUBDIR headers-only)
    if(NOT EXISTS "${glm_SOURCE_DIR}/glm/glm.hpp")
      message(FATAL_ERROR "graze needs GLM. Install it, or set FETCHCONTENT_SOURCE_DIR_GLM to a copy.")
    endif()
    target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${glm_SOURCE_DIR}>)
  endif()
endfunction()

# Gives Catch2::Catch2WithMain, Catch2_VERSION_MAJOR and catch_discover_tests.
macro(graze_find_catch2)
  if(NOT GRAZE_CROSS_HEADERS)
    find_package(Catch2 CONFIG QUIET)
  endif()
  if(GRAZE_CROSS_HEADERS)
    # The installed library is for this machine, so the header is compiled anew.
    file(CONFIGURE OUTPUT catch_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
    add_library(graze_catch_main OBJECT ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
    add_library(Catch2::Catch2WithMain INTERFACE IMPORTED)
    target_link_libraries(Catch2::Catch2WithMain INTERFACE graze_catch_main $<TARGET_OBJECTS:graze_catch_main>)
    target_include_directories(graze_catch_main SYSTEM PUBLIC ${GRAZE_CROSS_HEADERS})
    find_file(GRAZE_CATCH_MODULE Catch.cmake PATHS /usr/lib/cmake/Catch2 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    include(${GRAZE_CATCH_MODULE})
    set(Catch2_VERSION_MAJOR 2)
  elseif(TARGET Catch2::Catch2WithMain)
    include(${Catch2_DIR}/Catch.cmake)
  else()
    graze_fetch(Catch2 catchorg/Catch2 v3.7.1 SYSTEM)
    include(${catch2_SOURCE_DIR}/extras/Catch.cmake)
    set(Catch2_VERSION_MAJOR 3)
  endif()
endmacro()

# Gives benchmark::benchmark_main.
macro(graze_find_benchmark)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
    set(BENCHMARK_ENABLE_INSTALL OFF CACHE BOOL "")
    graze_fetch(benchmark google/benchmark v1.9.1 SYSTEM)
  endif()
endmacro()

# Gives Taskflow::Taskflow.
macro(graze_find_taskflow)
  find_package(Taskflow CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/.tools/taskflow)
  if(NOT TARGET Taskflow::Taskflow)
    graze_fetch(taskflow taskflow/taskflow v3.10.0 SOURCE_SUBDIR headers-only)
    add_library(Taskflow::Taskflow INTERFACE IMPORTED)
    target_include_directories(Taskflow::Taskflow INTERFACE ${taskflow_SOURCE_DIR})
  endif()
endmacro()

# Gives tinyobjloader::tinyobjloader.
macro(graze_find_tinyobjloader)
  find_package(tinyobjloader CONFIG QUIET)
  if(NOT TARGET tinyobjloader::tinyobjloader)
    graze_fetch(tinyobjloader tinyobjloader/tinyobjloader v2.0.0rc13 SOURCE_SUBDIR sources-only)
    add_library(tinyobjloader STATIC ${tinyobjloader_SOURCE_DIR}/tiny_obj_loader.cc)
    add_library(tinyobjloader::tinyobjloader ALIAS tinyobjloader)
    target_include_directories(tinyobjloader SYSTEM PUBLIC ${tinyobjloader_SOURCE_DIR})
  endif()
endmacro()
