// A picture with one pixel for each element, the first row at the top.
#include "export/formats.hpp"

#ifdef SLAB5_HAS_PNG
#include <png.h>

#include <array>
#include <cmath>
#include <csetjmp>

#include "parts/statistics.hpp"
#include "show/colour_map.hpp"
#include "show/scale.hpp"

namespace slab5::tool {
namespace {

/// The palette's last entry is transparent, and stands for NaN.
constexpr int kPaletteSize = 256;
constexpr png_byte kTransparent = kPaletteSize - 1;

class PngWriter {
 public:
  explicit PngWriter(NewFile& file) : file_(file) {}
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

  Result<void> begin(std::uint32_t width, std::uint32_t height, std::string description) {
    if (info_ == nullptr) return Error(ErrorCode::limit, "out of memory");
    std::array<png_color, kPaletteSize> palette{};
    for (int index = 0; index < kTransparent; ++index) {
      const Rgb colour = viridis(index / (kTransparent - 1.0));
      palette[index] = {colour.red, colour.green, colour.blue};
    }
    std::array<png_byte, kPaletteSize> opacity{};
    std::fill(opacity.begin(), opacity.end() - 1, 0xFF);
    std::string key = "Description";
    png_text text{};
    text.compression = PNG_TEXT_COMPRESSION_NONE;
    text.key = key.data();
    text.text = description.data();
    return guarded([&] {
      png_set_write_fn(png_, this, write_bytes, [](png_structp) {});
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_IHDR(png_, info_, width, height, /*bit_depth=*/8, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                   PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
      png_set_PLTE(png_, info_, palette.data(), kPaletteSize);
      png_set_tRNS(png_, info_, opacity.data(), kPaletteSize, nullptr);
      png_set_text(png_, info_, &text, 1);
      // Measured data is noisy, and higher levels take several times as long to save a few percent.
      png_set_compression_level(png_, 1);
      png_write_info(png_, info_);
    });
  }
  Result<void> write_row(const std::vector<png_byte>& row) {
    return guarded([&] { png_write_row(png_, row.data()); });
  }
  Result<void> end() {
    return guarded([&] { png_write_end(png_, nullptr); });
  }

 private:
  /// libpng leaves by longjmp when it fails, so `calls` must have no local that needs a destructor.
  Result<void> guarded(FunctionRef<void()> calls) {
    if (setjmp(png_jmpbuf(png_)) == 0) calls();
    return status_;
  }

  static void write_bytes(png_structp png, png_bytep bytes, std::size_t size) {
    auto& writer = *static_cast<PngWriter*>(png_get_io_ptr(png));
    if (writer.status_) writer.status_ = writer.file_.append({reinterpret_cast<const char*>(bytes), size});
  }

  [[noreturn]] static void fail(png_structp png, png_const_charp message) {
    static_cast<PngWriter*>(png_get_error_ptr(png))->status_ = Error(ErrorCode::io, message).within("libpng");
    png_longjmp(png, 1);
  }

  NewFile& file_;
  Result<void> status_;
  png_structp png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, this, fail, nullptr);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Result<void> export_png(const ExportJob& job) {
  const Part part = job.part.squeezed(2);
  const Shape shape = part.shape();
  if (shape.rank() != 2 || part.size() == 0) {
    return part.error(ErrorCode::wrong_type, "a picture needs two axes with elements, and it has " + to_string(shape));
  }
  if (std::max(shape[0], shape[1]) > PNG_UINT_31_MAX) return part.error(ErrorCode::limit, "it is too large for a PNG");
  SLAB5_TRY_ASSIGN(const Scale scale, Scale::of(part, job.arguments));
  PngWriter png(job.file);
  SLAB5_TRY(png.begin(static_cast<std::uint32_t>(shape[1]), static_cast<std::uint32_t>(shape[0]),
                      "viridis, " + scale.description()));
  std::vector<png_byte> row;
  SLAB5_TRY(read_numbers(part, [&](std::span<const double> values) -> Result<void> {
    for (const double value : values) {
      const double level = scale.fraction(value) * (kTransparent - 1);
      row.push_back(std::isnan(value) ? kTransparent : static_cast<png_byte>(std::lround(level)));
      if (row.size() < shape[1]) continue;
      SLAB5_TRY(png.write_row(row));
      row.clear();
    }
    return {};
  }));
  return png.end();
}

}  // namespace slab5::tool

#else

slab5::Result<void> slab5::tool::export_png(const ExportJob& /*job*/) {
  return Error(ErrorCode::unsupported, "this build lacks libpng, which .png needs");
}

#endif
