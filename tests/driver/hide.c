/* For LD_AUDIT: the dynamic linker finds no library whose name matches HIDDEN_LIBRARIES. */
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>

unsigned la_version(unsigned version)
{
    return version;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    const char *pattern = getenv("HIDDEN_LIBRARIES");
    /* Refusing each candidate path, not the name itself, gives the usual error. */
    if (flag != LA_SER_ORIG && pattern && fnmatch(pattern, name, FNM_EXTMATCH) == 0)
        return NULL;
    return (char *)name;
}
