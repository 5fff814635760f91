#include <algorithm>

#include "export/formats.hpp"
#include "frame/parallel.hpp"
#include "frame/progress.hpp"

namespace slab5::tool {

Result<void> write_element_texts(const ExportJob& job, const Datatype& type, ElementWriter write) {
  // Enough to pay for starting a thread.
  constexpr std::size_t kLeastSliceBytes = std::size_t{16} << 10U;
  constexpr std::size_t kMostSliceBytes = std::size_t{1} << 20U;
  std::vector<std::string> texts(type.has_references() ? 1 : core_count());
  const std::size_t size = type.size();
  std::uint64_t done = 0;
  Progress progress;
  return job.part.read(type, [&](const Elements& batch) -> Result<void> {
    const std::size_t slice_bytes = std::clamp(batch.bytes.size() / texts.size(), kLeastSliceBytes, kMostSliceBytes);
    const std::size_t slice = slice_bytes / size + 1;
    for (std::span<const std::byte> rest = batch.bytes; !rest.empty();) {
      const std::size_t count = std::min(rest.size() / size, slice * texts.size());
      const std::size_t slices = (count - 1) / slice + 1;
      SLAB5_TRY(run_parallel(slices, slices, [&](std::size_t task, std::size_t /*worker*/) {
        // The strings lie side by side, so writing to them in place would make the cores share a cache line.
        std::string text = std::move(texts[task]);
        text.clear();
        const std::size_t end = std::min(count, (task + 1) * slice);
        for (std::size_t at = task * slice; at < end; ++at) write(done + at, &rest[at * size], text);
        texts[task] = std::move(text);
        return Result<void>();
      }));
      for (const std::string& text : std::span(texts).first(slices)) SLAB5_TRY(job.file.append(text));
      rest = rest.subspan(count * size);
      done += count;
      if (!job.file.is_standard_output() && progress.is_due()) progress.update(job.part.name(), done, job.part.size());
    }
    return {};
  });
}

}  // namespace slab5::tool
