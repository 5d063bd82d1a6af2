#pragma once
#include <napi.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bytes.h"

namespace boxwood {

// An error with a `code` for JavaScript to act on.
struct Failure : std::runtime_error {
  Failure(std::string code, const std::string& message) : std::runtime_error(message), code(std::move(code)) {}
  std::string code;
};

// One byte that JavaScript sets to cancel a job.
struct CancelFlag {
  const volatile uint8_t* byte = nullptr;
  bool IsSet() const { return byte && *byte; }
};

// Runs `work` off the event loop. The call's last argument is its cancel flag; all arguments live until it ends.
inline Napi::Promise StartJob(const Napi::CallbackInfo& info, std::function<void(CancelFlag)> work) {
  struct Worker : Napi::AsyncWorker {
    explicit Worker(Napi::Env env) : Napi::AsyncWorker(env), deferred(env) {}

    void Execute() override {
      try {
        work(cancel);
      } catch (const Failure& failure) {
        code = failure.code;
        SetError(failure.what());
      } catch (const std::bad_alloc&) {
        code = "ENOMEM";
        SetError("out of memory");
      } catch (const std::exception& error) {
        SetError(error.what());
      }
    }

    void OnOK() override { deferred.Resolve(Env().Undefined()); }

    void OnError(const Napi::Error& error) override {
      if (!code.empty()) error.Set("code", code);
      deferred.Reject(error.Value());
    }

    Napi::Promise::Deferred deferred;
    std::function<void(CancelFlag)> work;
    std::vector<Napi::Reference<Napi::Value>> arguments;
    CancelFlag cancel;
    std::string code;
  };

  const CancelFlag cancel{BytesOf(info[info.Length() - 1]).data()};
  auto* worker = new Worker(info.Env());
  worker->work = std::move(work);
  worker->cancel = cancel;
  for (size_t i = 0; i < info.Length(); i++) {
    if (info[i].IsObject()) worker->arguments.push_back(Napi::Reference<Napi::Value>::New(info[i], 1));
  }
  worker->Queue();
  return worker->deferred.Promise();
}

// The elements of a typed array whose own type is T.
template <typename T>
std::span<T> ElementsOf(const Napi::Value& value) {
  const auto bytes = BytesOf(value);
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

inline size_t SizeOf(const Napi::Value& value) { return value.As<Napi::Number>().Int64Value(); }

}  // namespace boxwood
