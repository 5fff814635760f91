#include "dump/batches.hpp"

namespace slab5::tool {

Result<void> print_batches(DumpSession& session, const Source& source, const Selection& selection, const Datatype& type,
                           const Output& target, FunctionRef<void(std::span<const std::byte>)> print) {
  SLAB5_TRY_ASSIGN(const std::uint64_t total, selection.element_count(source.space()));
  std::uint64_t done = 0;
  const auto receive = [&](const Elements& batch) {
    print(batch.bytes);
    session.show_progress(target, source.object(), done += batch.bytes.size() / type.size(), total);
    return target.status();
  };
  return source.read(type, receive, selection);
}

}  // namespace slab5::tool
