# Each source here is a program, in build/bench/.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE warpdex warpdex_internal)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
