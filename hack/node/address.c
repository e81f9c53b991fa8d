#include "address.h"

#include <sys/socket.h>
#include <sys/un.h>

enum {
    CHOICES = 250 /* for each of the three bytes */
};

static unsigned range;

/* An abstract socket's name is a lock that needs no file and ends with its process. */
bool address_reserve_range(Error *error) {
    int lock = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (range = 1; lock >= 0 && range <= CHOICES; range++) {
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        text_print(name.sun_path + 1, sizeof name.sun_path - 1, "hotpool-node/127.%u", range);
        if (bind(lock, (struct sockaddr *)&name, sizeof name) == 0)
            return true;
    }
    return FAIL(error, "no range of loopback addresses is free");
}

Address address_next(void) {
    static unsigned count;
    Address address;
    TEXT_PRINT(address.text, "127.%u.%u.%u", range, count / CHOICES % CHOICES, count % CHOICES + 1);
    count++;
    return address;
}
