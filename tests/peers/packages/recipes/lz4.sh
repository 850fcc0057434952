build() {
  make -k -C programs lz4
}

check() {
  make -C tests check
}
