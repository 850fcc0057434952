#if __STDC_HOSTED__ && __has_include_next(<stdbit.h>)
#include_next <stdbit.h>
#elif !defined __STDC_VERSION_STDBIT_H__
/* For C libraries that lack it, as glibc does before 2.39. */
#define __STDC_VERSION_STDBIT_H__ 202311L
#include <stddef.h>
#include <stdint.h>

#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

#define __TDCC_BIT(name, suffix, type) static __inline__ __typeof__ (__builtin_stdc_##name ((unsigned type) 0)) \
  stdc_##name##_##suffix (unsigned type __value) { return __builtin_stdc_##name (__value); }
#define __TDCC_BITS(name) __TDCC_BIT (name, uc, char) __TDCC_BIT (name, us, short) __TDCC_BIT (name, ui, int) \
  __TDCC_BIT (name, ul, long) __TDCC_BIT (name, ull, long long)

__TDCC_BITS (leading_zeros)
#define stdc_leading_zeros(value) __builtin_stdc_leading_zeros (value)
__TDCC_BITS (leading_ones)
#define stdc_leading_ones(value) __builtin_stdc_leading_ones (value)
__TDCC_BITS (trailing_zeros)
#define stdc_trailing_zeros(value) __builtin_stdc_trailing_zeros (value)
__TDCC_BITS (trailing_ones)
#define stdc_trailing_ones(value) __builtin_stdc_trailing_ones (value)
__TDCC_BITS (first_leading_zero)
#define stdc_first_leading_zero(value) __builtin_stdc_first_leading_zero (value)
__TDCC_BITS (first_leading_one)
#define stdc_first_leading_one(value) __builtin_stdc_first_leading_one (value)
__TDCC_BITS (first_trailing_zero)
#define stdc_first_trailing_zero(value) __builtin_stdc_first_trailing_zero (value)
__TDCC_BITS (first_trailing_one)
#define stdc_first_trailing_one(value) __builtin_stdc_first_trailing_one (value)
__TDCC_BITS (count_zeros)
#define stdc_count_zeros(value) __builtin_stdc_count_zeros (value)
__TDCC_BITS (count_ones)
#define stdc_count_ones(value) __builtin_stdc_count_ones (value)
__TDCC_BITS (has_single_bit)
#define stdc_has_single_bit(value) __builtin_stdc_has_single_bit (value)
__TDCC_BITS (bit_width)
#define stdc_bit_width(value) __builtin_stdc_bit_width (value)
__TDCC_BITS (bit_floor)
#define stdc_bit_floor(value) __builtin_stdc_bit_floor (value)
__TDCC_BITS (bit_ceil)
#define stdc_bit_ceil(value) __builtin_stdc_bit_ceil (value)
#endif
