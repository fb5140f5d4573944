#include "query/gpu/kernel_driver.hpp"

#include <algorithm>

#include "query/gpu/kernels.hpp"
#include "query/gpu/scan_driver.hpp"
#include "query/gpu/schedule.hpp"
#include "query/gpu/staging.hpp"

namespace warpdex {
namespace {

constexpr size_t kFullTransferBytes = kStagingBytes / 8 * 7;  // The rest is for the query that crosses it.
constexpr size_t kFullSetBytes = size_t{128} << 20;

// Kernels write so few keys straight into pinned memory, as starting a copy would take longer.
constexpr size_t kMostDirectHits = 4096;

class KernelDriver final : public Driver {
 public:
  KernelDriver(Place place, std::optional<Strategy> preferred)
      : Driver(place, preferred), gpu_(gpu_properties(place.gpu)) {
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
    plan_bytes_ += sizeof(BatchPlan) + sizeof(Task) + sizeof(Output) +
                   class_width(width_class) * (sizeof(Clause) + sizeof(Step));
    pool_bytes_ = planner().pool().bytes().size();
  }

  [[nodiscard]] bool is_full() const override {
    const size_t output_words = size_t{hit_rows_} * hit_columns_ + counters_;
    return plan_bytes_ + pool_bytes_ + output_words * sizeof(uint64_t) > kFullTransferBytes ||
           set_words_ * sizeof(uint32_t) > kFullSetBytes;
  }

  void run(double batch_share) override {
    if (plans_.empty()) return;
    const GpuScope scope(gpu_.ordinal);
    schedule_.cut(plans_, outputs_, gpu_.multiprocessors, batch_share);
    const SearchArguments arguments = upload();
    stream_.zero(arguments.counters, counters_ * sizeof(uint64_t));
    if (fill_.chain.blocks > 0) kernels().fill(fill_, gpu_, stream_);
    const Task* tasks = arguments.tasks;
    for (uint32_t kind = 0; kind < kKernelKinds; ++kind) {
      const KernelWork& work = schedule_.work()[kind];
      if (work.tasks.empty()) continue;
      SearchLaunch launch{static_cast<KernelKind>(kind), arguments, work.spills() ? 0 : work.key_bytes(),
                          work.most_blocks()};
      launch.arguments.chain = {arguments.chain.claimed + kind, static_cast<uint32_t>(work.tasks.size())};
      launch.arguments.tasks = std::exchange(tasks, tasks + work.tasks.size());
      launch.arguments.key_capacity = work.key_capacity;
      if (!work.spills()) launch.arguments.spilled_keys = nullptr;
      kernels().search(launch, gpu_, stream_);
    }
    if (!writes_to_host()) copy_2d(host_hits_, arguments.hits, stream_);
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

  void scan(ScanBatch& batch) override { scan_on_gpu(batch, gpu_, staging_); }

  void settle() override {
    const GpuScope scope(gpu_.ordinal);
    staging_.settle();
  }

 private:
  static uint32_t words_of(const Goal& goal) { return goal.size * key_words(goal.kind); }

  [[nodiscard]] bool writes_to_host() const { return size_t{hit_rows_} * hit_columns_ <= kMostDirectHits; }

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
    for (const KernelWork& work : schedule_.work()) {
      tasks_.append_range(work.tasks);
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
    std::byte* host = staging_.host(layout.size());
    const size_t sets = layout.add<uint32_t>(set_words_);
    const size_t partials = layout.add<uint64_t>(partial_words);
    const size_t spilled = layout.add<std::byte>(spilled_bytes);
    std::byte* device = staging_.device(layout.size());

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
    SearchArguments arguments{
        .chain = {at<uint32_t>(device, claimed), 0},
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
        .hits = {at<uint64_t>(writes_to_host() ? host : device, hits), hit_rows_, hit_columns_},
        .counters = at<uint64_t>(device, counters)};
    for (uint32_t each = 0; each < kWidthClasses; ++each) {
      arguments.clauses[each] = clauses_[each].view().moved_to(at<Clause>(device, matrices[each].first));
      arguments.steps[each] = at<Step>(device, matrices[each].second);
    }
    return arguments;
  }

  GpuProperties gpu_;
  Staging staging_;
  const Stream& stream_ = staging_.stream();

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
  Schedule schedule_;
  std::vector<Task> tasks_;
  std::vector<std::pair<size_t, std::span<const std::byte>>> inputs_;
  FillArguments fill_{};
  HostView2d<uint64_t> host_hits_;
  uint64_t* host_counters_ = nullptr;
};

}  // namespace

std::unique_ptr<Driver> make_kernel_driver(Place place, std::optional<Strategy> preferred) {
  const GpuScope scope(place.gpu);
  return std::make_unique<KernelDriver>(place, preferred);
}

}  // namespace warpdex
