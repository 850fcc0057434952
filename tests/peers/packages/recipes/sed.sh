build() {
  ./configure --disable-nls
  make -k
}

check() {
  make -k check
}
