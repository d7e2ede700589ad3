# The CUDA addon. The CPU addon comes from native/binding.gyp.
add_library(dynctx_addon SHARED addon.cc device.cc ${CMAKE_JS_SRC})
target_include_directories(dynctx_addon SYSTEM PRIVATE ${CMAKE_JS_INC})
target_compile_definitions(dynctx_addon PRIVATE DYNCTX_BACKEND=cuda NAPI_CPP_EXCEPTIONS
                                                NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(dynctx_addon PRIVATE dynctx_cuda dynctx_core ${CMAKE_JS_LIB})
target_link_options(dynctx_addon PRIVATE $<$<PLATFORM_ID:Linux>:-s LINKER:--exclude-libs,ALL>)

# node-gyp-build looks for it under a root of its own, so that it is never taken for the CPU addon.
set_target_properties(
  dynctx_addon
  PROPERTIES PREFIX ""
             SUFFIX ".node"
             OUTPUT_NAME dynctx
             CXX_VISIBILITY_PRESET hidden
             LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_SOURCE_DIR}/cuda/build/Release>"
             RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_SOURCE_DIR}/cuda/build/Release>")
