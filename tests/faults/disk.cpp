#include "tests/faults/disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

std::atomic<Disk*> watching = nullptr;
std::recursive_mutex disk_mutex;
thread_local bool is_own_call = false;

// Keeps other threads' calls waiting, and lets this thread's pass.
class OwnCalls {
 public:
  OwnCalls() : was_own_(std::exchange(is_own_call, true)) {}
  ~OwnCalls() { is_own_call = was_own_; }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;

 private:
  std::scoped_lock<std::recursive_mutex> lock_{disk_mutex};
  bool was_own_;
};

std::filesystem::path link_to(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

void DiskImage::write_to(const std::filesystem::path& folder) const {
  for (const auto& [path, bytes] : *this) {
    if (bytes) {
      std::ofstream(folder / path, std::ios::binary) << *bytes;
    } else {
      std::filesystem::create_directory(folder / path);
    }
  }
}

Disk::Disk(const std::filesystem::path& folder)
    : folder_(std::filesystem::canonical(folder)), root_(track(folder_)) {
  sync(root_, true);
  watching = this;
}

Disk::~Disk() {
  const OwnCalls own;
  watching = nullptr;
  for (const auto& [number, node] : nodes_) close(node.descriptor);
}

ino_t Disk::track(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return 0;  // The C++ library removes files past intercept().
  if (!nodes_.try_emplace(status.st_ino, Node{descriptor, S_ISDIR(status.st_mode), {}, {}}).second)
    close(descriptor);
  return status.st_ino;
}

Disk::Names Disk::names_in(const Node& folder) {
  Names names;
  std::error_code removed;
  for (const auto& entry : std::filesystem::directory_iterator(link_to(folder.descriptor), removed)) {
    if (const ino_t number = track(entry)) names[entry.path().filename()] = number;
  }
  return names;
}

void Disk::sync(ino_t number, bool with_contents) {
  Node& node = nodes_.at(number);
  if (!node.is_folder) {
    node.synced_bytes = read_file(link_to(node.descriptor));
    return;
  }
  node.synced_names = names_in(node);
  for (const auto& [name, inner] : node.synced_names) {
    if (with_contents) sync(inner, true);
  }
}

DiskImage Disk::after(Loss loss) {
  const OwnCalls own;
  DiskImage image;
  add_folder(nodes_.at(root_), {}, loss, image);
  return image;
}

void Disk::add_folder(const Node& folder, const std::filesystem::path& path, Loss loss, DiskImage& image) {
  Names names = loss == Loss::kDropped ? folder.synced_names : names_in(folder);
  if (loss == Loss::kGarbled) {
    std::erase_if(names, [&](const auto& entry) {
      return !folder.synced_names.contains(entry.first) && nodes_.at(entry.second).synced_bytes.empty() &&
             random_() % 2 == 0;
    });
    for (const auto& [name, number] : folder.synced_names) {
      if (random_() % 2 == 0) names[name] = number;
    }
  }
  for (const auto& [name, number] : names) {
    const Node& node = nodes_.at(number);
    if (node.is_folder) {
      image[path / name] = std::nullopt;
      add_folder(node, path / name, loss, image);
    } else {
      image[path / name] = loss == Loss::kGarbled ? garbled(node) : node.synced_bytes;
    }
  }
}

std::string Disk::garbled(const Node& file) {
  std::string bytes = read_file(link_to(file.descriptor));
  const size_t safe = std::ranges::mismatch(bytes, file.synced_bytes).in1 - bytes.begin();
  if (safe == bytes.size()) return bytes;
  const size_t first = safe + random_() % (bytes.size() - safe);
  const size_t end = first + 1 + random_() % (bytes.size() - first);
  const auto harm = random_() % 3;
  if (harm == 0) return bytes.substr(0, first);
  for (size_t at = first; at < end; ++at) bytes[at] = static_cast<char>(harm == 1 ? 0 : random_());
  return bytes;
}

void Disk::fail(Fault fault, size_t spared) {
  const OwnCalls own;
  fault_ = fault;
  spared_ = spared;
}

void Disk::heal() {
  const OwnCalls own;
  if (has_struck_) fault_.reset();
}

bool Disk::has_struck() const {
  const OwnCalls own;
  return has_struck_;
}

ssize_t Disk::intercept(Call call, const char* path, int descriptor,
                        const std::function<ssize_t(bool)>& real) {
  if (watching == nullptr || is_own_call) return real(true);
  const OwnCalls own;
  Disk* disk = watching;
  std::error_code ignored;
  const std::string name =
      path != nullptr ? path : std::filesystem::read_symlink(link_to(descriptor), ignored);
  if (disk == nullptr || !name.starts_with(disk->folder_.string())) return real(true);

  if (disk->fault_ == Fault::kOnce
          ? disk->calls_++ == disk->spared_
          : disk->fault_ && call != Call::kOther && disk->calls_++ >= disk->spared_) {
    const bool is_first = !std::exchange(disk->has_struck_, true);
    if (is_first && disk->fault_ == Fault::kFull && call == Call::kTakesSpace && path == nullptr)
      return real(false);
    errno = disk->fault_ == Fault::kFull ? ENOSPC : EIO;
    return -1;
  }
  if (call != Call::kSync) return real(true);
  if (disk->before_sync) disk->before_sync();
  disk->sync(disk->track(link_to(descriptor)), false);
  return 0;
}

}  // namespace warpdex::testing
