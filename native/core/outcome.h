#pragma once

#include <exception>
#include <new>
#include <optional>

#include "core/error.h"

namespace dynctx {

struct Outcome {
  std::optional<Error> error;
};

template <class Work>
Outcome attempt(Work work) {
  Outcome outcome;
  try {
    work();
  } catch (const Error& error) {
    outcome.error = error;
  } catch (const std::bad_alloc&) {
    outcome.error = Error::outOfMemory("the host is out of memory");
  } catch (const std::exception& error) {
    outcome.error = Error::device(error.what());
  }
  return outcome;
}

}  // namespace dynctx
