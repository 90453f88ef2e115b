/* Many threads on one target get the answers that one thread gets. CI also runs this under TSan. */
#include "helpers/persistent.h"
#include "helpers/unit.h"
#include "helpers/workload.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20 };

struct worker {
    pthread_t thread;
    const ircost_target *target;
    LLVMModuleRef module;
    ircost_status status;
    int64_t digest;
};

static void *work(void *context)
{
    struct worker *worker = context;
    /* With no target given, each thread chooses and loads one for itself. */
    worker->status = workload_analyses(NULL, worker->module, &worker->digest);
    persistent_host *const hosts[] = {ask_of_targets, describe_and_change, time_traces, interpret};
    for (size_t i = 0; i < sizeof hosts / sizeof hosts[0]; i++)
        (void)hosts[i](worker->target, &worker->digest);
    for (int round = 0; round < ROUNDS && worker->status == IRCOST_OK; round++) {
        worker->status = workload_queries(worker->target, &worker->digest);
        if (worker->status == IRCOST_OK)
            worker->status = workload_analyses(worker->target, worker->module, &worker->digest);
    }
    return NULL;
}

static void threads_share_a_target(void **state)
{
    (void)state;
    ircost_target *target = NULL;
    assert_int_equal(ircost_target_open("znver3", &target, NULL), IRCOST_OK);
    struct worker workers[THREADS + 1];
    for (int i = 0; i <= THREADS; i++)
        workers[i] = (struct worker){.target = target, .module = workload_module()};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    work(&workers[THREADS]);
    for (int i = 0; i <= THREADS; i++) {
        assert_int_equal(workers[i].status, IRCOST_OK);
        assert_int_equal(workers[i].digest, workers[THREADS].digest);
        LLVMContextDispose(LLVMGetModuleContext(workers[i].module));
    }
    ircost_target_free(target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_a_target)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
