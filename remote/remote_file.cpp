#include "remote/remote_file.hpp"

#include <algorithm>
#include <deque>

namespace slab5::internal {
namespace {

/// The first request's size. It covers the library's first read of metadata, with what that reads ahead.
constexpr std::size_t kStartSize = std::size_t{256} << 10U;

}  // namespace

Result<std::unique_ptr<Driver>> RemoteFile::open(std::shared_ptr<RemoteSession> session, std::string_view url) {
  SLAB5_TRY_ASSIGN(HttpClient* const client, session->client());
  std::unique_ptr<RemoteFile> file(new RemoteFile(std::move(session), url));
  SLAB5_TRY(file->fetch_start(*client));
  return std::unique_ptr<Driver>(std::move(file));
}

Result<void> RemoteFile::fetch_start(HttpClient& client) {
  SLAB5_TRY(aim_at(session_->settings().region));
  start_.resize(kStartSize);
  Piece piece;
  piece.request = {.target = first_target_, .bytes = start_, .takes_whole_file = true};
  HttpClient::Batch batch(client);
  for (batch.start(piece);;) {
    const RangeResponse& response = batch.wait().response;
    const bool has_range =
        response.status == 206 && response.refusal == RangeResponse::Refusal::none && response.received > 0;
    const bool has_all = response.status == 200 && response.code == CURLE_OK;
    const bool is_empty = response.status == 416;
    if (has_range && !can_read_by_ranges(response)) {
      SLAB5_TRY(ask_for_whole_file(piece, batch));
    } else if (has_range || has_all || is_empty) {
      break;
    } else {
      SLAB5_TRY(try_again(piece, batch));
    }
  }
  if (piece.response.rest != nullptr && std::fflush(piece.response.rest.get()) != 0) {
    piece.response.refusal = RangeResponse::Refusal::no_temporary_file;
    return fault_of(piece.response, false).error;
  }
  target_ = piece.request.target;
  return adopt(piece.response);
}

bool RemoteFile::can_read_by_ranges(const RangeResponse& first) const {
  return first.names_version() || first.file_size == first.received || session_->settings().immutable;
}

// One response has one version, whereas several could be a mix.
Result<void> RemoteFile::ask_for_whole_file(Piece& piece, HttpClient::Batch& batch) const {
  if (piece.response.file_size > session_->settings().largest_download) {
    return Error(ErrorCode::io,
                 "the server's ETag or Last-Modified would not show a change, and the file is too large to download "
                 "whole; if it never changes, say so with SLAB5_IMMUTABLE=1 or RemoteOptions::immutable");
  }
  piece.request.wants_whole_file = true;
  batch.start_again(piece, {});
  return {};
}

Result<void> RemoteFile::adopt(RangeResponse& response) {
  size_ = response.status == 200 ? response.body_size : response.file_size.value_or(0);
  etag_ = response.etag;
  last_modified_ = response.last_modified;
  start_.resize(response.received);
  rest_ = std::move(response.rest);
  is_open_ = true;
  version_ = etag_ + '\n' + last_modified_;
  if (!response.names_version() && (rest_ != nullptr || start_.size() == size_)) {
    SLAB5_TRY_ASSIGN(version_, hash_of_copy());
  }
  return {};
}

Result<std::string> RemoteFile::hash_of_copy() const {
  constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  std::string block(kStartSize, '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t offset = 0; offset < size_; offset += block.size()) {
    SLAB5_TRY(read_locally({offset, std::as_writable_bytes(std::span(block))}));
    hash = hash * kMultiplier + std::hash<std::string>()(block);
  }
  return std::to_string(hash);
}

DriverCosts RemoteFile::costs() const {
  // Far less than one connection moves in a round trip, since the others wait at the same time.
  constexpr std::uint64_t kBytesPerRequest = std::uint64_t{64} << 10U;
  // With one connection too, the library gains from planning its reads.
  return {.bytes_per_request = kBytesPerRequest, .requests_in_flight = std::max(session_->settings().connections, 2U)};
}

std::string RemoteFile::identity() const {
  return without_credentials(url_) + '\n' + version_ + '\n' + std::to_string(size_);
}

Result<void> RemoteFile::read(std::uint64_t offset, std::span<std::byte> target) {
  const ReadRequest request{offset, target};
  return read_batch({&request, 1}, [](std::size_t /*index*/) { return Result<void>(); });
}

Result<ReadRequest> RemoteFile::read_locally(ReadRequest request) const {
  auto& [offset, target] = request;
  const auto bytes_before = [&](std::uint64_t end) {
    return static_cast<std::size_t>(
        std::min<std::uint64_t>(end - std::min(end, request.offset), request.target.size()));
  };
  const auto pass = [&](std::size_t count) { request = {request.offset + count, request.target.subspan(count)}; };
  const std::span<std::byte> past_end = target.subspan(bytes_before(size_));
  std::fill(past_end.begin(), past_end.end(), std::byte{0});
  target = target.first(bytes_before(size_));
  if (const std::size_t count = bytes_before(start_.size()); count > 0) {
    std::copy_n(&start_[static_cast<std::size_t>(offset)], count, target.begin());
    pass(count);
  }
  while (rest_ != nullptr && !target.empty()) {
    const auto place = static_cast<off_t>(offset - start_.size());
    const ssize_t count = pread(fileno(rest_.get()), target.data(), target.size(), place);
    if (count <= 0) return Error(ErrorCode::io, "the temporary copy of the file cannot be read");
    pass(static_cast<std::size_t>(count));
  }
  return request;
}

/// Large requests are split, so that all connections have work.
std::size_t RemoteFile::piece_size(std::span<const ReadRequest> requests) const {
  constexpr std::uint64_t kSmallest = std::uint64_t{256} << 10U;
  constexpr std::uint64_t kLargest = std::uint64_t{16} << 20U;
  const unsigned connections = session_->settings().connections;
  std::uint64_t total = 0;
  for (const ReadRequest& request : requests) total += request.target.size();
  // Each request may end in a short piece, and one piece too many would cost another round trip.
  const std::uint64_t spare = requests.size() < connections ? connections - requests.size() : connections / 2 + 1;
  return static_cast<std::size_t>(std::clamp(total / spare + 1, kSmallest, kLargest));
}

Result<void> RemoteFile::read_batch(std::span<const ReadRequest> requests, Arrival arrived) {
  SLAB5_TRY_ASSIGN(HttpClient* const client, session_->client());
  const std::size_t longest = piece_size(requests);
  // Enough are started that the connections stay busy while the caller works on what has arrived.
  const std::size_t most_pieces = std::size_t{16} * session_->settings().connections;
  const std::string etag = etag_.starts_with('"') ? etag_ : "";
  std::vector<std::size_t> missing(requests.size());
  std::deque<Piece> pieces;
  std::vector<Piece*> unused;
  HttpClient::Batch batch(*client);

  const auto finish_one = [&]() -> Result<void> {
    auto& piece = static_cast<Piece&>(batch.wait());
    SLAB5_TRY_ASSIGN(const bool is_complete, advance(piece, batch));
    if (!is_complete) return {};
    unused.push_back(&piece);
    return --missing[piece.whole] == 0 ? arrived(piece.whole) : Result<void>();
  };
  for (std::size_t index = 0; index < requests.size(); ++index) {
    SLAB5_TRY_ASSIGN(const ReadRequest rest, read_locally(requests[index]));
    missing[index] = (rest.target.size() + longest - 1) / longest;
    if (rest.target.empty()) SLAB5_TRY(arrived(index));
    for (std::size_t done = 0; done < rest.target.size(); done += longest) {
      if (unused.empty() && pieces.size() < most_pieces) unused.push_back(&pieces.emplace_back());
      while (unused.empty()) SLAB5_TRY(finish_one());
      Piece& piece = *unused.back() = Piece();
      unused.pop_back();
      piece.whole = index;
      const std::lock_guard lock(mutex_);
      piece.request = {target_, rest.offset + done,
                       rest.target.subspan(done, std::min(longest, rest.target.size() - done)), etag};
      batch.start(piece);
    }
  }
  while (unused.size() < pieces.size()) SLAB5_TRY(finish_one());
  return {};
}

Result<bool> RemoteFile::advance(Piece& piece, HttpClient::Batch& batch) {
  // A server that sends less than this before it breaks off is not making progress.
  constexpr std::size_t kProgress = std::size_t{32} << 10U;
  RangeRequest& request = piece.request;
  const RangeResponse& response = piece.response;
  if (response.received > 0 && response.refusal == RangeResponse::Refusal::none) {
    if (!is_same_version(response)) return file_has_changed();
    has_given_up_ = false;
    request.offset += response.received;
    request.bytes = request.bytes.subspan(response.received);
    if (request.bytes.empty()) {
      const std::lock_guard lock(mutex_);
      if (piece.redirects > 0) target_ = request.target;
      return true;
    }
    if (response.received >= kProgress) piece.backoff = {};
    // A server may choose to send less than was asked for.
    if (response.code == CURLE_OK && response.received == response.promised) {
      batch.start_again(piece, {});
      return false;
    }
  }
  SLAB5_TRY(try_again(piece, batch));
  return false;
}

bool RemoteFile::is_same_version(const RangeResponse& response) const {
  // Servers that share one file may differ in its time.
  const bool is_same = etag_.empty() ? response.last_modified == last_modified_ : response.etag == etag_;
  return is_same && response.file_size.value_or(size_) == size_;
}

Result<void> RemoteFile::try_again(Piece& piece, HttpClient::Batch& batch) {
  SLAB5_TRY_ASSIGN(std::shared_ptr<const Target> other, other_target(piece));
  if (other != nullptr) {
    piece.request.target = std::move(other);
    batch.start_again(piece, {});
    return {};
  }
  const Fault fault = fault_of(piece.response, is_open_);
  if (!fault.is_transient) return fault.error;
  const auto deadline = has_given_up_ ? std::chrono::milliseconds() : session_->settings().deadline;
  const auto pause = piece.backoff.next_pause(piece.response, deadline);
  if (!pause) {
    has_given_up_ = true;
    const unsigned attempts = piece.backoff.attempts();
    return Error(ErrorCode::io, std::string(fault.error.message()) + "; gave up after " + std::to_string(attempts) +
                                    (attempts == 1 ? " attempt" : " attempts"));
  }
  batch.start_again(piece, *pause);
  return {};
}

Result<std::shared_ptr<const Target>> RemoteFile::other_target(Piece& piece) {
  constexpr unsigned kMostRedirects = 10;
  const RangeResponse& response = piece.response;
  const std::shared_ptr<const Target>& target = piece.request.target;
  if (response.has_file()) return std::shared_ptr<const Target>();

  const bool names_other_region = !response.bucket_region.empty() && response.bucket_region != target->region;
  const bool is_refused = response.status == 401 || response.status == 403;
  if (!is_open_ && target == first_target_ && names_other_region && !std::exchange(piece.has_started_over, true)) {
    return aim_at(response.bucket_region);
  }
  // A redirect mostly leads to a signed URL that expires.
  if (is_open_ && target != first_target_ && is_refused && !std::exchange(piece.has_started_over, true)) {
    return first_target_;
  }
  if (response.location.empty()) return std::shared_ptr<const Target>();
  if (++piece.redirects > kMostRedirects) return Error(ErrorCode::io, "the server redirects too often");
  SLAB5_TRY_ASSIGN(Target next, target->redirected_to(response.location));
  return std::make_shared<const Target>(std::move(next));
}

Result<std::shared_ptr<const Target>> RemoteFile::aim_at(const std::string& region) {
  SLAB5_TRY_ASSIGN(Target target, Target::of(url_, session_->settings(), region));
  first_target_ = std::make_shared<const Target>(std::move(target));
  return first_target_;
}

}  // namespace slab5::internal
