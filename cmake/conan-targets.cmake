# Conan writes the package files itself, and makes graze::graze. This adds the rest.
if(TARGET graze::deterministic)
  return()
endif()

target_compile_features(graze::graze INTERFACE cxx_std_20)
target_compile_options(graze::graze INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>)

include("${CMAKE_CURRENT_LIST_DIR}/deterministic.cmake")
add_library(graze::deterministic INTERFACE IMPORTED)
target_link_libraries(graze::deterministic INTERFACE graze::graze)
target_compile_options(graze::deterministic INTERFACE ${graze_deterministic_options})

if(CMAKE_CXX_COMPILER_LOADED AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.18 AND NOT TARGET graze::compiled)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/engine" "${CMAKE_BINARY_DIR}/graze_engine" EXCLUDE_FROM_ALL)
endif()
