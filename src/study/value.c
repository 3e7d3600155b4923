/* One value of a study file. */
#include <string.h>

#include "simulate/fitted_model.h"
#include "study/loading.h"

bool gsel_loading_set(gsel_loading *loading, gsel_settings *settings, const char *name,
                      const gsel_node *node)
{
    const char *text = gsel_document_value(&loading->document, node, name);
    if (!text)
        return false;
    gsel_error err;
    const gsel_value *value = gsel_settings_find(settings, name);
    gsel_setting_type type = value ? value->setting->type : GSEL_REALS;
    bool is_fit = strcmp(name, GSEL_FIT_KEY) == 0;
    if (node->count > 1 && type != GSEL_INTEGERS && type != GSEL_REALS && type != GSEL_TEXT)
        gsel_fail(&err, GSEL_BAD_INPUT,
                  "%s takes one value, not a list; `sweep` tries several values of a data key or "
                  "a method's setting",
                  name);
    else if (gsel_settings_set(settings, name, text, &loading->study->arena, &err) == GSEL_OK &&
             (type != GSEL_GRAPH || value->number >= 0 || loading->is_stored ||
              gsel_loading_add_graph(loading, value->text, is_fit, &err) == GSEL_OK))
        return true;
    else if (type == GSEL_GRAPH && *text && !is_fit)
        gsel_fail_at(&err, "%s must be %s", name,
                     gsel_setting_range(value->setting, &loading->scratch));
    gsel_document_blame(&loading->document, node->line, "%s", err.message);
    return false;
}
