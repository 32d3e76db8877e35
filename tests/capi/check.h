/* What the C tests share. */

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                     \
    do {                                                                     \
        if (!(condition)) {                                                  \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);  \
            exit(1);                                                         \
        }                                                                    \
    } while (0)

struct file {
    unsigned char *bytes;
    size_t size;
};

static struct file read_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    struct file file;

    CHECK(stream && !fseek(stream, 0, SEEK_END));
    file.size = (size_t)ftell(stream);
    rewind(stream);
    CHECK((file.bytes = malloc(file.size + 1)));
    CHECK(fread(file.bytes, 1, file.size, stream) == file.size);
    fclose(stream);
    return file;
}
