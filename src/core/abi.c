#include "core/abi.h"

#include "core/error.h"

#include <string.h>

ew_version ew_get_version(void) {
    return (ew_version){EW_VERSION_MAJOR, EW_VERSION_MINOR, EW_VERSION_PATCH};
}

ew_result ew_abi_compare(const ew_abi *caller, const ew_abi *library, const char *names,
                         ew_error *error) {
    static const char advice[] = "rebuild with the headers of Emberwake " EW_VERSION;
    if (!caller || caller->version != library->version ||
        caller->struct_count != library->struct_count) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the caller has ABI version %u and the library %u; %s",
                       caller ? caller->version : 0, library->version, advice);
    }
    for (uint32_t i = 0; i < library->struct_count; i++) {
        const int name_length = (int)strcspn(names, " ");
        if (caller->struct_sizes[i] != library->struct_sizes[i]) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%.*s has %u bytes in the caller and %u in the library; %s", name_length,
                           names, caller->struct_sizes[i], library->struct_sizes[i], advice);
        }
        names += name_length + 1;
    }
    return EW_OK;
}

ew_result ew_abi_check(const ew_abi *abi, ew_error *error) {
    return ew_abi_compare(abi, ew_get_header_abi(), EW_ABI_STRUCTS(EW_ABI_NAME), error);
}
