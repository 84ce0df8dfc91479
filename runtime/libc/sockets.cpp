// The sockets of `hasten.aio`, on epoll. Each is watched from its first wait on, for changes only, so a task
// tries an operation before it waits.
#include "runtime/libc/errors.h"
#include "runtime/libc/tasks.h"
#include "runtime/libc/text_api.h"

#include <cerrno>
#include <cstring>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <unistd.h>

using namespace hasten::runtime;

namespace {

struct Socket {
  Waiters readers, writers;
  bool isOpen, isWatched;
  /// A later socket gets the same descriptor.
  int64_t closings;
};

/// By descriptor. Tasks point into them, so they never move.
Socket** sockets;
int64_t socketCount;
int poller = -1;
int64_t waitingCount;

// An epoll_event has padding before its data on each processor but x86-64. These words suit both, and the
// last tells which it is.
constexpr uint32_t kFourthWord = ~0U;

int64_t keepSocket(int descriptor) {
  if (descriptor < 0) return -errno;
  if (descriptor >= socketCount) {
    const int64_t count = 2 * int64_t{descriptor} + 8;
    auto** larger = static_cast<Socket**>(realloc(static_cast<void*>(sockets), count * sizeof(Socket*)));
    if (!larger) return close(descriptor), -ENOMEM;
    for (sockets = larger; socketCount < count; ++socketCount) sockets[socketCount] = nullptr;
  }
  Socket*& kept = sockets[descriptor];
  if (!kept && !(kept = static_cast<Socket*>(calloc(1, sizeof(Socket))))) return close(descriptor), -ENOMEM;
  kept->isOpen = true;
  return descriptor;
}

bool findAddress(PyObject* host, int64_t port, sockaddr_in& address) {
  const Ref name(PyUnicode_AsUTF8String(host));
  if (!name) return PyErr_Clear(), false;
  address = {.sin_family = AF_INET};
  if (PyBytes_GET_SIZE(name.get()) > 0) {
    const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    addrinfo* found;
    if (getaddrinfo(PyBytes_AS_STRING(name.get()), nullptr, &hints, &found) != 0) return false;
    memcpy(&address, found->ai_addr, sizeof address);
    freeaddrinfo(found);
  }
  address.sin_port = __builtin_bswap16(uint16_t(port));
  return true;
}

/// `use` says whether it has worked, and otherwise leaves errno.
int64_t openSocket(PyObject* host, int64_t port, auto use) {
  sockaddr_in address;
  if (!findAddress(host, port, address)) return -EINVAL;
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0 || use(descriptor, reinterpret_cast<sockaddr*>(&address), socklen_t{sizeof address}))
    return keepSocket(descriptor);
  const int error = errno;
  return close(descriptor), -error;
}

} // namespace

void hasten::runtime::pollSockets(int milliseconds) {
  if (waitingCount == 0 && milliseconds == 0) return;
  if (poller < 0) poller = epoll_create1(EPOLL_CLOEXEC);
  constexpr int kMostEvents = 256;
  alignas(8) uint32_t words[4 * kMostEvents];
  words[3] = 0;
  const int64_t count = epoll_wait(poller, reinterpret_cast<epoll_event*>(words), kMostEvents, milliseconds);
  const int64_t stride = words[3] == kFourthWord ? 4 : 3;
  for (const uint32_t* event = words; event < words + count * stride; event += stride) {
    Socket& ready = *sockets[event[2]];
    if ((event[0] & ~uint32_t{EPOLLOUT}) != 0) wake(ready.readers, true);
    if ((event[0] & ~uint32_t{EPOLLIN}) != 0) wake(ready.writers, true);
  }
}

int32_t hasten_wait_for_socket(int64_t socket, bool writes) {
  Socket& waited = *sockets[socket];
  if (!std::exchange(waited.isWatched, true)) {
    if (poller < 0) poller = epoll_create1(EPOLL_CLOEXEC);
    alignas(8)
        uint32_t words[] = {EPOLLIN | EPOLLOUT | EPOLLET, uint32_t(socket), uint32_t(socket), kFourthWord};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, int(socket), reinterpret_cast<epoll_event*>(words)) != 0)
      return waited.isWatched = false, raise(Error::OSError, "%s", strerror(errno)), -1;
  }
  ++waitingCount;
  const int64_t closings = waited.closings;
  const int32_t status = waitAmong(writes ? waited.writers : waited.readers);
  --waitingCount;
  return status < 0 ? status : waited.closings == closings;
}

int64_t hasten_socket_listen(PyObject* host, int64_t port, int64_t backlog) {
  return openSocket(host, port, [&](int descriptor, const sockaddr* address, socklen_t size) {
    const int reuses = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
    return bind(descriptor, address, size) == 0 && listen(descriptor, backlog < 0 ? 0 : int(backlog)) == 0;
  });
}

int64_t hasten_socket_connect(PyObject* host, int64_t port) {
  return openSocket(host, port, [](int descriptor, const sockaddr* address, socklen_t size) {
    return connect(descriptor, address, size) == 0 || errno == EINPROGRESS;
  });
}

int64_t hasten_socket_accept(int64_t socket) {
  return keepSocket(accept4(int(socket), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int64_t hasten_socket_port(int64_t socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  return getsockname(int(socket), reinterpret_cast<sockaddr*>(&address), &size) == 0
             ? __builtin_bswap16(address.sin_port)
             : -errno;
}

int64_t hasten_socket_outcome(int64_t socket) {
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(int(socket), SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? -error : -errno;
}

bool hasten_socket_is_open(int64_t socket) {
  return socket >= 0 && socket < socketCount && sockets[socket] && sockets[socket]->isOpen;
}

void hasten_socket_close(int64_t socket) {
  if (!hasten_socket_is_open(socket)) return;
  Socket& closed = *sockets[socket];
  ++closed.closings;
  closed.isOpen = closed.isWatched = false;
  wake(closed.readers, false);
  wake(closed.writers, false);
  close(int(socket));
}
