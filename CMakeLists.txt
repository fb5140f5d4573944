cmake_minimum_required(VERSION 4.4)

option(WARPDEX_UNITY "Compile each folder as one unit" ON)
set(WARPDEX_SANITIZE "" CACHE STRING "Sanitizers for host code, as -fsanitize takes them")
option(WARPDEX_PYTHON "Build the Python module" OFF)

# Machine code for every supported GPU, as a driver that is older than nvcc cannot compile its PTX. ./run asks for less.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90-real 100-real 120)
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags of a release build")

project(warpdex VERSION 0.1.0 LANGUAGES C CXX CUDA)
option(WARPDEX_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/compiler_options.cmake)

# Sets `result` to the C++ and CUDA sources under the folders that follow it.
function(warpdex_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE host_patterns)
  list(TRANSFORM ARGN APPEND "/*.cu" OUTPUT_VARIABLE device_patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${host_patterns} ${device_patterns})
  foreach(source IN LISTS sources)
    cmake_path(NORMAL_PATH source OUTPUT_VARIABLE file)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX MATCH "^(tests/query/|tests/|query/)?[^/]+/" folder ${file})
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(source MATCHES "cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Compiles each top folder as one unit, and each under query/ and tests/. Most of a file's time goes to the templates
# of std::format and nlohmann_json, which are then instantiated once. Names in a unit's anonymous namespaces must differ.
function(warpdex_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPDEX_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

warpdex_sources(library_sources base device codecs text datasets index query engine)
add_library(warpdex STATIC ${library_sources})
add_library(warpdex::warpdex ALIAS warpdex)
warpdex_compile_by_folder(warpdex)
# Highway includes each of these files once for each instruction set that is left, and picks one at run time.
warpdex_sources(vector_loops query/cpu/loops)
set_source_files_properties(${vector_loops} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(HWY_SSE2|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")
target_include_directories(warpdex PUBLIC include)
target_compile_features(warpdex PUBLIC cxx_std_23)
target_link_libraries(warpdex PRIVATE warpdex_internal)

add_subdirectory(http)
add_subdirectory(cli)
include(cmake/install.cmake)

if(WARPDEX_PYTHON)
  add_subdirectory(python)
endif()

if(WARPDEX_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
