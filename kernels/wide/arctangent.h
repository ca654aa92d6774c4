/* An arctangent of correctly rounded operations, so that every machine gives the same bits. */
#ifndef NORMALIS_KERNELS_WIDE_ARCTANGENT_H
#define NORMALIS_KERNELS_WIDE_ARCTANGENT_H

#include "kernels/vector.h"
#include "kernels/wide/wide.h"

#define TAN_PI_OVER_8 0.41421356237309503

/* atan(t) for |t| <= tan(pi / 8). The coefficients interpolate (atan(t) / t - 1) / t^2 at Chebyshev
 * nodes in t^2, to a relative error of 7e-8 in f32 and 1.3e-16 in f64. */
INLINE wide small_arctangent(wide t) {
    static const real coefficients[] = {
#if NRM_KERNEL_PRECISION == 32
        0.085204905F,
        -0.140241425F,
        0.199912377F,
        -0.333332866F,
#else
        0.02275051545244905,
        -0.04483333778924055,
        0.05736331909945136,
        -0.06649613653548422,
        0.0769105515444164,
        -0.09090852556957335,
        0.11111109636527597,
        -0.14285714266096514,
        0.19999999999898407,
        -0.3333333333333325,
#endif
    };
    wide square = t * t;
    wide sum = splat(coefficients[0]);
    UNROLL for (size_t i = 1; i < sizeof coefficients / sizeof *coefficients; i++) {
        sum = sum * square + splat(coefficients[i]);
    }
    return t + t * (square * sum);
}

/* The angle from 0 to pi whose sine and cosine are in this ratio. The sine is not negative, and
 * they are not both zero. */
INLINE wide angle_of(wide sine, wide cosine) {
    wide run = absolute(cosine);
    wide low = minimum(sine, run);
    wide high = maximum(sine, run);
    mask steep = less(high * splat(TAN_PI_OVER_8), low);
    wide angle = small_arctangent(choose(steep, low - high, low) / choose(steep, low + high, high));
    angle = choose(steep, angle + splat(NRM_PI / 4), angle);
    angle = choose(less(run, sine), splat(NRM_PI / 2) - angle, angle);
    return choose(less(cosine, splat(0)), splat(NRM_PI) - angle, angle);
}

#endif
