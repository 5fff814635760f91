// One file that the ranks of an MPI communicator write together. docs/mpi.md is the manual.
//
// Calls are collective unless they say otherwise: every rank makes them in the same order, with the same arguments
// but for its own elements and selection. All ranks then get the same result. An error on one is an error on all, and
// ranks that make different calls get ErrorCode::invalid_argument. One thread at a time may use a communicator's files.
#pragma once

// Otherwise <mpi.h> brings in the C++ bindings that MPI 3 has dropped, and needs their library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <memory>
#include <optional>
#include <slab5/slab5.hpp>
#include <string>
#include <string_view>

namespace slab5::internal {
class SharedFile;
class Team;
}  // namespace slab5::internal

namespace slab5::mpi {

class Call;

/// slab5's own duplicate of a communicator, so that its messages never meet the program's. All files on one
/// communicator share it, and it may outlive the original.
class SLAB5_API Communicator {
 public:
  /// Collective the first time for each communicator.
  static Result<Communicator> of(MPI_Comm communicator);

  /// To duplicate or to ask about, and not to send on.
  [[nodiscard]] MPI_Comm native() const noexcept;
  /// As File::agree(), for a call on no open file.
  Result<void> agree(const Result<void>& own, const Call& call) const;

 private:
  friend class File;
  explicit Communicator(std::shared_ptr<internal::Team> team) noexcept : team_(std::move(team)) {}

  std::shared_ptr<internal::Team> team_;
};

/// The name of a collective call and a digest of its arguments, by which the ranks check that they make the same one.
class SLAB5_API Call {
 public:
  explicit Call(std::string_view name) { name_digest_ = describe(name).digest_; }

  /// Adds to what errors show, to the digest, or to both.
  Call& mention(std::string_view text);
  Call& describe(std::string_view text) { return mention(text).add_text(text); }
  Call& add_bytes(std::span<const std::byte> bytes);
  Call& add_text(std::string_view text) { return add_bytes(std::as_bytes(std::span(text))); }
  Call& add(std::uint64_t number);
  Call& add_shape(const Shape& shape);
  Call& add_type(const Datatype& type);
  /// Values for the file of `place`. Neither padding, pointers, nor what follows the terminator of a string count.
  Result<void> add_values(const slab5::Object& place, const ConstElements& values);

  [[nodiscard]] const std::string& description() const noexcept { return description_; }
  [[nodiscard]] std::uint64_t digest() const noexcept { return digest_; }
  [[nodiscard]] std::uint64_t name_digest() const noexcept { return name_digest_; }

 private:
  std::string description_;
  std::uint64_t digest_ = 0;
  std::uint64_t name_digest_ = 0;
};

class SLAB5_API Object {
 public:
  /// Handles are only copied, so none is ever empty.
  Object(const Object&) = default;
  Object& operator=(const Object&) = default;
  ~Object() = default;

  /// The object on this rank, for all of slab5's calls that read. Those are not collective, and see all that collective
  /// calls have written. Calls that would change the file fail with ErrorCode::read_only.
  [[nodiscard]] const slab5::Object& local() const noexcept { return object_; }

  /// Every rank gives the same value.
  template <class T>
  Result<void> set_attribute(std::string_view name, const T& value, const AttributeOptions& options = {}) const {
    detail::Written<T> written;
    const Staged staged = stage(written, value, true);
    return store_attribute(name, staged, options);
  }
  Result<void> remove_attribute(std::string_view name) const;

 protected:
  /// A C++ value as elements, or the reason why it has none.
  struct Staged {
    Result<void> status;
    Shape shape;
    ConstElements elements;
  };

  Object(std::shared_ptr<internal::SharedFile> file, slab5::Object object) noexcept
      : file_(std::move(file)), object_(std::move(object)) {}

  template <class T>
  static Staged stage(detail::Written<T>& written, const T& value, bool gives_type) {
    Result<void> status = written.stage(value);
    if (status && gives_type) status = written.fit_references();
    return {std::move(status), detail::shape_of<detail::Nest<T>>(value), written.elements()};
  }
  [[nodiscard]] const std::shared_ptr<internal::SharedFile>& shared_file() const noexcept { return file_; }

 private:
  Result<void> store_attribute(std::string_view name, const Staged& value, const AttributeOptions& options) const;

  std::shared_ptr<internal::SharedFile> file_;
  slab5::Object object_;
};

class SLAB5_API Dataset : public Object {
 public:
  [[nodiscard]] const slab5::Dataset& local() const noexcept { return dataset_; }

  /// These three are not collective.
  Result<Shape> shape() const { return dataset_.shape(); }
  template <class T>
  Result<T> read(const Selection& selection = {}, const TransferOptions& options = {}) const {
    return dataset_.read<T>(selection, options);
  }
  template <class Target>
  Result<void> read_into(Target&& target, const Selection& selection = {}, const TransferOptions& options = {}) const {
    return dataset_.read_into(std::forward<Target>(target), selection, options);
  }

  /// Each rank writes its own selection, which may be Selection::none(). An element that several ranks select gets the
  /// value of one of them.
  template <class T>
  Result<void> write(const T& values, const Selection& selection, const TransferOptions& options = {}) const {
    detail::Written<T> written;
    return write_staged(stage(written, values, false), selection, options, Mode::collective);
  }
  /// Not collective. It needs elements of a fixed size without filters, whose space is allocated. Other ranks see the
  /// values once they have synchronised with this one.
  template <class T>
  Result<void> write_independently(const T& values, const Selection& selection,
                                   const TransferOptions& options = {}) const {
    detail::Written<T> written;
    return write_staged(stage(written, values, false), selection, options, Mode::independent);
  }
  /// Puts each rank's slices, which may be none, after those of the ranks before it. Gives the position of this rank's
  /// first slice along the axis.
  template <class T>
  Result<std::uint64_t> append(const T& values, Overflow overflow = Overflow::error) const {
    detail::Written<T> written;
    return append_staged(stage(written, values, false), overflow);
  }

  /// The same three for a type that is known only at run time.
  Result<void> write_elements(const ConstElements& source, const Selection& selection,
                              const TransferOptions& options = {}) const;
  Result<void> write_elements_independently(const ConstElements& source, const Selection& selection,
                                            const TransferOptions& options = {}) const;
  Result<std::uint64_t> append_elements(const ConstElements& source, Overflow overflow = Overflow::error) const;

  Result<void> resize(const Shape& shape) const;
  /// Gives space to all elements within the extent, if they can be written independently. A new contiguous dataset has
  /// it already.
  Result<void> allocate() const;

 private:
  friend class Group;
  enum class Mode : bool { independent, collective };

  Dataset(std::shared_ptr<internal::SharedFile> file, const slab5::Dataset& dataset) noexcept
      : Object(std::move(file), dataset), dataset_(dataset) {}

  Result<void> write_staged(Staged values, const Selection& selection, const TransferOptions& options, Mode mode) const;
  Result<std::uint64_t> append_staged(Staged values, Overflow overflow) const;

  slab5::Dataset dataset_;
};

class SLAB5_API Group : public Object {
 public:
  [[nodiscard]] const slab5::Group& local() const noexcept { return group_; }

  /// These three are not collective. The last takes a local handle of this file.
  Result<Group> group(std::string_view path) const;
  Result<Dataset> dataset(std::string_view path) const;
  Result<Dataset> share(const slab5::Dataset& dataset) const;

  Result<Group> create_group(std::string_view path, const GroupOptions& options = {}) const;
  template <class Element>
  Result<Dataset> create_dataset(std::string_view path, const DatasetOptions& options) const {
    return create_dataset(path, Datatype::of<Element>(), options);
  }
  Result<Dataset> create_dataset(std::string_view path, const Datatype& type, const DatasetOptions& options) const;
  /// Creates a dataset from a value that is the same on every rank.
  template <class T>
  Result<Dataset> write(std::string_view path, const T& value, const DatasetOptions& options = {}) const {
    detail::Written<T> written;
    return write_staged(path, stage(written, value, true), options);
  }
  Result<void> remove(std::string_view path, const RemoveOptions& options = {}) const;

 protected:
  Group(std::shared_ptr<internal::SharedFile> file, const slab5::Group& group) noexcept
      : Object(std::move(file), group), group_(group) {}

 private:
  Result<void> check_shared(const slab5::Object& object) const;
  Result<Dataset> write_staged(std::string_view path, const Staged& value, const DatasetOptions& options) const;

  slab5::Group group_;
};

/// What File::run_edit() may do besides making, changing and removing objects, links and attributes.
struct EditScope {
  /// The dataset whose elements or shape may change.
  const slab5::Dataset* dataset = nullptr;
  /// Those of any dataset may.
  bool any_dataset = false;
  /// A dataset that the edit returns, and what it adds to `dataset`, get space as from Dataset::allocate().
  bool allocates = false;
};

class SLAB5_API File : public Group {
 public:
  /// As slab5::File's. Every rank must reach the file under the path that it has on rank 0. SWMR and drivers are
  /// errors, and `options.threads` is 1 unless it says more and MPI has at least MPI_THREAD_SERIALIZED. `hints` go to
  /// MPI-IO.
  static Result<File> create(MPI_Comm communicator, std::string_view path, const FileOptions& options = {},
                             MPI_Info hints = MPI_INFO_NULL);
  static Result<File> open(MPI_Comm communicator, std::string_view path, const FileOptions& options = {},
                           MPI_Info hints = MPI_INFO_NULL);
  static Result<File> create(const Communicator& communicator, std::string_view path, const FileOptions& options = {},
                             MPI_Info hints = MPI_INFO_NULL);
  static Result<File> open(const Communicator& communicator, std::string_view path, const FileOptions& options = {},
                           MPI_Info hints = MPI_INFO_NULL);

  [[nodiscard]] const slab5::File& local() const noexcept { return local_file_; }

  /// For any other change. Rank 0 alone runs `work(const slab5::File&)`, which returns a Result<void>, as a
  /// transaction, and the others then see what it has done. It must make no collective call. An exception passes on
  /// rank 0, and is an error on the others.
  template <class Work>
  Result<void> edit(Work&& work) const {
    detail::ExceptionGuard guard;
    return guard.finish(run_transaction([&] { return guard.run([&]() -> Result<void> { return work(local()); }); }));
  }
  /// What the collective calls are built of, for bindings. Rank 0 runs `work`, which must not throw, in no
  /// transaction. Each rank gets a handle of the object that it returns.
  using Edit = FunctionRef<Result<std::optional<slab5::Object>>()>;
  Result<std::optional<slab5::Object>> run_edit(const Call& call, const EditScope& scope, Edit work) const;

  /// Gives every rank the error of the lowest rank that has one. It is also a barrier.
  Result<void> agree(const Result<void>& own, const Call& call = Call("agree")) const;
  /// For bindings, whose caller has given an invalid id to a call that may have been meant for this file. It is not
  /// collective and does not wait. The other ranks' next collective call fails if it has the same name.
  void miss(const Call& call) const;

  /// One commit of all that any rank has written. Once it returns, the loss of any rank or of all loses none of that.
  Result<void> flush() const;
  /// Commits, and closes every handle of the file. It does so even if other ranks make another call, which then fails.
  /// Without it the last handle does this, or else MPI_Finalize().
  Result<void> close() const;

 private:
  explicit File(const std::shared_ptr<internal::SharedFile>& file) noexcept;

  Result<void> run_transaction(FunctionRef<Result<void>()> work) const;

  slab5::File local_file_;
};

}  // namespace slab5::mpi
