#pragma once

#include <napi.h>

#include "core/error.h"
#include "core/queue.h"

namespace dynctx {

// A Queue in JavaScript: `new Device(options, report)`, where `report(error, reads)` gets each outcome.
class Device : public Napi::ObjectWrap<Device> {
 public:
  static Napi::Function define(Napi::Env env);
  explicit Device(const Napi::CallbackInfo& info);

 private:
  void submit(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);
  void keepAlive(const Napi::CallbackInfo& info);

  Napi::ThreadSafeFunction report_;
  // The finalizer of `report_` destroys the queue, so that its thread is joined when a worker is terminated, too.
  std::weak_ptr<Queue> queue_;
};

Napi::Value toJavaScript(Napi::Env env, const Error& error);

}  // namespace dynctx
