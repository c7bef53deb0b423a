# Each dependency is taken from the system if it is there, and is otherwise fetched at a release that its hash pins.
# For the cross-compiled tests, GRAZE_CROSS_HEADERS names a folder that holds the headers of GLM and Catch2 2.

# Further arguments go to FetchContent_Declare.
macro(graze_fetch name repository tag sha256)
  message(STATUS "graze: ${repository} is not installed; fetching ${tag}")
  include(FetchContent)
  FetchContent_Declare(${name}
    URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz URL_HASH SHA256=${sha256} ${ARGN})
  FetchContent_MakeAvailable(${name})
endmacro()

# Sets `linked` if there is a target for GLM. The installed package chooses its GLM anew, hence BUILD_INTERFACE.
macro(graze_link_glm_target target)
  set(linked FALSE)
  foreach(glm_target glm::glm-header-only glm::glm glm)
    if(TARGET ${glm_target} AND NOT linked)
      target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${glm_target}>)
      set(linked TRUE)
    endif()
  endforeach()
endmacro()

function(graze_link_late_glm target)
  graze_link_glm_target(${target})
  if(linked)
    return()
  endif()
  if(FETCHCONTENT_SOURCE_DIR_GLM)
    set(graze_glm_SOURCE_DIR ${FETCHCONTENT_SOURCE_DIR_GLM})
  else()
    # A subfolder without a CMakeLists.txt keeps GLM's targets and options out of the host's project.
    graze_fetch(graze_glm g-truc/glm 1.0.1 9f3174561fd26904b23f0db5e560971cbf9b3cbda0b280f04d5c379d03bf234c
      SOURCE_SUBDIR headers-only)
  endif()
  if(NOT EXISTS "${graze_glm_SOURCE_DIR}/glm/glm.hpp")
    message(FATAL_ERROR "graze needs GLM. Install it, or set FETCHCONTENT_SOURCE_DIR_GLM to a copy.")
  endif()
  target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${graze_glm_SOURCE_DIR}>)
endfunction()

function(graze_link_glm target)
  if(GRAZE_CROSS_HEADERS)
    target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${GRAZE_CROSS_HEADERS}>)
    return()
  endif()
  if(NOT TARGET glm::glm-header-only AND NOT TARGET glm::glm AND NOT TARGET glm)
    find_package(glm CONFIG QUIET)
  endif()
  graze_link_glm_target(${target})
  if(NOT linked)
    # The host may yet bring its own GLM, so graze fetches one only once the host's project is complete.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL graze_link_late_glm ${target})")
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
    graze_fetch(Catch2 catchorg/Catch2 v3.7.1 c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c SYSTEM)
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
    graze_fetch(benchmark google/benchmark v1.9.1 32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981 SYSTEM)
  endif()
endmacro()

# Gives Taskflow::Taskflow.
macro(graze_find_taskflow)
  find_package(Taskflow CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/.tools/taskflow)
  if(NOT TARGET Taskflow::Taskflow)
    graze_fetch(taskflow taskflow/taskflow v3.10.0 fe86765da417f6ceaa2d232ffac70c9afaeb3dc0816337d39a7c93e39c2dee0b
      SOURCE_SUBDIR headers-only)
    add_library(Taskflow::Taskflow INTERFACE IMPORTED)
    target_include_directories(Taskflow::Taskflow INTERFACE ${taskflow_SOURCE_DIR})
  endif()
endmacro()

# Gives tinyobjloader::tinyobjloader.
macro(graze_find_tinyobjloader)
  find_package(tinyobjloader CONFIG QUIET)
  if(NOT TARGET tinyobjloader::tinyobjloader)
    graze_fetch(tinyobjloader tinyobjloader/tinyobjloader v2.0.0rc13
      0feb92b838f8ce4aa6eb0ccc32dff30cb64a891e0ec3bde837fca49c78d44334 SOURCE_SUBDIR sources-only)
    add_library(tinyobjloader STATIC ${tinyobjloader_SOURCE_DIR}/tiny_obj_loader.cc)
    add_library(tinyobjloader::tinyobjloader ALIAS tinyobjloader)
    target_include_directories(tinyobjloader SYSTEM PUBLIC ${tinyobjloader_SOURCE_DIR})
  endif()
endmacro()

# Gives TinyGLTF::TinyGLTF.
macro(graze_find_tinygltf)
  find_package(TinyGLTF CONFIG QUIET)
  if(NOT TARGET TinyGLTF::TinyGLTF)
    graze_fetch(tinygltf syoyo/tinygltf v2.8.23 e6dbbb0952cdefa1d9c87a99b686d1e67755fd9b0a5872b4008d042159e77de5
      SOURCE_SUBDIR sources-only)
    file(CONFIGURE OUTPUT tiny_gltf.cpp CONTENT "#define TINYGLTF_IMPLEMENTATION\n#include <tiny_gltf.h>\n")
    add_library(tinygltf STATIC ${CMAKE_CURRENT_BINARY_DIR}/tiny_gltf.cpp)
    target_compile_definitions(tinygltf PUBLIC TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE)
    add_library(TinyGLTF::TinyGLTF ALIAS tinygltf)
    target_include_directories(tinygltf SYSTEM PUBLIC ${tinygltf_SOURCE_DIR})
  endif()
endmacro()
