cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES CXX)

find_package(graze CONFIG REQUIRED)
add_executable(game ../../../tests/packages/game/main.cpp)
target_link_libraries(game PRIVATE graze::deterministic)
