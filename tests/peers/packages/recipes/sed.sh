build() {
  ./configure --disable-nls
  make -k
}
