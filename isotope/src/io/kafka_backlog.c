/* Copies messages, and lets them go.  */
#include "io/kafka_backlog.h"

#include <unistd.h>

#define FULL_BYTES ((size_t)32 << 20)
#define WAIT_US 1000

/* Writers go on while most of the backlog is sent, and wait only for what they have added meanwhile. */
#define UNLOCKED_PASSES 2

typedef struct {
    KafkaBacklog *backlog;
    const KafkaMessage *message;
    void (*send)(void *context, const KafkaMessage *message);
    void *context;
} Work;

/* Gives the backlog's lock back, even if the body raises. */
static void unlock_after(void (*body)(void *), Work *work)
{
    IsoError error;
    bool done = iso_try(iso_current_heap(), &error, body, work);

    pthread_mutex_unlock(&work->backlog->lock);
    if (!done)
        iso_reraise(&error);
}

static Text keep_text(HeldMessages *held, Text text)
{
    return text.length ? iso_text_copy(&held->texts, text) : (Text){text.bytes ? "" : NULL, 0};
}

static void keep(void *context)
{
    const Work *work = context;
    HeldMessages *held = &work->backlog->held;
    KafkaMessage copy = *work->message;

    copy.key = keep_text(held, copy.key);
    copy.value = keep_text(held, copy.value);
    copy.headers = keep_text(held, copy.headers);
    ISO_APPEND(held->list, copy);
}

bool iso_kafka_backlog_hold(KafkaBacklog *backlog, const KafkaMessage *message, const IoContext *io)
{
    for (; backlog->holding; usleep(WAIT_US)) {
        if (io->checkpoint_failed)
            return true;
        pthread_mutex_lock(&backlog->lock);

        bool holding = backlog->holding;
        if (holding && backlog->held.texts.size + backlog->held.list.count * sizeof *message < FULL_BYTES) {
            unlock_after(keep, &(Work){backlog, .message = message});
            return true;
        }
        pthread_mutex_unlock(&backlog->lock);
        if (!holding)
            break;
    }
    return false;
}

static HeldMessages take_held(KafkaBacklog *backlog)
{
    HeldMessages taken = backlog->held;

    backlog->held = (HeldMessages){0};
    return taken;
}

static void send_all(const Work *work, HeldMessages taken)
{
    for (size_t i = 0; i < taken.list.count; i++)
        work->send(work->context, &taken.list.items[i]);
    iso_free(taken.list.items);
    iso_arena_release(&taken.texts);
}

static void send_last(void *context)
{
    const Work *work = context;

    send_all(work, take_held(work->backlog));
    work->backlog->holding = false;
}

void iso_kafka_backlog_release(KafkaBacklog *backlog,
                               void (*send)(void *context, const KafkaMessage *message), void *context)
{
    Work work = {backlog, .send = send, .context = context};

    for (int pass = 0; pass < UNLOCKED_PASSES; pass++) {
        pthread_mutex_lock(&backlog->lock);
        HeldMessages taken = take_held(backlog);
        pthread_mutex_unlock(&backlog->lock);
        send_all(&work, taken);
    }
    pthread_mutex_lock(&backlog->lock);
    unlock_after(send_last, &work);
}
