build() {
  ./configure
  make -k
}
