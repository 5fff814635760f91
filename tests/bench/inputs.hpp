// Inputs that are made when a workload first needs them, so that a run of a few workloads starts quickly.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace slab5::bench {

template <class T>
class Lazy {
 public:
  explicit Lazy(std::function<T()> make) : state_(std::make_shared<State>(State{std::move(make), {}})) {}

  T& operator*() const { return state_->value ? *state_->value : state_->value.emplace(state_->make()); }
  T* operator->() const { return &**this; }

 private:
  struct State {
    std::function<T()> make;
    std::optional<T> value;
  };
  std::shared_ptr<State> state_;
};

template <class T>
using Values = Lazy<std::vector<T>>;

/// `element(0)`, `element(1)` and so on.
template <class Make>
auto values_of(std::size_t count, Make element) {
  using T = decltype(element(0));
  return Values<T>([=]() mutable {
    std::vector<T> made;
    for (made.reserve(count); made.size() < count;) made.push_back(element(made.size()));
    return made;
  });
}

/// A number that looks random, and is the same in each run.
inline std::uint64_t scrambled(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  return (number ^ number >> 29U) * 0xBF58476D1CE4E5B9 >> 32U;
}

inline std::string label_at(std::size_t at) { return "id-" + std::to_string(scrambled(at) >> at % 24); }

/// The elements of a smooth field with noise, kept to 1/64, in rows of `width`.
inline auto smooth_field(std::size_t width) {
  return [=, random = std::mt19937(1), noise = std::normal_distribution<float>(0, 0.05F)](std::size_t at) mutable {
    const std::size_t row = at / width;
    const float wave = std::sin(static_cast<float>(row) / 300) * std::cos(static_cast<float>(at % width) / 200);
    return std::round(64 * (280 + 20 * wave + noise(random))) / 64;
  };
}

/// The pixels of a detector that counts a few photons in each.
inline auto photon_counts() {
  return [random = std::mt19937(3), photons = std::poisson_distribution<int>(3)](std::size_t) mutable {
    return static_cast<std::uint16_t>(photons(random));
  };
}

}  // namespace slab5::bench
