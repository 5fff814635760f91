// The interface of a dataset's layouts.
#pragma once

#include <slab5/dataset_types.hpp>
#include <vector>

#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/description.hpp"
#include "lib/dataset/store/kept_array.hpp"
#include "lib/dataset/store/transfer.hpp"
#include "lib/select/rectangle.hpp"
#include "lib/storage/undo_log.hpp"

namespace slab5::internal {

/// Sees whole elements in stored form.
using ElementVisitor = FunctionRef<Result<void>(Bytes)>;

/// Keeps one dataset's elements. Its const calls are safe from many threads; the others run alone, in a transaction.
/// Regions are never empty, and lie within the dataset. Their extent may be smaller than its own, if it has grown.
class ElementStore {
 public:
  ElementStore(const ElementStore&) = delete;
  ElementStore& operator=(const ElementStore&) = delete;
  virtual ~ElementStore() = default;

  virtual Result<void> read(const Region& region, const ReadTransfer& transfer) const = 0;
#if SLAB5_FAVOURS_SPEED
  /// A short cut for read(). After false it may have delivered some of the elements.
  virtual Result<bool> read_rectangle(const Rectangle& /*rectangle*/, const ReadTransfer& /*transfer*/) const {
    return false;
  }
  [[nodiscard]] KeptArray& kept() const { return kept_; }
#endif
  virtual Result<std::uint64_t> stored_size() const { return std::uint64_t{0}; }
  /// The extents that hold or index the elements, without the header and the heap.
  virtual Result<void> walk(ExtentVisitor /*visit*/) const { return {}; }
  /// Every element that it keeps, in no useful order.
  virtual Result<void> scan(ElementVisitor /*visit*/) const { return {}; }
  [[nodiscard]] virtual bool is_external() const { return false; }
  /// For a layout whose elements are allocated all at once: whether they have been.
  [[nodiscard]] bool is_allocated() const;
  /// Sets the options that only this layout knows.
  virtual Result<void> describe(DatasetOptions& /*options*/) const { return {}; }
  /// Brings the dataspace up to date, where that does not come from the header alone. It runs alone, but in no
  /// transaction, and also just after the store is opened.
  virtual Result<void> refresh() { return {}; }
  /// An error if refresh() could not find the extent. No transfer is then to be trusted, not even an empty one.
  virtual Result<void> status() const { return {}; }
  /// Adds an error for each dataset that should hold some of the elements and does not.
  virtual Result<void> list_missing(std::vector<Error>& /*errors*/) const { return {}; }

#if SLAB5_WRITE
  virtual Result<void> write(const Region& region, const WriteTransfer& transfer) = 0;
#if SLAB5_FAVOURS_SPEED
  /// A short cut for write() between calls, if the elements can join others that wait in memory. Else false, and
  /// nothing has changed. The transfer must not be able to fail.
  virtual bool write_in_memory(const Rectangle& /*rectangle*/, const WriteTransfer& /*transfer*/) { return false; }
#endif
  /// Whether a write may change stored values in a way that a roll-back does not undo. Then all its values must be
  /// range-checked first.
  [[nodiscard]] virtual bool overwrites_values() const { return true; }
  /// Follows the description's shape, which was `old_shape`. `overwritten` says that a write of all that it exposes
  /// comes next.
  virtual Result<void> resize(const Shape& old_shape, bool overwritten);
  /// Before the header gets a new shape: makes the elements durable that no commit covers.
  virtual Result<void> sync() { return {}; }
  /// Frees what the dataset takes besides its header and its elements' heap objects: by default, what walk() reports.
  virtual Result<void> destroy();

  /// From now to the end of the running call, what the dataset changes in memory goes into the undo log.
  void start_logging() {
#if SLAB5_FAVOURS_SPEED
    kept_.forget();
#endif
    logged_call_ = undo().serial();
  }
  [[nodiscard]] bool is_logging() const { return logged_call_ == undo().serial(); }
  /// These two are UndoLog's, and do nothing unless it is_logging().
  template <class Action>
  Result<void> on_roll_back(Action action) const {
    return is_logging() ? undo().on_roll_back(std::move(action)) : Result<void>();
  }
  template <class T>
  Result<void> save_value(T& value) const {
    return is_logging() ? undo().save_value(value) : Result<void>();
  }
#endif

 protected:
  /// Both must outlive it.
  ElementStore(DatasetContext& context, DatasetDescription& description)
      : context_(context), description_(description) {}

  /// Notes a read of `count` unfiltered elements with this hull, `times` over, which the KeptArray would have spared.
  void note_scattered_read(std::uint64_t count, const Hull& hull, std::uint64_t times = 1) const;

  DatasetContext& context_;
  DatasetDescription& description_;
#if SLAB5_FAVOURS_SPEED
  mutable KeptArray kept_{context_, description_};
#endif

#if SLAB5_WRITE
  [[nodiscard]] UndoLog& undo() const { return context_.storage().editor().undo(); }

 private:
  std::uint64_t logged_call_ = 0;
#endif
};

}  // namespace slab5::internal
