# Builds the CUDA addon, the native tests and the native benchmark. The CPU addon comes from native/binding.gyp.
cmake_minimum_required(VERSION 3.24)
project(dynctx LANGUAGES CXX)

option(DYNCTX_CUDA "Build the CUDA backend, which needs nvcc and CUTLASS's headers" OFF)
option(DYNCTX_TESTS "Build the native tests and the benchmark, which the npm package leaves out" OFF)
set(DYNCTX_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(DYNCTX_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${DYNCTX_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1")
endif()

find_package(Threads REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS native/core/*.cc)
add_library(dynctx_core STATIC ${core_sources})
target_include_directories(dynctx_core PUBLIC native)
target_link_libraries(dynctx_core PUBLIC Threads::Threads)

add_subdirectory(native/cpu EXCLUDE_FROM_ALL)
if(DYNCTX_CUDA)
  # A language must be enabled above every directory that uses it.
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  # CMake before 3.25.2, which Debian 12 has, does not know how to ask nvcc for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  add_subdirectory(native/cuda)
endif()
if(DEFINED CMAKE_JS_VERSION)
  add_subdirectory(native/binding)
endif()
if(DYNCTX_TESTS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_subdirectory(test/native)
  add_subdirectory(bench/native)
endif()
