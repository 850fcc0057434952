build() {
  make -k V=1
}

check() {
  ./runtest --clients 6 --dont-clean
}
