find_package(CUDAToolkit 13.5 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd CONFIG REQUIRED) # httplib's package looks for this target, so it comes first.
find_package(ZLIB REQUIRED)
find_library(WARPDEX_LZ4 lz4 REQUIRED)
find_package(httplib CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(TBB CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(RocksDB CONFIG REQUIRED)

# What every part of Warpdex compiles and links against. Users of the library see none of it.
add_library(warpdex_internal INTERFACE)
target_include_directories(warpdex_internal INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(warpdex_internal INTERFACE WARPDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  warpdex_internal
  INTERFACE CUDA::cudart_static
            Threads::Threads
            zstd::libzstd_shared
            ZLIB::ZLIB
            ${WARPDEX_LZ4}
            nlohmann_json::nlohmann_json
            simdjson::simdjson
            ICU::uc
            TBB::tbb
            hwy::hwy
            hwy::hwy_contrib
            RocksDB::rocksdb-shared)
