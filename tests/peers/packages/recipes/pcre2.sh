build() {
  ./configure --disable-static --enable-jit
  make -k
}
