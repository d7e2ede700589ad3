#include "binding/device.h"

#include <algorithm>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dynctx {
namespace {

// The queues of this JavaScript thread. process.exit() runs no finalizer, but exit() destroys a thread's own objects
// before any static one, so the queues are joined before the CUDA runtime is torn down.
thread_local std::list<std::shared_ptr<Queue>> queues;

template <class T>
std::span<T> viewOf(const Napi::Object& from, const char* name, napi_typedarray_type type) {
  const Napi::Value value = from.Get(name);
  if (!value.IsTypedArray() || value.As<Napi::TypedArray>().TypedArrayType() != type) {
    throw Napi::TypeError::New(from.Env(), std::string("submit: expected a typed array for ") + name);
  }
  auto array = value.As<Napi::TypedArrayOf<T>>();
  return {array.Data(), array.ElementLength()};
}

std::vector<double> numbersOf(const Napi::Object& from, const char* name) {
  const auto numbers = viewOf<double>(from, name, napi_float64_array);
  return {numbers.begin(), numbers.end()};
}

// A large output is new memory, and faulting it in a small page at a time would cost more than filling it.
std::span<float> inHugePages(std::span<float> output) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = output.data();
  size_t bytes = output.size_bytes();
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return output;
}

size_t sizeOf(const Napi::Object& from, const char* name) {
  constexpr int64_t kLargest = int64_t{1} << 52;
  return std::clamp<int64_t>(from.Get(name).As<Napi::Number>().Int64Value(), 0, kLargest);
}

void deliver(Napi::Env env, Napi::Function report, const Outcome& outcome) {
  report.Call({outcome.error ? toJavaScript(env, *outcome.error) : env.Undefined()});
}

Precision precisionNamed(const Napi::String& name) {
  for (const Precision precision : kPrecisions) {
    if (name.Utf8Value() == nameOf(precision)) return precision;
  }
  throw Napi::Error::New(name.Env(), "Device: there is no precision named " + name.Utf8Value());
}

}  // namespace

Napi::Value toJavaScript(Napi::Env env, const Error& error) {
  const Napi::Error result = Napi::Error::New(env, error.what());
  result.Set("code", error.code());
  return result.Value();
}

Napi::Function Device::define(Napi::Env env) {
  return DefineClass(env, "Device",
                     {InstanceMethod<&Device::submit>("submit"), InstanceMethod<&Device::close>("close"),
                      InstanceMethod<&Device::keepAlive>("keepAlive")});
}

Device::Device(const Napi::CallbackInfo& info) : ObjectWrap(info) {
  const auto given = info[0].As<Napi::Object>();
  const BackendOptions options{.precision = precisionNamed(given.Get("precision").As<Napi::String>()),
                               .threads = given.Get("threads").As<Napi::Number>().Int32Value(),
                               .kernels = given.Get("kernels").As<Napi::String>().Utf8Value()};

  const auto owner = queues.emplace(queues.end());
  report_ = Napi::ThreadSafeFunction::New(info.Env(), info[1].As<Napi::Function>(), "dynctx", 0, 1,
                                          [owner](Napi::Env) { queues.erase(owner); });
  const auto send = [report = report_](Outcome outcome) {
    report.NonBlockingCall(
        [outcome = std::move(outcome)](Napi::Env env, Napi::Function function) { deliver(env, function, outcome); });
  };
  *owner = std::make_shared<Queue>(Queue::Hooks{.open = [options] { return DYNCTX_BACKEND::open(options); },
                                                .report = send,
                                                .stopped = [report = report_] { report.Release(); }});
  queue_ = *owner;
}

void Device::submit(const Napi::CallbackInfo& info) {
  const auto queue = queue_.lock();
  if (!queue) throw Napi::Error::New(info.Env(), "submit: the device is closed");
  const auto given = info[0].As<Napi::Object>();
  queue->submit({.inLane = given.Get("inLane").ToBoolean(),
                 .scratchFloats = sizeOf(given, "scratchFloats"),
                 .zeroedFloats = sizeOf(given, "zeroedFloats"),
                 .constantFloats = sizeOf(given, "constantFloats"),
                 .input = viewOf<int32_t>(given, "input", napi_int32_array),
                 .allocations = numbersOf(given, "allocations"),
                 .writes = numbersOf(given, "writes"),
                 .ops = numbersOf(given, "ops"),
                 .forks = numbersOf(given, "forks"),
                 .reads = numbersOf(given, "reads"),
                 .output = inHugePages(viewOf<float>(given, "output", napi_float32_array))});
}

void Device::close(const Napi::CallbackInfo& /*info*/) {
  if (const auto queue = queue_.lock()) queue->close();
}

// An idle device must not keep the process running.
void Device::keepAlive(const Napi::CallbackInfo& info) {
  if (queue_.expired()) return;
  info[0].ToBoolean() ? report_.Ref(info.Env()) : report_.Unref(info.Env());
}

}  // namespace dynctx
