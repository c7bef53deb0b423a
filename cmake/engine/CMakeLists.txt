# graze::compiled. Every way of taking graze in adds this folder, so the engine is built with the game's own compiler,
# standard library and flags, and only if something links it. A prebuilt library could match none of those.

set(all_spaces 2f 2d 2x 3f 3d 3x)
if(NOT DEFINED GRAZE_COMPILED_SPACES)
  set(GRAZE_COMPILED_SPACES "${all_spaces}" CACHE STRING "The dimensions and scalars that graze::compiled builds")
endif()
string(TOLOWER "${GRAZE_COMPILED_SPACES}" spaces)
string(REGEX MATCHALL "[^;, ]+" spaces "${spaces}")
list(REMOVE_DUPLICATES spaces)
set(unknown ${spaces})
list(REMOVE_ITEM unknown ${all_spaces})
if(NOT spaces OR unknown)
  message(FATAL_ERROR "GRAZE_COMPILED_SPACES is '${GRAZE_COMPILED_SPACES}'. It must list some of: ${all_spaces}")
endif()

# A file for each space, so that they compile side by side, and a game links only those that it calls.
add_library(graze_engine STATIC)
foreach(space IN LISTS spaces)
  string(TOUPPER ${space} macro)
  file(CONFIGURE OUTPUT graze_${space}.cpp CONTENT "#define GRAZE_BUILD_${macro}\n#include <graze/implementation.hpp>\n")
  target_sources(graze_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/graze_${space}.cpp)
endforeach()
set_target_properties(graze_engine PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

# It never fuses a multiply-add, so a game that links graze::deterministic as well gets what that promises.
target_link_libraries(graze_engine PRIVATE graze::deterministic)

# It is optimised in every configuration.
if(MSVC)
  string(REGEX REPLACE "[/-](RTC[1csu]+|Od|Ob0|ZI|JMC)" "" CMAKE_CXX_FLAGS_DEBUG "${CMAKE_CXX_FLAGS_DEBUG}")
  set_target_properties(graze_engine PROPERTIES MSVC_RUNTIME_CHECKS "")
  target_compile_options(graze_engine PRIVATE /O2)
else()
  target_compile_options(graze_engine PRIVATE $<$<NOT:$<CONFIG:Release,MinSizeRel>>:-O2>
    "$<$<BOOL:${MINGW}>:-Wa$<COMMA>-mbig-obj>")
endif()

# Imported, so that a library which links it can be exported without the engine.
add_library(graze::compiled INTERFACE IMPORTED GLOBAL)
target_compile_definitions(graze::compiled INTERFACE GRAZE_COMPILED)
target_link_libraries(graze::compiled INTERFACE graze::graze graze_engine)
