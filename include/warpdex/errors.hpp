// The errors Warpdex throws, split by what the caller can do about them.
#pragma once

#include <stdexcept>

namespace warpdex {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A document, query or option is wrong or past a limit. Correct it and try again.
struct InputError : Error {
  using Error::Error;
};

// A file could not be read or written.
struct IoError : Error {
  using Error::Error;
};

// An index file is damaged. The message names it; restore a backup or rebuild.
struct CorruptIndexError : Error {
  using Error::Error;
};

// The index was written by a newer release. Upgrade.
struct IndexTooNewError : Error {
  using Error::Error;
};

// The GPU is absent, full or lost. The CPU gives the same answers.
struct DeviceError : Error {
  using Error::Error;
};

}  // namespace warpdex
