// Keeps what was costly to make, for programs that make the same call again and again.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <slab5/config.hpp>
#include <utility>

#include "capi/base/threads.hpp"

namespace slab5::capi {

/// A value displaces the last one whose hash has led to the same place. Any thread may use it.
template <class Value>
class Memo {
 public:
  using Kept = std::shared_ptr<const Value>;

  /// The kept value if it `fits`, or else what `make` gives. Neither runs under a lock.
  template <class Fits, class Make>
  static Kept find_or_make(std::size_t hash, Fits fits, Make make) {
    if constexpr (!internal::kFavoursSpeed) return make();
    // It is never destroyed, since the program's exit handlers may still make calls.
    static auto& places = *new std::array<Place, kPlaces>;
    Place& place = places[hash % kPlaces];
    std::unique_lock lock(place.mutex);
    Kept kept = place.kept;
    lock.unlock();
    if (kept != nullptr && fits(*kept)) return kept;
    Kept made = make();
    lock.lock();
    kept = std::exchange(place.kept, made);
    lock.unlock();
    return made;
  }

 private:
  /// A prime, so that all bits of a hash count.
  static constexpr std::size_t kPlaces = 61;

  struct Place {
    BriefMutex mutex;
    Kept kept;
  };
};

}  // namespace slab5::capi
