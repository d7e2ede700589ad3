// The addon of one backend, named by DYNCTX_BACKEND. src/runtime/addon.ts has its types.

#include <napi.h>

#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "binding/device.h"
#include "binding/file_lock.h"
#include "core/backend.h"

namespace dynctx {
namespace {

const char* kindOf(const Tensor& /*field*/) { return "tensor"; }
const char* kindOf(const Indices& /*field*/) { return "indices"; }
const char* kindOf(const auto& /*field*/) { return "number"; }

template <class Which>
Napi::Object signatureOf(Napi::Env env) {
  auto kinds = Napi::Array::New(env);
  Which op;
  std::apply([&](const auto&... field) { (kinds.Set(kinds.Length(), kindOf(field)), ...); }, op.fields());
  auto signature = Napi::Object::New(env);
  signature.Set("name", std::string(Which::kName));
  signature.Set("fields", std::string(Which::kFieldNames));
  signature.Set("kinds", kinds);
  return signature;
}

template <size_t... kIndex>
Napi::Array signatures(Napi::Env env, std::index_sequence<kIndex...> /*all*/) {
  auto list = Napi::Array::New(env);
  (list.Set(static_cast<uint32_t>(kIndex), signatureOf<std::variant_alternative_t<kIndex, Op>>(env)), ...);
  return list;
}

// Asking a GPU's driver can take a second, so it happens off the event loop.
class Describe : public Napi::AsyncWorker {
 public:
  explicit Describe(Napi::Env env) : AsyncWorker(env), deferred_(env) {}
  Napi::Promise promise() const { return deferred_.Promise(); }

 protected:
  void Execute() override {
    try {
      hardware_ = DYNCTX_BACKEND::describe();
    } catch (const Error& error) {
      error_ = error;
    }
  }

  void OnOK() override {
    if (error_) {
      deferred_.Reject(toJavaScript(Env(), *error_));
      return;
    }
    auto details = Napi::Object::New(Env());
    for (const auto& [name, value] : hardware_.details) details.Set(name, value);
    auto result = Napi::Object::New(Env());
    result.Set("details", details);
    result.Set("hasBf16", hardware_.hasBf16);
    result.Set("hasInt8", hardware_.hasInt8);
    result.Set("hasHalves", hardware_.hasHalves);
    result.Set("alignment", hardware_.alignment);
    deferred_.Resolve(result);
  }

 private:
  Napi::Promise::Deferred deferred_;
  Hardware hardware_;
  std::optional<Error> error_;
};

Napi::Value describe(const Napi::CallbackInfo& info) {
  auto* worker = new Describe(info.Env());  // deletes itself
  worker->Queue();
  return worker->promise();
}

Napi::Value tryLockFile(const Napi::CallbackInfo& info) {
  try {
    return Napi::Boolean::New(info.Env(), tryLock(info[0].As<Napi::Number>().Int32Value()));
  } catch (const std::system_error& error) {
    throw Napi::Error::New(info.Env(), error.what());
  }
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports.Set("signatures", signatures(env, std::make_index_sequence<std::variant_size_v<Op>>()));
  exports.Set("describe", Napi::Function::New<describe>(env));
  exports.Set("tryLock", Napi::Function::New<tryLockFile>(env));
  exports.Set("Device", Device::define(env));
  return exports;
}

}  // namespace
}  // namespace dynctx

NAPI_MODULE_INIT() { return Napi::RegisterModule(env, exports, dynctx::initialize); }
