# Tests of the project as a whole: its layers, its headers, its manual and its compile errors.

add_test(NAME "project/each layer includes only itself and lower ones"
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/graze -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# host.cpp is only compiled, under the settings that a host may have. `cmake/run matrix` runs a scene under more of them.
if(NOT MSVC)
  add_library(graze_host OBJECT host.cpp)
  target_compile_definitions(graze_host PRIVATE
    GLM_FORCE_SIZE_T_LENGTH GLM_FORCE_CTOR_INIT GLM_FORCE_INTRINSICS GLM_FORCE_DEFAULT_ALIGNED_GENTYPES)
  target_compile_options(graze_host PRIVATE -fno-exceptions -fno-rtti)
  target_link_libraries(graze_host PRIVATE graze::graze)

  add_executable(deterministic deterministic.cpp)
  target_compile_options(deterministic PRIVATE -O2 ${graze_avx2_flags})
  target_link_libraries(deterministic PRIVATE graze_development graze::deterministic)
  add_test(NAME "project/graze::deterministic fuses no multiply-add" COMMAND deterministic)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU") # Clang assumes that nothing traps.
  add_executable(traps traps.cpp)
  target_include_directories(traps PRIVATE ..)
  target_link_libraries(traps PRIVATE graze_program)
  add_test(NAME "project/a game raises no floating-point trap" COMMAND traps)

  add_executable(stack stack.cpp)
  target_include_directories(stack PRIVATE ..)
  target_link_libraries(stack PRIVATE graze_program)
  target_compile_options(stack PRIVATE -O2) # The figures are for optimised code, and the opt-in modules compile here.
  add_test(NAME "project/every call fits the stack of a fiber" COMMAND stack)
endif()

file(GLOB api_sources CONFIGURE_DEPENDS ../api/*.cpp)
add_executable(graze_api ${api_sources})
set_target_properties(graze_api PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(graze_api PRIVATE graze_program Threads::Threads)
add_test(NAME "project/a program on the whole public API runs" COMMAND graze_api)

add_executable(one_space one_space.cpp $<FILTER:$<TARGET_OBJECTS:graze_engine>,INCLUDE,graze_3f>)
target_compile_definitions(one_space PRIVATE GRAZE_COMPILED)
target_link_libraries(one_space PRIVATE graze_development)
add_test(NAME "project/a game needs the engine of its own space alone" COMMAND one_space)

include(snippets.cmake)

# Each call in misuse.cpp must give one error, which says what is wrong.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  add_test(NAME "project/misuse gets one short compile error"
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp
      "-DFOLDERS=$<TARGET_PROPERTY:graze_snippets,INCLUDE_DIRECTORIES>" -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cmake)
endif()

# `cmake/run matrix` compares the hashes of these with those of other builds.
foreach(scalar float double Fixed)
  add_executable(scene_${scalar} EXCLUDE_FROM_ALL ../matrix/scene.cpp)
  target_include_directories(scene_${scalar} PRIVATE ..)
  target_compile_definitions(scene_${scalar} PRIVATE SCENE_SCALAR=${scalar})
  target_link_libraries(scene_${scalar} PRIVATE graze_program graze::deterministic Threads::Threads)
endforeach()
