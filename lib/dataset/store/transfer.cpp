#include "lib/dataset/store/transfer.hpp"

#include <cstring>
#include <slab5/detail/pieces.hpp>

#include "format/base/count.hpp"
#include "lib/convert/copy_strided.hpp"
#include "lib/dataset/store/growing_target.hpp"

namespace slab5::internal {
namespace {

/// Short runs pass through a stage of this size, so that the converter and the placement see long ones.
using TransferStage = std::array<std::byte, 1024>;

/// For a count of bytes or elements that memory is known to hold.
constexpr std::size_t in_memory(std::uint64_t count) { return static_cast<std::size_t>(count); }

/// How many of the runs go through the stage at once, or 0 if that gains nothing.
std::size_t staged_runs(const Runs& runs, std::size_t element_size) {
  if (!kFavoursSpeed) return 0;
  const std::size_t fitting = sizeof(TransferStage) / in_memory(runs.length * element_size);
  return runs.count > 1 && runs.pitch == runs.length && fitting >= 4 ? fitting : 0;
}

/// Where the caller's buffer has the runs, if they can be moved with one look at its placement.
std::optional<Runs> places_in_one_step(const Placement& placement, const Runs& runs, const Converter& converter,
                                       std::size_t staged) {
  const bool suits = converter.is_identity() || (staged == 0 && !converter.needs_context());
  return kFavoursSpeed && suits ? placement.places_of(runs) : std::nullopt;
}

/// Each side's runs lie its step apart, in bytes.
inline Result<void> convert_runs(const Converter& converter, ConversionContext& context, const Runs& runs,
                                 const std::byte* from, std::size_t from_step, std::byte* to, std::size_t to_step) {
  if (converter.is_identity()) {
    copy_strided(to, to_step, from, from_step, in_memory(runs.length * converter.source_size()), in_memory(runs.count));
    return {};
  }
  for (std::size_t at = 0; at < runs.count; ++at) {
    SLAB5_TRY(converter.convert(from + at * from_step, to + at * to_step, in_memory(runs.length), &context));
  }
  return {};
}

/// Gives `visit` room for as many of `count` elements at a time as stay in the cache, and the number of the first.
Result<void> through_stage(Budget& budget, std::size_t count, std::size_t size,
                           FunctionRef<Result<void>(std::size_t first, MutableBytes room)> visit) {
  if (count * size <= sizeof(TransferStage)) {
    TransferStage stage;
    return visit(0, {stage.data(), count * size});
  }
  const std::size_t most = std::clamp<std::size_t>(budget.share(share::kPieceStage) / size, 1, count);
  SLAB5_TRY_BIND(auto&& stage, Buffer<>::make(budget, most * size));
  for (std::size_t first = 0; first < count; first += most) {
    SLAB5_TRY(visit(first, stage.span().first(std::min(most, count - first) * size)));
  }
  return {};
}

inline Result<void> for_each_in_any_order(const Region& region, RunsVisitor visit) {
  return region.repeats_rows() ? region.for_each_repeated(unlimited, visit) : region.for_each(visit);
}

}  // namespace

Result<void> check_buffer_size(std::size_t bytes, const Datatype& type, std::uint64_t count, const char* wanted_by) {
  if (bytes == checked_multiply(count, type.size())) return {};
  if (bytes % type.size() != 0) {
    return fail(ErrorCode::invalid_argument,
                {"a buffer of ", bytes, " bytes holds no whole elements of ", type.size()});
  }
  return fail(ErrorCode::invalid_argument,
              {"the buffer has ", Count{bytes / type.size(), "element"}, ", but ", wanted_by, " has ", count});
}

void repeat_element(Bytes element, MutableBytes target) {
  if (element.empty()) return std::fill(target.begin(), target.end(), std::byte{0});
  copy_bytes(element.first(std::min(element.size(), target.size())), target.data());
  for (std::size_t done = element.size(); done < target.size(); done += std::min(done, target.size() - done)) {
    copy_bytes(target.first(std::min(done, target.size() - done)), target.data() + done);
  }
}

inline std::byte* ReadTransfer::buffer_for(const Runs& runs) const {
  if (!is_growing()) return destination_.elements.bytes.data();
  const std::uint64_t end = destination_.placement.packed_offset(runs.at(runs.count - 1).ordinal) + runs.length;
  return destination_.growing->reach(in_memory(end * converter_.target_size()));
}

MutableBytes ReadTransfer::direct(const Runs& run) const {
  if (!converter_.is_identity() || !destination_.placement.is_packed() || is_in_pieces()) return {};
  return {buffer_for(run) + destination_.placement.packed_offset(run.ordinal) * stored_size(),
          in_memory(run.length * stored_size())};
}

MutableBytes ReadTransfer::nearly_direct(const Runs& run) const {
  if (!is_in_pieces() || destination_.pieces->in_place == nullptr || !converter_.is_identity() ||
      !destination_.placement.is_packed())
    return {};
  return {destination_.pieces->in_place + destination_.placement.packed_offset(run.ordinal) * stored_size(),
          in_memory(run.length * stored_size())};
}

bool ReadTransfer::is_striped() const { return is_in_pieces() && destination_.pieces->stripe != 0; }

Result<void> ReadTransfer::put_piece(const std::byte* stored, const Runs& place) const {
  const std::size_t size = converter_.target_size();
  const std::size_t offset = in_memory(place.offset * size);
  if (converter_.is_identity())
    return destination_.pieces->move(offset, {stored, in_memory(place.length * size)}), Result<void>();
  const auto convert = [&](std::size_t first, MutableBytes room) -> Result<void> {
    Result<void> converted =
        converter_.convert(stored + first * stored_size(), room.data(), room.size() / size, &context_);
    // What is in place already must be mended even after a failure.
    if (converted || destination_.pieces->in_place != nullptr) destination_.pieces->move(offset + first * size, room);
    return converted;
  };
  if (std::byte* const in_place = destination_.pieces->in_place)
    return convert(0, {in_place + offset, in_memory(place.length * size)});
  return through_stage(context_.space().budget(), in_memory(place.length), size, convert);
}

Result<void> ReadTransfer::put(const std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const {
  const std::size_t size = stored_size();
  const std::size_t memory_size = converter_.target_size();
  return destination_.placement.for_each(ordinal, count, [&](const Runs& places) -> Result<void> {
    if (is_in_pieces()) {
      return one_by_one([&](const Runs& place) { return put_piece(stored + (place.ordinal - ordinal) * size, place); })(
          places);
    }
    const std::byte* const from = stored + (places.ordinal - ordinal) * size;
    std::byte* const to = buffer_for(places) + places.offset * memory_size;
    return convert_runs(converter_, context_, places, from, in_memory(places.pitch * size), to,
                        in_memory(places.stride * memory_size));
  });
}

Result<void> ReadTransfer::deliver(const std::byte* array, std::uint64_t origin, const Runs& runs) const {
  const std::size_t size = stored_size();
  const std::byte* const from = array + (runs.offset - origin) * size;
  const std::size_t step = in_memory(runs.stride * size);
  const std::size_t run_size = in_memory(runs.length * size);
  if (const MutableBytes to = direct(runs); !to.empty()) {
    copy_strided(to.data(), in_memory(runs.pitch * size), from, step, run_size, in_memory(runs.count));
    return {};
  }
  const std::size_t staged = staged_runs(runs, size);
  if (const std::optional<Runs> places =
          is_in_pieces() ? std::nullopt : places_in_one_step(destination_.placement, runs, converter_, staged)) {
    const std::size_t memory_size = converter_.target_size();
    return convert_runs(converter_, context_, runs, from, step, buffer_for(runs) + places->offset * memory_size,
                        in_memory(places->stride * memory_size));
  }
  TransferStage stage;
  for (std::size_t at = 0; at < runs.count;) {
    const std::size_t count = std::clamp<std::size_t>(staged, 1, in_memory(runs.count - at));
    if (staged != 0) copy_strided(stage.data(), run_size, from + at * step, step, run_size, count);
    SLAB5_TRY(put(staged != 0 ? stage.data() : from + at * step, runs.at(at).ordinal, count * runs.length));
    at += count;
  }
  return {};
}

Result<void> ReadTransfer::deliver(const std::byte* array, std::uint64_t origin, const Region& region) const {
  if (kFavoursSpeed && !region.listed_runs().empty() && is_copy() && destination_.placement.is_packed()) {
    const std::size_t size = stored_size();
    for (const Run& run : region.listed_runs()) {
      std::memcpy(destination_.elements.bytes.data() + destination_.placement.packed_offset(run.ordinal) * size,
                  array + (run.offset - origin) * size, in_memory(run.length * size));
    }
    return {};
  }
  return for_each_in_any_order(region, [&](const Runs& runs) { return deliver(array, origin, runs); });
}

Result<void> ReadTransfer::fill(Bytes element, const Region& region) const {
  const std::uint64_t stock = std::clamp<std::uint64_t>(4 * kKiB / stored_size(), 1, region.size());
  SLAB5_TRY_BIND(auto&& copies, Buffer<>::make(context_.space().budget(), stock * stored_size()));
  repeat_element(element, copies.span());
  return region.for_each([&](const Runs& runs) -> Result<void> {
    // Every run starts at the first of the copies.
    for (std::uint64_t done = 0; done < runs.length; done += stock) {
      const std::uint64_t length = std::min(stock, runs.length - done);
      SLAB5_TRY(deliver(copies.data(), 0, Runs{0, runs.ordinal + done, length, runs.count, 0, runs.pitch}));
    }
    return {};
  });
}

#if SLAB5_WRITE

Bytes WriteTransfer::direct(const Runs& run) const {
  if (!converter_.is_identity() || !source_.placement.is_packed() || is_in_pieces()) return {};
  return source_.elements.bytes.subspan(in_memory(source_.placement.packed_offset(run.ordinal) * stored_size()),
                                        in_memory(run.length * stored_size()));
}

Result<void> WriteTransfer::get_piece(std::byte* stored, const Runs& place) const {
  const std::size_t size = converter_.source_size();
  const std::size_t offset = in_memory(place.offset * size);
  if (converter_.is_identity())
    return source_.pieces->move(offset, {stored, in_memory(place.length * size)}), Result<void>();
  return through_stage(
      context_.space().budget(), in_memory(place.length), size, [&](std::size_t first, MutableBytes room) {
        source_.pieces->move(offset + first * size, room);
        if (stored == nullptr) return converter_.check(room.data(), room.size() / size);
        return converter_.convert(room.data(), stored + first * stored_size(), room.size() / size, &context_);
      });
}

Result<void> WriteTransfer::check(const Region& region) const {
  if (!converter_.can_overflow()) return {};
  const auto check_places = [&](const Runs& places) -> Result<void> {
    if (is_in_pieces()) return one_by_one([&](const Runs& place) { return get_piece(nullptr, place); })(places);
    for (std::uint64_t at = 0; at < places.count; ++at) {
      const std::byte* const from = source_.elements.bytes.data() + places.at(at).offset * converter_.source_size();
      SLAB5_TRY(converter_.check(from, in_memory(places.length)));
    }
    return {};
  };
  return region.for_each([&](Runs runs) -> Result<void> {
    if (runs.pitch == runs.length) runs = {runs.offset, runs.ordinal, runs.length * runs.count};
    for (std::uint64_t at = 0; at < runs.count; ++at) {
      SLAB5_TRY(source_.placement.for_each(runs.at(at).ordinal, runs.length, check_places));
    }
    return {};
  });
}

Result<void> WriteTransfer::get(std::byte* stored, std::uint64_t ordinal, std::uint64_t count) const {
  const std::size_t size = stored_size();
  const std::size_t memory_size = converter_.source_size();
  if (converter_.needs_context() && mode_.frees) {
    SLAB5_TRY(converter_.release_overwritten(stored, in_memory(count), context_));
  }
  return source_.placement.for_each(ordinal, count, [&](const Runs& places) -> Result<void> {
    if (is_in_pieces()) {
      return one_by_one([&](const Runs& place) { return get_piece(stored + (place.ordinal - ordinal) * size, place); })(
          places);
    }
    const std::byte* const from = source_.elements.bytes.data() + places.offset * memory_size;
    std::byte* const to = stored + (places.ordinal - ordinal) * size;
    return convert_runs(converter_, context_, places, from, in_memory(places.stride * memory_size), to,
                        in_memory(places.pitch * size));
  });
}

Result<void> WriteTransfer::collect(std::byte* array, std::uint64_t origin, const Runs& runs) const {
  const std::size_t size = stored_size();
  std::byte* const to = array + (runs.offset - origin) * size;
  const std::size_t step = in_memory(runs.stride * size);
  const std::size_t run_size = in_memory(runs.length * size);
  if (const Bytes from = direct(runs); !from.empty()) {
    copy_strided(to, step, from.data(), in_memory(runs.pitch * size), run_size, in_memory(runs.count));
    return {};
  }
  const std::size_t staged = staged_runs(runs, size);
  if (const std::optional<Runs> places =
          is_in_pieces() ? std::nullopt : places_in_one_step(source_.placement, runs, converter_, staged)) {
    const std::size_t memory_size = converter_.source_size();
    return convert_runs(converter_, context_, runs, source_.elements.bytes.data() + places->offset * memory_size,
                        in_memory(places->stride * memory_size), to, step);
  }
  TransferStage stage;
  for (std::size_t at = 0; at < runs.count;) {
    const std::size_t count = std::clamp<std::size_t>(staged, 1, in_memory(runs.count - at));
    std::byte* const first = to + at * step;
    if (staged != 0 && needs_old_elements()) copy_strided(stage.data(), run_size, first, step, run_size, count);
    SLAB5_TRY(get(staged != 0 ? stage.data() : first, runs.at(at).ordinal, count * runs.length));
    if (staged != 0) copy_strided(first, step, stage.data(), run_size, run_size, count);
    at += count;
  }
  return {};
}

Result<void> WriteTransfer::collect(std::byte* array, std::uint64_t origin, const Region& region) const {
  return for_each_in_any_order(region, [&](const Runs& runs) { return collect(array, origin, runs); });
}

Result<void> WriteTransfer::collect(std::byte* array, const Region& region, Buffer<GlobalHeapId>& overwritten) const {
  context_.deferred_releases = &overwritten;
  Result<void> collected = collect(array, 0, region);
  context_.deferred_releases = nullptr;
  return collected;
}

#endif

}  // namespace slab5::internal
