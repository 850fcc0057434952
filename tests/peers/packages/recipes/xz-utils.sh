build() {
  ./configure --disable-static --disable-doc --disable-nls
  make -k
}

check() {
  make -k check
}
