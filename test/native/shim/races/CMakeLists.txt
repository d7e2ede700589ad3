# The kernels again, with a call to hooks.cc at every load and store. That is too slow for any but small cases.
set(instrumented -O1 -g1 -fsanitize=thread --param=tsan-instrument-func-entry-exit=0)
set_source_files_properties(${kernels} known_races.cc PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${instrumented}")
add_library(dynctx_watched_kernels OBJECT ${kernels} hooks.cc)
target_link_libraries(dynctx_watched_kernels PUBLIC dynctx_shim)

add_executable(dynctx-test-races ../../harness/devices.cc)
target_link_libraries(dynctx-test-races PRIVATE dynctx_watched_kernels dynctx_suites)

add_executable(dynctx-test-known-races known_races.cc hooks.cc ../../harness/runner.cc)
target_link_libraries(dynctx-test-known-races PRIVATE dynctx_shim)

add_executable(dynctx-test-cards card_tests.cc ../../harness/runner.cc)
target_link_libraries(dynctx-test-cards PRIVATE dynctx_watched_kernels)

# A CUDA addon on those kernels, for the tests of whole models.
if(DYNCTX_NODE_HEADERS)
  set(binding ${PROJECT_SOURCE_DIR}/native/binding)
  add_library(dynctx_shim_addon MODULE ${binding}/addon.cc ${binding}/device.cc)
  target_include_directories(dynctx_shim_addon SYSTEM PRIVATE ${DYNCTX_NODE_HEADERS}
                                                              ${PROJECT_SOURCE_DIR}/node_modules/node-addon-api)
  target_compile_definitions(dynctx_shim_addon PRIVATE DYNCTX_BACKEND=cuda NAPI_CPP_EXCEPTIONS)
  target_link_libraries(dynctx_shim_addon PRIVATE dynctx_watched_kernels)
  # The CPU addon in the same process has symbols of the same names.
  target_link_options(dynctx_shim_addon PRIVATE LINKER:-Bsymbolic)
  set_target_properties(dynctx_shim_addon PROPERTIES PREFIX "" OUTPUT_NAME dynctx-shim SUFFIX .node
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
