# The cases, their float64 reference and the means to run them, which the benchmark shares.
file(GLOB harness_sources CONFIGURE_DEPENDS cases/*.cc reference/*.cc)
add_library(dynctx_harness STATIC ${harness_sources} harness/compare.cc harness/fixture.cc harness/target.cc)
target_include_directories(dynctx_harness PUBLIC .)
target_link_libraries(dynctx_harness PUBLIC dynctx_core)
target_compile_options(dynctx_harness PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>)

add_library(dynctx_devices STATIC harness/devices.cc)
target_link_libraries(dynctx_devices PUBLIC dynctx_harness dynctx_cpu)
if(DYNCTX_CUDA)
  target_compile_definitions(dynctx_devices PUBLIC DYNCTX_CUDA)
  target_link_libraries(dynctx_devices PUBLIC dynctx_cuda)
  # The executables are often built on one machine and run on another that has the GPU. Unused parts of
  # libstdc++ would ask for a newer glibc.
  target_link_options(dynctx_devices PUBLIC -static-libstdc++ LINKER:--gc-sections)
endif()

file(GLOB suite_sources CONFIGURE_DEPENDS *.cc)
add_library(dynctx_suites OBJECT ${suite_sources} harness/runner.cc)
target_link_libraries(dynctx_suites PUBLIC dynctx_harness)

add_executable(dynctx-test)
target_link_libraries(dynctx-test PRIVATE dynctx_suites dynctx_devices)

# The shim runs on one thread, and has a race detector of its own.
if(NOT DYNCTX_SANITIZE MATCHES thread)
  add_subdirectory(shim)
endif()
