cmake_minimum_required(VERSION 4.4)
project(search LANGUAGES CXX)

find_package(warpdex 0.1 REQUIRED)
add_executable(search search.cpp)
target_link_libraries(search PRIVATE warpdex::warpdex)
