#include <tbb/task_arena.h>
#include <warpdex/build.hpp>

#include "engine/builder/build_pipeline.hpp"

namespace warpdex {

BuildReport build_index(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& path,
                        const BuildOptions& options) {
  const Mapping mapping = initial_mapping(options);
  const InputFiles list = list_input_files(inputs, options.input.format, path);
  uint64_t input_bytes = 0;
  for (const InputFile& file : list.files) input_bytes += file.size;
  const MemoryPlan plan(options, can_be_read_again(list.files) ? input_bytes : 0);
  tbb::task_arena arena(plan.threads);
  for (Lessons lessons{.guesses = {}, .notes = list.notes};;) {
    StagedIndex index(path, options.replace);
    try {
      return arena.execute(
          [&] { return BuildPipeline(list.files, mapping, options, plan, index, lessons).run(); });
    } catch (const BuildPipeline::StartAgain&) {
      continue;
    }
  }
}

}  // namespace warpdex
