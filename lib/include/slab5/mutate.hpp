// A structure-aware mutator, for fuzzing any HDF5 parser.
#pragma once

#include <slab5/inspect.hpp>

namespace slab5 {

struct Mutation {
  MappedStructure structure{};
  Field field{};
  /// The at most eight bytes that have changed: all of the field, or one word of a long one.
  Address address{};
  std::uint32_t size = 0;
  /// Those bytes as a little-endian number.
  std::uint64_t old_value = 0;
  std::uint64_t new_value = 0;
};

/// Changes one field of one structure of a file's image, and repairs the checksums, so that a parser gets as far as
/// the field. The same image and seed give the same result. The image may be damaged already; if its superblock cannot
/// be read, that is the error, and nothing changes.
SLAB5_API Result<Mutation> mutate(std::span<std::byte> image, std::uint64_t seed);

/// Makes the checksum of every structure that can be reached match its bytes, after changes of the caller's own.
SLAB5_API Result<void> repair_checksums(std::span<std::byte> image);

/// libFuzzer's LLVMFuzzerMutate.
using ByteMutator = std::size_t (*)(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// The whole body of an LLVMFuzzerCustomMutator. It mostly calls mutate(), and otherwise `mutate_bytes` and then
/// repair_checksums(). Returns the new size.
SLAB5_API std::size_t mutate_for_fuzzer(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed,
                                        ByteMutator mutate_bytes);

}  // namespace slab5
