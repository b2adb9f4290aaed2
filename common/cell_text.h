// Cells to and from their text, the same for CAST, files and messages. Independent of the locale.
#ifndef ENTABLE_COMMON_CELL_TEXT_H_
#define ENTABLE_COMMON_CELL_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/cell.h"
#include "entable/value.h"

namespace entable::internal {

// Floats take the shortest form that reads back exactly.
void AppendCell(std::string& out, Bool cell);
void AppendCell(std::string& out, std::int32_t cell);
void AppendCell(std::string& out, std::int64_t cell);
void AppendCell(std::string& out, float cell);
void AppendCell(std::string& out, double cell);
void AppendCell(std::string& out, Entity cell);
inline void AppendCell(std::string& out, const Text& cell) { out += cell.view(); }

// False unless all of `text`, spaces around it aside, is one value that fits.
bool ParseCell(std::string_view text, Bool& cell);
bool ParseCell(std::string_view text, std::int32_t& cell);
bool ParseCell(std::string_view text, std::int64_t& cell);
bool ParseCell(std::string_view text, float& cell);
bool ParseCell(std::string_view text, double& cell);
bool ParseCell(std::string_view text, Entity& cell);

// Those of a TEXT or a BLOB.
std::string_view BytesOf(const Value& value);
Value BlobOf(std::string_view bytes);

// As \x00ff.
void AppendBlobText(std::string& out, std::string_view bytes);
// False unless `digits` are hexadecimal, two for each byte.
bool ParseHexBytes(std::string_view digits, std::string& bytes);

// For a message: text is quoted, and cut short if long.
std::string DescribeValue(const Value& value);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_CELL_TEXT_H_
