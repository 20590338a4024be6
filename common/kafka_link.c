/* TLS takes librdkafka's own context, so both trust the same authorities and show the same certificate. */
#include "common/kafka_link.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_SECONDS 2
#define TLS_READ_BYTES 131072

/* scripts/setup/librdkafka adds this. NULL without TLS. */
SSL_CTX *rd_kafka_tls_context(rd_kafka_t *client);

const char *kafka_setting(rd_kafka_t *client, const char *name, char value[KAFKA_NAME_MAX])
{
    *value = '\0';
    rd_kafka_conf_get(rd_kafka_conf(client), name, value, &(size_t){KAFKA_NAME_MAX});
    value[KAFKA_NAME_MAX - 1] = '\0';
    return value;
}

static int connect_to(const rd_kafka_metadata_broker_t *broker)
{
    char port[16];
    struct addrinfo *places;
    int fd = -1;

    snprintf(port, sizeof port, "%d", broker->port);
    if (getaddrinfo(broker->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places) != 0)
        return -1;
    for (const struct addrinfo *place = places; place && fd < 0; place = place->ai_next) {
        fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0)
            continue;
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){PATIENCE_SECONDS, 0},
                   sizeof(struct timeval));
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (connect(fd, place->ai_addr, place->ai_addrlen) != 0 || fcntl(fd, F_SETFL, O_NONBLOCK) != 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(places);
    return fd;
}

static bool await_bytes(const KafkaLink *link)
{
    return poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, PATIENCE_SECONDS * 1000) == 1;
}

/* OpenSSL writes to memory, since its own writes to a closed socket would raise SIGPIPE. */
static bool flush_tls(const KafkaLink *link)
{
    char *bytes;
    long length = BIO_get_mem_data(SSL_get_wbio(link->tls), &bytes);

    return length == 0 || (send(link->socket, bytes, length, MSG_NOSIGNAL) == length &&
                           BIO_reset(SSL_get_wbio(link->tls)) == 1);
}

/* An address is checked as one, and is not sent as the server's name. */
static bool expect_host(SSL *tls, const char *host, bool checked)
{
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    bool is_address = address != NULL;

    ASN1_OCTET_STRING_free(address);
    if (is_address)
        return !checked || X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host);
    return *host && SSL_set_tlsext_host_name(tls, host) && (!checked || SSL_set1_host(tls, host));
}

static bool start_tls(KafkaLink *link, rd_kafka_t *client, const char *host)
{
    char value[KAFKA_NAME_MAX];
    SSL_CTX *context = rd_kafka_tls_context(client);

    link->tls = context ? SSL_new(context) : NULL;
    if (!link->tls ||
        !expect_host(link->tls, host,
                     strcmp(kafka_setting(client, "ssl.endpoint.identification.algorithm", value), "none") !=
                         0))
        return false;
    SSL_set_bio(link->tls, BIO_new_socket(link->socket, BIO_NOCLOSE), BIO_new(BIO_s_mem()));
    SSL_set_read_ahead(link->tls, true);
    SSL_set_default_read_buffer_len(link->tls, TLS_READ_BYTES);
    if (!SSL_get_rbio(link->tls) || !SSL_get_wbio(link->tls))
        return false;
    for (;;) {
        ERR_clear_error();

        int problem = SSL_get_error(link->tls, SSL_connect(link->tls));

        if (!flush_tls(link) ||
            (problem != SSL_ERROR_NONE && (problem != SSL_ERROR_WANT_READ || !await_bytes(link))))
            return false;
        if (problem == SSL_ERROR_NONE)
            return true;
    }
}

bool kafka_link_open(KafkaLink *link, rd_kafka_t *client, const rd_kafka_metadata_broker_t *broker)
{
    char protocol[KAFKA_NAME_MAX];

    *link = (KafkaLink){connect_to(broker), NULL};
    return link->socket >= 0 && (strstr(kafka_setting(client, "security.protocol", protocol), "plaintext") ||
                                 start_tls(link, client, broker->host));
}

void kafka_link_close(KafkaLink *link)
{
    SSL_free(link->tls);
    if (link->socket >= 0)
        close(link->socket);
    *link = (KafkaLink){-1, NULL};
}

static bool send_all(KafkaLink *link, const void *bytes, size_t length)
{
    if (!link->tls)
        return send(link->socket, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
    return SSL_write(link->tls, bytes, (int)length) == (int)length && flush_tls(link);
}

ssize_t kafka_link_receive(KafkaLink *link, void *bytes, size_t most, bool wanted)
{
    size_t length;

    if (!link->tls) {
        /* With MSG_TRUNC the kernel drops them without a copy. */
        ssize_t got = recv(link->socket, bytes, most, wanted ? 0 : MSG_TRUNC);

        return got > 0 ? got : got < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
    }
    ERR_clear_error();
    if (SSL_read_ex(link->tls, bytes, most, &length))
        return (ssize_t)length;
    return SSL_get_error(link->tls, 0) == SSL_ERROR_WANT_READ ? 0 : -1;
}

bool kafka_link_await(KafkaLink *link, void *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        ssize_t got = kafka_link_receive(link, (char *)bytes + at, length - at, true);

        if (got < 0 || (got == 0 && !await_bytes(link)))
            return false;
        at += got;
    }
    return true;
}

uint8_t *kafka_put_text(uint8_t *at, const char *text)
{
    return mempcpy(kafka_put(at, 2, (int64_t)strlen(text)), text, strlen(text));
}

uint8_t *kafka_put_header(uint8_t *request, int api, int version, const char *client)
{
    return kafka_put_text(kafka_put(kafka_put(kafka_put(request + 4, 2, api), 2, version), 4, 0), client);
}

bool kafka_link_ask(KafkaLink *link, uint8_t *request, const uint8_t *end)
{
    kafka_put(request, 4, end - request - 4);
    return send_all(link, request, end - request);
}
