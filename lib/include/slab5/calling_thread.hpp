// For a driver that only the program's own threads may run, such as one that is written in Python.
#pragma once

#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>

namespace slab5 {

/// While any of these exists, a call that uses the library's threads leaves all of the work to them, and its own thread
/// stays free for run(). So a driver holds one, and chunks are still decoded and encoded on all cores.
class SLAB5_API CallingThread {
 public:
  CallingThread();
  CallingThread(const CallingThread&) = delete;
  CallingThread& operator=(const CallingThread&) = delete;
  ~CallingThread();

  /// Runs `work` on the thread that has called the library, and waits for it. It must not throw.
  void run(FunctionRef<void()> work) const;
};

}  // namespace slab5
