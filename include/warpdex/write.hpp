// Changes to an index, and what became of each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpdex {

// The text it views must last until the call that takes it returns.
struct Write {
  enum class Action : std::uint8_t {
    kIndex,   // Adds the document, or replaces the one that has its id.
    kCreate,  // Adds it only if its id is new.
    kUpdate,  // Merges its members, object by object, into the one that has its id.
    kDelete,
  };

  Action action = Action::kIndex;
  std::string_view id = {};        // Empty to have one made up for a document that is added.
  std::string_view document = {};  // A JSON object.
  std::string_view upsert = {};    // For an update: the document to add if the id is new.
  bool skip_unchanged = true;      // For an update: whether to do nothing if it would change nothing.
  std::optional<std::uint64_t> if_sequence = {};  // Act only if the document's last write had this number.
};

struct WriteResult {
  enum class Outcome : std::uint8_t {
    kCreated,
    kUpdated,
    kDeleted,
    kUnchanged,
    kMissing,   // There was nothing to update or delete.
    kConflict,  // The id was taken, or `if_sequence` did not hold.
    kInvalid,   // The id or the document was refused.
  };

  Outcome outcome = Outcome::kInvalid;
  std::string id;
  std::uint64_t version = 1;   // Counts the writes to this id since it was last new.
  std::uint64_t sequence = 0;  // Differs for every document ever written to the index.
  std::string reason;          // Of a conflict or a refusal.
};

}  // namespace warpdex
