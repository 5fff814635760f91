// The driver of one file on a server.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <slab5/driver.hpp>
#include <vector>

#include "remote/fault.hpp"
#include "remote/http_client.hpp"

namespace slab5::internal {

/// It reads the version of the file that it has opened, or fails.
class RemoteFile final : public Driver {
 public:
  static Result<std::unique_ptr<Driver>> open(std::shared_ptr<RemoteSession> session, std::string_view url);

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override;
  Result<void> read_batch(std::span<const ReadRequest> requests, Arrival arrived) override;
  Result<std::uint64_t> size() override { return size_; }
  [[nodiscard]] DriverCosts costs() const override;
  [[nodiscard]] bool reads_concurrently() const override { return true; }
  [[nodiscard]] std::string identity() const override;

 private:
  /// A range that one connection fetches, in as many attempts as it takes.
  struct Piece : Exchange {
    /// The index of the request that it is a part of.
    std::size_t whole = 0;
    Backoff backoff{};
    unsigned redirects = 0;
    bool has_started_over = false;
  };

  RemoteFile(std::shared_ptr<RemoteSession> session, std::string_view url) : session_(std::move(session)), url_(url) {}

  Result<void> fetch_start(HttpClient& client);
  [[nodiscard]] bool can_read_by_ranges(const RangeResponse& first) const;
  Result<void> ask_for_whole_file(Piece& piece, HttpClient::Batch& batch) const;
  Result<void> adopt(RangeResponse& response);
  /// Of a file that has been downloaded whole.
  Result<std::string> hash_of_copy() const;
  /// Fills the parts of a request that need no server, and returns the rest.
  Result<ReadRequest> read_locally(ReadRequest request) const;
  [[nodiscard]] std::size_t piece_size(std::span<const ReadRequest> requests) const;

  /// Takes what a piece's attempt has brought. True if that completes it; else the next attempt has been started.
  Result<bool> advance(Piece& piece, HttpClient::Batch& batch);
  [[nodiscard]] bool is_same_version(const RangeResponse& response) const;
  /// For an attempt that has not brought the bytes: starts the next, at another target or after a pause.
  Result<void> try_again(Piece& piece, HttpClient::Batch& batch);
  /// Null if the piece stays with its target.
  Result<std::shared_ptr<const Target>> other_target(Piece& piece);
  Result<std::shared_ptr<const Target>> aim_at(const std::string& region);

  std::shared_ptr<RemoteSession> session_;
  std::string url_;
  /// The target for the URL itself.
  std::shared_ptr<const Target> first_target_;
  bool is_open_ = false;
  std::uint64_t size_ = 0;
  std::string etag_;
  std::string last_modified_;
  /// Those two, or in their place a hash of the content.
  std::string version_;
  /// The file's start and, if it has been downloaded whole, all the rest.
  std::vector<std::byte> start_;
  TemporaryFile rest_{nullptr, std::fclose};

  /// Until bytes arrive again each request is tried once, or a walk would wait out the deadline for every object.
  std::atomic<bool> has_given_up_ = false;
  std::mutex mutex_;
  /// Where the redirects have led last.
  std::shared_ptr<const Target> target_;
};

}  // namespace slab5::internal
