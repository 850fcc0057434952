/* The private settings that libjpeg-turbo's own build would write. */
#define INLINE inline
#define SIZEOF_SIZE_T 8
#define FALLTHROUGH
