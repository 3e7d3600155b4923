#ifndef GSEL_STORE_H5_STRING_H
#define GSEL_STORE_H5_STRING_H

#include <hdf5.h>

/* UTF-8 of a fixed width. Strings of variable length would sit in a heap that has no checksum. */
static inline hid_t gsel_h5_string_type(size_t width)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

#endif
