#include "report/latex.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"

static const struct {
    const char *character, *formula;
} symbols[] = {{"α", "\\alpha"},      {"β", "\\beta"},
               {"γ", "\\gamma"},      {"δ", "\\delta"},
               {"ε", "\\varepsilon"}, {"ζ", "\\zeta"},
               {"η", "\\eta"},        {"θ", "\\theta"},
               {"ι", "\\iota"},       {"κ", "\\kappa"},
               {"λ", "\\lambda"},     {"μ", "\\mu"},
               {"ν", "\\nu"},         {"ξ", "\\xi"},
               {"π", "\\pi"},         {"ρ", "\\rho"},
               {"ς", "\\varsigma"},   {"σ", "\\sigma"},
               {"τ", "\\tau"},        {"υ", "\\upsilon"},
               {"φ", "\\varphi"},     {"χ", "\\chi"},
               {"ψ", "\\psi"},        {"ω", "\\omega"},
               {"ϑ", "\\vartheta"},   {"ϕ", "\\phi"},
               {"ϵ", "\\epsilon"},    {"Γ", "\\Gamma"},
               {"Δ", "\\Delta"},      {"Θ", "\\Theta"},
               {"Λ", "\\Lambda"},     {"Ξ", "\\Xi"},
               {"Π", "\\Pi"},         {"Σ", "\\Sigma"},
               {"Υ", "\\Upsilon"},    {"Φ", "\\Phi"},
               {"Ψ", "\\Psi"},        {"Ω", "\\Omega"},
               {"⊥", "\\perp"},       {"≤", "\\leq"},
               {"≥", "\\geq"},        {"≠", "\\neq"},
               {"≈", "\\approx"},     {"±", "\\pm"},
               {"×", "\\times"},      {"−", "-"},
               {"∞", "\\infty"},      {"→", "\\rightarrow"},
               {"←", "\\leftarrow"},  {"↔", "\\leftrightarrow"},
               {"∈", "\\in"},         {"∑", "\\sum"},
               {"√", "\\surd"},       {"∂", "\\partial"},
               {"µ", "\\mu"},         {"ο", "o"},
               {"Α", "\\mathrm{A}"},  {"Β", "\\mathrm{B}"},
               {"Ε", "\\mathrm{E}"},  {"Ζ", "\\mathrm{Z}"},
               {"Η", "\\mathrm{H}"},  {"Ι", "\\mathrm{I}"},
               {"Κ", "\\mathrm{K}"},  {"Μ", "\\mathrm{M}"},
               {"Ν", "\\mathrm{N}"},  {"Ο", "\\mathrm{O}"},
               {"Ρ", "\\mathrm{P}"},  {"Τ", "\\mathrm{T}"},
               {"Χ", "\\mathrm{X}"},  {"₀", "{}_0"},
               {"₁", "{}_1"},         {"₂", "{}_2"},
               {"₃", "{}_3"},         {"₄", "{}_4"},
               {"₅", "{}_5"},         {"₆", "{}_6"},
               {"₇", "{}_7"},         {"₈", "{}_8"},
               {"₉", "{}_9"},         {"²", "{}^2"},
               {"³", "{}^3"},         {"°", "{}^\\circ"}};

/* pdflatex builds most Latin letters from accents. These need its other font encoding, and those
 * it lacks altogether. */
static const char in_t1[] = "ÐÞðþĄąĐđĘęĮįŊŋŲųǪǫ«»‚„‹›", unknown_letters[] = "ĦħĸĿŀŉŦŧſ";
static const char punctuation[] = "–—‘’“”…¡¿";
enum { FIRST_LETTER = 0xC0, LAST_LETTER = 0x17F };

/* The code point, or 0 for a byte that starts no character. */
static unsigned decode(const char *at, int *length)
{
    unsigned char first = *at;
    int expected = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    unsigned code = first & (0x7FU >> expected);
    for (*length = 1; *length < expected && (at[*length] & 0xC0) == 0x80; ++*length)
        code = code << 6 | (at[*length] & 0x3FU);
    return first >= 0xC2 && *length == expected ? code : 0;
}

const char *gsel_latex_character(const char *at, int *length, char spare[GSEL_LATEX_SIZE])
{
    unsigned code = decode(at, length);
    if (code == 0)
        return "?";
    char character[5] = "";
    memcpy(character, at, (size_t)*length);
    for (size_t i = 0; i < GSEL_COUNT(symbols); i++) {
        if (strcmp(symbols[i].character, character) == 0) {
            snprintf(spare, GSEL_LATEX_SIZE, "\\ensuremath{%s}", symbols[i].formula);
            return spare;
        }
    }
    bool is_latin = code >= FIRST_LETTER && code <= LAST_LETTER;
    if (strstr(in_t1, character))
        snprintf(spare, GSEL_LATEX_SIZE,
                 "{\\ifdefined\\Umathcode\\else\\fontencoding{T1}\\selectfont\\fi %s}", character);
    else if ((is_latin && !strstr(unknown_letters, character)) || strstr(punctuation, character))
        return NULL;
    else /* XeLaTeX and LuaLaTeX take it, and so does pdflatex if a package has declared it */
        snprintf(spare, GSEL_LATEX_SIZE,
                 "{\\ifdefined\\Umathcode %s\\else\\ifcsname u8:\\detokenize{%s}\\endcsname "
                 "%s\\else U+%04X\\fi\\fi}",
                 character, character, character, code);
    return spare;
}
