build() {
  cmake . -DJANSSON_BUILD_DOCS=OFF
  make -k
}

check() {
  ctest
}
