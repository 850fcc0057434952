build() {
  make CC="$CC" CFLAGS="$FLAGS" bzip2 bzip2recover
}

check() {
  make CC="$CC" CFLAGS="$FLAGS" test
}
