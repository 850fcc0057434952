build() {
  make -k xxhsum
}

check() {
  make check
}
