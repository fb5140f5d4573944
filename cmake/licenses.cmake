# While installing: copies the licences of the libraries that come along, and of those that are compiled in. A conda
# environment records which package each file is from, and where that package's licences are. NVIDIA's wheels keep
# theirs beside the toolkit.
function(warpdex_install_licenses libraries cuda_bin destination)
  file(GLOB cuda_licenses ${cuda_bin}/../../../nvidia_cuda_runtime-*.dist-info/licenses/*)
  file(INSTALL ${cuda_licenses} DESTINATION ${destination}/cuda-runtime MESSAGE_NEVER)

  set(compiled_in "cpp-httplib|nlohmann_json|cli11|xxhash")
  list(TRANSFORM libraries REPLACE "/lib/[^/]+$" "/conda-meta/*.json" OUTPUT_VARIABLE patterns)
  list(REMOVE_DUPLICATES patterns)
  list(TRANSFORM libraries REPLACE "^.*/(lib/[^/+]+).*$" "\\1" OUTPUT_VARIABLE files)
  list(JOIN files "|" any_file)
  file(GLOB records ${patterns})
  foreach(record IN LISTS records)
    file(READ ${record} text)
    if(record MATCHES "/(${compiled_in})[^/]*$" OR text MATCHES "\"(${any_file})")
      string(JSON name GET "${text}" name)
      string(JSON package GET "${text}" extracted_package_dir)
      if(EXISTS ${package}/info/licenses)
        file(INSTALL ${package}/info/licenses/ DESTINATION ${destination}/${name} MESSAGE_NEVER)
      endif()
    endif()
  endforeach()
endfunction()
