// Where the tests find the files of testdata/.
#pragma once

#include <string>
#include <string_view>

namespace slab5::test {

inline std::string testdata(std::string_view name) { return std::string(SLAB5_TESTDATA "/").append(name); }

}  // namespace slab5::test
