/* What takes bytes in pieces must not depend on where the pieces end. */
#include <sys/param.h>

#include "base/hash.h"
#include "base/process/capture.h"
#include "base/process/message.h"
#include "tests/unit.h"

static const char *digest(struct arena *arena, const char *piece, size_t times)
{
    struct hash hash = hash_start();
    while (times--)
        hash_add(&hash, piece, strlen(piece));
    return hash_finish_hex(&hash, arena);
}

/* The examples of FIPS 180-2, appendix B. */
UNIT(hashes_match_the_standard)
{
    SCOPED_ARENA(arena);
    assert_string_equal(digest(&arena, "abc", 1),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_string_equal(
        digest(&arena, "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1),
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    assert_string_equal(digest(&arena, "aaaaaaaaaa", 100000),
                        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

UNIT(a_capture_keeps_exactly_both_ends)
{
    enum { SIZE = 5 * CAPTURE_END_SIZE + 13 };
    static const size_t pieces[] = {7, 4096, CAPTURE_END_SIZE + 1, SIZE};
    static char bytes[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (char)(i % 251);

    for (const size_t *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++) {
        struct capture capture = {0};
        for (size_t at = 0; at < SIZE; at += *piece)
            capture_add(&capture, bytes + at, MIN(*piece, SIZE - at));
        struct capture_ends ends = capture_ends(&capture, CAPTURE_END_SIZE);
        assert_int_equal(ends.omitted, SIZE - 2 * CAPTURE_END_SIZE);
        assert_memory_equal(ends.head, bytes, CAPTURE_END_SIZE);
        assert_memory_equal(ends.tail, bytes + SIZE - CAPTURE_END_SIZE, CAPTURE_END_SIZE);
        capture_release(&capture);
    }
}

static void note_output(void *heard, const char *bytes, size_t length)
{
    buffer_add(heard, bytes, length);
}

static void note_message(void *heard, const struct value *message)
{
    buffer_format(heard, "<%g>", value_get_number(message, "n", 0));
}

UNIT(messages_keep_their_place_among_output)
{
#define MARK MESSAGE_MARK_START "word"
    static const char stream[] = "a" MARK "{\"n\":1}\n" MESSAGE_MARK_START "wor" MARK "{\"n\":2}\n"
                                 "{\"n\":3}\n" MESSAGE_MARK_START "wo";
    for (size_t piece = 1; piece < sizeof stream; piece++) {
        SCOPED_BUFFER(heard);
        struct message_reader reader = {MARK, note_output, note_message, &heard};
        for (size_t at = 0; at < sizeof stream - 1; at += piece)
            message_reader_add(&reader, stream + at, MIN(piece, sizeof stream - 1 - at));
        message_reader_finish(&reader);
        assert_string_equal(buffer_text(&heard),
                            "a<1>" MESSAGE_MARK_START "wor<2>{\"n\":3}\n" MESSAGE_MARK_START "wo");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_match_the_standard),
        cmocka_unit_test(a_capture_keeps_exactly_both_ends),
        cmocka_unit_test(messages_keep_their_place_among_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
