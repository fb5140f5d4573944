if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Warpdex needs GCC 16 or newer, and this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CUDA_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Scores are equal to the bit on both devices only while neither compiler fuses a multiply and an add.
set(host_options -Wall -Wextra -Wshadow -Wno-subobject-linkage -ffp-contract=off -fno-semantic-interposition)
set(device_options -fmad=false --expt-relaxed-constexpr -lineinfo)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND host_options -march=x86-64-v2) # Wider vectors are chosen at run time.
endif()
if(WARPDEX_SANITIZE)
  set(sanitizers -fsanitize=${WARPDEX_SANITIZE} -fno-sanitize-recover=all)
  # xxHash's forced inlining does not compile at -Og.
  list(APPEND host_options ${sanitizers} -D_GLIBCXX_ASSERTIONS -DXXH_NO_INLINE_HINTS=1)
  target_link_options(warpdex_internal INTERFACE ${sanitizers})
endif()
target_compile_options(warpdex_internal INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
                                                  "$<$<COMPILE_LANGUAGE:CUDA>:${device_options}>")
