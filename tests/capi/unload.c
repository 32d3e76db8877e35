/*
 * Tests that a thread's memory comes back: when it asks, when it ends, and when the library is
 * unloaded while the thread lives on.
 *
 * Usage: unload LIBRARY, in a folder with shade.dxbc. With glibc, it needs
 * GLIBC_TUNABLES=glibc.malloc.tcache_count=0, or freed blocks count as used.
 */

#include <dxspv.h>
#include <pthread.h>
#include <semaphore.h>

#include "check.h"

#ifdef _WIN32
#include <windows.h>
#define load(path) ((void *)LoadLibraryA(path))
#define find(library, name) ((void *)GetProcAddress(library, name))
#define unload(library) FreeLibrary(library)
#define is_loaded(path) (GetModuleHandleA(path) != NULL)

static size_t bytes_in_use(void)
{
    PROCESS_HEAP_ENTRY entry = {0};
    size_t total = 0;

    HeapLock(GetProcessHeap());
    while (HeapWalk(GetProcessHeap(), &entry))
        total += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
    HeapUnlock(GetProcessHeap());
    return total;
}
#else
#include <dlfcn.h>
#include <malloc.h>
#define load(path) dlopen(path, RTLD_NOW)
#define find(library, name) dlsym(library, name)
#define unload(library) dlclose(library)
#define is_loaded(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)

static size_t bytes_in_use(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}
#endif

#define CALL(name) ((__typeof__(&name))find(library, #name))

static void *library;
static struct file shader;
static sem_t go, done;

/* Leaves the thread with buffers and a message. */
static void *use(void *unused)
{
    dxspv_module *module;

    CHECK(CALL(dxspv_translate)(shader.bytes, shader.size, NULL, &module) == DXSPV_OK);
    CHECK(CALL(dxspv_module_binding)(module, 0) && CALL(dxspv_module_json)(module) && CALL(dxspv_feature_name)(0));
    CALL(dxspv_module_destroy)(module);
    CHECK(CALL(dxspv_translate)("text", 4, NULL, &module) == DXSPV_NOT_DXBC);
    return unused;
}

static void *serve(void *unused)
{
    while (!sem_wait(&go) && library) {
        use(NULL);
        sem_post(&done);
    }
    return unused;
}

static void use_in_a_new_thread(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, use, NULL) && !pthread_join(thread, NULL));
}

static void cycle(const char *path)
{
    CHECK((library = load(path)));
    use(NULL);
    use_in_a_new_thread();
    CHECK(!sem_post(&go) && !sem_wait(&done));
    unload(library);
    library = NULL;
    CHECK(!is_loaded(path));
}

int main(int argc, char **argv)
{
    /* Less than any thread's buffers. The system's own lists vary by less than this. */
    enum { SLACK = 2048 };
    pthread_t worker;
    size_t before;
    long left;

    CHECK(argc == 2 && !sem_init(&go, 0, 0) && !sem_init(&done, 0, 0));
#ifdef _WIN32
    /* An unoptimized build imports these, and Wine leaks each time that it loads them. */
    CHECK(load("userenv.dll") && load("ws2_32.dll"));
#endif
    shader = read_file("shade.dxbc");
    CHECK(!pthread_create(&worker, NULL, serve, NULL));
    for (int i = 0; i < 5; ++i)
        cycle(argv[1]);
    before = bytes_in_use();
    for (int i = 0; i < 200; ++i)
        cycle(argv[1]);
    left = (long)(bytes_in_use() - before);
    printf("  200 loads left %ld bytes\n", left);
    CHECK(left < SLACK);
    /* The end of a thread must not call into the library that is gone. */
    CHECK(!sem_post(&go) && !pthread_join(worker, NULL));

    CHECK((library = load(argv[1])));
    before = bytes_in_use();
    use(NULL);
    CHECK(bytes_in_use() > before + SLACK && *CALL(dxspv_last_error)());
    CALL(dxspv_release_thread_memory)();
    CHECK(bytes_in_use() < before + SLACK && !*CALL(dxspv_last_error)());
    use_in_a_new_thread();
    CHECK(bytes_in_use() < before + SLACK);
    use(NULL);
    return 0;
}
