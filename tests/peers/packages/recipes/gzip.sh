build() {
  ./configure
  make -k
}

check() {
  make -k check
}
