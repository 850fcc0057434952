build() {
  autoreconf -fi
  ./configure --disable-static
  make -k
}
