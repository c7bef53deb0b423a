# A user's project. SNIPPET names a file with the lines of docs/installing.md that take graze in.

cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES CXX)
include(CTest) # Turns BUILD_TESTING on, which must not reach graze.

add_executable(game main.cpp)

if(OWN_GLM_TARGET)
  add_library(${OWN_GLM_TARGET} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${OWN_GLM_TARGET} INTERFACE ${OWN_GLM_HEADERS})
  target_compile_definitions(${OWN_GLM_TARGET} INTERFACE GLM_OF_THE_GAME)
  target_compile_definitions(game PRIVATE GAME_BRINGS_GLM)
endif()

set(flags_before "${CMAKE_CXX_FLAGS}")
include(${SNIPPET})

if(FETCHES_GLM_LATER)
  include(FetchContent)
  FetchContent_Declare(glm SOURCE_DIR ${FETCHES_GLM_LATER})
  FetchContent_MakeAvailable(glm)
  if(NOT TARGET glm::glm)
    message(FATAL_ERROR "graze has kept the game from fetching its own GLM")
  endif()
  target_compile_definitions(game PRIVATE GAME_BRINGS_GLM)
endif()

if(GRAZE_COMPILED_SPACES STREQUAL "2f")
  add_executable(compiled_game main.cpp)
  target_link_libraries(compiled_game PRIVATE graze::compiled)
  # The tests run the optimised engine. Here only the way to it is tried, and that need not wait for the optimiser.
  target_compile_options(graze_engine PRIVATE -O0)
endif()

if(NOT TARGET graze::deterministic)
  message(FATAL_ERROR "graze::deterministic is missing")
endif()
if(graze_SOURCE_DIR)
  get_directory_property(targets DIRECTORY ${graze_SOURCE_DIR} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${graze_SOURCE_DIR} SUBDIRECTORIES)
  if(NOT targets STREQUAL "graze;graze_deterministic" OR NOT folders STREQUAL "${graze_SOURCE_DIR}/cmake/engine"
     OR NOT CMAKE_CXX_FLAGS STREQUAL flags_before)
    message(FATAL_ERROR "graze added more than its library: ${targets} ${folders} ${CMAKE_CXX_FLAGS}")
  endif()
endif()
