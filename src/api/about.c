#include "graphsel/graphsel.h"
#include "methods/table.h"

const char *gsel_version(void)
{
    return GSEL_VERSION;
}

const char *gsel_method_name(int index)
{
    for (const gsel_method *const *entry = gsel_methods; *entry; entry++)
        if (entry - gsel_methods == index)
            return (*entry)->name;
    return NULL;
}

size_t gsel_pair_position(int count, int first, int second)
{
    return gsel_pair_index(count, first, second);
}
