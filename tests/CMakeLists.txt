# New tests need no entry here: see docs/contributing.md for what each file name means.

option(GRAZE_BATCH_TESTS "Compile tests in batches: faster from scratch, slower after one edit" ON)

option(GRAZE_TEST_THREADS "Also test the thread pool under TSan, and the adapters against oneTBB and Taskflow" OFF)

graze_find_catch2()
find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/unity.cmake)

add_library(graze_test_settings INTERFACE)
target_link_libraries(graze_test_settings INTERFACE graze_development Catch2::Catch2WithMain Threads::Threads)
target_include_directories(graze_test_settings INTERFACE .)
target_compile_definitions(graze_test_settings INTERFACE
  GRAZE_NO_FORCED_INLINE GRAZE_CATCH_VERSION=${Catch2_VERSION_MAJOR} GRAZE_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Without a build type, assertions stay on. The engine is optimised, and the tests that call it are not: they would spend
# far longer being optimised than running. The sanitized build takes the AVX2 path, so that CI runs both.
set(test_flags "")
set(optimise "")
if(GRAZE_SANITIZE)
  set(test_flags ${graze_avx2_flags} -DGRAZE_FEWER_SPACES)
  set(optimise ${graze_sanitized_optimisation})
elseif(NOT MSVC)
  set(optimise $<$<CONFIG:>:-O1>)
endif()

set(support_library "")
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
if(support_sources)
  set(support_library graze_test_support)
  add_library(graze_test_support STATIC ${support_sources})
  target_compile_options(graze_test_support PRIVATE ${test_flags} ${optimise})
  target_link_libraries(graze_test_support PRIVATE graze_test_settings)
endif()

# Builds the program test_<name>, and registers each of its cases. It links graze::compiled unless HEADER_ONLY.
function(graze_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HEADER_ONLY" "" "SOURCES;FLAGS;LIBRARIES")
  if(NOT arg_SOURCES)
    return()
  endif()
  if(GRAZE_BATCH_TESTS)
    graze_batch_sources(arg_SOURCES ${name})
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  target_compile_options(test_${name} PRIVATE ${test_flags} ${arg_FLAGS})
  target_link_libraries(test_${name} PRIVATE graze_test_settings ${support_library} ${arg_LIBRARIES})
  if(NOT arg_HEADER_ONLY)
    target_link_libraries(test_${name} PRIVATE graze_program)
  endif()
  if(GRAZE_SANITIZE) # Starting a sanitized program takes longer than most cases do.
    add_test(NAME ${name} COMMAND test_${name} "~[solver]~[throws]~[.]")
    set_tests_properties(${name} PROPERTIES TIMEOUT 3000)
    if(name STREQUAL "graze") # The solver's cases are a large part of the whole, and get a core of their own.
      add_test(NAME solver COMMAND test_${name} "[solver]~[throws]")
      # Exceptions fill ASan's fake stack, after which every call in that process is many times slower.
      add_test(NAME throws COMMAND test_${name} "[throws]")
      set_tests_properties(solver throws PROPERTIES TIMEOUT 3000)
    endif()
  else()
    catch_discover_tests(test_${name} TEST_PREFIX "${name}/" PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  endif()
endfunction()

if(MSVC)
  set(contraction_flags ${graze_avx2_flags} /fp:contract)
else()
  set(contraction_flags ${graze_avx2_flags} -ffp-contract=fast -O2) # GCC fuses nothing below -O2.
endif()

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(examples|threads)/[^/]*$")
set(contraction_sources ${sources})
list(FILTER contraction_sources INCLUDE REGEX "_contraction_test[.]cpp$")
list(FILTER sources EXCLUDE REGEX "hard_cases_contraction") # Unfused, it would only repeat hard_cases_test.cpp.

if(GRAZE_BATCH_TESTS)
  # What these test is not in the engine, and is too slow without optimisation.
  set(slow "/tests/(authoring/decompose|deformable/(ccd|mesh))_test[.]cpp$")
  set(slow_sources ${sources})
  list(FILTER slow_sources INCLUDE REGEX ${slow})
  list(FILTER sources EXCLUDE REGEX ${slow})
  graze_add_tests(graze SOURCES ${sources})
  graze_add_tests(optimised SOURCES ${slow_sources} FLAGS ${optimise})
else()
  set(folders ${sources})
  list(TRANSFORM folders REPLACE ".*/([^/]+)/[^/]+$" "\\1")
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    set(own_sources ${sources})
    list(FILTER own_sources INCLUDE REGEX "/tests/${folder}/[^/]*$")
    graze_add_tests(${folder} SOURCES ${own_sources})
  endforeach()
endif()

if(NOT GRAZE_SANITIZE)
  graze_add_tests(fused HEADER_ONLY SOURCES ${contraction_sources} FLAGS ${contraction_flags})
endif()

graze_add_tests(math_without_int128 HEADER_ONLY FLAGS -DGRAZE_NO_INT128
  SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/math/fixed_test.cpp ${CMAKE_CURRENT_SOURCE_DIR}/math/predicates_contraction_test.cpp)

if(NOT GRAZE_SANITIZE)
  add_subdirectory(project)
endif()

if(GRAZE_TEST_THREADS)
  graze_add_tests(threads_pool HEADER_ONLY SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/threads/thread_pool_test.cpp ${CMAKE_CURRENT_SOURCE_DIR}/threads/scene_buffer_test.cpp
    FLAGS ${optimise} -fsanitize=thread -g1 LIBRARIES -fsanitize=thread)
  # oneTBB is not built for TSan, which would take its own synchronisation for races.
  find_package(TBB CONFIG REQUIRED)
  graze_find_taskflow()
  graze_add_tests(threads_adapters SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/threads/adapters_test.cpp
    LIBRARIES TBB::tbb Taskflow::Taskflow)
endif()

if(GRAZE_BUILD_EXAMPLES)
  file(GLOB sources examples/*_test.cpp)
  graze_add_tests(examples SOURCES ${sources} LIBRARIES graze_demo_parts graze_cooker_parts)
  add_test(NAME "examples/the demo finds contacts" COMMAND graze_demo --shapes 200 --rays 100 --frames 25)
  add_test(NAME "examples/the demo fails without its level" COMMAND graze_demo --mesh absent.obj)
  set_tests_properties("examples/the demo finds contacts" PROPERTIES
    PASS_REGULAR_EXPRESSION "25 of 25: +[1-9][0-9]* contacts.*, depth .*The picture is in demo.svg\n$")
  set_tests_properties("examples/the demo fails without its level" PROPERTIES WILL_FAIL ON)
endif()
