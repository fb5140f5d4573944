find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

warpdex_sources(python_sources native)
nanobind_add_module(warpdex_python NB_SUPPRESS_WARNINGS ${python_sources})
warpdex_compile_by_folder(warpdex_python)
target_link_libraries(warpdex_python PRIVATE warpdex simdjson::simdjson)
target_include_directories(warpdex_python PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(warpdex_python PRIVATE WARPDEX_VERSION="${PROJECT_VERSION}")
target_compile_options(warpdex_python PRIVATE -Wall -Wextra -Wshadow)
# Another module in the process, such as PyTorch's, may have its own CUDA runtime.
target_link_options(warpdex_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(warpdex_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY warpdex
                                                BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

# With these links, build/python is a folder to import from.
file(GLOB package CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} warpdex/*.py warpdex/*.pyi warpdex/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/warpdex)
foreach(file IN LISTS package)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()

install(TARGETS warpdex_python DESTINATION warpdex COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS warpdex_cli DESTINATION warpdex/bin COMPONENT wheel EXCLUDE_FROM_ALL)
warpdex_install_dependencies(warpdex/lib COMPONENT wheel EXCLUDE_FROM_ALL)
install(CODE "execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${CMAKE_CURRENT_SOURCE_DIR}/isolate_libraries.py\"
                                      \${CMAKE_INSTALL_PREFIX}/warpdex COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT wheel EXCLUDE_FROM_ALL)
