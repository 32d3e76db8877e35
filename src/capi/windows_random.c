/*
 * Rust's standard library imports ProcessPrng from bcryptprimitives.dll, which Wine 8.0 lacks.
 * Linked ahead of it, this stands in for that import with a generator that every Windows has.
 */

#include <windows.h>
#include <ntsecapi.h>

BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count)
{
    while (count) {
        ULONG part = count < MAXLONG ? (ULONG)count : MAXLONG;

        if (!RtlGenRandom(bytes, part))
            return FALSE;
        bytes += part;
        count -= part;
    }
    return TRUE;
}
