// What the kernels are given. All addresses are the device's.
#pragma once

#include "device/block_chain.hpp"
#include "device/ellpack.hpp"
#include "device/view_2d.hpp"
#include "query/expansion/scan.hpp"
#include "query/plan/plan.hpp"

namespace warpdex {

// A batch is a matrix of plans x clauses and one of plans x steps for each class of lengths.
inline constexpr uint32_t kWidthClasses = 16;
WARPDEX_PORTABLE constexpr uint32_t class_width(uint32_t width_class) { return 6U << width_class; }

// Plans of up to this many clauses are copied to shared memory.
inline constexpr uint32_t kStagedClauses = class_width(2);

// A block's top-k keys are in its shared memory if they take no more than this. It comes out of the cache.
inline constexpr size_t kSharedKeyBytes = size_t{8} << 10;

inline constexpr uint32_t kMostThreads = 256;

// A tile of counters or of bits, which fits in every GPU's shared memory beside the keys.
inline constexpr uint32_t kTileWords = 8192;
inline constexpr uint32_t kTileBits = 32 * kTileWords;
inline constexpr uint32_t kTiledBlocks = 4;  // On a multiprocessor.

// Keys are selected once there are this many.
WARPDEX_PORTABLE uint32_t crowded_size(uint32_t k) { return k + k / 2; }

struct BatchPlan {
  Plan plan;
  uint32_t width_class;
  uint32_t row;
  uint32_t first_set_word;
  uint32_t output;
};

// A virtual block: one plan over the documents [begin, end). `begin` is a multiple of 32.
struct Task {
  uint32_t plan;
  uint32_t begin;
  uint32_t end;
  uint32_t part;  // Among its output's tasks.
};

// One result, which several tasks may share.
struct Output {
  uint64_t threshold;  // The highest that any of them has reached, by score.
  uint64_t partials;   // Where their keys meet, in words.
  uint32_t arrivals;
  uint32_t parts;
  uint32_t place;  // A row of `hits`, or the first of its `counters`.
};

struct SearchArguments {
  Chain chain;
  const Task* tasks;
  const BatchPlan* plans;
  Output* outputs;
  std::array<EllpackView<Clause>, kWidthClasses> clauses;
  std::array<const Step*, kWidthClasses> steps;  // In the same shapes.
  const std::byte* pool;
  const uint32_t* sets;
  uint64_t* partials;
  uint64_t* spilled_keys;  // `key_capacity` for each real block, or null to use shared memory.
  uint32_t key_capacity;
  DeviceView2d<uint64_t> hits;
  uint64_t* counters;
};

struct FillArguments {
  Chain chain;  // Jobs x tiles.
  const SetJob* jobs;
  uint32_t tiles;  // Of the longest job.
  const std::byte* pool;
  uint32_t* sets;
};

inline constexpr uint32_t kScannedTerms = 1024;

struct ScanArguments {
  Chain chain;  // Runs of kScannedTerms among the ordinals [begin, end).
  uint32_t begin;
  uint32_t end;
  StringBatchView vocabulary;
  const uint64_t* signatures;
  const Pattern* patterns;
  StringBatchView texts;
  uint64_t* found;  // It counts on past the capacity.
  PatternMatch* matches;
  uint64_t capacity;
};

// Which instance of the search kernel a plan needs.
enum class KernelKind : uint8_t {
  kFlatProbe,
  kFlatTiles,
  kProbe,
  kTiles,
  kSweep,
  kSortedProbe,
  kSortedSweep,
  kTallyProbe,
  kTallySweep,
};
inline constexpr size_t kKernelKinds = static_cast<size_t>(KernelKind::kTallySweep) + 1;

struct SearchLaunch {
  KernelKind kind;
  SearchArguments arguments;
  size_t shared_key_bytes;
  uint32_t most_blocks;
};

}  // namespace warpdex
