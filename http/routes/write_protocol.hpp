// How writes are asked for and answered, alone and in bulk.
#pragma once

#include <warpdex/write.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "http/transport/message.hpp"

namespace warpdex {

// Points the write at the parts of an `_update` body, which is followed by HttpRequest::kBodyPadding readable
// bytes. Throws InputError.
void parse_update(std::string_view body, Write& write);

// Why the write counts as failed, if it does.
std::optional<HttpError> failure_of(const Write& write, const WriteResult& result);

int status_of(const WriteResult& result);

// These append members of an object, without its braces.
void append_document_name(std::string& out, std::string_view index, std::string_view id);
void append_success(std::string& out, const WriteResult& result);

}  // namespace warpdex
