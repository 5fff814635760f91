cmake_minimum_required(VERSION 3.20)
project(consumer CXX)

find_package(slab5 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE slab5::slab5)
