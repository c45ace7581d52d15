#include "config.h"
#include "util/json.h"

int main(void)
{
    json_init();
    puts(PACKAGE_STRING);
    return EXIT_WORKS;
}
