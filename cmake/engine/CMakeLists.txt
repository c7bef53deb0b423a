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

# A game for plain x86-64 gets a second engine for the spaces in float, which are those that gain by AVX2. MinGW's GCC
# cannot align the stack for it.
option(GRAZE_COMPILED_AVX2 "Give graze::compiled a twin for AVX2, which it chooses at run time" ON)
set(twins "")
if(GRAZE_COMPILED_AVX2)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles([[
    #if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC) || defined(__AVX2__)
    #error
    #elif defined(__MINGW32__) && !defined(__clang__)
    #error
    #endif
    extern int unused;]] GRAZE_IS_FOR_PLAIN_X86_64)
  if(GRAZE_IS_FOR_PLAIN_X86_64)
    set(twins 2f 3f)
  endif()
endif()
if(NOT MSVC)
  set(twin_flags -mavx2 -mbmi -mbmi2 -fno-lto)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(twin_flags /arch:AVX2 -fno-lto)
else()
  set(twin_flags /arch:AVX2 /GL-)
endif()

# A file for each space, so that they compile side by side, and a game links only those that it calls.
add_library(graze_engine STATIC)
function(graze_add_engine_file name)
  list(TRANSFORM ARGN REPLACE ".+" "#define \\0\n")
  string(CONCAT text ${ARGN} "#include <graze/implementation.hpp>\n")
  file(CONFIGURE OUTPUT ${name} CONTENT "${text}")
  target_sources(graze_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()
foreach(space IN LISTS spaces)
  string(TOUPPER GRAZE_BUILD_${space} macro)
  if(space IN_LIST twins)
    graze_add_engine_file(graze_${space}.cpp ${macro} GRAZE_WITH_AVX2_TWIN)
    graze_add_engine_file(graze_${space}_avx2.cpp ${macro} GRAZE_AVX2_TWIN)
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/graze_${space}_avx2.cpp PROPERTIES COMPILE_OPTIONS "${twin_flags}")
  else()
    graze_add_engine_file(graze_${space}.cpp ${macro})
  endif()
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
