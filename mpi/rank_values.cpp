#include "mpi/rank_values.hpp"

namespace slab5::internal {

Result<std::unique_ptr<StoredElements>> StoredElements::make(const Datatype& type, Bytes bytes, Budget& budget) {
  SLAB5_TRY_ASSIGN(const Datatype opaque, Datatype::opaque(type.size()));
  SLAB5_TRY_ASSIGN(Converter copier, Converter::for_writing(opaque, opaque, Overflow::error));
  return std::make_unique<StoredElements>(opaque, std::move(copier), bytes, budget);
}

Result<void> RankValues::prepare() {
  // A rank that has no elements may have no sensible type for them either.
  if (region_.empty()) return {};
  const Datatype& type = dataset_.description().type;
  SLAB5_TRY_ASSIGN(converter_, Converter::for_writing(source_.elements.type, type, source_.overflow));
  if (!converter_.needs_context() && !converter_.is_partial()) return transfer().check(region_);

  SLAB5_TRY(converted_.resize(checked_multiply(region_.size(), type.size())));
  if (converter_.is_partial()) SLAB5_TRY(read_old_elements());
  SLAB5_TRY_ASSIGN(collections_, convert_all(RankHeap::kAnywhere, [](Address, Bytes) { return Result<void>(); }));
  SLAB5_TRY_ASSIGN(stored_, StoredElements::make(type, converted_.span(), converted_.budget()));
  return {};
}

/// As they are stored, so that the members which stay keep their heap objects.
Result<void> RankValues::read_old_elements() {
  SLAB5_TRY_ASSIGN(const Datatype opaque, Datatype::opaque(dataset_.description().type.size()));
  SLAB5_TRY_ASSIGN(const Converter copier, Converter::for_reading(opaque, opaque, Overflow::error));
  const Elements target{opaque, converted_.span()};
  const Placement packed(converted_.budget());
  const Destination destination{target, packed, Overflow::error};
  ConversionContext context(dataset_.context().heap());
  return dataset_.store().read(region_, ReadTransfer(destination, copier, context));
}

Result<std::vector<std::uint64_t>> RankValues::convert_all(Address heap_start, RankHeap::Sink sink) {
  RankHeap heap(dataset_.context().heap(), heap_start, sink);
  {
    ConversionContext context(heap.heap());
    const WriteTransfer converting(source_, converter_, context, {});
    SLAB5_TRY(converting.collect(converted_.data(), 0, Runs{.length = region_.size()}));
  }
  return heap.finish();
}

Result<void> RankValues::write_heap(Address start, ElementFile& file) {
  if (collections_.empty()) return {};
  const Range own{start.value, heap_size()};
  file.expect_writes(own);
  const auto write = [&](Address address, Bytes bytes) -> Result<void> {
    if (own.contains({address.value, bytes.size()})) return file.write(address.value, bytes);
    return fail(ErrorCode::invalid_argument, {"the values have changed while they were written"});
  };
  SLAB5_TRY(convert_all(start, write));
  return {};
}

Result<void> RankValues::write_in_place(Address address, const Region& part, WriteJoiner& out) {
  const WriteTransfer from = transfer();
  const std::size_t size = element_size();
  const auto convert = [&](const Runs& run) -> Result<void> {
    SLAB5_TRY_ASSIGN(const MutableBytes room,
                     out.room(address.value + run.offset * size, static_cast<std::size_t>(run.length * size)));
    return from.collect(room.data(), run.offset, run);
  };
  return part.for_each(one_by_one([&](const Runs& run) {
    if (const Bytes bytes = from.direct(run); !bytes.empty())
      return out.write(address.value + run.offset * size, bytes);
    return for_each_bounded(run, std::max<std::size_t>(1, out.capacity() / size), convert);
  }));
}

Result<void> for_each_bounded(const Runs& runs, std::uint64_t most, RunsVisitor visit) {
  const std::uint64_t runs_at_once = std::max<std::uint64_t>(1, most / runs.length);
  for (std::uint64_t first = 0; first < runs.count; first += runs_at_once) {
    const Runs start = runs.at(first);
    for (std::uint64_t done = 0; done < runs.length; done += most) {
      SLAB5_TRY(visit({start.offset + done, start.ordinal + done, std::min(most, runs.length - done),
                       std::min(runs_at_once, runs.count - first), runs.stride, runs.pitch}));
    }
  }
  return {};
}

}  // namespace slab5::internal
