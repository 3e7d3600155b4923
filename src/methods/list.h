/* One line per method, in the order that users see. Variants of one method share a file. */

/* Binary data */
GSEL_METHOD(gsel_adaptive)
GSEL_METHOD(gsel_ba)
GSEL_METHOD(gsel_bal)

/* Binary data, exact likelihood */
GSEL_METHOD(gsel_be)
GSEL_METHOD(gsel_bel)

/* Binary data, penalised */
GSEL_METHOD(gsel_sl)
GSEL_METHOD(gsel_dssl)

/* Ordinal, nominal and mixed data */
GSEL_METHOD(gsel_mixed)

/* Profile graphs */
GSEL_METHOD(gsel_profile_bayes)
GSEL_METHOD(gsel_profile_lasso)
GSEL_METHOD(gsel_profile_ml)
GSEL_METHOD(gsel_shared_lasso)

/* Covariate-adjusted graphs */
GSEL_METHOD(gsel_obfbf)
GSEL_METHOD(gsel_hypert)

/* Their penalised competitors */
GSEL_METHOD(gsel_antac)
GSEL_METHOD(gsel_glasso)
GSEL_METHOD(gsel_condit)
GSEL_METHOD(gsel_lowrank)
