build() {
  ./configure --disable-static --enable-jit
  make -k
}

check() {
  make -k check
}
