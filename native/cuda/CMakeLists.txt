find_package(CUDAToolkit REQUIRED)
find_path(CUTLASS_INCLUDE_DIR cutlass/gemm/device/gemm.h REQUIRED DOC "CUTLASS's include folder")

# Machine code for Turing, Ampere and Ada, and Hopper, whose PTX serves later cards.
set(DYNCTX_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU architectures to compile for")

file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(dynctx_cuda STATIC ${sources})
target_include_directories(dynctx_cuda SYSTEM PRIVATE ${CUTLASS_INCLUDE_DIR})
target_link_libraries(dynctx_cuda PUBLIC dynctx_core CUDA::cudart_static)
target_compile_options(dynctx_cuda PRIVATE --expt-relaxed-constexpr -Xptxas=--warn-on-spills -Xfatbin=-compress-all)
if("90" IN_LIST DYNCTX_CUDA_ARCHITECTURES)
  # Blackwell's machine code is assembled from Hopper's PTX, as the driver would do it, which spares two passes over C++.
  target_compile_options(dynctx_cuda PRIVATE "--generate-code=arch=compute_90,code=[sm_100,sm_120]")
endif()
set_target_properties(dynctx_cuda PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES "${DYNCTX_CUDA_ARCHITECTURES}")
