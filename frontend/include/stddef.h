/* The C library asks for single definitions by setting __need_NAME first. */
#if !defined __need_size_t && !defined __need_ptrdiff_t && !defined __need_wchar_t \
    && !defined __need_wint_t && !defined __need_NULL
#define __need_size_t
#define __need_ptrdiff_t
#define __need_wchar_t
#define __need_NULL
#ifndef _STDDEF_H
#define _STDDEF_H
#define _STDDEF_H_
#define offsetof(type, member) __builtin_offsetof (type, member)
#if __STDC_VERSION__ >= 201112L && !defined _GCC_MAX_ALIGN_T
#define _GCC_MAX_ALIGN_T
typedef struct {
  long long __integer;
  long double __real_number;
} max_align_t;
#endif
#if __STDC_VERSION__ >= 202311L
#define __STDC_VERSION_STDDEF_H__ 202311L
#define unreachable() (__builtin_unreachable ())
typedef __typeof__ (nullptr) nullptr_t;
#endif
#endif
#endif

#if defined __need_size_t && !defined _SIZE_T
#define _SIZE_T
#define _SIZE_T_DEFINED
#define __size_t
typedef long unsigned int size_t;
#endif
#if defined __need_ptrdiff_t && !defined _PTRDIFF_T
#define _PTRDIFF_T
typedef long int ptrdiff_t;
#endif
#if defined __need_wchar_t && !defined _WCHAR_T
#define _WCHAR_T
#define _WCHAR_T_DEFINED
typedef int wchar_t;
#endif
#if defined __need_wint_t && !defined _WINT_T
#define _WINT_T
typedef unsigned int wint_t;
#endif
#ifdef __need_NULL
#undef NULL
#define NULL ((void *)0)
#endif

#undef __need_size_t
#undef __need_ptrdiff_t
#undef __need_wchar_t
#undef __need_wint_t
#undef __need_NULL
