/* The tree of objects, against a plain array of them. */
#include "helpers/unit.h"
#include "support/map.h"
#include "trace/objects.h"

enum { SLOTS = 300, APART = 1024, SIZE = 24 };

static void each_object_keeps_its_place(void **state)
{
    struct objects objects = {0}, copy = {0};
    uint64_t places[SLOTS] = {0};
    for (uint64_t turn = 0; turn < 20000; turn++) {
        uint64_t chance = hash_pair(turn, 2), slot = chance % SLOTS, address = (slot + 1) * APART;
        assert_int_equal(objects_place(&objects, address + SIZE),
                         (places[slot] ? places[slot] : address) + SIZE);
        assert_int_equal(objects_place(&objects, address + SIZE + 1), address + SIZE + 1);
        if (chance >> 32 & 1) {
            objects_remove(&objects, address);
            places[slot] = 0;
            continue;
        }
        objects_add(*state, &objects, IRCOST_HEAP, address, SIZE, 8);
        assert_true(!places[slot] || places[slot] == objects_place(&objects, address));
        places[slot] = objects_place(&objects, address);
        assert_true(places[slot] != address);
    }
    assert_true(objects.all.count <= SLOTS);
    objects_copy(*state, &copy, &objects);
    objects_copy(*state, &objects, NULL);
    for (uint64_t slot = 0, address = APART; slot < SLOTS; slot++, address += APART) {
        assert_int_equal(objects_place(&copy, address), places[slot] ? places[slot] : address);
        assert_int_equal(objects_place(&objects, address), address);
    }
}

static void a_frame_is_given_back_in_any_order(void **state)
{
    struct objects objects = {0};
    for (uint64_t address = 100; address <= 300; address += 100)
        objects_add(*state, &objects, IRCOST_STACK, address, 12, 8);
    uint64_t second = objects_place(&objects, 200);
    assert_int_equal(second, objects_place(&objects, 100) - 16);
    objects_remove(&objects, 200);
    objects_remove(&objects, 300);
    objects_add(*state, &objects, IRCOST_STACK, 400, 12, 8);
    assert_int_equal(objects_place(&objects, 400), second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(each_object_keeps_its_place),
                                       ARENA_TEST(a_frame_is_given_back_in_any_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
