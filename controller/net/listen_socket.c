#include "net/listen_socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    BACKLOG = 65535 /* the kernel lowers it to net.core.somaxconn */
};

DEFINE_AUTO(struct addrinfo, freeaddrinfo)

/* Accepted sockets inherit these. */
static const struct {
    int level, name, value;
} SOCKET_OPTIONS[] = {
    {SOL_SOCKET, SO_REUSEADDR, 1},
    {IPPROTO_TCP, TCP_NODELAY, 1},
    /* A peer that vanishes without a word is noticed within a minute. */
    {SOL_SOCKET, SO_KEEPALIVE, 1},
    {IPPROTO_TCP, TCP_KEEPIDLE, 30},
    {IPPROTO_TCP, TCP_KEEPINTVL, 10},
    {IPPROTO_TCP, TCP_USER_TIMEOUT, 45 * 1000},
    /* The kernel would otherwise hold megabytes for each client that does not read. */
    {SOL_SOCKET, SO_SNDBUF, 64 * 1024},
};

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && !text[digits] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

/* No host yields both wildcard addresses. */
static bool resolve(const char *address, struct addrinfo **addresses, Error *error) {
    AUTO(free) char *copy = text_copy(address);
    char *host = copy, *port = strrchr(copy, ':');
    if (!port || !is_port(port + 1))
        return FAIL(error, "\"%s\" is not HOST:PORT with a port from 0 to 65535", address);
    if (*host == '[' && port[-1] == ']') {
        host++;
        port[-1] = '\0';
    } else if (strchr(host, ':') != port) {
        return FAIL(error, "\"%s\" is not HOST:PORT; an IPv6 address needs brackets", address);
    }
    *port++ = '\0';

    const struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_STREAM};
    int problem = getaddrinfo(text_or(host, NULL), port, &hints, addresses);
    return !problem || FAIL(error, "cannot resolve \"%s\": %s", address, gai_strerror(problem));
}

static bool is_loopback(const struct addrinfo *address) {
    const void *raw = address->ai_addr;
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)raw)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)raw)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool listen_address_check(const char *address, bool *loopback, Error *error) {
    AUTO(freeaddrinfo) struct addrinfo *addresses = NULL;
    if (!resolve(address, &addresses, error))
        return false;
    *loopback = true;
    for (const struct addrinfo *each = addresses; each; each = each->ai_next)
        *loopback &= is_loopback(each);
    return true;
}

/* Returns the socket, or an errno negated. */
static int open_family(const struct addrinfo *address, int family) {
    while (address && address->ai_family != family)
        address = address->ai_next;
    if (!address)
        return -EAFNOSUPPORT;
    int descriptor = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    for (size_t i = 0; i < COUNT_OF(SOCKET_OPTIONS); i++)
        setsockopt(descriptor, SOCKET_OPTIONS[i].level, SOCKET_OPTIONS[i].name,
                   &SOCKET_OPTIONS[i].value, sizeof SOCKET_OPTIONS[i].value);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, BACKLOG) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    return -cause;
}

int listen_socket_open(const char *address, Error *error) {
    AUTO(freeaddrinfo) struct addrinfo *addresses = NULL;
    if (!resolve(address, &addresses, error))
        return -1;

    /* IPv6's wildcard covers IPv4 too. Of a name's addresses, more clients try the IPv4 one. */
    bool everywhere = *address == ':';
    int result = open_family(addresses, everywhere ? AF_INET6 : AF_INET);
    if (result == -EAFNOSUPPORT)
        result = open_family(addresses, everywhere ? AF_INET : AF_INET6);
    if (result >= 0)
        return result;
    TEXT_PRINT(error->message, "cannot listen on %s: %s", address, strerror(-result));
    return -1;
}

char *listen_socket_address(int socket, unsigned *port) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", service[NI_MAXSERV] = "";
    getsockname(socket, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, service, sizeof service,
                NI_NUMERICHOST | NI_NUMERICSERV);
    *port = (unsigned)strtoul(service, NULL, 10);
    return text_format(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, service);
}
