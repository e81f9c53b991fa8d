#include "proxy/proxy.h"

static void pass_on(struct bufferevent *from, void *to) {
    bufferevent_write_buffer(to, bufferevent_get_input(from));
}

static void on_event(struct bufferevent *side, short what, void *other) {
    if (what & BEV_EVENT_CONNECTED)
        return;
    bufferevent_free(side);
    bufferevent_free(other);
}

void tunnel_open(struct bufferevent *client, const char *address) {
    struct sockaddr_storage target = {0};
    int length = sizeof target;
    evutil_parse_sockaddr_port(address, (struct sockaddr *)&target, &length);
    struct bufferevent *server = allocated(
        bufferevent_socket_new(loop_base(), -1, BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS));
    bufferevent_setcb(client, pass_on, NULL, on_event, server);
    bufferevent_setcb(server, pass_on, NULL, on_event, client);
    bufferevent_enable(server, EV_READ);
    bufferevent_socket_connect(server, (struct sockaddr *)&target, length);
    evbuffer_add_printf(bufferevent_get_output(client), "HTTP/1.1 200 Connected\r\n\r\n");
}
