build() {
  cmake . -DENABLE_CJSON_UTILS=ON
  make -k
}

check() {
  ctest
}
