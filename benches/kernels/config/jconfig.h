/* The settings that libjpeg-turbo's own build would write. */
#define JPEG_LIB_VERSION 62
#define BITS_IN_JSAMPLE 8
