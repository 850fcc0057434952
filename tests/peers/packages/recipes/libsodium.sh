build() {
  autoreconf -fi
  ./configure --disable-static
  make -k
}

check() {
  make -k check
}
