// What an editor or a shell needs to know about SQL text without running it. Any thread may call.
#ifndef ENTABLE_SYNTAX_H_
#define ENTABLE_SYNTAX_H_

#include <span>
#include <string>
#include <string_view>

namespace entable {

// Whether `sql` leaves no statement unfinished: each ends in a semicolon that is outside quotes,
// comments and BEGIN ATOMIC blocks. Text of only spaces and comments is complete.
bool is_complete(std::string_view sql);

// The language's keywords, reserved or not, in upper case and sorted.
std::span<const std::string_view> keywords();

// `name` as it must be written in SQL: in double quotes if it is reserved or not a plain word.
std::string quote_name(std::string_view name);

// The library's version, such as "0.1.0".
std::string_view version();

}  // namespace entable

#endif  // ENTABLE_SYNTAX_H_
