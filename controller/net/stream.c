/* All of a stream's work is done by one event. The functions that the owner calls only note what is
 * wanted and activate that event, which then runs once the owner's callback has returned. */
#include "net/stream.h"

#include "net/buffer.h"
#include "net/tls.h"

#include <errno.h>
#include <event2/event.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024
};

struct NetStream {
    const NetStreamHandler *handler;
    void *context;
    struct event *event;
    SSL *tls;
    ByteBuffer output;
    uint64_t sent_in_plain;
    uint64_t sent_before_input_ended;
    int socket;
    int error;                       /* the first errno; the stream is broken from then on */
    short read_awaits, write_awaits; /* EV_READ or EV_WRITE: TLS may need the other direction */
    bool paused, input_ended;
    bool owes_drained;
};

/* A callback that tells ten thousand clients would fill as many buffers before the first was sent.
 * So when it moves on to another stream, we flush the one that it wrote to last. */
static NetStream *last_written;

static uint64_t bytes_sent(const NetStream *stream) {
    return stream->sent_in_plain +
           (stream->tls ? BIO_number_written(SSL_get_wbio(stream->tls)) : 0);
}

/* Notes why a read or a write has failed, and returns the event that a retry must wait for. */
static short note_failure(NetStream *stream, short direction) {
    if (errno != EAGAIN)
        stream->error = errno;
    if (!stream->tls)
        return direction;
    return SSL_want_write(stream->tls) ? EV_WRITE : EV_READ;
}

static void send_output(NetStream *stream) {
    ByteBuffer *output = &stream->output;
    if (last_written == stream)
        last_written = NULL;
    while (output->size > 0 && !stream->error) {
        ssize_t size = stream->tls ? tls_write(stream->tls, output->data, output->size)
                                   : send(stream->socket, output->data, output->size, MSG_NOSIGNAL);
        if (size < 0) {
            stream->write_awaits = note_failure(stream, EV_WRITE);
            return;
        }
        stream->sent_in_plain += stream->tls ? 0 : (size_t)size;
        buffer_consume(output, (size_t)size);
    }
}

static ssize_t receive(NetStream *stream, char data[READ_SIZE]) {
    ssize_t size = stream->tls ? tls_read(stream->tls, data, READ_SIZE)
                               : recv(stream->socket, data, READ_SIZE, 0);
    stream->read_awaits = EV_READ;
    if (size < 0)
        stream->read_awaits = note_failure(stream, EV_READ);
    if (size == 0) {
        stream->input_ended = true;
        stream->sent_before_input_ended = bytes_sent(stream);
    }
    return size;
}

static bool is_reading(const NetStream *stream) {
    return !stream->paused && !stream->input_ended && !stream->error;
}

static void on_event(evutil_socket_t socket, short what, void *context);

/* A socket that we do not read stays readable. Watching only its edges still shows us a reset. */
static void update_event(NetStream *stream) {
    short wanted =
        (short)(EV_PERSIST | (is_reading(stream) ? stream->read_awaits : EV_READ | EV_ET) |
                (stream->output.size > 0 ? stream->write_awaits : 0));
    if (wanted == event_get_events(stream->event))
        return;
    event_del(stream->event);
    event_assign(stream->event, loop_base(), stream->socket, wanted, on_event, stream);
    if (event_add(stream->event, NULL) != 0 && !stream->error)
        stream->error = ENOMEM;
}

/* Makes at most one call to the handler, and last, because that may free the stream. */
static void on_event(evutil_socket_t socket, short what, void *context) {
    static char data[READ_SIZE];
    NetStream *stream = context;
    send_output(stream);
    if ((what & EV_READ) && !is_reading(stream) && !stream->error)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &stream->error, &(socklen_t){sizeof(int)});

    bool drained = stream->owes_drained && stream->output.size == 0;
    bool readable = is_reading(stream) && (what & stream->read_awaits);
    ssize_t size = readable && !drained ? receive(stream, data) : -1;
    update_event(stream);

    if (stream->error) {
        stream->handler->broken(stream->context);
    } else if (drained) {
        stream->owes_drained = false;
        if (readable)
            event_active(stream->event, stream->read_awaits, 0);
        stream->handler->drained(stream->context);
    } else if (size > 0) {
        stream->handler->received(data, (size_t)size, stream->context);
    } else if (size == 0) {
        stream->handler->input_ended(stream->context);
    }
}

static void run_event_soon(NetStream *stream) {
    event_active(stream->event, EV_WRITE, 0);
}

NetStream *net_stream_new(int socket, const NetStreamHandler *handler, void *context) {
    NetStream *stream = NEW(NetStream, .handler = handler, .context = context, .socket = socket,
                            .read_awaits = EV_READ, .sent_before_input_ended = UINT64_MAX);
    stream->event = allocated(event_new(loop_base(), socket, 0, on_event, stream));
    run_event_soon(stream);
    return stream;
}

void net_stream_free(NetStream *stream) {
    if (!stream)
        return;
    if (last_written == stream)
        last_written = NULL;
    if (stream->tls && !stream->error && stream->output.size == 0)
        tls_send_close_notify(stream->tls);
    SSL_free(stream->tls);
    event_free(stream->event);
    close(stream->socket);
    buffer_clear(&stream->output);
    free(stream);
}

void net_stream_accept_tls(NetStream *stream, SSL_CTX *tls) {
    stream->tls = tls_accept(tls, stream->socket);
}

void net_stream_pause_reading(NetStream *stream, bool paused) {
    if (stream->paused != paused)
        run_event_soon(stream);
    stream->paused = paused;
}

bool net_stream_input_ended(const NetStream *stream) {
    return stream->input_ended;
}

void net_stream_write(NetStream *stream, const char *data, size_t size) {
    if (last_written != stream) {
        if (last_written)
            send_output(last_written);
        last_written = stream;
        run_event_soon(stream);
    }
    if (!stream->error)
        buffer_append(&stream->output, data, size);
    stream->owes_drained = true;
}

size_t net_stream_unsent(const NetStream *stream) {
    return stream->output.size;
}

void net_stream_end_output(NetStream *stream) {
    if (stream->tls)
        tls_send_close_notify(stream->tls);
    shutdown(stream->socket, SHUT_WR);
}

void net_stream_abort(NetStream *stream) {
    if (!stream->error)
        stream->error = ECONNABORTED;
    run_event_soon(stream);
}

uint64_t net_stream_flush(NetStream *stream) {
    send_output(stream);
    run_event_soon(stream);
    return bytes_sent(stream);
}

bool net_stream_acknowledged(const NetStream *stream, uint64_t position) {
    int unacknowledged = 0;
    ioctl(stream->socket, SIOCOUTQ, &unacknowledged);
    return bytes_sent(stream) > position + (uint64_t)unacknowledged;
}

/* Bytes that went out are known to be lost only if they met a closed socket. Such a peer has sent a
 * FIN, acknowledges nothing after it, and answers with a reset, for which Linux then gives EPIPE
 * instead of ECONNRESET. Any other peer may have read them while its acknowledgement was delayed.
 */
bool net_stream_undelivered(const NetStream *stream, uint64_t position) {
    if (bytes_sent(stream) == position)
        return true;
    if (stream->sent_before_input_ended < position)
        position = stream->sent_before_input_ended;
    return stream->error == EPIPE && !net_stream_acknowledged(stream, position);
}
