#include "cli/exit_status.h"

int main(void)
{
    gsel_error err;
    return gsel_exit_status(gsel_fail(&err, GSEL_BAD_INPUT, "no commands yet"), &err);
}
