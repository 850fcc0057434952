build() {
  ./configure --disable-static --disable-documentation
  make -k
}

check() {
  make -k check
}
