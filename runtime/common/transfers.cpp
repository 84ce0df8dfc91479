#include "runtime/coroutines.h"

#include <cerrno>
#include <sys/socket.h>

int64_t hasten_socket_receive(int64_t socket, int64_t address, int64_t size) {
  const int64_t count =
      size == 0 ? 0 : recv(int(socket), reinterpret_cast<void*>(address), size, MSG_DONTWAIT);
  return count < 0 ? -errno : count;
}

int64_t hasten_socket_send(int64_t socket, int64_t address, int64_t size) {
  const int64_t count =
      send(int(socket), reinterpret_cast<void*>(address), size, MSG_DONTWAIT | MSG_NOSIGNAL);
  return count < 0 ? -errno : count;
}
