# Each program here prints answers. It is built for every instruction set that this machine runs, and all must agree.

set(plain_flags -DGRAZE_NO_SIMD)
set(default_flags "") # SSE2 on x86-64
set(avx2_flags ${graze_avx2_flags})
set(paths plain default)
if(avx2_flags)
  list(APPEND paths avx2)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  set(programs "")
  foreach(path IN LISTS paths)
    set(target paths_${name}_${path})
    add_executable(${target} ${source})
    target_include_directories(${target} PRIVATE ..)
    target_compile_options(${target} PRIVATE ${${path}_flags})
    target_compile_definitions(${target} PRIVATE GRAZE_NO_FORCED_INLINE)
    target_link_libraries(${target} PRIVATE graze_development graze::deterministic Threads::Threads)
    list(APPEND programs $<TARGET_FILE:${target}>)
  endforeach()
  add_test(NAME "paths/${name} gives the same answers on every instruction set"
    COMMAND ${CMAKE_COMMAND} "-DPROGRAMS=${programs}" "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
endforeach()
