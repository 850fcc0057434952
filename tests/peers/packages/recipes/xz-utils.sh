build() {
  ./configure --disable-static --disable-doc --disable-nls
  make -k
}
