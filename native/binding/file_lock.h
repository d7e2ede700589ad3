#pragma once

#ifdef _WIN32
#include <uv.h>
#else
#include <sys/file.h>

#include <cerrno>
#include <initializer_list>
#endif

#include <system_error>

namespace dynctx {

// False if another open file holds the lock. A file system without locks grants them all, and any other failure
// throws. The system frees the lock when the descriptor closes, so a killed process or a terminated worker leaves no
// stale one. Node has no such call.
inline bool tryLock(int descriptor) {
#ifdef _WIN32
  OVERLAPPED start{};
  if (LockFileEx(uv_get_osfhandle(descriptor), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &start)) {
    return true;
  }
  const int error = static_cast<int>(GetLastError());
  if (error == ERROR_LOCK_VIOLATION) return false;
  if (error == ERROR_NOT_SUPPORTED || error == ERROR_INVALID_FUNCTION) return true;
#else
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
  const int error = errno;
  if (error == EWOULDBLOCK) return false;
  for (const int unsupported : {ENOLCK, ENOSYS, ENOTSUP, EOPNOTSUPP, EINVAL}) {
    if (error == unsupported) return true;
  }
#endif
  throw std::system_error(error, std::system_category());
}

}  // namespace dynctx
