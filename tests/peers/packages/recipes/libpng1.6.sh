build() {
  ./configure --disable-static
  make -k
}
