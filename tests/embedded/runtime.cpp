// libstdc++ throws where memory runs out, which would link its exception machinery into a program that has no use
// for it. These stop instead.
#include <cstdlib>
#include <memory>
#include <new>

void* operator new(std::size_t size) {
  void* const memory = std::malloc(size);
  if (memory == nullptr) std::abort();
  return memory;
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

extern "C" [[gnu::used]] void __cxa_pure_virtual() { std::abort(); }

namespace std {

[[gnu::used]] void __throw_bad_alloc() { abort(); }
[[gnu::used]] void __throw_bad_array_new_length() { abort(); }
[[gnu::used]] void __throw_length_error(const char* /*text*/) { abort(); }
[[gnu::used]] void __throw_logic_error(const char* /*text*/) { abort(); }
[[gnu::used]] void __throw_out_of_range_fmt(const char* /*format*/, ...) { abort(); }

// libstdc++ keeps these two beside code that throws.
const nothrow_t nothrow{};
bool _Sp_make_shared_tag::_S_eq(const type_info& /*type*/) noexcept { return false; }

}  // namespace std
