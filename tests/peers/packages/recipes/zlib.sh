build() {
  ./configure
  make -k
}

check() {
  make test
}
