// The moments other than the present that the page can go to: the ticks of the history and of the
// recording that was opened last, and the marks. A mark shares its pages with the world, as a
// snapshot does. Any thread may call, and what goes wrong is thrown as Exception.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_MOMENTS_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_MOMENTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "entable/detail/inspection.h"
#include "entable/world.h"

namespace entable::explorer {

using internal::TickRange;

class Moments {
 public:
  // For the bytes of each world that is loaded. Keeps them if they are a recording.
  void NoteLoad(std::string_view bytes);
  // The last is the present's.
  TickRange Ticks(World& present) const;
  // Takes a fork of the present to that tick.
  void GoTo(World& fork, std::int64_t tick) const;

  // The mark "start" is put at the first tick of the snapshot's history.
  void Mark(const std::string& name, const World& snapshot);
  // Gives its warnings.
  std::vector<std::string> Restore(const std::string& name, World& world);

 private:
  struct Recording {
    std::string bytes;
    TickRange ticks;
  };
  struct Marked {
    World world;
    std::shared_ptr<const Recording> recording;
  };

  std::shared_ptr<const Recording> recording() const;

  mutable std::mutex mutex_;
  std::shared_ptr<const Recording> recording_;
  std::map<std::string, Marked> marks_;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_MOMENTS_H_
