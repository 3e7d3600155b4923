#ifndef GRAPHSEL_ERROR_H
#define GRAPHSEL_ERROR_H

typedef enum gsel_status {
    GSEL_OK = 0,
    GSEL_BAD_INPUT, /* wrong data, setting or usage, or a stated limit passed */
    GSEL_NO_FIT,    /* valid input on which the method has no answer, such as a singular matrix */
    GSEL_STOPPED,   /* cancelled by the caller */
    GSEL_NO_MEMORY,
    GSEL_IO_FAILED,
} gsel_status;

/* Filled by any function that does not return GSEL_OK. The message may hold several lines. */
typedef struct gsel_error {
    gsel_status code;
    char message[8192];
} gsel_error;

#endif
