// How readers say what they will need, so that a distant file is read in few round trips.
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>
#include <slab5/structure.hpp>

namespace slab5::internal {

/// None of these calls changes what a read returns. They are thread-safe.
class Prefetcher {
 public:
  enum class Content : std::uint8_t {
    metadata,  ///< The bytes around it are fetched too, so its size need not be known.
    exact,
  };

  /// These bytes will be fetched together with the next ones that a read has to wait for. Any range may be named.
  virtual void expect(Address address, std::uint64_t size, Content content = Content::metadata) = 0;
  /// Whether they are in memory, or on their way.
  [[nodiscard]] virtual bool has(Address address, std::uint64_t size) = 0;
  /// How many bytes may be fetched ahead of their use without displacing each other.
  [[nodiscard]] virtual std::size_t room() const = 0;

  using Task = FunctionRef<Result<void>(std::size_t index)>;
  /// Runs each task as a trial, in which a read of bytes that are not in memory fails and expects them. It then fetches
  /// all that is expected and runs those tasks again, until none is left or room() is used up. So tasks that each
  /// follow a chain of pointers cost as many round trips as the longest chain.
  ///
  /// A task may raise `count`. It must keep nothing that it has concluded from a failure, and its errors are ignored;
  /// the result is the driver's. Up to `spare` bytes that nobody expects may be fetched to save requests.
  virtual Result<void> try_together(const std::size_t& count, Task task, std::uint64_t spare = 0) = 0;

 protected:
  ~Prefetcher() = default;
};

}  // namespace slab5::internal
