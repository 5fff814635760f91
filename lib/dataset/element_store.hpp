// The interface of a dataset's layouts.
#pragma once

#include <slab5/dataset.hpp>

#include "lib/dataset/description.hpp"
#include "lib/dataset/transfer.hpp"

namespace slab5::internal {

class DatasetContext;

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
  Result<std::uint64_t> stored_size() const;
  /// The extents that hold or index the elements, without the header and the heap.
  Result<void> walk(ExtentVisitor visit) const;
  /// Every element that it keeps, in no useful order.
  Result<void> scan(ElementVisitor visit) const;
  [[nodiscard]] virtual bool is_external() const { return false; }
  /// Sets the options that only this layout knows.
  virtual Result<void> describe(DatasetOptions& /*options*/) const { return {}; }
  /// Brings the dataspace up to date, where that does not come from the header alone. It runs alone, but in no
  /// transaction, and also just after the store is opened.
  virtual Result<void> refresh() { return {}; }
  /// An error if refresh() could not find the extent. No transfer is then to be trusted, not even an empty one.
  virtual Result<void> status() const { return {}; }

#if SLAB5_WRITE
  virtual Result<void> write(const Region& region, const WriteTransfer& transfer) = 0;
  /// Whether a write may change stored values in a way that a roll-back does not undo. Then all its values must be
  /// range-checked first.
  [[nodiscard]] virtual bool overwrites_values() const { return true; }
  /// Follows the description's shape, which was `old_shape`. `overwritten` says that a write of all that it exposes
  /// comes next.
  virtual Result<void> resize(const Shape& old_shape, bool overwritten);
  /// Frees what the dataset takes besides its header and its elements' heap objects: by default, what walk() reports.
  virtual Result<void> destroy();
  /// Runs after each transaction that edited it. If that was rolled back, it puts its own state back too.
  virtual void end_edit(bool /*finished*/) {}
#endif

 protected:
  /// Both must outlive it.
  ElementStore(DatasetContext& context, DatasetDescription& description)
      : context_(context), description_(description) {}

  DatasetContext& context_;
  DatasetDescription& description_;
};

/// How stored_size(), walk() and scan() reach a store. As virtual functions they would be linked into every program
/// that only transfers elements.
struct StoreSurveys {
  Result<std::uint64_t> (*measure)(const ElementStore&);
  Result<void> (*visit_extents)(const ElementStore&, ExtentVisitor);
  Result<void> (*visit_elements)(const ElementStore&, ElementVisitor);

  template <class Store>
  static constexpr StoreSurveys of() {
    return {[](const ElementStore& store) { return static_cast<const Store&>(store).measure(); },
            [](const ElementStore& store, ExtentVisitor visit) {
              return static_cast<const Store&>(store).visit_extents(visit);
            },
            [](const ElementStore& store, ElementVisitor visit) {
              return static_cast<const Store&>(store).visit_elements(visit);
            }};
  }
};

}  // namespace slab5::internal
