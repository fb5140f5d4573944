#include "query/gpu/kernel_driver.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "device/buffer.hpp"
#include "query/gpu/kernels.hpp"

namespace warpdex {
namespace {

// A batch is cut into about this many tasks for each multiprocessor, but none of fewer postings than this.
// Chosen with bench/search.
constexpr double kTasksPerMultiprocessor = 8;
constexpr uint64_t kLeastTaskCost = 4096;

// One block merges a plan's parts.
constexpr uint32_t kMostMergedKeys = 32'768;
constexpr uint32_t kMostParts = 1024;

constexpr size_t kFullTransferBytes = size_t{8} << 20;
constexpr size_t kFullSetBytes = size_t{128} << 20;
constexpr size_t kMostSpilledBytes = size_t{128} << 20;
constexpr size_t kLeastBlockBytes = size_t{2} << 20;  // Growing pinned memory stalls the whole GPU.

KernelKind kernel_for(const Plan& plan) {
  const bool sweeps = plan.strategy == Strategy::kSweep;
  if (plan.goal.kind == GoalKind::kTally) return sweeps ? KernelKind::kTallySweep : KernelKind::kTallyProbe;
  if (plan.goal.kind == GoalKind::kSorted)
    return sweeps ? KernelKind::kSortedSweep : KernelKind::kSortedProbe;
  if (sweeps) return KernelKind::kSweep;
  if (plan.strategy == Strategy::kTiles) return plan.flat ? KernelKind::kFlatTiles : KernelKind::kTiles;
  return plan.flat && plan.clauses <= kStagedClauses ? KernelKind::kFlatProbe : KernelKind::kProbe;
}

// Hands out aligned places in a block of memory that does not exist yet.
class Layout {
 public:
  template <class T>
  size_t add(size_t count) {
    return std::exchange(size_, size_ + divide_up(count * sizeof(T), kAlignment) * kAlignment);
  }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  static constexpr size_t kAlignment = 64;
  size_t size_ = 0;
};

template <class T>
T* at(std::byte* block, size_t offset) {
  return reinterpret_cast<T*>(block + offset);
}

class KernelDriver final : public Driver {
 public:
  KernelDriver(Place place, const GpuProperties& gpu, std::optional<Strategy> preferred)
      : Driver(place, preferred), gpu_(gpu) {
    KernelDriver::clear();
  }

  Ticket open(const Goal& goal) override {
    const bool tallies = goal.kind == GoalKind::kTally;
    outputs_.push_back({.threshold = 0,
                        .partials = 0,
                        .arrivals = 0,
                        .parts = 0,
                        .place = tallies ? counters_ : hit_rows_++});
    goals_.push_back(goal);
    if (tallies) {
      counters_ += goal.size;
    } else {
      hit_columns_ = std::max(hit_columns_, words_of(goal));
    }
    return static_cast<Ticket>(outputs_.size() - 1);
  }

  void add(const Draft& draft) override {
    uint32_t width_class = 0;
    while (class_width(width_class) < draft.clauses.size()) ++width_class;
    steps_[width_class].push_back(draft.steps);
    plans_.push_back({.plan = draft.plan,
                      .width_class = width_class,
                      .row = clauses_[width_class].push_back(draft.clauses),
                      .first_set_word = set_words_,
                      .output = static_cast<uint32_t>(outputs_.size() - 1)});
    for (SetJob job : draft.sets) {
      job.first_word += set_words_;
      set_jobs_.push_back(job);
    }
    set_words_ += draft.set_words;
    plan_bytes_ += class_width(width_class) * (sizeof(Clause) + sizeof(Step));
    pool_bytes_ = planner().pool().bytes().size();
  }

  [[nodiscard]] bool is_full() const override {
    const size_t output_words = size_t{hit_rows_} * hit_columns_ + counters_;
    return plan_bytes_ + pool_bytes_ + output_words * sizeof(uint64_t) > kFullTransferBytes ||
           set_words_ * sizeof(uint32_t) > kFullSetBytes;
  }

  void run(double batch_share) override {
    if (plans_.empty()) return;
    cut_into_tasks(batch_share);
    const SearchArguments arguments = upload();
    stream_.zero(arguments.counters, counters_ * sizeof(uint64_t));
    if (fill_.chain.blocks > 0) kernels().fill(fill_, gpu_, stream_);
    const Task* tasks = arguments.tasks;
    for (uint32_t kind = 0; kind < kKernelKinds; ++kind) {
      const KernelWork& work = work_[kind];
      if (work.tasks.empty()) continue;
      SearchLaunch launch{static_cast<KernelKind>(kind), arguments, work.spills() ? 0 : work.key_bytes(),
                          work.most_blocks()};
      launch.arguments.chain = {arguments.chain.claimed + kind, static_cast<uint32_t>(work.tasks.size())};
      launch.arguments.tasks = std::exchange(tasks, tasks + work.tasks.size());
      launch.arguments.key_capacity = work.key_capacity;
      if (!work.spills()) launch.arguments.spilled_keys = nullptr;
      kernels().search(launch, gpu_, stream_);
    }
    copy_2d(host_hits_, arguments.hits, stream_);
    stream_.copy(host_counters_, arguments.counters, counters_ * sizeof(uint64_t));
    stream_.synchronize();
  }

  [[nodiscard]] std::span<const uint64_t> result(Ticket ticket) const override {
    const Output& output = outputs_[ticket];
    const Goal& goal = goals_[ticket];
    if (output.parts == 0) return {};
    return {goal.kind == GoalKind::kTally ? host_counters_ + output.place : host_hits_.row(output.place),
            words_of(goal)};
  }

  void clear() override {
    for (uint32_t width_class = 0; width_class < kWidthClasses; ++width_class) {
      clauses_[width_class].reset(class_width(width_class));
      steps_[width_class].reset(class_width(width_class));
    }
    plans_.clear();
    outputs_.clear();
    goals_.clear();
    set_jobs_.clear();
    hit_rows_ = hit_columns_ = counters_ = set_words_ = 0;
    plan_bytes_ = pool_bytes_ = 0;
    planner().reset();
  }

  void scan(ScanBatch& batch) override;

 private:
  struct KernelWork {
    std::vector<Task> tasks;
    uint32_t key_capacity = 0;
    uint32_t key_words = 0;

    [[nodiscard]] size_t key_bytes() const { return size_t{key_capacity} * key_words * sizeof(uint64_t); }
    [[nodiscard]] bool spills() const { return key_bytes() > kSharedKeyBytes; }
    [[nodiscard]] uint32_t most_blocks() const {
      return static_cast<uint32_t>(
          std::min(tasks.size(), divide_up(kMostSpilledBytes, std::max<size_t>(key_bytes(), 1))));
    }
  };

  static uint32_t words_of(const Goal& goal) { return goal.size * key_words(goal.kind); }

  // One block of each, reused; asking again loses its contents.
  std::byte* host_memory(size_t bytes) { return host_.reserve(std::max(bytes, kLeastBlockBytes)); }
  std::byte* device_memory(size_t bytes) { return device_.reserve(std::max(bytes, kLeastBlockBytes)); }

  // Dear plans go first, and in parts, so that the batch does not end on one of them.
  void cut_into_tasks(double batch_share) {
    uint64_t total_cost = 0;
    order_.clear();
    for (const BatchPlan& each : plans_) {
      total_cost += each.plan.cost;
      order_.emplace_back(each.plan.cost, static_cast<uint32_t>(order_.size()));
    }
    std::ranges::sort(order_, std::greater());
    const double wanted_tasks = kTasksPerMultiprocessor * gpu_.multiprocessors * batch_share;
    const uint64_t task_cost =
        std::max(kLeastTaskCost, static_cast<uint64_t>(static_cast<double>(total_cost) / wanted_tasks));

    for (KernelWork& work : work_) {
      work.tasks.clear();
      work.key_capacity = 0;
    }
    for (const auto& [cost, index] : order_) {
      const Plan& plan = plans_[index].plan;
      KernelWork& work = work_[static_cast<size_t>(kernel_for(plan))];
      uint32_t most_parts = kMostParts;
      if (plan.goal.kind != GoalKind::kTally) {
        // Each part of a tiled plan starts by scoring many documents, so they should all run at once.
        if (plan.strategy == Strategy::kTiles) most_parts = kTiledBlocks * gpu_.multiprocessors;
        most_parts = std::clamp(kMostMergedKeys / plan.goal.size, 2U, most_parts);
        work.key_capacity = std::max(work.key_capacity, crowded_size(plan.goal.size) + kMostThreads);
        work.key_words = key_words(plan.goal.kind);
      }
      const auto parts = static_cast<uint32_t>(std::clamp<uint64_t>(cost / task_cost, 1, most_parts));
      const uint32_t size = divide_up(plan.documents - plan.first_document, parts * kTileWords) * kTileWords;
      for (uint32_t begin = plan.first_document; begin < plan.documents; begin += size) {
        work.tasks.push_back(
            {index, begin, std::min(begin + size, plan.documents), outputs_[plans_[index].output].parts++});
      }
    }
  }

  // Lays out both blocks of memory alike: what goes in, what comes back, and the device's own.
  SearchArguments upload() {
    size_t partial_words = 0;
    for (size_t index = 0; index < outputs_.size(); ++index) {
      Output& output = outputs_[index];
      if (output.parts < 2 || goals_[index].kind == GoalKind::kTally) continue;
      output.partials =
          std::exchange(partial_words, partial_words + size_t{output.parts} * words_of(goals_[index]));
    }
    size_t spilled_bytes = 0;
    tasks_.clear();
    for (const KernelWork& work : work_) {
      tasks_.insert(tasks_.end(), work.tasks.begin(), work.tasks.end());
      if (work.spills()) spilled_bytes = std::max(spilled_bytes, work.most_blocks() * work.key_bytes());
    }

    Layout layout;
    inputs_.clear();
    const auto input = [&](const auto& values) {
      const auto bytes = std::as_bytes(std::span(values));
      return inputs_.emplace_back(layout.add<std::byte>(bytes.size()), bytes).first;
    };
    static constexpr std::array<uint32_t, kKernelKinds + 1> kUnclaimed{};
    const size_t claimed = input(kUnclaimed);
    const size_t tasks = input(tasks_);
    const size_t plans = input(plans_);
    const size_t outputs = input(outputs_);
    const size_t jobs = input(set_jobs_);
    const size_t pool = input(planner().pool().bytes());
    std::array<std::pair<size_t, size_t>, kWidthClasses> matrices{};
    for (uint32_t each = 0; each < kWidthClasses; ++each) {
      matrices[each] = {input(clauses_[each].values()), input(steps_[each].values())};
    }
    const size_t hits = layout.add<uint64_t>(size_t{hit_rows_} * hit_columns_);
    const size_t counters = layout.add<uint64_t>(counters_);
    std::byte* host = host_memory(layout.size());
    const size_t sets = layout.add<uint32_t>(set_words_);
    const size_t partials = layout.add<uint64_t>(partial_words);
    const size_t spilled = layout.add<std::byte>(spilled_bytes);
    std::byte* device = device_memory(layout.size());

    for (const auto& [offset, bytes] : inputs_) std::ranges::copy(bytes, host + offset);
    stream_.copy(device, host, hits);
    host_hits_ = {at<uint64_t>(host, hits), hit_rows_, hit_columns_};
    host_counters_ = at<uint64_t>(host, counters);

    uint32_t tiles = 0;
    for (const SetJob& job : set_jobs_) tiles = std::max(tiles, divide_up(job.documents, kTileBits));
    fill_ = {.chain = {at<uint32_t>(device, claimed) + kKernelKinds,
                       static_cast<uint32_t>(set_jobs_.size()) * tiles},
             .jobs = at<SetJob>(device, jobs),
             .tiles = tiles,
             .pool = device + pool,
             .sets = at<uint32_t>(device, sets)};
    SearchArguments arguments{.chain = {at<uint32_t>(device, claimed), 0},
                              .tasks = at<Task>(device, tasks),
                              .plans = at<BatchPlan>(device, plans),
                              .outputs = at<Output>(device, outputs),
                              .clauses = {},
                              .steps = {},
                              .pool = fill_.pool,
                              .sets = fill_.sets,
                              .partials = at<uint64_t>(device, partials),
                              .spilled_keys = at<uint64_t>(device, spilled),
                              .key_capacity = 0,
                              .hits = {at<uint64_t>(device, hits), hit_rows_, hit_columns_},
                              .counters = at<uint64_t>(device, counters)};
    for (uint32_t each = 0; each < kWidthClasses; ++each) {
      arguments.clauses[each] = clauses_[each].view().moved_to(at<Clause>(device, matrices[each].first));
      arguments.steps[each] = at<Step>(device, matrices[each].second);
    }
    return arguments;
  }

  GpuProperties gpu_;
  PinnedBuffer<std::byte> host_;
  DeviceBuffer<std::byte> device_;
  Stream stream_;  // After the blocks, so that it waits for any work that an error left before they go.

  // The batch.
  std::array<Ellpack<Clause>, kWidthClasses> clauses_;
  std::array<Ellpack<Step>, kWidthClasses> steps_;
  std::vector<BatchPlan> plans_;
  std::vector<Output> outputs_;
  std::vector<Goal> goals_;
  std::vector<SetJob> set_jobs_;
  uint32_t hit_rows_ = 0;
  uint32_t hit_columns_ = 0;
  uint32_t counters_ = 0;
  uint32_t set_words_ = 0;
  size_t plan_bytes_ = 0;
  size_t pool_bytes_ = 0;

  // What run() makes of it.
  std::vector<std::pair<uint64_t, uint32_t>> order_;
  std::array<KernelWork, kKernelKinds> work_;
  std::vector<Task> tasks_;
  std::vector<std::pair<size_t, std::span<const std::byte>>> inputs_;
  FillArguments fill_{};
  HostView2d<uint64_t> host_hits_;
  uint64_t* host_counters_ = nullptr;
};

// The number of matches is not known beforehand, so a scan that finds too many runs again with room for them.
void KernelDriver::scan(ScanBatch& batch) {
  constexpr uint64_t kUsualMatches = 4096;
  const uint32_t begin = std::ranges::min(batch.patterns, {}, &Pattern::lower).lower;
  const uint32_t end = std::ranges::max(batch.patterns, {}, &Pattern::upper).upper;
  const StringBatchView texts = batch.texts.device_view(stream_);
  for (uint64_t capacity = std::min(kUsualMatches * batch.patterns.size(), batch.most_matches);;) {
    Layout layout;
    const size_t claimed = layout.add<uint32_t>(1);
    const size_t found = layout.add<uint64_t>(1);
    const size_t patterns = layout.add<Pattern>(batch.patterns.size());
    std::byte* host = host_memory(layout.size());
    const size_t matches = layout.add<PatternMatch>(capacity);
    std::byte* device = device_memory(layout.size());
    std::memset(host, 0, patterns);
    std::ranges::copy(std::as_bytes(std::span(batch.patterns)), host + patterns);
    stream_.copy(device, host, matches);
    kernels().scan(
        ScanArguments{.chain = {at<uint32_t>(device, claimed), divide_up(end - begin, kScannedTerms)},
                      .begin = begin,
                      .end = end,
                      .vocabulary = batch.vocabulary,
                      .signatures = batch.signatures,
                      .patterns = at<Pattern>(device, patterns),
                      .texts = texts,
                      .found = at<uint64_t>(device, found),
                      .matches = at<PatternMatch>(device, matches),
                      .capacity = capacity},
        gpu_, stream_);
    stream_.copy(host + found, device + found, sizeof(uint64_t));
    stream_.synchronize();
    const uint64_t count = *at<uint64_t>(host, found);
    if (count > batch.most_matches) throw TooManyExpansions();
    if (count <= std::exchange(capacity, count)) {
      batch.matches.resize(count);
      stream_.copy(batch.matches.data(), device + matches, count * sizeof(PatternMatch));
      stream_.synchronize();
      return;
    }
  }
}

}  // namespace

std::unique_ptr<Driver> make_kernel_driver(Place place, const GpuProperties& gpu,
                                           std::optional<Strategy> preferred) {
  return std::make_unique<KernelDriver>(place, gpu, preferred);
}

}  // namespace warpdex
