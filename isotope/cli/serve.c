/* Serves /metrics with libevent. */
#include "serve.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define LONGEST_HEADERS 16384
#define IDLE_SECONDS 10
#define BACKLOG 16

struct Server {
    struct event_base *events;
    struct evhttp *http;
    int stop;
    pthread_t thread;
    bool running;
};

static void answer(struct evhttp_request *request, void *job)
{
    char *text = iso_job_metrics(job);

    if (!text || evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text)) != 0) {
        evhttp_send_error(request, HTTP_INTERNAL, NULL);
    } else {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                          "text/plain; version=0.0.4; charset=utf-8");
        evhttp_send_reply(request, HTTP_OK, "OK", NULL);
    }
    free(text);
}

static void end_loop(evutil_socket_t fd, short what, void *events)
{
    (void)fd, (void)what;
    event_base_loopbreak(events);
}

static void *run_loop(void *events)
{
    event_base_dispatch(events);
    return NULL;
}

/* These two return why they failed, or NULL. An empty host is refused, as it would mean every interface. */
static const char *resolve(const char *address, struct addrinfo **found)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : "";
    int bracketed = colon && *address == '[' && colon[-1] == ']',
        length = colon ? (int)(colon - address) - 2 * bracketed : 0;
    char host[NI_MAXHOST];

    if (length <= 0 || length >= NI_MAXHOST || !*port || port[strspn(port, "0123456789")] ||
        strtoul(port, NULL, 10) > UINT16_MAX)
        return "it takes HOST:PORT, such as 127.0.0.1:9249";
    snprintf(host, sizeof host, "%.*s", length, address + bracketed);

    int status = getaddrinfo(
        host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, found);

    return status ? gai_strerror(status) : NULL;
}

static const char *listen_at(Server *server, const char *address)
{
    struct addrinfo *found = NULL;
    const char *problem = resolve(address, &found);

    if (problem || !found)
        return problem;

    unsigned flags = LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE |
                     (found->ai_family == AF_INET6 ? LEV_OPT_BIND_IPV6ONLY : 0);
    struct evconnlistener *listener = evconnlistener_new_bind(server->events, NULL, NULL, flags, BACKLOG,
                                                              found->ai_addr, (int)found->ai_addrlen);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char port[NI_MAXSERV];

    problem = listener && evhttp_bind_listener(server->http, listener) ? NULL : strerror(errno);
    freeaddrinfo(found);
    if (!problem && strtoul(strrchr(address, ':') + 1, NULL, 10) == 0 &&
        getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&bound, &size) == 0 &&
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, port, sizeof port, NI_NUMERICSERV) == 0)
        fprintf(stderr, "isotope: metrics are at http://%.*s:%s/metrics\n",
                (int)(strrchr(address, ':') - address), address, port);
    return problem;
}

static const char *start(Server *server, IsoJob *job, const char *address)
{
    server->stop = eventfd(0, EFD_CLOEXEC);
    server->events = event_base_new();
    server->http = server->events ? evhttp_new(server->events) : NULL;
    if (server->stop < 0 || !server->http || evhttp_set_cb(server->http, "/metrics", answer, job) != 0 ||
        event_base_once(server->events, server->stop, EV_READ, end_loop, server->events, NULL) != 0)
        return strerror(errno);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(server->http, LONGEST_HEADERS);
    evhttp_set_max_body_size(server->http, 0);
    evhttp_set_timeout(server->http, IDLE_SECONDS);

    const char *problem = listen_at(server, address);

    if (problem)
        return problem;
    iso_job_watch(job);

    int status = pthread_create(&server->thread, NULL, run_loop, server->events);

    server->running = status == 0;
    return status ? strerror(status) : NULL;
}

Server *serve_metrics(IsoJob *job, const char *address)
{
    Server *server = calloc(1, sizeof *server);
    const char *problem = server ? start(server, job, address) : strerror(ENOMEM);

    if (!problem)
        return server;
    fprintf(stderr, "isotope: --metrics: cannot listen at \"%s\": %s\n", address, problem);
    stop_serving(server);
    return NULL;
}

void stop_serving(Server *server)
{
    if (!server)
        return;
    if (server->running && eventfd_write(server->stop, 1) == 0)
        pthread_join(server->thread, NULL);
    if (server->http)
        evhttp_free(server->http);
    if (server->events)
        event_base_free(server->events);
    if (server->stop >= 0)
        close(server->stop);
    free(server);
}
