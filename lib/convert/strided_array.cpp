// Copies between a strided array and a row-major one, transposing in blocks where their fastest axes differ.
#include <algorithm>
#include <cstdlib>
#include <slab5/function_ref.hpp>
#include <slab5/strided.hpp>

namespace slab5::detail {
namespace {

/// The steps are in bytes.
struct CopyAxis {
  std::size_t length = 1;
  std::ptrdiff_t from_step = 0;
  std::ptrdiff_t to_step = 0;
};

template <class Byte>
Byte* stepped(Byte* first, std::size_t index, std::ptrdiff_t step) {
  return first + static_cast<std::ptrdiff_t>(index) * step;
}

/// `Size` is that of an item, so that copying one is a single move, or 0 if only `size` tells it.
template <std::size_t Size>
void copy_line(const CopyAxis axis, std::size_t size, const std::byte* from, std::byte* to) {
  const auto item = static_cast<std::ptrdiff_t>(size);
  if (axis.from_step == item && axis.to_step == item) return void(std::memcpy(to, from, axis.length * size));
  for (std::size_t at = 0; at < axis.length; ++at) {
    std::memcpy(stepped(to, at, axis.to_step), stepped(from, at, axis.from_step), Size != 0 ? Size : size);
  }
}

template <std::size_t Size>
void copy_lines(CopyAxis outer, CopyAxis inner, std::size_t size, const std::byte* from, std::byte* to) {
  for (std::size_t at = 0; at < outer.length; ++at) {
    copy_line<Size>(inner, size, stepped(from, at, outer.from_step), stepped(to, at, outer.to_step));
  }
}

/// The side of a square block of at most 16 KiB.
template <std::size_t Size>
constexpr std::size_t kBlockSide = Size == 1                ? 128
                                   : Size == 2 || Size == 4 ? 64
                                                            : 32;

/// The source is densest along `across`, and the target along `along`.
template <std::size_t Size>
void copy_block(CopyAxis across, CopyAxis along, std::size_t size, const std::byte* from, std::byte* to) {
  // A loop over two or three items would cost more than their copies.
  constexpr std::size_t kShortLine = 8;
  if (along.length < kShortLine) return copy_lines<Size>(along, across, size, from, to);
  if constexpr (Size != 0) {
    // Lines that lie a multiple of this apart share few sets of a cache, and evict each other unless they are copied.
    constexpr std::ptrdiff_t kAliasingStep = 512;
    if (along.from_step % kAliasingStep == 0) {
      constexpr std::ptrdiff_t kLine = kBlockSide<Size> * Size;
      std::array<std::byte, kBlockSide<Size> * kLine> block;
      copy_lines<Size>({along.length, along.from_step, kLine}, {across.length, across.from_step, Size}, size, from,
                       block.data());
      return copy_lines<Size>({across.length, Size, across.to_step}, {along.length, kLine, along.to_step}, size,
                              block.data(), to);
    }
  }
  copy_lines<Size>(across, along, size, from, to);
}

template <std::size_t Size>
void copy_plane(const CopyAxis across, const CopyAxis along, std::size_t size, const std::byte* from, std::byte* to) {
  constexpr std::size_t kSide = kBlockSide<Size>;
  for (std::size_t row = 0; row < across.length; row += kSide) {
    for (std::size_t column = 0; column < along.length; column += kSide) {
      copy_block<Size>({std::min(kSide, across.length - row), across.from_step, across.to_step},
                       {std::min(kSide, along.length - column), along.from_step, along.to_step}, size,
                       stepped(stepped(from, row, across.from_step), column, along.from_step),
                       stepped(stepped(to, row, across.to_step), column, along.to_step));
    }
  }
}

/// The last axis is the target's densest. If `transposes`, the one before it is the source's.
template <std::size_t Size>
void copy_axes(std::span<const CopyAxis> axes, bool transposes, std::size_t size, const std::byte* from,
               std::byte* to) {
  if (axes.size() == 1) return copy_line<Size>(axes[0], size, from, to);
  if (axes.size() == 2 && transposes) return copy_plane<Size>(axes[0], axes[1], size, from, to);
  for (std::size_t at = 0; at < axes[0].length; ++at) {
    copy_axes<Size>(axes.subspan(1), transposes, size, stepped(from, at, axes[0].from_step),
                    stepped(to, at, axes[0].to_step));
  }
}

void copy_array(std::span<const StridedAxis> strided, bool gathers, std::size_t size, const std::byte* from,
                std::byte* to) {
  std::array<CopyAxis, max_rank> room;
  std::size_t rank = 0;
  auto dense_step = static_cast<std::ptrdiff_t>(size);
  for (std::size_t axis = strided.size(); axis-- > 0;) {
    const auto [length, stride] = strided[axis];
    const std::ptrdiff_t step = stride * static_cast<std::ptrdiff_t>(size);
    if (length != 1) room[rank++] = gathers ? CopyAxis{length, step, dense_step} : CopyAxis{length, dense_step, step};
    dense_step *= static_cast<std::ptrdiff_t>(length);
  }
  const std::span<CopyAxis> axes(room.data(), std::max<std::size_t>(rank, 1));
  std::sort(axes.begin(), axes.end(),
            [](const CopyAxis& a, const CopyAxis& b) { return std::abs(a.to_step) > std::abs(b.to_step); });
  const auto densest = std::min_element(axes.begin(), axes.end(), [](const CopyAxis& a, const CopyAxis& b) {
    return std::abs(a.from_step) < std::abs(b.from_step);
  });
  const bool transposes = densest != axes.end() - 1;
  if (transposes) std::rotate(densest, densest + 1, axes.end() - 1);
  switch (internal::kFavoursSpeed ? size : 0) {
    case 1: return copy_axes<1>(axes, transposes, size, from, to);
    case 2: return copy_axes<2>(axes, transposes, size, from, to);
    case 4: return copy_axes<4>(axes, transposes, size, from, to);
    case 8: return copy_axes<8>(axes, transposes, size, from, to);
    case 16: return copy_axes<16>(axes, transposes, size, from, to);
    default: return copy_axes<0>(axes, transposes, size, from, to);
  }
}

/// Copies a box: `place` is in bytes from the first item, and `done` counts the items of the boxes before it.
using BoxCopy = FunctionRef<void(std::span<const StridedAxis> box, std::ptrdiff_t place, std::size_t done)>;

/// The items from `first` on in row-major order, as a few boxes.
void for_each_box(std::span<const StridedAxis> axes, std::size_t size, std::size_t first, std::size_t count,
                  BoxCopy copy) {
  if (axes.empty()) return copy(axes, 0, 0);
  std::size_t each = 1;
  for (const StridedAxis& axis : axes.subspan(1)) each *= axis.length;
  for (std::size_t done = 0; done < count;) {
    const std::ptrdiff_t place = static_cast<std::ptrdiff_t>((first + done) / each * size) * axes[0].stride;
    const std::size_t within = (first + done) % each;
    if (const std::size_t whole = within == 0 ? (count - done) / each : 0) {
      std::array<StridedAxis, max_rank> box;
      std::copy(axes.begin(), axes.end(), box.begin());
      box[0].length = whole;
      copy({box.data(), axes.size()}, place, done);
      done += whole * each;
    } else {
      const std::size_t part = std::min(count - done, each - within);
      for_each_box(axes.subspan(1), size, within, part,
                   [&](std::span<const StridedAxis> box, std::ptrdiff_t inner, std::size_t before) {
                     copy(box, place + inner, done + before);
                   });
      done += part;
    }
  }
}

}  // namespace

void gather_strided(const void* first, std::span<const StridedAxis> axes, std::size_t size, std::size_t offset,
                    std::span<std::byte> to) noexcept {
  for_each_box(axes, size, offset / size, to.size() / size,
               [&](std::span<const StridedAxis> box, std::ptrdiff_t place, std::size_t done) {
                 copy_array(box, true, size, static_cast<const std::byte*>(first) + place, to.data() + done * size);
               });
}

void scatter_strided(void* first, std::span<const StridedAxis> axes, std::size_t size, std::size_t offset,
                     std::span<const std::byte> from) noexcept {
  for_each_box(axes, size, offset / size, from.size() / size,
               [&](std::span<const StridedAxis> box, std::ptrdiff_t place, std::size_t done) {
                 copy_array(box, false, size, from.data() + done * size, static_cast<std::byte*>(first) + place);
               });
}

}  // namespace slab5::detail
