#include "capi/datatype/transfer.hpp"

#include <memory>
#include <optional>
#include <slab5/slab5.hpp>
#include <string>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"
#include "capi/datatype/transfer_plan.hpp"

namespace slab5::capi {
namespace {

/// Whether the elements that take part are the first of the buffer, in their order. Checks the selection.
bool lies_packed(const Transfer& transfer) {
  const Space* const space = transfer.space;
  if (space == nullptr) return true;
  const std::uint64_t count = space->selection.element_count(space->extent).value();
  if (count != transfer.count) {
    reject("src and dest dataspaces have different number of elements selected: " + std::to_string(count) +
           " in memory and " + std::to_string(transfer.count) + " in the file");
  }
  return count == space->extent.element_count() && space->selection.kind() != Selection::Kind::points;
}

/// A transfer that has been checked and planned.
class PlannedTransfer {
 public:
  PlannedTransfer(const Transfer& transfer, const Datatype& stored, const void* buffer, TransferDirection direction)
      : transfer_(transfer),
        // Only a read stores through it.
        buffer_(static_cast<std::byte*>(const_cast<void*>(buffer))),
        is_packed_(lies_packed(transfer)),
        buffer_size_(size_of_elements(is_packed_ ? transfer.count : transfer.space->extent.element_count(),
                                      transfer.type->size)),
        direction_(direction),
        type_(&stored) {
    if (!is_as_stored(*transfer.type, stored)) {
      plan_ = plan_transfer(transfer.type, stored, direction, transfer.settings);
      type_ = plan_ != nullptr ? &plan_->type : nullptr;
    }
    require(buffer != nullptr || transfer.count == 0, "buffer is a null pointer");
    if (!is_packed_ && !is_direct()) {
      runs_ = SelectedRuns::make(transfer.space->selection, transfer.space->extent).value();
    }
  }

  [[nodiscard]] bool is_empty() const { return transfer_.count == 0 || type_ == nullptr; }
  [[nodiscard]] bool is_direct() const { return plan_ == nullptr || !plan_->step; }
  [[nodiscard]] const Datatype& type() const { return *type_; }
  [[nodiscard]] std::size_t staged_size() const { return size_of_elements(transfer_.count, type().size()); }

  void read(ElementReader read_elements) const {
    if (is_direct()) return read_elements({type(), {buffer_, buffer_size_}}, direct_options()).value();
    const auto staged = std::make_unique_for_overwrite<std::byte[]>(staged_size());  // NOLINT(*-avoid-c-arrays)
    StepContext context{transfer_.settings, transfer_.place};
    read_elements({type(), {staged.get(), staged_size()}, &context.arena}, {.overflow = Overflow::clip}).value();
    run_step(staged.get(), 0, transfer_.count, context);
  }

  void read_batches(const Dataset& dataset, const Selection& selection) const {
    StepContext context{transfer_.settings, transfer_.place};
    std::uint64_t done = 0;
    const auto receive = [&](const Elements& batch) -> Result<void> {
      const std::size_t count = batch.bytes.size() / type().size();
      run_step(batch.bytes.data(), std::exchange(done, done + count), count, context);
      return {};
    };
    dataset.read_batches(type(), receive, selection, Overflow::clip).value();
  }

  void write(ElementWriter write_elements, StepContext& context) const {
    if (is_direct()) return write_elements({type(), {buffer_, buffer_size_}}, direct_options()).value();
    std::vector<std::byte> staged(staged_size());
    run_step(staged.data(), 0, transfer_.count, context);
    write_elements({type(), staged}, {.overflow = Overflow::clip}).value();
  }

 private:
  [[nodiscard]] TransferOptions direct_options() const {
    if (is_packed_) return {.overflow = Overflow::clip};
    return {.memory_shape = transfer_.space->extent.shape,
            .memory = transfer_.space->selection,
            .overflow = Overflow::clip};
  }

  /// Between packed elements in slab5's layout and those of the transfer from number `first` on.
  void run_step(std::byte* staged, std::uint64_t first, std::uint64_t count, StepContext& context) const {
    const std::size_t staged_stride = type().size();
    const std::size_t stride = transfer_.type->size;
    const auto run = [&](std::uint64_t offset, std::uint64_t elements) {
      const auto length = static_cast<std::size_t>(elements);
      std::byte* const own = buffer_ + offset * stride;
      plan_->step(direction_ == TransferDirection::read ? ElementRun{staged, staged_stride, own, stride, length}
                                                        : ElementRun{own, stride, staged, staged_stride, length},
                  context);
      staged += length * staged_stride;
    };
    if (!runs_) return run(first, count);
    for_each_run(*runs_, first, count, run);
  }

  const Transfer& transfer_;
  std::byte* buffer_;
  bool is_packed_;
  std::size_t buffer_size_;
  TransferDirection direction_;
  /// Null if no member moves.
  const Datatype* type_;
  std::shared_ptr<const TransferPlan> plan_;
  std::optional<SelectedRuns> runs_;
};

}  // namespace

void read_transfer(const Transfer& transfer, const Datatype& stored, void* buffer, ElementReader read) {
  const PlannedTransfer planned(transfer, stored, buffer, TransferDirection::read);
  if (!planned.is_empty()) planned.read(read);
}

void read_transfer(const Transfer& transfer, const Datatype& stored, void* buffer, const Dataset& dataset,
                   const Selection& selection) {
  constexpr std::size_t kMostStagedAtOnce = 256 * 1024;
  const PlannedTransfer planned(transfer, stored, buffer, TransferDirection::read);
  if (planned.is_empty()) return;
  // Their parts may be of any size.
  constexpr std::uint64_t kMostVariableAtOnce = 16;
  const bool may_be_large = planned.staged_size() > kMostStagedAtOnce ||
                            (transfer.count > kMostVariableAtOnce && planned.type().has_variable_parts());
  if (!planned.is_direct() && may_be_large) return planned.read_batches(dataset, selection);
  planned.read([&](const Elements& target, const TransferOptions& options) {
    return dataset.read_elements(target, selection, options);
  });
}

void write_transfer(const Transfer& transfer, const Datatype& stored, const void* buffer, ElementWriter write) {
  const PlannedTransfer planned(transfer, stored, buffer, TransferDirection::write);
  StepContext context{transfer.settings, transfer.place};
  if (!planned.is_empty()) planned.write(write, context);
}

Value value_of_element(const TypePtr& type, const void* element) {
  const Transfer transfer{type, 1};
  StepContext context{.settings = transfer.settings, .copies_parts = true};
  Value value;
  const auto keep = [&](const ConstElements& elements, const TransferOptions& /*options*/) -> Result<void> {
    value = Value(elements.type, elements.bytes, std::move(context.arena));
    return {};
  };
  PlannedTransfer(transfer, to_datatype(*type), element, TransferDirection::write).write(keep, context);
  return value;
}

void value_to_element(const Value& value, const TypePtr& type, void* element, const Object* place) {
  read_transfer({.type = type, .count = 1, .place = place}, value.elements().type, element,
                [&](const Elements& target, const TransferOptions& options) {
                  return value.read_elements(target, options.overflow);
                });
}

void reclaim(const Type& type, const Space& space, void* buffer, const TransferSettings& settings) {
  required(buffer, "buffer");
  const ElementStep step = reclaiming_step(type);
  if (!step) return;
  StepContext context{settings};
  const auto release = [&](std::uint64_t offset, std::uint64_t length) {
    std::byte* const elements = static_cast<std::byte*>(buffer) + offset * type.size;
    step({elements, type.size, elements, type.size, static_cast<std::size_t>(length)}, context);
  };
  if (space.selection.kind() == Selection::Kind::all) {
    size_of_elements(space.extent.element_count(), type.size);
    return release(0, space.extent.element_count());
  }
  const SelectedRuns runs = SelectedRuns::make(space.selection, space.extent).value();
  for_each_run(runs, 0, runs.size(), release);
}

}  // namespace slab5::capi
