build() {
  ./configure --disable-static --disable-docs
  make -k
}
