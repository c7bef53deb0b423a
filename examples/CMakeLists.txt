graze_find_tinyobjloader()
graze_find_tinygltf()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# What the demo does apart from colliding things. The other examples share its reader of models.
add_library(graze_demo_parts STATIC demo/level.cpp demo/options.cpp demo/picture.cpp
  demo/ear_clipping.cpp demo/gltf_accessor.cpp demo/gltf_file.cpp demo/gltf_scene.cpp demo/model_file.cpp
  demo/obj_file.cpp demo/plain_text.cpp)
target_include_directories(graze_demo_parts PUBLIC .)
target_compile_options(graze_demo_parts PUBLIC ${graze_avx2_flags})
target_link_libraries(graze_demo_parts PUBLIC graze_program PRIVATE tinyobjloader::tinyobjloader TinyGLTF::TinyGLTF)

add_executable(graze_demo demo/main.cpp)
target_link_libraries(graze_demo PRIVATE graze_demo_parts)

add_custom_target(run_demo COMMAND graze_demo WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL)

# The games are compiled as one file, so that they share their instantiations, and only on request or for
# their tests.
add_library(graze_games STATIC EXCLUDE_FROM_ALL
  games/animation.cpp games/fighting.cpp games/first_person.cpp games/platformer.cpp games/racing.cpp games/rts.cpp)
set_target_properties(graze_games PROPERTIES UNITY_BUILD ON)
target_link_libraries(graze_games PUBLIC graze_demo_parts)

add_executable(graze_game EXCLUDE_FROM_ALL games/main.cpp)
target_link_libraries(graze_game PRIVATE graze_games)

if(GRAZE_BUILD_TESTS)
  graze_find_catch2()
  add_executable(test_games ${PROJECT_SOURCE_DIR}/tests/examples/games.cpp)
  target_include_directories(test_games PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_games PRIVATE GRAZE_CATCH_VERSION=${Catch2_VERSION_MAJOR})
  target_link_libraries(test_games PRIVATE graze_games Catch2::Catch2WithMain)
  add_dependencies(test_games graze_game)
  target_compile_definitions(graze_games PUBLIC GRAZE_NO_FORCED_INLINE)
  if(GRAZE_SANITIZE)
    target_compile_definitions(test_games PRIVATE GRAZE_SMALL_GAMES)
  elseif(NOT MSVC)
    target_compile_options(graze_games PUBLIC $<$<CONFIG:>:-O1>)
  endif()
  catch_discover_tests(test_games TEST_PREFIX "games/" PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  add_test(NAME "games/a game writes its film" COMMAND graze_game platformer)
  add_test(NAME "games/an unknown game is refused" COMMAND graze_game chess)
  set_tests_properties("games/a game writes its film" PROPERTIES PASS_REGULAR_EXPRESSION "^The film is in platformer.svg\n$")
  set_tests_properties("games/an unknown game is refused" PROPERTIES WILL_FAIL ON)
endif()

file(GLOB examples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
