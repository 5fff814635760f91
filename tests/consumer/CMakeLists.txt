cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(SLAB5_URL)
  include(FetchContent)
  FetchContent_Declare(slab5 GIT_REPOSITORY ${SLAB5_URL} GIT_TAG ${SLAB5_COMMIT})
  FetchContent_MakeAvailable(slab5)
elseif(SLAB5_CLONE)
  # With options of the parent's choice.
  set(SLAB5_AUTO_FEATURES OFF)
  set(SLAB5_MAX_RANK 5)
  add_subdirectory(${SLAB5_CLONE} slab5)
  add_compile_definitions(EXPECTED_MAX_RANK=5)
else()
  find_package(slab5 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE slab5::slab5)
