// Tells those who keep something of a State between calls whether it still holds. A test costs one
// load. No number is 0 or is ever given twice, by this object or any other.
//
// The layout epoch covers the addresses of tables and of lists of pages, who shares them, and that
// a column has no NULL. The open version is the one that writes give to pages; see WriteStamp.
// Copying or replacing a State ends both, on whichever thread that happens.
#ifndef ENTABLE_STORAGE_PAGE_LAYOUT_EPOCH_H_
#define ENTABLE_STORAGE_PAGE_LAYOUT_EPOCH_H_

#include <atomic>
#include <cstdint>

#include "storage/page/stamp.h"

namespace entable::internal {

class LayoutEpoch {
 public:
  // While one exists, the code that is inlined in the host finds that the epoch has passed.
  class Concealment {
   public:
    explicit Concealment(const LayoutEpoch& epoch)
        : epoch_(epoch), was_(epoch.published_.load(kRelaxed)) {
      epoch.published_.store(kEnded, kRelaxed);
    }
    Concealment(const Concealment&) = delete;
    Concealment& operator=(const Concealment&) = delete;
    ~Concealment() {
      if (epoch_.Is(was_)) epoch_.published_.store(was_, kRelaxed);
    }

   private:
    const LayoutEpoch& epoch_;
    std::uint64_t was_;
  };

  LayoutEpoch() = default;
  LayoutEpoch(const LayoutEpoch& other) noexcept { other.EndAll(); }
  LayoutEpoch& operator=(const LayoutEpoch& other) noexcept {  // NOLINT(*-self-assignment)
    EndAll();
    other.EndAll();
    return *this;
  }
  ~LayoutEpoch() = default;

  std::uint64_t current() const { return Renewed(number_); }
  bool Is(std::uint64_t number) const { return number_.load(kRelaxed) == number; }
  void Advance() const {
    number_.store(kEnded, kRelaxed);
    published_.store(kEnded, kRelaxed);
  }
  // Holds current() until the epoch advances or is concealed.
  const std::atomic<std::uint64_t>& Publish() const {
    published_.store(current(), kRelaxed);
    return published_;
  }

  // Within one epoch, this changes whenever an empty archetype gains a row.
  std::uint64_t fills() const { return fills_; }
  void NoteFill() const { ++fills_; }

  std::uint64_t open_version() const { return Renewed(version_); }
  // The same, or else one that no page has.
  std::uint64_t version_if_open() const { return version_.load(kRelaxed); }
  // Comes before reading any version.
  void CloseVersion() const { version_.store(kEnded, kRelaxed); }
  void EndAll() const {
    Advance();
    CloseVersion();
  }

 private:
  static constexpr std::uint64_t kEnded = ~std::uint64_t{0};
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

  static std::uint64_t Renewed(std::atomic<std::uint64_t>& number) {
    const std::uint64_t value = number.load(kRelaxed);
    return value != kEnded ? value : Renew(number);
  }
  [[gnu::noinline]] static std::uint64_t Renew(std::atomic<std::uint64_t>& number) {
    const std::uint64_t value = NewStamp();
    number.store(value, kRelaxed);
    return value;
  }

  mutable std::atomic<std::uint64_t> number_ = kEnded;
  mutable std::atomic<std::uint64_t> published_ = kEnded;
  mutable std::atomic<std::uint64_t> version_ = kEnded;
  mutable std::uint64_t fills_ = 0;
};

// What it takes to make a page writable. Good until its State is copied or a version is read.
struct WriteStamp {
  // A page that has this version is open: unshared, and known to differ from all that was read.
  std::uint64_t version;
  // Counters::clock. It stands still while a version is open, if any component is tracked.
  std::uint64_t time;
  const LayoutEpoch* layout;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_LAYOUT_EPOCH_H_
