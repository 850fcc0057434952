build() {
  ./configure
  make -k
}

check() {
  make check
}
