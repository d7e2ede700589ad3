find_package(Threads REQUIRED)

# binding.gyp lists the same sources. Each target names its own instructions, so none needs a flag.
add_library(dynctx_cpu STATIC
  backend.cc
  memory.cc
  processor.cc
  thread_pool.cc
  targets/avx2.cc
  targets/avx2_int8.cc
  targets/avx512.cc
  targets/avx512_bf16.cc
  targets/avx512_int8.cc
  targets/baseline.cc
  targets/neon_int8.cc)
set_target_properties(dynctx_cpu PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(dynctx_cpu PUBLIC cxx_std_20)
target_include_directories(dynctx_cpu PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(dynctx_cpu PUBLIC Threads::Threads)

# Without errno, square roots vectorise.
if(MSVC)
  target_compile_options(dynctx_cpu PRIVATE /clang:-fno-math-errno /clang:-ffp-contract=fast)
else()
  target_compile_options(dynctx_cpu PRIVATE -fno-math-errno -ffp-contract=fast)
endif()
