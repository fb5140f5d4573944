// Watches what this process, RocksDB included, does under one folder: it knows what a loss of power would
// leave, and can make calls fail. tests/faults/disk_calls.cpp puts it between the program and the C library.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>

namespace warpdex::testing {

// Paths under the folder, with each file's bytes.
struct DiskImage : std::map<std::filesystem::path, std::optional<std::string>> {
  void write_to(const std::filesystem::path& folder) const;
};

// One at a time. What is in the folder at first counts as synced.
class Disk {
 public:
  enum class Loss : uint8_t {
    kDropped,    // Only synced bytes and names are left.
    kNamesKept,  // Every name is there, but only synced bytes.
    // Unsynced bytes are cut off, zeroed or scrambled, and each unsynced name may be as before. As on ext4,
    // XFS
    // and Btrfs, syncing a new file saves its name too.
    kGarbled,
  };
  enum class Fault : uint8_t {
    kOnce,  // One call fails with EIO.
    kFull,  // From one call on, whatever needs space fails with ENOSPC, the first write after half its bytes.
  };

  explicit Disk(const std::filesystem::path& folder);
  ~Disk();
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;

  DiskImage after(Loss loss);

  // Called just before each sync takes effect, while all other calls wait. Set it before anything runs.
  std::function<void()> before_sync;

  void fail(Fault fault, size_t spared);
  void heal();
  [[nodiscard]] bool has_struck() const;

  // The rest is for the calls.

  enum class Call : uint8_t { kTakesSpace, kSync, kOther };

  // Runs `real`, or makes it fail, if `path` or else `descriptor` is under a watched folder. It gets false if
  // only half of a write is to happen.
  static ssize_t intercept(Call call, const char* path, int descriptor,
                           const std::function<ssize_t(bool)>& real);

 private:
  using Names = std::map<std::string, ino_t>;

  struct Node {
    int descriptor = -1;  // Kept open, so that its number is not used again.
    bool is_folder = false;
    std::string synced_bytes;
    Names synced_names;
  };

  ino_t track(const std::filesystem::path& path);
  Names names_in(const Node& folder);
  void sync(ino_t number, bool with_contents);
  void add_folder(const Node& folder, const std::filesystem::path& path, Loss loss, DiskImage& image);
  std::string garbled(const Node& file);

  std::filesystem::path folder_;
  std::map<ino_t, Node> nodes_;
  ino_t root_ = 0;
  std::mt19937 random_{1};
  std::optional<Fault> fault_;
  size_t spared_ = 0;
  size_t calls_ = 0;
  bool has_struck_ = false;
};

}  // namespace warpdex::testing
