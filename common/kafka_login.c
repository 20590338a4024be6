/* PLAIN is RFC 4616, and SCRAM RFC 5802. Kafka takes the password's bytes as they are. */
#include "common/kafka_login.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API_HANDSHAKE 17
#define API_AUTHENTICATE 36
#define MESSAGE_MAX 2048
#define NONCE_BYTES 24
#define BASE64_MAX (2 * EVP_MAX_MD_SIZE)

/* Kafka's own bounds. With fewer, a false broker could try passwords cheaply. */
#define LEAST_ITERATIONS 4096
#define MOST_ITERATIONS 16384

typedef struct {
    KafkaLink *link;
    char client[KAFKA_NAME_MAX], mechanism[KAFKA_NAME_MAX], user[KAFKA_NAME_MAX], password[KAFKA_NAME_MAX];
    const EVP_MD *hash; /* NULL for PLAIN */
    uint8_t request[KAFKA_NAME_MAX + MESSAGE_MAX + 32], response[MESSAGE_MAX + 1];
    char message[MESSAGE_MAX], transcript[3 * MESSAGE_MAX];
    uint8_t salted[EVP_MAX_MD_SIZE], key[EVP_MAX_MD_SIZE];
} Login;

static bool is_needed(rd_kafka_t *client)
{
    char protocol[KAFKA_NAME_MAX];

    return strstr(kafka_setting(client, "security.protocol", protocol), "sasl");
}

static bool read_settings(Login *login, rd_kafka_t *client)
{
    kafka_setting(client, "client.id", login->client);
    kafka_setting(client, "sasl.mechanisms", login->mechanism);
    login->hash = strcmp(login->mechanism, "SCRAM-SHA-256") == 0   ? EVP_sha256()
                  : strcmp(login->mechanism, "SCRAM-SHA-512") == 0 ? EVP_sha512()
                                                                   : NULL;
    return (login->hash || strcmp(login->mechanism, "PLAIN") == 0) &&
           strlen(kafka_setting(client, "sasl.username", login->user)) < KAFKA_NAME_MAX - 1 &&
           strlen(kafka_setting(client, "sasl.password", login->password)) < KAFKA_NAME_MAX - 1;
}

/* Returns the size of the response, which starts with a correlation id and an error code; or 0 for an error.
 */
static size_t exchange(Login *login, const uint8_t *end)
{
    uint8_t *response = login->response;

    if (!kafka_link_ask(login->link, login->request, end) || !kafka_link_await(login->link, response, 4))
        return 0;

    int64_t size = kafka_integer(response, 4);

    if (size < 6 || size > MESSAGE_MAX || !kafka_link_await(login->link, response, size) ||
        kafka_integer(response + 4, 2))
        return 0;
    response[size] = '\0';
    return size;
}

/* Sends `length` bytes of `message`. Returns the broker's answer as text, or NULL. */
static const char *authenticate(Login *login, int length)
{
    if (length < 0 || length >= MESSAGE_MAX)
        return NULL;

    uint8_t *at = kafka_put(kafka_put_header(login->request, API_AUTHENTICATE, 0, login->client), 4, length);
    size_t size = exchange(login, mempcpy(at, login->message, length));
    int64_t remark = size < 8 ? 0 : kafka_integer(login->response + 6, 2);
    size_t start = 12 + (remark > 0 ? remark : 0);

    return start <= size ? (const char *)login->response + start : NULL;
}

/* The user's name, with SCRAM's two escapes, and a nonce. Returns where that starts, or NULL. */
static const char *write_greeting(const Login *login, char *out)
{
    uint8_t random[NONCE_BYTES];

    out = stpcpy(out, "n=");
    for (const char *at = login->user; *at; at++)
        out = stpcpy(out, *at == '=' ? "=3D" : *at == ',' ? "=2C" : (char[]){*at, '\0'});
    out = stpcpy(out, ",r=");
    return RAND_bytes(random, sizeof random) == 1 && EVP_EncodeBlock((uint8_t *)out, random, sizeof random)
               ? out
               : NULL;
}

/* From the "s=SALT,i=ITERATIONS" of the broker's challenge. */
static bool salt_password(Login *login, const char *challenge)
{
    const char *salt = strstr(challenge, ",s="), *count = salt ? strstr(salt, ",i=") : NULL;
    long iterations = count ? strtol(count + strlen(",i="), NULL, 10) : 0;
    uint8_t bytes[MESSAGE_MAX];

    if (iterations < LEAST_ITERATIONS || iterations > MOST_ITERATIONS)
        return false;
    salt += strlen(",s=");

    int length = EVP_DecodeBlock(bytes, (const uint8_t *)salt, (int)(count - salt));

    return length >= 3 &&
           PKCS5_PBKDF2_HMAC(login->password, -1, bytes, length - (count[-1] == '=') - (count[-2] == '='),
                             (int)iterations, login->hash, EVP_MD_get_size(login->hash), login->salted);
}

static bool sign(const Login *login, const uint8_t *key, const char *text, uint8_t *signature)
{
    return HMAC(login->hash, key, EVP_MD_get_size(login->hash), (const uint8_t *)text, strlen(text),
                signature, NULL);
}

/* In Base64: the client's proof, and what the broker must answer. */
static bool prove(Login *login, uint8_t proof[BASE64_MAX], uint8_t answer[BASE64_MAX])
{
    int size = EVP_MD_get_size(login->hash);
    uint8_t stored[EVP_MAX_MD_SIZE], signature[EVP_MAX_MD_SIZE];

    if (!sign(login, login->salted, "Client Key", login->key) ||
        !EVP_Digest(login->key, size, stored, NULL, login->hash, NULL) ||
        !sign(login, stored, login->transcript, signature))
        return false;
    for (int i = 0; i < size; i++)
        signature[i] ^= login->key[i];
    EVP_EncodeBlock(proof, signature, size);
    return sign(login, login->salted, "Server Key", login->key) &&
           sign(login, login->key, login->transcript, signature) && EVP_EncodeBlock(answer, signature, size);
}

static bool log_in_by_scram(Login *login)
{
    char greeting[4 * KAFKA_NAME_MAX];
    uint8_t proof[BASE64_MAX], expected[BASE64_MAX];
    const char *nonce = write_greeting(login, greeting);
    const char *challenge =
        nonce ? authenticate(login, snprintf(login->message, MESSAGE_MAX, "n,,%s", greeting)) : NULL;

    if (!challenge || strncmp(challenge, "r=", 2) != 0 || strncmp(challenge + 2, nonce, strlen(nonce)) != 0 ||
        !salt_password(login, challenge))
        return false;

    int nonces = (int)strcspn(challenge, ",");

    snprintf(login->transcript, sizeof login->transcript, "%s,%s,c=biws,%.*s", greeting, challenge, nonces,
             challenge);
    if (!prove(login, proof, expected))
        return false;

    const char *answer = authenticate(
        login, snprintf(login->message, MESSAGE_MAX, "c=biws,%.*s,p=%s", nonces, challenge, proof));

    return answer && strncmp(answer, "v=", 2) == 0 && strcmp(answer + 2, (const char *)expected) == 0;
}

static bool log_in(Login *login)
{
    if (!exchange(login, kafka_put_text(kafka_put_header(login->request, API_HANDSHAKE, 1, login->client),
                                        login->mechanism)))
        return false;
    return login->hash ? log_in_by_scram(login)
                       : authenticate(login, snprintf(login->message, MESSAGE_MAX, "%c%s%c%s", 0, login->user,
                                                      0, login->password)) != NULL;
}

bool kafka_login_is_known(rd_kafka_t *client)
{
    Login login;
    bool known = !is_needed(client) || read_settings(&login, client);

    explicit_bzero(&login, sizeof login);
    return known;
}

bool kafka_login(KafkaLink *link, rd_kafka_t *client)
{
    Login login = {.link = link};
    bool done = !is_needed(client) || (read_settings(&login, client) && log_in(&login));

    explicit_bzero(&login, sizeof login);
    return done;
}
