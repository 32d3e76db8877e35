/* The one function of the drop-in that Rust can't provide: its callback takes a va_list. */

#include <stdarg.h>

typedef void (*log_callback)(const char *format, va_list arguments);

void dxspv_vkd3d_set_log_relay(void (*relay)(log_callback, const char *), log_callback callback);

static void print(log_callback callback, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    callback(format, arguments);
    va_end(arguments);
}

static void relay(log_callback callback, const char *line)
{
    print(callback, "%s", line);
}

void dxspv_vkd3d_set_log_callback(log_callback callback)
{
    dxspv_vkd3d_set_log_relay(relay, callback);
}
