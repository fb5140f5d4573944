find_package(OpenSSL 3 REQUIRED)

foreach(extension html css js)
  file(READ ui/page.${extension} page_${extension})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ui/page.${extension})
endforeach()
configure_file(ui/files.hpp.in generated/http/ui/files.hpp @ONLY)

warpdex_sources(http_sources .)
add_library(warpdex_http STATIC ${http_sources})
warpdex_compile_by_folder(warpdex_http)
target_include_directories(warpdex_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(warpdex_http PRIVATE warpdex warpdex_internal httplib::httplib OpenSSL::SSL)
target_compile_definitions(warpdex_http PRIVATE CPPHTTPLIB_ZLIB_SUPPORT)
