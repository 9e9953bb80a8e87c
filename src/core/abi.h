/* Compares a caller's struct layouts with the library's. */
#ifndef EW_CORE_ABI_H
#define EW_CORE_ABI_H

#include <emberwake/version.h>

#define EW_ABI_NAME(type) #type " "

/* `names` is the list of structs, expanded with EW_ABI_NAME. */
ew_result ew_abi_compare(const ew_abi *caller, const ew_abi *library, const char *names,
                         ew_error *error);

#endif
