/* A study's outline in its HDF5 file. Failures stay in the file's status. */
#ifndef GSEL_STORE_STUDY_OUTLINE_H
#define GSEL_STORE_STUDY_OUTLINE_H

#include "store/h5.h"
#include "study/outline.h"

void gsel_study_outline_write(gsel_h5 *file, const gsel_outline *outline);
void gsel_study_outline_read(gsel_h5 *file, gsel_outline *outline, gsel_arena *arena);

#endif
