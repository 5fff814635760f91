// libstdc++ throws where memory runs out, which would link its exception machinery into a program that has no use
// for it. These stop instead.
#include <cstdlib>
#include <memory>
#include <new>
#include <slab5/memory_block.hpp>

SLAB5_DEFINE_OPERATOR_NEW;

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
