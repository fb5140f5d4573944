// Warpdex: exact full-text search on the GPU or the CPU. docs/library.md is the guide.
#pragma once

#include <warpdex/build.hpp>
#include <warpdex/device.hpp>
#include <warpdex/errors.hpp>
#include <warpdex/hits.hpp>
#include <warpdex/index.hpp>
#include <warpdex/join.hpp>
#include <warpdex/limits.hpp>
#include <warpdex/products.hpp>
#include <warpdex/vector_query.hpp>
#include <warpdex/write.hpp>
