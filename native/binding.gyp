# The CPU addon, which `dynctx build` compiles. At the package's root, this file would make installs run node-gyp.
{
  "targets": [
    {
      "target_name": "dynctx",
      "sources": [
        "binding/addon.cc",
        "binding/device.cc",
        "core/check.cc",
        "core/executor.cc",
        "core/lanes.cc",
        "core/queue.cc",
        "cpu/backend.cc",
        "cpu/memory.cc",
        "cpu/processor.cc",
        "cpu/thread_pool.cc",
        "cpu/targets/avx2.cc",
        "cpu/targets/avx2_int8.cc",
        "cpu/targets/avx512.cc",
        "cpu/targets/avx512_bf16.cc",
        "cpu/targets/avx512_int8.cc",
        "cpu/targets/baseline.cc",
        "cpu/targets/neon_int8.cc",
      ],
      "include_dirs": [".", "<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["DYNCTX_BACKEND=cpu", "NAPI_VERSION=9", "NAPI_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
      "defines!": ["_HAS_EXCEPTIONS=0"],

      # No flag names an instruction set: each file of native/cpu/targets does that for its own kernels.
      "cflags_cc!": ["-fno-exceptions", "-std=gnu++17"],
      "cflags_cc": ["-std=c++20", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=fast"],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "c++20",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
        "MACOSX_DEPLOYMENT_TARGET": "11.0",
        "OTHER_CFLAGS": ["-fno-math-errno", "-ffp-contract=fast"],
      },
      # The kernels use vector types, which Microsoft's own compiler lacks.
      "msbuild_toolset": "ClangCL",
      "msvs_settings": {
        "VCCLCompilerTool": {
          "ExceptionHandling": 1,
          "AdditionalOptions!": ["-std:c++17"],
          "AdditionalOptions": ["-std:c++20", "/clang:-fno-math-errno", "/clang:-ffp-contract=fast"],
        },
      },
    },
  ],
}
