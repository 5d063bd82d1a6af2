// Threads of our own, since libuv's pool cannot be resized once it has started.
#pragma once
#include <napi.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace boxwood {

class ThreadPool {
 public:
  ThreadPool(Napi::Env env, size_t size) : size_(size), replies_(Replies::New(env, "boxwood", 0, 1)) {}
  ThreadPool(const ThreadPool&) = delete;
  ~ThreadPool() { Close(); }

  // Resolves to what `work` returns. It must not throw. The call's arguments live until it ends.
  Napi::Promise Run(const Napi::CallbackInfo& info, std::function<int()> work) {
    if (closed_) throw Napi::Error::New(info.Env(), "the threads have been closed");
    if (threads_.size() < size_) threads_.emplace_back([this] { Serve(); });
    auto* call = new Call{Napi::Promise::Deferred(info.Env()), std::move(work)};
    for (size_t i = 0; i < info.Length(); i++) {
      if (info[i].IsObject()) call->arguments.push_back(Napi::Reference<Napi::Value>::New(info[i], 1));
    }
    const std::lock_guard lock(mutex_);
    waiting_.push_back(call);
    changed_.notify_one();
    return call->deferred.Promise();
  }

  // Waits for the calls that have begun. The promises of the others never settle.
  void Close() {
    if (closed_) return;
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    for (Call* call : waiting_) delete call;
    replies_.Release();
  }

 private:
  struct Call {
    Napi::Promise::Deferred deferred;
    std::function<int()> work;
    std::vector<Napi::Reference<Napi::Value>> arguments;
    int result;
  };

  static void Reply(Napi::Env env, Napi::Function, std::nullptr_t*, Call* call) {
    // Without an environment the process is ending.
    if (!env) return;
    call->deferred.Resolve(Napi::Number::New(env, call->result));
    delete call;
  }
  using Replies = Napi::TypedThreadSafeFunction<std::nullptr_t, Call, Reply>;

  void Serve() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      changed_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
      if (closed_) return;
      Call* const call = waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      call->result = call->work();
      replies_.NonBlockingCall(call);
    }
  }

  const size_t size_;
  Replies replies_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Call*> waiting_;
  bool closed_ = false;
};

}  // namespace boxwood
