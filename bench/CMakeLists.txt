# Each source here is a program, in build/bench/.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE warpdex warpdex_internal)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

warpdex_sources(http_load_sources http)
add_executable(bench_http_load ${http_load_sources})
warpdex_compile_by_folder(bench_http_load)
target_link_libraries(bench_http_load PRIVATE warpdex warpdex_internal CLI11::CLI11)
target_compile_options(bench_http_load PRIVATE -O1) # Its time goes to the kernel.
set_target_properties(bench_http_load PROPERTIES OUTPUT_NAME http_load)
