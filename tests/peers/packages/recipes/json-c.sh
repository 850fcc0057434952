build() {
  cmake . -DBUILD_STATIC_LIBS=OFF
  make -k
}

check() {
  USE_VALGRIND=0 ctest
}
