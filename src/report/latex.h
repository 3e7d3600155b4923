/* Characters beyond ASCII, for a LaTeX document that loads no package. */
#ifndef GSEL_REPORT_LATEX_H
#define GSEL_REPORT_LATEX_H

enum { GSEL_LATEX_SIZE = 128 };

/* What stands for the UTF-8 character at `at`, of `*length` bytes; NULL if it stands for itself. */
const char *gsel_latex_character(const char *at, int *length, char spare[GSEL_LATEX_SIZE]);

#endif
