build() {
  ./configure --disable-static --disable-documentation
  make -k
}
