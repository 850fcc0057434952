build() {
  make -k all test_programs
}

check() {
  make check
}
