/* No settings: the kernels choose what they need of Mbed TLS with -D. */
