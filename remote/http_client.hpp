// Runs requests side by side, on connections that it keeps open.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "remote/exchange.hpp"

namespace slab5::internal {

/// It has a thread of its own, so that requests go on while their callers decode. It is thread-safe.
class HttpClient {
 public:
  using Clock = std::chrono::steady_clock;

  /// The requests of one caller. Batches take turns at the connections.
  class Batch {
   public:
    explicit Batch(HttpClient& client);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    /// Cancels what is left. No exchange is touched afterwards.
    ~Batch();

    /// The exchange belongs to the client until wait() has returned it.
    void start(Exchange& exchange);
    /// The same after a pause, but then ahead of those that have not been tried yet.
    void start_again(Exchange& exchange, Clock::duration pause);
    /// The next that has ended. One must have been started.
    Exchange& wait();

   private:
    friend class HttpClient;

    /// Null if none is due.
    Exchange* take_due();

    // The client's mutex guards these.
    HttpClient& client_;
    std::deque<Exchange*> untried_;
    std::multimap<Clock::time_point, Exchange*> paused_;
    std::deque<Exchange*> ended_;
    std::size_t running_ = 0;
    bool is_cancelled_ = false;
    std::condition_variable changed_;
  };

  /// `settings` must outlive it.
  static Result<std::unique_ptr<HttpClient>> make(const RemoteSettings& settings);
  ~HttpClient();

  /// A forked child has neither the thread nor connections of its own.
  [[nodiscard]] bool is_of_this_process() const { return process_ == getpid(); }

 private:
  struct Running {
    Exchange* exchange;
    Batch* batch;
  };

  explicit HttpClient(const RemoteSettings& settings) : settings_(settings) {}

  void serve();
  // These need `mutex_`.
  /// Returns how long the thread may sleep.
  Clock::duration update_transfers();
  void begin(Exchange& exchange, Batch& batch);
  void end(CURL* transfer, CURLcode code);

  const RemoteSettings& settings_;
  const pid_t process_ = getpid();
  CURLM* multi_ = nullptr;
  std::optional<pthread_t> thread_;

  std::mutex mutex_;
  std::vector<Batch*> batches_;
  std::size_t next_turn_ = 0;
  std::map<CURL*, Running> running_;
  bool is_stopping_ = false;
};

/// What the files of one driver share.
class RemoteSession {
 public:
  explicit RemoteSession(const RemoteOptions& options) : settings_(options) {}
  RemoteSession(const RemoteSession&) = delete;
  RemoteSession& operator=(const RemoteSession&) = delete;
  ~RemoteSession();

  [[nodiscard]] const RemoteSettings& settings() const { return settings_; }
  /// Makes it on first use in each process.
  Result<HttpClient*> client();

 private:
  RemoteSettings settings_;
  std::atomic<HttpClient*> client_ = nullptr;
};

}  // namespace slab5::internal
