build() {
  autoreconf -fi
  ./configure --disable-static --disable-docs --disable-maintainer-mode --disable-valgrind
  make -k
}
