build() {
  make -k -C programs zstd
}

check() {
  make -C tests check
}
