// Keeps the memory of a model, which stands for hardware, out of the MemoryBlock that a test is measuring.
#pragma once

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

namespace slab5::test {

/// Bytes from malloc(). Without optimisation it is also many times as fast as a vector.
class Cells {
 public:
  Cells() = default;
  Cells(const Cells& other) { write(0, other.data_, other.size_); }
  Cells& operator=(Cells other) {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Cells() { std::free(data_); }

  [[nodiscard]] const std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  void resize(std::size_t size, int fill = 0) {
    if (size == size_) return;
    void* const moved = std::realloc(data_, size + 1);
    if (moved == nullptr) std::abort();
    data_ = static_cast<std::byte*>(moved);
    if (size > size_) std::memset(data_ + size_, fill, size - size_);
    size_ = size;
  }
  void write(std::size_t offset, const void* bytes, std::size_t count) {
    if (count == 0) return;
    if (offset + count > size_) resize(offset + count);
    std::memcpy(data_ + offset, bytes, count);
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class T>
struct Malloc {
  using value_type = T;

  Malloc() = default;
  template <class Other>
  explicit Malloc(const Malloc<Other>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(std::malloc(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const Malloc&) const = default;
};

/// The names must be short enough to need no memory of their own.
template <class T>
using ByName = std::map<std::string, T, std::less<>, Malloc<std::pair<const std::string, T>>>;

}  // namespace slab5::test
