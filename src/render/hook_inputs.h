/* The values of the inputs of the host's WGSL hooks, as the GPU reads them. */
#ifndef EW_RENDER_HOOK_INPUTS_H
#define EW_RENDER_HOOK_INPUTS_H

#include "gpu/shared_types.h"

#include <emberwake/hooks.h>

EW_SHARED_ARRAY(HookInputValues, EW_MAX_HOOK_INPUTS);

#endif
