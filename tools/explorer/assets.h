// The built front end. embed.cmake writes the definition.
#ifndef ENTABLE_TOOLS_EXPLORER_ASSETS_H_
#define ENTABLE_TOOLS_EXPLORER_ASSETS_H_

#include <span>
#include <string_view>

namespace entable::explorer {

struct Asset {
  std::string_view name;
  std::string_view content_type;
  std::string_view content;
};

std::span<const Asset> Assets();

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_ASSETS_H_
