// The text of a file as valid UTF-8 without a byte order mark, and messages about places in it.
#ifndef ENTABLE_ENGINE_FORMATS_SOURCE_TEXT_H_
#define ENTABLE_ENGINE_FORMATS_SOURCE_TEXT_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/platform/system.h"
#include "common/reservation.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

class SourceText {
 public:
  // This many line feeds follow text(), so a scanner may run on to one, a word at a time.
  static constexpr std::size_t kPadding = 64;

  // Unpacks gzip and zstd, and detects the encoding unless it is given.
  SourceText(std::string_view name, std::string bytes, std::optional<FileEncoding> encoding);
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;

  std::string_view text() const { return text_; }
  // In quotes.
  const std::string& name() const { return name_; }

  // `at` points into text(). These take time in proportion to the text before it.
  std::size_t LineOf(const char* at) const;
  [[noreturn]] void FailAt(const char* at, std::string_view problem, std::string hint = {}) const;
  void WarnAt(const char* at, std::string_view problem);

  // For the file as a whole. `problem` continues a sentence that begins with its name.
  [[noreturn]] void FailWhole(std::string_view problem, std::string hint = {}) const;
  void Warn(std::string_view problem);

  std::vector<std::string> TakeWarnings();

 private:
  void RefuseOtherFormats() const;
  void Decode(std::optional<FileEncoding> encoding);
  void Convert(ForeignEncoding encoding, std::string_view name);
  std::string PlaceOf(const char* at) const;

  std::string name_;
  std::string bytes_;
  Reservation memory_{bytes_.size()};
  std::string_view text_;
  std::vector<std::string> warnings_;
  std::size_t unreported_warnings_ = 0;
};

// Part of a file as a message shows it: quoted, cut short, and without control characters.
std::string ShowText(std::string_view text);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_SOURCE_TEXT_H_
