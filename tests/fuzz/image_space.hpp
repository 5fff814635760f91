// A fuzzer's input as the address space of the format library alone.
#pragma once

#include "format/superblock/extension.hpp"
#include "format/superblock/superblock.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::fuzz {

using namespace internal;

/// Takes its sizes from the image's superblock if it has one, and makes every checksum right as it loads.
class ImageSpace final : public test::MemorySpace {
 public:
  explicit ImageSpace(Bytes file) {
    const std::size_t start = as_text(file).find(kFileSignature);
    file = file.subspan(start == std::string_view::npos ? 0 : start);
    image().assign(file.begin(), file.end());
    context_.limits.chunk_size = kMiB;
    context_.verifies_checksums = false;
    Cursor prefix(image(), context_, Structure::superblock, {0});
    const Result<Superblock> sized = decode_superblock_prefix(prefix);
    if (!sized) return;
    context_.sizes = sized->sizes;
    Cursor whole(image(), context_, Structure::superblock, {0});
    const Result<Superblock> superblock = decode_superblock(whole);
    if (!superblock) return;
    parameters_ = {superblock->format(), superblock->group_leaf_k, superblock->group_internal_k,
                   superblock->chunk_internal_k};
    if (superblock->extension.defined()) std::ignore = read_extension(*this, superblock->extension, parameters_);
  }

  /// The first few places that have these bytes.
  std::vector<Address> find(std::string_view signature) {
    constexpr std::size_t kMostPlaces = 8;
    const std::string_view text = as_text(image());
    std::vector<Address> places;
    for (std::size_t at = text.find(signature); at != std::string_view::npos && places.size() < kMostPlaces;
         at = text.find(signature, at + 1)) {
      places.push_back({at});
    }
    return places;
  }

  /// Version 1 has no signature, but mostly a link count of 1 after its version and its number of messages.
  std::vector<Address> find_headers() {
    std::vector<Address> places = find("OHDR");
    const std::vector<std::byte>& bytes = image();
    for (std::size_t at = 0; at + 8 <= bytes.size() && places.size() < 16; ++at) {
      if (bytes[at] != std::byte{1} || bytes[at + 2] == std::byte{0}) continue;
      if ((internal::load<std::uint64_t>(&bytes[at]) & 0xFFFFFFFFFF00FFFF) == 0x100000001) places.push_back({at});
    }
    return places;
  }

  using MemorySpace::load;
  Result<Block> load(const Extent& extent) override {
    SLAB5_TRY(check_bounds(extent));
    if (fits_within(extent.checksum.offset, Checksum::size, extent.size) && !is_cached(extent.address)) {
      seal(extent.checksum, MutableBytes(image()).subspan(extent.address.value, extent.size));
    }
    return MemorySpace::load(extent);
  }
  Result<Address> allocate(Structure /*kind*/, std::uint64_t size) override {
    if (!fits_within(image().size(), size, kMiB / 2)) return fail(ErrorCode::io, {"the image is full"});
    image().resize(image().size() + size);
    return Address{image().size() - size};
  }
  Result<void> release(const Extent& extent) override {
    SLAB5_TRY(check_bounds(extent));
    forget(extent.address);
    return {};
  }
};

}  // namespace slab5::fuzz
