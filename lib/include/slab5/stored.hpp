// The trait that makes a type of your own an element, and its use for std::chrono.
#pragma once

#include <cstdint>
#include <slab5/datatype.hpp>
#include <type_traits>

namespace slab5 {

/// Specialise this to store a type as another element. It then serves wherever an element does.
///
///     template <>
///     struct slab5::Stored<Metres> {
///       static double store(const Metres& length);  // It may return any element.
///       static Metres load(double value);           // Only reading needs it. Both may throw.
///       // If both types have the same bytes, so that containers need no copy.
///       static constexpr bool same_bytes = true;
///       // If the bytes that store() returns mean something else than their C++ type says. The sizes must be equal.
///       static slab5::Result<slab5::Datatype> datatype();
///     };
template <class T>
struct Stored {};

namespace detail {

/// These two are std::chrono's, without its header, which is slow to compile.
template <class T>
concept Duration = std::is_arithmetic_v<typename T::rep> && requires(T time) {
  T::period::den, T::zero(), time.count();
};
template <class T>
concept TimePoint = Duration<typename T::duration> && requires(T time) {
  time.time_since_epoch();
};

/// The type of a `count` of `numerator / denominator` seconds. It always tells the unit, so that no read takes one unit
/// for another. A date counts from 1970.
SLAB5_API Result<Datatype> time_type(const Datatype& count, std::int64_t numerator, std::int64_t denominator,
                                     bool is_date);

template <class Time, bool IsDate>
struct StoredCount {
  using Count = typename Time::rep;
  static constexpr bool is_int64 = std::is_integral_v<Count> && std::is_signed_v<Count> && sizeof(Count) == 8;
  static constexpr bool same_bytes = !is_int64 || native_order == ByteOrder::little;

  /// NumPy's types are opaque to HDF5, so nothing would convert their byte order. They are little-endian on any host.
  static Count reorder(Count count) {
    if constexpr (!same_bytes) return static_cast<Count>(__builtin_bswap64(static_cast<std::uint64_t>(count)));
    return count;
  }
  static Result<Datatype> datatype() {
    return time_type(Datatype::of<Count>(), Time::period::num, Time::period::den, IsDate);
  }
};

template <class Clock>
concept SystemClock = requires {
  Clock::from_time_t(0);
};

}  // namespace detail

template <detail::Duration T>
struct Stored<T> : detail::StoredCount<T, false> {
  static typename T::rep store(T time) { return Stored::reorder(time.count()); }
  static T load(typename T::rep count) { return T(Stored::reorder(count)); }
};

/// Only the system clock counts from 1970. Another's time is stored as the duration since its own start.
template <detail::TimePoint T>
struct Stored<T> : detail::StoredCount<typename T::duration, detail::SystemClock<typename T::clock>> {
  static typename T::rep store(T time) { return Stored::reorder(time.time_since_epoch().count()); }
  static T load(typename T::rep count) { return T(typename T::duration(Stored::reorder(count))); }
};

}  // namespace slab5
