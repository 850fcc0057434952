build() {
  ./configure --disable-static --disable-docs
  make -k
}

check() {
  make -k check
}
