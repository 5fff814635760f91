#include "remote/http_client.hpp"

#include <algorithm>
#include <csignal>

namespace slab5::internal {

HttpClient::Batch::Batch(HttpClient& client) : client_(client) {
  const std::lock_guard lock(client_.mutex_);
  client_.batches_.push_back(this);
}

HttpClient::Batch::~Batch() {
  std::unique_lock lock(client_.mutex_);
  is_cancelled_ = true;
  std::erase(client_.batches_, this);
  if (running_ > 0) curl().multi_wakeup(client_.multi_);
  changed_.wait(lock, [&] { return running_ == 0; });
}

void HttpClient::Batch::start(Exchange& exchange) {
  const std::lock_guard lock(client_.mutex_);
  untried_.push_back(&exchange);
  if (untried_.size() == 1) curl().multi_wakeup(client_.multi_);
}

void HttpClient::Batch::start_again(Exchange& exchange, Clock::duration pause) {
  const std::lock_guard lock(client_.mutex_);
  paused_.emplace(Clock::now() + pause, &exchange);
  curl().multi_wakeup(client_.multi_);
}

Exchange& HttpClient::Batch::wait() {
  std::unique_lock lock(client_.mutex_);
  changed_.wait(lock, [&] { return !ended_.empty(); });
  Exchange& exchange = *ended_.front();
  ended_.pop_front();
  return exchange;
}

Exchange* HttpClient::Batch::take_due() {
  if (!paused_.empty() && paused_.begin()->first <= Clock::now()) return paused_.extract(paused_.begin()).mapped();
  if (untried_.empty()) return nullptr;
  Exchange* const exchange = untried_.front();
  untried_.pop_front();
  return exchange;
}

Result<std::unique_ptr<HttpClient>> HttpClient::make(const RemoteSettings& settings) {
  SLAB5_TRY(load_curl());
  std::unique_ptr<HttpClient> client(new HttpClient(settings));
  client->multi_ = curl().multi_init();
  if (client->multi_ == nullptr) return Error(ErrorCode::limit, "libcurl is out of memory or of file descriptors");
  curl().multi_setopt(client->multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(settings.connections));

  // The thread takes none of the program's signals, nor the SIGPIPE of a broken TLS connection.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto main = [](void* self) -> void* { return static_cast<HttpClient*>(self)->serve(), nullptr; };
  if (pthread_t thread{}; pthread_create(&thread, nullptr, main, client.get()) == 0) client->thread_ = thread;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!client->thread_) return Error(ErrorCode::limit, "the thread for requests cannot be started");
  return client;
}

HttpClient::~HttpClient() {
  if (!thread_) {
    curl().multi_cleanup(multi_);
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    curl().multi_wakeup(multi_);
  }
  pthread_join(*thread_, nullptr);
}

void HttpClient::serve() {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const auto sleep = std::chrono::ceil<std::chrono::milliseconds>(update_transfers());
    lock.unlock();
    int count = 0;
    curl().multi_poll(multi_, nullptr, 0, static_cast<int>(sleep.count()), nullptr);
    const CURLMcode status = curl().multi_perform(multi_, &count);
    lock.lock();
    while (const CURLMsg* const message = curl().multi_info_read(multi_, &count)) {
      if (message->msg == CURLMSG_DONE) end(message->easy_handle, message->data.result);
    }
    while (status != CURLM_OK && !running_.empty()) end(running_.begin()->first, CURLE_OUT_OF_MEMORY);
  }
  curl().multi_cleanup(multi_);
}

HttpClient::Clock::duration HttpClient::update_transfers() {
  for (auto next = running_.begin(); next != running_.end();) {
    const auto [transfer, running] = *next++;
    if (running.batch->is_cancelled_) end(transfer, CURLE_ABORTED_BY_CALLBACK);
  }
  for (std::size_t idle = 0; idle < batches_.size() && running_.size() < settings_.connections;) {
    Batch& batch = *batches_[next_turn_++ % batches_.size()];
    Exchange* const exchange = batch.take_due();
    idle = exchange == nullptr ? idle + 1 : 0;
    if (exchange != nullptr) begin(*exchange, batch);
  }
  Clock::duration sleep = std::chrono::minutes(1);
  for (const Batch* const batch : batches_) {
    if (batch->paused_.empty() || running_.size() >= settings_.connections) continue;
    sleep = std::clamp(batch->paused_.begin()->first - Clock::now(), Clock::duration(), sleep);
  }
  return sleep;
}

void HttpClient::begin(Exchange& exchange, Batch& batch) {
  CURL* const transfer = exchange.begin(settings_);
  if (transfer != nullptr && curl().multi_add_handle(multi_, transfer) == CURLM_OK) {
    running_[transfer] = {&exchange, &batch};
    ++batch.running_;
    return;
  }
  exchange.end(CURLE_OUT_OF_MEMORY);
  batch.ended_.push_back(&exchange);
  batch.changed_.notify_one();
}

void HttpClient::end(CURL* transfer, CURLcode code) {
  const auto [exchange, batch] = running_.extract(transfer).mapped();
  curl().multi_remove_handle(multi_, transfer);
  exchange->end(code);
  --batch->running_;
  batch->ended_.push_back(exchange);
  batch->changed_.notify_one();
}

RemoteSession::~RemoteSession() {
  if (const HttpClient* const client = client_; client != nullptr && client->is_of_this_process()) delete client;
}

Result<HttpClient*> RemoteSession::client() {
  HttpClient* present = client_;
  if (present != nullptr && present->is_of_this_process()) return present;
  // A child abandons its parent's, since closing those connections would end them for the parent too.
  SLAB5_TRY_ASSIGN(std::unique_ptr<HttpClient> made, HttpClient::make(settings_));
  return client_.compare_exchange_strong(present, made.get()) ? made.release() : present;
}

}  // namespace slab5::internal
