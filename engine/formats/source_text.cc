#include "engine/formats/source_text.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/formats/compression.h"

namespace entable::internal {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::size_t kMostFileWarnings = 20;

struct ForeignFormat {
  std::string_view signature;
  std::string_view description;
  std::size_t offset = 0;
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"PK\x03\x04", "a zip archive or a spreadsheet workbook"},
    {"\xD0\xCF\x11\xE0", "a spreadsheet workbook"},
    {"\x1F\x8B", "compressed twice"},
    {"\x28\xB5\x2F\xFD", "compressed twice"},
    {"\3757zXZ", "compressed with xz"},
    {"1AY&SY", "compressed with bzip2", 4},
    {{"ustar\0", 6}, "a tar archive", 257},
    {{"ustar  \0", 8}, "a tar archive", 257},
    {"PAR1\x15", "a Parquet file"},
    {{"SQLite format 3\0", 16}, "a SQLite database"},
    {{"\xFF\xFE\0\0", 4}, "in UTF-32"},
    {{"\0\0\xFE\xFF", 4}, "in UTF-32"},
});

// By the byte order mark, or by the zeros that UTF-16 gives the first two letters.
std::optional<FileEncoding> EvidentEncoding(std::string_view bytes) {
  std::string zeros;
  if (bytes.size() % 2 == 0) {
    for (const char byte : bytes.substr(0, 4)) zeros += byte == '\0' ? '0' : '.';
  }
  if (bytes.starts_with(kUtf8Mark)) return FileEncoding::kUtf8;
  if (bytes.starts_with("\xFE\xFF") || zeros == "0.0.") return FileEncoding::kUtf16Be;
  if (bytes.starts_with("\xFF\xFE") || zeros == ".0.0") return FileEncoding::kUtf16Le;
  return std::nullopt;
}

// Then it is UTF-8 with a fault, which Windows-1252 would only garble.
bool IsMostlyUtf8(std::string_view text) {
  std::ptrdiff_t balance = 0;
  for (Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = DecodeFirstCharacter(text);
    balance += next.valid ? int{next.bytes > 1} : -1;
  }
  return balance >= 0;
}

}  // namespace

SourceText::SourceText(std::string_view name, std::string bytes,
                       std::optional<FileEncoding> encoding)
    : name_(Concat('\'', name, '\'')), bytes_(std::move(bytes)) {
  if (CompressionOf(bytes_) != Compression::kNone) bytes_ = Decompress(name_, bytes_, memory_);
  text_ = bytes_;
  RefuseOtherFormats();
  Decode(encoding ? encoding : EvidentEncoding(text_));
  const std::size_t size = bytes_.size();
  bytes_.append(kPadding, '\n');
  text_ = std::string_view(bytes_).substr(0, size);
  while (text_.starts_with(kUtf8Mark)) text_.remove_prefix(kUtf8Mark.size());
}

void SourceText::RefuseOtherFormats() const {
  for (const ForeignFormat& format : kForeignFormats) {
    if (text_.substr(std::min(format.offset, text_.size())).starts_with(format.signature)) {
      FailWhole(Concat("is ", format.description), "unpack it or save it as text in UTF-8");
    }
  }
}

void SourceText::Decode(std::optional<FileEncoding> encoding) {
  if (encoding == FileEncoding::kWindows1252)
    return Convert(ForeignEncoding::kWindows1252, "WINDOWS-1252");
  if (encoding == FileEncoding::kUtf16Le || encoding == FileEncoding::kUtf16Be) {
    const bool big_endian = encoding == FileEncoding::kUtf16Be || text_.starts_with("\xFE\xFF");
    return big_endian ? Convert(ForeignEncoding::kUtf16Be, "UTF-16BE")
                      : Convert(ForeignEncoding::kUtf16Le, "UTF-16LE");
  }
  if (simdjson::validate_utf8(text_.data(), text_.size())) return;
  const char* fault = text_.data() + FindInvalidUtf8(text_);
  if (encoding || IsMostlyUtf8(text_)) {
    FailAt(fault, "this is not valid UTF-8",
           "save the file as UTF-8, or give encoding = 'windows-1252'");
  }
  Warn(Concat("was read as Windows-1252, because line ", LineOf(fault),
              " is not UTF-8; if its letters look wrong, save it as UTF-8"));
  Convert(ForeignEncoding::kWindows1252, "WINDOWS-1252");
}

void SourceText::Convert(ForeignEncoding encoding, std::string_view name) {
  std::string utf8;
  const bool valid = ConvertToUtf8(bytes_, encoding, utf8);
  bytes_ = std::move(utf8);
  text_ = bytes_;
  if (!valid) {
    FailAt(text_.data() + text_.size(), Concat("this is not valid ", name),
           "save the file as UTF-8, or name its encoding with the option encoding");
  }
}

std::size_t SourceText::LineOf(const char* at) const {
  std::size_t line = 1;
  for (const char* p = text_.data(); p < at; ++p) {
    if (*p == '\n' || (*p == '\r' && p[1] != '\n')) ++line;
  }
  return line;
}

std::string SourceText::PlaceOf(const char* at) const {
  const std::string_view before(text_.data(), at);
  const std::size_t line_start = before.find_last_of("\r\n") + 1;  // npos wraps to 0
  return Concat(name_, ", line ", LineOf(at), ", column ",
                CountCharacters(before.substr(line_start)) + 1);
}

void SourceText::FailAt(const char* at, std::string_view problem, std::string hint) const {
  Fail(ErrorCode::bad_file, Concat(PlaceOf(at), ": ", problem), {}, std::move(hint));
}

void SourceText::FailWhole(std::string_view problem, std::string hint) const {
  Fail(ErrorCode::bad_file, Concat(name_, ' ', problem), {}, std::move(hint));
}

void SourceText::WarnAt(const char* at, std::string_view problem) {
  if (warnings_.size() < kMostFileWarnings) {
    warnings_.push_back(Concat(PlaceOf(at), ": ", problem));
  } else {
    ++unreported_warnings_;
  }
}

void SourceText::Warn(std::string_view problem) {
  if (warnings_.size() < kMostFileWarnings) {
    warnings_.push_back(Concat(name_, ' ', problem));
  } else {
    ++unreported_warnings_;
  }
}

std::vector<std::string> SourceText::TakeWarnings() {
  if (unreported_warnings_ > 0) {
    warnings_.push_back(Concat(name_, " has ", unreported_warnings_, " more warnings"));
  }
  return std::move(warnings_);
}

std::string ShowText(std::string_view text) {
  std::string shown = Abbreviate(text);
  std::ranges::replace_if(shown, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return Concat('\'', shown, '\'');
}

}  // namespace entable::internal
