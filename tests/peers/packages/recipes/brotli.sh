build() {
  cmake .
  make -k
}

check() {
  ctest
}
