build() {
  ./configure --with-openssl --disable-static
  make -k
  make -k -C tests
}

check() {
  # `-n` leaves valgrind out. Tests of a host that does not exist would ask the name server.
  cd tests || exit
  ./runtests.pl -a -n -s '!flaky' '!non-existing host'
}
