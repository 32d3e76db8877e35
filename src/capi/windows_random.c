/*
 * Rust's standard library imports ProcessPrng from bcryptprimitives.dll, which Wine 8.0 lacks.
 * Linked ahead of it, this stands in for that import with a generator that every Windows has.
 */

#include <windows.h>
#include <ntsecapi.h>

/*
 * Rust calls either the function or the pointer that the loader would fill. It spells both without
 * the underscore and suffix that C adds on 32 bits.
 */
BOOL WINAPI fill_randomly(BYTE *bytes, SIZE_T count) __asm__("ProcessPrng");
BOOL (WINAPI *const imported)(BYTE *, SIZE_T) __asm__("__imp_ProcessPrng") = fill_randomly;

BOOL WINAPI fill_randomly(BYTE *bytes, SIZE_T count)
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
