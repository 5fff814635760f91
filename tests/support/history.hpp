// The states that a file has had, and which of them a crash may leave.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace slab5::test {

/// Time is counted in a RecordingDisk's events.
template <class Content>
class History {
 public:
  /// The content after a call that started at that time.
  void add(Content content, std::size_t started) { states_.push_back({std::move(content), started}); }
  /// A flush has returned.
  void flushed(std::size_t time) { states_.back().certain_from = time; }
  [[nodiscard]] const Content& latest() const { return states_.back().content; }

  /// Whether the file had this content between the last flush before a crash and the crash.
  [[nodiscard]] bool allows(const Content& content, std::size_t crash) const {
    for (auto state = states_.rbegin(); state != states_.rend(); ++state) {
      if (state->possible_from <= crash && state->content == content) return true;
      if (state->certain_from <= crash) break;
    }
    return false;
  }

 private:
  struct State {
    Content content;
    std::size_t possible_from = 0;
    std::size_t certain_from = SIZE_MAX;
  };

  std::vector<State> states_;
};

}  // namespace slab5::test
