#include "supervisor/job/input/file_kind.hpp"

#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <string>

namespace stint {
namespace {

struct FormatMark {
  std::string_view bytes;
  std::string_view name;
  std::size_t offset = 0;
};

using std::string_view_literals::operator""sv;

constexpr std::array format_marks{
    FormatMark{"\x89PNG\r\n\x1a\n", "a PNG picture"},
    FormatMark{"\xff\xd8\xff", "a JPEG picture"},
    FormatMark{"GIF8", "a GIF picture"},
    FormatMark{"II*\0"sv, "a TIFF picture"},
    FormatMark{"MM\0*"sv, "a TIFF picture"},
    FormatMark{"WEBP", "a WebP picture", 8},
    FormatMark{"v/1\x01", "an OpenEXR picture"},
    FormatMark{"P5\n", "a PGM picture"},
    FormatMark{"P5 ", "a PGM picture"},
    FormatMark{"P6\n", "a PPM picture"},
    FormatMark{"P6 ", "a PPM picture"},
    FormatMark{"DICM", "a DICOM picture", 128},
    FormatMark{"SIMPLE  =", "a FITS file"},
    FormatMark{"WAVE", "a WAV recording", 8},
    FormatMark{"\x89HDF", "an HDF5 file"},
    FormatMark{"MATLAB 5", "a MATLAB file"},
    FormatMark{"PAR1", "a Parquet file"},
    FormatMark{"PK\x03\x04", "a zip archive"},
    FormatMark{"\x1f\x8b\x08", "a gzip archive"},
    FormatMark{"1AY&SY", "a bzip2 archive", 4},
    FormatMark{"7zXZ", "an xz archive", 1},
    FormatMark{"\x28\xb5\x2f\xfd", "a zstd archive"},
    FormatMark{"7z\xbc\xaf", "a 7z archive"},
    FormatMark{"ustar", "a tar archive", 257},
};

}  // namespace

bool looks_like_text(std::string_view start) {
  std::string text(start);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) std::erase(text.erase(0, 2), '\0');

  namespace utf = boost::nowide::utf;
  std::size_t not_utf8 = 0;
  for (auto at = text.begin(); at != text.end();) {
    const auto letter = utf::utf_traits<char>::decode(at, text.end());
    constexpr utf::code_point end_of_dos_text = 0x1a;
    if (letter < ' ' && (letter < '\t' || letter > '\r') && letter != end_of_dos_text) return false;
    if (letter == utf::illegal) ++not_utf8;
  }
  // A few raw values, or many copies of one, can be printable by chance: 0.7f is "333?".
  const auto has_any = [&](std::string_view letters) {
    return text.find_first_of(letters) != std::string::npos;
  };
  return not_utf8 <= text.size() / 12 && has_any("\n\r\t ,;") && (text.size() >= 16 || has_any("0123456789"));
}

std::string_view known_format(std::string_view start) {
  for (const auto& [bytes, name, offset] : format_marks) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) return name;
  }
  // Two letters alone would match too many raw files, so the header's reserved zeros must be there too.
  const bool is_bitmap = start.size() > 26 && start.starts_with("BM") && start.substr(6, 4) == "\0\0\0\0"sv;
  return is_bitmap ? "a BMP picture" : "";
}

}  // namespace stint
