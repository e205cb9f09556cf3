#include <stddef.h>

void move(size_t count, double *restrict x, double *restrict y,
          const double *restrict vx, const double *restrict vy, double dt) {
    for (size_t i = 0; i < count; i++) {
        x[i] += vx[i] * dt;
        y[i] += vy[i] * dt;
    }
}
