find_package(Catch2 3 CONFIG REQUIRED)

warpdex_sources(test_sources .)
add_executable(warpdex_tests ${test_sources})
warpdex_compile_by_folder(warpdex_tests)
target_link_libraries(warpdex_tests PRIVATE warpdex_http warpdex warpdex_internal Catch2::Catch2WithMain)
target_compile_options(warpdex_tests PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
set_target_properties(warpdex_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(warpdex_tests warpdex_cli) # Tests run the program.
target_compile_definitions(warpdex_tests PRIVATE WARPDEX_CMAKE_MANUAL="${CMAKE_ROOT}/Help")

if(WARPDEX_SANITIZE MATCHES fuzzer)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_targets.cpp)
  add_executable(warpdex_fuzzer fuzz/libfuzzer.cpp support/corpus.cpp ${fuzz_sources})
  target_link_libraries(warpdex_fuzzer PRIVATE warpdex_http warpdex warpdex_internal)
  target_link_options(warpdex_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(warpdex_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

include(Catch)
catch_discover_tests(warpdex_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)

if(NOT WARPDEX_SANITIZE)
  add_test(NAME "The example builds and runs against an installed tree"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/check-tree ${PROJECT_BINARY_DIR})
endif()

add_test(NAME "Set-up fetches, checks and chooses its installer" COMMAND bash tests/scripts/environment_test.sh
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("Set-up fetches, checks and chooses its installer" PROPERTIES SKIP_RETURN_CODE 77)
