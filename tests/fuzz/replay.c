/* Runs a target on each file that is named, with no need for libFuzzer. */
#include <stdio.h>

#include "base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        wsag_text_t *input;
        fprintf(stderr, "%s\n", argv[i]);
        REQUIRE_OK(wsag_file_read(&input, argv[i], WSAG_XML_MAX_BYTES, fuzz_pool));
        LLVMFuzzerTestOneInput((const uint8_t *)input->data, input->size);
    }
    return 0;
}
