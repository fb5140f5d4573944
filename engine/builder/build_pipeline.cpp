#include "engine/builder/build_pipeline.hpp"

#include <tbb/parallel_pipeline.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <charconv>
#include <format>

#include "datasets/tables/cells.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

constexpr uint64_t kSkipsShown = 10;

// A segment is cut once it has taken this share of its memory or of its limits.
constexpr double kFullEnough = 0.94;

}  // namespace

BuildPipeline::BuildPipeline(const std::vector<InputFile>& files, const Mapping& mapping,
                             const BuildOptions& options, const MemoryPlan& plan, StagedIndex& index,
                             Lessons& lessons)
    : files_(&files),
      options_(&options),
      plan_(&plan),
      index_(&index),
      lessons_(&lessons),
      reader_(files, options.input, input_hints(mapping, options)),
      parsers_(options.id_field, options.input.date_order),
      work_(2 * static_cast<size_t>(plan.threads)),
      manifest_{.mapping = std::make_shared<const Mapping>(mapping), .stores_documents = options.store},
      tables_(index.database()),
      segments_(index.folder(), manifest_) {
  if (!can_be_read_again(files)) return;
  for (const InputFile& file : files) progress_.total_bytes += file.size;
}

BuildReport BuildPipeline::run() {
  while (build_segment()) {
  }
  check_outcome();
  add_closing_notes();
  drop_duplicates();
  end_phase("duplicates");
  tables_.ingest();
  report_progress();
  index_->commit(manifest_);
  end_phase("commit");
  report_.documents = admitted_ - report_.duplicates;
  report_.input_bytes = progress_.bytes;
  report_.segments = manifest_.segments.size();
  return std::move(report_);
}

// The input goes in by rounds, each about half of what would fill the segment. Between them nothing is in
// flight, so the segment's size, and with it the place of the cut, is the same on every run.
bool BuildPipeline::build_segment() {
  SegmentBuilder builder(plan_->cache_bytes);
  const auto memory = static_cast<double>(plan_->segment_bytes);
  segment_input_ = 0;
  bool has_more = true;
  double taken = 0;
  for (double round = memory / 64; has_more && taken < kFullEnough;) {
    has_more = pump(static_cast<size_t>(round), builder);
    taken = std::max(static_cast<double>(builder.peak_memory()) / memory, builder.fullness());
    round = std::min(memory / 6, static_cast<double>(segment_input_) * (1 - taken) / (2 * taken + 1e-9));
  }
  if (!has_more) tables_.end_table();
  end_phase("read and analyse");
  segments_.finish(builder, [&](std::string_view name) {
    end_phase(name);
    report_progress();
  });
  return has_more;
}

bool BuildPipeline::pump(size_t bytes, SegmentBuilder& builder) {
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  constexpr auto kAnyOrder = tbb::filter_mode::parallel;
  const uint64_t end = segment_input_ + std::max<size_t>(bytes, 1);
  bool has_more = true;
  size_t started = 0;
  const auto cut = [&](tbb::flow_control& flow) {
    // Chunks leave in order and no more than `work_.size()` are in flight, so this one is free.
    Work* work = &work_[started++ % work_.size()];
    const bool has_room = segment_input_ < end;
    if (has_room) has_more = reader_.next(plan_->chunk_bytes, work->chunk);
    if (has_room && has_more) {
      segment_input_ += work->chunk.size;
    } else {
      flow.stop();
    }
    return work;
  };
  const auto stage = [](tbb::filter_mode mode, auto step) {
    return tbb::make_filter<Work*, Work*>(mode, [step](Work* work) {
      step(*work);
      return work;
    });
  };
  tbb::parallel_pipeline(
      work_.size(), tbb::make_filter<void, Work*>(kInOrder, cut) &
                        stage(kAnyOrder, [&](Work& work) { parse(work); }) &
                        stage(kInOrder, [&](Work& work) { admit(work); }) &
                        stage(kAnyOrder, [&](Work& work) { analyze(work, builder); }) &
                        tbb::make_filter<Work*, void>(kInOrder, [&](Work* work) { append(*work, builder); }));
  return has_more;
}

void BuildPipeline::parse(Work& work) {
  work.chunk.decode(work.records);
  std::unique_lock lock(mapping_mutex_);
  std::shared_ptr<const Mapping> mapping = manifest_.mapping;
  lock.unlock();
  work.is_parsed = parsers_.local().parse(work.records, std::move(mapping), nullptr, work.parsed);
}

void BuildPipeline::admit(Work& work) {
  lines_.start(work.chunk, work.records);
  if (!work.is_parsed) grow_mapping(work);
  report_faults(work);
  for (const Fault& note : work.parsed.notes) report_.notes.push_back(with_place(work, note));
  const DateEvidence& dates = work.parsed.dates;
  shows_day_first_ |= dates.shows_day_first;
  if (dates.doubt && date_doubt_.empty()) date_doubt_ = with_place(work, *dates.doubt);
  binary_files_ += work.chunk.binary_files;
  has_values_ |= !work.parsed.documents.fields.empty();
  number_documents(work.parsed.ids);
  work.first_batch = manifest_.next_batch;
  manifest_.next_batch += work.parsed.ids.size();  // The most that it can need.
}

void BuildPipeline::grow_mapping(Work& work) {
  const std::shared_ptr<const Mapping> before = manifest_.mapping;
  while (!parsers_.local().parse(work.records, before, &lessons_->guesses, work.parsed)) {
    const Misfit& misfit = *work.parsed.misfit;
    const std::string place = lines_.place(work.chunk, work.parsed.misfit_line);
    const bool is_in_use = misfit.field < before->fields().size();
    if (is_in_use && !can_be_read_again(*files_)) {
      throw InputError(std::format(
          "{}: field [{}] was taken for [{}] from its earlier values, and {} does not fit; a pipe "
          "cannot be read again, so index a file, or give the type with --mapping",
          place, misfit.path, before->field(misfit.field).type_name, bracketed(misfit.value)));
    }
    lessons_->guesses.widen(misfit);
    if (misfit.wider.type == "text" || is_missing(misfit.value)) {
      lessons_->notes.push_back(std::format(
          "{}: field [{}] {} {}", place, misfit.path,
          misfit.wider.type == "text" ? "is indexed as a string, because of" : "has no value where it says",
          bracketed(misfit.value)));
    }
    if (is_in_use) throw StartAgain();
  }
  const std::scoped_lock lock(mapping_mutex_);
  manifest_.mapping = work.parsed.mapping;
}

void BuildPipeline::report_faults(Work& work) {
  std::vector<Fault>& faults = work.parsed.faults;
  faults.append_range(work.records.faults);
  std::ranges::stable_sort(faults, {}, &Fault::line);
  for (const Fault& fault : faults) {
    if (!options_->skip_bad_records || work.chunk.overflows) throw InputError(with_place(work, fault));
    if (report_.skipped++ == 0) first_skipped_ = with_place(work, fault);
    if (report_.skipped <= kSkipsShown) report_.notes.push_back("skipped " + with_place(work, fault));
  }
}

std::string BuildPipeline::with_place(const Work& work, const Fault& fault) const {
  return std::format("{}: {}", lines_.place(work.chunk, fault.line), fault.cause);
}

void BuildPipeline::number_documents(StringBatch& ids) {
  const StringBatchView given = ids.view();
  const uint64_t first = std::exchange(admitted_, admitted_ + given.size());
  if (std::adjacent_find(given.offsets, given.offsets + given.size() + 1) > given.offsets + given.size())
    return;
  StringBatch all;
  for (size_t index = 0; index < given.size(); ++index) {
    const uint64_t position = first + index;
    all.push_back(given[index].empty() ? std::to_string(position) : given[index]);
    if (!given[index].empty()) continue;
    if (numbered_.empty() || numbered_.back().second != position) numbered_.emplace_back(position, position);
    ++numbered_.back().second;
  }
  ids = std::move(all);
}

void BuildPipeline::analyze(Work& work, SegmentBuilder& builder) const {
  const ParsedRecords& parsed = work.parsed;
  std::span<const SourceAddress> addresses;
  if (options_->store) {
    if (parsed.records.size() < work.records.sources.size()) {
      StringBatch kept;
      for (const size_t record : parsed.records) kept.push_back(work.records.sources[record]);
      work.records.sources = std::move(kept);
    }
    addresses = work.packed.emplace(work.records.sources.view(), work.first_batch).addresses;
  }
  work.runs = builder.analyze(*parsed.mapping, parsed.documents, 0, parsed.ids.view(), addresses);
}

void BuildPipeline::append(Work& work, SegmentBuilder& builder) {
  if (work.packed) tables_.add(*work.packed);
  builder.append(std::move(work.runs));
  progress_.documents += work.parsed.ids.size();
  progress_.bytes += work.chunk.stored_size;
  report_progress();
  if (work.chunk.size > 4 * plan_->chunk_bytes) work = Work();  // Frees what one long record took.
}

void BuildPipeline::drop_duplicates() {
  segments_.drop_duplicates([&](std::string_view id) {
    if (report_.duplicates++ == 0) {
      report_.notes.push_back(std::format(
          "some ids, such as {}, come more than once; the last document with each was kept", bracketed(id)));
    }
    uint64_t position = 0;
    std::from_chars(id.begin(), id.end(), position);
    const auto range =
        std::ranges::upper_bound(numbered_, position, {}, &std::pair<uint64_t, uint64_t>::second);
    if (range != numbered_.end() && range->first <= position && std::to_string(position) == id) {
      throw InputError(
          std::format("the document at position {} has no id, and another has that number for its id: "
                      "give ids to all documents or to none",
                      id));
    }
  });
}

void BuildPipeline::check_outcome() const {
  if (admitted_ == 0) {
    throw InputError(report_.skipped == 0 ? "the input has no documents"
                                          : "every record is bad; the first is " + first_skipped_);
  }
  if (!has_values_) {
    throw InputError(
        options_->preset.empty()
            ? "no document has a value for any field of the mapping"
            : "no document has a [title], [text] or [contents], which is all that the preset indexes");
  }
  if (!shows_day_first_ && !date_doubt_.empty()) throw InputError(date_doubt_);
}

void BuildPipeline::add_closing_notes() {
  std::vector<std::string>& notes = report_.notes;
  if (report_.skipped > kSkipsShown)
    notes.push_back(std::format("skipped {} more", report_.skipped - kSkipsShown));
  notes.append_range(reader_.notes());
  notes.append_range(lessons_->notes);
  if (binary_files_ > 0)
    notes.push_back(std::format("passed over {} file(s) that are not text", binary_files_));
  uint64_t numbered = 0;
  for (const auto& [first, last] : numbered_) numbered += last - first;
  if (numbered > 0) {
    notes.push_back(
        std::format("{} document(s) have no _id, id or docno, so their positions from 0 are their ids; "
                    "--id-field names another key",
                    numbered));
  }
}

void BuildPipeline::report_progress() const {
  if (options_->on_progress) options_->on_progress(progress_);
}

void BuildPipeline::end_phase(std::string_view name) {
  auto& phases = report_.phase_seconds;
  auto phase = std::ranges::find_if(phases, [&](const auto& each) { return each.first == name; });
  if (phase == phases.end()) phase = phases.emplace(phase, name, 0);
  const auto now = std::chrono::steady_clock::now();
  phase->second += std::chrono::duration<double>(now - std::exchange(phase_start_, now)).count();
}

}  // namespace warpdex
