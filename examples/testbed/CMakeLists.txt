option(GRAZE_BUILD_TESTBED "Build the testbed with the examples (GLFW, Dear ImGui and OpenGL)" OFF)
if(NOT GRAZE_BUILD_TESTBED)
  return()
endif()

find_package(OpenGL REQUIRED)

find_package(glfw3 3.3 CONFIG QUIET)
if(NOT TARGET glfw)
  enable_language(C)
  set(GLFW_INSTALL OFF CACHE BOOL "")
  set(GLFW_BUILD_WAYLAND OFF CACHE BOOL "")
  graze_fetch(glfw glfw/glfw 3.4 SYSTEM)
endif()

# An installed Dear ImGui will do only if its library holds the two backends.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(system_imgui QUIET IMPORTED_TARGET imgui)
endif()
if(system_imgui_FOUND)
  find_path(GRAZE_IMGUI_BACKENDS imgui_impl_glfw.h HINTS ${system_imgui_INCLUDE_DIRS} PATH_SUFFIXES backends)
endif()
if(GRAZE_IMGUI_BACKENDS AND glfw3_FOUND)
  target_include_directories(PkgConfig::system_imgui INTERFACE ${GRAZE_IMGUI_BACKENDS})
  target_link_libraries(PkgConfig::system_imgui INTERFACE glfw OpenGL::GL)
  include(CheckCXXSourceCompiles)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::system_imgui)
  check_cxx_source_compiles([[
    #include <imgui.h>
    #include <imgui_impl_glfw.h>
    #include <imgui_impl_opengl2.h>
    int main() { return ImGui_ImplGlfw_InitForOpenGL(nullptr, true) && ImGui_ImplOpenGL2_Init(); }
  ]] GRAZE_IMGUI_HAS_BACKENDS)
  cmake_pop_check_state()
endif()
if(GRAZE_IMGUI_HAS_BACKENDS)
  add_library(graze_imgui ALIAS PkgConfig::system_imgui)
else()
  graze_fetch(imgui ocornut/imgui v1.86)
  set(sources imgui imgui_draw imgui_tables imgui_widgets backends/imgui_impl_glfw backends/imgui_impl_opengl2)
  list(TRANSFORM sources REPLACE "(.+)" "${imgui_SOURCE_DIR}/\\1.cpp")
  add_library(graze_imgui STATIC ${sources})
  target_include_directories(graze_imgui SYSTEM PUBLIC ${imgui_SOURCE_DIR} ${imgui_SOURCE_DIR}/backends)
  target_link_libraries(graze_imgui PUBLIC glfw OpenGL::GL)
endif()

add_executable(graze_testbed sandbox_3d.cpp sandbox_2d.cpp play.cpp scenes.cpp app.cpp main.cpp panel.cpp viewport.cpp)
target_link_libraries(graze_testbed PRIVATE graze_games graze_imgui)
target_compile_definitions(graze_testbed PRIVATE GL_SILENCE_DEPRECATION)

# Without it, Dear ImGui has a font of its own.
find_file(GRAZE_TESTBED_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts TTF)
if(GRAZE_TESTBED_FONT)
  set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS GRAZE_TESTBED_FONT="${GRAZE_TESTBED_FONT}")
endif()
