/* What kernels count of their printf calls, against what the driver writes. Both are played here.
 */
#include "common/printf_account.h"
#include "shim/checks/pending.h"
#include "shim/device/deep/printf_loss.h"
#include "shim/device/deep/stations.h"
#include "shim/state/journal.h"
#include "shim/state/printed.h"
#include "tests/unit/calls.h"
#include "tests/unit/played_driver.h"

enum {
    ROOM = 4096, /* in messages */
    MESSAGE_SIZE = 256,
    QUIET_SITE = 1,
    CHATTY_SITE
};

static DeepMailbox mailbox;
static uint64_t written;

static uint32_t get_device(int *device) {
    *device = 0;
    return STATUS_SUCCESS;
}

static uint32_t get_limit(uint64_t *limit) {
    *limit = (uint64_t)ROOM * MESSAGE_SIZE;
    return STATUS_SUCCESS;
}

/* These take the place of the library's own. */
uint64_t printed_messages(void) {
    return written;
}

bool printed_is_busy(void) {
    return false;
}

static void launch(const char *kernel, StackId site, uint64_t messages) {
    Work work = {.context = CONTEXT, .stream = STREAM_LEGACY, .kernel = kernel, .stack = site};
    journal_accept(journal_add(&work, NULL), false);
    mailbox.printed.messages += messages;
    mailbox.printed.bytes[printf_account_of(kernel)] += messages * MESSAGE_SIZE;
}

static Finding *finding_after_wait(uint64_t messages_written, StackId *site) {
    JournalMark mark = journal_mark(CONTEXT, 0);
    journal_finish(&mark);
    written += messages_written;
    printf_loss_after(CALL("cuCtxSynchronize", 0));
    return pending_take(site);
}

static void test_output_that_was_taken_in_time_is_no_loss(void) {
    StackId site;
    launch("chatty", CHATTY_SITE, 10000);
    CHECK(!finding_after_wait(10000, &site));
}

static void test_loss_waits_for_the_kernels_and_blames_the_chattiest(void) {
    StackId site;
    launch("quiet", QUIET_SITE, 10);
    launch("chatty", CHATTY_SITE, 9000);
    launch("quiet", QUIET_SITE, 10);
    written += 20;
    printf_loss_after(CALL("cuStreamSynchronize", 0x2000));
    CHECK(!pending_take(&site));
    Finding *finding = finding_after_wait(ROOM, &site);
    CHECK(finding && site == CHATTY_SITE && finding->severity == SEVERITY_WARNING);
    CHECK(strstr(text_string(&finding->message), "lost 4,904 of 9,020 messages"));
    CHECK(strstr(text_string(&finding->hint), "size_t(3) << 20"));
    finding_release(finding);
    CHECK(!finding_after_wait(0, &site));
}

static void test_driver_that_writes_in_another_way_draws_no_warning(void) {
    StackId site;
    launch("chatty", CHATTY_SITE, 100);
    CHECK(!finding_after_wait(50, &site));
    launch("chatty", CHATTY_SITE, 10000);
    CHECK(!finding_after_wait(5000, &site));
}

int main(void) {
    static const Played functions[] = {
        {"cuCtxGetDevice", get_device}, {"cuCtxGetLimit", get_limit}, {0}};
    play_driver(functions);
    station_open(CONTEXT)->mailbox = &mailbox;
    test_output_that_was_taken_in_time_is_no_loss();
    test_loss_waits_for_the_kernels_and_blames_the_chattiest();
    test_driver_that_writes_in_another_way_draws_no_warning();
    return 0;
}
