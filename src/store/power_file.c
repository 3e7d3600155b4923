#include "store/power_file.h"

#include <string.h>

static const gsel_h5_layout values_layout = {
    "power/value", GSEL_H5_DOUBLE, {{"statistic", GSEL_POWER_VALUES}}, 0};

static gsel_h5_layout curve_layout(size_t points)
{
    return (gsel_h5_layout){
        "power/curve", GSEL_H5_DOUBLE, {{"design", points}, {"point_part", GSEL_POINT_PARTS}}, 0};
}

void gsel_power_write(gsel_h5 *file, const gsel_power *power)
{
    gsel_h5_set_text(file, "target", power->target);
    gsel_h5_write_strings(file, "power/name", values_layout.axes[0], gsel_power_names);
    gsel_h5_write(file, values_layout, power->values);
    gsel_h5_write(file, curve_layout(power->points), power->curve);
}

void gsel_power_read(gsel_h5 *file, gsel_power *power, gsel_arena *arena)
{
    if (!gsel_h5_has(file, values_layout.path))
        return;
    size_t points = gsel_h5_length(file, curve_layout(0).path, 0);
    gsel_h5_require(file, points >= 1 && points <= GSEL_SIZES, curve_layout(0).path);
    const double *values = gsel_h5_read(file, values_layout, arena),
                 *curve = gsel_h5_read(file, curve_layout(points), arena);
    if (!curve)
        return;
    power->target = gsel_h5_text(file, "target", arena);
    power->points = (int)points;
    memcpy(power->values, values, sizeof power->values);
    memcpy(power->curve, curve, points * sizeof *power->curve);
}
