warpdex_sources(cli_sources .)
add_executable(warpdex_cli ${cli_sources})
warpdex_compile_by_folder(warpdex_cli)
target_link_libraries(warpdex_cli PRIVATE warpdex_http warpdex warpdex_internal CLI11::CLI11)
target_compile_definitions(warpdex_cli PRIVATE CLI11_COMPILE)
set_source_files_properties(cli11.cpp PROPERTIES COMPILE_OPTIONS -O0) # It only parses arguments.
set_target_properties(warpdex_cli PROPERTIES OUTPUT_NAME warpdex RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
